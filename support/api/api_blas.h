/* cuBLAS's math modes and compute types. hipBLAS rejects those that only permit or forbid reduced precision. */
#ifndef HIPIFY_API_BLAS_H
#define HIPIFY_API_BLAS_H

#ifndef HIPBLAS_V2
#define HIPBLAS_V2
#endif
#ifndef HIPBLAS_USE_HIP_HALF
#define HIPBLAS_USE_HIP_HALF
#endif
#include <hipblas/hipblas.h>

static inline hipblasStatus_t hipifyBlasSetMathMode(hipblasHandle_t handle, hipblasMath_t mode) {
  (void)mode;
  return hipblasSetMathMode(handle, HIPBLAS_DEFAULT_MATH);
}

static inline hipblasComputeType_t hipifyBlasComputeType(hipblasComputeType_t type) {
  switch (type) {
    case HIPBLAS_COMPUTE_16F_PEDANTIC: return HIPBLAS_COMPUTE_16F;
    case HIPBLAS_COMPUTE_32F_PEDANTIC:
    case HIPBLAS_COMPUTE_32F_FAST_16F:
    case HIPBLAS_COMPUTE_32F_FAST_16BF:
    case HIPBLAS_COMPUTE_32F_FAST_TF32: return HIPBLAS_COMPUTE_32F;
    case HIPBLAS_COMPUTE_32I_PEDANTIC: return HIPBLAS_COMPUTE_32I;
    case HIPBLAS_COMPUTE_64F_PEDANTIC: return HIPBLAS_COMPUTE_64F;
    default: return type;
  }
}

#ifdef __cplusplus
/* In C++, cuBLAS takes a data type where a compute type belongs, as it did before CUDA 11. */
inline hipblasComputeType_t hipifyBlasComputeType(hipDataType type) {
  if (type == HIP_R_16F) return HIPBLAS_COMPUTE_16F;
  if (type == HIP_R_32I) return HIPBLAS_COMPUTE_32I;
  if (type == HIP_R_64F || type == HIP_C_64F) return HIPBLAS_COMPUTE_64F;
  return HIPBLAS_COMPUTE_32F;
}
#endif

#endif
