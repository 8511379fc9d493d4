// Checks votes, shuffles, matches and reductions against the rules of PTX.
#include "cub_lanes.h"
#include "test_case.h"
#include "warp_match.h"
#include "warp_reduce.h"

enum Mode { by_index, up, down, butterfly };

// The lane that shfl.sync reads, from its description in the PTX manual.
__device__ int ptx_source(Mode mode, int lane, int operand, int segment) {
  const int step = operand & 31, first = lane & (32 - segment), last = first + segment - 1;
  if (mode == up) return lane - step >= first ? lane - step : lane;
  const int source = mode == by_index ? first | (step & (segment - 1)) : mode == down ? lane + step : lane ^ step;
  return source <= last ? source : lane;
}

__global__ void check_warp(TestCase* test_case) {
  const unsigned rank = own_rank(), lane = rank % 32, first = rank - lane, mask = test_case->masks[rank];
  if (mask == 0) return;
  const long long* numbers = test_case->numbers + first;
  const long long number = numbers[lane];
  const int operand = test_case->operands[rank / 32], segment = test_case->segments[rank / 32];

  unsigned live = 0, odd = 0, peers = 0, sum = 0, common = ~0u, largest = 0;
  int smallest = 0x7fffffff;
  for (unsigned other = 0; other < 32; ++other) {
    if (!(mask >> other & 1) || test_case->masks[first + other] == 0) continue;
    const unsigned word = static_cast<unsigned>(numbers[other]);
    live |= 1u << other;
    odd |= (word & 1) << other;
    peers |= unsigned(test_case->labels[first + other] == test_case->labels[rank]) << other;
    sum += word;
    common &= word | 0xffff;
    largest = word > largest ? word : largest;
    smallest = int(word) < smallest ? int(word) : smallest;
  }

  EXPECT(hipify::lane_id() == lane);
  EXPECT(hipify::WarpId() == rank / 32);
  EXPECT(hipify::lanemask_lt() == (1ull << lane) - 1);
  EXPECT(hipify::lanemask_gt() == static_cast<unsigned>(~1ull << lane));
  EXPECT(hipify::ballot_sync(mask, number & 1) == odd);
  EXPECT(hipify::any_sync(mask, number & 1) == (odd != 0));
  EXPECT(hipify::all_sync(mask, number & 1) == (odd == live));
  EXPECT(hipify::all_sync(mask, 1) == 1);
  EXPECT(hipify::uni_sync(mask, number & 1) == (odd == 0 || odd == live));

  // What a lane reads from one that takes no part is undefined.
  auto reads = [&](long long read, int source) { return !(live >> source & 1) || read == numbers[source]; };
  EXPECT(reads(hipify::shfl_sync(mask, number, operand, segment), ptx_source(by_index, lane, operand, segment)));
  EXPECT(reads(hipify::shfl_up_sync(mask, number, operand, segment), ptx_source(up, lane, operand, segment)));
  EXPECT(reads(hipify::shfl_down_sync(mask, number, operand, segment), ptx_source(down, lane, operand, segment)));
  EXPECT(reads(hipify::shfl_xor_sync(mask, number, operand, segment), ptx_source(butterfly, lane, operand, segment)));
  // A constant width and a constant operand take other paths.
  EXPECT(reads(hipify::shfl_sync(mask, number, operand), ptx_source(by_index, lane, operand, 32)));
  EXPECT(reads(hipify::shfl_up_sync(mask, number, operand), ptx_source(up, lane, operand, 32)));
  EXPECT(reads(hipify::shfl_down_sync(mask, number, operand), ptx_source(down, lane, operand, 32)));
  EXPECT(reads(hipify::shfl_xor_sync(mask, number, operand), ptx_source(butterfly, lane, operand, 32)));
  EXPECT(reads(hipify::shfl_up_sync(mask, number, 3), ptx_source(up, lane, 3, 32)));
  EXPECT(reads(hipify::shfl_down_sync(mask, number, 3), ptx_source(down, lane, 3, 32)));
  EXPECT(reads(hipify::ShuffleUp<8>(number, 2, 1, mask), lane % 8 >= 3 ? lane - 2 : lane));
  EXPECT(reads(hipify::ShuffleDown<8>(number, 2, 6, mask), lane % 8 <= 4 ? lane + 2 : lane));
  static_assert(std::is_same<decltype(hipify::shfl_sync(mask, 'a', 0)), int>::value, "small integers are promoted");

  float label;
  __builtin_memcpy(&label, &test_case->labels[rank], sizeof label);
  int all_same;
  EXPECT(hipify::match_any_sync(mask, label) == peers);
  EXPECT(hipify::match_any_sync(mask, 1ll * test_case->labels[rank] << 20) == peers);
  EXPECT((hipify::match_all_sync(mask, label, &all_same) & live) == (peers == live ? live : 0));
  EXPECT(all_same == (peers == live));

  EXPECT(hipify::reduce_add_sync(mask, static_cast<unsigned>(number)) == sum);
  EXPECT(hipify::reduce_and_sync(mask, static_cast<unsigned>(number) | 0xffff) == common);
  EXPECT(hipify::reduce_max_sync(mask, static_cast<unsigned>(number)) == largest);
  EXPECT(hipify::reduce_min_sync(mask, static_cast<int>(number)) == smallest);
}

int main() {
  return run_test_cases("two warps", check_warp, dim3(64), 150) | run_test_cases("three warps", check_warp, dim3(8, 4, 3), 60) |
         run_test_cases("a partial warp", check_warp, dim3(45), 60);
}
