// A product in the library's own tensor-core kernels: what is packed first, how it is cut, and how it is
// launched.
#pragma once

#include "../launch/driver.cuh"
#include "../launch/large_shared.cuh"
#include "hopper_kernel.cuh"
#include "panels.cuh"
#include "tensor_choice.cuh"
#include "warp_kernel.cuh"

namespace wl::detail {

// For an aligned operand. Past its edges, a box gets zeros.
inline bool describe_boxes(CUtensorMap& map, const line_matrix& x, index_t batches, int lines,
                           bool is_read_once) {
  static const auto encode = driver_function<PFN_cuTensorMapEncodeTiled_v12000>("cuTensorMapEncodeTiled");
  const bool repeats = x.batch_pitch == 0;
  const cuuint64_t extents[] = {static_cast<u64>(x.whole.length), static_cast<u64>(x.whole.lines),
                                repeats ? 1 : static_cast<u64>(batches)};
  const cuuint64_t pitches[] = {static_cast<u64>(x.whole.pitch),
                                static_cast<u64>(repeats ? x.whole.pitch : x.batch_pitch)};
  const cuuint32_t box[] = {box_side, static_cast<u32>(lines), 1}, steps[] = {1, 1, 1};
  // Such an operand comes from DRAM, which is 4% faster if it is also asked for each line's next step.
  const bool reads_ahead =
      is_read_once && x.is_k_major && (x.whole.first | x.whole.pitch) % box_line_bytes == 0;
  return encode != nullptr &&
         encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 3, reinterpret_cast<void*>(x.whole.first), extents,
                pitches, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                reads_ahead ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

namespace {  // Each unit has its own: see launch/launcher.cuh.

// What this unit has for the current device.
template <class T, class Epilogue>
tensor_cores available_tensor_cores() {
  if (handle_of<warp_kernel<T, Epilogue>>().attributes().ptxVersion < 80) return tensor_cores::none;
  const bool has_hopper = handle_of<hopper_kernel<T, 64, Epilogue>>().attributes().maxThreadsPerBlock ==
                          hopper_shape<T, 64>::threads;
  return has_hopper ? tensor_cores::warpgroups : tensor_cores::warps;
}

template <class T, class Epilogue>
struct tensor_plan {
  product whole;
  tensor_method method;
  u64 bias;
  const Epilogue& epilogue;

  index_t workspace_bytes() const { return method.workspace_bytes(whole); }

  bool run(u64 workspace, stream_launcher& launcher) const {
    scratch space(workspace);
    const product p = method.packed(whole, space);
    packing jobs;
    const auto pack = [&](const stored_matrix& to, const stored_matrix& from) {
      const index_t batches = to.stride == 0 ? 1 : p.batches;
      if (to.transposed != from.transposed) return copy_matrices<T>(to, from, batches, launcher);
      jobs.add(to, from, batches, half_bytes);
      return true;
    };
    if ((method.packs_a && !pack(p.a, whole.a)) || (method.packs_b && !pack(p.b, whole.b))) return false;
    const u64 partials = workspace + space.bytes();
    return (jobs.blocks() == 0 || launcher.launch(jobs)) &&
           multiply({p, method.cut, bias, partials, clusters_at_once(launcher)}, launcher) &&
           (method.cut.splits == 1 ||
            launcher.launch(sum_of_parts<T, Epilogue>(p, method.cut.splits, partials, bias, epilogue)));
  }

  int clusters_at_once(const stream_launcher& launcher) const {
    return std::max(launcher.profile().multiprocessors / method.cut.cluster, 1);
  }

  bool multiply(const tiled_product& p, stream_launcher& launcher) const {
    if (method.cores == tensor_cores::warps) {
      return start_with_large_shared<warp_kernel<T, Epilogue>>(
          launcher, warp_arguments<Epilogue>{p, epilogue},
          {p.count(), warp_shape::threads, warp_shape::shared_bytes});
    }
    switch (method.cut.columns) {
      case 64:
        return multiply_on_hopper<64>(p, launcher);
      case 128:
        return multiply_on_hopper<128>(p, launcher);
      case 192:
        return multiply_on_hopper<192>(p, launcher);
      default:
        return multiply_on_hopper<256>(p, launcher);
    }
  }

  template <int Columns>
  bool multiply_on_hopper(const tiled_product& p, stream_launcher& launcher) const {
    using shape = hopper_shape<T, Columns>;
    hopper_arguments<Epilogue> given{{}, {}, p, epilogue};
    const int right_lines = box_lines(p.right, Columns, static_cast<int>(p.cluster));
    const int period = method.cut.period * p.passes;
    bool are_described = true;
    for (int i = 0; i < period; ++i) {
      const int residue = p.passes > 1 ? p.right.residue_of(i, period) : i;
      if (i < p.passes)
        are_described &= describe_boxes(given.right[i], p.right.peeled(residue, p.passes), whole.batches,
                                        right_lines, p.rows <= shape::rows * static_cast<int>(p.cluster));
      if (p.left.is_aligned)
        are_described &=
            describe_boxes(given.left[i], p.left.peeled(residue, period), whole.batches,
                           box_lines(p.left, shape::rows, 1), period == 1 && p.columns <= Columns);
    }
    if (!are_described) {
      launcher.status = cudaErrorNotSupported;
      return false;
    }
    const u32 clusters = std::min(p.count(), static_cast<u32>(clusters_at_once(launcher)));
    return start_with_large_shared<hopper_kernel<T, Columns, Epilogue>>(
        launcher, given, {clusters * p.cluster, shape::threads, shape::shared_bytes, p.cluster});
  }
};

}  // namespace
}  // namespace wl::detail
