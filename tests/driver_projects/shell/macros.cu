// ROCm has no such header, and nothing of it is used.
#include <cublasXt.h>

// A support header of vote.cuh has a function of this name.
#define ballot_sync(predicate) __ballot_sync(~0u, predicate)
#include "vote.cuh"

// nvcc needs no `template` before `Member`.
template <class T> struct Outer { using Inner = typename T::Member<char>; };

#include <cstdio>
__global__ void print_lane() { std::printf("%u", threadIdx.x); }
