// Which of the library's tensor-core kernels takes a product, and how. Each way has an estimate of its time,
// in nanoseconds on an H100. Other cards have much the same ratios.
#pragma once

#include <cmath>

#include "../arch/hopper.cuh"
#include "../launch/profile.cuh"
#include "scratch.cuh"
#include "tiled_product.cuh"

namespace wl::detail {

enum class tensor_cores { none, warps, warpgroups };

struct tensor_method {
  tensor_cores cores = tensor_cores::none;
  tiling cut{};
  bool packs_a = false;
  bool packs_b = false;
  double nanoseconds = INFINITY;

  // The product with its packed operands in `space`.
  product packed(product p, scratch& space) const {
    const auto room_for = [&](const stored_matrix& x, bool transposed) {
      return space.take(transposed, x.height(), x.width(), x.stride == 0 ? 1 : p.batches, half_bytes);
    };
    // Beside a peeled operand, the other's lines must run across k.
    if (packs_a) p.a = room_for(p.a, p.a.transposed && !cut.peels());
    if (packs_b) p.b = room_for(p.b, p.b.transposed || cut.peels());
    return p;
  }

  index_t workspace_bytes(const product& p) const {
    scratch space(0);
    packed(p, space);
    return space.bytes() + partial_sums::bytes_for(p, cut.splits);
  }
};

// Fitted to 400 random products, each timed in every way. A step is 64 elements of k.
namespace nanoseconds_for {
inline constexpr double launch = 1400;
inline constexpr double byte = 1.0 / 2500;         // Of DRAM.
inline constexpr double unhidden_share = 1.0 / 8;  // Of memory or sums, whichever is shorter.
inline constexpr double shared_sector = 1.0 / 16;  // One that two tiles write.

inline constexpr double hopper_start = 930;
inline constexpr double hopper_tile = 560;
inline constexpr double hopper_column = 2.49;  // The sums of one step.
inline constexpr double hopper_step = 180;     // The loads of one step, which hide behind the sums,
inline constexpr double loaded_column = 1.75;  // and each column's share of them.
inline constexpr double raw_start = 840;       // Raw: an operand is realigned on its way to registers.
inline constexpr double raw_slowdown = 1.49;
inline constexpr double peeling_start = 480;
inline constexpr double moved_column = 10;           // Between all the passes of a tile.
inline constexpr double lone_block_slowdown = 1.09;  // Without a cluster to share its loads.
inline constexpr double written_byte = 1.0 / 29;     // By the multipliers.
inline constexpr double writers_slowdown = 1.99;     // The writers are fewer.

inline constexpr double warp_start = 1500;
inline constexpr double warp_step = 560;  // On a full multiprocessor.
inline constexpr double lone_warp_step = 900;
inline constexpr double warp_tile = 1500;

inline constexpr double packing = 2000;
inline constexpr double packed_byte = 1.0 / 1700;
inline constexpr double turned_byte = 1.0 / 1800;  // On top, where packing transposes.
inline constexpr double joining = 1200;            // The parts of a split k.
inline constexpr double joined_byte = 1.0 / 1000;
inline constexpr double joined_part = 35;

inline constexpr double cublas_start = 3300;  // In its kernels for 2-byte alignment.
inline constexpr double cublas_depth = 10;
inline constexpr double cublas_operation = 1.0 / 140000;
inline constexpr double cublas_byte = 1.0 / 1850;
inline constexpr double cublas_even_share = 0.6;  // With 4-byte alignment.

inline constexpr double host_call = 5000;  // With one launch.
inline constexpr double host_call_of_cublas = 7500;
inline constexpr double host_launch = 3200;
inline constexpr double host_workspace = 4000;
}  // namespace nanoseconds_for

// A stream of small products waits for the host. A graph does not, so the GPU's time still counts a little.
inline double beside_host(double on_gpu, double on_host) { return std::max(on_gpu, on_host + on_gpu / 8); }

inline double bytes_of(const product& p, const stored_matrix& x) {
  return static_cast<double>(x.rows) * static_cast<double>(x.columns) *
         static_cast<double>((x.stride == 0 ? 1 : p.batches) * p.element);
}

// cuBLAS is slowest where a matrix is aligned to 2 bytes only.
inline bool has_odd_halves(const product& p) {
  return p.element == half_bytes && ((p.a.rows | p.b.rows | p.m() | p.a.ld | p.b.ld | p.c.ld) % 2 != 0 ||
                                     (p.a.data | p.b.data | p.c.data) % 4 != 0);
}

// For a product that its fast kernels do not take. It splits a long k, except in batches.
inline double nanoseconds_in_cublas(const product& p) {
  namespace per = nanoseconds_for;
  const double work = p.operations() * per::cublas_operation +
                      (bytes_of(p, p.a) + bytes_of(p, p.b) + bytes_of(p, p.c)) * per::cublas_byte;
  const auto depth = static_cast<double>(p.batches > 1 ? p.k() : std::min<index_t>(p.k(), 512));
  return beside_host(
      per::cublas_start + depth * per::cublas_depth + work * (has_odd_halves(p) ? 1 : per::cublas_even_share),
      per::host_call_of_cublas);
}

// Were B itself to start inside a chunk, the tensor copies would read before it.
inline bool can_peel(const product& p) {
  return period_of(p.b) > 1 && !p.b.transposed && p.b.data % chunk_bytes == 0 && p.batches == 1 &&
         p.n() >= period_of(p.b);
}

// The same for passes over A or B, which is then the right operand.
inline bool can_take_passes(const product& p, bool over_a) {
  const stored_matrix& x = over_a ? p.a : p.b;
  const index_t batch_bytes = p.batches > 1 ? x.stride * half_bytes : 0;
  return period_of(x) > 1 && x.transposed != over_a && (x.data | batch_bytes) % chunk_bytes == 0 &&
         p.k() >= period_of(x);
}

// With beta, a tile would read what its neighbour writes.
inline bool can_overlap(const product& p, const tiling& cut) {
  return !p.is_aligned(p.c) && p.beta == 0 && !cut.a_is_left && cut.splits == 1 && cut.passes == 1 &&
         p.m() > cut.columns;
}

inline tensor_method with_passes(const product& p, bool over_a) {
  return {tensor_cores::warpgroups,
          {128, 0, 1, 1, !over_a, 1, period_of(over_a ? p.a : p.b)},
          !over_a && (!p.is_aligned(p.a) || p.a.transposed),
          over_a && (!p.is_aligned(p.b) || !p.b.transposed)};
}

class tensor_choice {
 public:
  // Kernels count rows, tiles and steps in 32 bits, and a tensor map's pitches have 40.
  static bool takes(const product& p) {
    constexpr index_t most = (index_t{1} << 31) - 4096, most_pitch = index_t{1} << 35;
    constexpr double most_tiles = 1.0 * most / 32;
    return std::max({p.m(), p.n(), p.k()}) < most &&
           std::max({p.a.ld, p.a.stride, p.b.ld, p.b.stride}) < most_pitch &&
           static_cast<double>(divide_up(p.m(), step_depth) * divide_up(p.n(), step_depth)) *
                   static_cast<double>(p.batches) <
               most_tiles;
  }

  tensor_choice(const product& p, index_t budget, const device_profile& profile)
      : p_(p),
        budget_(budget),
        multiprocessors_(profile.multiprocessors),
        steps_(p.reads_operands() ? divide_up(p.k(), step_depth) : 0) {}

  tensor_method best(tensor_cores cores) {
    constexpr int blocks_at_once = 3;
    consider_splits({tensor_cores::warps, {step_depth, step_depth}},
                    index_t{blocks_at_once} * multiprocessors_);
    if (cores != tensor_cores::warpgroups || steps_ == 0) return best_;

    const bool a_is_odd = !p_.is_aligned(p_.a), b_is_odd = !p_.is_aligned(p_.b);
    for (const bool a_is_left : {false, true}) {
      const tensor_method as_it_is{
          cores, {128, 0, 1, 1, a_is_left}, a_is_odd && !a_is_left, b_is_odd && a_is_left};
      consider_widths(as_it_is);
      if (a_is_left ? a_is_odd : b_is_odd) consider_widths({cores, as_it_is.cut, a_is_odd, b_is_odd});
      if (can_take_passes(p_, !a_is_left)) consider_widths(with_passes(p_, !a_is_left));
    }
    if (can_peel(p_))
      consider_widths({cores, {128, 0, 1, 1, false, period_of(p_.b)}, a_is_odd || p_.a.transposed});
    return best_;
  }

  double nanoseconds(const tensor_method& method) const {
    namespace per = nanoseconds_for;
    const tiling& cut = method.cut;
    const index_t line = cut.overlaps ? p_.m() : cut.a_is_left ? cut.rows : cut.useful_columns();
    const double ends = p_.is_aligned(p_.c) ? 0
                                            : bytes_of(p_, p_.c) / static_cast<double>(p_.m() * half_bytes) *
                                                  static_cast<double>(divide_up(p_.m(), line));
    const double memory = (bytes_of(p_, p_.a) + bytes_of(p_, p_.b) + bytes_of(p_, p_.c)) * per::byte +
                          ends * per::shared_sector;
    const double work = method.cores == tensor_cores::warps ? on_warps(cut) : on_warpgroups(method);
    const double packed =
        (method.packs_a ? bytes_of(p_, p_.a) : 0) + (method.packs_b ? bytes_of(p_, p_.b) : 0);
    const auto partials = static_cast<double>(partial_sums::bytes_for(p_, cut.splits));
    const double turned = (cut.peels() && method.packs_a && p_.a.transposed ? bytes_of(p_, p_.a) : 0) +
                          (cut.peels() && method.packs_b && !p_.b.transposed ? bytes_of(p_, p_.b) : 0);
    // Memory and the tensor cores overlap, but not perfectly.
    const double multiplying = std::max(memory, work) + std::min(memory, work) * per::unhidden_share;
    const double packing =
        packed > 0 ? per::packing + packed * per::packed_byte + turned * per::turned_byte : 0;
    const double joining =
        partials > 0 ? per::joining + cut.splits * per::joined_part + partials * per::joined_byte : 0;
    const int more_launches = (packed > 0 ? 1 : 0) + (partials > 0 ? 1 : 0);
    return beside_host(
        per::launch + packing + multiplying + joining,
        per::host_call + more_launches * per::host_launch + (more_launches > 0 ? per::host_workspace : 0));
  }

 private:
  index_t rows(const tiling& cut) const { return cut.a_is_left ? p_.m() : p_.n(); }
  index_t columns(const tiling& cut) const { return cut.a_is_left ? p_.n() : p_.m(); }
  index_t tiles(const tiling& cut) const {
    return p_.batches * cut.splits *
           round_up(divide_up(rows(cut), cut.rows), index_t{cut.cluster} * cut.period) *
           divide_up(columns(cut), cut.column_step());
  }

  double on_warps(const tiling& cut) const {
    namespace per = nanoseconds_for;
    const auto steps = static_cast<double>(divide_up(steps_, cut.splits));
    const auto rounds = static_cast<double>(divide_up(tiles(cut), multiprocessors_));
    return per::warp_start + std::max(steps * per::lone_warp_step + per::warp_tile,
                                      rounds * (steps * per::warp_step + per::warp_tile / 2));
  }

  double on_warpgroups(const tensor_method& method) const {
    namespace per = nanoseconds_for;
    const tiling& cut = method.cut;
    const bool is_raw = cut.period == 1 && (cut.a_is_left ? !method.packs_a && !p_.is_aligned(p_.a)
                                                          : !method.packs_b && !p_.is_aligned(p_.b));
    double step =
        std::max(cut.columns * per::hopper_column, per::hopper_step + cut.columns * per::loaded_column);
    if (is_raw) step *= per::raw_slowdown;
    if (cut.cluster == 1 && rows(cut) > cut.rows) step *= per::lone_block_slowdown;
    const index_t steps = divide_up(cut.steps(p_.k()), cut.splits) * cut.passes;
    const double moving = cut.passes > 1 ? cut.columns * per::moved_column : 0;
    const double summing = static_cast<double>(steps) * step + moving + per::hopper_tile;
    const double writing = cut.splits > 1 ? 0 : cut.rows * cut.columns * half_bytes * per::written_byte;
    const double tile =
        steps <= short_steps ? summing + writing : std::max(summing, writing * per::writers_slowdown);
    const index_t rounds = divide_up(tiles(cut), std::max(multiprocessors_ / cut.cluster, 1) * cut.cluster);
    return per::hopper_start +
           (is_raw        ? per::raw_start
            : cut.peels() ? per::peeling_start
                          : 0) +
           static_cast<double>(rounds - 1) * tile + summing + writing;
  }

  void consider_widths(tensor_method method) {
    tiling& cut = method.cut;
    for (cut.columns = box_side; cut.columns <= 256 && cut.useful_columns() < columns(cut) + box_side;
         cut.columns += box_side) {
      for (cut.cluster = 1; cut.cluster <= (rows(cut) > cut.rows ? 2 : 1); ++cut.cluster)
        consider_splits(method, multiprocessors_);
    }
  }

  // Where C has too few tiles for `slots` blocks, parts of k fill one round of them, or two.
  void consider_splits(tensor_method method, index_t slots) {
    consider(method);
    if (steps_ <= 2 * short_steps && can_overlap(p_, method.cut)) {  // Past that, the sums hide the writing.
      tensor_method overlapping = method;
      overlapping.cut.overlaps = true;
      consider(overlapping);
    }
    const index_t whole = tiles(method.cut);
    for (int halves = 1; halves <= 4 && whole < slots && method.cut.period == 1; halves *= 2) {
      const index_t splits =
          std::min(halves * slots / 2 / whole, method.cut.passes > 1 ? method.cut.steps(p_.k()) : steps_ / 2);
      if (splits <= method.cut.splits) continue;
      method.cut.splits = static_cast<int>(splits);
      consider(method);
    }
  }

  void consider(tensor_method method) {
    method.nanoseconds = nanoseconds(method);
    if (method.nanoseconds < best_.nanoseconds && method.workspace_bytes(p_) <= std::max<index_t>(budget_, 0))
      best_ = method;
  }

  const product& p_;
  index_t budget_;
  int multiprocessors_;
  index_t steps_;
  tensor_method best_;
};

}  // namespace wl::detail
