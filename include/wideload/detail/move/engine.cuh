// The one engine behind copies, transforms, batches, gathers and scatters. A launcher runs it: on a stream
// for users, on the CPU for tests.
#pragma once

#include "choice.cuh"
#include "elements.cuh"
#include "stencil.cuh"
#include "tiles.cuh"

namespace wl::detail {

template <class Job, int Operands, class Launcher>
bool launch_direct(const strided_layout<Operands>& layout, const Job& job, const direct_choice& choice,
                   Launcher& launcher) {
  if constexpr (Job::has_vectors) {
    if (choice.by_vectors) return launcher.launch(vector_move<Job>(layout, job, choice.block));
  }
  return launcher.launch(element_move<Job>(layout, job, choice.block));
}

template <class Job, int Operands, class Launcher>
bool launch_part(const strided_layout<Operands>& layout, const Job& job, Launcher& launcher) {
  using output = typename Job::output;
  const device_profile& profile = launcher.profile();
  const job_facts facts{Job::inputs,
                        Job::has_vectors && job.suits_vectors(layout) ? Job::lanes : 0,
                        have_vectors<output> ? int{sizeof(output)} : 1,
                        element_move<Job>::per_thread,
                        Job::scattered_bytes,
                        Job::looks_up};
  const auto& reach = job.reach(layout);
  const bool has_vectors = takes_vectors(layout, reach, facts);
  if constexpr (may_be_stencil<Job>) {
    if (has_vectors && has_rows_of(profile.stencil_row_bytes, layout, facts) && is_stencil(layout))
      return launcher.launch(stencil_move<Job>(layout, job, profile));
  }
  const bool has_wide_rows = has_vectors && has_rows_of(profile.wide_row_bytes, layout, facts);
  if (has_wide_rows || layout.elements() <= profile.launch_bound_elements * profile.multiprocessors)
    return launch_direct(layout, job, {has_wide_rows, {}}, launcher);

  if constexpr (Job::inputs > 0 && !Job::looks_up) {
    if (layout.is_aligned(0, facts.output_alignment) &&
        layout.elements() * index_t{sizeof(output)} > profile.launch_bound()) {
      const auto choice = choose_kernel(layout, facts, tile_output_of<Job>(), profile);
      if (!choice.by_tiles) return launch_direct(layout, job, choice.direct, launcher);
      return launcher.launch_staged(tile_move<writer_for<Job>>(writer_for<Job>{job}, choice.tiles));
    }
  }
  return launch_direct(layout, job, choose_direct(layout, reach, facts, profile), launcher);
}

// For a layout that is checked and not empty. It goes in parts that a kernel can count in 32 bits. False once
// a launch has failed.
template <class Job, int Operands, class Launcher>
bool launch_move(const strided_layout<Operands>& layout, const Job& job, Launcher& launcher) {
  const device_profile& profile = launcher.profile();
  if (layout.elements() <= profile.most_elements_per_launch && layout.span() <= profile.most_span_bytes)
    return launch_part(layout, job, launcher);
  const auto [first, second] = halves_of(layout);
  return launch_move(first, job, launcher) && launch_move(second, job, launcher);
}

}  // namespace wl::detail
