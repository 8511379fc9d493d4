// What tests of __CUDA_ARCH__ compare after translation.
//
// Defining __CUDA_ARCH__ itself would switch HIP's own headers to their NVIDIA paths.
#ifndef HIPIFY_ARCH_H
#define HIPIFY_ARCH_H

// Like __CUDA_ARCH__, these are 0 in the host pass. _AS steers one test to the branch that works on AMD.
#if defined(__CUDA_ARCH__)
#define HIPIFY_CUDA_ARCH_AS(level) __CUDA_ARCH__
#elif defined(__HIP_DEVICE_COMPILE__) && __HIP_DEVICE_COMPILE__
#define HIPIFY_CUDA_ARCH_AS(level) level
#else
#define HIPIFY_CUDA_ARCH_AS(level) 0
#endif

#define HIPIFY_CUDA_ARCH HIPIFY_CUDA_ARCH_AS(800)

#endif
