// CUB's warp-striped arrangement, and its warp classes for a lane count that is no power of two.
// targets: gfx90a
#include <cstdio>
#include <cub/cub.cuh>

const int thread_count = 128, item_count = 3, lane_count = 20;

__global__ void stripe(const int *input, int *output) {
  using Exchange = cub::BlockExchange<int, thread_count, item_count>;
  __shared__ Exchange::TempStorage storage;
  int items[item_count];
  cub::LoadDirectWarpStriped(threadIdx.x, input, items, 370, -1);
  items[1] += threadIdx.x;
  Exchange(storage).WarpStripedToBlocked(items, items);
  __syncthreads();
  items[2] *= 3;
  Exchange(storage).BlockedToWarpStriped(items, items);
  items[0] -= threadIdx.x;
  cub::StoreDirectWarpStriped(threadIdx.x, output, items, 380);
}

struct Maximum {
  __device__ int operator()(int left, int right) const { return left < right ? right : left; }
};

__global__ void reduce(const int *input, int *output) {
  using Reduce = cub::WarpReduce<int, lane_count>;
  __shared__ Reduce::TempStorage storage[4][thread_count / 32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, item = input[threadIdx.x];
  if (lane >= lane_count) return;
  const int sum = Reduce(storage[0][warp]).Sum(item), maximum = Reduce(storage[1][warp]).Reduce(item, Maximum(), 7);
  const int head_sum = Reduce(storage[2][warp]).HeadSegmentedSum(item, lane % 6 == 0);
  const int tail_sum = Reduce(storage[3][warp]).TailSegmentedSum(item, lane % 6 == 5 || lane == lane_count - 1);
  if (lane == 0) output[threadIdx.x] = sum + 1000 * maximum;
  if (lane % 6 == 0) output[thread_count + threadIdx.x] = head_sum + 3 * tail_sum;
}

__global__ void scan(const int *input, int *output) {
  using Scan = cub::WarpScan<int, lane_count>;
  __shared__ Scan::TempStorage storage[3][thread_count / 32];
  const int warp = threadIdx.x / 32, item = input[threadIdx.x];
  if (threadIdx.x % 32 >= lane_count) return;
  int total, maximum;
  Scan(storage[0][warp]).InclusiveSum(item, output[threadIdx.x]);
  Scan(storage[1][warp]).ExclusiveSum(item, output[thread_count + threadIdx.x], total);
  Scan(storage[2][warp]).ExclusiveScan(item, maximum, 50, Maximum());
  output[2 * thread_count + threadIdx.x] = total + 1000 * maximum;
}

int main() {
  const int size = thread_count * item_count;
  int *input, *output;
  cudaMallocManaged(&input, size * sizeof(int));
  cudaMallocManaged(&output, size * sizeof(int));
  for (int index = 0; index < size; ++index) input[index] = index * 37 % 101, output[index] = 0;
  auto print_checksum = [&](const char *name) {
    cudaDeviceSynchronize();
    unsigned checksum = 0;
    for (int index = 0; index < size; output[index++] = 0) checksum = checksum * 31 + output[index];
    printf("%s %08x\n", name, checksum);
  };
  stripe<<<1, thread_count>>>(input, output);
  print_checksum("stripe");
  reduce<<<1, thread_count>>>(input, output);
  print_checksum("reduce");
  scan<<<1, thread_count>>>(input, output);
  print_checksum("scan");
}
