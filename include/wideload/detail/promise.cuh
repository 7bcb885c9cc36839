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
#define WL_FAIL(message) (fputs(message "\n", stderr), abort())
#define WL_EXPECT(condition, message) ((condition) ? void() : WL_FAIL(message))
#endif
