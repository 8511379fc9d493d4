//! Small programs whose translation is right only if names, types, macros and scopes are resolved.

use crate::harness::{ReportedFinding, TestDirectory};

/// The translation of `main.cu` and the findings of its tree.
struct TranslatedTree {
    text: String,
    findings: Vec<ReportedFinding>,
}

fn translate_with_headers(source: &str, headers: &[(&str, &str)]) -> TranslatedTree {
    let test_directory = TestDirectory::with(&[("cuda/main.cu", source)]);
    headers.iter().for_each(|(name, text)| test_directory.write(format!("cuda/{name}"), text));
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    TranslatedTree {
        text: test_directory.read("hip/main.cu"),
        findings: test_directory.check_findings("--portable cuda"),
    }
}

fn translate_source(source: &str) -> TranslatedTree {
    translate_with_headers(source, &[])
}

impl TranslatedTree {
    /// Asserts that the text contains each of `fragments`, and that there is no finding.
    #[track_caller]
    fn assert_translated_to(&self, fragments: &[&str]) {
        for fragment in fragments {
            assert!(self.text.contains(fragment), "expected `{fragment}` in:\n{}", self.text);
        }
        self.assert_findings(&[]);
    }

    /// Asserts the line number and code of every finding.
    #[track_caller]
    fn assert_findings(&self, expected: &[(usize, &str)]) {
        let actual = Vec::from_iter(self.findings.iter().map(|finding| (finding.line, finding.code.as_str())));
        assert_eq!(actual, expected, "{:#?}", self.findings);
    }
}

const HOST_STRUCT: &str = "struct Host { float* data; };\n";
const DEVICE_STRUCT: &str = "struct Device { CUdeviceptr data; };\n";
const MEMBER_USES: &str = "float* get_row(Host host, int i) { return host.data + i; }
    CUdeviceptr get_byte(Device device, int i) { return device.data + i; }\n";
const TRANSLATED_MEMBER_USES: [&str; 2] = ["return host.data + i;", "return (char*)device.data + i;"];

#[test]
fn a_member_has_the_type_that_its_own_struct_declares() {
    for structs in [[HOST_STRUCT, DEVICE_STRUCT], [DEVICE_STRUCT, HOST_STRUCT]] {
        translate_source(&format!("#include <cuda.h>\n{}{MEMBER_USES}", structs.concat()))
            .assert_translated_to(&TRANSLATED_MEMBER_USES);
    }
}

#[test]
fn same_named_members_in_two_headers_keep_their_types() {
    let device_header = format!("#include <cuda.h>\n{DEVICE_STRUCT}");
    translate_with_headers(
        &format!("#include \"host.h\"\n#include \"device.h\"\n{MEMBER_USES}"),
        &[("host.h", HOST_STRUCT), ("device.h", &device_header)],
    )
    .assert_translated_to(&TRANSLATED_MEMBER_USES);
}

#[test]
fn a_parameter_hides_a_global_throughout_a_long_function() {
    let padding = "total = total * 3 + 1;\n".repeat(400);
    translate_source(&format!(
        "#include <cuda.h>
        CUdeviceptr buffer;
        float* advance(float* buffer, int total) {{ float* first = buffer + 1;\n{padding}return buffer + 2; }}
        CUdeviceptr get_tail() {{ return buffer + 3; }}"
    ))
    .assert_translated_to(&["first = buffer + 1;", "return buffer + 2;", "return (char*)buffer + 3;"]);
}

#[test]
fn device_pointer_arithmetic_is_found_through_auto_and_container_elements() {
    translate_source(
        "#include <cuda.h>
        #include <vector>
        void clear(CUdeviceptr base, std::vector<CUdeviceptr>& blocks) {
          auto copy = base;
          cuMemsetD8(copy + 4, 0, 1);
          cuMemsetD8(blocks[0] + 4, 0, 1);
        }",
    )
    .assert_translated_to(&["((char*)copy + 4,", "((char*)blocks[0] + 4,"]);
}

#[test]
fn warp_reduce_has_32_lanes_through_a_namespace_alias() {
    translate_source(
        "#include <cub/cub.cuh>
        namespace primitives = cub;
        __global__ void sum(int* items) {
          __shared__ primitives::WarpReduce<int>::TempStorage storage;
          *items = primitives::WarpReduce<int>(storage).Sum(*items);
        }",
    )
    .assert_translated_to(&["__shared__ hipify::WarpReduce<int>::TempStorage", "= hipify::WarpReduce<int>(storage)"]);
}

#[test]
fn an_unsupported_name_is_reported_through_a_namespace_alias() {
    translate_source(
        "#include <cooperative_groups.h>
        namespace cg = cooperative_groups;
        __global__ void synchronize() { cg::this_cluster().sync(); }",
    )
    .assert_findings(&[(3, "H102")]);
}

#[test]
fn a_vector_initializer_with_one_scalar_expression_is_padded_with_zeros() {
    translate_source("__device__ void fill(float s, float4 v) { float4 a{s}; float4 b{s * 2}; float4 c{v}; }")
        .assert_translated_to(&["a{s, 0, 0, 0}", "b{s * 2, 0, 0, 0}", "c{v}"]);
}

#[test]
fn a_member_of_an_indirect_base_hides_warp_size() {
    translate_source(
        "struct Shape { int warpSize = 8; };
        struct Layout : Shape {};
        struct Tile : Layout { __device__ int count_lanes() const { return warpSize; } };
        __device__ int get_lane() { return threadIdx.x % warpSize; }",
    )
    .assert_translated_to(&["{ return warpSize; }", "% hipify::warp_size;"]);
}

#[test]
fn a_template_parameter_hides_warp_size() {
    translate_source(
        "template <int warpSize> __device__ int get_group(int thread) { return thread / warpSize; }
        __device__ int get_lane() { return threadIdx.x % warpSize; }",
    )
    .assert_translated_to(&["template <int warpSize>", "thread / warpSize;", "% hipify::warp_size;"]);
}

#[test]
fn a_structured_binding_hides_warp_size() {
    translate_source(
        "struct Extent { int width, count; };
        __device__ int get_area(Extent extent) { auto [warpSize, count] = extent; return warpSize * count; }
        __device__ int get_lane() { return threadIdx.x % warpSize; }",
    )
    .assert_translated_to(&["auto [warpSize, count]", "return warpSize * count;", "% hipify::warp_size;"]);
}

#[test]
fn a_user_defined_name_with_a_hip_prefix_does_not_mark_the_file_as_ported() {
    translate_source(
        "enum Joint { HIP_LEFT, KNEE_LEFT };
        __global__ void sum(int* v) { *v += __shfl_down_sync(0xffffffff, *v, 1); }",
    )
    .assert_translated_to(&["#include <hip/hip_runtime.h>", "{ HIP_LEFT, KNEE_LEFT }", "hipify::shfl_down_sync("]);
}

#[test]
fn a_user_overload_is_recognized_with_its_qualifiers_in_a_macro() {
    translate_source(
        "#define DEVICE __device__ __forceinline__
        DEVICE float atomicMax(float* address, float value) { return *address = value; }",
    )
    .assert_translated_to(&["float value) HIPIFY_OWN_OVERLOAD {"]);
}

#[test]
fn device_code_is_recognized_with_its_qualifier_in_a_macro() {
    translate_source(
        "#define DEVICE __device__
        __global__ void child() {}
        DEVICE void acquire(int* mutex) { while (atomicCAS(mutex, 0, 1) != 0); }
        DEVICE void spawn() { child<<<1, 1>>>(); }",
    )
    .assert_findings(&[(3, "H210"), (4, "H332")]);
}

#[test]
fn a_local_type_alias_applies_only_in_its_function() {
    translate_source(
        "__global__ void step() {}
        void configure_erased() { using F = void*; F erased = (F)step; cudaFuncSetCacheConfig(erased, cudaFuncCachePreferL1); }
        void configure_typed() { using F = void (*)(); F typed = step; cudaFuncSetCacheConfig(typed, cudaFuncCachePreferL1); }",
    )
    .assert_translated_to(&["Config(erased,", "Config(reinterpret_cast<const void*>(typed),"]);
}

#[test]
fn reopening_the_cuda_namespace_does_not_hide_its_library_members() {
    translate_with_headers(
        "#include <cuda/barrier>
        #include \"backend.h\"
        __global__ void wait() { __shared__ cuda::barrier<cuda::thread_scope_block> barrier; }",
        &[("backend.h", "namespace cuda { void initialize(); }\n")],
    )
    .assert_findings(&[(3, "H210")]);
}

#[test]
fn shared_memory_size_is_evaluated_from_a_header_macro() {
    translate_with_headers(
        "#include \"sizes.h\"
        __global__ void stage() { __shared__ float tile[TILE_SIZE]; }",
        &[("sizes.h", "#define TILE_SIZE 32768\n")],
    )
    .assert_findings(&[(2, "H130")]);
}

#[test]
fn shared_memory_size_is_evaluated_with_a_right_shift() {
    translate_source(
        "__global__ void too_large() { __shared__ float tile[65536 >> 1]; }
        __global__ void at_limit() { __shared__ float tile[65536 >> 2]; }",
    )
    .assert_findings(&[(1, "H130")]);
}

#[test]
fn compute_capability_is_found_by_type_and_not_by_variable_name() {
    translate_source(
        "struct Version { int major; };
        cudaDeviceProp query_device();
        Version query_version();
        bool is_hopper() { auto dev = query_device(); return dev.major == 9; }
        bool is_ninth() { auto prop = query_version(); return prop.major == 9; }",
    )
    .assert_findings(&[(4, "H231")]);
}

#[test]
fn a_fallback_branch_is_selected_through_a_macro_for_the_architecture() {
    let tree = translate_source(
        "#define ARCH __CUDA_ARCH__
        __device__ void wait() {
        #if ARCH >= 800
          __clusterDim();
        #else
          __syncthreads();
        #endif
        }",
    );
    assert!(tree.text.contains("HIPIFY_CUDA_ARCH_AS(750)"), "{}", tree.text);
    assert!(tree.findings.iter().any(|finding| finding.code == "H301"), "{:#?}", tree.findings);
    assert!(tree.findings.iter().all(|finding| finding.severity == "note"), "{:#?}", tree.findings);
}

#[test]
fn a_member_with_the_name_of_its_type_keeps_its_name() {
    translate_source(
        "#include <cuda_runtime.h>
        struct Holder { cudaArray* cudaArray; cudaDeviceProp cudaDeviceProp; };
        int offset = offsetof(cudaDeviceProp, warpSize);",
    )
    .assert_translated_to(&["hipArray* cudaArray; hipDeviceProp_t cudaDeviceProp;", "(hipDeviceProp_t, warpSize)"]);
}

#[test]
fn a_support_include_stays_under_the_build_option_that_needs_it() {
    let source = "#include \"net.h\"\nvoid resize(Shape shape) {\n#ifdef WITH_DNN\n\
        cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1);\n#endif\n}\n";
    let header = "#ifdef WITH_DNN\n#include <cudnn.h>\n#endif\n";
    let test_directory = TestDirectory::with(&[("cuda/net.c", source), ("cuda/net.h", header)]);
    test_directory.hipify("cuda -o hip").assert_exit_code(0);
    let text = test_directory.read("hip/net.c");
    assert!(text.starts_with("#ifdef WITH_DNN\n#include \"hipify_support/api_dnn.h\"\n#endif\n"), "{text}");
    assert!(test_directory.read("hip/hipify_support/api_dnn.h").contains("miopen"));
}
