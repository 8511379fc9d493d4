// __half_raw and __half2_raw, whose members are integers in CUDA. In HIP, the first member of __half_raw is a
// _Float16, and the members of __half2_raw are structs.
#ifndef HIPIFY_RAW_HALVES_H
#define HIPIFY_RAW_HALVES_H

#include "half_types.h"

#ifdef __cplusplus
namespace hipify {

HIPIFY_HOST_DEVICE unsigned short& raw_bits(unsigned short& bits) { return bits; }
HIPIFY_HOST_DEVICE unsigned short& raw_bits(__half_raw& raw) { return raw.x; }
HIPIFY_HOST_DEVICE const unsigned short& raw_bits(const unsigned short& bits) { return bits; }
HIPIFY_HOST_DEVICE const unsigned short& raw_bits(const __half_raw& raw) { return raw.x; }

HIPIFY_HOST_DEVICE constexpr __half_raw make_raw_half(unsigned short bits) { return __half_raw{.x = bits}; }

HIPIFY_HOST_DEVICE __half2_raw make_raw_half2(unsigned short low, unsigned short high = 0) {
  return detail::same_bits<__half2_raw>(low | unsigned(high) << 16);
}

}  // namespace hipify
#endif
#endif
