/* The attributes and caller-allocated descriptors of cuBLASLt that hipBLASLt lacks. */
#ifndef HIPIFY_API_BLASLT_H
#define HIPIFY_API_BLASLT_H

#ifdef __cplusplus
#include <hipblaslt/hipblaslt.h>

enum hipifyMatmulScaleTypeAttribute { HIPIFY_MATMUL_DESC_SCALE_TYPE };

/* Accepts float, the scale type of every floating-point compute type but the 64-bit one. */
inline hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t description, hipifyMatmulScaleTypeAttribute,
                                                       const void *value, size_t bytes) {
  if (!description || !value || bytes != sizeof(hipDataType)) return HIPBLAS_STATUS_INVALID_VALUE;
  return *static_cast<const hipDataType *>(value) == HIP_R_32F ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_SUPPORTED;
}

/* These only permit less precision, or advise the heuristics. */
enum hipifyMatmulHintAttribute { HIPIFY_MATMUL_DESC_FAST_ACCUM, HIPIFY_MATMUL_DESC_SM_COUNT_TARGET };

inline hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t description, hipifyMatmulHintAttribute, const void *value, size_t) {
  return description && value ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_INVALID_VALUE;
}

/* A descriptor whose address is its handle, as in cuBLASLt. It owns one that hipBLASLt allocates. */
template <class Handle, hipblasStatus_t (*Destroy)(Handle)>
class hipifyMatmulStorage {
 public:
  struct Address {
    Handle *handle;
    operator Handle() const { return *handle; }
    Handle *reset() const {
      if (*handle) Destroy(*handle);
      return *handle = nullptr, handle;
    }
  };
  hipifyMatmulStorage() = default;
  hipifyMatmulStorage(const hipifyMatmulStorage &) = delete;
  ~hipifyMatmulStorage() { Address{&handle_}.reset(); }
  Address operator&() { return {&handle_}; }

 private:
  Handle handle_ = nullptr;
};

using hipifyMatmulDescStorage = hipifyMatmulStorage<hipblasLtMatmulDesc_t, hipblasLtMatmulDescDestroy>;
using hipifyMatrixLayoutStorage = hipifyMatmulStorage<hipblasLtMatrixLayout_t, hipblasLtMatrixLayoutDestroy>;
using hipifyMatmulPreferenceStorage = hipifyMatmulStorage<hipblasLtMatmulPreference_t, hipblasLtMatmulPreferenceDestroy>;

inline hipblasStatus_t hipifyMatmulDescInit(hipifyMatmulDescStorage::Address storage, hipblasComputeType_t compute_type, hipDataType scale_type) {
  return hipblasLtMatmulDescCreate(storage.reset(), compute_type, scale_type);
}
inline hipblasStatus_t hipifyMatrixLayoutInit(hipifyMatrixLayoutStorage::Address storage, hipDataType type, uint64_t row_count,
                                              uint64_t column_count, int64_t stride) {
  return hipblasLtMatrixLayoutCreate(storage.reset(), type, row_count, column_count, stride);
}
inline hipblasStatus_t hipifyMatmulPreferenceInit(hipifyMatmulPreferenceStorage::Address storage) {
  return hipblasLtMatmulPreferenceCreate(storage.reset());
}
#endif

#endif
