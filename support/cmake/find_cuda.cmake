# The commands of CMake's FindCUDA module, for the HIP language. HIP_HIPCC_FLAGS stands for CUDA_NVCC_FLAGS.
include("${CMAKE_CURRENT_LIST_DIR}/hip_language.cmake")
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Calls add_executable or add_library. Flags after OPTIONS, and after the name of a build type, are for HIP sources.
function(hipify_add_target kind target)
  set(build_types DEBUG RELEASE RELWITHDEBINFO MINSIZEREL)
  cmake_parse_arguments(given "" "" "OPTIONS;${build_types}" ${ARGN})
  cmake_language(CALL add_${kind} ${target} ${given_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} ${CUDA_LINK_LIBRARIES_KEYWORD} hip::host)
  set(flags ${HIP_HIPCC_FLAGS} ${given_OPTIONS})
  if(NOT DEFINED CUDA_PROPAGATE_HOST_FLAGS OR CUDA_PROPAGATE_HOST_FLAGS)
    # Only host code gets the host compiler's arithmetic and optimization.
    string(REGEX REPLACE "(^| )(-O|-ffast-math|-funsafe-math|-ffinite-math|-fassociative-math|-freciprocal-math|-fno-signed-zeros|-ffp-contract)"
           " -Xarch_host \\2" host_flags "${CMAKE_CXX_FLAGS}")
    # clang has other warnings, and cannot link another compiler's intermediate code.
    string(REGEX REPLACE "(^| )(-flto|-Werror)[^ ]*" "" host_flags "${host_flags}")
    list(PREPEND flags "${host_flags}")
  endif()
  foreach(build_type IN LISTS build_types)
    string(JOIN " " extra_flags ${HIP_HIPCC_FLAGS_${build_type}} ${given_${build_type}})
    if(extra_flags)
      list(APPEND flags "$<$<CONFIG:${build_type}>:${extra_flags}>")
    endif()
  endforeach()
  list(JOIN flags " " flags)
  # A flag must not undo the standard that ROCm's libraries need.
  if(CMAKE_HIP_STANDARD MATCHES "^(17|2.)$")
    string(REGEX REPLACE "-std=(c|gnu)\\+\\+(98|03|0x|11|1y|14)" "" flags "${flags}")
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:SHELL:${flags}>")
  # The HIP compiler links the target, without the host compiler's flags.
  if(flags MATCHES "-fopenmp")
    target_link_options(${target} PUBLIC "$<$<LINK_LANGUAGE:HIP>:-fopenmp>")
  endif()
endfunction()

function(cuda_add_executable target)
  hipify_add_target(executable ${target} ${ARGN})
endfunction()

function(cuda_add_library target)
  hipify_add_target(library ${target} ${ARGN})
endfunction()

# Sets `result` to the objects of the .cu files among the arguments.
function(cuda_compile result)
  set(arguments ${ARGN})
  list(FILTER arguments EXCLUDE REGEX "^(STATIC|SHARED|MODULE)$|^[^-].*\\.(c|cc|cpp|cxx)$")
  string(SHA1 digest "${CMAKE_CURRENT_BINARY_DIR};${result};${arguments}")
  hipify_add_target(library hip_objects_${digest} OBJECT EXCLUDE_FROM_ALL ${arguments})
  set_property(TARGET hip_objects_${digest} PROPERTY POSITION_INDEPENDENT_CODE ON)
  set(${result} "$<TARGET_OBJECTS:hip_objects_${digest}>" PARENT_SCOPE)
endfunction()

macro(cuda_include_directories)
  include_directories(${ARGN})
endmacro()

# CMAKE_HIP_ARCHITECTURES names the GPUs, so no flag has to.
macro(cuda_select_nvcc_arch_flags result)
  set(${result} "")
  set(${result}_readable "${CMAKE_HIP_ARCHITECTURES}")
endmacro()

cmake_policy(POP)
