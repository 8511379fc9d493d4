// Conversions to and from half and bfloat16. HIP's half forms ignore the rounding in their names,
// and most bfloat16 forms are missing.
#ifndef HIPIFY_HALF_CONVERT_H
#define HIPIFY_HALF_CONVERT_H

#include "half_types.h"
#include "saturate.h"

#ifdef __cplusplus
namespace hipify {

#define HIPIFY_TO_INTEGER(qualifiers, name, Integer, Real, mode) \
  qualifiers Integer(name)(Real value) { return detail::to_integer<Integer>(detail::widen(value), rounding::mode); }
#define HIPIFY_FROM_INTEGER(qualifiers, name, Integer, Real, mode) \
  qualifiers Real(name)(Integer value) { return detail::from_integer<Real>(value, rounding::mode); }
#define HIPIFY_FROM_REAL(qualifiers, name, Wider, Real, mode) \
  qualifiers Real(name)(Wider value) { return detail::from_real<Real>(value, rounding::mode); }
#define HIPIFY_DIRECTED(form, qualifiers, name, Other, Real) \
  form(qualifiers, name##_rz, Other, Real, zero)             \
  form(qualifiers, name##_ru, Other, Real, up)               \
  form(qualifiers, name##_rd, Other, Real, down)

// HIP has __int2half_rn and its kin, but for device code only.
#define HIPIFY_INTEGER(name, Integer)                                                                 \
  HIPIFY_TO_INTEGER(HIPIFY_HOST_DEVICE, half2##name##_rn, Integer, __half, nearest)                      \
  HIPIFY_DIRECTED(HIPIFY_TO_INTEGER, HIPIFY_HOST_DEVICE, half2##name, Integer, __half)                   \
  HIPIFY_DIRECTED(HIPIFY_FROM_INTEGER, HIPIFY_HOST_DEVICE, name##2half, Integer, __half)                 \
  HIPIFY_FROM_INTEGER(HIPIFY_HOST_DEVICE, name##2bfloat16_rn, Integer, detail::bfloat, nearest)       \
  namespace cuda_names {                                                                              \
  HIPIFY_FROM_INTEGER(HIPIFY_HOST_FALLBACK, __##name##2half_rn, Integer, __half, nearest)             \
  HIPIFY_TO_INTEGER(HIPIFY_FALLBACK, __bfloat162##name##_rn, Integer, detail::bfloat, nearest)        \
  HIPIFY_DIRECTED(HIPIFY_TO_INTEGER, HIPIFY_FALLBACK, __bfloat162##name, Integer, detail::bfloat)     \
  HIPIFY_DIRECTED(HIPIFY_FROM_INTEGER, HIPIFY_FALLBACK, __##name##2bfloat16, Integer, detail::bfloat) \
  }

HIPIFY_INTEGER(short, short)
HIPIFY_INTEGER(ushort, unsigned short)
HIPIFY_INTEGER(int, int)
HIPIFY_INTEGER(uint, unsigned)
HIPIFY_INTEGER(ll, long long)
HIPIFY_INTEGER(ull, unsigned long long)

HIPIFY_DIRECTED(HIPIFY_FROM_REAL, HIPIFY_HOST_DEVICE, float2half, float, __half)
HIPIFY_FROM_REAL(HIPIFY_HOST_DEVICE, double2bfloat16, double, detail::bfloat, nearest)

namespace cuda_names {

HIPIFY_TO_INTEGER(HIPIFY_FALLBACK, __half2char_rz, signed char, __half, zero)
HIPIFY_TO_INTEGER(HIPIFY_FALLBACK, __half2uchar_rz, unsigned char, __half, zero)
HIPIFY_TO_INTEGER(HIPIFY_FALLBACK, __bfloat162char_rz, signed char, detail::bfloat, zero)
HIPIFY_TO_INTEGER(HIPIFY_FALLBACK, __bfloat162uchar_rz, unsigned char, detail::bfloat, zero)
HIPIFY_FROM_REAL(HIPIFY_FALLBACK, __double2half, double, __half, nearest)
HIPIFY_DIRECTED(HIPIFY_FROM_REAL, HIPIFY_FALLBACK, __float2bfloat16, float, detail::bfloat)

HIPIFY_FALLBACK detail::bfloat(__float2bfloat16_rn)(float value) { return detail::narrow<detail::bfloat>(value); }
HIPIFY_FALLBACK detail::bfloat_pair(make_bfloat162)(detail::bfloat low, detail::bfloat high) {
  return detail::join(low, high);
}
HIPIFY_FALLBACK detail::bfloat_pair(__float2bfloat162_rn)(float value) {
  return detail::join(detail::narrow<detail::bfloat>(value), detail::narrow<detail::bfloat>(value));
}
HIPIFY_FALLBACK detail::bfloat_pair(__floats2bfloat162_rn)(float low, float high) {
  return detail::join(detail::narrow<detail::bfloat>(low), detail::narrow<detail::bfloat>(high));
}

}  // namespace cuda_names

#undef HIPIFY_INTEGER
#undef HIPIFY_DIRECTED
#undef HIPIFY_FROM_REAL
#undef HIPIFY_FROM_INTEGER
#undef HIPIFY_TO_INTEGER

}  // namespace hipify
#endif
#endif
