# Translates a target's CUDA sources to HIP at build time, with hipify-rs.
#
#   hipify_target(<target> [LANGUAGE <language>] [ROOTS <directory>...] [OPTIONS <flag>...])
#
# Call it in the directory that defines the target, once the target has its sources.
#   LANGUAGE  what the .cu files are compiled as: HIP (the default), or CXX where that is hipcc
#   ROOTS     directories besides the source and build trees whose files are translated
#   OPTIONS   flags for hipify-rs, such as --rocm 7.0 or --map FILE
# Set HIPIFY_RS_EXECUTABLE if the program is not on PATH.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21...4.0)

find_program(HIPIFY_RS_EXECUTABLE hipify-rs REQUIRED)

# Where hipify-rs writes the translation of a source: under the number of the first root that holds it.
function(_hipify_rs_place result source directory)
  set(number 0)
  foreach(root IN LISTS ARGN)
    cmake_path(IS_PREFIX root "${source}" NORMALIZE is_inside)
    if(is_inside)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${root}")
      set(${result} "${directory}/${number}/${source}" PARENT_SCOPE)
      return()
    endif()
    math(EXPR number "${number} + 1")
  endforeach()
  message(FATAL_ERROR "hipify_target: ${source} is outside the project; add its directory to ROOTS")
endfunction()

function(_hipify_rs_copy_properties source translated)
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS HEADER_FILE_ONLY INCLUDE_DIRECTORIES
                   LANGUAGE OBJECT_DEPENDS SKIP_PRECOMPILE_HEADERS SKIP_UNITY_BUILD_INCLUSION)
    get_property(value SOURCE "${source}" PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_property(SOURCE "${translated}" PROPERTY ${property} "${value}")
    endif()
  endforeach()
  # For includes that hipify-rs cannot follow, such as one through a macro.
  cmake_path(GET source PARENT_PATH home)
  if(NOT MSVC)
    set_property(SOURCE "${translated}" APPEND PROPERTY COMPILE_OPTIONS "-iquote${home}")
  endif()
endfunction()

function(hipify_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LANGUAGE "ROOTS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hipify_target: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_LANGUAGE)
    set(arg_LANGUAGE HIP)
  endif()
  get_target_property(target_directory ${target} SOURCE_DIR)
  if(NOT target_directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "hipify_target: call it in ${target_directory}, which defines ${target}")
  endif()

  set(directory "${CMAKE_CURRENT_BINARY_DIR}/hipified/${target}")
  set(roots "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}")
  foreach(root IN LISTS arg_ROOTS)
    cmake_path(ABSOLUTE_PATH root NORMALIZE)
    list(APPEND roots "${root}")
  endforeach()

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(kept "")
  set(inputs "")
  set(outputs "")
  foreach(source IN LISTS sources)
    # A source inside a generator expression would be compiled untranslated.
    if(source MATCHES "[$]<.*[.](c|cc|cpp|cxx|c[+][+]|C)(>|,|$)")
      message(WARNING "hipify_target: ${source} is not translated; add the file under if() instead")
    endif()
    # CMake silently drops a .cu file whose language is not enabled, and the target still builds.
    if(source MATCHES "[$]<.*[.]cu(>|,|$)")
      message(FATAL_ERROR "hipify_target: cannot translate ${source}; add the file under if() instead")
    elseif(source MATCHES "[$]<" OR NOT source MATCHES "[.](cu|c|cc|cpp|cxx|c[+][+]|C)$")
      list(APPEND kept "${source}")
      continue()
    endif()
    if(NOT IS_ABSOLUTE "${source}" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
      set(source "${CMAKE_CURRENT_BINARY_DIR}/${source}")
    endif()
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    _hipify_rs_place(translated "${source}" "${directory}" ${roots})
    _hipify_rs_copy_properties("${source}" "${translated}")
    get_property(language SOURCE "${source}" PROPERTY LANGUAGE)
    if(source MATCHES "[.]cu$" OR language STREQUAL "CUDA")
      if(NOT arg_LANGUAGE IN_LIST languages)
        message(FATAL_ERROR "hipify_target: ${source} needs enable_language(${arg_LANGUAGE})")
      endif()
      set_property(SOURCE "${translated}" PROPERTY LANGUAGE ${arg_LANGUAGE})
    endif()
    list(APPEND inputs "${source}")
    list(APPEND outputs "${translated}")
  endforeach()
  if(NOT inputs)
    message(FATAL_ERROR "hipify_target: ${target} has no C, C++ or CUDA sources yet")
  endif()

  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  list(TRANSFORM roots PREPEND "--root=")
  add_custom_command(
    OUTPUT "${directory}/stamp"
    BYPRODUCTS ${outputs}
    COMMAND "${HIPIFY_RS_EXECUTABLE}" cmake-step "--folder=${directory}" ${roots}
            "--stamp=${directory}/stamp" "--depfile=${directory}/stamp.d"
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>" ${arg_OPTIONS} ${inputs}
    DEPENDS ${inputs} "${HIPIFY_RS_EXECUTABLE}"
    DEPFILE "${directory}/stamp.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Translating ${target} to HIP"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_hipify DEPENDS "${directory}/stamp")
  # Those targets may generate headers that the sources include.
  get_property(earlier TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  if(earlier)
    add_dependencies(${target}_hipify ${earlier})
  endif()
  add_dependencies(${target} ${target}_hipify)
  set_property(TARGET ${target} PROPERTY SOURCES ${outputs} ${kept})
endfunction()
