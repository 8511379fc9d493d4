//! Fat binaries, which generated code registers, and modules, which a program loads.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::{fs, slice};

use super::{Device, Module, Status, Symbol, lock_device, store_output};
use crate::memory::write_host;
use crate::terminate;

#[repr(C)]
struct FatBinaryWrapper {
    _magic_and_version: u64,
    bundle_address: u64,
}

/// Returns the module's index plus 1, because the generated code treats a null handle as unregistered.
#[unsafe(no_mangle)]
extern "C" fn __hipRegisterFatBinary(wrapper: &FatBinaryWrapper) -> usize {
    let mut device = lock_device();
    device.modules.push(Module { image_address: wrapper.bundle_address, code_object: None });
    device.modules.len()
}

#[unsafe(no_mangle)]
extern "C" fn __hipUnregisterFatBinary() {}

#[unsafe(no_mangle)]
unsafe extern "C" fn __hipRegisterFunction(handle: usize, host_address: u64, _: u64, name: *const c_char) {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
    lock_device().symbols.insert(host_address, Symbol { module_index: handle - 1, name });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __hipRegisterVar(handle: usize, host_address: u64, _: u64, name: *const c_char) {
    unsafe { __hipRegisterFunction(handle, host_address, 0, name) }
}

/// Host code and device code each access a managed variable through a pointer that the runtime sets.
#[unsafe(no_mangle)]
unsafe extern "C" fn __hipRegisterManagedVar(
    handle: usize,
    host_pointer: &mut u64,
    initial_value: *const u8,
    name: *const c_char,
    size: usize,
) {
    let Device { memory, modules, .. } = &mut *lock_device();
    unsafe {
        *host_pointer =
            memory.allocate_copy(slice::from_raw_parts(initial_value, size)).unwrap_or_else(|error| terminate(error));
        let symbols = &modules[handle - 1].get_code_object(memory).symbols;
        write_host(symbols[&*CStr::from_ptr(name).to_string_lossy()].start, *host_pointer);
    }
}

impl Device {
    /// Returns a handle like that of `__hipRegisterFatBinary`.
    ///
    /// # Safety
    /// `image_address` points to a complete code object or offload bundle.
    unsafe fn load_module(&mut self, image_address: u64) -> usize {
        self.modules.push_mut(Module { image_address, code_object: None }).get_code_object(&mut self.memory);
        self.modules.len()
    }
}

export! {
    fn hipModuleLoadData(device, handle: Option<&mut usize>, image_address: u64) {
        store_output(handle, unsafe { device.load_module(image_address) })
    }

    fn hipModuleLoad(device, handle: Option<&mut usize>, path: *const c_char) {
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
        let image = fs::read(path).or(Err(Status::FILE_NOT_FOUND))?;
        store_output(handle, unsafe { device.load_module(image.as_ptr() as u64) })
    }

    fn hipModuleGetFunction(device, function: Option<&mut u64>, handle: usize, name: *const c_char) {
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
        let code_object = device.modules[handle - 1].get_code_object(&mut device.memory);
        let address = code_object.kernels.get(&name).ok_or(Status::NOT_FOUND)?.descriptor_address;
        device.symbols.insert(address, Symbol { module_index: handle - 1, name });
        store_output(function, address)
    }
}

export_constant!(Ok(()); hipModuleUnload);
