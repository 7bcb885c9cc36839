#include "gains.h"

namespace wideload::python::torch {
namespace {

// Smaller moves take as long as a launch, whoever makes them.
constexpr index_t least_elements = index_t{1} << 19;
constexpr index_t least_multiplications = index_t{1} << 22;
constexpr int vector_bytes = 16;

bool starts_aligned(const array& x) { return reinterpret_cast<std::uintptr_t>(x.data) % vector_bytes == 0; }

// Whether the dimensions from `first` on make whole aligned vectors, which PyTorch moves at the limit.
bool has_vector_rows(const array& x, int first) {
  index_t bits = x.type.bytes;
  for (int d = first; d < x.rank; ++d) bits *= x.extents[d];
  for (int d = 0; d < first; ++d) bits |= x.byte_stride(d);
  return x.is_packed(first) && starts_aligned(x) && bits % vector_bytes == 0;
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

bool has_vector_matrices(const array& x) {
  const bool is_transposed = x.strides[x.rank - 1] != 1;
  index_t bits = x.extents[x.rank - (is_transposed ? 2 : 1)] * x.type.bytes;
  for (int d = 0; d < x.rank; ++d) bits |= x.strides[d] == 1 ? 0 : x.byte_stride(d);
  return starts_aligned(x) && bits % vector_bytes == 0;
}

// Inductor times a product, with Python's dispatch off, to decide whether to pad it. Padding also aligns the
// rows for the kernels that follow, which that timing does not show. So it gets PyTorch's times, and builds
// the graph that it would without us.
bool may_be_a_compilers_trial() {
  static const std::uint16_t python = unstable().parse_key("Python");
  return unstable().is_excluded(python);
}

}  // namespace

bool gains(const copy_call& call) {
  const auto& [dst, src] = call;
  if (dst.elements < least_elements) return false;
  if (!src.has(dst.own_shape()) || !are_one_run(dst, src)) return true;
  // There PyTorch has cudaMemcpy, and vector kernels from float to the 16-bit types.
  const bool has_vector_kernel = src.type.name == "float32" && dst.type.bytes == 2;
  return dst.type != src.type && !(has_vector_kernel && starts_aligned(dst) && starts_aligned(src));
}

bool are_large_together(const tensor* first, std::size_t count) {
  std::int64_t total = 0, each = 0;
  for (std::size_t i = 0; i < count; ++i) total += stable().get_numel(first + i, &each) == 0 ? each : 0;
  return total >= least_elements;
}

bool gains(const cat_call& call) {
  return !std::all_of(call.pieces.begin(), call.pieces.end(),
                      [&](const array& x) { return x.is_packed() && has_vector_rows(x, call.axis); });
}

bool gains(const take_call& call) {
  const auto& [x, indices, axis] = call;
  const bool takes_rows = axis + 1 < x.rank && x.is_packed(axis + 1);
  return takes_rows && x.elements / x.extents[axis] * indices.elements >= least_elements &&
         !(axis == 0 && has_vector_rows(x, 1));
}

bool gains(const product_call& call) {
  const index_t columns = call.result[call.result.rank() - 1];
  if (call.a.elements < least_multiplications / columns) return false;
  const bool has_vector_result =
      call.out ? has_vector_matrices(*call.out) : columns * call.a.type.bytes % vector_bytes == 0;
  if (has_vector_result && has_vector_matrices(call.a) && has_vector_matrices(call.b)) return false;
  return !may_be_a_compilers_trial() && call.gains();
}

}  // namespace wideload::python::torch
