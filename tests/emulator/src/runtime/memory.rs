//! Allocation, copies and device variables.

use std::ffi::c_int;
use std::ops::Range;
use std::ptr;

use super::{Device, Status, store_output};
use crate::memory::GLOBAL_MEMORY_SIZE;

impl Device {
    /// Fails if the `size` bytes at `address` start in an allocation and end outside it.
    fn validate_range(&mut self, address: u64, size: usize) -> Result<(), Status> {
        let overruns = |range: Range<u64>| range.contains(&address) && size as u64 > range.end - address;
        (address != 0 && !self.memory.find_allocation(address).is_some_and(overruns)).ok_or(Status::INVALID_VALUE)
    }

    /// # Safety
    /// A range outside the device's allocations is valid host memory.
    pub(super) unsafe fn copy_memory(&mut self, destination: u64, source: u64, size: usize) -> Result<(), Status> {
        if size != 0 {
            self.validate_range(destination, size)?;
            self.validate_range(source, size)?;
            unsafe { ptr::copy(source as *const u8, destination as *mut u8, size) };
        }
        Ok(())
    }

    fn find_variable(&mut self, host_address: u64) -> Result<Range<u64>, Status> {
        let symbol = self.symbols.get(&host_address).ok_or(Status::INVALID_SYMBOL)?;
        let code_object = self.modules[symbol.module_index].get_code_object(&mut self.memory);
        code_object.symbols.get(&symbol.name).cloned().ok_or(Status::INVALID_SYMBOL)
    }

    /// Returns the address of the `size` bytes at `offset` in a variable.
    fn find_variable_bytes(&mut self, host_address: u64, offset: u64, size: usize) -> Result<u64, Status> {
        let range = self.find_variable(host_address)?;
        (offset + size as u64 <= range.end - range.start).ok_or(Status::INVALID_VALUE)?;
        Ok(range.start + offset)
    }
}

/// Exports one definition under several names. Their additional parameters, such as flags or a stream, are ignored.
macro_rules! export_aliases {
    ($(fn [$($name:ident),+] $parameters:tt $body:block)*) => { export! { $($(fn $name $parameters $body)+)* } };
}

export_aliases! {
    fn [hipMalloc, hipMallocAsync, hipMallocManaged, hipHostMalloc, hipHostAlloc, hipMallocHost](
        device, pointer: Option<&mut u64>, size: usize
    ) {
        let address = if size == 0 { Ok(0) } else { device.memory.allocate_poisoned(size) };
        store_output(pointer, address.or(Err(Status::OUT_OF_MEMORY))?)
    }

    fn [hipFree, hipFreeAsync, hipHostFree, hipFreeHost, hipHostUnregister](device, address: u64) {
        if address == 0 { Ok(()) } else { device.memory.release(address).or(Err(Status::INVALID_VALUE)) }
    }

    fn [hipMemcpy, hipMemcpyAsync, hipMemcpyWithStream, hipMemcpyHtoD, hipMemcpyDtoH, hipMemcpyDtoD](
        device, destination: u64, source: u64, size: usize
    ) {
        unsafe { device.copy_memory(destination, source, size) }
    }

    fn [hipMemcpy2D, hipMemcpy2DAsync](
        device, destination: u64, destination_pitch: u64, source: u64, source_pitch: u64, width: usize, height: u64
    ) {
        (0..height).try_for_each(|row| unsafe {
            device.copy_memory(destination + row * destination_pitch, source + row * source_pitch, width)
        })
    }

    fn [hipMemset, hipMemsetAsync](device, address: u64, value: c_int, size: usize) {
        if size != 0 {
            device.memory.get_bytes(address, size).or(Err(Status::INVALID_VALUE))?.fill(value as u8);
        }
        Ok(())
    }

    fn [hipMemcpyToSymbol, hipMemcpyToSymbolAsync](device, symbol: u64, source: u64, size: usize, offset: u64) {
        let destination = device.find_variable_bytes(symbol, offset, size)?;
        unsafe { device.copy_memory(destination, source, size) }
    }

    fn [hipMemcpyFromSymbol, hipMemcpyFromSymbolAsync](device, destination: u64, symbol: u64, size: usize, offset: u64) {
        let source = device.find_variable_bytes(symbol, offset, size)?;
        unsafe { device.copy_memory(destination, source, size) }
    }
}

export! {
    fn hipMallocPitch(device, pointer: Option<&mut u64>, pitch: Option<&mut usize>, width: usize, height: usize) {
        let row_size = width.next_multiple_of(256);
        store_output(pitch, row_size)?;
        store_output(pointer, device.memory.allocate_poisoned(row_size * height).or(Err(Status::OUT_OF_MEMORY))?)
    }

    fn hipGetSymbolAddress(device, pointer: Option<&mut u64>, symbol: u64) {
        store_output(pointer, device.find_variable(symbol)?.start)
    }

    fn hipHostRegister(device, address: u64, size: usize) {
        unsafe { device.memory.register(address, size) };
        Ok(())
    }

    fn hipHostGetDevicePointer(device, pointer: Option<&mut u64>, address: u64) {
        device.memory.find_allocation(address).ok_or(Status::INVALID_VALUE)?;
        store_output(pointer, address)
    }

    fn hipMemGetInfo(_, free_size: Option<&mut usize>, total_size: Option<&mut usize>) {
        store_output(free_size, GLOBAL_MEMORY_SIZE)?;
        store_output(total_size, GLOBAL_MEMORY_SIZE)
    }
}

export_constant!(Ok(()); hipMemAdvise, hipMemPrefetchAsync);
