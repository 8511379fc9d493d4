// The __nv_atomic_* built-in functions of CUDA 12.8.
#ifndef HIPIFY_NV_ATOMIC_H
#define HIPIFY_NV_ATOMIC_H

#include "scoped_atomic.h"

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD = int(hipify::atomics::Scope::thread),
  __NV_THREAD_SCOPE_BLOCK = int(hipify::atomics::Scope::block),
  __NV_THREAD_SCOPE_CLUSTER = int(hipify::atomics::Scope::device),
  __NV_THREAD_SCOPE_DEVICE = int(hipify::atomics::Scope::device),
  __NV_THREAD_SCOPE_SYSTEM = int(hipify::atomics::Scope::system)
};

template <class Value>
__device__ inline auto __nv_atomic_load_n(const Value* address, int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return hipify::atomics::load(address, order, hipify::atomics::Scope(scope));
}

template <class Value>
__device__ inline bool __nv_atomic_compare_exchange_n(Value* address, hipify::atomics::Operand<Value>* expected,
                                                      hipify::atomics::Operand<Value> desired, bool /* weak */,
                                                      int success, int failure, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return hipify::atomics::compare_exchange(address, *expected, desired, success, failure, hipify::atomics::Scope(scope));
}

__device__ inline void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  hipify::atomics::fence(order, hipify::atomics::Scope(scope));
}

#define HIPIFY_NV_ATOMIC(function, operation)                                                           \
  template <class Value>                                                                                \
  __device__ inline auto function(Value* address, hipify::atomics::Operand<Value> item, int order,      \
                                  int scope = __NV_THREAD_SCOPE_SYSTEM) {                               \
    return hipify::atomics::operation(address, item, order, hipify::atomics::Scope(scope));             \
  }
HIPIFY_NV_ATOMIC(__nv_atomic_store_n, store)
HIPIFY_NV_ATOMIC(__nv_atomic_exchange_n, exchange)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_add, fetch_add)
HIPIFY_NV_ATOMIC(__nv_atomic_add, fetch_add)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_sub, fetch_sub)
HIPIFY_NV_ATOMIC(__nv_atomic_sub, fetch_sub)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_and, fetch_and)
HIPIFY_NV_ATOMIC(__nv_atomic_and, fetch_and)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_or, fetch_or)
HIPIFY_NV_ATOMIC(__nv_atomic_or, fetch_or)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_xor, fetch_xor)
HIPIFY_NV_ATOMIC(__nv_atomic_xor, fetch_xor)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_min, fetch_min)
HIPIFY_NV_ATOMIC(__nv_atomic_min, fetch_min)
HIPIFY_NV_ATOMIC(__nv_atomic_fetch_max, fetch_max)
HIPIFY_NV_ATOMIC(__nv_atomic_max, fetch_max)
#undef HIPIFY_NV_ATOMIC

#endif

#endif
