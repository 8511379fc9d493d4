// PTX's loads, stores, atomics and fences.
#ifndef HIPIFY_PTX_MEMORY_H
#define HIPIFY_PTX_MEMORY_H

#include "address_spaces.h"
#include "atomics.h"
#include "ptx.h"
#include "scoped_atomic.h"

#ifdef __HIPCC__
namespace hipify {
namespace ptx {

// An address with its offset, as a generic pointer.
__device__ inline char* global(reg<char*> address, long long offset = 0) { return address.value + offset; }
__device__ inline char* shared(word address, int offset = 0) {
  return static_cast<char*>(__cvta_shared_to_generic(address.value + offset));
}

__device__ inline reg<unsigned long long> to_shared(reg<char*> pointer) {
  return __cvta_generic_to_shared(pointer.value);
}

__device__ inline void fence(modifiers how) {
  if (how.has(sys))
    __threadfence_system();
  else if (how.has(cta))
    __threadfence_block();
  else
    __threadfence();
}

// A prefetch changes no value.
__device__ inline void prefetch(const char*) {}

}  // namespace ptx

namespace detail {

// A scope guard that fences an access. Like the asm statement, even a weak access is not reordered.
struct ordered_access {
  ptx::modifiers how;

  __device__ explicit ordered_access(ptx::modifiers order) : how(order) { keep_order(ptx::release); }
  __device__ ~ordered_access() { keep_order(ptx::acquire); }
  __device__ void keep_order(int side) const {
    if (how.has(side)) ptx::fence(how);
    __asm__ volatile("" ::: "memory");
  }
  // Whether other threads' writes have to be seen, which rules out the first-level cache.
  __device__ bool coherent() const { return how.has(ptx::relaxed | ptx::acq_rel); }
};

#ifdef __HIP_PLATFORM_NVIDIA__
template <class Value>
__device__ inline Value coherent_load(const Value* address, ptx::modifiers) {
  return *static_cast<const volatile Value*>(address);
}
template <class Value>
__device__ inline void coherent_store(Value* address, Value item, ptx::modifiers) {
  *static_cast<volatile Value*>(address) = item;
}
#else
__device__ inline atomics::Scope scope_of(ptx::modifiers how) {
  return how.has(ptx::sys)   ? atomics::Scope::system
         : how.has(ptx::cta) ? atomics::Scope::block
                             : atomics::Scope::device;
}
template <class Value>
__device__ inline Value coherent_load(const Value* address, ptx::modifiers how) {
  return atomics::load(address, __ATOMIC_RELAXED, scope_of(how));
}
template <class Value>
__device__ inline void coherent_store(Value* address, Value item, ptx::modifiers how) {
  atomics::store(address, item, __ATOMIC_RELAXED, scope_of(how));
}
#endif

}  // namespace detail

namespace ptx {

// Loads one value, or a vector, which PTX aligns to its whole size.
template <class Value, class... Parts>
__device__ inline void load(const char* address, modifiers how, Parts&&... parts) {
  const detail::ordered_access access(how);
  Value items[sizeof...(Parts)];
  auto source = static_cast<const Value*>(__builtin_assume_aligned(address, sizeof items));
  if (!access.coherent())
    __builtin_memcpy(items, source, sizeof items);
  else
    for (Value& item : items) item = detail::coherent_load(source++, how);
  const Value* next = items;
  const int in_order[] = {(parts = reg<Value>(*next++), 0)...};
  static_cast<void>(in_order);
}

template <class Value, class... Parts>
__device__ inline void store(char* address, modifiers how, Parts... parts) {
  const detail::ordered_access access(how);
  const Value items[] = {reg<Value>(parts).value...};
  auto target = static_cast<Value*>(__builtin_assume_aligned(address, sizeof items));
  if (!access.coherent())
    __builtin_memcpy(target, items, sizeof items);
  else
    for (Value item : items) detail::coherent_store(target++, item, how);
}

// cp.async of 4, 8 or 16 bytes. The copy is complete on return, which is one of the timings that PTX allows.
__device__ __forceinline__ void copy_async(char* target, const char* source, word size) {
#define HIPIFY_COPY(bytes) \
  if (size.value == bytes) __builtin_memcpy(__builtin_assume_aligned(target, bytes), __builtin_assume_aligned(source, bytes), bytes)
  HIPIFY_COPY(4);
  HIPIFY_COPY(8);
  HIPIFY_COPY(16);
#undef HIPIFY_COPY
}

// Reads only `source_size` bytes, and fills the rest with zeros. A predicate in its position means "read nothing".
template <class Size>
__device__ __forceinline__ void copy_async(char* target, const char* source, word size, Size source_size) {
  const unsigned read_size = std::is_same<Size, bool>::value ? (word(source_size).value ? 0 : size.value) : word(source_size).value;
  if (read_size >= size.value) return copy_async(target, source, size);
  alignas(16) const char zeros[16] = {};
  copy_async(target, zeros, size);
#pragma unroll 1
  for (unsigned offset = 0; offset < read_size; ++offset) target[offset] = source[offset];
}

__device__ inline void commit_copies() {}
__device__ inline void wait_for_copies(word /* pending group count */) {}

// NVIDIA GPUs before sm_60 have neither the scope nor the functions.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define HIPIFY_SCOPED(function, ...) function(__VA_ARGS__)
#else
#define HIPIFY_SCOPED(function, ...) (how.has(sys) ? function##_system(__VA_ARGS__) : function(__VA_ARGS__))
#endif
#define HIPIFY_ATOM(name, function)                                                          \
  template <class Value>                                                                     \
  __device__ inline reg<Value> name(char* address, reg<Value> operand, modifiers how = {}) { \
    const detail::ordered_access access(how);                                                \
    return HIPIFY_SCOPED(function, reinterpret_cast<Value*>(address), operand.value);        \
  }

HIPIFY_ATOM(atom_add, atomicAdd)
HIPIFY_ATOM(atom_and, atomicAnd)
HIPIFY_ATOM(atom_or, atomicOr)
HIPIFY_ATOM(atom_xor, atomicXor)
HIPIFY_ATOM(atom_exch, atomicExch)
HIPIFY_ATOM(atom_inc, atomicInc)
HIPIFY_ATOM(atom_dec, atomicDec)
HIPIFY_ATOM(atom_min, atomicMin)
HIPIFY_ATOM(atom_max, atomicMax)

#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
// In global memory, PTX flushes subnormal operands and sums to zero.
template <>
__device__ inline reg<float> atom_add<float>(char* address, reg<float> operand, modifiers how) {
  const detail::ordered_access access(how);
  float* const target = reinterpret_cast<float*>(address);
  if (__builtin_amdgcn_is_shared(target)) return atomicAdd(target, operand.value);
  const auto flush = [](float value) { return __builtin_fabsf(value) < 0x1p-126f ? __builtin_copysignf(0, value) : value; };
  const auto add = [&](float seen) { return flush(flush(seen) + flush(operand.value)); };
  return atomics::update(target, add, __ATOMIC_RELAXED, detail::scope_of(how));
}
#endif

template <class Value>
__device__ inline reg<Value> atom_cas(char* address, reg<Value> expected, reg<Value> desired, modifiers how = {}) {
  const detail::ordered_access access(how);
  return HIPIFY_SCOPED(atomicCAS, reinterpret_cast<Value*>(address), expected.value, desired.value);
}

#undef HIPIFY_ATOM
#undef HIPIFY_SCOPED

}  // namespace ptx
}  // namespace hipify
#endif
#endif
