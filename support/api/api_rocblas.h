/* cuBLAS's mixed-precision GEMM calls on rocBLAS, which has its own type codes and a separate
   output matrix. Also brings the types that come with cublas_v2.h and not with rocblas.h. */
#ifndef HIPIFY_API_ROCBLAS_H
#define HIPIFY_API_ROCBLAS_H

#include <hip/hip_complex.h>
#ifdef __cplusplus
#include <hip/hip_fp16.h>
#endif
#include <hip/library_types.h>
#include <rocblas/rocblas.h>

static inline rocblas_datatype hipifyRocblasType(hipDataType type) {
  switch (type) {
    case HIP_R_8I: return rocblas_datatype_i8_r;
    case HIP_R_32I: return rocblas_datatype_i32_r;
    case HIP_R_16F: return rocblas_datatype_f16_r;
    case HIP_R_16BF: return rocblas_datatype_bf16_r;
    case HIP_R_32F: return rocblas_datatype_f32_r;
    case HIP_R_64F: return rocblas_datatype_f64_r;
    case HIP_C_32F: return rocblas_datatype_f32_c;
    case HIP_C_64F: return rocblas_datatype_f64_c;
    default: return rocblas_datatype_invalid;
  }
}

/* `compute` is a rocblas_datatype or, as before CUDA 11, a hipDataType; their numbers are apart.
   rocBLAS wants a complex compute type for complex matrices. */
static inline rocblas_datatype hipifyRocblasComputeType(int compute, hipDataType output) {
  if (output == HIP_C_32F || output == HIP_C_64F) return hipifyRocblasType(output);
  if (compute >= rocblas_datatype_f16_r) return (rocblas_datatype)compute;
  return hipifyRocblasType((hipDataType)compute);
}

static inline rocblas_status hipifyRocblasGemmEx(
    rocblas_handle handle, rocblas_operation leftOp, rocblas_operation rightOp, int rows,
    int columns, int depth, const void *alpha, const void *left, hipDataType leftType, int leftLd,
    const void *right, hipDataType rightType, int rightLd, const void *beta, void *out,
    hipDataType outType, int outLd, int compute, rocblas_gemm_algo algo) {
  const rocblas_datatype type = hipifyRocblasType(outType);
  return rocblas_gemm_ex(handle, leftOp, rightOp, rows, columns, depth, alpha, left,
                         hipifyRocblasType(leftType), leftLd, right, hipifyRocblasType(rightType),
                         rightLd, beta, out, type, outLd, out, type, outLd,
                         hipifyRocblasComputeType(compute, outType), algo, 0, 0);
}

static inline rocblas_status hipifyRocblasGemmBatchedEx(
    rocblas_handle handle, rocblas_operation leftOp, rocblas_operation rightOp, int rows,
    int columns, int depth, const void *alpha, const void *const left[], hipDataType leftType,
    int leftLd, const void *const right[], hipDataType rightType, int rightLd, const void *beta,
    void *const out[], hipDataType outType, int outLd, int batches, int compute,
    rocblas_gemm_algo algo) {
  const rocblas_datatype type = hipifyRocblasType(outType);
  return rocblas_gemm_batched_ex(handle, leftOp, rightOp, rows, columns, depth, alpha, left,
                                 hipifyRocblasType(leftType), leftLd, right,
                                 hipifyRocblasType(rightType), rightLd, beta, out, type, outLd,
                                 (void *)out, type, outLd, batches,
                                 hipifyRocblasComputeType(compute, outType), algo, 0, 0);
}

static inline rocblas_status hipifyRocblasGemmStridedBatchedEx(
    rocblas_handle handle, rocblas_operation leftOp, rocblas_operation rightOp, int rows,
    int columns, int depth, const void *alpha, const void *left, hipDataType leftType, int leftLd,
    long long leftStride, const void *right, hipDataType rightType, int rightLd,
    long long rightStride, const void *beta, void *out, hipDataType outType, int outLd,
    long long outStride, int batches, int compute, rocblas_gemm_algo algo) {
  const rocblas_datatype type = hipifyRocblasType(outType);
  return rocblas_gemm_strided_batched_ex(
      handle, leftOp, rightOp, rows, columns, depth, alpha, left, hipifyRocblasType(leftType),
      leftLd, leftStride, right, hipifyRocblasType(rightType), rightLd, rightStride, beta, out,
      type, outLd, outStride, out, type, outLd, outStride, batches,
      hipifyRocblasComputeType(compute, outType), algo, 0, 0);
}

#endif
