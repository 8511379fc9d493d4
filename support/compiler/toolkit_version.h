// The CUDA 12.6 version numbers, for code that tests them.
//
// HIP's versions are on another scale, and defining CUDART_VERSION itself hides parts of hipSPARSE.
#ifndef HIPIFY_TOOLKIT_VERSION_H
#define HIPIFY_TOOLKIT_VERSION_H

#define HIPIFY_CUDA_VERSION 12060
#define HIPIFY_CUBLAS_VERSION 120604
#define HIPIFY_CUBLAS_VER_MAJOR 12
#define HIPIFY_CUBLAS_VER_MINOR 6
#define HIPIFY_CUSPARSE_VERSION 12504
#define HIPIFY_CUSPARSE_VER_MAJOR 12
#define HIPIFY_CUSPARSE_VER_MINOR 5
#define HIPIFY_CUSOLVER_VERSION 11701
#define HIPIFY_CUFFT_VERSION 11300
#define HIPIFY_CURAND_VERSION 10307
#define HIPIFY_CUB_VERSION 200500

// A host compiler does not define nvcc's version either.
#ifdef __HIPCC__
#define HIPIFY_CUDACC_VER_MAJOR 12
#define HIPIFY_CUDACC_VER_MINOR 6
#define HIPIFY_CUDACC_VER_BUILD 85
#endif

#endif
