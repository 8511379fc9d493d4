/* Complex division and absolute value that scale their operands first, as CUDA's do. HIP's overflow
   once a component passes the square root of the largest number. C code can use these too. */
#ifndef HIPIFY_COMPLEX_SCALED_H
#define HIPIFY_COMPLEX_SCALED_H

#include <hip/hip_runtime_api.h>
#include <hip/hip_complex.h>
#include <math.h>

#define HIPIFY_COMPLEX(Complex, Real, suffix)                                                     \
  __host__ __device__ static __inline__ Complex hipifyCdiv##suffix(Complex top, Complex bottom) { \
    const Real scale = 1 / (fabs##suffix(bottom.x) + fabs##suffix(bottom.y));                     \
    const Real top_real = top.x * scale, top_imaginary = top.y * scale;                           \
    const Real real = bottom.x * scale, imaginary = bottom.y * scale;                             \
    const Real inverse_norm = 1 / (real * real + imaginary * imaginary);                          \
    return make_##Complex((top_real * real + top_imaginary * imaginary) * inverse_norm,           \
                          (top_imaginary * real - top_real * imaginary) * inverse_norm);          \
  }                                                                                               \
  __host__ __device__ static __inline__ Real hipifyCabs##suffix(Complex value) {                  \
    const Real real = fabs##suffix(value.x), imaginary = fabs##suffix(value.y);                   \
    const Real larger = real > imaginary ? real : imaginary;                                      \
    const Real ratio = (real > imaginary ? imaginary : real) / larger;                            \
    /* Without a ratio, the components are both zero, both infinite, or NaN. */                   \
    return ratio == ratio ? larger * sqrt##suffix(1 + ratio * ratio) : real + imaginary;          \
  }

HIPIFY_COMPLEX(hipFloatComplex, float, f)
HIPIFY_COMPLEX(hipDoubleComplex, double, )

#undef HIPIFY_COMPLEX

#endif
