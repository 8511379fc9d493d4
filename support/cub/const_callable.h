// Gives a functor the const call operator that hipCUB's device-wide algorithms need.
#ifndef HIPIFY_CONST_CALLABLE_H
#define HIPIFY_CONST_CALLABLE_H

#include <hip/hip_runtime.h>

namespace hipify {

template <class Functor> struct ConstCallable {
  mutable Functor functor;
  template <class... Arguments>
  __host__ __device__ auto operator()(Arguments&&... arguments) const
      -> decltype(functor(static_cast<Arguments&&>(arguments)...)) {
    return functor(static_cast<Arguments&&>(arguments)...);
  }
};

template <class Functor> __host__ __device__ inline ConstCallable<Functor> const_callable(Functor functor) {
  return {functor};
}

}  // namespace hipify

#endif
