// The one engine behind copies, transforms, batches, gathers and scatters. A launcher runs it: on a stream
// for users, on the CPU for tests.
#pragma once

#include "choice.cuh"
#include "elements.cuh"
#include "stencil.cuh"
#include "tiles.cuh"

namespace wl::detail {

template <class Job, int Operands, class Launcher>
bool launch_part(const strided_layout<Operands>& layout, const Job& job, Launcher& launcher) {
  using output = typename Job::output;
  const device_profile& profile = launcher.profile();
  const job_facts facts{Job::inputs, Job::has_vectors && job.keeps_rows(layout) ? Job::lanes : 0,
                        have_vectors<output> ? int{sizeof(output)} : 1, element_move<Job>::per_thread,
                        Job::scattered_bytes};
  const direct_choice direct = choose_direct(layout, job.reach(layout), facts, profile);

  if constexpr (may_be_stencil<Job>) {
    if (direct.has_wide_rows && is_stencil(layout))
      return launcher.launch(stencil_move<Job>(layout, job, profile));
  }
  if constexpr (Job::inputs > 0 && !Job::looks_up) {
    if (direct.may_gain_from_tiles) {
      if (const auto plan = tiles_cheaper_than(direct.cost, layout, tile_output_of<Job>(), profile))
        return launcher.launch_staged(tile_move<Job>(job, *plan));
    }
  }
  if constexpr (Job::has_vectors) {
    if (direct.by_vectors) return launcher.launch(vector_move<Job>(layout, job));
  }
  return launcher.launch(element_move<Job>(layout, job));
}

// For a layout that is checked and not empty. It goes in parts that a kernel can count in 32 bits. False once
// a launch has failed.
template <class Job, int Operands, class Launcher>
bool launch_move(const strided_layout<Operands>& layout, const Job& job, Launcher& launcher) {
  const index_t most = launcher.profile().most_elements_per_launch;
  if (layout.elements() <= most) return launch_part(layout, job, launcher);
  const auto [first, second] = halves_of(layout);
  return launch_move(first, job, launcher) && launch_move(second, job, launcher);
}

}  // namespace wl::detail
