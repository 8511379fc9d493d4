/* The Philox4x32-10 block function (Salmon et al., 2011), which hipRAND does not expose. */
#ifndef HIPIFY_API_PHILOX_H
#define HIPIFY_API_PHILOX_H

#include <hip/hip_runtime.h>

__host__ __device__ inline uint4 hipifyPhilox4x32_10(uint4 counter, uint2 key) {
  for (int step = 0; step < 10; ++step) {
    const unsigned long long first = 0xD2511F53ull * counter.x;
    const unsigned long long second = 0xCD9E8D57ull * counter.z;
    counter = make_uint4((unsigned)(second >> 32) ^ counter.y ^ key.x, (unsigned)second,
                         (unsigned)(first >> 32) ^ counter.w ^ key.y, (unsigned)first);
    key.x += 0x9E3779B9u;
    key.y += 0xBB67AE85u;
  }
  return counter;
}

#endif
