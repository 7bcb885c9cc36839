// Qualifiers and integer names. NVRTC has no standard headers, so the kernel-side ones use these. They
// have no generic lambdas either, which NVRTC takes for host code unless it is given -default-device.
#pragma once

#ifdef __CUDACC__
#define WL_HOST_DEVICE __host__ __device__ __forceinline__
#define WL_DEVICE __device__ __forceinline__
#else
#define WL_HOST_DEVICE inline
#endif

#ifdef __CUDA_ARCH__
#define WL_UNROLL _Pragma("unroll")
#define WL_NO_UNROLL _Pragma("unroll 1")
#else
#define WL_UNROLL
#define WL_NO_UNROLL
#endif

namespace wl {

using size_t = decltype(sizeof(0));
using index_t = long long;  // Extents, strides and offsets: signed, and 64 bits on every platform.

namespace detail {
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

// The target that is being compiled, such as 90, or 0 on the host.
#ifdef __CUDA_ARCH__
inline constexpr int architecture = __CUDA_ARCH__ / 10;
#else
inline constexpr int architecture = 0;
#endif
}  // namespace detail

}  // namespace wl
