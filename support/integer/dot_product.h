// CUDA's integer dot products, __dp4a and __dp2a.
#ifndef HIPIFY_DOT_PRODUCT_H
#define HIPIFY_DOT_PRODUCT_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

// Multiplies each lane of `left` by the byte of `right` with the same index, and adds to `sum`.
template <class Lane, class Byte>
HIPIFY_HOST_DEVICE unsigned dot(unsigned left, unsigned right, unsigned sum) {
#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
  // The GPU's own instructions for four bytes, where it has them.
#if __has_builtin(__builtin_amdgcn_udot4)
  if (sizeof(Lane) == 1 && Lane(-1) > 0 && Byte(-1) > 0) return __builtin_amdgcn_udot4(left, right, sum, false);
#endif
#if __has_builtin(__builtin_amdgcn_sdot4)
  if (sizeof(Lane) == 1 && Lane(-1) < 0 && Byte(-1) < 0) return __builtin_amdgcn_sdot4(left, right, sum, false);
#elif __has_builtin(__builtin_amdgcn_sudot4)
  if (sizeof(Lane) == 1) return __builtin_amdgcn_sudot4(Lane(-1) < 0, left, Byte(-1) < 0, right, sum, false);
#endif
#endif
  for (unsigned index = 0; index < 4 / sizeof(Lane); ++index)
    sum += unsigned(Lane(left >> 8 * sizeof(Lane) * index) * Byte(right >> 8 * index));
  return sum;
}

}  // namespace detail

namespace cuda_names {

#define HIPIFY_DOT(name, Sum, Left, Right, Lane, Byte, skipped_bits)                              \
  HIPIFY_FALLBACK Sum(name)(Left left, Right right, Sum sum) {                                    \
    return Sum(detail::dot<Lane, Byte>(detail::same_bits<unsigned>(left),                         \
                                       detail::same_bits<unsigned>(right) >> skipped_bits, sum)); \
  }

HIPIFY_DOT(__dp4a, int, int, int, signed char, signed char, 0)
HIPIFY_DOT(__dp4a, unsigned, unsigned, unsigned, unsigned char, unsigned char, 0)
HIPIFY_DOT(__dp2a_lo, int, int, int, short, signed char, 0)
HIPIFY_DOT(__dp2a_lo, unsigned, unsigned, unsigned, unsigned short, unsigned char, 0)
HIPIFY_DOT(__dp2a_hi, int, int, int, short, signed char, 16)
HIPIFY_DOT(__dp2a_hi, unsigned, unsigned, unsigned, unsigned short, unsigned char, 16)
#ifdef __HIPCC__
HIPIFY_DOT(__dp4a, int, char4, char4, signed char, signed char, 0)
HIPIFY_DOT(__dp4a, unsigned, uchar4, uchar4, unsigned char, unsigned char, 0)
HIPIFY_DOT(__dp2a_lo, int, short2, char4, short, signed char, 0)
HIPIFY_DOT(__dp2a_lo, unsigned, ushort2, uchar4, unsigned short, unsigned char, 0)
HIPIFY_DOT(__dp2a_hi, int, short2, char4, short, signed char, 16)
HIPIFY_DOT(__dp2a_hi, unsigned, ushort2, uchar4, unsigned short, unsigned char, 16)
#endif

#undef HIPIFY_DOT

}  // namespace cuda_names
}  // namespace hipify
#endif
#endif
