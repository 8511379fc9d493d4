/* For CMake's probe of the `native` architecture: one GPU, with the compute capability that translated code tests. */
enum { cudaSuccess };
struct cudaDeviceProp { int major, minor; };
inline int cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
inline int cudaGetDeviceProperties(cudaDeviceProp *properties, int) {
  return properties->major = 8, properties->minor = 0, cudaSuccess;
}
