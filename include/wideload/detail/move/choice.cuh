// Chooses among the engine's kernels, by what cost.cuh finds cheapest.
#pragma once

#include "../launch/plan_cache.cuh"
#include "direct_cost.cuh"
#include "tile_banks.cuh"
#include "tile_search.cuh"

namespace wl::detail {

// `reach` is the layout of all that the job may touch.
template <int Operands>
bool takes_vectors(const strided_layout<Operands>& layout, const strided_layout<Operands>& reach,
                   const job_facts& job) {
  return job.lanes > 0 && reach.is_aligned(0, job.output_alignment) && layout.has_contiguous_rows(0) &&
         layout.rank <= most_vector_rank;
}

// Whether every input follows the destination for so many bytes, or stands still meanwhile.
template <int Operands>
bool has_rows_of(index_t bytes, const strided_layout<Operands>& layout, const job_facts& job) {
  for (int i = 1; i <= job.inputs; ++i) {
    if (!layout.has_contiguous_rows(i) && layout.dimensions[0].stride[i] != 0) return false;
  }
  return layout.row_length() * layout.element_bytes[0] >= bytes;
}

// The best use of the two kernels that need no shared memory.
struct direct_choice {
  bool by_vectors = false;
  patch block;
  float cost = INFINITY;
};

template <int Operands>
direct_choice choose_direct(const strided_layout<Operands>& layout, const strided_layout<Operands>& reach,
                            const job_facts& job, const device_profile& profile) {
  direct_choice best;
  const float bytes = bytes_moved(layout, job.inputs);
  const auto consider = [&](bool by_vectors, const slot_shape& shape) {
    const float cost = direct_estimate<Operands>(layout, shape, profile).of(job).total(bytes, profile);
    if (cost < best.cost) best = {by_vectors, shape.block, cost};
  };
  const auto consider_slots = [&](bool by_vectors, int lanes, index_t per_row) {
    const patch suited = patch_for(layout, job.inputs, lanes, per_row);
    // Where rows are short, a block reaches the next ones with no patch too.
    if (suited.dimension != 0 && per_row < block_threads) consider(by_vectors, {lanes, per_row, {}});
    consider(by_vectors, {lanes, per_row, suited});
  };
  if (takes_vectors(layout, reach, job)) {
    // Short rows that end inside vectors are mostly edges.
    const index_t slots = vectors_per_row(reach, job.lanes);
    if (slots <= layout.row_length()) consider_slots(true, job.lanes, slots);
  }
  // Where each load waits for an index, elements keep too few bytes in flight.
  if (!best.by_vectors || !job.looks_up) consider_slots(false, 1, layout.row_length());
  return best;
}

template <int Inputs>
struct move_choice {
  direct_choice direct;
  bool by_tiles = false;
  tile_plan<Inputs> tiles;
};

// Among all three kernels. The search takes microseconds, so its result is kept.
template <int Operands>
move_choice<Operands - 1> choose_kernel(const strided_layout<Operands>& layout, const job_facts& job,
                                        tile_output output, const device_profile& profile) {
  constexpr int inputs = Operands - 1;
  plan_key<8 + 2 * Operands + max_rank * (1 + Operands)> key;
  key.add(profile.device, profile.multiprocessors, profile.is_batched);
  key.add(job.lanes, job.elements_per_thread, job.scattered_bytes, output.lanes, output.is_buffered);
  for (int i = 0; i < Operands; ++i) key.add(layout.origin[i] % dram_piece_bytes, layout.element_bytes[i]);
  for (const strided_dimension<Operands>& d : layout) {
    key.add(d.extent);
    for (const index_t stride : d.stride) key.add(stride);
  }
  move_choice<inputs> choice = cached_plan(key, [&] {
    move_choice<inputs> made;
    made.direct = choose_direct(layout, layout, job, profile);
    const auto best = tile_search<inputs>(layout, output, profile).best();
    made.by_tiles = best.total < made.direct.cost;
    if (!made.by_tiles) return made;
    made.tiles = tile_plan<inputs>(layout, best.shape, best.segments, output, profile);
    if (output.lanes <= 4 && !output.is_buffered)
      made.tiles.shared_bytes = profile.shared_bytes_to_claim(made.tiles.shared_bytes,
                                                              best.shape.elements() * layout.element_bytes[0],
                                                              bytes_moved(layout, inputs));
    choose_swizzles(made.tiles, layout.element_bytes, output.lanes, std::make_index_sequence<inputs>{});
    return made;
  });
  if (choice.by_tiles) choice.tiles.take_addresses(layout);
  return choice;
}

}  // namespace wl::detail
