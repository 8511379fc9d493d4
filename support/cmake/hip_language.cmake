# Makes CMake's HIP language behave as its CUDA language does. Include this file after enabling HIP.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# CMake skips a .cu file unless it is marked as HIP.
function(hipify_mark_sources target directory)
  get_directory_property(binary_directory DIRECTORY "${directory}" BINARY_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  string(REGEX REPLACE "\\$<[A-Za-z0-9_]*:?|>:?|," ";" operands "${sources}")
  list(APPEND sources ${operands})
  list(FILTER sources INCLUDE REGEX "^[^<>]*\\.cu$")
  foreach(source IN LISTS sources)
    get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${directory}")
    if(NOT EXISTS "${path}")
      get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${binary_directory}")
    endif()
    get_source_file_property(language "${path}" DIRECTORY "${directory}" LANGUAGE)
    if(NOT language)
      set_source_files_properties("${path}" DIRECTORY "${directory}" PROPERTIES LANGUAGE HIP)
    endif()
  endforeach()
endfunction()

function(hipify_complete_targets directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    hipify_mark_sources(${target} "${directory}")
    # The HIP compiler links the program, and cannot read another compiler's intermediate code.
    if(NOT CMAKE_CXX_COMPILER STREQUAL CMAKE_HIP_COMPILER)
      foreach(suffix "" _DEBUG _RELEASE _RELWITHDEBINFO _MINSIZEREL)
        set_property(TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION${suffix} OFF)
      endforeach()
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    hipify_complete_targets("${subdirectory}")
  endforeach()
endfunction()

if(CMAKE_HIP_COMPILER_LOADED)
  cmake_language(DEFER CALL hipify_complete_targets "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
if(CMAKE_HIP_COMPILER_LOADED AND NOT HIPIFY_HIP_LANGUAGE_INCLUDED)
  set(HIPIFY_HIP_LANGUAGE_INCLUDED ON)
  list(APPEND CMAKE_PREFIX_PATH "${CMAKE_HIP_COMPILER_ROCM_ROOT}")
  # nvcc optimizes device code in every build type. The link gets these flags too.
  string(PREPEND CMAKE_HIP_FLAGS "--start-no-unused-arguments -Xarch_device -O3 --end-no-unused-arguments ")
  # With these flags clang accepts what nvcc accepts. HIP's status codes are [[nodiscard]], and CUDA's are not.
  set(hipify_flags -fgpu-defer-diag -Wno-c++11-narrowing -Wno-reserved-user-defined-literal
                   -Wno-dynamic-exception-spec -Wno-register -Wno-unused-value -Wno-unused-result)
  add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:${hipify_flags}>")
  # HIP deprecates calls that CUDA does not, and so does a newer C++ standard.
  set(hipify_host_flags -Wno-error=unused-result -Wno-error=unused-value -Wno-error=deprecated-declarations)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:${hipify_host_flags}>")
  # nvcc takes omp.h from the host compiler, and clang may have none.
  find_path(HIPIFY_OPENMP_DIRECTORY omp.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH)
  if(HIPIFY_OPENMP_DIRECTORY)
    add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:-idirafter${HIPIFY_OPENMP_DIRECTORY}>")
  endif()
  # Other compilers need this macro for HIP's headers.
  add_compile_definitions(__HIP_PLATFORM_AMD__)
endif()

cmake_policy(POP)
