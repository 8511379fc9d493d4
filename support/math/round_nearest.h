// CUDA's _rn operations round once each and are never fused. HIP's are plain operators, which the
// compiler contracts into a multiply-add, and its roots are approximate.
#ifndef HIPIFY_ROUND_NEAREST_H
#define HIPIFY_ROUND_NEAREST_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// Hides where a value came from, so that no compiler flag can fuse or reorder across it.
template <class Real>
HIPIFY_HOST_DEVICE Real opaque(Real value) {
#ifdef HIPIFY_AMD_DEVICE
  __asm__("" : "+v"(value));
  return value;
#else
  const volatile Real stored = value;
  return stored;
#endif
}

}  // namespace detail

// NVIDIA's assembler fuses after the compiler has run, so there only the real instruction will do.
#ifdef __CUDA_ARCH__
#define HIPIFY_UNFUSED(name, Real, sign) \
  HIPIFY_HOST_DEVICE Real name(Real lhs, Real rhs) { return __##name(lhs, rhs); }
#else
#define HIPIFY_UNFUSED(name, Real, sign) \
  HIPIFY_HOST_DEVICE Real name(Real lhs, Real rhs) { return detail::opaque(detail::opaque(lhs) sign detail::opaque(rhs)); }
#endif

HIPIFY_UNFUSED(fadd_rn, float, +)
HIPIFY_UNFUSED(fsub_rn, float, -)
HIPIFY_UNFUSED(fmul_rn, float, *)
HIPIFY_UNFUSED(dadd_rn, double, +)
HIPIFY_UNFUSED(dsub_rn, double, -)
HIPIFY_UNFUSED(dmul_rn, double, *)

#undef HIPIFY_UNFUSED

HIPIFY_HOST_DEVICE float fsqrt_rn(float value) { return ::sqrtf(value); }
HIPIFY_HOST_DEVICE float frsqrt_rn(float value) { return float(1 / detail::opaque(::sqrt(double(value)))); }

}  // namespace hipify
#endif
#endif
