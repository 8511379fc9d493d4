/* Graph calls whose CUDA form has no HIP overload. */
#ifndef HIPIFY_API_GRAPH_H
#define HIPIFY_API_GRAPH_H

#include <hip/hip_runtime_api.h>

typedef struct hipifyGraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode;
  /* Always null: HIP does not say which edge differs. */
  hipGraphNode_t errorFromNode;
} hipifyGraphExecUpdateResultInfo;

static inline hipError_t hipifyGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
                                               hipifyGraphExecUpdateResultInfo *info) {
  if (!info) return hipErrorInvalidValue;
  info->errorNode = NULL;
  info->errorFromNode = NULL;
  return hipGraphExecUpdate(executable, graph, &info->errorNode, &info->result);
}

#ifdef __cplusplus
/* Takes an object made by `new`, and deletes it with the last reference. */
template <typename HipifyObject>
inline hipError_t hipifyUserObjectCreate(hipUserObject_t *created, HipifyObject *object,
                                         unsigned int references, unsigned int flags) {
  hipHostFn_t destroy = [](void *held) { delete static_cast<HipifyObject *>(held); };
  return hipUserObjectCreate(created, object, destroy, references, flags);
}
#endif

#endif
