// CUDA's forward progress, for code in which one thread waits for another.
//
// The lanes of an AMD wavefront share a program counter, and a 64-lane wavefront holds two warps.
#ifndef HIPIFY_FORWARD_PROGRESS_H
#define HIPIFY_FORWARD_PROGRESS_H

#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

#ifdef __HIPCC__
namespace hipify {

// The first parameter of a kernel that must be launched with widen_block().
struct WideBlock {};

// A convergent operation that emits no instruction. The compiler cannot duplicate it, so the lanes that enter a loop
// together pass it together in every iteration.
__host__ __device__ __forceinline__ void reconverge() {
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__HIP_PLATFORM_NVIDIA__)
  __builtin_amdgcn_wave_barrier();
#endif
}

namespace detail {
__host__ __device__ __forceinline__ bool is_true_in_any_lane(bool vote) {
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__HIP_PLATFORM_NVIDIA__)
  return __ballot(vote) != 0;
#else
  return vote;
#endif
}

template <class Section> using SectionResult = decltype((*static_cast<Section*>(nullptr))());
}  // namespace detail

// Calls `section` in one active lane at a time, so that a lane never spins on a lock that its wavefront holds.
template <class Section, std::enable_if_t<std::is_void<detail::SectionResult<Section>>::value, int> = 0>
__host__ __device__ __forceinline__ void serialize_lanes(Section section) {
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__HIP_PLATFORM_NVIDIA__)
  for (unsigned long long pending = __ballot(1); pending != 0; pending &= pending - 1) {
    if (__lane_id() == static_cast<unsigned>(__builtin_ctzll(pending))) section();
    reconverge();
  }
#else
  section();
#endif
}

template <class Section, std::enable_if_t<!std::is_void<detail::SectionResult<Section>>::value, int> = 0>
__host__ __device__ __forceinline__ detail::SectionResult<Section> serialize_lanes(Section section) {
  std::remove_const_t<detail::SectionResult<Section>> result{};
  serialize_lanes([&] { result = section(); });
  return result;
}

// A `while` loop that all lanes leave together. The compiler would otherwise move the last iteration's code, with the
// release of a lock, behind the loop, where it runs only after the other lanes have taken that lock.
#define HIPIFY_LOCKSTEP_WHILE(...)                                                       \
  for (bool hipify_active = true; ::hipify::detail::is_true_in_any_lane(hipify_active);) \
    if (!(hipify_active = hipify_active && (__VA_ARGS__))) {                             \
    } else

#ifdef __HIP_PLATFORM_NVIDIA__

inline dim3 widen_block(dim3 size) { return size; }
constexpr int widen_launch_bound(int thread_count) { return thread_count; }
#define HIPIFY_LOGICAL_THREAD_INDEX static_cast<void>(0)
#define HIPIFY_ONE_WARP_PER_WAVEFRONT static_cast<void>(0)
#define HIPIFY_REQUIRE_ONE_WARP_PER_WAVEFRONT static_cast<void>(0)

#else

// Returns the block size that gives each warp of `size` its own wavefront on the current device.
inline dim3 widen_block(dim3 size) {
  int device = 0, wavefront_size = 32;
  if (hipGetDevice(&device) != hipSuccess ||
      hipDeviceGetAttribute(&wavefront_size, hipDeviceAttributeWarpSize, device) != hipSuccess || wavefront_size == 32)
    return size;
  if (1ull * size.x * size.y * size.z > 512) {
    fprintf(stderr, "hipify: a kernel whose warps wait for each other takes at most 512 threads a block on a 64-lane "
                    "GPU, but the block size is (%u, %u, %u)\n", size.x, size.y, size.z);
    abort();
  }
  return dim3(2 * size.x, size.y, size.z);
}

constexpr int widen_launch_bound(int thread_count) { return thread_count < 512 ? 2 * thread_count : 1024; }

// threadIdx and blockDim as the kernel's launch specified them before widen_block().
namespace logical {
__device__ __forceinline__ bool is_widened() { return __builtin_amdgcn_wavefrontsize() == 64; }

__device__ __forceinline__ dim3 get_block_size() {
  return dim3(is_widened() ? ::blockDim.x / 2 : ::blockDim.x, ::blockDim.y, ::blockDim.z);
}

__device__ __forceinline__ unsigned get_thread_rank() {
  const unsigned rank = (::threadIdx.z * ::blockDim.y + ::threadIdx.y) * ::blockDim.x + ::threadIdx.x;
  return is_widened() ? rank / 64 * 32 + rank % 32 : rank;
}

__device__ __forceinline__ dim3 get_thread_index() {
  if (!is_widened()) return dim3(::threadIdx.x, ::threadIdx.y, ::threadIdx.z);
  const dim3 size = get_block_size();
  const unsigned rank = get_thread_rank();
  if (size.y * size.z == 1) return dim3(rank, 0, 0);
  return dim3(rank % size.x, rank / size.x % size.y, rank / size.x / size.y);
}

__device__ __forceinline__ bool is_padding_lane() {
  const dim3 size = get_block_size();
  return __lane_id() >= 32 || get_thread_rank() >= size.x * size.y * size.z;
}

// Like HIP's built-in variables, this has no state, so a lambda need not capture it.
template <bool IsSize> struct BuiltIn {
  __device__ operator dim3() const { return get(); }
  static __device__ dim3 get() { return IsSize ? get_block_size() : get_thread_index(); }
  static __device__ unsigned get_x() { return get().x; }
  static __device__ unsigned get_y() { return get().y; }
  static __device__ unsigned get_z() { return get().z; }
  __declspec(property(get = get_x)) unsigned x;
  __declspec(property(get = get_y)) unsigned y;
  __declspec(property(get = get_z)) unsigned z;
};
__attribute__((unused)) static constexpr BuiltIn<false> threadIdx{};
__attribute__((unused)) static constexpr BuiltIn<true> blockDim{};
}  // namespace logical

// The first statement of a function that only such kernels call.
#define HIPIFY_LOGICAL_THREAD_INDEX   \
  using ::hipify::logical::threadIdx; \
  using ::hipify::logical::blockDim

// The first statement of a kernel that is launched with widen_block().
#define HIPIFY_ONE_WARP_PER_WAVEFRONT               \
  if (::hipify::logical::is_padding_lane()) return; \
  HIPIFY_LOGICAL_THREAD_INDEX

namespace detail {
__device__ inline void require_one_warp_per_wavefront(const char* kernel_name) {
  if (!logical::is_widened() || ::blockDim.x * ::blockDim.y * ::blockDim.z <= 32) return;
  if (__lane_id() == 0)
    printf("hipify: the warps of kernel %s wait for each other, but two share each wavefront of this GPU\n", kernel_name);
  __builtin_trap();
}
}  // namespace detail

// The first statement of such a kernel whose launches cannot be widened.
#define HIPIFY_REQUIRE_ONE_WARP_PER_WAVEFRONT ::hipify::detail::require_one_warp_per_wavefront(__func__)

#endif

}  // namespace hipify
#endif  // __HIPCC__

#endif
