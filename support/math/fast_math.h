// CUDA's approximate intrinsics, by the formulas that define them. HIP's are the precise, slower functions.
#ifndef HIPIFY_FAST_MATH_H
#define HIPIFY_FAST_MATH_H

#include <hip/hip_runtime.h>

#ifdef __HIPCC__
namespace hipify {

#ifdef __HIP_PLATFORM_NVIDIA__
__device__ inline float fast_divide(float dividend, float divisor) { return __fdividef(dividend, divisor); }
__device__ inline float fast_pow(float base, float exponent) { return __powf(base, exponent); }
#else
__device__ inline float fast_divide(float dividend, float divisor) {
  // The reciprocal instruction reads a subnormal operand as zero.
  const float scale = __builtin_fabsf(divisor) < 0x1p-126f ? 0x1p24f : 1.0f;
  return dividend * scale * __builtin_amdgcn_rcpf(divisor * scale);
}
__device__ inline float fast_pow(float base, float exponent) { return __builtin_exp2f(exponent * __builtin_log2f(base)); }
#endif

}  // namespace hipify
#endif

#endif
