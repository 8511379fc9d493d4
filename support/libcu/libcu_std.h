// libcu++'s cuda::std, by way of the host's standard library.
//
// A HIP compiler lets device code call any constexpr function, which covers most of what libcu++ offers.
// The additions are what libcu++ has in C++14, and the standard library only in C++20 or not as constexpr.
#ifndef HIPIFY_LIBCU_STD_H
#define HIPIFY_LIBCU_STD_H

#include <hip/hip_runtime.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/functional>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/cassert>
#include <cuda/std/cfloat>
#include <cuda/std/chrono>
#include <cuda/std/climits>
#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda/std/concepts>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/cstdlib>
#include <cuda/std/functional>
#include <cuda/std/initializer_list>
#include <cuda/std/iterator>
#include <cuda/std/limits>
#include <cuda/std/numeric>
#include <cuda/std/optional>
#include <cuda/std/ratio>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <cuda/std/variant>
#include <cuda/std/version>
#else
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <ratio>
#include <tuple>
#include <type_traits>
#include <utility>

#if defined(__HIPCC__) && __cplusplus < 202002L
// Device overloads, which argument-dependent lookup finds only in the namespace of `array`.
namespace std {
template <class Value, size_t Size>
__device__ bool operator==(const array<Value, Size>& lhs, const array<Value, Size>& rhs) {
  for (size_t index = 0; index < Size; ++index) {
    if (!(lhs[index] == rhs[index])) return false;
  }
  return true;
}
template <class Value, size_t Size>
__device__ bool operator!=(const array<Value, Size>& lhs, const array<Value, Size>& rhs) {
  return !(lhs == rhs);
}
template <class Value, size_t Size>
__device__ bool operator<(const array<Value, Size>& lhs, const array<Value, Size>& rhs) {
  for (size_t index = 0; index < Size; ++index) {
    if (lhs[index] < rhs[index]) return true;
    if (rhs[index] < lhs[index]) return false;
  }
  return false;
}
}  // namespace std
#endif

namespace cuda {
namespace std {
using namespace ::std;

#if __cplusplus < 202002L
struct identity {
  using is_transparent = void;
  template <class Value> constexpr Value&& operator()(Value&& item) const noexcept { return static_cast<Value&&>(item); }
};

template <class Value> struct type_identity { using type = Value; };
template <class Value> using type_identity_t = Value;
template <class Value> using remove_cvref = ::std::remove_cv<typename ::std::remove_reference<Value>::type>;
template <class Value> using remove_cvref_t = typename remove_cvref<Value>::type;

template <class Value> constexpr void swap(Value& lhs, Value& rhs) {
  Value kept = ::std::move(lhs);
  lhs = ::std::move(rhs);
  rhs = ::std::move(kept);
}

template <class Value, class Next = Value> constexpr Value exchange(Value& item, Next&& next) {
  Value kept = ::std::move(item);
  item = ::std::forward<Next>(next);
  return kept;
}
#endif

}  // namespace std

// Like fmax and fmin, the functors below return the operand that is not NaN.
namespace hipify_detail {
template <class Value> constexpr auto is_nan(const Value& item, int) -> decltype(bool(item != item)) { return item != item; }
template <class Value> constexpr bool is_nan(const Value&, long) { return false; }
}  // namespace hipify_detail

template <class Value = void> struct maximum {
  constexpr Value operator()(const Value& lhs, const Value& rhs) const {
    return lhs < rhs || hipify_detail::is_nan(lhs, 0) ? rhs : lhs;
  }
};
template <> struct maximum<void> {
  template <class Left, class Right> constexpr auto operator()(const Left& lhs, const Right& rhs) const {
    return maximum<typename ::std::common_type<Left, Right>::type>()(lhs, rhs);
  }
};

template <class Value = void> struct minimum {
  constexpr Value operator()(const Value& lhs, const Value& rhs) const {
    return lhs < rhs || hipify_detail::is_nan(rhs, 0) ? lhs : rhs;
  }
};
template <> struct minimum<void> {
  template <class Left, class Right> constexpr auto operator()(const Left& lhs, const Right& rhs) const {
    return minimum<typename ::std::common_type<Left, Right>::type>()(lhs, rhs);
  }
};

// A HIP compiler can see the return type of a device lambda without help.
template <class Result, class Function> constexpr auto proclaim_return_type(Function&& function) {
  return ::std::forward<Function>(function);
}
}  // namespace cuda
#endif

#endif
