// cub::WarpReduce and cub::WarpScan for a lane count that is no power of two. Such a group is the first lanes of each
// 32-lane warp in CUB, while hipCUB tiles the wavefront with it. Programs include cub_warp.h.
#ifndef HIPIFY_CUB_PARTIAL_WARP_H
#define HIPIFY_CUB_PARTIAL_WARP_H

#include "warp.h"

#ifdef __HIPCC__
namespace hipify {
namespace detail {

template <class Value, int Lanes> class PartialWarp {
 public:
  struct TempStorage {};
  __device__ explicit PartialWarp(TempStorage&) {}

 protected:
  static constexpr unsigned mask = ~0u >> (32 - Lanes);
  struct Add {
    __device__ Value operator()(const Value& lhs, const Value& rhs) const { return lhs + rhs; }
  };
  template <Shuffle Kind> static __device__ Value read_lane(Value item, unsigned operand) {
    return shuffle<Kind>(mask, item, operand, warp_size);
  }
};

template <class Value, int Lanes> class PartialWarpReduce : public PartialWarp<Value, Lanes> {
  using Base = PartialWarp<Value, Lanes>;
  using Add = typename Base::Add;

 public:
  using Base::Base;

  // Each lane gets the reduction of the lanes from itself up to `end_lane`, exclusive.
  template <class Operation> __device__ Value Reduce(Value item, Operation operation, int end_lane = Lanes) {
    for (int step = 1; step < Lanes; step *= 2) {
      const Value other = Base::template read_lane<Shuffle::down>(item, step);
      const int source_lane = static_cast<int>(lane_id()) + step;
      if (source_lane < end_lane && source_lane < Lanes) item = operation(item, other);
    }
    return item;
  }

  template <class Operation, class Flag> __device__ Value TailSegmentedReduce(Value item, Flag is_tail, Operation operation) {
    return Reduce(item, operation, find_end_lane(ballot_sync(Base::mask, static_cast<bool>(is_tail))));
  }
  template <class Operation, class Flag> __device__ Value HeadSegmentedReduce(Value item, Flag is_head, Operation operation) {
    return Reduce(item, operation, find_end_lane(ballot_sync(Base::mask, static_cast<bool>(is_head)) >> 1));
  }

  __device__ Value Sum(Value item, int end_lane = Lanes) { return Reduce(item, Add(), end_lane); }
  template <class Flag> __device__ Value TailSegmentedSum(Value item, Flag is_tail) {
    return TailSegmentedReduce(item, is_tail, Add());
  }
  template <class Flag> __device__ Value HeadSegmentedSum(Value item, Flag is_head) {
    return HeadSegmentedReduce(item, is_head, Add());
  }

 private:
  static __device__ int find_end_lane(unsigned tail_lanes) {
    return __ffs(static_cast<int>((tail_lanes | 1u << (Lanes - 1)) & lanemask_ge()));
  }
};

template <class Value, int Lanes> class PartialWarpScan : public PartialWarp<Value, Lanes> {
  using Base = PartialWarp<Value, Lanes>;
  using Add = typename Base::Add;

 public:
  using Base::Base;

  __device__ Value Broadcast(Value item, unsigned source_lane) {
    return Base::template read_lane<Shuffle::index>(item, source_lane);
  }

  template <class Operation> __device__ void InclusiveScan(Value item, Value& inclusive, Operation operation) {
    for (unsigned step = 1; step < Lanes; step *= 2) {
      const Value other = Base::template read_lane<Shuffle::up>(item, step);
      if (lane_id() >= step) item = operation(other, item);
    }
    inclusive = item;
  }
  template <class Operation> __device__ void InclusiveScan(Value item, Value& inclusive, Operation operation, Value& total) {
    InclusiveScan(item, inclusive, operation);
    total = Broadcast(inclusive, Lanes - 1);
  }

  // Without an initial value, the exclusive result of lane 0 is unspecified.
  template <class Operation> __device__ void Scan(Value item, Value& inclusive, Value& exclusive, Operation operation) {
    InclusiveScan(item, inclusive, operation);
    exclusive = Base::template read_lane<Shuffle::up>(inclusive, 1);
  }
  template <class Operation>
  __device__ void Scan(Value item, Value& inclusive, Value& exclusive, Value initial, Operation operation) {
    Scan(lane_id() == 0 ? operation(initial, item) : item, inclusive, exclusive, operation);
    if (lane_id() == 0) exclusive = initial;
  }

  template <class Operation> __device__ void ExclusiveScan(Value item, Value& exclusive, Operation operation) {
    Scan(item, item, exclusive, operation);
  }
  template <class Operation> __device__ void ExclusiveScan(Value item, Value& exclusive, Operation operation, Value& total) {
    Scan(item, item, exclusive, operation);
    total = Broadcast(item, Lanes - 1);
  }
  template <class Operation> __device__ void ExclusiveScan(Value item, Value& exclusive, Value initial, Operation operation) {
    Scan(item, item, exclusive, initial, operation);
  }
  template <class Operation>
  __device__ void ExclusiveScan(Value item, Value& exclusive, Value initial, Operation operation, Value& total) {
    ExclusiveScan(item, exclusive, operation, total);
    exclusive = lane_id() == 0 ? initial : operation(initial, exclusive);
  }

  __device__ void InclusiveSum(Value item, Value& inclusive) { InclusiveScan(item, inclusive, Add()); }
  __device__ void InclusiveSum(Value item, Value& inclusive, Value& total) { InclusiveScan(item, inclusive, Add(), total); }
  __device__ void ExclusiveSum(Value item, Value& exclusive) { ExclusiveScan(item, exclusive, Value(), Add()); }
  __device__ void ExclusiveSum(Value item, Value& exclusive, Value& total) {
    ExclusiveScan(item, exclusive, Value(), Add(), total);
  }
};

}  // namespace detail
}  // namespace hipify
#endif

#endif
