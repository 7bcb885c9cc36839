// A stand-in for the GPU behind python/core/torch, so that the takeover's handling of PyTorch's arguments,
// strides and errors is tested without one. It refuses what the library refuses, and does the rest in loops.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>
#include <wideload/detail/move/copy.cuh>

#include "torch/bindings.h"
#include "torch/device.h"

namespace wideload::python {
namespace {

using wl::dynamic_view;
using wl::index_t;

// The product of the extents from dimension `first` on.
index_t count_of(const dynamic_view& x, int first = 0) {
  return first == x.rank() ? 1 : x.extent(first) * count_of(x, first + 1);
}

// Of the element with this number in row-major order.
char* address(const dynamic_view& x, index_t number) {
  auto* at = static_cast<char*>(const_cast<void*>(x.data()));
  for (int d = x.rank() - 1; d >= 0; number /= x.extent(d--)) at += number % x.extent(d) * x.byte_stride(d);
  return at;
}

template <class Visit>
void with_element(const dynamic_view& x, type_name type, index_t number, const Visit& visit) {
  char* at = address(x, number);
  if (type == "float16") return visit(*reinterpret_cast<__half*>(at));
  if (type == "bfloat16") return visit(*reinterpret_cast<__nv_bfloat16*>(at));
  visit(*reinterpret_cast<float*>(at));
}

float read(const dynamic_view& x, type_name type, index_t number) {
  float value = 0;
  with_element(x, type, number, [&](const auto& element) { value = element; });
  return value;
}

void write(const dynamic_view& x, type_name type, index_t number, float value) {
  with_element(x, type, number, [&](auto& element) { element = value; });
}

void refuse_overlap(const dynamic_view& dst, const dynamic_view& src) {
  using namespace wl::detail;
  const auto written = simplified(layout_of(dst));
  if (destination_overlaps_itself(written) != overlap::no ||
      destination_overlaps(written, layout_of(src), 0) != overlap::no) {
    throw std::invalid_argument("overlap");
  }
}

}  // namespace

void copy(const dynamic_view& dst, const dynamic_view& src, const queue& /*on*/) {
  if (const char* reason = wl::detail::request_copy(dst, src).error) throw std::invalid_argument(reason);
  for (index_t i = 0; i < count_of(dst); ++i)
    std::memcpy(address(dst, i), address(src, i), dst.element_bytes());
}

void copy_batch(const std::vector<std::pair<dynamic_view, dynamic_view>>& pairs, const queue& on) {
  for (const auto& [dst, src] : pairs) copy(dst, src, on);
}

void gather(const dynamic_view& dst, const dynamic_view& src, const dynamic_view& indices,
            negative_indices negatives, const queue& /*on*/) {
  const index_t width = count_of(dst, 1);
  for (index_t i = 0; i < count_of(dst); ++i) {
    const void* at = address(indices, i / width);
    index_t row = indices.element_bytes() == 4 ? *static_cast<const std::int32_t*>(at)
                                               : *static_cast<const std::int64_t*>(at);
    if (row < 0 && negatives == negative_indices::from_end) row += src.extent(0);
    if (row < 0 || row >= src.extent(0)) throw std::invalid_argument("out of range");
    std::memcpy(address(dst, i), address(src, row * width + i % width), dst.element_bytes());
  }
}

bool convert(const dynamic_view& dst, type_name to, const dynamic_view& src, type_name from,
             const queue& /*on*/) {
  if (to != "float32" || (from != "float16" && from != "bfloat16")) return false;
  refuse_overlap(dst, src);
  for (index_t i = 0; i < count_of(dst); ++i) write(dst, to, i, read(src, from, i));
  return true;
}

void matmul(const product& p, const queue& /*on*/, const allocator& allocate, void* /*cublas*/) {
  for (const dynamic_view* operand : {&p.a, &p.b, p.addend}) {
    if (operand != nullptr) refuse_overlap(p.out, *operand);
  }
  const int last = p.out.rank() - 1;
  const index_t m = p.out.extent(last - 1), n = p.out.extent(last), k = p.a.extent(last);
  auto* sum = reinterpret_cast<double*>(allocate(sizeof(double)));
  for (index_t i = 0; i < count_of(p.out); ++i) {
    *sum = 0;
    for (index_t step = 0; step < k && p.alpha != 0; ++step)
      *sum +=
          1.0 * read(p.a, p.type, i / n * k + step) * read(p.b, p.type, (i / n / m * k + step) * n + i % n);
    const float added = p.addend == nullptr || p.beta == 0 ? 0 : p.beta * read(*p.addend, p.type, i);
    write(p.out, p.type, i, static_cast<float>(p.alpha * *sum + added));
  }
}

bool matmul_gains(const product& /*p*/, const queue& /*on*/) { return true; }
bool handle_allows_tf32(void* /*cublas*/) { return false; }

namespace torch {

const char* const dispatch_key = "CPU";
int open_device(const shared_library& pytorch) {
  return pytorch.function<int()>("aoti_torch_device_type_cpu")();
}
queue current_queue(int device) { return {device, 0}; }
void* current_cublas(int /*device*/) { return nullptr; }

}  // namespace torch
}  // namespace wideload::python

NB_MODULE(_cpu_core, module) { wideload::python::torch::add_bindings(module); }
