// PTX's clocks and multiprocessor identifiers.
#ifndef HIPIFY_PTX_SPECIAL_H
#define HIPIFY_PTX_SPECIAL_H

#include "clock.h"
#include "ptx.h"

#ifdef __HIPCC__
namespace hipify {
namespace ptx {

__device__ inline unsigned long long read_clock() { return hipify::clock64(); }

#ifdef __HIP_PLATFORM_NVIDIA__

#define HIPIFY_READ_REGISTER(name, Value, text, constraint) \
  __device__ inline Value name() {                          \
    Value value;                                            \
    __asm__ volatile(text : constraint(value));             \
    return value;                                           \
  }
HIPIFY_READ_REGISTER(read_timer, unsigned long long, "mov.u64 %0, %%globaltimer;", "=l")
HIPIFY_READ_REGISTER(get_multiprocessor_id, unsigned, "mov.u32 %0, %%smid;", "=r")
HIPIFY_READ_REGISTER(get_multiprocessor_id_limit, unsigned, "mov.u32 %0, %%nsmid;", "=r")
#undef HIPIFY_READ_REGISTER

#else

// Returns nanoseconds. The constant-rate counter runs at 25 MHz on these GPUs, and at 100 MHz on later ones.
__device__ inline unsigned long long read_timer() {
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)
  return wall_clock64() * 40ull;
#else
  return wall_clock64() * 10ull;
#endif
}

// __smid() concatenates hardware fields of at most 10 bits in total.
__device__ inline unsigned get_multiprocessor_id_limit() { return 1024; }
__device__ inline unsigned get_multiprocessor_id() { return __smid() % get_multiprocessor_id_limit(); }

#endif

}  // namespace ptx
}  // namespace hipify
#endif
#endif
