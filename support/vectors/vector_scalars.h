// Forwards `z + 1` to a user-defined operator+(float2, float). HIP's template needs no conversion, so overload
// resolution would select it and add 1 to both components.
#ifndef HIPIFY_VECTOR_SCALARS_H
#define HIPIFY_VECTOR_SCALARS_H

#include "own_overloads.h"

#include <hip/hip_runtime.h>
#include <type_traits>

#ifdef __HIP_PLATFORM_NVIDIA__
#define HIPIFY_SCALAR_RIGHT(op, Vector, Scalar)
#define HIPIFY_SCALAR_LEFT(op, Vector, Scalar)
#else

#define HIPIFY_FOR_OTHER_SCALAR(Scalar)                                                                  \
  template <class Other, typename std::enable_if<std::is_arithmetic<Other>::value &&                     \
                                                 !std::is_same<Other, Scalar>::value, int>::type = 0>    \
  __host__ __device__ inline decltype(auto)

#define HIPIFY_SCALAR_RIGHT(op, Vector, Scalar)                                                          \
  HIPIFY_FOR_OTHER_SCALAR(Scalar) operator op(Vector operand, Other number) HIPIFY_OWN_OVERLOAD {        \
    return operand op static_cast<typename std::conditional<true, Scalar, Other>::type>(number);         \
  }

#define HIPIFY_SCALAR_LEFT(op, Vector, Scalar)                                                           \
  HIPIFY_FOR_OTHER_SCALAR(Scalar) operator op(Other number, Vector operand) HIPIFY_OWN_OVERLOAD {        \
    return static_cast<typename std::conditional<true, Scalar, Other>::type>(number) op operand;         \
  }

#endif
#endif
