#!/bin/sh
set -e
# A generated source and header, and a source with an unknown extension.
echo '__device__ inline int get_lane() { return threadIdx.x % warpSize + cudaSuccess; }' > generated.cuh
printf '#include "generated.cuh"\n__global__ void generated(int *lanes) { *lanes = get_lane(); }\n' > generated.gpu
nvcc -x cu -c generated.gpu
nvcc -std=c++11 -c uses_generated.cu
nvcc -c macros.cu
nvcc -shared -Xcompiler -fPIC src/kernel.cu -o libkernel.so
nvcc -std=c++11 src/main.cpp src/kernel.cu generated.o uses_generated.o -o program
nvcc -ptx src/kernel.cu
nvcc -E src/kernel.cu > kernel.ii
nvcc -M src/kernel.cu -odir objects > kernel.rule
# A host compiler has the platform macro before any include.
echo 'int platform = __HIP_PLATFORM_AMD__;' | gcc -x c -c - -o platform.o
