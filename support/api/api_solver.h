/* cuSOLVER's choices of an algorithm, which hipSOLVER rejects. It has one algorithm for each, so they are ignored. */
#ifndef HIPIFY_API_SOLVER_H
#define HIPIFY_API_SOLVER_H

#include <hipsolver/hipsolver.h>

static inline hipsolverStatus_t hipifySolverCheckHandle(const void *handle) {
  return handle ? HIPSOLVER_STATUS_SUCCESS : HIPSOLVER_STATUS_NOT_INITIALIZED;
}

static inline hipsolverStatus_t hipifySolverRfSetAlgs(hipsolverRfHandle_t handle, hipsolverRfFactorization_t factorization,
                                                      hipsolverRfTriangularSolve_t solve) {
  return (void)factorization, (void)solve, hipifySolverCheckHandle(handle);
}

static inline hipsolverStatus_t hipifySolverRfSetResetValuesFastMode(hipsolverRfHandle_t handle,
                                                                     hipsolverRfResetValuesFastMode_t mode) {
  return (void)mode, hipifySolverCheckHandle(handle);
}

static inline hipsolverStatus_t hipifySolverDnSetAdvOptions(hipsolverDnParams_t parameters, hipsolverDnFunction_t function,
                                                            hipsolverAlgMode_t algorithm) {
  return (void)function, (void)algorithm, hipifySolverCheckHandle(parameters);
}

#endif
