// Conditions that the caller promises, and that no compiler can check. A broken one would give wrong data, so
// it stops the program in release builds too.
#pragma once

#include "config.cuh"

#ifndef __CUDACC_RTC__  // NVRTC has assert built in.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#endif

// WL_FAIL always gives its message. WL_EXPECT is for users' kernels, in which printing would cost registers,
// so there it gives the message only without NDEBUG.
#ifdef __CUDA_ARCH__
#define WL_FAIL(message) __assert_fail(message, __FILE__, __LINE__, "wideload")
#define WL_EXPECT(condition, message) \
  do {                                \
    assert((condition) && (message)); \
    if (!(condition)) __trap();       \
  } while (false)
#else
namespace wl::detail {
// Clang's host pass checks a kernel's calls too, so it must be able to make this one.
WL_HOST_DEVICE void fail_on_host(const char* message) {
  fputs(message, stderr);
  abort();
}
}  // namespace wl::detail
#define WL_FAIL(message) wl::detail::fail_on_host(message "\n")
#define WL_EXPECT(condition, message) ((condition) ? void() : WL_FAIL(message))
#endif
