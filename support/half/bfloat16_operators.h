// The comparison operators of bfloat16 pairs as CUDA has them: each must hold in both lanes. HIP's
// compare the left operand's low lane twice.
#ifndef HIPIFY_BFLOAT16_OPERATORS_H
#define HIPIFY_BFLOAT16_OPERATORS_H

#include "half_operators.h"

#ifdef __HIP__
// A program may define `volatile` as nothing, which makes overloads in this header collide.
#pragma push_macro("volatile")
#undef volatile
#include <hip/hip_bf16.h>
#pragma pop_macro("volatile")

HIPIFY_PAIR_COMPARISON(!=, __hip_bfloat162)
HIPIFY_PAIR_COMPARISON(<, __hip_bfloat162)
HIPIFY_PAIR_COMPARISON(<=, __hip_bfloat162)
HIPIFY_PAIR_COMPARISON(>, __hip_bfloat162)
HIPIFY_PAIR_COMPARISON(>=, __hip_bfloat162)
#endif

#endif
