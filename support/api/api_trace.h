/* NVTX events described by a struct. ROCTx records their message and nothing else. */
#ifndef HIPIFY_API_TRACE_H
#define HIPIFY_API_TRACE_H

#include <roctracer/roctx.h>
#include <stdint.h>

typedef struct hipifyTraceAttributes {
  uint16_t version;
  uint16_t size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType;
  int32_t reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
  } message;
} hipifyTraceAttributes;

#define HIPIFY_TRACE_VERSION 3
#define HIPIFY_TRACE_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(hipifyTraceAttributes))

enum { HIPIFY_TRACE_COLOR_UNKNOWN, HIPIFY_TRACE_COLOR_ARGB };
enum { HIPIFY_TRACE_MESSAGE_UNKNOWN, HIPIFY_TRACE_MESSAGE_TYPE_ASCII };
enum {
  HIPIFY_TRACE_PAYLOAD_UNKNOWN,
  HIPIFY_TRACE_PAYLOAD_TYPE_UNSIGNED_INT64,
  HIPIFY_TRACE_PAYLOAD_TYPE_INT64,
  HIPIFY_TRACE_PAYLOAD_TYPE_DOUBLE,
  HIPIFY_TRACE_PAYLOAD_TYPE_UNSIGNED_INT32,
  HIPIFY_TRACE_PAYLOAD_TYPE_INT32,
  HIPIFY_TRACE_PAYLOAD_TYPE_FLOAT
};

static inline const char *hipifyTraceMessage(const hipifyTraceAttributes *event) {
  return event->messageType == HIPIFY_TRACE_MESSAGE_TYPE_ASCII ? event->message.ascii : "";
}

static inline void hipifyTraceMarkEx(const hipifyTraceAttributes *event) {
  roctxMarkA(hipifyTraceMessage(event));
}

static inline int hipifyTraceRangePushEx(const hipifyTraceAttributes *event) {
  return roctxRangePushA(hipifyTraceMessage(event));
}

static inline roctx_range_id_t hipifyTraceRangeStartEx(const hipifyTraceAttributes *event) {
  return roctxRangeStartA(hipifyTraceMessage(event));
}

/* ROCTx has one domain, so a domain's events join the others. */
typedef const char *hipifyTraceDomain;
static inline hipifyTraceDomain hipifyTraceDomainCreate(const char *name) { return name; }
static inline void hipifyTraceDomainDestroy(hipifyTraceDomain domain) { (void)domain; }
#define hipifyTraceDomainMarkEx(domain, event) ((void)(domain), hipifyTraceMarkEx(event))
#define hipifyTraceDomainRangePushEx(domain, event) ((void)(domain), hipifyTraceRangePushEx(event))
#define hipifyTraceDomainRangePop(domain) ((void)(domain), roctxRangePop())
#define hipifyTraceDomainRangeStartEx(domain, event) ((void)(domain), hipifyTraceRangeStartEx(event))
#define hipifyTraceDomainRangeEnd(domain, range) ((void)(domain), roctxRangeStop(range))

/* A name only labels a thread, category, device or handle in NVIDIA's profilers. */
static inline void hipifyTraceNameIndex(uint32_t index, const char *name) { (void)index, (void)name; }
static inline void hipifyTraceNameHandle(const void *handle, const char *name) { (void)handle, (void)name; }

#endif
