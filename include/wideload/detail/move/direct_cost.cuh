// What it would cost to go straight from the inputs to the destination. That follows from the memory which a
// warp touches at once, and a block.
#pragma once

#include "slot_box.cuh"
#include "vectors.cuh"

namespace wl::detail {

// What planning needs to know of a job. As values, so that a unit compiles it once for all its types.
struct job_facts {
  int inputs;
  int lanes;  // 0 if it has no vectors.
  int output_alignment;
  int elements_per_thread;
  float scattered_bytes;
  bool looks_up = false;
};

template <int Operands>
class direct_estimate {
 public:
  direct_estimate(const strided_layout<Operands>& layout, const slot_shape& shape,
                  const device_profile& profile)
      : layout_(layout),
        shape_(shape),
        profile_(profile),
        of_warp_(layout, shape, warp_threads),
        of_block_(layout, shape, block_threads),
        elements_(static_cast<float>(layout.elements())),
        rows_(layout.elements() / layout.row_length()),
        slots_(static_cast<float>(slots_in(rows_, shape.per_row, shape.block))),
        boxes_(elements_ / of_block_.elements()),
        row_bits_(layout.rank == 1 ? 0 : layout.origin[0] | layout.stride_bits(0, 1)) {}

  cost of(const job_facts& job) const {
    cost c;
    c.blocks = slots_ / static_cast<float>(block_threads * (by_elements() ? job.elements_per_thread : 1));
    c.instructions = slots_ * instructions_for::digit * static_cast<float>(layout_.rank - 1) +
                     elements_ * job.scattered_bytes * instructions_for::scattered_byte;
    add_stores(c);
    for (int i = 1; i <= job.inputs; ++i) {
      add_reads(c, i);
      add_loads(c, i);
    }
    return c;
  }

 private:
  bool by_elements() const { return shape_.lanes == 1; }
  int size() const { return layout_.element_bytes[0]; }
  int down() const { return shape_.block.dimension; }

  void add_stores(cost& c) const {
    c.instructions += slots_ * (by_elements() ? instructions_for::element : instructions_for::vector);
    if (row_bits_ % chunk_bytes != 0) {
      const float in_warps_with_edges = least(slots_, static_cast<float>(warp_threads * rows_));
      c.instructions +=
          in_warps_with_edges * static_cast<float>(log2_of(shape_.lanes)) * instructions_for::edge_piece;
    }
    const byte_runs stored = of_warp_.runs(0, 1);
    c.l2 += slots_ / warp_threads *
            (least<float>(stored.touched(cache_line_bytes), warp_threads) * profile_.write_request_cost +
             least<float>(stored.touched(sector_bytes), warp_threads) * profile_.stored_sector_cost);
    c.dram += elements_ * static_cast<float>(size());
    const float shared = shared_sectors();
    c.dram += shared * profile_.shared_sector_cost;
    c.l2 += shared * profile_.shared_sector_hit_cost;
  }

  // Those of which two blocks each write a part.
  float shared_sectors() const {
    const byte_runs written = of_block_.runs(0, 1);
    if (by_elements() && written.share_sectors()) return boxes_ * written.count;
    return down() != 0 && row_bits_ % sector_bytes != 0 ? static_cast<float>(rows_) : 0;
  }

  // What a block asks L2 for.
  void add_reads(cost& c, int input) const {
    byte_runs read = of_block_.runs(input, sector_bytes);
    read.count *= boxes_;
    read.add_as_reads(c, profile_);
    const auto until_reuse = static_cast<float>(elements_until_reuse(input, read.bytes) * size());
    const float share_read_twice = least(until_reuse / static_cast<float>(profile_.reuse_bytes()), 1.0F);
    c.dram += read.count *
              (greatest<float>(read.bytes, sector_bytes) + share_read_twice * profile_.second_read_cost);
  }

  // Those that the blocks take before they come to the next piece of an input's run.
  index_t elements_until_reuse(int input, float run_bytes) const {
    int next = 0;
    index_t nearest = 0;
    for (int d = 0; d < layout_.rank; ++d) {
      const index_t stride = std::abs(layout_.dimensions[d].stride[input]);
      const bool leads_out = static_cast<float>(stride * (layout_.dimensions[d].extent - 1)) >= run_bytes;
      if (!leads_out || (nearest != 0 && stride >= nearest)) continue;
      next = d;
      nearest = stride;
    }
    if (next == 0) return 0;
    if (next == down()) return layout_.row_length() * (block_threads >> shape_.block.width_log2);
    index_t elements = 1;
    for (int d = 0; d < layout_.rank; ++d)
      elements *= d < next || d == down() ? layout_.dimensions[d].extent : 1;
    return elements;
  }

  // What a warp asks L1 for. A vector is two loads where the input's rows are contiguous, or else one a lane.
  void add_loads(cost& c, int input) const {
    const bool is_strided = !by_elements() && !layout_.has_contiguous_rows(input);
    const auto loads = static_cast<float>(is_strided ? shape_.lanes : least(shape_.lanes, 2));
    const byte_runs loaded = of_warp_.runs(input, cache_line_bytes, is_strided ? shape_.lanes : 1);
    const float lines =
        greatest(loaded.touched(cache_line_bytes), is_strided ? lines_of_skewed_rows(input) : 0);
    const float passes = slots_ / warp_threads * loads * least<float>(lines, warp_threads);
    c.l1_passes += passes;
    if (loaded.bytes < sector_bytes) c.dram += passes * profile_.shared_read_cost;
    c.instructions += slots_ * (by_elements() ? instructions_for::element : instructions_for::vector_input);
    if (is_strided) c.instructions += slots_ * loads * instructions_for::strided_lane;
  }

  // Vectors of rows that start at different places in a sector take their lanes from different columns.
  float lines_of_skewed_rows(int input) const {
    if (row_bits_ % row_alignment(layout_.row_length() * size(), chunk_bytes) == 0) return 0;
    const int in_patch = (shape_.lanes << shape_.block.width_log2) + sector_bytes / size();
    const index_t columns =
        least<index_t>(down() != 0 ? least(in_patch, warp_threads) : warp_threads, layout_.row_length());
    const index_t apart = least<index_t>(std::abs(layout_.dimensions[0].stride[input]), cache_line_bytes);
    return static_cast<float>(columns * apart) / cache_line_bytes;
  }

  const strided_layout<Operands>& layout_;
  slot_shape shape_;
  const device_profile& profile_;
  slot_box<Operands> of_warp_, of_block_;
  float elements_;
  index_t rows_;
  float slots_;
  float boxes_;   // Of `block_threads` slots.
  u64 row_bits_;  // The bitwise or of all that moves the start of a row in the destination.
};

}  // namespace wl::detail
