//! Sets up a kernel launch as the AMDHSA ABI specifies: arguments, dispatch packet and initial registers.

use std::slice;

use crate::Result;
use crate::code_object::Kernel;
use crate::configuration::CONFIGURATION;
use crate::memory::{GlobalMemory, POISON, read_host, write_host};
use crate::number::create_mask;
use crate::wavefront::{ACCUMULATION_REGISTERS, EXEC, Wavefront};

/// The extra scratch memory for each lane of a kernel that recurses or calls through pointers.
const DYNAMIC_STACK_SIZE: usize = 16384;
/// The ADD_TID_ENABLE bit in word 3 of a buffer resource, which only the scratch resource sets.
pub const SWIZZLED_BUFFER: u32 = 1 << 23;

#[repr(C)]
pub struct KernelDescriptor {
    pub local_size: u32,
    pub private_size: u32,
    _argument_size: u64,
    entry_offset: i64,
    _reserved: [u32; 5],
    resources_3: u32,
    resources_1: u32,
    resources_2: u32,
    properties: u16,
    argument_preload: u16,
}

impl KernelDescriptor {
    pub fn from_kernel(kernel: &Kernel) -> Self {
        // SAFETY: the address is that of the kernel's `.kd` symbol in a loaded code object.
        unsafe { read_host(kernel.descriptor_address) }
    }

    fn has_property(&self, bit: u32) -> bool {
        self.properties >> bit & 1 != 0
    }

    pub fn get_vector_register_count(&self) -> usize {
        ((self.resources_1 as usize & 63) + 1) * 8
    }

    fn uses_accumulation_registers(&self) -> bool {
        let accumulation_offset = ((self.resources_3 as usize & 63) + 1) * 4;
        CONFIGURATION.architecture.is_gfx9() && self.get_vector_register_count() > accumulation_offset
    }
}

/// `hsa_kernel_dispatch_packet_t`.
#[repr(C)]
struct DispatchPacket {
    header: u16,
    dimension_count: u16,
    workgroup_size: [u16; 4],
    grid_size: [u32; 3],
    private_size: u32,
    local_size: u32,
    descriptor_address: u64,
    argument_address: u64,
    reserved: [u64; 2],
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub workgroup_counts: [u32; 3],
    pub workgroup_size: [u32; 3],
    pub dynamic_local_size: usize,
    /// Whether the kernel may synchronize the whole grid.
    pub is_cooperative: bool,
}

/// The explicit arguments of a launch.
#[derive(Clone, Copy)]
pub enum Arguments {
    /// An array with the address of each argument.
    Pointers(*const u64),
    /// The address of a buffer with the layout of the kernel's argument segment.
    Buffer(u64),
}

/// The device libraries' `mg_info`, which a grid barrier uses.
#[derive(Default)]
#[repr(C)]
struct GridState {
    multi_grid_fields: [u64; 4],
    barrier: u64,
    workgroup_count: u64,
}

pub fn get_volume(extents: [u32; 3]) -> usize {
    extents.iter().map(|&extent| extent as usize).product()
}

fn get_coordinates(index: usize, extents: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = extents.map(|extent| extent as usize);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}

pub struct Workgroup {
    pub index: usize,
    pub local_memory: Vec<u8>,
    /// Each wavefront with its scratch memory.
    pub wavefronts: Vec<(Wavefront, Vec<u8>)>,
}

pub struct Dispatch {
    pub geometry: Geometry,
    pub private_size: usize,
    descriptor: KernelDescriptor,
    entry_address: u64,
    /// The start of an allocation that contains the packet, the arguments and the `GridState`.
    pub packet_address: u64,
}

impl Dispatch {
    /// # Safety
    /// `arguments` has a value for each explicit argument of `kernel`.
    pub unsafe fn new(
        kernel: &Kernel,
        geometry: Geometry,
        arguments: Arguments,
        hostcall_address: u64,
        memory: &mut GlobalMemory,
    ) -> Result<Self> {
        let descriptor = KernelDescriptor::from_kernel(kernel);
        if descriptor.argument_preload != 0 {
            return Err("preloaded kernel arguments are not implemented".into());
        }
        // Scalar loads of the last arguments may be up to 64 bytes wide.
        let grid_state_offset = size_of::<DispatchPacket>() + kernel.argument_segment_size.next_multiple_of(8) + 64;
        let packet_address = memory.allocate_zeroed(grid_state_offset + size_of::<GridState>())?;
        let grid_state_address = packet_address + grid_state_offset as u64;
        let argument_address = packet_address + size_of::<DispatchPacket>() as u64;
        for (index, argument) in kernel.arguments.iter().enumerate() {
            let bytes = memory.get_bytes(argument_address + argument.offset as u64, argument.size)?;
            if let Some(kind) = argument.kind.strip_prefix("hidden_") {
                let value = get_hidden_argument(kind, &geometry, hostcall_address, grid_state_address)?;
                bytes.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
            } else {
                let address = match arguments {
                    // SAFETY: explicit arguments precede hidden ones, so `index` is valid.
                    Arguments::Pointers(pointers) => unsafe { *pointers.add(index) },
                    Arguments::Buffer(address) => address + argument.offset as u64,
                };
                bytes.copy_from_slice(unsafe { slice::from_raw_parts(address as *const u8, argument.size) });
            }
        }
        let [width, height, depth] = geometry.workgroup_size.map(|extent| extent as u16);
        let packet = DispatchPacket {
            header: 0,
            dimension_count: 3,
            workgroup_size: [width, height, depth, 0],
            grid_size: std::array::from_fn(|axis| geometry.workgroup_counts[axis] * geometry.workgroup_size[axis]),
            private_size: descriptor.private_size,
            local_size: descriptor.local_size + geometry.dynamic_local_size as u32,
            descriptor_address: kernel.descriptor_address,
            argument_address,
            reserved: [0; 2],
        };
        let workgroup_count = get_volume(geometry.workgroup_counts) as u64;
        // SAFETY: the allocation has space for both.
        unsafe {
            write_host(packet_address, packet);
            write_host(grid_state_address, GridState { workgroup_count, ..GridState::default() });
        }
        let private_size =
            descriptor.private_size as usize + DYNAMIC_STACK_SIZE * usize::from(descriptor.has_property(11));
        let entry_address = kernel.descriptor_address.wrapping_add_signed(descriptor.entry_offset);
        Ok(Self { geometry, private_size, descriptor, entry_address, packet_address })
    }

    fn get_lane_count(&self) -> usize {
        if self.descriptor.has_property(10) { 32 } else { 64 }
    }

    pub fn get_wavefronts_per_workgroup(&self) -> usize {
        get_volume(self.geometry.workgroup_size).div_ceil(self.get_lane_count())
    }

    pub fn create_workgroup(&self, index: usize) -> Workgroup {
        let local_size = self.descriptor.local_size as usize + self.geometry.dynamic_local_size;
        let create_entry = |wavefront_index| {
            (self.create_wavefront(index, wavefront_index), vec![POISON; self.private_size * self.get_lane_count()])
        };
        let wavefronts = (0..self.get_wavefronts_per_workgroup()).map(create_entry).collect();
        Workgroup { index, local_memory: vec![POISON; local_size.next_multiple_of(4)], wavefronts }
    }

    fn create_wavefront(&self, workgroup_index: usize, wavefront_index: usize) -> Wavefront {
        let (descriptor, lane_count) = (&self.descriptor, self.get_lane_count());
        let register_count = descriptor.get_vector_register_count()
            + ACCUMULATION_REGISTERS * usize::from(descriptor.uses_accumulation_registers());
        let mut wavefront =
            Wavefront::new(lane_count, register_count, self.entry_address, descriptor.resources_1 >> 12 & 0xff);

        let split_address = |address: u64| [address as u32, (address >> 32) as u32];
        let argument_address = self.packet_address + size_of::<DispatchPacket>() as u64;
        // In the order of their property bits: scratch resource, packet, queue, arguments, dispatch ID,
        // flat scratch base, and scratch size.
        let user_values: [&[u32]; 7] = [
            &[0, 0, u32::MAX, SWIZZLED_BUFFER],
            &split_address(self.packet_address),
            &[0; 2],
            &split_address(argument_address),
            &[0; 2],
            &[0; 2],
            &[descriptor.private_size],
        ];
        let mut registers = Vec::new();
        for (bit, words) in (0..).zip(user_values) {
            if descriptor.has_property(bit) {
                registers.extend(words);
            }
        }
        registers.resize(descriptor.resources_2 as usize >> 1 & 31, 0);
        // The workgroup's coordinates, its information word, and the wavefront's scratch offset.
        let [x, y, z] = get_coordinates(workgroup_index, self.geometry.workgroup_counts);
        for (bit, value) in [(7, x), (8, y), (9, z), (10, 0), (0, 0)] {
            if descriptor.resources_2 >> bit & 1 != 0 {
                registers.push(value);
            }
        }
        wavefront.scalar_registers[..registers.len()].copy_from_slice(&registers);

        let first_thread = wavefront_index * lane_count;
        let thread_count = lane_count.min(get_volume(self.geometry.workgroup_size) - first_thread);
        wavefront.write_scalar(&wavefront.get_mask_operand(EXEC), create_mask(thread_count as u32));
        let enabled_bits = create_mask(10 * ((descriptor.resources_2 >> 11 & 3) + 1)) as u32;
        for (lane, thread_id) in wavefront.vector_registers[0][..thread_count].iter_mut().enumerate() {
            let [x, y, z] = get_coordinates(first_thread + lane, self.geometry.workgroup_size);
            *thread_id = (x | y << 10 | z << 20) & enabled_bits;
        }
        wavefront
    }
}

fn get_hidden_argument(kind: &str, geometry: &Geometry, hostcall_address: u64, grid_state_address: u64) -> Result<u64> {
    Ok(match kind {
        "block_count_x" => geometry.workgroup_counts[0].into(),
        "block_count_y" => geometry.workgroup_counts[1].into(),
        "block_count_z" => geometry.workgroup_counts[2].into(),
        "group_size_x" => geometry.workgroup_size[0].into(),
        "group_size_y" => geometry.workgroup_size[1].into(),
        "group_size_z" => geometry.workgroup_size[2].into(),
        "grid_dims" => 3,
        "dynamic_lds_size" => geometry.dynamic_local_size as u64,
        "hostcall_buffer" => hostcall_address,
        "multigrid_sync_arg" if geometry.is_cooperative => grid_state_address,
        "remainder_x" | "remainder_y" | "remainder_z" | "global_offset_x" | "global_offset_y" | "global_offset_z" => 0,
        // Null pointers: a kernel that dereferences one fails the bounds check.
        "none" | "heap_v1" | "multigrid_sync_arg" | "default_queue" | "completion_action" | "queue_ptr" => 0,
        _ => return Err(format!("kernel argument hidden_{kind} is not implemented").into()),
    })
}
