// PTX's shfl for a 32-lane warp.
#ifndef HIPIFY_PTX_WARP_H
#define HIPIFY_PTX_WARP_H

#include "ptx.h"
#include "warp.h"

#ifdef __HIPCC__
namespace hipify {
namespace ptx {

enum class route { up, down, bfly, idx };

// `bounds` holds the last lane of a segment in bits 0 to 4, and the lane bits that name the segment
// in bits 8 to 12. A lane whose source is out of range reads itself.
__device__ inline word shfl(route way, word item, word operand, word bounds, word lanes, bool& in_range) {
  const int own = int(lane_id()), step = operand.value & 31, segment_bits = bounds.value >> 8 & 31;
  const int limit = (own & segment_bits) | (bounds.value & 31 & ~segment_bits);
  const int source = way == route::up     ? own - step
                     : way == route::down ? own + step
                     : way == route::bfly ? own ^ step
                                          : (own & segment_bits) | (step & ~segment_bits);
  in_range = way == route::up ? source >= limit : source <= limit;
  return hipify::shfl_sync(lanes.value, item.value, in_range ? source : own);
}

__device__ inline word shfl(route way, word item, word operand, word bounds, word lanes) {
  bool in_range;
  return shfl(way, item, operand, bounds, lanes, in_range);
}

// elect.sync: returns the lowest lane of `lanes`.
__device__ inline word elect_lane(word lanes, bool& is_elected) {
  const unsigned leader = __ffs(lanes.value) - 1;
  is_elected = lane_id() == leader;
  return leader;
}

}  // namespace ptx
}  // namespace hipify
#endif
#endif
