// The float overloads that CUDA adds to the C library's extensions. HIP has only the double forms.
#ifndef HIPIFY_FLOAT_OVERLOADS_H
#define HIPIFY_FLOAT_OVERLOADS_H

#include "bits.h"

#ifdef __HIP__

// Only a float argument picks these, so that an integer still goes to the double form.
#define HIPIFY_FOR_FLOAT \
  template <class Real, typename std::enable_if<std::is_same<Real, float>::value, hipify::fallback*>::type = nullptr>

HIPIFY_FALLBACK void(sincos)(float value, float* sine, float* cosine) { ::sincosf(value, sine, cosine); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(exp10)(Real value) { return ::exp10f(value); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(j0)(Real value) { return ::j0f(value); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(j1)(Real value) { return ::j1f(value); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(jn)(int order, Real value) { return ::jnf(order, value); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(y0)(Real value) { return ::y0f(value); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(y1)(Real value) { return ::y1f(value); }
HIPIFY_FOR_FLOAT HIPIFY_HOST_DEVICE float(yn)(int order, Real value) { return ::ynf(order, value); }
HIPIFY_FOR_FLOAT __device__ inline float(cyl_bessel_i0)(Real value) { return ::cyl_bessel_i0f(value); }
HIPIFY_FOR_FLOAT __device__ inline float(cyl_bessel_i1)(Real value) { return ::cyl_bessel_i1f(value); }

#undef HIPIFY_FOR_FLOAT

#endif
#endif
