// The generic 64-bit calls of cuSOLVER that hipSOLVER lacks, over its typed 32-bit ones. They need no host workspace.
#ifndef HIPIFY_API_SOLVER_GENERIC_H
#define HIPIFY_API_SOLVER_GENERIC_H

#ifdef __cplusplus
#include <hipsolver/hipsolver.h>
#include <initializer_list>
#include <limits.h>

namespace hipify {
namespace solver {

#define HIPIFY_ROUTINES(Name, ElementType, RealType, symmetric, general)                            \
  struct Name {                                                                                     \
    using Element = ElementType;                                                                    \
    using Real = RealType;                                                                          \
    static constexpr auto get_syevd_size() { return hipsolverDn##symmetric##evd_bufferSize; }       \
    static constexpr auto get_syevd() { return hipsolverDn##symmetric##evd; }                       \
    static constexpr auto get_syevdx_size() { return hipsolverDn##symmetric##evdx_bufferSize; }     \
    static constexpr auto get_syevdx() { return hipsolverDn##symmetric##evdx; }                     \
    static constexpr auto get_gesvd_size() { return hipsolverDn##general##gesvd_bufferSize; }       \
    static constexpr auto get_gesvd() { return hipsolverDn##general##gesvd; }                       \
  };
HIPIFY_ROUTINES(Single, float, float, Ssy, S)
HIPIFY_ROUTINES(Double, double, double, Dsy, D)
HIPIFY_ROUTINES(SingleComplex, hipFloatComplex, float, Che, C)
HIPIFY_ROUTINES(DoubleComplex, hipDoubleComplex, double, Zhe, Z)
#undef HIPIFY_ROUTINES

// Calls `call` with the routines for matrices of `types` and values of `real_type`, if all `sizes` fit an int.
template <class Call>
hipsolverStatus_t dispatch(std::initializer_list<hipDataType> types, hipDataType real_type, std::initializer_list<int64_t> sizes, Call call) {
  const hipDataType type = *types.begin();
  for (const hipDataType other : types)
    if (other != type) return HIPSOLVER_STATUS_INVALID_VALUE;
  for (const int64_t size : sizes)
    if (size < INT_MIN || size > INT_MAX) return HIPSOLVER_STATUS_NOT_SUPPORTED;
  if (real_type == HIP_R_32F) return type == HIP_R_32F ? call(Single()) : type == HIP_C_32F ? call(SingleComplex()) : HIPSOLVER_STATUS_INVALID_VALUE;
  if (real_type == HIP_R_64F) return type == HIP_R_64F ? call(Double()) : type == HIP_C_64F ? call(DoubleComplex()) : HIPSOLVER_STATUS_INVALID_VALUE;
  return HIPSOLVER_STATUS_INVALID_VALUE;
}

// The typed calls count the workspace in elements.
template <class Query>
hipsolverStatus_t get_workspace_sizes(size_t element_size, size_t* device_size, size_t* host_size, Query query) {
  int element_count = 0;
  const hipsolverStatus_t status = device_size && host_size ? query(&element_count) : HIPSOLVER_STATUS_INVALID_VALUE;
  if (status == HIPSOLVER_STATUS_SUCCESS) *device_size = element_count * element_size, *host_size = 0;
  return status;
}

template <class Element> int count_elements(size_t size) { return size / sizeof(Element) > INT_MAX ? INT_MAX : int(size / sizeof(Element)); }
template <class Real> Real read_bound(const void* bound) { return bound ? *static_cast<const Real*>(bound) : 0; }

}  // namespace solver
}  // namespace hipify

#define HIPIFY_WITH_TYPES(...)                                \
  [&](auto routines) {                                        \
    using namespace hipify::solver;                           \
    using Element = typename decltype(routines)::Element;     \
    using Real = typename decltype(routines)::Real;           \
    static_cast<void>(sizeof(Real));                          \
    return __VA_ARGS__;                                       \
  }

inline hipsolverStatus_t hipifySolverDnXsyevd_bufferSize(hipsolverHandle_t handle, hipsolverDnParams_t, hipsolverEigMode_t mode,
    hipblasFillMode_t triangle, int64_t order, hipDataType type, const void* matrix, int64_t stride, hipDataType value_type,
    const void* values, hipDataType compute_type, size_t* device_size, size_t* host_size) {
  return hipify::solver::dispatch({type, compute_type}, value_type, {order, stride},
      HIPIFY_WITH_TYPES(get_workspace_sizes(sizeof(Element), device_size, host_size, [&](int* count) {
        return routines.get_syevd_size()(handle, mode, triangle, order, (Element*)matrix, stride, (Real*)values, count);
      })));
}

inline hipsolverStatus_t hipifySolverDnXsyevd(hipsolverHandle_t handle, hipsolverDnParams_t, hipsolverEigMode_t mode,
    hipblasFillMode_t triangle, int64_t order, hipDataType type, void* matrix, int64_t stride, hipDataType value_type, void* values,
    hipDataType compute_type, void* workspace, size_t device_size, void*, size_t, int* info) {
  return hipify::solver::dispatch({type, compute_type}, value_type, {order, stride},
      HIPIFY_WITH_TYPES(routines.get_syevd()(handle, mode, triangle, order, (Element*)matrix, stride, (Real*)values,
                                             (Element*)workspace, count_elements<Element>(device_size), info)));
}

inline hipsolverStatus_t hipifySolverDnXsyevdx_bufferSize(hipsolverHandle_t handle, hipsolverDnParams_t, hipsolverEigMode_t mode,
    hipsolverEigRange_t range, hipblasFillMode_t triangle, int64_t order, hipDataType type, const void* matrix, int64_t stride,
    void* lower, void* upper, int64_t first, int64_t last, int64_t*, hipDataType value_type, const void* values,
    hipDataType compute_type, size_t* device_size, size_t* host_size) {
  int value_count = 0;
  return hipify::solver::dispatch({type, compute_type}, value_type, {order, stride, first, last},
      HIPIFY_WITH_TYPES(get_workspace_sizes(sizeof(Element), device_size, host_size, [&](int* count) {
        return routines.get_syevdx_size()(handle, mode, range, triangle, order, (Element*)matrix, stride, read_bound<Real>(lower),
                                          read_bound<Real>(upper), first, last, &value_count, (Real*)values, count);
      })));
}

inline hipsolverStatus_t hipifySolverDnXsyevdx(hipsolverHandle_t handle, hipsolverDnParams_t, hipsolverEigMode_t mode,
    hipsolverEigRange_t range, hipblasFillMode_t triangle, int64_t order, hipDataType type, void* matrix, int64_t stride, void* lower,
    void* upper, int64_t first, int64_t last, int64_t* found_count, hipDataType value_type, void* values, hipDataType compute_type,
    void* workspace, size_t device_size, void*, size_t, int* info) {
  int value_count = 0;
  const hipsolverStatus_t status = hipify::solver::dispatch({type, compute_type}, value_type, {order, stride, first, last},
      HIPIFY_WITH_TYPES(routines.get_syevdx()(handle, mode, range, triangle, order, (Element*)matrix, stride, read_bound<Real>(lower),
                                              read_bound<Real>(upper), first, last, &value_count, (Real*)values, (Element*)workspace,
                                              count_elements<Element>(device_size), info)));
  if (found_count) *found_count = value_count;
  return status;
}

inline hipsolverStatus_t hipifySolverDnXgesvd_bufferSize(hipsolverHandle_t handle, hipsolverDnParams_t, signed char, signed char,
    int64_t row_count, int64_t column_count, hipDataType type, const void*, int64_t, hipDataType value_type, const void*,
    hipDataType left_type, const void*, int64_t, hipDataType right_type, const void*, int64_t, hipDataType compute_type,
    size_t* device_size, size_t* host_size) {
  return hipify::solver::dispatch({type, left_type, right_type, compute_type}, value_type, {row_count, column_count},
      HIPIFY_WITH_TYPES(get_workspace_sizes(sizeof(Element), device_size, host_size, [&](int* count) {
        return routines.get_gesvd_size()(handle, row_count, column_count, count);
      })));
}

inline hipsolverStatus_t hipifySolverDnXgesvd(hipsolverHandle_t handle, hipsolverDnParams_t, signed char left_job, signed char right_job,
    int64_t row_count, int64_t column_count, hipDataType type, void* matrix, int64_t stride, hipDataType value_type, void* values,
    hipDataType left_type, void* left, int64_t left_stride, hipDataType right_type, void* right, int64_t right_stride,
    hipDataType compute_type, void* workspace, size_t device_size, void*, size_t, int* info) {
  return hipify::solver::dispatch({type, left_type, right_type, compute_type}, value_type, {row_count, column_count, stride, left_stride, right_stride},
      HIPIFY_WITH_TYPES(routines.get_gesvd()(handle, left_job, right_job, row_count, column_count, (Element*)matrix, stride, (Real*)values,
                                             (Element*)left, left_stride, (Element*)right, right_stride, (Element*)workspace,
                                             count_elements<Element>(device_size), nullptr, info)));
}

#undef HIPIFY_WITH_TYPES
#endif

#endif
