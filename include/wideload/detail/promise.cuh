// Conditions that the caller promises, and that no compiler can check. A broken one would give wrong data, so
// it stops the program in release builds too.
#pragma once

#include "config.cuh"

#ifndef __CUDACC_RTC__  // NVRTC has assert built in.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#endif

// A kernel gives the message only without NDEBUG, since printing costs it registers.
#ifdef __CUDA_ARCH__
#define WL_EXPECT(condition, message) \
  do {                                \
    assert((condition) && (message)); \
    if (!(condition)) __trap();       \
  } while (false)
#else
#define WL_EXPECT(condition, message) \
  do {                                \
    if (condition) break;             \
    fputs(message "\n", stderr);      \
    abort();                          \
  } while (false)
#endif
