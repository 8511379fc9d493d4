// Random inputs for one launch, and the tally of its checks.
//
// The checks are plain HIP programs. They run on the emulator, or on a real GPU.
#ifndef WARP_LAYER_TEST_CASE_H
#define WARP_LAYER_TEST_CASE_H

#include <hip/hip_runtime.h>

#include <stdio.h>
#include <stdlib.h>

constexpr unsigned most_threads = 256;

struct TestCase {
  long long numbers[most_threads];
  // The bits of +0, -0, NaN or 1.
  unsigned labels[most_threads];
  // The mask that each thread passes. A thread with none exits at once.
  unsigned masks[most_threads];
  int operands[most_threads / 32], segments[most_threads / 32];
  unsigned checks, wrong, wrong_line;
};

#define EXPECT(condition) tally(test_case, condition, __LINE__)

__device__ inline void tally(TestCase* test_case, bool holds, unsigned line) {
  atomicAdd(&test_case->checks, 1u);
  if (!holds && atomicAdd(&test_case->wrong, 1u) == 0) test_case->wrong_line = line;
}

__device__ inline unsigned own_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

inline unsigned random_word() { return static_cast<unsigned>(rand()) << 16 ^ rand(); }

inline void draw_warp(TestCase* test_case, unsigned warp, unsigned threads) {
  const unsigned labels[] = {0, 0x80000000u, 0x7fc00000u, 0x3f800000u};
  const unsigned chosen = random_word(), stay = rand() % 33, pattern = rand() % 5, kinds = 1 + rand() % 4;
  test_case->operands[warp] = rand() % 75 - 5;
  test_case->segments[warp] = 1 << rand() % 6;
  for (unsigned lane = 0, thread = warp * 32; lane < 32; ++lane, ++thread) {
    const bool is_chosen = chosen >> lane & 1;
    // All lanes; all lanes, of which some exit; some lanes; two sets of lanes side by side.
    const unsigned masks[] = {~0u, ~0u, lane < stay ? ~0u : 0, is_chosen ? chosen : 0, is_chosen ? chosen : ~chosen};
    test_case->masks[thread] = thread < threads ? masks[pattern] : 0;
    test_case->numbers[thread] = static_cast<long long>(1ull * random_word() << 32 | random_word());
    test_case->labels[thread] = labels[(2 + rand() % kinds) % 4];
  }
}

// Launches the kernel on fresh inputs `rounds` times. Returns 1 if a check fails.
inline int run_test_cases(const char* name, void (*kernel)(TestCase*), dim3 block, unsigned rounds, dim3 grid = dim3()) {
  static TestCase* test_case;
  if (!test_case && hipHostMalloc(reinterpret_cast<void**>(&test_case), sizeof(TestCase), 0) != hipSuccess) exit(2);
  test_case->checks = test_case->wrong = 0;
  for (unsigned round = 0; round < rounds && test_case->wrong == 0; ++round) {
    for (unsigned warp = 0; warp < most_threads / 32; ++warp) draw_warp(test_case, warp, block.x * block.y * block.z);
    hipLaunchKernelGGL(kernel, grid, block, 0, 0, test_case);
    if (hipDeviceSynchronize() != hipSuccess) exit(2);
  }
  if (test_case->wrong != 0) printf("wrong: %s, line %u\n", name, test_case->wrong_line);
  else printf("%s: %u checks\n", name, test_case->checks);
  return test_case->wrong != 0 || test_case->checks == 0;
}

#endif
