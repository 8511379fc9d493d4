// What the value headers share: function qualifiers and access to a number's bits.
#ifndef HIPIFY_BITS_H
#define HIPIFY_BITS_H
#ifdef __cplusplus

#include <math.h>
#include <type_traits>

#if defined(__HIPCC__) || defined(__NVCC__)
#include <hip/hip_runtime.h>
#define HIPIFY_HOST_DEVICE __host__ __device__ inline
#else
#define HIPIFY_HOST_DEVICE inline
#endif

#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
#define HIPIFY_AMD_DEVICE
#endif

// Qualifies a function that has CUDA's name. As a template it ranks below a non-template function with the same
// parameters, whether user-defined or added by a later HIP.
#define HIPIFY_FALLBACK                  \
  template <hipify::fallback* = nullptr> \
  HIPIFY_HOST_DEVICE
// For a function that HIP has in device code. Only a host function keeps that one out of host code.
#define HIPIFY_HOST_FALLBACK             \
  template <hipify::fallback* = nullptr> \
  inline

namespace hipify {

struct fallback;

// In the order of cudaRoundMode.
enum class rounding { nearest, zero, up, down };

// Holds the functions that CUDA has and HIP lacks.
namespace cuda_names {}

namespace detail {

template <class To, class From>
HIPIFY_HOST_DEVICE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

#ifdef HIPIFY_AMD_DEVICE
// The elements of one register, for the packed instructions.
template <class Element>
using packed = Element __attribute__((ext_vector_type(4 / sizeof(Element))));
#endif

template <int Bytes>
using unsigned_of =
    typename std::conditional<Bytes <= 2, typename std::conditional<Bytes == 1, unsigned char, unsigned short>::type,
                              typename std::conditional<Bytes == 4, unsigned, unsigned long long>::type>::type;

HIPIFY_HOST_DEVICE int count_ones(unsigned long long bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

// The number of bits up to the highest one that is set.
HIPIFY_HOST_DEVICE int bit_length(unsigned long long bits) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(bits));
#else
  return bits ? 64 - __builtin_clzll(bits) : 0;
#endif
}

template <class Value>
HIPIFY_HOST_DEVICE Value lesser(Value lhs, Value rhs) {
  return lhs < rhs ? lhs : rhs;
}
template <class Value>
HIPIFY_HOST_DEVICE Value greater(Value lhs, Value rhs) {
  return lhs < rhs ? rhs : lhs;
}

// A comparison is the set of orderings for which it is true.
enum outcome { below = 1, equal = 2, above = 4, unordered = 8 };

template <class Value>
HIPIFY_HOST_DEVICE bool holds(int outcomes, Value lhs, Value rhs) {
  return outcomes & (lhs < rhs ? below : lhs == rhs ? equal : lhs > rhs ? above : unordered);
}

template <class Integer>
struct range_of {
  static constexpr Integer highest = Integer(~0ull >> (64 - 8 * sizeof(Integer) + std::is_signed<Integer>::value));
  static constexpr Integer lowest = Integer(~highest);
};

// The nearest value that Narrow can hold; Wide holds all of them.
template <class Narrow, class Wide>
HIPIFY_HOST_DEVICE Wide clamp_to(Wide value) {
  return lesser(greater(value, Wide(range_of<Narrow>::lowest)), Wide(range_of<Narrow>::highest));
}

}  // namespace detail
}  // namespace hipify

#ifndef __NVCC__
using namespace hipify::cuda_names;
#endif

#endif
#endif
