// Chooses between the library's own kernels, cuBLAS on packed copies, and cuBLAS as it is.
#pragma once

#include "../launch/plan_cache.cuh"
#include "panels.cuh"
#include "tensor_choice.cuh"

namespace wl::detail {

// Keeps every count within a kernel below 2^31.
inline constexpr index_t most_workspace_bytes = index_t{1} << 34;

struct gemm_choice {
  enum { direct, panels, own } way = direct;
  tensor_method method{};
  index_t budget = 0;
  index_t workspace_bytes = 0;
};

// cuBLAS's fast kernels must earn back a few launches for each panel, and every byte that is moved.
inline bool packing_pays(const product& p, const panel_plan& plan) {
  return p.operations() >
         static_cast<double>(plan.panels()) * (has_odd_halves(p) ? 1e9 : 3e9) + 160 * plan.moved_bytes();
}

inline tensor_method best_method(const product& p, index_t budget, tensor_cores cores,
                                 const device_profile& profile) {
  plan_key<6 + 3 * 7> key;
  key.add(profile.multiprocessors, cores, budget, p.batches, p.reads_operands(), p.beta == 0);
  for (const stored_matrix* x : {&p.a, &p.b, &p.c})
    key.add(x->data % chunk_bytes, x->rows, x->columns, x->ld, x->stride, x->transposed, x->padded);
  return cached_plan(key, [&] { return tensor_choice(p, budget, profile).best(cores); });
}

// Only the library's kernels have a bias or an epilogue, which `needs_own` says.
inline gemm_choice choose_gemm(const product& p, index_t budget, tensor_cores cores, bool needs_own,
                               const device_profile& profile) {
  budget = std::min(budget, most_workspace_bytes);
  const auto own = [&] {
    const tensor_method method = best_method(p, budget, cores, profile);
    return gemm_choice{gemm_choice::own, method, budget, method.workspace_bytes(p)};
  };
  if (needs_own) return own();
  if (!p.reads_operands() || !repairs(p).any()) return {};
  if (!tensor_choice::takes(p)) cores = tensor_cores::none;
  // cuBLAS has kernels for a matrix times a vector at any alignment.
  if (std::min(p.m(), p.n()) == 1 && p.batches == 1) return {};
  const auto own_if_faster = [&] {
    const gemm_choice choice = own();
    return choice.method.nanoseconds < nanoseconds_in_cublas(p) ? choice : gemm_choice{};
  };
  if (cores == tensor_cores::warpgroups) return own_if_faster();

  const panel_plan plan(p, budget);
  if (plan.workspace_bytes() <= budget && packing_pays(p, plan))
    return {gemm_choice::panels, {}, budget, plan.workspace_bytes()};
  return cores == tensor_cores::warps ? own_if_faster() : gemm_choice{};
}

}  // namespace wl::detail
