// The overloads of CUDA's atomic functions that HIP lacks: half and bfloat16 addition, 16-bit
// compare-and-swap, signed 64-bit logic, and the _block and _system forms.
//
// All are templates, so that a project's own overload, or one in a later HIP, wins.
#ifndef HIPIFY_ATOMICS_H
#define HIPIFY_ATOMICS_H

#include "scoped_atomic.h"

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)

struct __half;
struct __half2;
struct __hip_bfloat16;
struct __hip_bfloat162;

namespace hipify {
namespace atomics {
// Value, if it is one of the two types named.
template <class Value, class First, class Second = First>
using OneOf =
    typename std::enable_if<std::is_same<Value, First>::value || std::is_same<Value, Second>::value, Value>::type;

// The compiler's own type for each of HIP's, whose headers a program may include later or not at all.
template <class Value> struct Native {};
template <> struct Native<__half> { using type = _Float16; };
template <> struct Native<__half2> { typedef _Float16 type __attribute__((ext_vector_type(2))); };
template <> struct Native<__hip_bfloat16> { using type = __bf16; };
template <> struct Native<__hip_bfloat162> { typedef __bf16 type __attribute__((ext_vector_type(2))); };

template <class Number> __device__ inline Number add_halves(Number* address, Number step) {
  return fetch_add(address, step, __ATOMIC_RELAXED, Scope::device);
}

// These GPUs add pairs in one instruction, which rounds to nearest and keeps subnormal numbers.
#if defined(__gfx942__) || defined(__gfx950__)
__device__ inline Native<__half2>::type add_halves(Native<__half2>::type* address, Native<__half2>::type step) {
  return __builtin_amdgcn_flat_atomic_fadd_v2f16(address, step);
}
__device__ inline Native<__hip_bfloat162>::type add_halves(Native<__hip_bfloat162>::type* address,
                                                          Native<__hip_bfloat162>::type step) {
  typedef short Bits __attribute__((ext_vector_type(2)));
  const Bits previous = __builtin_amdgcn_flat_atomic_fadd_v2bf16(reinterpret_cast<Bits*>(address), same_bits<Bits>(step));
  return same_bits<Native<__hip_bfloat162>::type>(previous);
}
#endif
}  // namespace atomics
}  // namespace hipify

template <class Value, class Number = typename hipify::atomics::Native<Value>::type>
__device__ inline Value atomicAdd(Value* address, hipify::atomics::Operand<Value> item) {
  using namespace hipify::atomics;
  const Number step = same_bits<Number>(item);
  return same_bits<Value>(add_halves(reinterpret_cast<Number*>(address), step));
}

// As in CUDA, each element is atomic and the vector is not.
template <class Value>
__device__ inline Value atomicAdd(Value* address, hipify::atomics::OneOf<Value, float2, float4> item) {
  for (unsigned element = 0; element < sizeof(Value) / sizeof(float); ++element) {
    float& part = reinterpret_cast<float*>(&item)[element];
    part = atomicAdd(reinterpret_cast<float*>(address) + element, part);
  }
  return item;
}

template <class Value>
__device__ inline Value atomicCAS(Value* address, hipify::atomics::OneOf<Value, unsigned short> expected,
                                  hipify::atomics::Operand<Value> desired) {
  hipify::atomics::compare_exchange(address, expected, desired, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                    hipify::atomics::Scope::device);
  return expected;
}

#define HIPIFY_SIGNED_LOGIC(function)                                                                 \
  template <class Value>                                                                              \
  __device__ inline Value function(Value* address, hipify::atomics::OneOf<Value, long long> item) {   \
    return function(hipify::atomics::word_at(address), static_cast<unsigned long long>(item));        \
  }
HIPIFY_SIGNED_LOGIC(atomicAnd)
HIPIFY_SIGNED_LOGIC(atomicOr)
HIPIFY_SIGNED_LOGIC(atomicXor)
HIPIFY_SIGNED_LOGIC(atomicAnd_system)
HIPIFY_SIGNED_LOGIC(atomicOr_system)
HIPIFY_SIGNED_LOGIC(atomicXor_system)
#undef HIPIFY_SIGNED_LOGIC

// PCIe has no atomic increment, but it has compare-and-swap.
template <class Value>
__device__ inline Value atomicInc_system(Value* address, hipify::atomics::OneOf<Value, unsigned> limit) {
  using namespace hipify::atomics;
  return update(address, [limit](Value seen) { return seen >= limit ? 0 : seen + 1; }, __ATOMIC_RELAXED, Scope::system);
}

template <class Value>
__device__ inline Value atomicDec_system(Value* address, hipify::atomics::OneOf<Value, unsigned> limit) {
  using namespace hipify::atomics;
  return update(address, [limit](Value seen) { return seen == 0 || seen > limit ? limit : seen - 1; },
                __ATOMIC_RELAXED, Scope::system);
}

// What is atomic for the device is atomic for the block.
#define HIPIFY_BLOCK_SCOPE(function)                                                                  \
  template <class Value, class... Operands>                                                           \
  __device__ inline Value function##_block(Value* address, Operands... operands) {                    \
    return function(address, static_cast<Value>(operands)...);                                        \
  }
HIPIFY_BLOCK_SCOPE(atomicAdd)
HIPIFY_BLOCK_SCOPE(atomicSub)
HIPIFY_BLOCK_SCOPE(atomicExch)
HIPIFY_BLOCK_SCOPE(atomicMin)
HIPIFY_BLOCK_SCOPE(atomicMax)
HIPIFY_BLOCK_SCOPE(atomicInc)
HIPIFY_BLOCK_SCOPE(atomicDec)
HIPIFY_BLOCK_SCOPE(atomicCAS)
HIPIFY_BLOCK_SCOPE(atomicAnd)
HIPIFY_BLOCK_SCOPE(atomicOr)
HIPIFY_BLOCK_SCOPE(atomicXor)
#undef HIPIFY_BLOCK_SCOPE

#endif

#endif
