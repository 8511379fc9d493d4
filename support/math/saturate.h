// Conversions that saturate. HIP's are C++ casts, which are undefined out of range and for NaN.
#ifndef HIPIFY_SATURATE_H
#define HIPIFY_SATURATE_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// Clamps to [0, 1]; NaN gives 0.
template <class Real>
HIPIFY_HOST_DEVICE Real unit_range(Real value) {
  return value > 0 ? lesser(value, Real(1)) : Real(0);
}

template <class Real>
HIPIFY_HOST_DEVICE Real whole(Real value, rounding mode) {
  if (mode == rounding::nearest) return ::rint(value);
  return mode == rounding::zero ? ::trunc(value) : mode == rounding::up ? ::ceil(value) : ::floor(value);
}

template <class Integer, class Real>
HIPIFY_HOST_DEVICE Integer to_integer(Real value, rounding mode) {
  using range = range_of<Integer>;
  value = whole(value, mode);
#ifdef HIPIFY_AMD_DEVICE
  // These instructions saturate, and convert NaN to 0.
  if (sizeof(Real) == 4 && sizeof(Integer) <= 4 && !__builtin_constant_p(value)) {
    const float operand = static_cast<float>(value);
    int word;
    if (std::is_same<Integer, unsigned>::value) __asm__("v_cvt_u32_f32 %0, %1" : "=v"(word) : "v"(operand));
    else __asm__("v_cvt_i32_f32 %0, %1" : "=v"(word) : "v"(operand));
    return Integer(sizeof(Integer) == 4 ? word : clamp_to<Integer>(word));
  }
#endif
  // NVIDIA gives NaN the top bit alone when either type has 64 bits, and 0 otherwise.
  if (value != value) return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
  if (value <= Real(range::lowest)) return range::lowest;
  if (value >= Real(range::highest)) return range::highest;
  return Integer(value);
}

}  // namespace detail

HIPIFY_HOST_DEVICE float saturatef(float value) { return detail::unit_range(value); }

#define HIPIFY_TO_INTEGER(name, Integer, Real)                                                                    \
  HIPIFY_HOST_DEVICE Integer name##_rn(Real value) { return detail::to_integer<Integer>(value, rounding::nearest); } \
  HIPIFY_HOST_DEVICE Integer name##_rz(Real value) { return detail::to_integer<Integer>(value, rounding::zero); }    \
  HIPIFY_HOST_DEVICE Integer name##_rd(Real value) { return detail::to_integer<Integer>(value, rounding::down); }    \
  HIPIFY_HOST_DEVICE Integer name##_ru(Real value) { return detail::to_integer<Integer>(value, rounding::up); }

HIPIFY_TO_INTEGER(float2int, int, float)
HIPIFY_TO_INTEGER(float2uint, unsigned, float)
HIPIFY_TO_INTEGER(float2ll, long long, float)
HIPIFY_TO_INTEGER(float2ull, unsigned long long, float)
HIPIFY_TO_INTEGER(double2int, int, double)
HIPIFY_TO_INTEGER(double2uint, unsigned, double)
HIPIFY_TO_INTEGER(double2ll, long long, double)
HIPIFY_TO_INTEGER(double2ull, unsigned long long, double)

#undef HIPIFY_TO_INTEGER

}  // namespace hipify
#endif
#endif
