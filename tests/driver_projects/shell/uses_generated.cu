#include <cub/block/block_reduce.cuh>
#include <nvtx3/nvToolsExt.h>
#include <omp.h>
#include <quadmath.h>

#include "generated.cuh"

struct Cell { int lane; float weight; };

// nvcc accepts the narrowing conversion, and the undeclared name in a member that is never instantiated.
__global__ void label(Cell *cells, double weight) { cells[threadIdx.x] = {get_lane(), weight}; }
template <class T> struct Image { void resize() { undeclared_function(); } };

void mark_range() { nvtxRangePushA("range"); }
