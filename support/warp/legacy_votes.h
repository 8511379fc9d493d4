// any, all and ballot: CUDA's oldest spellings of the warp votes.
//
// They are templates, so that a library's functions of the same names win.
#ifndef HIPIFY_LEGACY_VOTES_H
#define HIPIFY_LEGACY_VOTES_H

#include "warp.h"

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)
template <int = 0> __device__ inline bool (any)(bool vote) { return (hipify::any)(vote); }
template <int = 0> __device__ inline bool (all)(bool vote) { return (hipify::all)(vote); }
template <int = 0> __device__ inline unsigned (ballot)(bool vote) { return (hipify::ballot)(vote); }
#endif

#endif
