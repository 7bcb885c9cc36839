#include "gains.h"

namespace wideload::python::torch {
namespace {

// Smaller work takes as long as a launch, whoever does it.
constexpr index_t least_copied = index_t{1} << 19;
constexpr index_t least_gathered = index_t{1} << 16;
constexpr double least_multiplications = 0x1p27;
constexpr index_t least_operands = index_t{1} << 22;
// The host plans each piece, which PyTorch's need not.
constexpr index_t least_per_piece = index_t{1} << 19;
constexpr int vector_bytes = 16;

index_t elements_of(const tensor& x) {
  std::int64_t count = 0;
  stable().get_numel(&x, &count);
  return count;
}

bool starts_aligned(const void* data) { return reinterpret_cast<std::uintptr_t>(data) % vector_bytes == 0; }

// Whether the dimensions from `first` on make whole aligned vectors, which PyTorch moves at the limit.
bool has_vector_rows(const array& x, int first) {
  index_t bits = x.type.bytes;
  for (int d = first; d < x.rank; ++d) bits *= x.extents[d];
  return x.is_packed() && starts_aligned(x.data) && bits % vector_bytes == 0;
}

// Whether the two fill one range each, in the same order.
bool are_one_run(const array& dst, const array& src) {
  index_t span = 1;
  for (int d = 0; d < dst.rank; ++d) {
    if (dst.extents[d] > 1 && dst.strides[d] != src.strides[d]) return false;
    span += (dst.extents[d] - 1) * dst.strides[d];
  }
  return span == dst.elements;
}

// Whether a run of `dst` holds one element of `src` again and again.
bool repeats_along_rows(const array& dst, const array& src) {
  for (int d = 0; d < dst.rank; ++d) {
    const int own = d - (dst.rank - src.rank);
    if (dst.strides[d] == 1 && dst.extents[d] > 1) return own < 0 || src.byte_stride(own) == 0;
  }
  return false;
}

// What cuBLAS's fast kernels need of an operand.
struct glance {
  explicit glance(const tensor& x) {
    const stable_abi& abi = stable();
    std::int64_t rank = 0, offset = 0;
    const std::int64_t *extents = nullptr, *strides = nullptr;
    abi.get_dim(&x, &rank);
    if (rank < 2 || abi.get_sizes(&x, &extents) != 0 || abi.get_strides(&x, &strides) != 0) return;
    abi.get_storage_offset(&x, &offset);
    columns = extents[rank - 1];
    for (int d = 0; d < rank; ++d) {
      elements *= extents[d];
      offset |= strides[d] == 1 ? extents[d] : strides[d];
    }
    is_odd = offset % halves_in_vector != 0;
  }

  static constexpr int halves_in_vector = 8;
  index_t elements = 1;
  index_t columns = 0;
  bool is_odd = false;
};

// Inductor times a product, with Python's dispatch off, to decide whether to pad it. Padding also aligns the
// rows for the kernels that follow, which that timing does not show. So it gets PyTorch's times, and builds
// the graph that it would without us.
bool may_be_a_compilers_trial() {
  static const std::uint16_t python = unstable().parse_key("Python");
  return unstable().is_excluded(python);
}

}  // namespace

bool copy_may_gain(const tensor& dst) { return elements_of(dst) >= least_copied; }

bool gains(const copy_call& call) {
  const auto& [dst, src] = call;
  if (repeats_along_rows(dst, src)) return false;
  if (!src.has(dst.own_shape()) || !are_one_run(dst, src)) return true;
  // There PyTorch has cudaMemcpy, and vector kernels from float to the 16-bit types.
  const bool has_vector_kernel = src.type.name == "float32" && dst.type.bytes == 2;
  return dst.type != src.type && !(has_vector_kernel && starts_aligned(dst.data) && starts_aligned(src.data));
}

bool cat_may_gain(const tensor* first, std::size_t count) {
  index_t total = 0;
  for (std::size_t i = 0; i < count; ++i) total += elements_of(first[i]);
  return total >= least_per_piece * static_cast<index_t>(count);
}

bool gains(const cat_call& call) {
  return !std::all_of(call.pieces.begin(), call.pieces.end(),
                      [&](const array& x) { return has_vector_rows(x, call.axis); });
}

// PyTorch gives each aligned row a block, which only a long one fills.
bool gains(const take_call& call) {
  constexpr index_t long_row_bytes = 2048;
  const auto& [x, indices, axis] = call;
  const index_t slice = x.elements / x.extents[axis];
  const bool takes_rows = axis + 1 < x.rank && x.is_packed(axis + 1);
  return takes_rows && slice * indices.elements >= least_gathered &&
         !(axis == 0 && has_vector_rows(x, 1) && slice * x.type.bytes >= long_row_bytes);
}

bool product_may_gain(const tensor& a, const tensor& b, const tensor* out) {
  const glance left(a), right(b);
  const bool is_large =
      static_cast<double>(left.elements) * static_cast<double>(right.columns) >= least_multiplications ||
      left.elements + right.elements >= least_operands;
  return is_large && (left.is_odd || right.is_odd || right.columns % glance::halves_in_vector != 0 ||
                      (out != nullptr && glance(*out).is_odd));
}

bool gains(const product_call& call) { return !may_be_a_compilers_trial() && call.gains(); }

}  // namespace wideload::python::torch
