// Texture and surface objects in every shape, address mode and filter. The emulator has no texture units.
// targets: gfx90a rocm7:gfx942
#include <cstdio>
#include <cstring>
#include <vector>

enum Fetch { index_1d, line, plane, volume, layered_line, layered_plane, corners, cube };
constexpr int sample_count = 256;
float *results;

// A multiple of 1/2048 from -1.5 to 2.5, and not a multiple of 1/1024.
__device__ float make_coordinate(int axis, float scale) {
  unsigned bits = (threadIdx.x * 3 + axis + 1) * 2654435761u;
  bits = (bits ^ bits >> 15) * 2246822519u;
  return ((bits >> 19 | 1) / 2048.0f - 1.5f) * scale;
}

template <class Value> __device__ float reduce(Value value) { return value; }
__device__ float reduce(float2 value) { return value.x + 2 * value.y; }
__device__ float reduce(uchar4 value) { return value.x + 2 * value.y + 3 * value.z + 5 * value.w; }

template <Fetch Kind, class Value> __global__ void fetch(cudaTextureObject_t texture, float scale, float *results) {
  const float x = make_coordinate(0, scale), y = make_coordinate(1, scale), z = make_coordinate(2, scale);
  float &result = results[threadIdx.x];
  if constexpr (Kind == index_1d) result = reduce(tex1Dfetch<Value>(texture, int(x * 4)));
  if constexpr (Kind == line) result = reduce(tex1D<Value>(texture, x));
  if constexpr (Kind == plane) result = reduce(tex2D<Value>(texture, x, y));
  if constexpr (Kind == volume) result = reduce(tex3D<Value>(texture, x, y, z));
  if constexpr (Kind == layered_line) result = reduce(tex1DLayered<Value>(texture, x, threadIdx.x % 5));
  if constexpr (Kind == layered_plane) result = reduce(tex2DLayered<Value>(texture, x, y, threadIdx.x % 5));
  if constexpr (Kind == cube) result = reduce(texCubemap<Value>(texture, x - 2, y - 2, z - 2));
  if constexpr (Kind == corners) {
    const float4 values = tex2Dgather<float4>(texture, x, y, 1);
    result = values.x + 2 * values.y + 3 * values.z + 5 * values.w;
  }
}

// Prints a digest of the results, rounded to multiples of 1 / `precision`.
template <Fetch Kind, class Value>
void print_samples(const char *name, cudaResourceDesc resource, bool may_filter, bool reads_normalized = false, float precision = 256) {
  for (int filters = 0; filters <= may_filter; ++filters) {
    printf("%s, %s:", name, filters ? "linear" : "point");
    for (int mode = 0; mode < (Kind == index_1d || Kind == cube ? 1 : 8); ++mode) {
      cudaTextureDesc sampler = {};
      for (auto &address_mode : sampler.addressMode) address_mode = Kind == cube ? cudaAddressModeClamp : cudaTextureAddressMode(mode % 4);
      sampler.normalizedCoords = mode / 4 || Kind == cube, sampler.filterMode = filters ? cudaFilterModeLinear : cudaFilterModePoint;
      sampler.readMode = reads_normalized ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
      if (precision == 256 && may_filter) sampler.borderColor[0] = 7;
      cudaTextureObject_t texture;
      if (cudaCreateTextureObject(&texture, &resource, &sampler, nullptr) != cudaSuccess) return void(printf(" failed\n"));
      fetch<Kind, Value><<<1, sample_count>>>(texture, mode / 4 ? 1 : 4, results);
      cudaDeviceSynchronize();
      cudaDestroyTextureObject(texture);
      unsigned digest = 0;
      for (int index = 0; index < sample_count; ++index) digest = digest * 31 + int(results[index] * precision + 100000.5f);
      printf(" %08x", digest);
#ifdef PRINTS_SAMPLES
      for (int index = 0; index < sample_count; ++index) fprintf(stderr, "%s %d %d %d %.9g\n", name, filters, mode, index, results[index]);
#endif
    }
    printf("\n");
  }
}

template <class Scalar> std::vector<Scalar> make_values() {
  std::vector<Scalar> values(1024);
  for (unsigned index = 0; index < values.size(); ++index) values[index] = Scalar(int(index * 2654435761u >> 24) - 128);
  return values;
}

template <class Element, class Scalar> cudaResourceDesc make_array(int width, int height, int depth, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Element>();
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(width, height, depth), flags);
  auto values = make_values<Scalar>();
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(values.data(), width * sizeof(Element), width, height ? height : 1);
  copy.dstArray = resource.res.array.array, copy.kind = cudaMemcpyHostToDevice;
  copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
  cudaMemcpy3D(&copy);
  return resource;
}

__global__ void update_surface(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x, y = threadIdx.y;
  const float clamped = surf2Dread<float>(surface, 4 * (x + 5), y - 1, cudaBoundaryModeClamp);
  float outside;
  surf2Dread(&outside, surface, 4 * x, y + 2, cudaBoundaryModeZero);
  __syncthreads();
  surf2Dwrite(clamped + 1000 * outside, surface, 4 * (x + 1), y, cudaBoundaryModeZero);
}

int main() {
  cudaMallocManaged(&results, sample_count * sizeof(float));
  print_samples<line, float>("1D", make_array<float, float>(8, 0, 0), true);
  print_samples<plane, float2>("2D", make_array<float2, float>(8, 4, 0), true);
  print_samples<volume, float>("3D", make_array<float, float>(4, 8, 2), true);
  print_samples<layered_line, float>("1D layers", make_array<float, float>(8, 0, 3, cudaArrayLayered), true);
  print_samples<layered_plane, float>("2D layers", make_array<float, float>(4, 4, 3, cudaArrayLayered), true);
  print_samples<plane, uchar4>("uchar4", make_array<uchar4, unsigned char>(5, 3, 0), false);
  print_samples<plane, short>("short", make_array<short, short>(7, 6, 0), false);
  print_samples<plane, float>("normalized unsigned", make_array<unsigned char, unsigned char>(4, 4, 0), false, true, 255);
  print_samples<plane, float>("normalized signed", make_array<signed char, signed char>(4, 4, 0), false, true, 127);
  print_samples<corners, float>("gather", make_array<float2, float>(8, 4, 0, cudaArrayTextureGather), false);
  print_samples<cube, float>("cube", make_array<float, float>(4, 4, 6, cudaArrayCubemap), false);

  cudaResourceDesc linear = {}, pitched = {};
  linear.resType = cudaResourceTypeLinear, pitched.resType = cudaResourceTypePitch2D;
  cudaMalloc(&linear.res.linear.devPtr, 4096);
  cudaMemcpy(linear.res.linear.devPtr, make_values<float>().data(), 4096, cudaMemcpyHostToDevice);
  linear.res.linear.desc = cudaCreateChannelDesc<float>(), linear.res.linear.sizeInBytes = 100;
  pitched.res.pitch2D = {linear.res.linear.devPtr, cudaCreateChannelDesc<float>(), 8, 4, 96};
  print_samples<index_1d, float>("linear memory", linear, false);
  print_samples<plane, float>("pitched memory", pitched, true);

  const cudaResourceDesc image = make_array<float, float>(8, 4, 0, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &image);
  update_surface<<<1, dim3(8, 4)>>>(surface);
  float values[2][6];
  cudaMemcpy2DFromArray(values, sizeof values[0], image.res.array.array, 8, 1, sizeof values[0], 2, cudaMemcpyDeviceToHost);
  for (auto &row : values)
    for (float value : row) printf("%g ", value);
  cudaMemcpyFromArray(values, image.res.array.array, 0, 1, sizeof values, cudaMemcpyDeviceToHost);
  printf("%g %g, status %d\n", values[0][1], values[1][5], cudaDestroySurfaceObject(surface) + cudaFreeArray(image.res.array.array));
}
