// Compiles CUDA source in strings with NVRTC's options, for the GPU in the first argument.
#include <nvrtc.h>
#include <stdio.h>

#include <string>

static const char *raw_source = R"(
#include <cooperative_groups.h>
#include <cuda_fp16.h>
extern "C" __global__ void total(float *values, half *halves) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  values[lane] += __shfl_down_sync(0xffffffff, values[lane], DISTANCE) + __popc(lane);
  cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).sync();
  atomicAdd(halves, __hmax(halves[1], halves[2]));
})";

void print_result(nvrtcProgram program, const char *gpu_option) {
  const std::string architecture = "--gpu-architecture=compute_" + std::to_string(80);
  const char *options[] = {architecture.c_str(), "--use_fast_math", "--define-macro=DISTANCE=16", "--std=c++17", gpu_option};
  size_t code_size = 0;
  const nvrtcResult status = nvrtcCompileProgram(program, 5, options);
  static char log[1 << 20];
  nvrtcGetProgramLog(program, log), fputs(log, stderr), nvrtcGetCUBINSize(program, &code_size);
  printf("status %d, code %d\n", status, code_size > 0);
}

int main(int, char **arguments) {
  const std::string quoted_source = "__global__ void vote(unsigned *masks) {\n"
                                    "  *masks = __ballot_sync(~0u, \"ab\"[*masks] == 'a');\n"
                                    "}\n";
  nvrtcProgram first, second;
  nvrtcCreateProgram(&first, raw_source, "total.cu", 0, nullptr, nullptr);
  nvrtcCreateProgram(&second, quoted_source.c_str(), "vote.cu", 0, nullptr, nullptr);
  print_result(first, arguments[1]);
  print_result(second, arguments[1]);
}
