// Arithmetic on half and bfloat16 that HIP lacks or computes differently: its _sat forms keep NaN,
// and its bfloat16 multiply-add rounds twice.
#ifndef HIPIFY_HALF_ARITHMETIC_H
#define HIPIFY_HALF_ARITHMETIC_H

#include "half_types.h"
#include "round_nearest.h"
#include "saturate.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// A float has over twice the digits of either type, so rounding to it first changes no sum or product.
template <class Real>
HIPIFY_HOST_DEVICE Real half_sum(Real lhs, Real rhs) {
  return narrow<Real>(fadd_rn(widen(lhs), widen(rhs)));
}
template <class Real>
HIPIFY_HOST_DEVICE Real half_difference(Real lhs, Real rhs) {
  return narrow<Real>(fsub_rn(widen(lhs), widen(rhs)));
}
template <class Real>
HIPIFY_HOST_DEVICE Real half_product(Real lhs, Real rhs) {
  return narrow<Real>(fmul_rn(widen(lhs), widen(rhs)));
}

template <class Real>
HIPIFY_HOST_DEVICE Real half_fma(Real lhs, Real rhs, Real addend) {
  const float close = ::fmaf(widen(lhs), widen(rhs), widen(addend));
  const unsigned bits = same_bits<unsigned>(close);
  // Rounding twice is wrong only from a tie, and a tie has these low bits clear.
  const unsigned below_tie = (1u << (22 - format_of<Real>::fraction_bits)) - 1;
  if (!is_finite(close) || (bits & below_tie)) return narrow<Real>(close);
  // Moving one step toward the exact value resolves a tie that the first rounding created. The first difference is
  // exact.
  const double product = double(widen(lhs)) * widen(rhs), term = widen(addend);
  const double lost = ::fabs(product) > ::fabs(term) ? opaque(product - close) + term : opaque(term - close) + product;
  return narrow<Real>(same_bits<float>(lost == 0                                 ? bits
                                       : is_negative(lost) == is_negative(close) ? bits + 1
                                                                                 : bits - 1));
}

template <class Pair>
HIPIFY_HOST_DEVICE Pair pair_fma(Pair lhs, Pair rhs, Pair addend) {
  return join(half_fma(split(lhs).low, split(rhs).low, split(addend).low),
              half_fma(split(lhs).high, split(rhs).high, split(addend).high));
}

#ifdef __HIP_DEVICE_COMPILE__
// The GPU has these for half.
template <>
HIPIFY_HOST_DEVICE __half half_fma(__half lhs, __half rhs, __half addend) {
  return __hfma(lhs, rhs, addend);
}
template <>
HIPIFY_HOST_DEVICE __half2 pair_fma(__half2 lhs, __half2 rhs, __half2 addend) {
  return __hfma2(lhs, rhs, addend);
}
#endif

template <class Real>
HIPIFY_HOST_DEVICE Real unchanged(Real value) {
  return value;
}
template <class Real>
HIPIFY_HOST_DEVICE Real in_unit_range(Real value) {
  return narrow<Real>(saturatef(widen(value)));
}
template <class Real>
HIPIFY_HOST_DEVICE Real rectified(Real value) {
  return is_negative(value) && !is_nan(value) ? narrow<Real>(0) : value;
}

// Each of these functions also takes a pair, and applies to both lanes.
#define HIPIFY_PAIR_BINARY(Pair, function)                                                               \
  template <>                                                                                            \
  HIPIFY_HOST_DEVICE Pair function(Pair lhs, Pair rhs) {                                                 \
    return join(function(split(lhs).low, split(rhs).low), function(split(lhs).high, split(rhs).high));   \
  }
#define HIPIFY_PAIR_UNARY(Pair, function)                                                                \
  template <>                                                                                            \
  HIPIFY_HOST_DEVICE Pair function(Pair pair) {                                                          \
    return join(function(split(pair).low), function(split(pair).high));                                  \
  }
#ifdef HIPIFY_AMD_DEVICE
#define HIPIFY_PAIR_OPERATION(function, sign)                                                            \
  HIPIFY_PAIR_BINARY(bfloat_pair, function)                                                              \
  HIPIFY_NATIVE_OPERATION(__half, _Float16, function, sign)                                              \
  HIPIFY_NATIVE_OPERATION(__half2, packed<_Float16>, function, sign)
#define HIPIFY_NATIVE_OPERATION(Type, Native, function, sign)                                            \
  template <>                                                                                            \
  HIPIFY_HOST_DEVICE Type function(Type lhs, Type rhs) {                                                 \
    return same_bits<Type>(opaque(opaque(same_bits<Native>(lhs)) sign opaque(same_bits<Native>(rhs))));  \
  }

// As integers, the negative numbers are below -1023, and only NaNs lie between that and 0.
template <>
HIPIFY_HOST_DEVICE __half2 rectified(__half2 pair) {
  const packed<short> bits = same_bits<packed<short>>(pair), nan_count = 1023;
  // Without `opaque`, the compiler turns the mask into a comparison for each lane.
  return same_bits<__half2>(bits & ~opaque(__builtin_elementwise_add_sat(bits, nan_count) >> 15));
}
#else
#define HIPIFY_PAIR_OPERATION(function, sign) \
  HIPIFY_PAIR_BINARY(bfloat_pair, function)   \
  HIPIFY_PAIR_BINARY(__half2, function)

HIPIFY_PAIR_UNARY(__half2, rectified)
#endif

HIPIFY_PAIR_OPERATION(half_sum, +)
HIPIFY_PAIR_OPERATION(half_difference, -)
HIPIFY_PAIR_OPERATION(half_product, *)
HIPIFY_PAIR_UNARY(bfloat_pair, rectified)
HIPIFY_PAIR_UNARY(__half2, in_unit_range)
HIPIFY_PAIR_UNARY(bfloat_pair, in_unit_range)

#undef HIPIFY_NATIVE_OPERATION
#undef HIPIFY_PAIR_OPERATION
#undef HIPIFY_PAIR_UNARY
#undef HIPIFY_PAIR_BINARY

}  // namespace detail

#define HIPIFY_BINARY(Real, Pair, qualifiers, name, pair_name, operation, finish)                   \
  qualifiers Real(name)(Real lhs, Real rhs) { return detail::finish(detail::operation(lhs, rhs)); } \
  qualifiers Pair(pair_name)(Pair lhs, Pair rhs) { return detail::finish(detail::operation(lhs, rhs)); }
#define HIPIFY_FMA(Real, Pair, qualifiers, name, pair_name, finish)                                                     \
  qualifiers Real(name)(Real lhs, Real rhs, Real addend) { return detail::finish(detail::half_fma(lhs, rhs, addend)); } \
  qualifiers Pair(pair_name)(Pair lhs, Pair rhs, Pair addend) { return detail::finish(detail::pair_fma(lhs, rhs, addend)); }
// The lanes are the real and imaginary parts of a complex number.
#define HIPIFY_COMPLEX_FMA(Real, Pair, name)                                                                 \
  HIPIFY_FALLBACK Pair(name)(Pair lhs, Pair rhs, Pair addend) {                                              \
    using namespace detail;                                                                                  \
    const halves<Real> left = split(lhs), right = split(rhs);                                                \
    const Pair partial = pair_fma(join(left.low, left.low), rhs, addend);                                    \
    return pair_fma(join(narrow<Real>(-widen(left.high)), left.high), join(right.high, right.low), partial); \
  }
#define HIPIFY_TANH(Real, Pair, name, pair_name)                                                         \
  HIPIFY_FALLBACK Real(name)(Real value) { return detail::narrow<Real>(::tanhf(detail::widen(value))); } \
  HIPIFY_FALLBACK Pair(pair_name)(Pair value) {                                                          \
    return detail::join(name(detail::split(value).low), name(detail::split(value).high));                \
  }

HIPIFY_EACH_HALF(HIPIFY_BINARY, HIPIFY_HOST_DEVICE, hadd_sat, hadd2_sat, half_sum, in_unit_range)
HIPIFY_EACH_HALF(HIPIFY_BINARY, HIPIFY_HOST_DEVICE, hsub_sat, hsub2_sat, half_difference, in_unit_range)
HIPIFY_EACH_HALF(HIPIFY_BINARY, HIPIFY_HOST_DEVICE, hmul_sat, hmul2_sat, half_product, in_unit_range)
HIPIFY_EACH_HALF(HIPIFY_BINARY, HIPIFY_HOST_DEVICE, hadd_rn, hadd2_rn, half_sum, unchanged)
HIPIFY_EACH_HALF(HIPIFY_BINARY, HIPIFY_HOST_DEVICE, hsub_rn, hsub2_rn, half_difference, unchanged)
HIPIFY_EACH_HALF(HIPIFY_BINARY, HIPIFY_HOST_DEVICE, hmul_rn, hmul2_rn, half_product, unchanged)
HIPIFY_EACH_HALF(HIPIFY_FMA, HIPIFY_HOST_DEVICE, hfma, hfma2, unchanged)
HIPIFY_EACH_HALF(HIPIFY_FMA, HIPIFY_HOST_DEVICE, hfma_sat, hfma2_sat, in_unit_range)

namespace cuda_names {

HIPIFY_EACH_HALF(HIPIFY_FMA, HIPIFY_FALLBACK, __hfma_relu, __hfma2_relu, rectified)
HIPIFY_EACH_HALF(HIPIFY_COMPLEX_FMA, __hcmadd)
HIPIFY_EACH_HALF(HIPIFY_TANH, htanh, h2tanh)
HIPIFY_EACH_HALF(HIPIFY_TANH, htanh_approx, h2tanh_approx)

}  // namespace cuda_names

#undef HIPIFY_TANH
#undef HIPIFY_COMPLEX_FMA
#undef HIPIFY_FMA
#undef HIPIFY_BINARY

}  // namespace hipify
#endif
#endif
