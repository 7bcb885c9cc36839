// The one engine behind copies, transforms, batches, gathers and scatters. Of its kernels it takes
// the one that cost.cuh finds cheapest. A launcher runs it: on a stream for users, on the CPU for tests.
#pragma once

#include <optional>

#include "../launch/plan_cache.cuh"
#include "elements.cuh"
#include "stencil.cuh"
#include "tile_search.cuh"
#include "tiles.cuh"
#include "vectors.cuh"

namespace wl::detail {

// The plan of the best tile, or none if that would cost more than `other_cost`. The layout and the profile
// decide that cost too, so the key leaves it out.
template <class Job, int Operands>
auto tiles_cheaper_than(float other_cost, const strided_layout<Operands>& layout,
                        const device_profile& profile) {
  plan_key<2 + Operands + max_rank * (1 + Operands)> key;
  key.add(profile.device, profile.multiprocessors);  // A batch plans as though there were one.
  for (const u64 origin : layout.origin) key.add(origin % group_bytes);
  for (const strided_dimension<Operands>& d : layout) {
    key.add(d.extent);
    for (const index_t stride : d.stride) key.add(stride);
  }
  auto plan = cached_plan(key, [&]() -> std::optional<tile_plan<Job::inputs>> {
    constexpr tile_output output = tile_output_of<Job>();
    const auto best = tile_search<Job::inputs>(layout, output, profile).best();
    if (!(best.total < other_cost)) return std::nullopt;
    return tile_move<Job>::with_swizzles({layout, best.shape, best.segments, output, profile});
  });
  if (plan) plan->take_addresses(layout);
  return plan;
}

template <class Job, int Operands, class Launcher>
bool launch_part(const strided_layout<Operands>& layout, const Job& job, Launcher& launcher) {
  const device_profile& profile = launcher.profile();
  constexpr int size = sizeof(typename Job::output);
  const auto& reach = job.reach(layout);
  const bool is_aligned = reach.is_aligned(0, have_vectors<typename Job::output> ? size : 1);

  const auto cost_in = [&](int lanes, index_t slots_per_row) {
    return direct_cost<Job>(layout, lanes, slots_per_row, profile).total(profile);
  };
  bool by_vectors = false;
  bool has_wide_rows = false;
  float least_cost = cost_in(1, layout.row_length());
  if (Job::has_vectors && is_aligned && layout.has_contiguous_rows(0) && layout.rank <= most_vector_rank &&
      job.keeps_rows(layout)) {
    const index_t slots = vectors_per_row(reach, Job::lanes);
    has_wide_rows = layout.row_length() * size >= profile.wide_row_bytes;
    for (int i = 1; i <= Job::inputs; ++i)
      has_wide_rows &= layout.has_contiguous_rows(i) || layout.dimensions[0].stride[i] == 0;
    // Short rows that end inside vectors are mostly edges.
    const float vector_cost = cost_in(Job::lanes, slots);
    by_vectors = has_wide_rows || (slots <= layout.row_length() && vector_cost <= least_cost);
    if (by_vectors) least_cost = vector_cost;
  }

  if constexpr (may_be_stencil<Job>) {
    if (has_wide_rows && is_stencil(layout)) return launcher.launch(stencil_move<Job>(layout, job, profile));
  }
  if constexpr (Job::inputs > 0 && !Job::looks_up) {
    const bool is_small = layout.elements() * size <= profile.launch_bound();
    if (!has_wide_rows && !is_small && is_aligned) {
      if (auto plan = tiles_cheaper_than<Job>(least_cost, layout, profile))
        return launcher.launch_staged(tile_move<Job>(job, *plan));
    }
  }
  if constexpr (Job::has_vectors) {
    if (by_vectors) return launcher.launch(vector_move<Job>(layout, job));
  }
  return launcher.launch(element_move<Job>(layout, job));
}

// For a layout that is checked and not empty. False once a launch has failed.
template <class Job, int Operands, class Launcher>
bool launch_move(const strided_layout<Operands>& layout, const Job& job, Launcher& launcher) {
  return for_each_part(
      layout, launcher.profile().most_elements_per_launch,
      [&](const strided_layout<Operands>& part) { return launch_part(part, job, launcher); });
}

}  // namespace wl::detail
