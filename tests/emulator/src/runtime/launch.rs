//! Kernel launches and kernel attributes.

use std::cell::RefCell;
use std::ffi::c_int;

use super::device::{LOCAL_MEMORY_SIZE, MAX_WORKGROUP_SIZE, MULTIPROCESSOR_COUNT};
use super::{Device, Status, Symbol, store_output};
use crate::code_object::Kernel;
use crate::dispatch::{Arguments, Dispatch, Geometry, KernelDescriptor, get_volume};
use crate::scheduler::RESIDENT_WORKGROUP_COUNT;
use crate::{Result, terminate};

/// `dim3`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Extents([u32; 3]);

/// `hipFuncAttributes`.
#[derive(Default)]
#[repr(C)]
struct FunctionAttributes {
    binary_version: c_int,
    cache_mode: c_int,
    constant_size: usize,
    private_size: usize,
    max_dynamic_local_size: c_int,
    max_workgroup_size: c_int,
    register_count: c_int,
    preferred_carveout: c_int,
    ptx_version: c_int,
    local_size: usize,
}

thread_local! {
    /// The grid size, block size, dynamic shared memory size and stream of each `<<<...>>>` under evaluation.
    static CALL_CONFIGURATIONS: RefCell<Vec<(Extents, Extents, usize, u64)>> = const { RefCell::new(Vec::new()) };
}

impl Device {
    fn find_kernel(&mut self, host_address: u64) -> Result<&Kernel, Status> {
        let symbol = self.symbols.get(&host_address).ok_or(Status::INVALID_DEVICE_FUNCTION)?;
        let code_object = self.modules[symbol.module_index].get_code_object(&mut self.memory);
        code_object.kernels.get(&symbol.name).ok_or(Status::INVALID_DEVICE_FUNCTION)
    }

    /// # Safety
    /// `arguments` has a value for each parameter of the kernel.
    unsafe fn launch_kernel(&mut self, function: u64, geometry: Geometry, arguments: Arguments) -> Result<(), Status> {
        validate_geometry(&geometry, self.find_kernel(function)?)?;
        let Self { memory, modules, symbols, hostcall, scheduler } = self;
        let Symbol { module_index, name } = &symbols[&function];
        let code_object = modules[*module_index].get_code_object(memory);
        let mut run_kernel = || -> Result<()> {
            let dispatch =
                unsafe { Dispatch::new(&code_object.kernels[name], geometry, arguments, hostcall.address, memory) }?;
            scheduler.run_dispatch(&dispatch, &mut code_object.program, memory, hostcall)?;
            memory.release(dispatch.packet_address)
        };
        run_kernel().map_err(|error| terminate(format!("kernel {name}: {error}")))
    }
}

fn create_geometry(grid: Extents, block: Extents, dynamic_local_size: usize) -> Geometry {
    Geometry { workgroup_counts: grid.0, workgroup_size: block.0, dynamic_local_size, is_cooperative: false }
}

fn validate_geometry(geometry: &Geometry, kernel: &Kernel) -> Result<(), Status> {
    // The dispatch packet stores the number of threads on each axis in 32 bits.
    let is_valid_axis =
        |axis: usize| matches!(geometry.workgroup_counts[axis].checked_mul(geometry.workgroup_size[axis]), Some(1..));
    let thread_count = get_volume(geometry.workgroup_size);
    ((0..3).all(is_valid_axis) && thread_count <= MAX_WORKGROUP_SIZE).ok_or(Status::INVALID_CONFIGURATION)?;
    let local_size = KernelDescriptor::from_kernel(kernel).local_size as usize + geometry.dynamic_local_size;
    (local_size <= LOCAL_MEMORY_SIZE && thread_count <= kernel.max_workgroup_size).ok_or(Status::INVALID_VALUE)
}

export! {
    fn __hipPushCallConfiguration(_, grid: Extents, block: Extents, local_size: usize, stream: u64) {
        CALL_CONFIGURATIONS.with_borrow_mut(|stack| stack.push((grid, block, local_size, stream)));
        Ok(())
    }

    fn __hipPopCallConfiguration(_, grid: &mut Extents, block: &mut Extents, local_size: &mut usize, stream: &mut u64) {
        (*grid, *block, *local_size, *stream) = CALL_CONFIGURATIONS.with_borrow_mut(Vec::pop).ok_or(Status::INVALID_VALUE)?;
        Ok(())
    }

    fn hipLaunchKernel(device, function: u64, grid: Extents, block: Extents, arguments: *const u64, local_size: usize) {
        unsafe { device.launch_kernel(function, create_geometry(grid, block, local_size), Arguments::Pointers(arguments)) }
    }

    fn hipLaunchCooperativeKernel(
        device, function: u64, grid: Extents, block: Extents, arguments: *const u64, local_size: u32
    ) {
        (get_volume(grid.0) <= RESIDENT_WORKGROUP_COUNT).ok_or(Status::COOPERATIVE_LAUNCH_TOO_LARGE)?;
        let geometry = Geometry { is_cooperative: true, ..create_geometry(grid, block, local_size as usize) };
        unsafe { device.launch_kernel(function, geometry, Arguments::Pointers(arguments)) }
    }

    // `extra` starts with HIP_LAUNCH_PARAM_BUFFER_POINTER and the buffer's address.
    fn hipModuleLaunchKernel(
        device, function: u64, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        local_size: u32, _stream: u64, pointers: *const u64, extra: Option<&[u64; 2]>
    ) {
        let (grid, block) = (Extents([grid_x, grid_y, grid_z]), Extents([block_x, block_y, block_z]));
        let arguments = extra.map_or(Arguments::Pointers(pointers), |extra| Arguments::Buffer(extra[1]));
        unsafe { device.launch_kernel(function, create_geometry(grid, block, local_size as usize), arguments) }
    }

    fn hipFuncGetAttributes(device, output: Option<&mut FunctionAttributes>, function: u64) {
        let kernel = device.find_kernel(function)?;
        let descriptor = KernelDescriptor::from_kernel(kernel);
        let attributes = FunctionAttributes {
            private_size: descriptor.private_size as usize,
            max_dynamic_local_size: LOCAL_MEMORY_SIZE as c_int - descriptor.local_size as c_int,
            max_workgroup_size: kernel.max_workgroup_size as c_int,
            register_count: descriptor.get_vector_register_count() as c_int,
            local_size: descriptor.local_size as usize,
            ..FunctionAttributes::default()
        };
        store_output(output, attributes)
    }

    fn hipOccupancyMaxActiveBlocksPerMultiprocessor(_, block_count: Option<&mut c_int>) {
        store_output(block_count, (RESIDENT_WORKGROUP_COUNT / MULTIPROCESSOR_COUNT) as c_int)
    }

    fn hipOccupancyMaxPotentialBlockSize(
        device, grid_size: Option<&mut c_int>, block_size: Option<&mut c_int>, function: u64, _local_size: usize, limit: c_int
    ) {
        let max_size = device.find_kernel(function)?.max_workgroup_size as c_int;
        store_output(grid_size, RESIDENT_WORKGROUP_COUNT as c_int)?;
        store_output(block_size, if limit == 0 { max_size } else { max_size.min(limit) })
    }
}

export_constant!(Ok(()); hipFuncSetAttribute, hipFuncSetCacheConfig);
