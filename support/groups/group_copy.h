// <cooperative_groups/memcpy_async.h>. Each thread copies its share at once, and a wait is a barrier.
#ifndef HIPIFY_GROUP_COPY_H
#define HIPIFY_GROUP_COPY_H

#include "async_copy.h"
#include "groups.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cooperative_groups/memcpy_async.h>
#elif defined(__HIPCC__)
namespace cooperative_groups {
inline namespace warp32 {

template <class Group>
__device__ inline void memcpy_async(const Group& group, void* target, const void* source, size_t bytes) {
  hipify::detail::copy_share(target, source, bytes, group.thread_rank(), group.num_threads());
}

// This form counts elements, and copies as many as both sides have.
template <class Group, class Value>
__device__ inline void memcpy_async(const Group& group, Value* target, size_t room, const Value* source, size_t items) {
  warp32::memcpy_async(group, target, source, (room < items ? room : items) * sizeof(Value));
}

template <class Group> __device__ inline void wait(const Group& group) { group.sync(); }
template <unsigned Pending, class Group> __device__ inline void wait_prior(const Group& group) { group.sync(); }

}  // namespace warp32
}  // namespace cooperative_groups
#endif

#endif
