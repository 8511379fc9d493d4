#include <hip/hip_runtime.h>
void release(void *p) { hipFree(p); }
int edited;
int two;
int three;
int four;
int five;
