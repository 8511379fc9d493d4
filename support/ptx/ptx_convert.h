// PTX's conversions between half, bfloat16 and the other types, and to and from tf32 and 8-bit floats.
#ifndef HIPIFY_PTX_CONVERT_H
#define HIPIFY_PTX_CONVERT_H

#include "fp8_convert.h"
#include "ptx_float.h"
#include "ptx_half.h"

#ifdef __cplusplus
namespace hipify {
namespace ptx {

using detail::e4m3;
using detail::e5m2;

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> neg_half(reg<Value> operand) {
  return word(operand).value ^ 0x80008000;
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> abs_half(reg<Value> operand) {
  return word(operand).value & 0x7fff7fff;
}

template <class Real, class Integer>
HIPIFY_HOST_DEVICE reg<Real> integer_to_half(reg<Integer> source, modifiers how = {}) {
  return detail::from_integer<Real>(source.value, how.mode());
}

template <class Real>
HIPIFY_HOST_DEVICE reg<Real> double_to_half(reg<double> source, modifiers how = {}) {
  return detail::from_real<Real>(source.value, how.mode());
}

template <class Real>
HIPIFY_HOST_DEVICE reg<Real> round_half(reg<Real> source, modifiers how = {}) {
  return float_to_half<Real>(round_real(half_to_float(source), how));
}

// .satfinite: the encoding before infinity is the largest finite value.
template <class Real>
HIPIFY_HOST_DEVICE reg<Real> float_to_finite_half(reg<float> source, modifiers how = {}) {
  const reg<Real> rounded = float_to_half<Real>(source, how);
  return word(rounded).value - is_infinite(half_to_float(rounded));
}

template <class Real>
HIPIFY_HOST_DEVICE word floats_to_finite_halves(reg<float> high, reg<float> low, modifiers how = {}) {
  return pack<unsigned>(float_to_finite_half<Real>(low, how), float_to_finite_half<Real>(high, how));
}

// Applies .relu, which keeps NaN and gives +0 for -0.
HIPIFY_HOST_DEVICE float apply_relu(float value, modifiers how) { return how.has(relu) && value <= 0 ? 0 : value; }

// tf32 is a float whose low 13 bits are zero.
HIPIFY_HOST_DEVICE word float_to_tf32(reg<float> source, modifiers how = {}) {
  const unsigned unit = 1 << 13, bits = word(apply_relu(source, how));
  // .rna truncates a NaN, which can give infinity.
  if (is_nan(source) && !how.has(rna)) return 0x7fffe000;
  const unsigned increment = how.has(rz) || is_nan(source) ? 0 : how.has(rna) ? unit / 2 : unit / 2 - 1 + bits / unit % 2;
  const unsigned rounded = (bits + increment) / unit * unit;
  return how.has(satfinite) && !is_finite<float>(rounded) ? rounded - unit : rounded;
}

template <class Format>
HIPIFY_HOST_DEVICE reg<unsigned short> floats_to_fp8(reg<float> high, reg<float> low, modifiers how = {}) {
  return pack<unsigned short>(detail::to_fp8<Format>(apply_relu(low, how), true),
                              detail::to_fp8<Format>(apply_relu(high, how), true));
}

template <class Format>
HIPIFY_HOST_DEVICE reg<unsigned short> halves_to_fp8(word pair, modifiers how = {}) {
  return floats_to_fp8<Format>(half_to_float<f16>(pair.value >> 16), half_to_float<f16>(pair), how);
}

template <class Format>
HIPIFY_HOST_DEVICE word fp8_to_halves(word pair, modifiers how = {}) {
  const auto convert_byte = [how](unsigned char bits) {
    return detail::half_finished(detail::from_fp8(bits, std::is_same<Format, e5m2>::value), how);
  };
  return pack<unsigned>(convert_byte(pair.value & 255), convert_byte(pair.value >> 8 & 255));
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
