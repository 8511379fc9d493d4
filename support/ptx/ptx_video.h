// PTX's video instructions with selectors, and cvt.pack.
#ifndef HIPIFY_PTX_VIDEO_H
#define HIPIFY_PTX_VIDEO_H

#include "ptx.h"

#ifdef __cplusplus
namespace hipify {
namespace ptx {

// The operations of vset are the values of `comparison`.
namespace video {
enum operation { merge = 16, add, subtract, multiply, distance, average, minimum, maximum, shift_left, shift_right };
}

// A register with a selector such as "b0" or "h10", or "" for the default.
struct selected_word {
  word bits;
  const char* selector;

  HIPIFY_HOST_DEVICE int get_width() const { return !selector[0] ? 32 : selector[0] == 'h' ? 16 : 8; }
  HIPIFY_HOST_DEVICE int get_offset() const { return selector[0] ? (selector[1] - '0') * get_width() : 0; }
};

}  // namespace ptx

namespace detail {

HIPIFY_HOST_DEVICE long long extract_field(unsigned long long bits, int offset, int width, bool is_signed) {
  const unsigned long long aligned = bits >> offset << (64 - width);
  return is_signed ? static_cast<long long>(aligned) >> (64 - width) : static_cast<long long>(aligned >> (64 - width));
}

HIPIFY_HOST_DEVICE unsigned insert_field(unsigned bits, int offset, int width, long long value) {
  const unsigned mask = ~0u >> (32 - width) << offset;
  return (bits & ~mask) | (unsigned(value) << offset & mask);
}

HIPIFY_HOST_DEVICE long long saturate_field(long long value, int width, bool is_signed) {
  const long long highest = (1ll << (width - is_signed)) - 1;
  return lesser(greater(value, is_signed ? ~highest : 0), highest);
}

HIPIFY_HOST_DEVICE long long apply_video_operation(int operation, long long lhs, long long rhs, ptx::modifiers how = {}) {
  namespace video = ptx::video;
  const long long shift_count = how.has(ptx::clamp) ? lesser(rhs, 32ll) : rhs & 31;
  switch (operation) {
    case video::add: return lhs + rhs;
    case video::subtract: return lhs - rhs;
    case video::multiply: return unsigned(lhs) * unsigned(rhs);
    case video::distance: return lhs < rhs ? rhs - lhs : lhs - rhs;
    case video::average: return (lhs + rhs + (lhs + rhs >= 0)) >> 1;
    case video::minimum: return lesser(lhs, rhs);
    case video::maximum: return greater(lhs, rhs);
    case video::shift_left: return unsigned(static_cast<unsigned long long>(lhs) << shift_count);
    case video::shift_right: return lhs >> shift_count;
    default: return holds(operation, lhs, rhs);
  }
}

}  // namespace detail

namespace ptx {

// `combination` is the secondary operation. Unlike PTX's description, and like sm_90, an unsigned result saturates only
// at zero, and a secondary .min or .max sign-extends the low 32 bits of a sum or difference.
template <class To, class Left, class Right>
HIPIFY_HOST_DEVICE word compute_video(int operation, selected_word left, selected_word right, modifiers how,
                                      int combination = video::merge, word third = 0) {
  using namespace detail;
  const long long lhs = extract_field(left.bits.value, left.get_offset(), left.get_width(), std::is_signed<Left>::value);
  const long long rhs = extract_field(right.bits.value, right.get_offset(), right.get_width(), std::is_signed<Right>::value);
  long long result = apply_video_operation(operation, lhs, rhs, how);
  if (how.has(sat)) result = std::is_signed<To>::value ? saturate_field(result, 32, true) : greater(result, 0ll);
  if (combination == video::merge) return result;
  if (combination == video::add) return unsigned(result) + third.value;
  using Wide = typename std::conditional<std::is_signed<To>::value, long long, unsigned long long>::type;
  const Wide first = operation == video::add || operation == video::subtract ? int(result) : result, second = To(third.value);
  return combination == video::minimum ? lesser(first, second) : greater(first, second);
}

// The SIMD forms. An operand's selector lists, from the highest lane, indices into the concatenation of both operands.
// The destination's selector lists the lanes that are written or summed.
template <int LaneCount, class To, class Left, class Right>
HIPIFY_HOST_DEVICE word compute_video_lanes(int operation, selected_word left, selected_word right, int combination,
                                            selected_word third, modifiers how = {}) {
  using namespace detail;
  const int width = 32 / LaneCount;
  const unsigned long long fields = pack<unsigned long long>(left.bits, right.bits);
  unsigned result = third.bits, lane_mask = third.selector[0] ? 0 : ~0u;
  for (int index = 0; third.selector[index]; ++index)
    if (index > 0) lane_mask |= 1u << (third.selector[index] - '0');
  for (int lane = 0; lane < LaneCount; ++lane) {
    if (!(lane_mask >> lane & 1)) continue;
    const int left_index = left.selector[0] ? left.selector[LaneCount - lane] - '0' : lane;
    const int right_index = right.selector[0] ? right.selector[LaneCount - lane] - '0' : LaneCount + lane;
    long long value =
        apply_video_operation(operation, extract_field(fields, left_index * width, width, std::is_signed<Left>::value),
                              extract_field(fields, right_index * width, width, std::is_signed<Right>::value));
    if (how.has(sat)) value = saturate_field(value, width, std::is_signed<To>::value);
    result = combination == video::add ? result + unsigned(value) : insert_field(result, lane * width, width, value);
  }
  return result;
}

template <int Width, bool IsSigned>
HIPIFY_HOST_DEVICE word pack_saturated(reg<int> high, reg<int> low, word rest = 0) {
  using namespace detail;
  const unsigned shifted = unsigned(static_cast<unsigned long long>(rest.value) << 2 * Width);
  return insert_field(insert_field(shifted, 0, Width, saturate_field(low.value, Width, IsSigned)), Width, Width,
                      saturate_field(high.value, Width, IsSigned));
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
