// What every translated PTX instruction shares: registers, modifiers, moves and comparisons.
#ifndef HIPIFY_PTX_H
#define HIPIFY_PTX_H

#include "bits.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

template <class Value>
using is_whole = std::integral_constant<bool, std::is_integral<Value>::value || std::is_enum<Value>::value>;

// An integer is extended or cut to size, a floating-point literal is rounded, and all else keeps its bits.
template <class To, class From>
HIPIFY_HOST_DEVICE To recast(From from, std::true_type /* by value */) {
  return static_cast<To>(from);
}

template <class To, class From>
HIPIFY_HOST_DEVICE To recast(From from, std::false_type /* by value */) {
  return same_bits<To>(static_cast<unsigned_of<sizeof(To)>>(same_bits<unsigned_of<sizeof(From)>>(from)));
}

template <class To, class From>
HIPIFY_HOST_DEVICE To recast(From from) {
  constexpr bool both_real = std::is_floating_point<To>::value && std::is_floating_point<From>::value;
  return recast<To>(from, std::integral_constant<bool, both_real || (is_whole<To>::value && is_whole<From>::value)>());
}

}  // namespace detail

namespace ptx {

// An operand as an instruction of type Value sees it. PTX has no conversions between registers,
// so it takes the bits of any C++ value and gives its bits to any.
template <class Value>
struct reg {
  Value value;

  HIPIFY_HOST_DEVICE reg() : value() {}
  template <class From>
  HIPIFY_HOST_DEVICE reg(From from) : value(detail::recast<Value>(from)) {}
  template <class From>
  HIPIFY_HOST_DEVICE reg(reg<From> from) : value(detail::recast<Value>(from.value)) {}
  template <class To, typename std::enable_if<std::is_scalar<To>::value, int>::type = 0>
  HIPIFY_HOST_DEVICE operator To() const {
    return detail::recast<To>(value);
  }
};

using word = reg<unsigned>;

// The destination `_`.
HIPIFY_HOST_DEVICE reg<unsigned long long> sink() { return {}; }

enum modifier {
  rz = 1,
  rp = 2,
  rm = 3,  // as hipify::rounding; .rn is the default
  ftz = 1 << 2,
  sat = 1 << 3,
  nan_wins = 1 << 4,
  relu = 1 << 5,
  clamp = 1 << 6,
  shiftamt = 1 << 7,
  relaxed = 1 << 8,
  acquire = 1 << 9,
  release = 1 << 10,
  acq_rel = acquire | release,
  cta = 1 << 11,
  gpu = 1 << 12,
  sys = 1 << 13,
  satfinite = 1 << 14,
  rna = 1 << 15,
};

struct modifiers {
  int all;

  HIPIFY_HOST_DEVICE modifiers(int first = 0, int second = 0, int third = 0) : all(first | second | third) {}
  HIPIFY_HOST_DEVICE bool has(int any) const { return all & any; }
  HIPIFY_HOST_DEVICE rounding mode() const { return rounding(all & 3); }
};

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> mov(reg<Value> source) {
  return source;
}

template <class Value>
HIPIFY_HOST_DEVICE reg<Value> selp(reg<Value> chosen, reg<Value> otherwise, bool choose) {
  return choose ? chosen : otherwise;
}

// mov from a vector, lowest part first.
template <class Value, class... Parts>
HIPIFY_HOST_DEVICE reg<Value> pack(Parts... parts) {
  using Part = detail::unsigned_of<sizeof(Value) / sizeof...(Parts)>;
  const Part list[] = {reg<Part>(parts).value...};
  return detail::same_bits<Value>(list);
}

// mov to a vector, lowest part first.
template <class Value, class... Parts>
HIPIFY_HOST_DEVICE void unpack(reg<Value> source, Parts&&... parts) {
  using Part = detail::unsigned_of<sizeof(Value) / sizeof...(Parts)>;
  const unsigned long long bits = detail::same_bits<detail::unsigned_of<sizeof(Value)>>(source.value);
  unsigned index = 0;
  const int in_order[] = {(parts = reg<Part>(bits >> 8 * sizeof(Part) * index++), 0)...};
  static_cast<void>(in_order);
}

// A cache policy is a hint that changes no value.
template <class... Operands>
HIPIFY_HOST_DEVICE reg<unsigned long long> make_cache_policy(Operands...) {
  return {};
}

#ifdef __HIPCC__
// Returns the linear index of the calling thread in its block.
__device__ inline unsigned get_thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
#endif

// Sums of detail::outcome.
enum comparison { lt = 1, eq, le, gt, ne, ge, ordered, unordered, ltu, equ, leu, gtu, neu, geu };

template <class Value>
HIPIFY_HOST_DEVICE bool setp(reg<Value> lhs, comparison test, reg<Value> rhs) {
  return detail::holds(test, lhs.value, rhs.value);
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
