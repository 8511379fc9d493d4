// CUDA's 32-lane warp on any AMD GPU: lanes, votes and shuffles.
//
// A 64-lane wavefront holds two warps, and each sees only its own half. Masks stay 32 bits wide.
// HIP's own _sync functions are never called: they span the wavefront, and trap on CUDA's masks.
#ifndef HIPIFY_WARP_H
#define HIPIFY_WARP_H

#include <hip/hip_runtime.h>
#include <type_traits>

namespace hipify {

constexpr int warp_size = 32;

#ifdef __HIPCC__

// Lanes that nobody reads may pass an uninitialised value to a shuffle.
#if defined(__clang__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define HIPIFY_MAYBE_UNSET __attribute__((maybe_undef))
#else
#define HIPIFY_MAYBE_UNSET
#endif

namespace detail {
enum class Shuffle { index, up, down, butterfly };
}

#ifdef __HIP_PLATFORM_NVIDIA__

__device__ __forceinline__ unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
__device__ __forceinline__ unsigned activemask() { return __activemask(); }
__device__ __forceinline__ unsigned ballot_sync(unsigned lanes, int vote) { return __ballot_sync(lanes, vote); }
__device__ __forceinline__ void syncwarp(unsigned lanes = ~0u) { __syncwarp(lanes); }

namespace detail {
__device__ __forceinline__ unsigned maskless_lanes() { return __activemask(); }

template <Shuffle Kind>
__device__ __forceinline__ int shuffle_word(unsigned lanes, int word, unsigned operand, int segment) {
  return Kind == Shuffle::index  ? __shfl_sync(lanes, word, operand, segment)
         : Kind == Shuffle::up   ? __shfl_up_sync(lanes, word, operand, segment)
         : Kind == Shuffle::down ? __shfl_down_sync(lanes, word, operand, segment)
                                 : __shfl_xor_sync(lanes, word, operand, segment);
}
}  // namespace detail

#else

__device__ __forceinline__ unsigned lane_id() { return __lane_id() & 31u; }

__device__ __forceinline__ unsigned ballot_sync(unsigned lanes, int vote) {
  const unsigned first_lane = __lane_id() & 32u;
  return static_cast<unsigned>(__ballot(vote) >> first_lane) & lanes;
}

__device__ __forceinline__ unsigned activemask() { return ballot_sync(~0u, 1); }

// A wavefront runs in lockstep, so only compiler reordering has to be prevented.
__device__ __forceinline__ void syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

namespace detail {
__device__ __forceinline__ unsigned maskless_lanes() { return ~0u; }

// The wavefront lane to read. As on NVIDIA, five bits of the operand count, and a lane whose
// source lies beyond its segment reads itself.
template <Shuffle Kind>
__device__ __forceinline__ unsigned source_lane(unsigned operand, unsigned segment) {
  const unsigned own = __lane_id(), last = segment - 1, step = operand & 31u;
  if (Kind == Shuffle::index) return (own & ~last) + (operand & last);
  if (__builtin_constant_p(segment) && segment == 32) {  // The same lanes in fewer instructions.
    if (Kind == Shuffle::butterfly) return own ^ step;
    if (!__builtin_constant_p(operand)) {
      const unsigned moved = Kind == Shuffle::up ? own - operand : own + operand;
      const unsigned wrapped = (moved & 31u) | (own & ~31u);
      return (Kind == Shuffle::up ? wrapped < own : wrapped > own) ? wrapped : own;
    }
  }
  if (Kind == Shuffle::butterfly) return (own ^ step) <= (own | last) ? own ^ step : own;
  if (Kind == Shuffle::up) return static_cast<int>(own - step) < static_cast<int>(own & ~last) ? own : own - step;
  return own + ((own & last) + step <= last ? step : 0);
}

template <Shuffle Kind>
__device__ __forceinline__ int shuffle_word(unsigned, int word, unsigned operand, int segment) {
  return __builtin_amdgcn_ds_bpermute(source_lane<Kind>(operand, segment) << 2, word);
}
}  // namespace detail

#endif

__device__ __forceinline__ unsigned lanemask_eq() { return 1u << lane_id(); }
__device__ __forceinline__ unsigned lanemask_lt() { return lanemask_eq() - 1u; }
__device__ __forceinline__ unsigned lanemask_le() { return lanemask_lt() | lanemask_eq(); }
__device__ __forceinline__ unsigned lanemask_gt() { return ~lanemask_le(); }
__device__ __forceinline__ unsigned lanemask_ge() { return ~lanemask_lt(); }

__device__ __forceinline__ int any_sync(unsigned lanes, int vote) { return ballot_sync(lanes, vote) != 0; }
// The mask may name lanes that have exited, so this asks whether any lane votes against.
__device__ __forceinline__ int all_sync(unsigned lanes, int vote) { return ballot_sync(lanes, !vote) == 0; }
__device__ __forceinline__ int uni_sync(unsigned lanes, int vote) {
  const unsigned in_favour = ballot_sync(lanes, vote), against = ballot_sync(lanes, !vote);
  return in_favour == 0 || against == 0;
}

namespace detail {
// CUDA's overloads turn bool, char, short and enums into int.
template <class Value, bool = std::is_arithmetic<Value>::value ||
                              (std::is_enum<Value>::value && std::is_convertible<Value, int>::value)>
struct Promote { using type = Value; };
template <class Value> struct Promote<Value, true> { using type = decltype(+Value()); };
template <class Value> using Promoted = typename Promote<Value>::type;

// Moves a value of any type, 32 bits at a time.
template <Shuffle Kind, class Value>
__device__ __forceinline__ Value shuffle(unsigned lanes, HIPIFY_MAYBE_UNSET Value item, unsigned operand, int segment) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &item, sizeof(Value));
  for (int& word : words) word = shuffle_word<Kind>(lanes, word, operand, segment);
  __builtin_memcpy(static_cast<void*>(&item), words, sizeof(Value));
  return item;
}
}  // namespace detail

// Defines NAME_sync, and the form from before CUDA 9 that takes no mask.
#define HIPIFY_SHUFFLE(function, kind, Operand)                                                          \
  template <class Value>                                                                                 \
  __device__ __forceinline__ detail::Promoted<Value> function##_sync(                                    \
      unsigned lanes, HIPIFY_MAYBE_UNSET Value item, Operand operand, int segment = warp_size) {         \
    return detail::shuffle<detail::Shuffle::kind, detail::Promoted<Value>>(lanes, item, operand, segment); \
  }                                                                                                      \
  template <class Value>                                                                                 \
  __device__ __forceinline__ detail::Promoted<Value> function(                                           \
      HIPIFY_MAYBE_UNSET Value item, Operand operand, int segment = warp_size) {                         \
    return function##_sync(detail::maskless_lanes(), item, operand, segment);                            \
  }
HIPIFY_SHUFFLE(shfl, index, int)
HIPIFY_SHUFFLE(shfl_up, up, unsigned)
HIPIFY_SHUFFLE(shfl_down, down, unsigned)
HIPIFY_SHUFFLE(shfl_xor, butterfly, int)
#undef HIPIFY_SHUFFLE

__device__ __forceinline__ unsigned ballot(int vote) { return ballot_sync(detail::maskless_lanes(), vote); }
__device__ __forceinline__ int any(int vote) { return any_sync(detail::maskless_lanes(), vote); }
__device__ __forceinline__ int all(int vote) { return all_sync(detail::maskless_lanes(), vote); }

#endif  // __HIPCC__

}  // namespace hipify

#endif
