#include <cuda_runtime.h>
void release(void *p) { cudaFree(p); }
int one;
int two;
int three;
int four;
int five;
