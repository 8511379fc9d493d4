//! Program fragments whose translation depends on names, types, scopes or execution spaces.

pub struct Scenario {
    /// Namespace-scope declarations that are valid in any order.
    pub declarations: &'static [&'static str],
    /// Definitions that use only `declarations`. A statement may be inserted before any line but the first.
    pub functions: &'static [&'static str],
    /// Parts of the translation, or a finding's severity and code.
    pub expected_fragments: &'static [&'static str],
}

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        declarations: &["struct HostRows { float* data; };", "struct DeviceRows { CUdeviceptr data; };"],
        functions: &[
            "float* get_host_row(HostRows local_value, int row) {
               return local_value.data + row;
             }",
            "CUdeviceptr get_device_row(const DeviceRows* local_value, int row) {
               return local_value->data + row;
             }",
        ],
        expected_fragments: &["return local_value.data + row;", "return (char*)local_value->data + row;"],
    },
    Scenario {
        declarations: &["CUdeviceptr pool;", "float* staging;"],
        functions: &[
            "float* skip_first(float* local_value) {
               staging = staging + 2;
               return local_value + 1;
             }",
            "void clear_tail(CUdeviceptr base) {
               auto local_value = base;
               cuMemsetD8(local_value + 4, 0, 1);
             }",
            "void clear_pool() {
               cuMemsetD8(pool + 8, 0, 1);
             }",
        ],
        expected_fragments: &["return local_value + 1;", "((char*)local_value + 4,", "((char*)pool + 8,"],
    },
    Scenario {
        declarations: &[
            "struct Shape { int warpSize = 8; }; struct Layout : Shape {}; \
             struct Tile : Layout { __device__ int count_lanes() const; };",
            "namespace tuning { constexpr int warpSize = 16; }",
        ],
        functions: &[
            "__device__ int Tile::count_lanes() const {
               return warpSize * 1;
             }",
            "template <int warpSize> __device__ int get_group(int local_value) {
               return local_value / warpSize;
             }",
            "__device__ int get_lane(int local_value) {
               for (int warpSize = 1; warpSize < 4; ++warpSize) local_value += warpSize;
               return local_value % warpSize;
             }",
            "__device__ int get_tuned_width() {
               using tuning::warpSize;
               return warpSize * 2;
             }",
        ],
        expected_fragments: &[
            "return warpSize * 1;",
            "return local_value / warpSize;",
            "local_value += warpSize;",
            "return local_value % hipify::warp_size;",
            "return warpSize * 2;",
        ],
    },
    Scenario {
        declarations: &[],
        functions: &["__global__ void sum_items(int* local_value) {
               __shared__ cub::WarpReduce<int>::TempStorage warp_storage;
               __shared__ cub::BlockScan<int, 64>::TempStorage block_storage;
               *local_value = cub::WarpReduce<int>(warp_storage).Sum(*local_value);
             }"],
        expected_fragments: &["= hipify::WarpReduce<int>(warp_storage)", "hipcub::BlockScan<int, 64>::TempStorage"],
    },
    Scenario {
        declarations: &[],
        functions: &["__global__ void synchronize_groups() {
               auto local_value = cooperative_groups::this_thread_block();
               local_value.sync();
               cooperative_groups::this_cluster().sync();
             }"],
        expected_fragments: &["Error H102"],
    },
    Scenario {
        declarations: &["__device__ float4 origin;", "__device__ float gain;"],
        functions: &[
            "__device__ void fill_from_scalar(float local_value, float4* out) {
               float4 single{local_value};
               float4 product{local_value * 2};
               float4 global{gain};
               out[0] = single; out[1] = product; out[2] = global;
             }",
            "__device__ void fill_from_vector(float4 local_value, float4* out) {
               float4 copy{local_value};
               float4 centre{origin};
               out[0] = copy; out[1] = centre;
             }",
        ],
        expected_fragments: &["single{local_value, 0, 0, 0}", "product{local_value * 2, 0, 0, 0}", "copy{local_value}"],
    },
    Scenario {
        declarations: &["__device__ float atomicMax(float* address, float value);"],
        functions: &[
            "__device__ float atomicMax(float* address, float local_value) {
               return __int_as_float(atomicMax((int*)address, __float_as_int(local_value)));
             }",
            "__global__ void find_largest(float* local_value) {
               atomicMax(local_value, 1.0f);
             }",
        ],
        expected_fragments: &["float value) HIPIFY_OWN_OVERLOAD;", "float local_value) HIPIFY_OWN_OVERLOAD {"],
    },
    Scenario {
        declarations: &[
            "__global__ void step_particles();",
            "struct ErasedJob { void* entry; };",
            "struct TypedJob { void (*entry)(); };",
        ],
        functions: &[
            "void configure_erased(void* local_value, ErasedJob job) {
               cudaFuncSetCacheConfig(local_value, cudaFuncCachePreferL1);
               cudaFuncSetCacheConfig(job.entry, cudaFuncCachePreferL1);
             }",
            "void configure_typed(TypedJob job) {
               auto local_value = step_particles;
               cudaFuncSetCacheConfig(local_value, cudaFuncCachePreferL1);
               cudaFuncSetCacheConfig(job.entry, cudaFuncCachePreferL1);
             }",
        ],
        expected_fragments: &[
            "Config(local_value,",
            "Config(job.entry,",
            "reinterpret_cast<const void*>(local_value)",
            "reinterpret_cast<const void*>(job.entry)",
        ],
    },
    Scenario {
        declarations: &[],
        functions: &["__device__ void acquire_lock(int* local_value) {
               while (atomicCAS(local_value, 0, 1) != 0);
             }"],
        expected_fragments: &["Warning H210"],
    },
    Scenario {
        declarations: &["__global__ void child_kernel(int* items);"],
        functions: &[
            "__device__ void launch_from_device(int* local_value) {
               child_kernel<<<1, 32>>>(local_value);
             }",
            "void launch_from_host(int* local_value) {
               child_kernel<<<1, 32>>>(local_value);
             }",
        ],
        expected_fragments: &["Note H332", "HIPIFY_DEVICE_LAUNCH(child_kernel)(1, 32)"],
    },
    Scenario {
        declarations: &["constexpr int kRowCount = 128;", "#define COLUMN_COUNT 129", "__global__ void stage_tile();"],
        functions: &[
            "__global__ void transpose_tile() {
               __shared__ double local_value[kRowCount][COLUMN_COUNT];
             }",
            "void launch_with_tile() {
               const size_t local_value = 12 * 1024 * sizeof(double);
               stage_tile<<<1, 32, local_value>>>();
             }",
        ],
        expected_fragments: &["Error H130", "Warning H130"],
    },
    Scenario {
        declarations: &["cudaDeviceProp query_device();", "struct Version { int major; }; Version query_version();"],
        functions: &[
            "bool is_hopper() {
               auto local_value = query_device();
               return local_value.major == 9;
             }",
            "bool is_ninth_release() {
               auto local_value = query_version();
               return local_value.major == 9;
             }",
        ],
        expected_fragments: &["Warning H231"],
    },
];
