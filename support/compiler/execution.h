// __trap, __brkpt, __nanosleep, __maxnreg__, and functions that are emitted for the device only on demand.
//
// The functions are templates, so that a project's own wins; the parentheses keep its macros out.
#ifndef HIPIFY_EXECUTION_H
#define HIPIFY_EXECUTION_H

#include <hip/hip_runtime.h>

// The device code of such a function, which calls a host function, is compiled only if a kernel needs it.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define HIPIFY_DEVICE_INLINE inline
#else
#define HIPIFY_DEVICE_INLINE
#endif

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)

template <int = 0> [[noreturn]] __device__ inline void(__trap)() { __builtin_trap(); }

template <int = 0> __device__ inline void(__brkpt)(int = 0) { __builtin_debugtrap(); }

// CUDA sleeps for up to twice the time asked, and a millisecond at most. One step is about 64 clock cycles.
template <int = 0> __device__ inline void(__nanosleep)(unsigned nanoseconds) {
  const unsigned steps = (nanoseconds < 1000000u ? nanoseconds : 1000000u) / 64;
  for (unsigned step = 0; step <= steps; ++step) __builtin_amdgcn_s_sleep(1);
}

// A limit on NVIDIA's registers says nothing about AMD's.
#ifndef __maxnreg__
#define __maxnreg__(registers)
#endif

#endif

#endif
