// Arithmetic that rounds toward zero (_rz), up (_ru) or down (_rd), which HIP lacks.
#ifndef HIPIFY_ROUND_DIRECTED_H
#define HIPIFY_ROUND_DIRECTED_H

#include "soft_float.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

template <class Real>
HIPIFY_HOST_DEVICE Real rounded_fma(Real lhs, Real rhs, Real addend, rounding mode) {
  if (!is_finite(lhs) || !is_finite(rhs) || !is_finite(addend)) return ::fma(lhs, rhs, addend);
  return pack<Real>(multiply_add(lhs, rhs, addend, mode), mode);
}

template <class Real>
HIPIFY_HOST_DEVICE Real rounded_sum(Real lhs, Real rhs, rounding mode) {
  return rounded_fma(lhs, Real(1), rhs, mode);
}

template <class Real>
HIPIFY_HOST_DEVICE Real rounded_product(Real lhs, Real rhs, rounding mode) {
  return rounded_fma(lhs, rhs, with_sign<Real>(is_negative(lhs) != is_negative(rhs), 0), mode);
}

// Moves `nearest`, the solution of nearest * factor = target, to its neighbour if the mode asks for that.
template <class Real>
HIPIFY_HOST_DEVICE Real redirected(Real nearest, Real factor, Real target, rounding mode) {
  if (mode == rounding::nearest || !is_finite(factor) || !is_finite(target) || absolute_bits(factor) == 0)
    return nearest;
  const bool negative = is_negative(nearest), outward = rounds_outward(mode, negative);
  const unsigned long long absolute = absolute_bits(nearest);
  bool too_far = true;
  if (is_finite(nearest)) {
    const unrounded excess = multiply_add(nearest, factor, -target, mode);
    if (excess.magnitude == 0) return nearest;
    too_far = excess.negative == is_negative(target);
  }
  return too_far == outward ? nearest : with_sign<Real>(negative, outward ? absolute + 1 : absolute - 1);
}

template <class Real>
HIPIFY_HOST_DEVICE Real rounded_quotient(Real lhs, Real rhs, rounding mode) {
  return redirected(Real(double(lhs) / double(rhs)), rhs, lhs, mode);
}

template <class Real>
HIPIFY_HOST_DEVICE Real rounded_root(Real value, rounding mode) {
  const Real nearest = Real(::sqrt(double(value)));
  return redirected(nearest, nearest, value, mode);
}

}  // namespace detail

namespace cuda_names {

#define HIPIFY_ROUNDED(name, Real, parameters, function, ...)                                                \
  HIPIFY_FALLBACK Real(name##_rz) parameters { return detail::function<Real>(__VA_ARGS__, rounding::zero); } \
  HIPIFY_FALLBACK Real(name##_ru) parameters { return detail::function<Real>(__VA_ARGS__, rounding::up); }   \
  HIPIFY_FALLBACK Real(name##_rd) parameters { return detail::function<Real>(__VA_ARGS__, rounding::down); }

HIPIFY_ROUNDED(__fadd, float, (float lhs, float rhs), rounded_sum, lhs, rhs)
HIPIFY_ROUNDED(__fsub, float, (float lhs, float rhs), rounded_sum, lhs, -rhs)
HIPIFY_ROUNDED(__fmul, float, (float lhs, float rhs), rounded_product, lhs, rhs)
HIPIFY_ROUNDED(__fdiv, float, (float lhs, float rhs), rounded_quotient, lhs, rhs)
HIPIFY_ROUNDED(__frcp, float, (float value), rounded_quotient, 1, value)
HIPIFY_ROUNDED(__fsqrt, float, (float value), rounded_root, value)
HIPIFY_ROUNDED(__fmaf, float, (float lhs, float rhs, float addend), rounded_fma, lhs, rhs, addend)
HIPIFY_ROUNDED(__fmaf_ieee, float, (float lhs, float rhs, float addend), rounded_fma, lhs, rhs, addend)
HIPIFY_ROUNDED(__dadd, double, (double lhs, double rhs), rounded_sum, lhs, rhs)
HIPIFY_ROUNDED(__dsub, double, (double lhs, double rhs), rounded_sum, lhs, -rhs)
HIPIFY_ROUNDED(__dmul, double, (double lhs, double rhs), rounded_product, lhs, rhs)
HIPIFY_ROUNDED(__ddiv, double, (double lhs, double rhs), rounded_quotient, lhs, rhs)
HIPIFY_ROUNDED(__drcp, double, (double value), rounded_quotient, 1, value)
HIPIFY_ROUNDED(__dsqrt, double, (double value), rounded_root, value)
HIPIFY_ROUNDED(__fma, double, (double lhs, double rhs, double addend), rounded_fma, lhs, rhs, addend)

#undef HIPIFY_ROUNDED

// Keeps subnormal numbers even when the build flushes them.
HIPIFY_FALLBACK float(__fmaf_ieee_rn)(float lhs, float rhs, float addend) {
  return detail::rounded_fma(lhs, rhs, addend, rounding::nearest);
}

}  // namespace cuda_names
}  // namespace hipify
#endif
#endif
