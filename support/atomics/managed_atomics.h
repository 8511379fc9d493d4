// Integer atomics on managed memory, which may stay on the host. PCIe has only addition, exchange and
// compare-and-swap, and an AMD GPU drops any other atomic operation on host memory.
#ifndef HIPIFY_MANAGED_ATOMICS_H
#define HIPIFY_MANAGED_ATOMICS_H

#include "scoped_atomic.h"

#ifdef __HIPCC__
namespace hipify {
namespace managed {

#ifdef __HIP_PLATFORM_NVIDIA__
#define HIPIFY_MANAGED_ATOMIC(function, result) using ::function;
#else
#define HIPIFY_MANAGED_ATOMIC(function, result)                                                            \
  template <class Value> __device__ inline Value function(Value* address, atomics::Operand<Value> item) {  \
    const auto combine = [item](Value seen) -> Value { return result; };                                   \
    return atomics::update(address, combine, __ATOMIC_RELAXED, atomics::Scope::device);                    \
  }
#endif
HIPIFY_MANAGED_ATOMIC(atomicMin, item < seen ? item : seen)
HIPIFY_MANAGED_ATOMIC(atomicMax, seen < item ? item : seen)
HIPIFY_MANAGED_ATOMIC(atomicAnd, seen & item)
HIPIFY_MANAGED_ATOMIC(atomicOr, seen | item)
HIPIFY_MANAGED_ATOMIC(atomicXor, seen ^ item)
HIPIFY_MANAGED_ATOMIC(atomicInc, seen >= item ? 0 : seen + 1)
HIPIFY_MANAGED_ATOMIC(atomicDec, seen == 0 || seen > item ? item : seen - 1)
#undef HIPIFY_MANAGED_ATOMIC

}  // namespace managed
}  // namespace hipify
#endif

#endif
