// From sums in registers to C, through a tile in shared memory that is laid out as C is.
#pragma once

#include "../../bit_cast.cuh"
#include "../group/tile_store.cuh"
#include "operand_reader.cuh"

namespace wl::detail {

// A warp's sums: 16 rows and 16 * Squares columns, from (top, left) in the tile on.
template <int Squares>
struct warp_sums {
  float of[Squares][8];
  int top;
  int left;
};

// With `IsTransposed`, its lines are columns of the sums.
template <class T, int Rows, int Columns, bool IsTransposed>
class result_tile {
  static constexpr int lines = IsTransposed ? Columns : Rows;
  static constexpr int length = IsTransposed ? Rows : Columns;
  using old_values = raw_tile<lines, length>;
  static constexpr int pitch = old_values::pitch;

 public:
  // The bias, as floats, comes first.
  static constexpr int bias_bytes = greatest(Rows, Columns) * sizeof(float);
  static constexpr int bytes = bias_bytes + old_values::bytes;

  WL_DEVICE result_tile(address shared, const tiled_product& p, const product_tile& t)
      : bias_(shared), tile_(shared + bias_bytes), p_(p), t_(t), c_(p.corner_of_c(t)) {}

  // Fetches the bias, and what beta multiplies.
  WL_DEVICE void prepare(u32 thread, u32 threads) const {
    const T* bias = reinterpret_cast<const T*>(p_.bias) + p_.row_of_c(t_);
    WL_NO_UNROLL
    for (u32 i = thread; i < length && is_scaled(); i += threads) {
      const float value =
          p_.bias != 0 && static_cast<int>(i) < c_.length ? convert_lane<float>(bias[i]) : -0.0F;
      store_words<4, space::shared>(bias_ + i * sizeof(float), copy_bits<words<4>>(value));
    }
    if (p_.beta == 0 || c_.length <= 0 || c_.lines <= 0) return;
    old_values::start_load(some_threads<>{thread, threads}, tile_, p_.c, c_);
    await_chunk_copies();
  }

  WL_DEVICE void prefetch_ends(u32 thread, u32 threads) const { writer().prefetch_ends(thread, threads); }

  // Only if beta is not 0. A barrier must follow before any warp's `put`.
  template <int Squares>
  WL_DEVICE void add_old_values(warp_sums<Squares>& sums) const {
    // Eight columns further on, the phase is the same.
    constexpr u32 step = 8 * (IsTransposed ? pitch : half_bytes);
    u32 first[4], i = 0;
    for_each_in_eight(sums, 0, [&](float&, int line, int place) {
      first[i++] = static_cast<u32>(tile_) + line * pitch + c_.phase_of(line % 8) + place * half_bytes;
    });
    i = 0;
    for_each_sum(sums, [&](float& sum, int, int) {
      const auto old = load_words<half_bytes, space::shared>(first[i % 4] + i / 4 * step);
      sum = p_.alpha * sum + p_.beta * convert_lane<float>(copy_bits<T>(old));
      ++i;
    });
  }

  template <int Squares, class Epilogue>
  WL_DEVICE void put(warp_sums<Squares>& sums, const Epilogue& epilogue) const {
    const float scale = p_.beta == 0 ? p_.alpha : 1;
    const float* bias =
        static_cast<const float*>(__builtin_assume_aligned(__cvta_shared_to_generic(bias_), 16));
    if (is_scaled())
      for_each_sum(sums, [&](float& sum, int, int place) { sum = fmaf(scale, sum, bias[place]); });
    const auto share = writer();
    for_each_sum(sums, [&](float& sum, int line, int place) {
      if (line < c_.lines && place * half_bytes >= share.begin_of(line) &&
          place * half_bytes < share.end_of(line)) {
        sum = epilogue(sum, index_t{p_.row_of_c(t_) + place},
                       index_t{p_.column_of_c(t_) + (line << p_.period_log2)});
      }
    });
    const square_place own = square_place::of(threadIdx.x % 32, !IsTransposed);
    const address first = tile_ + (own.line + (IsTransposed ? sums.left : sums.top)) * pitch +
                          own.chunk * chunk_bytes + (IsTransposed ? sums.top : sums.left) * half_bytes;
    WL_UNROLL
    for (int s = 0; s < Squares; ++s) {
      chunk square;
      WL_UNROLL
      for (int i = 0; i < 4; ++i) square.word[i] = rounded_pair<T>(sums.of[s][2 * i], sums.of[s][2 * i + 1]);
      store_matrices<IsTransposed>(first + s * 16 * (IsTransposed ? pitch : half_bytes), square);
    }
  }

  WL_DEVICE void write(u32 thread, u32 threads) const { writer().write(tile_, thread, threads); }

  // In place of all the above, where k is split.
  template <int Squares>
  WL_DEVICE void write_partial(warp_sums<Squares>& sums) const {
    const partial_sums& parts = p_.partials;
    float* corner = parts.data + t_.part * parts.size + p_.column_of_c(t_) * parts.ld + p_.row_of_c(t_);
    if (t_.row + sums.top >= p_.rows) return;
    WL_UNROLL
    for (int eight = 0; eight < 2 * Squares; ++eight) {
      if (sums.left + 8 * eight >= (IsTransposed ? c_.lines : c_.length)) return;
      for_each_in_eight(sums, eight,
                        [&](float& sum, int line, int place) { corner[line * parts.ld + place] = sum; });
    }
  }

 private:
  WL_DEVICE bool is_scaled() const { return p_.alpha != 1 || p_.bias != 0; }

  // In columns 8 * `eight` to 8 * `eight` + 7.
  template <int Squares, class Visit>
  WL_DEVICE static void for_each_in_eight(warp_sums<Squares>& sums, int eight, const Visit& visit) {
    const int lane = static_cast<int>(threadIdx.x % 32);
    WL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int row = sums.top + lane / 4 + i / 2 * 8;
      const int column = sums.left + lane % 4 * 2 + 8 * eight + i % 2;
      visit(sums.of[eight / 2][eight % 2 * 4 + i], IsTransposed ? column : row, IsTransposed ? row : column);
    }
  }

  // `visit` gets each sum, its line, and its place in that.
  template <int Squares, class Visit>
  WL_DEVICE static void for_each_sum(warp_sums<Squares>& sums, const Visit& visit) {
    WL_UNROLL
    for (int eight = 0; eight < 2 * Squares; ++eight) for_each_in_eight(sums, eight, visit);
  }

  WL_DEVICE tile_store<length * half_bytes, pitch, half_bytes> writer() const {
    return {global_address(c_.first),
            c_.pitch,
            c_.length > 0 ? clamped(c_.lines, lines) : 0,
            clamped(c_.length, length) * half_bytes,
            !IsTransposed && p_.overlaps,
            t_.column > 0};
  }

  address bias_;
  address tile_;
  const tiled_product& p_;
  const product_tile& t_;
  line_corner c_;
};

}  // namespace wl::detail
