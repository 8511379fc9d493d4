// <cuda/atomic> and <cuda/std/atomic>: atomic, atomic_ref and fences, with CUDA's thread scopes.
#ifndef HIPIFY_LIBCU_ATOMIC_H
#define HIPIFY_LIBCU_ATOMIC_H

#include "libcu_std.h"
#include "scoped_atomic.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/atomic>
#else
#include <atomic>

namespace hipify {
namespace atomics {

// The operations that atomic and atomic_ref share. Storage is the value itself, or a reference to it.
template <class Value, class Storage, Scope Reach> class Operations {
  using Order = std::memory_order;
  using Step = typename std::conditional<std::is_pointer<Value>::value, std::ptrdiff_t, Value>::type;

 public:
  using value_type = Value;
  static constexpr bool is_always_lock_free = true;

  Operations() = default;
  constexpr Operations(Storage place) : place_(place) {}

  __host__ __device__ bool is_lock_free() const { return true; }
  __host__ __device__ Value load(Order order = std::memory_order_seq_cst) const {
    return atomics::load(address(), int(order), Reach);
  }
  __host__ __device__ operator Value() const { return load(); }

#define HIPIFY_OPERATION(function, Argument)                                                       \
  __host__ __device__ auto function(Argument item, Order order = std::memory_order_seq_cst) const { \
    return atomics::function(address(), item, int(order), Reach);                                  \
  }
#define HIPIFY_ASSIGNMENT(function, sign)                                                          \
  HIPIFY_OPERATION(function, Step)                                                                 \
  __host__ __device__ Value operator sign##=(Step item) const { return function(item) sign item; }
#define HIPIFY_COMPARE_EXCHANGE(function)                                                          \
  __host__ __device__ bool function(Value& expected, Value desired, Order success, Order failure) const { \
    return compare_exchange(address(), expected, desired, int(success), int(failure), Reach);      \
  }                                                                                                \
  __host__ __device__ bool function(Value& expected, Value desired, Order order = std::memory_order_seq_cst) const { \
    return function(expected, desired, order, Order(failure_order(int(order))));                   \
  }
  HIPIFY_OPERATION(store, Value)
  HIPIFY_OPERATION(exchange, Value)
  HIPIFY_OPERATION(fetch_min, Value)
  HIPIFY_OPERATION(fetch_max, Value)
  HIPIFY_ASSIGNMENT(fetch_add, +)
  HIPIFY_ASSIGNMENT(fetch_sub, -)
  HIPIFY_ASSIGNMENT(fetch_and, &)
  HIPIFY_ASSIGNMENT(fetch_or, |)
  HIPIFY_ASSIGNMENT(fetch_xor, ^)
  HIPIFY_COMPARE_EXCHANGE(compare_exchange_strong)
  HIPIFY_COMPARE_EXCHANGE(compare_exchange_weak)
#undef HIPIFY_OPERATION
#undef HIPIFY_ASSIGNMENT
#undef HIPIFY_COMPARE_EXCHANGE

  __host__ __device__ Value operator++() const { return *this += 1; }
  __host__ __device__ Value operator--() const { return *this -= 1; }
  __host__ __device__ Value operator++(int) const { return fetch_add(1); }
  __host__ __device__ Value operator--(int) const { return fetch_sub(1); }

  // Waiters poll, so no notification is needed.
  __host__ __device__ void wait(Value stale, Order order = std::memory_order_seq_cst) const {
    while (same_bits<Word<Value>>(load(order)) == same_bits<Word<Value>>(stale)) back_off();
  }
  __host__ __device__ void notify_one() const {}
  __host__ __device__ void notify_all() const {}

 private:
  __host__ __device__ Value* address() const { return const_cast<Value*>(&place_); }

  alignas(std::is_reference<Storage>::value ? alignof(Value*) : sizeof(Value)) Storage place_;
};

// As in libcu++, a value that no instruction can update is guarded by a lock of its own.
template <class Value, Scope Reach> class LockedOperations {
  using Order = std::memory_order;

 public:
  using value_type = Value;
  static constexpr bool is_always_lock_free = false;

  LockedOperations() = default;
  constexpr LockedOperations(Value item) : value_(item) {}

  __host__ __device__ bool is_lock_free() const { return false; }
  __host__ __device__ Value load(Order = std::memory_order_seq_cst) const {
    return access([](Value&) {});
  }
  __host__ __device__ operator Value() const { return load(); }
  __host__ __device__ void store(Value item, Order = std::memory_order_seq_cst) const { exchange(item); }
  __host__ __device__ Value exchange(Value item, Order = std::memory_order_seq_cst) const {
    return access([&](Value& stored) { stored = item; });
  }
  template <class... Orders>
  __host__ __device__ bool compare_exchange_strong(Value& expected, Value desired, Orders...) const {
    bool is_equal = true;
    expected = access([&](Value& stored) {
      const auto* left = reinterpret_cast<const unsigned char*>(&stored);
      const auto* right = reinterpret_cast<const unsigned char*>(&expected);
      for (size_t index = 0; index < sizeof(Value); ++index) is_equal &= left[index] == right[index];
      if (is_equal) stored = desired;
    });
    return is_equal;
  }
  template <class... Orders>
  __host__ __device__ bool compare_exchange_weak(Value& expected, Value desired, Orders...) const {
    return compare_exchange_strong(expected, desired);
  }

 private:
  // Calls `update` under the lock, and returns the previous value. The vote keeps the critical section inside the
  // loop, where the lane that has the lock does not wait for the other lanes of its wavefront.
  template <class Update> __host__ __device__ Value access(Update update) const {
    alignas(Value) unsigned char previous[sizeof(Value)];
    bool is_pending = true;
#ifdef __HIP_DEVICE_COMPILE__
    while (__ballot(is_pending) != 0) {
#else
    while (is_pending) {
#endif
      if (is_pending && atomics::exchange(&lock_, 1, __ATOMIC_SEQ_CST, Reach) == 0) {
        __builtin_memcpy(previous, &value_, sizeof(Value));
        update(value_);
        atomics::store(&lock_, 0, __ATOMIC_SEQ_CST, Reach);
        is_pending = false;
      }
    }
    return *reinterpret_cast<const Value*>(previous);
  }

  mutable Value value_;
  mutable int lock_ = 0;
};

template <class Value, Scope Reach>
using OwningOperations = typename std::conditional<sizeof(Value) == sizeof(Word<Value>), Operations<Value, Value, Reach>,
                                                   LockedOperations<Value, Reach>>::type;

}  // namespace atomics
}  // namespace hipify

namespace cuda {

enum thread_scope {
  thread_scope_system = int(hipify::atomics::Scope::system),
  thread_scope_device = int(hipify::atomics::Scope::device),
  thread_scope_block = int(hipify::atomics::Scope::block),
  thread_scope_thread = int(hipify::atomics::Scope::thread)
};

using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

template <class Value, thread_scope Reach = thread_scope_system>
struct atomic : hipify::atomics::OwningOperations<Value, hipify::atomics::Scope(Reach)> {
  atomic() = default;
  constexpr atomic(Value item) : hipify::atomics::OwningOperations<Value, hipify::atomics::Scope(Reach)>(item) {}
  atomic(const atomic&) = delete;
  __host__ __device__ Value operator=(Value item) { return this->store(item), item; }
};

template <class Value, thread_scope Reach = thread_scope_system>
struct atomic_ref : hipify::atomics::Operations<Value, Value&, hipify::atomics::Scope(Reach)> {
  static constexpr size_t required_alignment = sizeof(Value);
  constexpr explicit atomic_ref(Value& target) : atomic_ref::Operations(target) {}
  __host__ __device__ Value operator=(Value item) const { return this->store(item), item; }
};

__host__ __device__ inline void atomic_thread_fence(memory_order order, thread_scope reach = thread_scope_system) {
  hipify::atomics::fence(int(order), hipify::atomics::Scope(reach));
}

namespace std {
template <class Value> using atomic = ::cuda::atomic<Value>;
template <class Value> using atomic_ref = ::cuda::atomic_ref<Value>;
using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_ullong = atomic<unsigned long long>;
using ::cuda::atomic_thread_fence;
}  // namespace std

}  // namespace cuda
#endif

#endif
