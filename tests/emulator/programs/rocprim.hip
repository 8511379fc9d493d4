// Runs rocPRIM's kernels, which AMD wrote and tests on its GPUs, and compares them with the C++ standard library.
// They use DPP, lane permutations, and look-back between workgroups.
// targets: gfx90a gfx1100
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <rocprim/block/block_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <vector>

constexpr int value_count = 20011, block_size = 128, items_per_thread = 4;

__global__ __launch_bounds__(block_size) void sort_block(const int *input, int *output) {
  int keys[items_per_thread];
  for (int index = 0; index < items_per_thread; ++index) keys[index] = input[threadIdx.x * items_per_thread + index];
  rocprim::block_radix_sort<int, block_size, items_per_thread>().sort(keys);
  for (int index = 0; index < items_per_thread; ++index) output[threadIdx.x * items_per_thread + index] = keys[index];
}

// Calls `algorithm` once for the size of its temporary storage, and once to run.
template <class Algorithm> void run_algorithm(Algorithm algorithm) {
  void *storage = nullptr;
  size_t size = 0;
  if (algorithm(storage, size) || hipMalloc(&storage, size) || algorithm(storage, size)) exit(1);
}

void print_comparison(const char *name, const std::vector<int> &expected, const int *actual) {
  printf("%s: %s\n", name, std::equal(expected.begin(), expected.end(), actual) ? "equal" : "different");
}

int main() {
  int *input, *output;
  if (hipMallocManaged(&input, value_count * sizeof(int)) || hipMallocManaged(&output, value_count * sizeof(int))) return 1;
  std::mt19937 random;
  std::generate_n(input, value_count, [&] { return int(random() % 200001) - 100000; });

  run_algorithm([&](void *storage, size_t &size) { return rocprim::reduce(storage, size, input, output, value_count); });
  print_comparison("reduce", {std::accumulate(input, input + value_count, 0)}, output);

  std::vector<int> expected(value_count);
  std::partial_sum(input, input + value_count, expected.begin());
  run_algorithm([&](void *storage, size_t &size) { return rocprim::inclusive_scan(storage, size, input, output, value_count); });
  print_comparison("inclusive_scan", expected, output);

  expected.assign(input, input + block_size * items_per_thread);
  std::sort(expected.begin(), expected.end());
  sort_block<<<1, block_size>>>(input, output);
  print_comparison("block_radix_sort", expected, output);
}
