// Chooses among the engine's kernels, by what cost.cuh finds cheapest.
#pragma once

#include <optional>

#include "../launch/plan_cache.cuh"
#include "tile_places.cuh"
#include "tile_search.cuh"
#include "vectors.cuh"

namespace wl::detail {

// The better of the two kernels that use no shared memory.
struct direct_choice {
  bool by_vectors = false;
  bool has_wide_rows = false;
  bool may_gain_from_tiles = false;
  float cost = 0;
};

// `reach` is the layout of all that the job may touch.
template <int Operands>
direct_choice choose_direct(const strided_layout<Operands>& layout, const strided_layout<Operands>& reach,
                            const job_facts& job, const device_profile& profile) {
  const int size = layout.element_bytes[0];
  const bool is_aligned = reach.is_aligned(0, job.output_alignment);
  const auto cost_in = [&](int lanes, index_t slots_per_row) {
    return direct_cost(layout, job, lanes, slots_per_row, profile).total(profile);
  };
  direct_choice choice;
  if (job.lanes > 0 && is_aligned && layout.has_contiguous_rows(0) && layout.rank <= most_vector_rank) {
    choice.has_wide_rows = layout.row_length() * size >= profile.wide_row_bytes;
    for (int i = 1; i <= job.inputs; ++i)
      choice.has_wide_rows &= layout.has_contiguous_rows(i) || layout.dimensions[0].stride[i] == 0;
    if (choice.has_wide_rows) return {true, true};
    // Short rows that end inside vectors are mostly edges.
    const index_t slots = vectors_per_row(reach, job.lanes);
    choice.by_vectors = slots <= layout.row_length();
    choice.cost = cost_in(job.lanes, slots);
  }
  const float by_elements = cost_in(1, layout.row_length());
  choice.by_vectors &= choice.cost <= by_elements;
  if (!choice.by_vectors) choice.cost = by_elements;
  choice.may_gain_from_tiles = is_aligned && layout.elements() * size > profile.launch_bound();
  return choice;
}

// Tries each swizzle on the first reads of the first warp.
template <int Inputs, size_t... I>
void choose_swizzles(tile_plan<Inputs>& plan, const int (&element_bytes)[1 + Inputs], tile_output output,
                     std::index_sequence<I...>) {
  const int size = element_bytes[0], lanes = output.lanes;
  located_tile<Inputs> t{plan};
  t.locate(0, lanes);
  const auto choose = [&](auto number) {
    constexpr size_t i = decltype(number)::value;
    staged_input& input = plan.inputs[i];
    u32 base = 0, first = 0;
    input.banks = best_swizzle(common_alignment(element_bytes[1 + i], chunk_bytes), [&](u32 lane) {
      if (lane % lanes_per_line == 0) {
        u32 along = lane / lanes_per_line;
        const auto line = t.line_at(output.is_buffered ? 0 : plan.lines.split(along));
        base = input.data + t.template place_of_line<i>(line).shared;
        first = along * lanes_per_line * lanes +
                (output.is_buffered ? 0 : (0 - t.start_of(line, size)) % sector_bytes / size);
      }
      return base + t.template place_of_element<i>(first + lane % lanes_per_line * lanes);
    });
  };
  (choose(std::integral_constant<size_t, I>{}), ...);
  if (output.is_buffered)
    plan.buffer_banks =
        best_swizzle(common_alignment(size, chunk_bytes), [&](int lane) { return lane * size; });
}

// The plan of the best tile, or none if that would cost more than `other_cost`.
template <int Operands>
std::optional<tile_plan<Operands - 1>> tiles_cheaper_than(float other_cost,
                                                          const strided_layout<Operands>& layout,
                                                          tile_output output, const device_profile& profile) {
  constexpr int inputs = Operands - 1;
  plan_key<5 + 2 * Operands + max_rank * (1 + Operands)> key;
  key.add(profile.device, profile.multiprocessors);  // A batch plans as though there were one.
  key.add(copy_bits<u32>(other_cost), output.lanes, output.is_buffered);
  for (int i = 0; i < Operands; ++i) key.add(layout.origin[i] % group_bytes, layout.element_bytes[i]);
  for (const strided_dimension<Operands>& d : layout) {
    key.add(d.extent);
    for (const index_t stride : d.stride) key.add(stride);
  }
  auto plan = cached_plan(key, [&]() -> std::optional<tile_plan<inputs>> {
    const auto best = tile_search<inputs>(layout, output, profile).best();
    if (!(best.total < other_cost)) return std::nullopt;
    tile_plan<inputs> made(layout, best.shape, best.segments, output, profile);
    choose_swizzles(made, layout.element_bytes, output, std::make_index_sequence<inputs>{});
    return made;
  });
  if (plan) plan->take_addresses(layout);
  return plan;
}

}  // namespace wl::detail
