// Atomic access to any value of 1, 2, 4 or 8 bytes, with a memory order and a scope.
// Other support headers build on this; programs do not call it.
#ifndef HIPIFY_SCOPED_ATOMIC_H
#define HIPIFY_SCOPED_ATOMIC_H

#include <hip/hip_runtime.h>
#include <type_traits>

#ifndef __HIP_PLATFORM_NVIDIA__

#ifdef __HIP_DEVICE_COMPILE__
#define HIPIFY_ATOMIC(on_device, on_host, order, scope, ...) \
  __hip_atomic_##on_device(__VA_ARGS__, Fences(order, scope).get_access_order(), static_cast<int>(scope))
#else
#define HIPIFY_ATOMIC(on_device, on_host, order, scope, ...) \
  (static_cast<void>(scope), __atomic_##on_host(__VA_ARGS__, order))
#endif

namespace hipify {
namespace atomics {

// The numbers are those of __HIP_MEMORY_SCOPE_*.
enum class Scope { thread = 1, block = 3, device = 4, system = 5 };

// A parameter of this type takes no part in deduction, so its argument is converted as by CUDA's overloads.
template <class Value> using Operand = typename std::remove_cv<Value>::type;

template <class Value>
using Word = typename std::conditional<
    sizeof(Value) <= 2, typename std::conditional<sizeof(Value) == 1, unsigned char, unsigned short>::type,
    typename std::conditional<sizeof(Value) == 4, unsigned, unsigned long long>::type>::type;

template <class Target, class Source> __host__ __device__ inline Target same_bits(const Source& source) {
  static_assert(sizeof(Target) == sizeof(Source), "an atomic value has 1, 2, 4 or 8 bytes");
  Target target;
  __builtin_memcpy(static_cast<void*>(&target), &source, sizeof(Target));
  return target;
}

template <class Value> __host__ __device__ inline Word<Value>* word_at(const Value* address) {
  return reinterpret_cast<Word<Value>*>(const_cast<Operand<Value>*>(address));
}

#ifdef __HIP_DEVICE_COMPILE__
// The built-in function takes only literals.
#define HIPIFY_FENCE(function, order)                                      \
  __device__ __forceinline__ void function(Scope scope) {                  \
    if (scope == Scope::block) __builtin_amdgcn_fence(order, "workgroup"); \
    if (scope == Scope::device) __builtin_amdgcn_fence(order, "agent");    \
    if (scope == Scope::system) __builtin_amdgcn_fence(order, "");         \
  }
HIPIFY_FENCE(emit_release_fence, __ATOMIC_RELEASE)
HIPIFY_FENCE(emit_acquire_fence, __ATOMIC_ACQUIRE)
HIPIFY_FENCE(emit_full_fence, __ATOMIC_SEQ_CST)
#undef HIPIFY_FENCE

// Surrounds one access with the fences of its memory order. Clang 19 lets an acquire or release access order only its
// own address space, while a fence orders shared and global memory.
class Fences {
 public:
  __device__ __forceinline__ Fences(int order, Scope scope) : order_(order), scope_(scope) {
    if (order == __ATOMIC_RELEASE || order == __ATOMIC_ACQ_REL) emit_release_fence(scope);
  }
  __device__ __forceinline__ ~Fences() {
    if (order_ == __ATOMIC_CONSUME || order_ == __ATOMIC_ACQUIRE || order_ == __ATOMIC_ACQ_REL)
      emit_acquire_fence(scope_);
  }
  __device__ __forceinline__ int get_access_order() const {
    return order_ == __ATOMIC_SEQ_CST ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED;
  }

 private:
  int order_;
  Scope scope_;
};
#endif

template <class Value> __host__ __device__ inline Operand<Value> load(const Value* address, int order, Scope scope) {
  return same_bits<Operand<Value>>(HIPIFY_ATOMIC(load, load_n, order, scope, word_at(address)));
}

template <class Value>
__host__ __device__ inline void store(Value* address, Operand<Value> item, int order, Scope scope) {
  HIPIFY_ATOMIC(store, store_n, order, scope, word_at(address), same_bits<Word<Value>>(item));
}

template <class Value>
__host__ __device__ inline Operand<Value> exchange(Value* address, Operand<Value> item, int order, Scope scope) {
  const auto word = same_bits<Word<Value>>(item);
  return same_bits<Operand<Value>>(HIPIFY_ATOMIC(exchange, exchange_n, order, scope, word_at(address), word));
}

// The strongest order that a compare-and-swap of this order may have when it fails.
constexpr int failure_order(int order) {
  return order == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE : order == __ATOMIC_RELEASE ? __ATOMIC_RELAXED : order;
}

template <class Value>
__host__ __device__ inline bool compare_exchange(Value* address, Operand<Value>& expected, Operand<Value> desired,
                                                 int success, int failure, Scope scope) {
  auto seen = same_bits<Word<Value>>(expected);
  const auto word = same_bits<Word<Value>>(desired);
#ifdef __HIP_DEVICE_COMPILE__
  // The failure order may add an acquire to the success order, or make it sequentially consistent.
  const bool adds_acquire = success == __ATOMIC_RELEASE && failure != __ATOMIC_RELAXED && failure != __ATOMIC_SEQ_CST;
  const Fences fences(adds_acquire ? __ATOMIC_ACQ_REL : success < failure ? failure : success, scope);
  const int order = fences.get_access_order();
  const bool swapped =
      __hip_atomic_compare_exchange_strong(word_at(address), &seen, word, order, order, static_cast<int>(scope));
#else
  static_cast<void>(scope);
  const bool swapped = __atomic_compare_exchange_n(word_at(address), &seen, word, false, success, failure);
#endif
  if (!swapped) expected = same_bits<Operand<Value>>(seen);
  return swapped;
}

// Replaces the value with change(value), and returns the old one.
template <class Value, class Change>
__host__ __device__ inline Operand<Value> update(Value* address, Change change, int order, Scope scope) {
  Operand<Value> seen = load(address, __ATOMIC_RELAXED, scope);
  while (!compare_exchange(address, seen, change(seen), order, __ATOMIC_RELAXED, scope)) {
  }
  return seen;
}

// Integers have an instruction for these; other values take a compare-and-swap loop.
#define HIPIFY_FETCH(function, sign)                                                                        \
  template <class Value, typename std::enable_if<std::is_integral<Value>::value, int>::type = 0>            \
  __host__ __device__ inline Operand<Value> function(Value* address, Operand<Value> item, int order, Scope scope) { \
    return HIPIFY_ATOMIC(function, function, order, scope, address, item);                                  \
  }                                                                                                         \
  template <class Value, class Step, typename std::enable_if<!std::is_integral<Value>::value, int>::type = 0> \
  __host__ __device__ inline Operand<Value> function(Value* address, Step step, int order, Scope scope) {   \
    return update(address, [step](Operand<Value> seen) { return seen sign step; }, order, scope);           \
  }
HIPIFY_FETCH(fetch_add, +)
HIPIFY_FETCH(fetch_sub, -)
HIPIFY_FETCH(fetch_and, &)
HIPIFY_FETCH(fetch_or, |)
HIPIFY_FETCH(fetch_xor, ^)
#undef HIPIFY_FETCH

#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
// Shared memory has an instruction for this. The test is resolved at compile time where the address space is known.
__device__ inline float fetch_add(float* address, float step, int order, Scope scope) {
  if (!__builtin_amdgcn_is_shared(address)) return fetch_add<float, float>(address, step, order, scope);
  return HIPIFY_ATOMIC(fetch_add, fetch_add, order, scope, (__attribute__((address_space(3))) float*)address, step);
}
#endif

#define HIPIFY_FETCH_EXTREME(function, is_replaced)                                                                  \
  template <class Value, typename std::enable_if<!has_native_extremes<Value>::value, int>::type = 0>                 \
  __host__ __device__ inline Operand<Value> function(Value* address, Operand<Value> item, int order, Scope scope) {  \
    return update(address, [item](Operand<Value> seen) { return is_replaced ? item : seen; }, order, scope);         \
  }                                                                                                                  \
  template <class Value, typename std::enable_if<has_native_extremes<Value>::value, int>::type = 0>                  \
  __host__ __device__ inline Operand<Value> function(Value* address, Operand<Value> item, int order, Scope scope) {  \
    return HIPIFY_ATOMIC(function, function, order, scope, address, item);                                           \
  }
// On other GPUs these instructions have no effect on host memory behind PCIe.
#if defined(__gfx942__) || defined(__gfx950__)
template <class Value> using has_native_extremes = std::is_integral<Value>;
#else
template <class Value> using has_native_extremes = std::integral_constant<bool, sizeof(Value) == 0>;
#endif
HIPIFY_FETCH_EXTREME(fetch_min, item < seen)
HIPIFY_FETCH_EXTREME(fetch_max, seen < item)
#undef HIPIFY_FETCH_EXTREME

__host__ __device__ inline void fence(int order, Scope scope) {
#ifdef __HIP_DEVICE_COMPILE__
  if (order != __ATOMIC_RELAXED) emit_full_fence(scope);
#else
  static_cast<void>(scope);
  __atomic_thread_fence(order);
#endif
}

// Yields to other wavefronts between polls (`s_sleep 1`).
__host__ __device__ inline void back_off() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_s_sleep(1);
#endif
}

// A monotonic arrival counter. No thread takes a separate branch to release the barrier, so lanes that share a program
// counter cannot block one another.
template <Scope Reach> struct Arrivals {
  unsigned long long total;

  __host__ __device__ unsigned long long arrive(unsigned long long threads = 1) {
    return fetch_add(&total, threads, __ATOMIC_ACQ_REL, Reach);
  }
  __host__ __device__ unsigned long long so_far() const { return load(&total, __ATOMIC_ACQUIRE, Reach); }
  __host__ __device__ void wait_for(unsigned long long goal) const {
    while (so_far() < goal) back_off();
  }
};

}  // namespace atomics
}  // namespace hipify

#undef HIPIFY_ATOMIC
#endif  // __HIP_PLATFORM_NVIDIA__

#endif
