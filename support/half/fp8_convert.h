// Conversions to and from 8-bit floats in NVIDIA's (OCP) encodings. HIP's overflow too early
// without saturation, and ROCm 6.4 withholds them from device code on gfx942.
#ifndef HIPIFY_FP8_CONVERT_H
#define HIPIFY_FP8_CONVERT_H

#include "half_types.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

enum class e4m3 : unsigned char {};
enum class e5m2 : unsigned char {};
template <>
struct format_of<e4m3> : float_format<unsigned char, 3, 0x7f> {};
template <>
struct format_of<e5m2> : float_format<unsigned char, 2, 0x7c> {};

template <class Small, class Real>
HIPIFY_HOST_DEVICE unsigned char to_fp8(Real value, bool saturate) {
  const Small rounded = from_real<Small>(value, rounding::nearest);
  return static_cast<unsigned char>(static_cast<int>(rounded) - (saturate && !is_finite(rounded) && !is_nan(value)));
}

template <class Real>
HIPIFY_HOST_DEVICE unsigned char to_fp8(Real value, int saturate, int is_e5m2) {
  return is_e5m2 ? to_fp8<e5m2>(value, saturate) : to_fp8<e4m3>(value, saturate);
}

template <class Real, class Pair>
HIPIFY_HOST_DEVICE unsigned short to_fp8_pair(const Pair& pair, int saturate, int is_e5m2) {
  const halves<Real> lanes = same_bits<halves<Real>>(pair);
  return static_cast<unsigned short>(to_fp8(lanes.low, saturate, is_e5m2) | to_fp8(lanes.high, saturate, is_e5m2) << 8);
}

HIPIFY_HOST_DEVICE __half from_fp8(unsigned char bits, int is_e5m2) {
  // E5M2 is the high byte of a half.
  if (is_e5m2) return same_bits<__half>(static_cast<unsigned short>((bits & 0x7f) > 0x7c ? 0x7fff : bits << 8));
  // E4M3 has no infinity, and its exponent bias is 8 below that of half.
  const __half scaled = same_bits<__half>(static_cast<unsigned short>((bits & 0x80) << 8 | (bits & 0x7f) << 7));
  return (bits & 0x7f) == 0x7f ? with_sign<__half>(false, 0x7fff) : narrow<__half>(widen(scaled) * 256);
}

}  // namespace detail

// `saturation` is NOSAT (0) or SATFINITE (1), and `encoding` is E4M3 (0) or E5M2 (1).
#define HIPIFY_TO_FP8(name, pair_name, Real, Single, Pair)                            \
  HIPIFY_HOST_DEVICE unsigned char name(Single value, int saturation, int encoding) {    \
    return detail::to_fp8(detail::same_bits<Real>(value), saturation, encoding);      \
  }                                                                                   \
  HIPIFY_HOST_DEVICE unsigned short pair_name(Pair pair, int saturation, int encoding) { \
    return detail::to_fp8_pair<Real>(pair, saturation, encoding);                     \
  }

HIPIFY_TO_FP8(cvt_float_to_fp8, cvt_float2_to_fp8x2, float, float, float2)
HIPIFY_TO_FP8(cvt_double_to_fp8, cvt_double2_to_fp8x2, double, double, double2)
HIPIFY_TO_FP8(cvt_halfraw_to_fp8, cvt_halfraw2_to_fp8x2, __half, __half_raw, __half2_raw)
HIPIFY_TO_FP8(cvt_bfloat16raw_to_fp8, cvt_bfloat16raw2_to_fp8x2, detail::bfloat, detail::bfloat_raw,
              detail::bfloat_pair_raw)

#undef HIPIFY_TO_FP8

HIPIFY_HOST_DEVICE __half_raw cvt_fp8_to_halfraw(unsigned char bits, int encoding) {
  return detail::same_bits<__half_raw>(detail::from_fp8(bits, encoding));
}

HIPIFY_HOST_DEVICE __half2_raw cvt_fp8x2_to_halfraw2(unsigned short bits, int encoding) {
  const __half low = detail::from_fp8(static_cast<unsigned char>(bits), encoding);
  return detail::same_bits<__half2_raw>(
      detail::join(low, detail::from_fp8(static_cast<unsigned char>(bits >> 8), encoding)));
}

}  // namespace hipify
#endif
#endif
