// Cooperative groups within one 32-lane warp: coalesced groups and tiles. Programs include groups.h.
#ifndef HIPIFY_GROUP_LANES_H
#define HIPIFY_GROUP_LANES_H

#include "group_base.h"
#include "warp_match.h"

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)
namespace cooperative_groups {
inline namespace warp32 {

namespace details {
using hipify::detail::Shuffle;
using hipify::detail::shuffle;

// Which part of its parent a group is.
class Part {
 public:
  __device__ Part(unsigned rank, unsigned parts) : rank_(rank), parts_(parts) {}
  __device__ unsigned meta_group_rank() const { return rank_; }
  __device__ unsigned meta_group_size() const { return parts_; }

 private:
  unsigned rank_, parts_;
};

template <class Parent> __device__ inline Part part_of(const Parent& parent, unsigned tile_size) {
  return Part(parent.thread_rank() / tile_size, (parent.num_threads() + tile_size - 1) / tile_size);
}

// The mask without its lowest `skipped` lanes.
__device__ inline unsigned skip_lanes(unsigned lanes, unsigned skipped) {
  for (; skipped != 0 && lanes != 0; --skipped) lanes &= lanes - 1;
  return lanes;
}

// Votes and matches. Group::by_rank turns a mask of lanes into a mask of ranks.
template <class Group> class LaneGroup : public thread_group, public Part {
 public:
  __device__ void sync() const { hipify::syncwarp(lanes_); }
  __device__ int any(int vote) const { return hipify::any_sync(lanes_, vote); }
  __device__ int all(int vote) const { return hipify::all_sync(lanes_, vote); }
  __device__ unsigned ballot(int vote) const { return Group::by_rank(lanes_, hipify::ballot_sync(lanes_, vote)); }
  template <class Value> __device__ unsigned match_any(Value item) const {
    return Group::by_rank(lanes_, hipify::match_any_sync(lanes_, item));
  }
  template <class Value> __device__ unsigned match_all(Value item, int& all_same) const {
    return Group::by_rank(lanes_, hipify::match_all_sync(lanes_, item, &all_same));
  }

 protected:
  __device__ LaneGroup(unsigned lanes, Part part) : thread_group(Kind::lanes, lanes), Part(part) {}
};

// A tile of at most one warp.
template <unsigned Threads> class WarpTile : public LaneGroup<WarpTile<Threads>> {
 public:
  template <class Parent>
  __device__ WarpTile(const Parent&, Part part) : LaneGroup<WarpTile>(~0u >> (32 - Threads) << first_lane(), part) {}

  static __device__ constexpr unsigned num_threads() { return Threads; }
  static __device__ constexpr unsigned size() { return Threads; }
  static __device__ unsigned thread_rank() { return hipify::lane_id() & (Threads - 1); }

  template <class Value> __device__ Value shfl(HIPIFY_MAYBE_UNSET Value item, int rank) const {
    return shuffle<Shuffle::index>(this->lanes_, item, rank, Threads);
  }
  template <class Value> __device__ Value shfl_up(HIPIFY_MAYBE_UNSET Value item, unsigned delta) const {
    return shuffle<Shuffle::up>(this->lanes_, item, delta, Threads);
  }
  template <class Value> __device__ Value shfl_down(HIPIFY_MAYBE_UNSET Value item, unsigned delta) const {
    return shuffle<Shuffle::down>(this->lanes_, item, delta, Threads);
  }
  template <class Value> __device__ Value shfl_xor(HIPIFY_MAYBE_UNSET Value item, unsigned flipped) const {
    return shuffle<Shuffle::butterfly>(this->lanes_, item, flipped, Threads);
  }

 private:
  friend class LaneGroup<WarpTile>;
  static __device__ unsigned first_lane() { return hipify::lane_id() & ~(Threads - 1); }
  static __device__ unsigned by_rank(unsigned, unsigned chosen) { return chosen >> first_lane(); }
};
}  // namespace details

class coalesced_group : public details::LaneGroup<coalesced_group> {
 public:
  __device__ coalesced_group(unsigned lanes, details::Part part) : LaneGroup(lanes, part) {}

  __device__ unsigned num_threads() const { return __popc(lanes_); }
  __device__ unsigned size() const { return num_threads(); }
  __device__ unsigned thread_rank() const { return __popc(lanes_ & hipify::lanemask_lt()); }

  template <class Value> __device__ Value shfl(HIPIFY_MAYBE_UNSET Value item, unsigned rank) const {
    const bool is_leader = __builtin_constant_p(rank) && rank == 0;
    const int lane = is_leader       ? __builtin_ctz(lanes_)
                     : lanes_ == ~0u ? rank
                                     : __ffs(static_cast<int>(details::skip_lanes(lanes_, rank))) - 1;
    return details::shuffle<details::Shuffle::index>(lanes_, item, lane, hipify::warp_size);
  }
  template <class Value> __device__ Value shfl_up(HIPIFY_MAYBE_UNSET Value item, unsigned delta) const {
    return shfl(item, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class Value> __device__ Value shfl_down(HIPIFY_MAYBE_UNSET Value item, unsigned delta) const {
    return shfl(item, thread_rank() + (delta < num_threads() - thread_rank() ? delta : 0));
  }

 private:
  friend class details::LaneGroup<coalesced_group>;
  static __device__ unsigned by_rank(unsigned lanes, unsigned chosen) {
    if (lanes == ~0u) return chosen;
    unsigned ranks = 0;
    for (unsigned rank = 0; lanes != 0; lanes &= lanes - 1, ++rank)
      ranks |= static_cast<unsigned>((chosen & lanes & (0u - lanes)) != 0) << rank;
    return ranks;
  }
};

__device__ inline coalesced_group coalesced_threads() { return {hipify::activemask(), {0, 1}}; }

__device__ inline coalesced_group tiled_partition(const thread_group& parent, unsigned tile_size) {
  const unsigned lanes = parent.warp_lanes(), rank = __popc(lanes & hipify::lanemask_lt());
  const unsigned from_tile = details::skip_lanes(lanes, rank / tile_size * tile_size);
  return {from_tile & ~details::skip_lanes(from_tile, tile_size), details::part_of(parent, tile_size)};
}

template <class Group> __device__ inline coalesced_group binary_partition(const details::LaneGroup<Group>& parent, bool vote) {
  const unsigned lanes = parent.warp_lanes(), in_favour = hipify::ballot_sync(lanes, vote);
  if (in_favour == 0 || in_favour == lanes) return {lanes, {0, 1}};
  return {vote ? in_favour : lanes & ~in_favour, {vote, 2}};
}

template <class Group, class Label>
__device__ inline coalesced_group labeled_partition(const details::LaneGroup<Group>& parent, Label label) {
  const unsigned lanes = parent.warp_lanes(), peers = hipify::match_any_sync(lanes, label);
  const unsigned leader = peers & (0u - peers), leaders = hipify::ballot_sync(lanes, leader == hipify::lanemask_eq());
  return {peers, details::Part(__popc(leaders & (leader - 1)), __popc(leaders))};
}

}  // namespace warp32
}  // namespace cooperative_groups
#endif

#endif
