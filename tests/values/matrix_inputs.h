// Seeded matrix elements. They are small multiples of 1/2, so every order of summation gives the same bits.
#include "harness.h"

ANYWHERE u32 hash_index(u32 index) {
  index = (index + 1) * 2654435761u;
  index = (index ^ index >> 15) * 2246822519u;
  return index ^ index >> 13;
}

__device__ inline u32 get_thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Returns the random word `index` of this thread.
__device__ inline u32 make_word(u32 index) { return hash_index(get_thread_index() * 64 + index); }

// Returns a multiple of 1/2 in [-4, 4).
ANYWHERE float make_real(u32 bits) { return float(int(bits % 16) - 8) / 2; }

template <class Value, int Count> __device__ u64 digest_values(const Value (&values)[Count]) {
  u64 digest = 0;
  for (const Value &value : values) digest = digest * 0x9e3779b97f4a7c15 + outcome(value);
  return digest;
}
