// The early CUDA names for arithmetic and conversions. A mode is a value of cudaRoundMode.
#ifndef HIPIFY_LEGACY_MATH_H
#define HIPIFY_LEGACY_MATH_H

#include "round_directed.h"
#include "saturate.h"

#ifdef __cplusplus
namespace hipify {
namespace cuda_names {

HIPIFY_FALLBACK double(dadd)(double lhs, double rhs, int mode = 0) {
  return detail::rounded_sum(lhs, rhs, rounding(mode));
}
HIPIFY_FALLBACK double(dsub)(double lhs, double rhs, int mode = 0) {
  return detail::rounded_sum(lhs, -rhs, rounding(mode));
}
HIPIFY_FALLBACK double(dmul)(double lhs, double rhs, int mode = 0) {
  return detail::rounded_product(lhs, rhs, rounding(mode));
}
HIPIFY_FALLBACK double(fdivide)(double lhs, double rhs) { return lhs / rhs; }
HIPIFY_FALLBACK double(float2double)(float value, int = 0) { return value; }
HIPIFY_FALLBACK float(saturate)(float value) { return hipify::saturatef(value); }

#define HIPIFY_CONVERT(from_double, to_double, Integer)              \
  HIPIFY_FALLBACK Integer(from_double)(double value, int mode = 1) { \
    return detail::to_integer<Integer>(value, rounding(mode));       \
  }                                                                  \
  HIPIFY_FALLBACK double(to_double)(Integer value, int mode = 0) {   \
    return detail::from_integer<double>(value, rounding(mode));      \
  }

HIPIFY_CONVERT(double2int, int2double, int)
HIPIFY_CONVERT(double2uint, uint2double, unsigned)
HIPIFY_CONVERT(double2ll, ll2double, long long)
HIPIFY_CONVERT(double2ull, ull2double, unsigned long long)

#undef HIPIFY_CONVERT

HIPIFY_FALLBACK float(int_as_float)(int bits) { return detail::same_bits<float>(bits); }
HIPIFY_FALLBACK float(uint_as_float)(unsigned bits) { return detail::same_bits<float>(bits); }
HIPIFY_FALLBACK int(float_as_int)(float value) { return detail::same_bits<int>(value); }
HIPIFY_FALLBACK unsigned(float_as_uint)(float value) { return detail::same_bits<unsigned>(value); }

}  // namespace cuda_names
}  // namespace hipify
#endif
#endif
