// Integer intrinsics that HIP lacks, or gives the other signedness.
#ifndef HIPIFY_INTEGER_H
#define HIPIFY_INTEGER_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {

HIPIFY_HOST_DEVICE int popc(unsigned bits) { return detail::count_ones(bits); }
HIPIFY_HOST_DEVICE int popcll(unsigned long long bits) { return detail::count_ones(bits); }
HIPIFY_HOST_DEVICE unsigned umul24(unsigned lhs, unsigned rhs) { return (lhs & 0xffffffu) * (rhs & 0xffffffu); }

// The position of the offset-th set bit, counted up or down from base; all ones if there is none.
HIPIFY_HOST_DEVICE unsigned fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 32; position += step)
    if ((mask >> position & 1) && (offset -= step) == 0) return position;
  return ~0u;
}

namespace cuda_names {

HIPIFY_FALLBACK unsigned(umin)(unsigned lhs, unsigned rhs) { return detail::lesser(lhs, rhs); }
HIPIFY_FALLBACK unsigned(umax)(unsigned lhs, unsigned rhs) { return detail::greater(lhs, rhs); }
HIPIFY_FALLBACK long long(llmin)(long long lhs, long long rhs) { return detail::lesser(lhs, rhs); }
HIPIFY_FALLBACK long long(llmax)(long long lhs, long long rhs) { return detail::greater(lhs, rhs); }
HIPIFY_FALLBACK unsigned long long(ullmin)(unsigned long long lhs, unsigned long long rhs) {
  return detail::lesser(lhs, rhs);
}
HIPIFY_FALLBACK unsigned long long(ullmax)(unsigned long long lhs, unsigned long long rhs) {
  return detail::greater(lhs, rhs);
}

// HIP overloads this for long long and unsigned long long, which leaves uint64_t ambiguous.
template <class Integer>
HIPIFY_HOST_DEVICE int __ffsll(Integer value) {
  const unsigned long long bits = static_cast<unsigned long long>(value);
  return detail::bit_length(bits & (0 - bits));
}

HIPIFY_FALLBACK unsigned short __nv_bswap16(unsigned short bits) {
  return static_cast<unsigned short>(bits << 8 | bits >> 8);
}
HIPIFY_FALLBACK unsigned __nv_bswap32(unsigned bits) {
  return bits << 24 | (bits & 0xff00u) << 8 | (bits >> 8 & 0xff00u) | bits >> 24;
}
HIPIFY_FALLBACK unsigned long long __nv_bswap64(unsigned long long bits) {
  return 1ull * __nv_bswap32(unsigned(bits)) << 32 | __nv_bswap32(unsigned(bits >> 32));
}

}  // namespace cuda_names
}  // namespace hipify
#endif
#endif
