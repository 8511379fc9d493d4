// The types that the half and bfloat16 headers share, and their conversions to and from float.
#ifndef HIPIFY_HALF_TYPES_H
#define HIPIFY_HALF_TYPES_H

#include "bfloat16_operators.h"
#include "soft_float.h"

#ifdef __cplusplus
#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#endif

namespace hipify {
namespace detail {

#ifdef __HIP_PLATFORM_NVIDIA__
using bfloat = __nv_bfloat16;
using bfloat_pair = __nv_bfloat162;
using bfloat_raw = __nv_bfloat16_raw;
using bfloat_pair_raw = __nv_bfloat162_raw;
#elif defined(__HIP__)
using bfloat = __hip_bfloat16;
using bfloat_pair = __hip_bfloat162;
using bfloat_raw = __hip_bfloat16_raw;
using bfloat_pair_raw = __hip_bfloat162_raw;
#else
// A host compiler cannot read ROCm 6.4's hip_bf16.h. These let it use the half functions.
enum class bfloat : unsigned short {};
enum class bfloat_pair : unsigned {};
using bfloat_raw = bfloat;
using bfloat_pair_raw = bfloat_pair;
#endif

template <>
struct format_of<__half> : float_format<unsigned short, 10, 0x7c00> {};
template <>
struct format_of<bfloat> : float_format<unsigned short, 7, 0x7f80> {};

HIPIFY_HOST_DEVICE float widen(__half value) { return __half2float(value); }
HIPIFY_HOST_DEVICE float widen(bfloat value) { return same_bits<float>(unsigned(same_bits<unsigned short>(value)) << 16); }

template <class Real>
HIPIFY_HOST_DEVICE Real narrow(float value);
template <>
HIPIFY_HOST_DEVICE __half narrow<__half>(float value) {
  return __float2half(value);
}
template <>
HIPIFY_HOST_DEVICE bfloat narrow<bfloat>(float value) {
#ifdef __HIPCC__
  return __float2bfloat16(value);
#else
  return from_real<bfloat>(value, rounding::nearest);
#endif
}

#ifdef HIPIFY_AMD_DEVICE
// The GPU converts toward zero. Rounding away from zero is then the next code, if the result is inexact.
template <>
HIPIFY_HOST_DEVICE __half from_real<__half, float>(float value, rounding mode) {
  const __half truncated = same_bits<__half>(short(same_bits<unsigned>(__builtin_amdgcn_cvt_pkrtz(value, 0))));
  const bool is_inexact = same_bits<unsigned>(widen(truncated)) != same_bits<unsigned>(value);
  const int step = mode != rounding::zero && rounds_outward(mode, is_negative(value)) && is_inexact;
  const int bits = same_bits<short>(mode == rounding::nearest ? __float2half(value) : truncated) + step;
  return same_bits<__half>(static_cast<short>(is_nan(value) ? 0x7fff : bits));
}
#endif

template <class Real>
struct halves {
  Real low, high;
};

HIPIFY_HOST_DEVICE halves<__half> split(__half2 pair) { return same_bits<halves<__half>>(pair); }
HIPIFY_HOST_DEVICE halves<bfloat> split(bfloat_pair pair) { return same_bits<halves<bfloat>>(pair); }
HIPIFY_HOST_DEVICE __half2 join(__half low, __half high) { return same_bits<__half2>(halves<__half>{low, high}); }
HIPIFY_HOST_DEVICE bfloat_pair join(bfloat low, bfloat high) { return same_bits<bfloat_pair>(halves<bfloat>{low, high}); }

}  // namespace detail
}  // namespace hipify

// Expands a macro once for half and once for bfloat16, each with its pair type.
#define HIPIFY_EACH_HALF(form, ...)  \
  form(__half, __half2, __VA_ARGS__) \
  form(detail::bfloat, detail::bfloat_pair, __VA_ARGS__)

#endif
#endif
