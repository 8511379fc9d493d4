// Runs each CASE over the same inputs and prints what it gave: on the GPU if ON_GPU is defined, and
// otherwise on the CPU. The original and the translation must print the same.
//
//     PROGRAM COUNT SHOWN
//
// prints one line a case: its name, a digest of COUNT results, and the first SHOWN of them.
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "inputs.h"

// NaN payloads are not promised, so every NaN is recorded as all ones.
template <class Bits> ANYWHERE u64 without_payload(Bits bits, Bits infinity) {
  return Bits(bits << 1) > Bits(infinity << 1) ? Bits(-1) : bits;
}

template <class Integer> ANYWHERE u64 outcome(Integer value) { return u64(value + 0ll); }
ANYWHERE u64 outcome(float value) { return without_payload(as<u32>(value), 0x7f800000u); }
ANYWHERE u64 outcome(double value) { return without_payload(as<u64>(value), 0x7ffull << 52); }
ANYWHERE u64 outcome(__half value) { return without_payload<u16>(as<u16>(value), 0x7c00); }
ANYWHERE u64 outcome(bfloat value) { return without_payload<u16>(as<u16>(value), 0x7f80); }
template <class Low, class High> ANYWHERE u64 both(Low low, High high) {
  const u64 upper = outcome(high);
  return outcome(low) ^ (upper << 32 | upper >> 32);
}
ANYWHERE u64 outcome(__half2 pair) { return both(pair.x, pair.y); }
ANYWHERE u64 outcome(bfloat2 pair) { return both(pair.x, pair.y); }
ANYWHERE u64 outcome(float2 pair) { return both(pair.x, pair.y); }
ANYWHERE u64 outcome(double2 pair) { return both(pair.x, pair.y); }

constexpr unsigned block_size = 128;

#ifdef ON_GPU
#define WHERE __device__
#ifdef __NVCC__
#define API(name) cuda##name
#else
#define API(name) hip##name
#endif

template <class Case> __global__ void run_case(Case function, const Inputs *inputs, u64 *results) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  results[index] = function(inputs[index]);
}

inline void check(API(Error_t) status) {
  if (status == API(Success)) return;
  std::fprintf(stderr, "%s\n", API(GetErrorString)(status));
  std::exit(1);
}
#else
#define WHERE
#endif

struct Recorder {
  std::vector<Inputs> inputs;
  std::vector<u64> results;
  size_t shown;
  Inputs *device_inputs = nullptr;
  u64 *device_results = nullptr;

  Recorder(size_t count, size_t shown) : inputs(make_inputs(count)), results(count), shown(shown) {
#ifdef ON_GPU
    check(API(Malloc)(&device_inputs, count * sizeof(Inputs)));
    check(API(Malloc)(&device_results, count * sizeof(u64)));
    check(API(Memcpy)(device_inputs, inputs.data(), count * sizeof(Inputs), API(MemcpyHostToDevice)));
#endif
  }

  template <class Case> void run(const char *name, Case function) {
#ifdef ON_GPU
    run_case<<<results.size() / block_size, block_size>>>(function, device_inputs, device_results);
    check(API(GetLastError)());
    check(API(Memcpy)(results.data(), device_results, results.size() * sizeof(u64), API(MemcpyDeviceToHost)));
#else
    run_on_host(function);
#endif
    print(name);
  }

  void run_on_host(u64 (*function)(const Inputs &)) {
    for (size_t index = 0; index < inputs.size(); ++index) results[index] = function(inputs[index]);
  }

  // A name loses the prefixes that translation changes, and its spaces.
  void print(std::string name) const {
    for (const std::string noise : {"hipify::", "hipify", "__nv_", "__", "cuC", " "})
      for (size_t at; (at = name.find(noise)) != name.npos;) name.erase(at, noise == "cuC" ? 2 : noise.size());
    u64 digest = 0;
    for (const u64 result : results) digest = mix(digest + result);
    std::printf("%s %016llx", name.c_str(), digest);
    for (size_t index = 0; index < shown; ++index) std::printf(" %llx", results[index]);
    std::printf("\n");
  }
};

#define RUN(name, ...) recorder.run(name, [] WHERE(const Inputs &in) -> u64 { (void)in; __VA_ARGS__ });
#define CASE(...) RUN(#__VA_ARGS__, return outcome(__VA_ARGS__);)
// For a statement that sets `out`, and perhaps `more`.
#define STATEMENT(name, Result, ...) RUN(name, Result out{}; Result more{}; __VA_ARGS__; return both(out, more);)

void cases(Recorder &recorder);

int main(int argc, char **argv) {
  const size_t count = argc == 3 ? std::strtoul(argv[1], nullptr, 10) : 0;
  const size_t shown = argc == 3 ? std::strtoul(argv[2], nullptr, 10) : 0;
  if (count == 0 || count % block_size != 0 || shown > count) {
    std::fprintf(stderr, "usage: %s COUNT SHOWN, where COUNT is a multiple of %u\n", argv[0], block_size);
    return 2;
  }
  Recorder recorder(count, shown);
  cases(recorder);
}
