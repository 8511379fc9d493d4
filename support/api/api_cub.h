/* CUB's macro that ends the program on an error. */
#ifndef HIPIFY_API_CUB_H
#define HIPIFY_API_CUB_H

#include <stdlib.h>

/* A bare `if`, as in CUB: programs use it both with a semicolon and without. */
#define HipifyCubDebugExit(status) \
  if (HipcubDebug(status)) {       \
    exit(1);                       \
  }

#endif
