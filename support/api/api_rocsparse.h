/* cuSPARSE's generic products on rocSPARSE, which has its own type codes and works in stages. */
#ifndef HIPIFY_API_ROCSPARSE_H
#define HIPIFY_API_ROCSPARSE_H

#include <hip/hip_complex.h>
#include <hip/library_types.h>
#include <rocsparse/rocsparse.h>

/* A type that rocSPARSE lacks becomes a code that it refuses. */
static inline rocsparse_datatype hipifyRocsparseType(hipDataType type) {
  switch (type) {
    case HIP_R_8I: return rocsparse_datatype_i8_r;
    case HIP_R_8U: return rocsparse_datatype_u8_r;
    case HIP_R_32I: return rocsparse_datatype_i32_r;
    case HIP_R_32U: return rocsparse_datatype_u32_r;
    case HIP_R_32F: return rocsparse_datatype_f32_r;
    case HIP_R_64F: return rocsparse_datatype_f64_r;
    case HIP_C_32F: return rocsparse_datatype_f32_c;
    case HIP_C_64F: return rocsparse_datatype_f64_c;
    default: return (rocsparse_datatype)0;
  }
}

static inline rocsparse_status hipifyRocsparsePrepareSpMV(
    rocsparse_handle handle, rocsparse_operation operation, const void *alpha,
    rocsparse_const_spmat_descr matrix, rocsparse_const_dnvec_descr input, const void *beta,
    rocsparse_dnvec_descr output, hipDataType compute, rocsparse_spmv_alg algo, void *buffer) {
  size_t bytes = 0;
  return rocsparse_spmv(handle, operation, alpha, matrix, input, beta, output,
                        hipifyRocsparseType(compute), algo, rocsparse_spmv_stage_preprocess, &bytes,
                        buffer);
}

/* Preprocessing is optional in cuSPARSE and required in rocSPARSE. */
static inline rocsparse_status hipifyRocsparseSpMV(
    rocsparse_handle handle, rocsparse_operation operation, const void *alpha,
    rocsparse_const_spmat_descr matrix, rocsparse_const_dnvec_descr input, const void *beta,
    rocsparse_dnvec_descr output, hipDataType compute, rocsparse_spmv_alg algo, void *buffer) {
  size_t bytes = 0;
  const rocsparse_status status = hipifyRocsparsePrepareSpMV(handle, operation, alpha, matrix, input,
                                                             beta, output, compute, algo, buffer);
  if (status != rocsparse_status_success) return status;
  return rocsparse_spmv(handle, operation, alpha, matrix, input, beta, output,
                        hipifyRocsparseType(compute), algo, rocsparse_spmv_stage_compute, &bytes,
                        buffer);
}

static inline rocsparse_status hipifyRocsparsePrepareSpMM(
    rocsparse_handle handle, rocsparse_operation leftOp, rocsparse_operation rightOp,
    const void *alpha, rocsparse_const_spmat_descr left, rocsparse_const_dnmat_descr right,
    const void *beta, rocsparse_dnmat_descr output, hipDataType compute, rocsparse_spmm_alg algo,
    void *buffer) {
  size_t bytes = 0;
  return rocsparse_spmm(handle, leftOp, rightOp, alpha, left, right, beta, output,
                        hipifyRocsparseType(compute), algo, rocsparse_spmm_stage_preprocess, &bytes,
                        buffer);
}

static inline rocsparse_status hipifyRocsparseSpMM(
    rocsparse_handle handle, rocsparse_operation leftOp, rocsparse_operation rightOp,
    const void *alpha, rocsparse_const_spmat_descr left, rocsparse_const_dnmat_descr right,
    const void *beta, rocsparse_dnmat_descr output, hipDataType compute, rocsparse_spmm_alg algo,
    void *buffer) {
  size_t bytes = 0;
  const rocsparse_status status = hipifyRocsparsePrepareSpMM(
      handle, leftOp, rightOp, alpha, left, right, beta, output, compute, algo, buffer);
  if (status != rocsparse_status_success) return status;
  return rocsparse_spmm(handle, leftOp, rightOp, alpha, left, right, beta, output,
                        hipifyRocsparseType(compute), algo, rocsparse_spmm_stage_compute, &bytes,
                        buffer);
}

/* A size and a buffer together select the conversion; a buffer alone only counts the entries. */
static inline rocsparse_status hipifyRocsparseDenseToSparse(rocsparse_handle handle,
                                                            rocsparse_const_dnmat_descr dense,
                                                            rocsparse_spmat_descr sparse,
                                                            rocsparse_dense_to_sparse_alg algo,
                                                            void *buffer) {
  size_t bytes = 4;
  return rocsparse_dense_to_sparse(handle, dense, sparse, algo, &bytes, buffer);
}

#endif
