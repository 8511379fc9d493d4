// Cooperative launches with HIP's own grid barrier, and launches from a module.
// targets: gfx90a gfx1100
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>

constexpr int block_count = 6, block_size = 96, thread_count = block_count * block_size, step_count = 5;

// Moves each value to the previous block, `step_count` times.
__global__ void rotate_values(int *values) {
  const auto grid = cooperative_groups::this_grid();
  for (int step = 0; step < step_count; ++step) {
    const int value = values[(grid.thread_rank() + block_size) % thread_count];
    grid.sync();
    values[grid.thread_rank()] = value;
    grid.sync();
  }
}

extern "C" __global__ void print_arguments(char letter, double number) { printf("%c %.1f\n", letter, number); }

// Writes the program's own offload bundle to `path`.
void extract_bundle(const char *path) {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  const std::string executable(std::istreambuf_iterator<char>(file), {});
  size_t offset = 0;
  while (executable.compare(offset, 15, "__CLANG_OFFLOAD") != 0) offset += 4096;
  std::ofstream(path, std::ios::binary) << executable.substr(offset);
}

int main() {
  int *values, mismatch_count = 0;
  if (hipMallocManaged(&values, thread_count * sizeof(int))) return 1;
  for (int index = 0; index < thread_count; ++index) values[index] = index;
  void *arguments[] = {&values};
  if (hipLaunchCooperativeKernel(rotate_values, block_count, block_size, arguments, 0, nullptr)) return 1;
  for (int index = 0; index < thread_count; ++index)
    mismatch_count += values[index] != (index + step_count * block_size) % thread_count;
  printf("%d mismatches after the rotation\n", mismatch_count);
  const hipError_t status = hipLaunchCooperativeKernel(rotate_values, 1000, block_size, arguments, 0, nullptr);
  printf("an oversized grid is %s\n", status == hipErrorCooperativeLaunchTooLarge ? "rejected" : "accepted");

  hipModule_t module;
  hipFunction_t function;
  extract_bundle("bundle");
  if (hipModuleLoad(&module, "bundle") || hipModuleGetFunction(&function, module, "print_arguments")) return 1;
  struct { char letter; double number; } buffer = {'a', 1.5};
  size_t size = sizeof buffer;
  void *pointers[] = {&buffer.letter, &buffer.number};
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  if (hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, pointers, nullptr)) return 1;
  buffer = {'b', 2.5};
  return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
}
