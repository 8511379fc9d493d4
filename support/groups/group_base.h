// Cooperative groups: thread_group, the block and the grid. Programs include groups.h.
#ifndef HIPIFY_GROUP_BASE_H
#define HIPIFY_GROUP_BASE_H

#include "warp.h"

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)
namespace cooperative_groups {
// The inline namespace keeps these apart from HIP's own classes in other files of the program.
inline namespace warp32 {

namespace details {
__device__ inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ inline unsigned long long blocks_in_grid() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
__device__ inline unsigned long long block_in_grid() {
  return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
struct ArrivalToken {};
}  // namespace details

// A group whose kind is known only at run time.
class thread_group {
 public:
  __device__ unsigned long long num_threads() const {
    if (kind_ == Kind::lanes) return __popc(lanes_);
    return (kind_ == Kind::grid ? details::blocks_in_grid() : 1) * details::threads_in_block();
  }
  __device__ unsigned long long size() const { return num_threads(); }
  __device__ unsigned long long thread_rank() const {
    if (kind_ == Kind::lanes) return __popc(lanes_ & hipify::lanemask_lt());
    return (kind_ == Kind::grid ? details::block_in_grid() : 0) * details::threads_in_block() + details::rank_in_block();
  }
  __device__ void sync() const {
    if (kind_ == Kind::lanes) hipify::syncwarp(lanes_);
    if (kind_ == Kind::block) __syncthreads();
    if (kind_ == Kind::grid) __ockl_grid_sync();
  }

  // The members that are in this thread's warp. CUDA has no such function.
  __device__ unsigned warp_lanes() const {
    if (kind_ == Kind::lanes) return lanes_;
    const unsigned from_this_warp = details::threads_in_block() - (details::rank_in_block() & ~31u);
    return from_this_warp >= 32 ? ~0u : (1u << from_this_warp) - 1;
  }

 protected:
  enum class Kind { lanes, block, grid };
  __device__ explicit thread_group(Kind kind, unsigned lanes = 0) : kind_(kind), lanes_(lanes) {}

  Kind kind_;
  unsigned lanes_;
};

class thread_block : public thread_group {
 public:
  using arrival_token = details::ArrivalToken;

  __device__ thread_block() : thread_group(Kind::block) {}
  static __device__ void sync() { __syncthreads(); }
  // The wait performs the whole barrier.
  __device__ arrival_token barrier_arrive() const { return {}; }
  __device__ void barrier_wait(arrival_token&&) const { sync(); }
  static __device__ unsigned thread_rank() { return details::rank_in_block(); }
  static __device__ unsigned num_threads() { return details::threads_in_block(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static __device__ dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static __device__ dim3 group_dim() { return dim_threads(); }
};

class grid_group : public thread_group {
 public:
  using arrival_token = details::ArrivalToken;

  __device__ grid_group() : thread_group(Kind::grid) {}
  __device__ bool is_valid() const { return __ockl_grid_is_valid() != 0; }
  __device__ void sync() const { __ockl_grid_sync(); }
  __device__ arrival_token barrier_arrive() const { return {}; }
  __device__ void barrier_wait(arrival_token&&) const { sync(); }
  static __device__ unsigned long long thread_rank() { return grid_group().thread_group::thread_rank(); }
  static __device__ unsigned long long num_threads() { return grid_group().thread_group::num_threads(); }
  static __device__ unsigned long long size() { return num_threads(); }
  static __device__ unsigned long long block_rank() { return details::block_in_grid(); }
  static __device__ unsigned long long num_blocks() { return details::blocks_in_grid(); }
  static __device__ dim3 block_index() { return thread_block::group_index(); }
  static __device__ dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static __device__ dim3 group_dim() { return dim_blocks(); }
  static __device__ dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  static __device__ dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
};

class multi_grid_group {
 public:
  __device__ bool is_valid() const { return __ockl_multi_grid_is_valid() != 0; }
  __device__ void sync() const { __ockl_multi_grid_sync(); }
  __device__ unsigned long long thread_rank() const { return __ockl_multi_grid_thread_rank(); }
  __device__ unsigned long long num_threads() const { return __ockl_multi_grid_size(); }
  __device__ unsigned long long size() const { return num_threads(); }
  __device__ unsigned grid_rank() const { return __ockl_multi_grid_grid_rank(); }
  __device__ unsigned num_grids() const { return __ockl_multi_grid_num_grids(); }
};

// Tiles of several warps bring their own shared memory, so this holds nothing.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize> __device__ inline thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}
__device__ inline grid_group this_grid() { return {}; }
__device__ inline multi_grid_group this_multi_grid() { return {}; }

template <class Group> __device__ inline void sync(const Group& group) { group.sync(); }
template <class Group> __device__ inline void synchronize(const Group& group) { group.sync(); }
template <class Group> __device__ inline auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> __device__ inline auto group_size(const Group& group) { return group.num_threads(); }

template <class Group, class Function, class... Arguments>
__device__ inline void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

}  // namespace warp32
}  // namespace cooperative_groups
#endif

#endif
