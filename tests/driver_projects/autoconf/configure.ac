AC_INIT([program], [1])
AC_PROG_CC
AC_PROG_CXX
cuda_root=/usr/local/cuda
AC_PATH_PROG([NVCC], [nvcc], [], [$cuda_root/bin])
CPPFLAGS="$CPPFLAGS -I$cuda_root/include"
LDFLAGS="$LDFLAGS -L$cuda_root/lib64"
AC_CHECK_HEADER([cuda_runtime.h], [], [AC_MSG_ERROR([cuda_runtime.h not found])])
AC_CHECK_LIB([cudart], [cudaMalloc], [], [AC_MSG_ERROR([libcudart not found])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
