// The comparison operators of half as CUDA has them. HIP's <= and >= hold for NaN, and its != on
// pairs asks for one lane where CUDA asks for both.
#ifndef HIPIFY_HALF_OPERATORS_H
#define HIPIFY_HALF_OPERATORS_H
#ifdef __HIP__

#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

// The attribute wins the tie with HIP's operator.
#define HIPIFY_COMPARISON(sign, Type, result)                                     \
  __host__ __device__ inline bool operator sign(const Type& lhs, const Type& rhs) \
      __attribute__((enable_if(true, ""))) {                                      \
    return result;                                                                \
  }
#define HIPIFY_PAIR_COMPARISON(sign, Pair) \
  HIPIFY_COMPARISON(sign, Pair, __low2float(lhs) sign __low2float(rhs) && __high2float(lhs) sign __high2float(rhs))

#ifndef __HIP_NO_HALF_OPERATORS__
HIPIFY_COMPARISON(<=, __half, __hle(lhs, rhs))
HIPIFY_COMPARISON(>=, __half, __hge(lhs, rhs))
HIPIFY_PAIR_COMPARISON(!=, __half2)
HIPIFY_PAIR_COMPARISON(<=, __half2)
HIPIFY_PAIR_COMPARISON(>=, __half2)
#endif

#endif
#endif
