// CUB's warp-wide classes with CUDA's default of 32 lanes. hipCUB's default is the wavefront.
#ifndef HIPIFY_CUB_WARP_H
#define HIPIFY_CUB_WARP_H

#include "cub_partial_warp.h"

#ifdef __HIPCC__
#include <hipcub/hipcub.hpp>

namespace hipify {

template <class Value, int Lanes = 32, int = 0>
using WarpReduce =
    std::conditional_t<(Lanes & (Lanes - 1)) == 0, hipcub::WarpReduce<Value, Lanes>, detail::PartialWarpReduce<Value, Lanes>>;

template <class Value, int Lanes = 32, int = 0>
using WarpScan =
    std::conditional_t<(Lanes & (Lanes - 1)) == 0, hipcub::WarpScan<Value, Lanes>, detail::PartialWarpScan<Value, Lanes>>;

template <class Value, int Items, int Lanes = 32, int Arch = 0,
          hipcub::WarpExchangeAlgorithm Method = hipcub::WARP_EXCHANGE_SMEM>
using WarpExchange = hipcub::WarpExchange<Value, Items, Lanes, Arch, Method>;

template <class Value, int Items, hipcub::WarpLoadAlgorithm Method = hipcub::WARP_LOAD_DIRECT, int Lanes = 32, int = 0>
using WarpLoad = hipcub::WarpLoad<Value, Items, Method, Lanes>;

template <class Value, int Items, hipcub::WarpStoreAlgorithm Method = hipcub::WARP_STORE_DIRECT, int Lanes = 32, int = 0>
using WarpStore = hipcub::WarpStore<Value, Items, Method, Lanes>;

template <class Key, int Items, int Lanes = 32, class Value = hipcub::NullType, int = 0>
using WarpMergeSort = hipcub::WarpMergeSort<Key, Items, Lanes, Value>;

}  // namespace hipify
#endif

#endif
