// The integer functions of <cuda/cmath>.
#ifndef HIPIFY_LIBCU_MATH_H
#define HIPIFY_LIBCU_MATH_H

#include "libcu_integer.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/cmath>
#else
namespace cuda {

// The operands are not negative. The quotient does not overflow for the largest dividend.
template <class Dividend, class Divisor> constexpr auto ceil_div(Dividend dividend, Divisor divisor) noexcept {
  using Result = typename ::std::conditional<::std::is_same<Dividend, Divisor>::value && !::std::is_enum<Dividend>::value,
                                             Dividend, decltype(dividend / divisor)>::type;
  return static_cast<Result>(dividend / divisor + (dividend % divisor != 0));
}

template <class Value, class Base> constexpr auto round_up(Value value, Base base) noexcept {
  return ceil_div(value, base) * base;
}

template <class Value, class Base> constexpr auto round_down(Value value, Base base) noexcept {
  return value / base * base;
}

}  // namespace cuda
#endif

#endif
