// CUDA's overloads of min and max. HIP's host code has only the int pair, which truncates other
// types, and its device code turns mixed integers into double.
#ifndef HIPIFY_MIN_MAX_H
#define HIPIFY_MIN_MAX_H
#ifdef __HIP__

#include <hip/hip_runtime.h>
#include <type_traits>

namespace hipify {

struct fallback;

namespace detail {

// Defined for two different integer types of which one is narrower than int and neither is wider.
template <class Left, class Right>
using promoted_pair =
    typename std::enable_if<std::is_integral<Left>::value && std::is_integral<Right>::value &&
                                !std::is_same<Left, Right>::value && sizeof(Left) + sizeof(Right) < 2 * sizeof(int),
                            std::common_type<Left, Right, int>>::type::type;

}  // namespace detail
}  // namespace hipify

// These are templates so that a plain function of the project's wins. Their parameters are fixed,
// so they win over std::min and other general templates, as CUDA's functions do.
#define HIPIFY_PAIR(Result, Left, Right, least, most)              \
  template <hipify::fallback* = nullptr>                           \
  __host__ __device__ constexpr Result(min)(Left lhs, Right rhs) { \
    return least;                                                  \
  }                                                                \
  template <hipify::fallback* = nullptr>                           \
  __host__ __device__ constexpr Result(max)(Left lhs, Right rhs) { \
    return most;                                                   \
  }
#define HIPIFY_INTEGERS(Result, Left, Right)                                                        \
  HIPIFY_PAIR(Result, Left, Right, static_cast<Result>(lhs) < static_cast<Result>(rhs) ? lhs : rhs, \
              static_cast<Result>(lhs) < static_cast<Result>(rhs) ? rhs : lhs)

HIPIFY_INTEGERS(unsigned, unsigned, unsigned)
HIPIFY_INTEGERS(unsigned, int, unsigned)
HIPIFY_INTEGERS(unsigned, unsigned, int)
HIPIFY_INTEGERS(long, long, long)
HIPIFY_INTEGERS(unsigned long, unsigned long, unsigned long)
HIPIFY_INTEGERS(unsigned long, long, unsigned long)
HIPIFY_INTEGERS(unsigned long, unsigned long, long)
HIPIFY_INTEGERS(long long, long long, long long)
HIPIFY_INTEGERS(unsigned long long, unsigned long long, unsigned long long)
HIPIFY_INTEGERS(unsigned long long, long long, unsigned long long)
HIPIFY_INTEGERS(unsigned long long, unsigned long long, long long)
HIPIFY_PAIR(float, float, float, __builtin_fminf(lhs, rhs), __builtin_fmaxf(lhs, rhs))
HIPIFY_PAIR(double, double, double, __builtin_fmin(lhs, rhs), __builtin_fmax(lhs, rhs))
HIPIFY_PAIR(double, float, double, __builtin_fmin(lhs, rhs), __builtin_fmax(lhs, rhs))
HIPIFY_PAIR(double, double, float, __builtin_fmin(lhs, rhs), __builtin_fmax(lhs, rhs))

#undef HIPIFY_INTEGERS
#undef HIPIFY_PAIR

// CUDA promotes a char or a short. The attribute wins the tie with HIP's template, which gives double.
template <class Left, class Right, class Result = hipify::detail::promoted_pair<Left, Right>>
__device__ constexpr Result(min)(Left lhs, Right rhs) __attribute__((enable_if(true, ""))) {
  return Result(lhs) < Result(rhs) ? Result(lhs) : Result(rhs);
}
template <class Left, class Right, class Result = hipify::detail::promoted_pair<Left, Right>>
__device__ constexpr Result(max)(Left lhs, Right rhs) __attribute__((enable_if(true, ""))) {
  return Result(lhs) < Result(rhs) ? Result(rhs) : Result(lhs);
}

#endif
#endif
