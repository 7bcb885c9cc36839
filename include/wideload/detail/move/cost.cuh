// What a way to move a layout would cost, in bytes of DRAM traffic that take as long.
#pragma once

#include <cmath>

#include "slots.cuh"
#include "tile_plan.cuh"

namespace wl::detail {

// What planning needs to know of a job. As values, so that a unit compiles it once for all its types.
struct job_facts {
  int inputs;
  int lanes;  // 0 if it has no vectors.
  int output_alignment;
  int elements_per_thread;
  float scattered_bytes;
};

struct cost {
  float memory = 0;
  float instructions = 0;  // Of single threads.
  float waiting = 0;       // While too few blocks are resident to hide their latency.
  float threads = 0;

  // Memory and the rest overlap, but not perfectly. Nothing overlaps the instructions of the last thread.
  float total(const device_profile& profile) const {
    constexpr float in_l2 = 0.1F;             // What the memory's cost shrinks to there.
    constexpr float serial_instruction = 96;  // For each multiprocessor that idles meanwhile.
    const float traffic = memory < static_cast<float>(profile.l2_bytes) / 2 ? memory * in_l2 : memory;
    const float issue = instructions * profile.instruction_cost + waiting;
    const float larger = std::max(traffic, issue), ratio = std::min(traffic, issue) / larger;
    return larger * std::sqrt(std::sqrt(1 + ratio * ratio * ratio * ratio)) +
           instructions / threads * serial_instruction * static_cast<float>(profile.multiprocessors);
  }
};

// Fitted to timings of 250 layouts in 800 shapes each on an H100, and near to what the SASS has.
namespace instructions_for {
inline constexpr float dimension = 10;        // One digit of an index.
inline constexpr float table_dimension = 20;  // The same in a tile's tables, with their more offsets.
inline constexpr float tile = 80 * block_threads;
inline constexpr float table_entry = 30;
inline constexpr float loaded_chunk = 12;
inline constexpr float stored_chunk = 20;
inline constexpr float gathered_piece = 4;
inline constexpr float vector = 40;
inline constexpr float vector_input = 25;
inline constexpr float edges = 50;
inline constexpr float element = 16;
inline constexpr float scattered_byte = 3;
}  // namespace instructions_for

// A run that starts inside a line of DRAM wastes some of that line.
inline float run_cost(float each, float if_odd, u64 start_bits) {
  return each + (start_bits % sector_bytes != 0         ? if_odd
                 : start_bits % (2 * sector_bytes) != 0 ? if_odd / 2
                                                        : 0);
}

template <int Inputs>
cost tile_cost(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
               const segment_shape (&segments)[Inputs], index_t shared_bytes, const device_profile& profile) {
  namespace per = instructions_for;
  const int size = layout.element_bytes[0];
  const auto elements = static_cast<float>(layout.elements());
  const auto windows = static_cast<float>(shape.windows());
  const float whole_lines = elements / static_cast<float>(shape.line_length());
  const float lines = whole_lines * windows;
  const float tiles = lines / static_cast<float>(shape.fixed.extent * shape.across.extent) *
                      static_cast<float>(divide_up(shape.across.extent, shape.ranged));
  const float fill = elements / (tiles * static_cast<float>(shape.window * shape.lines()));

  const u64 line_bits = layout.origin[0] | line_start_bits(layout, shape);
  const u64 window_bits = line_bits | (windows > 1 ? shape.window * size : 0);
  const float shared_sectors = shape.halo == 0 && window_bits % sector_bytes != 0 ? lines
                               : line_bits % sector_bytes != 0                    ? whole_lines
                                                                                  : 0;

  cost c;
  c.memory = elements * static_cast<float>(size) +
             lines * run_cost(profile.line_cost, profile.odd_line_cost, window_bits) +
             shared_sectors * profile.shared_sector_cost;
  const index_t lead_in = shape.halo == 0 && window_bits % sector_bytes != 0 ? sector_bytes - 1 : 0;
  const float chunks =
      lines * static_cast<float>(divide_up(shape.window * size + lead_in, group_bytes) * lanes_per_line);
  c.instructions =
      tiles * per::tile +
      chunks * (per::stored_chunk + per::gathered_piece * Inputs * chunk_bytes / static_cast<float>(size)) +
      shared_sectors * per::edges * lanes_per_line +
      lines * (per::table_entry +
               per::table_dimension * static_cast<float>(shape.fixed.rank + shape.across.rank));
  for (int i = 0; i < Inputs; ++i) {
    const segment_shape& s = segments[i];
    const float count = tiles * static_cast<float>(s.count);
    const float halo_share =
        1 - static_cast<float>(shape.window) / static_cast<float>(shape.items * shape.item.extent);
    c.memory += count * fill * static_cast<float>(s.bytes) * (1 - halo_share) +
                count * run_cost(profile.segment_cost, profile.odd_segment_cost, s.start_bits);
    const auto entries = [](float number, int rank) {
      return number * (per::table_entry + per::table_dimension * static_cast<float>(rank));
    };
    const int line_rank = shape.item.rank + (s.along_is_within ? 0 : shape.along.rank);
    c.instructions +=
        entries(count, line_rank + shape.fixed.rank + (s.across_is_within ? 0 : shape.across.rank)) +
        entries(tiles * static_cast<float>(s.period(shape)), line_rank) +
        count * static_cast<float>(s.pitch) / chunk_bytes * per::loaded_chunk;
  }
  // Larger tiles keep fewer blocks resident, and spread their accesses over more of DRAM at once.
  constexpr float slowdown_per_byte = 0.09F / 32768, tile_latency = 18750;
  constexpr index_t most_resident = 6, reserved_bytes = 1024;
  const index_t resident =
      std::clamp<index_t>(profile.shared_bytes / (shared_bytes + reserved_bytes), 1, most_resident);
  c.memory *= 1 + slowdown_per_byte * static_cast<float>(shared_bytes);
  c.threads = tiles * block_threads;
  c.waiting = tiles * tile_latency / static_cast<float>(resident);
  return c;
}

// Of going straight from the inputs to the destination, in slots of `lanes` elements.
template <int Operands>
cost direct_cost(const strided_layout<Operands>& layout, const job_facts& job, int lanes,
                 index_t slots_per_row, const device_profile& profile) {
  namespace per = instructions_for;
  const auto elements = static_cast<float>(layout.elements());
  const float rows = elements / static_cast<float>(layout.row_length());
  const float slots = rows * static_cast<float>(slots_per_row);
  const patch block = patch_for(layout, job.inputs, lanes);

  cost c;
  c.threads = lanes == 1 ? slots / job.elements_per_thread : slots;
  c.memory = elements * static_cast<float>(layout.element_bytes[0]);
  c.instructions = slots * ((lanes == 1 ? per::element : per::vector) +
                            per::dimension * static_cast<float>(layout.rank - 1));
  c.instructions += elements * job.scattered_bytes * per::scattered_byte;
  if (lanes > 1 && layout.rank > 1 && !layout.is_aligned(0, chunk_bytes))
    c.instructions += least(slots, 32 * rows) * per::edges;
  if (block.dimension != 0) {
    const u64 line_bits =
        layout.origin[0] | layout.stride_bits(0, 1) | lanes * layout.element_bytes[0] << block.width_log2;
    const bool shares_sectors = lanes == 1 && line_bits % sector_bytes != 0;
    c.memory += slots / static_cast<float>(1 << block.width_log2) *
                (run_cost(profile.line_cost, profile.odd_line_cost, line_bits) +
                 (shares_sectors ? profile.shared_sector_cost : 0));
  }
  for (int i = 1; i <= job.inputs; ++i) {
    // The run that neighbouring threads read: the destination's first dimensions, for as long as they are
    // near.
    index_t span = layout.element_bytes[i];
    float runs = elements;
    const auto join = [&](const strided_dimension<Operands>& d, index_t extent) {
      if (!is_near(d.stride[i], span) || span > profile.tile_bytes) return false;
      span += (extent - 1) * std::abs(d.stride[i]);
      runs /= static_cast<float>(extent);
      return true;
    };
    int d = 0;
    while (d < layout.rank && join(layout.dimensions[d], layout.dimensions[d].extent)) ++d;
    c.instructions += runs * profile.scattered_read_instructions;
    c.instructions +=
        lanes > 1 && layout.has_contiguous_rows(i) ? slots * per::vector_input : elements * per::element;

    const strided_dimension<Operands>& down = layout.dimensions[block.dimension];
    if (block.dimension != 0) join(down, std::min<index_t>(down.extent, block_threads >> block.width_log2));
    const u64 start_bits = layout.origin[i] | layout.stride_bits(i, d);
    c.memory += runs * (static_cast<float>(std::max<index_t>(span, sector_bytes)) +
                        run_cost(profile.segment_cost, profile.odd_segment_cost, start_bits));
  }
  constexpr float patch_slowdown = 1.3F;  // Against a tile, on transposes of 2 and 4 bytes.
  if (block.dimension != 0) c.memory *= patch_slowdown;
  return c;
}

}  // namespace wl::detail
