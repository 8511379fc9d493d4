// <cuda/pipeline>. Copies are complete when they return, so a pipeline only orders its stages.
//
// Waits poll, so producers and consumers that take different branches must be in different wavefronts.
#ifndef HIPIFY_LIBCU_PIPELINE_H
#define HIPIFY_LIBCU_PIPELINE_H

#include "libcu_barrier.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda/pipeline>
#elif defined(__HIPCC__)

namespace hipify {
namespace atomics {
template <Scope Reach> struct Stage { Arrivals<Reach> commits, releases; };

// The position of the producer or the consumer in the ring of stages.
struct Cursor {
  unsigned stage = 0;
  unsigned long long laps = 0;

  __device__ void advance(unsigned stages) {
    if (++stage == stages) stage = 0, ++laps;
  }
};
}  // namespace atomics
}  // namespace hipify

namespace cuda {

enum class pipeline_role { producer, consumer };

template <thread_scope Reach, unsigned char Stages> struct pipeline_shared_state {
  hipify::atomics::Stage<hipify::atomics::Scope(Reach)> stages[Stages];
  hipify::atomics::Arrivals<hipify::atomics::Scope(Reach)> producers, consumers;
};

template <thread_scope Reach> class pipeline {
 public:
  template <class Group, unsigned char Stages>
  __device__ pipeline(const Group& group, pipeline_shared_state<Reach, Stages>* state, bool produces, bool consumes)
      : ring_(state->stages), stages_(Stages) {
    group.sync();  // An earlier pipeline may still use the state.
    if (group.thread_rank() == 0) *state = {};
    group.sync();
    state->producers.arrive(produces);
    state->consumers.arrive(consumes);
    group.sync();
    producers_ = state->producers.so_far();
    consumers_ = state->consumers.so_far();
  }

  __device__ void producer_acquire() { ring_[head_.stage].releases.wait_for(head_.laps * consumers_); }
  __device__ void producer_commit() {
    ring_[head_.stage].commits.arrive();
    head_.advance(stages_);
  }
  __device__ void consumer_wait() { ring_[tail_.stage].commits.wait_for((tail_.laps + 1) * producers_); }
  __device__ void consumer_release() {
    ring_[tail_.stage].releases.arrive();
    tail_.advance(stages_);
  }

 private:
  hipify::atomics::Stage<hipify::atomics::Scope(Reach)>* ring_;
  unsigned stages_, producers_, consumers_;
  hipify::atomics::Cursor head_, tail_;
};

// A thread's own copies are complete already.
template <> class pipeline<thread_scope_thread> {
 public:
  __device__ void producer_acquire() {}
  __device__ void producer_commit() {}
  __device__ void consumer_wait() {}
  __device__ void consumer_release() {}
  __device__ bool quit() { return true; }
};

template <unsigned char Pending> __device__ inline void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <thread_scope Reach>
__device__ inline void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<Reach>&) {}

__device__ inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Reach, unsigned char Stages>
__device__ inline pipeline<Reach> make_pipeline(const Group& group, pipeline_shared_state<Reach, Stages>* state) {
  return {group, state, true, true};
}

template <class Group, thread_scope Reach, unsigned char Stages>
__device__ inline pipeline<Reach> make_pipeline(const Group& group, pipeline_shared_state<Reach, Stages>* state,
                                                pipeline_role role) {
  return {group, state, role == pipeline_role::producer, role == pipeline_role::consumer};
}

template <class Group, thread_scope Reach, unsigned char Stages>
__device__ inline pipeline<Reach> make_pipeline(const Group& group, pipeline_shared_state<Reach, Stages>* state,
                                                size_t producers) {
  return {group, state, group.thread_rank() < producers, group.thread_rank() >= producers};
}

}  // namespace cuda
#endif

#endif
