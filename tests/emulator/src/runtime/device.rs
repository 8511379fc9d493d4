//! Device properties, device selection and error reporting.

use std::ffi::{CString, c_char, c_int};

use super::{LAST_ERROR, Status, store_output};
use crate::configuration::{Architecture, CONFIGURATION};
use crate::memory::GLOBAL_MEMORY_SIZE;
use crate::terminate;

pub const LOCAL_MEMORY_SIZE: usize = 65536;
pub const MAX_WORKGROUP_SIZE: usize = 1024;
pub const MULTIPROCESSOR_COUNT: usize = 4;

/// The layout of `hipDeviceProp_tR0600`, which is the same in ROCm 6.4 and 7.2.
type Properties = [u8; 1472];
const ARCHITECTURE_NAME_OFFSET: usize = 1160;
const WALL_CLOCK_RATE_ATTRIBUTE: c_int = 10017;
const IMAGE_SUPPORT_ATTRIBUTE: c_int = 10014;
const STACK_SIZE_LIMIT: c_int = 0;
const HEAP_SIZE_LIMIT: c_int = 2;

/// Returns each property's `hipDeviceAttribute_t`, its offset and size in `Properties`, and its value.
fn list_properties() -> Vec<(c_int, usize, usize, usize)> {
    let (major, minor, lane_count) = match CONFIGURATION.architecture {
        Architecture::Gfx90a => (9, 0, 64),
        Architecture::Gfx942 => (9, 4, 64),
        Architecture::Gfx1100 => (11, 0, 32),
    };
    vec![
        (84, 288, 8, GLOBAL_MEMORY_SIZE),    // totalGlobalMem
        (74, 296, 8, LOCAL_MEMORY_SIZE),     // sharedMemPerBlock
        (71, 304, 4, 65536),                 // regsPerBlock
        (87, 308, 4, lane_count),            // warpSize
        (56, 320, 4, MAX_WORKGROUP_SIZE),    // maxThreadsPerBlock
        (26, 324, 4, MAX_WORKGROUP_SIZE),    // maxThreadsDim[0]
        (27, 328, 4, MAX_WORKGROUP_SIZE),    // maxThreadsDim[1]
        (28, 332, 4, MAX_WORKGROUP_SIZE),    // maxThreadsDim[2]
        (29, 336, 4, i32::MAX as usize),     // maxGridSize[0]
        (30, 340, 4, 65536),                 // maxGridSize[1]
        (31, 344, 4, 65536),                 // maxGridSize[2]
        (5, 348, 4, 1_000_000),              // clockRate
        (83, 352, 8, i32::MAX as usize),     // totalConstMem
        (23, 360, 4, major),                 // major
        (61, 364, 4, minor),                 // minor
        (63, 388, 4, MULTIPROCESSOR_COUNT),  // multiProcessorCount
        (3, 400, 4, 1),                      // canMapHostMemory
        (6, 404, 4, 0),                      // computeMode
        (85, 604, 4, 1),                     // unifiedAddressing
        (57, 624, 4, 2048),                  // maxThreadsPerMultiProcessor
        (76, 640, 8, LOCAL_MEMORY_SIZE),     // sharedMemPerMultiprocessor
        (24, 652, 4, 1),                     // managedMemory
        (9, 676, 4, 1),                      // concurrentManagedAccess
        (10, 688, 4, 1),                     // cooperativeLaunch
        (75, 696, 8, LOCAL_MEMORY_SIZE),     // sharedMemPerBlockOptin
        (10002, 1416, 8, LOCAL_MEMORY_SIZE), // maxSharedMemoryPerMultiProcessor
    ]
}

fn validate_device(index: c_int) -> Result<(), Status> {
    (index == 0).ok_or(Status::INVALID_DEVICE)
}

export! {
    fn hipGetDevicePropertiesR0600(_, output: Option<&mut Properties>, device_index: c_int) {
        validate_device(device_index)?;
        let mut properties = [0; _];
        for (offset, text) in [(0, "emulator"), (ARCHITECTURE_NAME_OFFSET, CONFIGURATION.architecture.get_name())] {
            properties[offset..][..text.len()].copy_from_slice(text.as_bytes());
        }
        for (_, offset, size, value) in list_properties() {
            properties[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        store_output(output, properties)
    }

    fn hipDeviceGetAttribute(_, output: Option<&mut c_int>, attribute: c_int, device_index: c_int) {
        validate_device(device_index)?;
        let value = match list_properties().into_iter().find(|property| property.0 == attribute) {
            Some((.., value)) => value.try_into().unwrap_or(c_int::MAX),
            None if attribute == WALL_CLOCK_RATE_ATTRIBUTE => 100_000,
            None if attribute == IMAGE_SUPPORT_ATTRIBUTE => 0,
            None => terminate(format!("hipDeviceGetAttribute: attribute {attribute} is not implemented")),
        };
        store_output(output, value)
    }

    fn hipSetDevice(_, device_index: c_int) { validate_device(device_index) }
    fn hipGetDevice(_, device_index: Option<&mut c_int>) { store_output(device_index, 0) }
    fn hipGetDeviceCount(_, count: Option<&mut c_int>) { store_output(count, 1) }

    fn hipDeviceSetLimit(_, limit: c_int) {
        matches!(limit, STACK_SIZE_LIMIT | HEAP_SIZE_LIMIT).ok_or(Status::UNSUPPORTED_LIMIT)
    }
}

export_constant!(Ok(()); hipInit, hipDeviceReset, hipSetDeviceFlags);
// ROCm fails these calls too.
export_constant!(Err(Status::NOT_SUPPORTED); hipProfilerStart, hipProfilerStop);

#[unsafe(no_mangle)]
extern "C" fn hipGetLastError() -> Status {
    LAST_ERROR.replace(Status::SUCCESS)
}

#[unsafe(no_mangle)]
extern "C" fn hipExtGetLastError() -> Status {
    hipGetLastError()
}

#[unsafe(no_mangle)]
extern "C" fn hipPeekAtLastError() -> Status {
    LAST_ERROR.get()
}

/// The caller may keep the string, so it is leaked.
#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(status: Status) -> *const c_char {
    if status == Status::SUCCESS {
        return c"no error".as_ptr();
    }
    CString::new(format!("HIP error {}", status.0)).expect("the text has no null byte").into_raw()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(status: Status) -> *const c_char {
    hipGetErrorString(status)
}
