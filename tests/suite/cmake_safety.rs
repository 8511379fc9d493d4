//! A CMake file's translation keeps values that have a use other than a compiler's, and marks every source.

use crate::harness::TestDirectory;

/// Returns the translated file and the findings.
fn translate_project(commands: &str) -> (String, String) {
    let directory = TestDirectory::with(&[("cuda/CMakeLists.txt", &format!("project(a CXX CUDA)\n{commands}"))]);
    directory.hipify("cuda -o hip --arch gfx90a").assert_exit_code(0);
    (directory.read("hip/CMakeLists.txt"), directory.hipify("check --portable --format concise cuda").stdout)
}

#[test]
fn text_that_reaches_another_program_is_kept() {
    for commands in [
        "add_test(NAME t COMMAND bench -arch=sm_80 --ftz=true)\n",
        "add_test(t bench --use_fast_math)\n",
        "add_custom_target(run ALL ./bench --use_fast_math -lcudart)\n",
        "set(ARGUMENTS --ftz=true)\nlist(APPEND ALL ${ARGUMENTS})\nexecute_process(COMMAND generate ${ALL})\n",
        "set(CUDA_OPTIONS --ftz=true)\nforeach(o IN LISTS CUDA_OPTIONS)\nadd_test(t bench ${o})\nendforeach()\n",
        "function(add_cuda_test name)\nadd_test(${name} bench ${ARGN})\nendfunction()\nadd_cuda_test(t --ftz=true)\n",
        "add_benchmark(t --ftz=true)\n",
        "add_cuda_benchmark(t TEST_ARGS --ftz=true)\n",
        "include_directories(/usr/src/app/cuda/include /home/user/cuda2)\n",
        "set(HELP \"pass --use_fast_math\")\nmessage(${HELP})\n",
        "install(FILES a.h DESTINATION /usr/local/cuda/include)\n",
        "set(ROOT /usr/local/cuda)\nfile(REMOVE_RECURSE ${ROOT}/include/a)\n",
        "set(CMAKE_CUDA_ARCHITECTURES 80)\nfile(REMOVE_RECURSE ${CMAKE_CUDA_ARCHITECTURES}/objects)\n",
        "cuda_select_nvcc_arch_flags(GPUS)\nfile(REMOVE_RECURSE ${GPUS_readable}/objects)\n",
        "set_target_properties(a PROPERTIES OUTPUT_NAME --use_fast_math)\n",
        "list(APPEND CMAKE_CXX_FLAGS -DUSAGE=\"a --use_fast_math b\")\n",
        "target_compile_options(a PRIVATE \"-DUSAGE=a --use_fast_math b\")\n",
    ] {
        let (output, _) = translate_project(commands);
        assert!(output.ends_with(commands), "{output}");
    }
}

#[test]
fn each_command_of_a_custom_target_has_its_own_program() {
    let (output, _) =
        translate_project("add_custom_target(t COMMAND nvcc -G a.cu COMMAND cmake -G Ninja --ftz=true)\n");
    assert!(
        output.ends_with("hipcc --offload-arch=gfx90a -g -O0 a.cu COMMAND cmake -G Ninja --ftz=true)\n"),
        "{output}"
    );
}

#[test]
fn flags_shared_with_another_program_are_kept_and_reported() {
    let commands = "set(F --ftz=true)\nadd_compile_options(${F})\nadd_test(t bench ${F})\n";
    let (output, findings) = translate_project(commands);
    assert!(output.ends_with(commands) && findings.contains(":2:7: H151"), "{output}{findings}");
}

#[test]
fn source_path_that_a_generator_expression_completes_is_reported() {
    for source in ["$<CONFIG>/a.cu", "$<IF:$<CONFIG:Debug>,a,b>.cu", "src/$<IF:$<CONFIG:Debug>,a.cu,b.cu>"] {
        assert!(translate_project(&format!("add_library(a {source})\n")).1.contains("H251"), "{source}");
    }
    let sources = "$<BUILD_INTERFACE:${DIR}/a.cu> $<IF:$<CONFIG:Debug>,b.cu,c.cu> $<$<BOOL:1>:d.cu;e.cu>";
    assert!(!translate_project(&format!("add_library(a {sources})\n")).1.contains("H251"));
}

#[test]
fn unsupported_property_is_reported_unless_it_is_false() {
    for (value, is_reported) in [("ON", true), ("${USE_PTX}", true), ("OFF", false), ("\"false\"", false)] {
        let (_, findings) =
            translate_project(&format!("set_property(TARGET a PROPERTY CUDA_PTX_COMPILATION {value})\n"));
        assert_eq!(findings.contains("H151"), is_reported, "{value}: {findings}");
    }
}
