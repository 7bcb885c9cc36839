// Each pair of types costs three kernels, so these are the pairs that models and their input pipelines use.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <wideload/device/transform.cuh>

#include "runtime.h"

namespace wideload::python {
namespace {

// wl::transform converts the result, as a cast does.
struct same_value {
  template <class T>
  __device__ T operator()(T value) const {
    return value;
  }
};

template <class To, class From>
void convert_as(const wl::dynamic_view& dst, const wl::dynamic_view& src, const queue& on) {
  const device_guard guard(on);
  check(wl::transform(dst.as<To>(), src.as<From>(), same_value{}, guard.stream()),
        [&] { return wl::why_not_transform(dst.as<To>(), src.as<From>()); });
}

struct conversion {
  type_name to;
  type_name from;
  void (*run)(const wl::dynamic_view& dst, const wl::dynamic_view& src, const queue& on);
};

constexpr conversion conversions[] = {
    {"float32", "float16", convert_as<float, __half>},
    {"float32", "bfloat16", convert_as<float, __nv_bfloat16>},
    {"float32", "float64", convert_as<float, double>},
    {"float32", "uint8", convert_as<float, unsigned char>},
    {"float16", "float32", convert_as<__half, float>},
    {"float16", "bfloat16", convert_as<__half, __nv_bfloat16>},
    {"float16", "uint8", convert_as<__half, unsigned char>},
    {"bfloat16", "float32", convert_as<__nv_bfloat16, float>},
    {"bfloat16", "float16", convert_as<__nv_bfloat16, __half>},
    {"bfloat16", "uint8", convert_as<__nv_bfloat16, unsigned char>},
    {"float64", "float32", convert_as<double, float>},
};

}  // namespace

bool convert(const wl::dynamic_view& dst, type_name to, const wl::dynamic_view& src, type_name from,
             const queue& on) {
  for (const conversion& each : conversions) {
    if (each.to != to || each.from != from) continue;
    each.run(dst, src, on);
    return true;
  }
  return false;
}

}  // namespace wideload::python
