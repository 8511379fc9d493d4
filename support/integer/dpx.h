// CUDA's dynamic programming (DPX) intrinsics: fused minimum, maximum, addition and clamp at zero.
#ifndef HIPIFY_DPX_H
#define HIPIFY_DPX_H

#include "simd.h"

#ifdef __cplusplus
namespace hipify {
namespace detail {

template <class Lane>
HIPIFY_HOST_DEVICE Lane wrapped_sum(Lane lhs, Lane rhs) {
  return Lane(unsigned(lhs) + unsigned(rhs));
}

}  // namespace detail

namespace cuda_names {

// `pick` is lesser or greater; `floor` is the least result, 0 in the _relu forms.
#define HIPIFY_THREE(name, Word, Lane, pick, floor, first_step)                                   \
  HIPIFY_FALLBACK Word(name)(Word first, Word second, Word third) {                               \
    return Word(detail::each_lane<Lane>(first, second, third, [](Lane lhs, Lane rhs, Lane last) { \
      return detail::greater<Lane>(detail::pick(detail::first_step(lhs, rhs), last), floor);      \
    }));                                                                                          \
  }
#define HIPIFY_PLAIN(name, Word, Lane, pick, first_step) \
  HIPIFY_THREE(name, Word, Lane, pick, detail::range_of<Lane>::lowest, first_step)
#define HIPIFY_RELU(name, Word, Lane, pick, first_step) HIPIFY_THREE(name, Word, Lane, pick, 0, first_step)

HIPIFY_PLAIN(__vimax3_s32, int, int, greater, greater)
HIPIFY_PLAIN(__vimax3_u32, unsigned, unsigned, greater, greater)
HIPIFY_PLAIN(__vimax3_s16x2, unsigned, short, greater, greater)
HIPIFY_PLAIN(__vimax3_u16x2, unsigned, unsigned short, greater, greater)
HIPIFY_RELU(__vimax3_s32_relu, int, int, greater, greater)
HIPIFY_RELU(__vimax3_s16x2_relu, unsigned, short, greater, greater)
HIPIFY_PLAIN(__vimin3_s32, int, int, lesser, lesser)
HIPIFY_PLAIN(__vimin3_u32, unsigned, unsigned, lesser, lesser)
HIPIFY_PLAIN(__vimin3_s16x2, unsigned, short, lesser, lesser)
HIPIFY_PLAIN(__vimin3_u16x2, unsigned, unsigned short, lesser, lesser)
HIPIFY_RELU(__vimin3_s32_relu, int, int, lesser, lesser)
HIPIFY_RELU(__vimin3_s16x2_relu, unsigned, short, lesser, lesser)
HIPIFY_PLAIN(__viaddmax_s32, int, int, greater, wrapped_sum)
HIPIFY_PLAIN(__viaddmax_u32, unsigned, unsigned, greater, wrapped_sum)
HIPIFY_PLAIN(__viaddmax_s16x2, unsigned, short, greater, wrapped_sum)
HIPIFY_PLAIN(__viaddmax_u16x2, unsigned, unsigned short, greater, wrapped_sum)
HIPIFY_RELU(__viaddmax_s32_relu, int, int, greater, wrapped_sum)
HIPIFY_RELU(__viaddmax_s16x2_relu, unsigned, short, greater, wrapped_sum)
HIPIFY_PLAIN(__viaddmin_s32, int, int, lesser, wrapped_sum)
HIPIFY_PLAIN(__viaddmin_u32, unsigned, unsigned, lesser, wrapped_sum)
HIPIFY_PLAIN(__viaddmin_s16x2, unsigned, short, lesser, wrapped_sum)
HIPIFY_PLAIN(__viaddmin_u16x2, unsigned, unsigned short, lesser, wrapped_sum)
HIPIFY_RELU(__viaddmin_s32_relu, int, int, lesser, wrapped_sum)
HIPIFY_RELU(__viaddmin_s16x2_relu, unsigned, short, lesser, wrapped_sum)

#undef HIPIFY_RELU
#undef HIPIFY_PLAIN
#undef HIPIFY_THREE

HIPIFY_FALLBACK int(__vimax_s32_relu)(int lhs, int rhs) { return cuda_names::__vimax3_s32_relu(lhs, rhs, rhs); }
HIPIFY_FALLBACK unsigned(__vimax_s16x2_relu)(unsigned lhs, unsigned rhs) {
  return cuda_names::__vimax3_s16x2_relu(lhs, rhs, rhs);
}
HIPIFY_FALLBACK int(__vimin_s32_relu)(int lhs, int rhs) { return cuda_names::__vimin3_s32_relu(lhs, rhs, rhs); }
HIPIFY_FALLBACK unsigned(__vimin_s16x2_relu)(unsigned lhs, unsigned rhs) {
  return cuda_names::__vimin3_s16x2_relu(lhs, rhs, rhs);
}

// These also tell whether the left operand is the result.
#define HIPIFY_WORD(name, Word, pick)                             \
  HIPIFY_FALLBACK Word(name)(Word lhs, Word rhs, bool* is_left) { \
    *is_left = detail::pick(lhs, rhs) == lhs;                     \
    return detail::pick(lhs, rhs);                                \
  }
#define HIPIFY_HALVES(name, pick)                                                                     \
  HIPIFY_FALLBACK unsigned(name)(unsigned lhs, unsigned rhs, bool* high_is_left, bool* low_is_left) { \
    const unsigned picked = cuda_names::pick(lhs, rhs);                                               \
    *high_is_left = (picked ^ lhs) >> 16 == 0;                                                        \
    *low_is_left = (picked ^ lhs) << 16 == 0;                                                         \
    return picked;                                                                                    \
  }

HIPIFY_WORD(__vibmax_s32, int, greater)
HIPIFY_WORD(__vibmax_u32, unsigned, greater)
HIPIFY_HALVES(__vibmax_s16x2, __vmaxs2)
HIPIFY_HALVES(__vibmax_u16x2, __vmaxu2)
HIPIFY_WORD(__vibmin_s32, int, lesser)
HIPIFY_WORD(__vibmin_u32, unsigned, lesser)
HIPIFY_HALVES(__vibmin_s16x2, __vmins2)
HIPIFY_HALVES(__vibmin_u16x2, __vminu2)

#undef HIPIFY_HALVES
#undef HIPIFY_WORD

}  // namespace cuda_names
}  // namespace hipify
#endif
#endif
