CUDA = /usr/local/cuda-12.1
NVCC = $(CUDA)/bin/nvcc
NVCCFLAGS = -gencode arch=compute_70,code=sm_70 -std=c++11 --use_fast_math -lineinfo -Werror all-warnings \
  -Xcompiler -Wall,-Werror,-fopenmp -DSEPARATE_COMPILATION -MMD -MP
VPATH = src

program: main.o device_link.o libkernels.a
	g++ $^ -o $@ -L$(CUDA)/lib64 -lcudart -lnvidia-ml -fopenmp

device_link.o: libkernels.a
	$(NVCC) -dlink -L. -lkernels -o $@

libkernels.a: kernel.o sum_warp.o
	$(NVCC) -lib $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -dc $< -o $@

main.o: main.cpp
	g++ -std=c++17 -Wall -Werror -I$(CUDA)/include -c $<
