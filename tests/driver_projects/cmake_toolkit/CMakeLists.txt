cmake_minimum_required(VERSION 3.24)
project(program LANGUAGES CXX)
find_package(CUDAToolkit 12 REQUIRED)
add_custom_command(OUTPUT kernel.o DEPENDS src/kernel.cu
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -c ${PROJECT_SOURCE_DIR}/src/kernel.cu)
add_executable(program src/main.cpp kernel.o)
target_link_libraries(program PRIVATE CUDA::cudart_static CUDA::cuda_driver)
