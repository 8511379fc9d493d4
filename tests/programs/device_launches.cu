// Launches from device code: their order, nesting, arguments, copies and errors.
// targets: gfx90a rocm7:gfx1100
// flags: -rdc=true
#include <cstdio>

struct Step {
  char digit;
  double factor;
};

template <int Base> __global__ void append(long long *number, Step step) { *number = *number * Base + int(step.digit * step.factor); }

__global__ void descend(long long *number, int depth) {
  *number = *number * 10 + depth;
  if (depth == 3) return;
  append<10><<<1, 1, 0, cudaStreamTailLaunch>>>(number, Step{char(depth), 2});
  descend<<<1, 1>>>(number, depth + 1);
  append<100><<<dim3(1), 1>>>(number, {7, 1});
}

__global__ void add_index(int *row) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  atomicAdd(row, staged[blockDim.x - 1 - threadIdx.x] * (blockIdx.x + 1));
}

__global__ void spread(int *rows, int *errors) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemsetAsync(rows + index, 0, sizeof(int), stream);
  add_index<<<2, index == 5 ? 2000 : index + 1, 512, stream>>>(rows + index);
  errors[index] = cudaGetLastError() != cudaSuccess;
  errors[index] += 2 * (cudaGetLastError() != cudaSuccess);
  cudaMemcpyAsync(rows + 8 + index, rows + index, sizeof(int), cudaMemcpyDeviceToDevice, stream);
  cudaStreamDestroy(stream);
}

int main() {
  long long *number;
  int *rows;
  cudaMallocManaged(&number, sizeof *number);
  cudaMallocManaged(&rows, 24 * sizeof *rows);
  *number = 0;
  descend<<<1, 1>>>(number, 1);
  spread<<<2, 4>>>(rows, rows + 16);
  const cudaError_t status = cudaDeviceSynchronize();
  printf("status %d, order %lld\n", status, *number);
  for (int index = 8; index < 24; ++index) printf("%d%c", rows[index], index % 8 == 7 ? '\n' : ' ');
}
