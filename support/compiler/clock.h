// A cycle counter that does not wrap. The one of RDNA 3 has 20 bits, so a wait for a longer time never ends.
#ifndef HIPIFY_CLOCK_H
#define HIPIFY_CLOCK_H

#include <hip/hip_runtime.h>
#include <time.h>

#ifdef __HIPCC__
namespace hipify {

__device__ inline long long clock64() {
#ifdef __GFX11__
  // The constant-rate timer runs at 100 MHz, and the shader clock at about 2.5 GHz.
  return wall_clock64() * 25;
#else
  return ::clock64();
#endif
}

__host__ __device__ inline clock_t clock() {
#ifdef __GFX11__
  return clock64();
#else
  return ::clock();
#endif
}

}  // namespace hipify
#endif

#endif
