// Loads and stores with a cache hint: __ldcs, __stcg and their kin.
//
// Programs use the hints that bypass L1 to see what other blocks write, so those are atomic accesses.
// All are templates, so that a project's own overload wins; the parentheses keep its macros out.
#ifndef HIPIFY_CACHE_HINTS_H
#define HIPIFY_CACHE_HINTS_H

#include "scoped_atomic.h"

#ifdef __HIPCC__
#ifdef __HIP_PLATFORM_NVIDIA__

namespace hipify {
template <class Value> __device__ inline Value ldcg(const Value* address) { return __ldcg(address); }
}

#else

struct __hip_bfloat16;
struct __hip_bfloat162;
namespace c10 {
struct BFloat16;
struct Half;
}  // namespace c10

namespace hipify {
namespace cache {
using atomics::Operand;
using atomics::Scope;

// A value as the widest words that an atomic access can move.
template <class Value> struct Words {
  using Word = atomics::Word<char[alignof(Value)]>;
  Word parts[sizeof(Value) / sizeof(Word)];
};

template <class Value> __device__ inline Value load_coherent(const Value* address, Scope scope) {
  Words<Value> words;
  auto source = reinterpret_cast<const typename Words<Value>::Word*>(address);
  for (auto& part : words.parts) part = atomics::load(source++, __ATOMIC_RELAXED, scope);
  return atomics::same_bits<Value>(words);
}

template <class Value> __device__ inline void store_coherent(Value* address, Value item, Scope scope) {
  auto target = reinterpret_cast<typename Words<Value>::Word*>(address);
  for (auto part : atomics::same_bits<Words<Value>>(item).parts) atomics::store(target++, part, __ATOMIC_RELAXED, scope);
}

// The streaming built-ins take no structs. A vector of bytes may alias anything.
template <class Value> struct Stream {
  typedef unsigned char Bytes __attribute__((ext_vector_type(sizeof(Value)), aligned(alignof(Value))));

  static __device__ Value load(const Value* address) {
    return atomics::same_bits<Value>(__builtin_nontemporal_load(reinterpret_cast<const Bytes*>(address)));
  }
  static __device__ void store(Value* address, Value item) {
    __builtin_nontemporal_store(atomics::same_bits<Bytes>(item), reinterpret_cast<Bytes*>(address));
  }
};
}  // namespace cache

// HIP has a __ldcg for halves that may read a stale L1 line, so this one has a name of its own.
template <class Value> __device__ inline Value ldcg(const Value* address) {
  return cache::load_coherent(address, cache::Scope::device);
}
}  // namespace hipify

template <class Value> __device__ inline Value(__ldca)(const Value* address) { return *address; }
template <class Value> __device__ inline Value(__ldcs)(const Value* address) {
  return hipify::cache::Stream<Value>::load(address);
}
template <class Value> __device__ inline Value(__ldlu)(const Value* address) {
  return hipify::cache::Stream<Value>::load(address);
}
template <class Value> __device__ inline Value(__ldcv)(const Value* address) {
  return hipify::cache::load_coherent(address, hipify::cache::Scope::system);
}

// HIP's __ldg covers every other type.
template <class Value, typename std::enable_if<std::is_same<Value, __hip_bfloat16>::value ||
                                                   std::is_same<Value, __hip_bfloat162>::value ||
                                                   std::is_same<Value, c10::BFloat16>::value ||
                                                   std::is_same<Value, c10::Half>::value, int>::type = 0>
__device__ inline Value(__ldg)(const Value* address) {
  return *address;
}

template <class Value> __device__ inline void(__stwb)(Value* address, hipify::cache::Operand<Value> item) {
  *address = item;
}
template <class Value> __device__ inline void(__stcs)(Value* address, hipify::cache::Operand<Value> item) {
  hipify::cache::Stream<Value>::store(address, item);
}
template <class Value> __device__ inline void(__stcg)(Value* address, hipify::cache::Operand<Value> item) {
  hipify::cache::store_coherent(address, item, hipify::cache::Scope::device);
}
template <class Value> __device__ inline void(__stwt)(Value* address, hipify::cache::Operand<Value> item) {
  hipify::cache::store_coherent(address, item, hipify::cache::Scope::system);
}

#endif
#endif  // __HIPCC__

#endif
