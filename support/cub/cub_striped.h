// CUB's warp-striped arrangement, with a stride of 32 lanes. hipCUB's stride is the wavefront size.
#ifndef HIPIFY_CUB_STRIPED_H
#define HIPIFY_CUB_STRIPED_H

#include <hip/hip_runtime.h>

#ifdef __HIPCC__
#include <hipcub/block/block_exchange.hpp>

namespace hipify {

namespace detail {
// Returns the position in the block's tile of element `item` of thread `thread`.
template <int Items> __device__ inline int get_warp_striped_index(int thread, int item) {
  return thread / 32 * 32 * Items + item * 32 + thread % 32;
}
}  // namespace detail

template <class Value, int Items, class Iterator>
__device__ inline void LoadDirectWarpStriped(int thread, Iterator tile, Value (&items)[Items]) {
  for (int item = 0; item < Items; ++item) items[item] = tile[detail::get_warp_striped_index<Items>(thread, item)];
}

template <class Value, int Items, class Iterator>
__device__ inline void LoadDirectWarpStriped(int thread, Iterator tile, Value (&items)[Items], int valid_count) {
  for (int item = 0; item < Items; ++item) {
    const int index = detail::get_warp_striped_index<Items>(thread, item);
    if (index < valid_count) items[item] = tile[index];
  }
}

template <class Value, class Default, int Items, class Iterator>
__device__ inline void LoadDirectWarpStriped(int thread, Iterator tile, Value (&items)[Items], int valid_count,
                                             Default default_value) {
  for (Value& item : items) item = default_value;
  hipify::LoadDirectWarpStriped(thread, tile, items, valid_count);
}

template <class Value, int Items, class Iterator>
__device__ inline void StoreDirectWarpStriped(int thread, Iterator tile, Value (&items)[Items]) {
  for (int item = 0; item < Items; ++item) tile[detail::get_warp_striped_index<Items>(thread, item)] = items[item];
}

template <class Value, int Items, class Iterator>
__device__ inline void StoreDirectWarpStriped(int thread, Iterator tile, Value (&items)[Items], int valid_count) {
  for (int item = 0; item < Items; ++item) {
    const int index = detail::get_warp_striped_index<Items>(thread, item);
    if (index < valid_count) tile[index] = items[item];
  }
}

template <class Value, int Width, int Items, bool IsTimeSliced = false, int Height = 1, int Depth = 1, int = 0>
class BlockExchange : public hipcub::BlockExchange<Value, Width, Items, IsTimeSliced, Height, Depth> {
 public:
  using hipcub::BlockExchange<Value, Width, Items, IsTimeSliced, Height, Depth>::BlockExchange;

  template <class Output> __device__ void WarpStripedToBlocked(Value (&input)[Items], Output (&output)[Items]) {
    int ranks[Items];
    for (int item = 0; item < Items; ++item) ranks[item] = detail::get_warp_striped_index<Items>(get_thread(), item);
    this->ScatterToBlocked(input, output, ranks);
  }

  template <class Output> __device__ void BlockedToWarpStriped(Value (&input)[Items], Output (&output)[Items]) {
    int ranks[Items];
    for (int item = 0; item < Items; ++item) {
      const int index_in_warp = get_thread() % 32 * Items + item;
      ranks[item] = (get_thread() / 32 * 32 + index_in_warp % 32) * Items + index_in_warp / 32;
    }
    this->ScatterToBlocked(input, output, ranks);
  }

  __device__ void WarpStripedToBlocked(Value (&items)[Items]) { WarpStripedToBlocked(items, items); }
  __device__ void BlockedToWarpStriped(Value (&items)[Items]) { BlockedToWarpStriped(items, items); }

 private:
  static __device__ int get_thread() { return (threadIdx.z * Height + threadIdx.y) * Width + threadIdx.x; }
};

}  // namespace hipify
#endif

#endif
