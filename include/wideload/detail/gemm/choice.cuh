// Chooses how to compute a product, by thresholds from sweeps of random shapes on an H100.
#pragma once

#include "panels.cuh"
#include "peeling.cuh"

namespace wl::detail {

// Keeps every count within a kernel below 2^31.
inline constexpr index_t most_workspace_bytes = index_t{1} << 34;

// cuBLAS as it is.
struct direct_plan {
  product whole;

  static index_t workspace_bytes() { return 0; }

  template <class Backend>
  bool run(u64 /*workspace*/, Backend& backend) const {
    return backend.multiply(whole);
  }
};

// Peeling costs a few small launches, and reads the other operand once for each class of columns.
inline bool peeling_pays(const stored_matrix& peeled, index_t other_extent, int element) {
  return peeled.rows >= 6 * other_extent && peeled.columns >= 2048 &&
         peeled.rows * peeled.columns * element >= 64 << 20;
}

// Calls `use` with the best plan whose workspace fits the budget.
template <class T, class Use>
auto with_gemm_plan(const product& p, index_t budget, const Use& use) {
  // The fast kernels must earn back a few launches for each panel, and every byte that is moved. cuBLAS is
  // slowest, so that is easiest, where a matrix is aligned to 2 bytes only.
  const double operations = 2 * static_cast<double>(p.m()) * static_cast<double>(p.n()) *
                            static_cast<double>(p.k()) * static_cast<double>(p.batches);
  if (operations < 1e9 || !p.reads_operands()) return use(direct_plan{p});
  const repairs needed(p);
  if (!needed.any()) return use(direct_plan{p});
  const bool slowest = p.element == 2 && ((p.a.rows | p.b.rows | p.m() | p.a.ld | p.b.ld | p.c.ld) % 2 != 0 ||
                                          (p.a.data | p.b.data | p.c.data) % 4 != 0);
  const auto pays = [&](index_t panels, double moved_bytes) {
    return operations > static_cast<double>(panels) * (slowest ? 1e9 : 3e9) + 160 * moved_bytes;
  };

  budget = std::min(budget, most_workspace_bytes);
  const auto fits = [&](const auto& plan) {
    return plan.workspace_bytes() <= budget && pays(2, static_cast<double>(plan.workspace_bytes()));
  };
  if (needed.packs_c && peeling_pays(p.c, p.k(), p.element) && peeled_output::applies(p)) {
    if (const peeled_output plan(p); fits(plan)) return use(plan);
  }
  if (needed.packs_b && peeling_pays(p.b, p.m(), p.element) && peeled_input<T>::applies(p)) {
    if (const peeled_input<T> plan(p); fits(plan)) return use(plan);
  }
  const panel_plan plan(p, budget);
  return plan.workspace_bytes() <= budget && pays(plan.panels(), plan.moved_bytes()) ? use(plan)
                                                                                     : use(direct_plan{p});
}

}  // namespace wl::detail
