#if __CUDA_ARCH__ >= 800
int ampere;
#endif
