//! The exported HIP API, for one device. Every call completes before it returns.
//!
//! A function that is missing here is an undefined symbol when the program links.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::c_int;
use std::sync::{LazyLock, Mutex, MutexGuard};

use crate::code_object::{CodeObject, find_image};
use crate::configuration::CONFIGURATION;
use crate::hostcall::HostcallBuffer;
use crate::memory::GlobalMemory;
use crate::scheduler::Scheduler;
use crate::{Result, terminate};

/// Exports functions that return `hipError_t`. The first parameter binds the locked `Device`, and the body returns
/// `Result<(), Status>`. The caller guarantees what the HIP API requires of pointer arguments.
macro_rules! export {
    ($(fn $name:ident($device:pat $(, $parameter:ident: $type:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $crate::runtime::Status {
            $crate::runtime::call_with_device(|$device| $body)
        }
    )*};
}

/// Exports functions that ignore their arguments and return `$result`.
macro_rules! export_constant {
    ($result:expr; $($name:ident),*) => { export! { $(fn $name(_) { $result })* } };
}

mod device;
mod launch;
mod memory;
mod module;
mod stream;
mod texture;

/// `hipError_t`.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
struct Status(c_int);

impl Status {
    const SUCCESS: Self = Self(0);
    const INVALID_VALUE: Self = Self(1);
    const OUT_OF_MEMORY: Self = Self(2);
    const INVALID_CONFIGURATION: Self = Self(9);
    const INVALID_SYMBOL: Self = Self(13);
    const INVALID_DEVICE_FUNCTION: Self = Self(98);
    const INVALID_DEVICE: Self = Self(101);
    const UNSUPPORTED_LIMIT: Self = Self(215);
    const FILE_NOT_FOUND: Self = Self(301);
    const NOT_FOUND: Self = Self(500);
    const COOPERATIVE_LAUNCH_TOO_LARGE: Self = Self(720);
    const NOT_SUPPORTED: Self = Self(801);
}

/// A fat binary or a code object, which is loaded on first use.
struct Module {
    image_address: u64,
    code_object: Option<CodeObject>,
}

impl Module {
    fn get_code_object(&mut self, memory: &mut GlobalMemory) -> &mut CodeObject {
        self.code_object.get_or_insert_with(|| {
            // SAFETY: the address is in the executable, or `load_module` is running.
            let image = unsafe { find_image(self.image_address) };
            image.and_then(|image| CodeObject::load(image, memory)).unwrap_or_else(|error| terminate(error))
        })
    }
}

/// A kernel or a variable.
#[derive(Clone)]
struct Symbol {
    module_index: usize,
    name: String,
}

struct Device {
    memory: GlobalMemory,
    modules: Vec<Module>,
    /// By the address of the host's stub function or shadow variable, or by `hipFunction_t`.
    symbols: HashMap<u64, Symbol>,
    hostcall: HostcallBuffer,
    scheduler: Scheduler,
}

thread_local! {
    static LAST_ERROR: Cell<Status> = const { Cell::new(Status::SUCCESS) };
}

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

fn lock_device() -> MutexGuard<'static, Device> {
    static DEVICE: LazyLock<Mutex<Device>> = LazyLock::new(|| {
        if CONFIGURATION.prints_statistics {
            atexit(print_statistics);
        }
        let mut memory = GlobalMemory::default();
        let hostcall = HostcallBuffer::new(&mut memory).unwrap_or_else(|error| terminate(error));
        Mutex::new(Device {
            memory,
            modules: Vec::new(),
            symbols: HashMap::new(),
            hostcall,
            scheduler: Scheduler::default(),
        })
    });
    DEVICE.lock().expect("a panic aborts the process")
}

fn call_with_device(function: impl FnOnce(&mut Device) -> Result<(), Status>) -> Status {
    let Err(status) = function(&mut lock_device()) else { return Status::SUCCESS };
    LAST_ERROR.set(status);
    status
}

/// Stores `value` in an output parameter.
fn store_output<T>(output: Option<&mut T>, value: T) -> Result<(), Status> {
    *output.ok_or(Status::INVALID_VALUE)? = value;
    Ok(())
}

extern "C" fn print_statistics() {
    let device = lock_device();
    let mut counts = BTreeMap::<&str, u64>::new();
    let code_objects = device.modules.iter().flat_map(|module| &module.code_object);
    for (mnemonic, count) in code_objects.flat_map(|code_object| code_object.program.get_execution_counts()) {
        *counts.entry(mnemonic).or_default() += count;
    }
    eprintln!("emulator: {} wavefront instructions", device.scheduler.instruction_count);
    for (mnemonic, count) in counts {
        eprintln!("{count:>12} {mnemonic}");
    }
}
