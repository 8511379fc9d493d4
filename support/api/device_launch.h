// Kernel launches and runtime calls in device code, with CUDA 12's semantics.
//
// Device code appends each launch to a queue. The host's launch of the parent then waits for it, and runs the queue in
// order: each child with all its descendants before the next, and tail launches last. That satisfies every ordering
// that streams and events can state, so they have no effect.
#ifndef HIPIFY_DEVICE_LAUNCH_H
#define HIPIFY_DEVICE_LAUNCH_H

#include <hip/hip_runtime.h>

#include "api_errors.h"
#include "api_runtime.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#define hipifyStreamTailLaunch cudaStreamTailLaunch
#define hipifyStreamFireAndForget cudaStreamFireAndForget
#else
#define hipifyStreamTailLaunch ((hipStream_t)3)
#define hipifyStreamFireAndForget ((hipStream_t)4)
#endif

#if defined(__HIPCC__) && !defined(__HIP_PLATFORM_NVIDIA__)
#include <algorithm>
#include <mutex>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

namespace hipify {
namespace device_launch {

// The header of a queue entry. The arguments follow it, each at a multiple of 16 bytes.
struct alignas(16) Entry {
  unsigned long long operation;
  unsigned grid[3], block[3], shared_size, size;
  bool is_tail;
};

constexpr unsigned pad_size(size_t size) { return unsigned(size + 15) / 16 * 16; }

constexpr unsigned long long hash_text(const char* text, unsigned long long hash = 14695981039346656037ull) {
  while (*text) hash = (hash ^ static_cast<unsigned char>(*text++)) * 1099511628211ull;
  return hash;
}

// A thread's last error is stored at its index modulo this count.
constexpr unsigned error_count = 1 << 16;

// The entries follow the queue.
struct alignas(16) Queue {
  unsigned long long size, capacity;
  unsigned failure_count;
  unsigned char errors[error_count];
};

using Runner = hipError_t (*)(const Entry&, char* arguments);
struct Operation {
  unsigned long long identifier;
  Runner run;
};

// What a translation unit tells the host. Its kernels reach only its own queue pointer.
struct Unit {
  hipError_t (*set_queue)(Queue*);
  std::vector<Operation> operations;
};

// Each shared library may have its own copy of these, and then runs its own launches.
inline std::vector<Unit*>& get_units() {
  static std::vector<Unit*> units;
  return units;
}
inline std::mutex& get_mutex() {
  static std::mutex mutex;
  return mutex;
}

[[noreturn]] inline void abort_launches(const char* step, hipError_t status) {
  fprintf(stderr, "hipify: cannot %s for the launches of device code: %s\n", step, hipGetErrorString(status));
  abort();
}

namespace {

__device__ Queue* current_queue;

inline Unit& get_unit() {
  static Unit unit{[](Queue* queue) { return hipMemcpyToSymbol(HIP_SYMBOL(current_queue), &queue, sizeof queue); }, {}};
  return unit;
}

__device__ inline unsigned char& get_last_error() {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  return current_queue->errors[thread % error_count];
}

__device__ inline hipError_t record_error(hipError_t status) {
  atomicAdd(&current_queue->failure_count, 1);
  get_last_error() = static_cast<unsigned char>(status);
  return status;
}

// `Action` has the parameters `Parameters`, and a static function `run` that executes an entry on the host.
template <class Action, class... Parameters>
struct Call {
  dim3 grid, block;
  size_t shared_size;
  hipStream_t stream;

  __host__ __device__ static constexpr unsigned long long get_identifier() { return hash_text(__PRETTY_FUNCTION__); }

  static hipError_t run_entry(const Entry& entry, char* arguments) {
    void* addresses[] = {(arguments += pad_size(sizeof(Parameters))) - pad_size(sizeof(Parameters))..., arguments};
    return Action::run(entry, addresses);
  }

  static bool register_operation() {
    if (get_unit().operations.empty()) get_units().push_back(&get_unit());
    for (const Operation& operation : get_unit().operations)
      if (operation.identifier == get_identifier()) abort_launches("tell two kernels apart", hipErrorInvalidDeviceFunction);
    get_unit().operations.push_back({get_identifier(), run_entry});
    return true;
  }
  static const bool is_registered;

  __host__ __device__ hipError_t operator()(Parameters... arguments) const {
#ifdef __HIP_DEVICE_COMPILE__
    Queue* const queue = current_queue;
    if (!queue) {
      printf("hipify: a kernel launches others, but the host did not launch it with hipify::ParentGrid\n");
      __builtin_trap();
    }
    if (1ull * block.x * block.y * block.z - 1 >= 1024 || !grid.x || !grid.y || !grid.z) return record_error(hipErrorInvalidConfiguration);
    unsigned size = sizeof(Entry);
    for (const unsigned argument_size : {pad_size(sizeof(Parameters))..., 0u}) size += argument_size;
    const unsigned long long offset = atomicAdd(&queue->size, 1ull * size);
    char* next = reinterpret_cast<char*>(queue + 1) + offset;
    if (offset + size > queue->capacity) {
      // An entry of size 0 ends the queue. The buffer has room for one beyond its capacity.
      if (offset <= queue->capacity) reinterpret_cast<Entry*>(next)->size = 0;
      return record_error(hipifyErrorLaunchPendingCountExceeded);
    }
    constexpr unsigned long long identifier = get_identifier();
    *reinterpret_cast<Entry*>(next) = {identifier, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z},
                                       unsigned(shared_size), size, stream == hipifyStreamTailLaunch};
    next += sizeof(Entry);
    const int in_order[] = {(__builtin_memcpy(next, &arguments, sizeof arguments), next += pad_size(sizeof arguments), 0)..., 0};
    static_cast<void>(in_order);
    return hipSuccess;
#else
    // The host pass instantiates this for each call in device code, which registers the operation at start-up.
    const int unused[] = {(static_cast<void>(arguments), 0)..., is_registered};
    return static_cast<void>(unused), hipErrorNotSupported;
#endif
  }
};

template <class Action, class... Parameters>
const bool Call<Action, Parameters...>::is_registered = register_operation();

// `Site` identifies the launch in the source, since the name of this type omits the kernel's template arguments.
template <unsigned long long Site, class Pointer, Pointer Kernel> struct Launch;
template <unsigned long long Site, class... Parameters, void (*Kernel)(Parameters...)>
struct Launch<Site, void (*)(Parameters...), Kernel> {
  static hipError_t run(const Entry& entry, void** arguments) {
    return hipLaunchKernel(reinterpret_cast<const void*>(Kernel), dim3(entry.grid[0], entry.grid[1], entry.grid[2]),
                           dim3(entry.block[0], entry.block[1], entry.block[2]), arguments, entry.shared_size, 0);
  }
  __host__ __device__ static Call<Launch, Parameters...> configure(dim3 grid, dim3 block, size_t shared_size = 0, hipStream_t stream = 0) {
    return {grid, block, shared_size, stream};
  }
};

// A template, so that only a program that calls them has these operations.
template <class Byte> struct Copy {
  static hipError_t run(const Entry&, void** arguments) {
    return hipMemcpy(*static_cast<Byte**>(arguments[0]), *static_cast<Byte**>(arguments[1]), *static_cast<size_t*>(arguments[2]), hipMemcpyDefault);
  }
};
template <class Byte> struct Fill {
  static hipError_t run(const Entry&, void** arguments) {
    return hipMemset(*static_cast<Byte**>(arguments[0]), *static_cast<int*>(arguments[1]), *static_cast<size_t*>(arguments[2]));
  }
};

}  // namespace

inline Runner find_runner(const Unit& unit, unsigned long long identifier) {
  for (const Operation& operation : unit.operations)
    if (operation.identifier == identifier) return operation.run;
  abort_launches("find a kernel", hipErrorInvalidDeviceFunction);
}

struct ActiveQueue {
  const Unit* unit;
  Queue* queue;
};

// Waits for the running grid, and runs what it has queued.
inline hipError_t run_children(const std::vector<ActiveQueue>& queues) {
  struct Pending {
    const Unit* unit;
    Entry* entry;
  };
  std::vector<std::vector<Entry>> buffers;
  std::vector<Pending> children;
  hipError_t status = hipDeviceSynchronize();
  for (const ActiveQueue& active : queues) {
    struct {
      unsigned long long size, capacity;
      unsigned failure_count;
    } state = {};
    if (status == hipSuccess) status = hipMemcpy(&state, active.queue, offsetof(Queue, errors), hipMemcpyDeviceToHost);
    if (status != hipSuccess) return status;
    if (state.failure_count) status = hipMemset(&active.queue->failure_count, 0, sizeof(unsigned) + error_count);
    if (state.size == 0) continue;
    if (state.size > state.capacity) fprintf(stderr, "hipify: launches from device code failed; raise cudaLimitDevRuntimePendingLaunchCount\n");
    const size_t size = (std::min)(state.size, state.capacity);
    buffers.emplace_back(size / sizeof(Entry) + 2);
    char* const start = reinterpret_cast<char*>(buffers.back().data());
    if (status == hipSuccess) status = hipMemcpy(start, active.queue + 1, size + sizeof(Entry), hipMemcpyDeviceToHost);
    if (status == hipSuccess) status = hipMemset(&active.queue->size, 0, sizeof state.size);
    for (char* next = start; status == hipSuccess && next < start + size && reinterpret_cast<Entry*>(next)->size; next += children.back().entry->size)
      children.push_back({active.unit, reinterpret_cast<Entry*>(next)});
  }
  std::stable_partition(children.begin(), children.end(), [](const Pending& child) { return !child.entry->is_tail; });
  for (const Pending& child : children) {
    if (status == hipSuccess) status = find_runner(*child.unit, child.entry->operation)(*child.entry, reinterpret_cast<char*>(child.entry + 1));
    if (status == hipSuccess) status = run_children(queues);
  }
  return status;
}

}  // namespace device_launch

// The grid size of a host launch whose kernel may launch others. They run at the end of the launch's statement.
class ParentGrid {
 public:
  explicit ParentGrid(dim3 size) : size_(size), lock_(device_launch::get_mutex()) {
    using namespace device_launch;
    // No child starts before its parent ends, so the queue is far longer than CUDA's default of 2,048 launches.
    const unsigned long long header[] = {0, 256ull * (std::max)(hipifyPendingLaunchCount, size_t(1) << 16)};
    for (const Unit* unit : get_units()) {
      Queue* queue = nullptr;
      hipError_t status = hipMalloc(reinterpret_cast<void**>(&queue), sizeof(Queue) + header[1] + sizeof(Entry));
      if (status == hipSuccess) status = hipMemset(queue, 0, sizeof(Queue));
      if (status == hipSuccess) status = hipMemcpy(queue, header, sizeof header, hipMemcpyHostToDevice);
      if (status == hipSuccess) status = unit->set_queue(queue);
      if (status == hipSuccess) status = hipDeviceSynchronize();
      if (status != hipSuccess) abort_launches("allocate a queue", status);
      queues_.push_back({unit, queue});
    }
  }

  ~ParentGrid() {
    // Before ROCm 7, any later call clears the error of the parent's launch.
    hipError_t status = hipPeekAtLastError();
    if (status != hipSuccess) fprintf(stderr, "hipify: a parent kernel may not have started: %s\n", hipGetErrorString(status));
    if ((status = device_launch::run_children(queues_)) != hipSuccess) device_launch::abort_launches("run a kernel", status);
    for (const device_launch::ActiveQueue& active : queues_) {
      static_cast<void>(active.unit->set_queue(nullptr));
      static_cast<void>(hipFree(active.queue));
    }
  }

  operator dim3() const { return size_; }

 private:
  dim3 size_;
  std::lock_guard<std::mutex> lock_;
  std::vector<device_launch::ActiveQueue> queues_;
};

}  // namespace hipify

// `HIPIFY_DEVICE_LAUNCH(kernel)(grid, block)(arguments)` stands for `kernel<<<grid, block>>>(arguments)`.
#define HIPIFY_DEVICE_LAUNCH(...) \
  (void)::hipify::device_launch::Launch<                                                                    \
      ::hipify::device_launch::hash_text(#__VA_ARGS__, ::hipify::device_launch::hash_text(__PRETTY_FUNCTION__)) + __LINE__, \
      decltype(&__VA_ARGS__), &__VA_ARGS__>::configure

static __device__ inline hipError_t hipPeekAtLastError() {
  using namespace hipify::device_launch;
  return current_queue ? hipError_t(get_last_error()) : hipSuccess;
}

static __device__ inline hipError_t hipGetLastError() {
  const hipError_t status = hipPeekAtLastError();
  if (status != hipSuccess) hipify::device_launch::get_last_error() = 0;
  return status;
}

static __device__ inline const char* hipGetErrorString(hipError_t status) {
  return status == hipSuccess                     ? "no error"
         : status == hipErrorInvalidConfiguration ? "invalid configuration argument"
         : status == hipErrorOutOfMemory          ? "out of memory"
                                                  : "too many pending launches";
}

template <class Value> __device__ inline hipError_t hipMalloc(Value** pointer, size_t size) {
  return (*pointer = static_cast<Value*>(malloc(size))) || size == 0 ? hipSuccess : hipErrorOutOfMemory;
}
static __device__ inline hipError_t hipMalloc(void** pointer, size_t size) { return hipMalloc<void>(pointer, size); }
static __device__ inline hipError_t hipFree(void* pointer) { return free(pointer), hipSuccess; }

template <class Byte = void>
__device__ inline hipError_t hipMemcpyAsync(void* target, const void* source, size_t size, hipMemcpyKind, hipStream_t stream = 0) {
  return hipify::device_launch::Call<hipify::device_launch::Copy<Byte>, void*, const void*, size_t>{1, 1, 0, stream}(target, source, size);
}
template <class Byte = void>
__device__ inline hipError_t hipMemsetAsync(void* target, int byte, size_t size, hipStream_t stream = 0) {
  return hipify::device_launch::Call<hipify::device_launch::Fill<Byte>, void*, int, size_t>{1, 1, 0, stream}(target, byte, size);
}

static __device__ inline hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) { return *stream = nullptr, hipSuccess; }
static __device__ inline hipError_t hipStreamDestroy(hipStream_t) { return hipSuccess; }
static __device__ inline hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned = 0) { return hipSuccess; }
static __device__ inline hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) { return *event = nullptr, hipSuccess; }
static __device__ inline hipError_t hipEventRecord(hipEvent_t, hipStream_t = 0) { return hipSuccess; }
static __device__ inline hipError_t hipEventDestroy(hipEvent_t) { return hipSuccess; }

#endif
#endif
