// Checks cooperative groups, and the barriers and atomics of libcu++, against sums made one by one.
#include "group_copy.h"
#include "group_reduce.h"
#include "libcu_pipeline.h"
#include "test_case.h"

namespace cg = cooperative_groups;

__device__ int number_of(const TestCase* test_case, unsigned thread) { return static_cast<int>(test_case->numbers[thread] >> 44); }

// The threads that should make up the calling thread's group, in order.
struct Members {
  unsigned char threads[most_threads];
  unsigned size = 0, rank = 0;

  template <class Belongs> __device__ explicit Members(Belongs belongs) {
    for (unsigned thread = 0; thread < most_threads; ++thread) {
      if (thread == own_rank()) rank = size;
      if (belongs(thread)) threads[size++] = thread;
    }
  }
};

template <class Group> __device__ void check_collectives(TestCase* test_case, const Group& group, const Members& members) {
  const int number = number_of(test_case, own_rank());
  int sum = 0, earlier = 0, largest = number, smallest_so_far = number;
  for (unsigned rank = 0; rank < members.size; ++rank) {
    const int other = number_of(test_case, members.threads[rank]);
    sum += other;
    if (rank < members.rank) earlier += other;
    if (other > largest) largest = other;
    if (rank < members.rank && other < smallest_so_far) smallest_so_far = other;
  }
  EXPECT(group.size() == members.size && group.thread_rank() == members.rank);
  EXPECT(cg::reduce(group, number, cg::plus<int>()) == sum);
  EXPECT(cg::reduce(group, 1.0 * number, cg::greater<double>()) == largest);
  EXPECT(cg::inclusive_scan(group, number) == earlier + number);
  EXPECT(cg::exclusive_scan(group, number) == earlier);
  EXPECT(cg::inclusive_scan(group, number, cg::less<int>()) == smallest_so_far);
  EXPECT(group.shfl(number, members.size / 3) == number_of(test_case, members.threads[members.size / 3]));
  EXPECT(group.any(members.rank == members.size - 1) && !group.any(0));
  EXPECT(group.all(1) && !group.all(members.rank != members.size - 1));
}

template <class Group> __device__ void check_lanes(TestCase* test_case, const Group& group, const Members& members) {
  check_collectives(test_case, group, members);
  const int number = number_of(test_case, own_rank());
  unsigned odd = 0, peers = 0;
  for (unsigned rank = 0; rank < members.size; ++rank) {
    odd |= (number_of(test_case, members.threads[rank]) & 1u) << rank;
    peers |= unsigned(test_case->labels[members.threads[rank]] == test_case->labels[own_rank()]) << rank;
  }
  EXPECT(group.ballot(number & 1) == odd);
  EXPECT(group.match_any(test_case->labels[own_rank()]) == peers);

  struct Triple { int first; unsigned second, third; };
  const Triple below = group.shfl_up(Triple{number, 0, own_rank()}, 2);
  EXPECT(members.rank < 2 || below.third == members.threads[members.rank - 2]);
  const unsigned above = group.shfl_down(own_rank(), 3);
  EXPECT(members.rank + 3 >= members.size || above == members.threads[members.rank + 3]);
}

template <unsigned Threads> __device__ Members tile_members() {
  return Members([](unsigned thread) { return thread / Threads == own_rank() / Threads; });
}

__global__ void check_tiles(TestCase* test_case) {
  __shared__ cg::block_tile_memory<most_threads> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
  const auto wide = cg::tiled_partition<128>(block);
  check_collectives(test_case, wide, tile_members<128>());
  check_collectives(test_case, cg::tiled_partition<64>(wide), tile_members<64>());

  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  EXPECT(warp.meta_group_rank() == own_rank() / 32 && warp.meta_group_size() == 8);
  check_lanes(test_case, warp, tile_members<32>());
  warp.sync();

  const auto eighth = cg::tiled_partition<4>(warp);
  EXPECT(eighth.meta_group_rank() == own_rank() % 32 / 4 && eighth.meta_group_size() == 8);
  EXPECT(eighth.shfl_xor(own_rank(), 1) == (own_rank() ^ 1));
  check_lanes(test_case, eighth, tile_members<4>());

  const cg::thread_group half = cg::tiled_partition(block, 16);
  EXPECT(half.size() == 16 && half.thread_rank() == own_rank() % 16);
}

__global__ void check_partitions(TestCase* test_case) {
  const unsigned own = own_rank();
  if (test_case->masks[own] == 0) return;
  const auto active = cg::coalesced_threads();
  // NVIDIA GPUs do not promise that all threads that are left are coalesced.
  const unsigned lanes = hipify::activemask();
  const auto is_active = [=](unsigned thread) { return thread / 32 == own / 32 && (lanes >> thread % 32 & 1); };
  const Members all(is_active);
  for (unsigned rank = 0; rank < all.size; ++rank) EXPECT(test_case->masks[all.threads[rank]] != 0);
  check_lanes(test_case, active, all);
  active.sync();

  const auto labeled = cg::labeled_partition(active, test_case->labels[own]);
  check_lanes(test_case, labeled, Members([=](unsigned thread) { return is_active(thread) && test_case->labels[thread] == test_case->labels[own]; }));
  active.sync();

  const auto is_odd = [=](unsigned thread) { return (number_of(test_case, thread) & 1) != 0; };
  const auto binary = cg::binary_partition(active, is_odd(own));
  check_lanes(test_case, binary, Members([=](unsigned thread) { return is_active(thread) && is_odd(thread) == is_odd(own); }));
  active.sync();

  const cg::coalesced_group four = cg::tiled_partition(active, 4);
  const unsigned from_tile = all.size - all.rank / 4 * 4;
  EXPECT(four.thread_rank() == all.rank % 4 && four.size() == (from_tile < 4 ? from_tile : 4));
}

__global__ void check_grid(TestCase* test_case) {
  const unsigned block_rank = blockIdx.y * 3 + blockIdx.x;
  EXPECT(cg::grid_group::block_rank() == block_rank && cg::grid_group::num_blocks() == 6);
  EXPECT(cg::grid_group::thread_rank() == block_rank * 40 + own_rank() && cg::grid_group::num_threads() == 240);
  EXPECT(cg::grid_group::group_dim().x == 3 && cg::this_thread_block().group_dim().x == 10);
}

// The first 64 threads copy numbers through two stages to the other 128.
__global__ void check_pipeline(TestCase* test_case) {
  __shared__ long long staged[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const unsigned own = own_rank();
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, 64);
  for (unsigned batch = 0; batch < 7; ++batch) {
    if (own < 64) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&staged[batch % 2][own], &test_case->numbers[batch * 9 + own], sizeof(long long), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      EXPECT(staged[batch % 2][63 - own % 64] == test_case->numbers[batch * 9 + 63 - own % 64]);
      pipeline.consumer_release();
    }
  }
}

__global__ void check_barrier(TestCase* test_case) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ unsigned copied[most_threads], arrived;
  __shared__ float halves;
  const auto block = cg::this_thread_block();
  if (own_rank() == 0) init(&barrier, block.size()), arrived = 0, halves = 0;
  cg::memcpy_async(block, copied, test_case->labels, 37 * sizeof(unsigned));
  cg::wait(block);
  EXPECT(copied[own_rank() % 37] == test_case->labels[own_rank() % 37]);

  const cuda::atomic_ref<unsigned, cuda::thread_scope_block> count(arrived);
  const cuda::atomic_ref<float, cuda::thread_scope_block> total(halves);
  for (unsigned phase = 1; phase <= 3; ++phase) {
    ++count;
    total.fetch_add(0.5f, cuda::memory_order_relaxed);
    barrier.arrive_and_wait();
    EXPECT(count == phase * block.size() && total.load() == 0.5f * count);
    barrier.wait(barrier.arrive());
  }
}

int main() {
  return run_test_cases("tiles", check_tiles, dim3(16, 16), 6) | run_test_cases("partitions", check_partitions, dim3(96), 30) |
         run_test_cases("grid", check_grid, dim3(10, 4), 3, dim3(3, 2)) |
         run_test_cases("pipeline", check_pipeline, dim3(192), 12) | run_test_cases("barrier", check_barrier, dim3(160), 12);
}
