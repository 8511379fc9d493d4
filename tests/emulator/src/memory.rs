//! The GPU's address spaces, with bounds checks. A device pointer is a host pointer.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::ops::Range;
use std::slice;

use crate::Result;

/// The flat addresses of the local data share (LDS) and of scratch memory. No host address is this high.
pub const LOCAL_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;
/// The value of each byte of uninitialized memory and registers.
pub const POISON: u8 = 0xcd;
pub const GLOBAL_MEMORY_SIZE: usize = 4 << 30;
/// The hardware reads zeros from local memory that is out of range. rocBLAS clears registers with loads from this
/// range, so they are not reported.
const ZERO_SOURCE_OFFSET: u32 = 0xf0_0000;
const ZERO_SOURCE_END: u32 = 0xf1_0000;
/// The gap after an allocation, so that an overrun does not reach the next one.
const PADDING: usize = 256;

/// # Safety
/// `address` points to a readable `T`, which need not be aligned.
pub unsafe fn read_host<T>(address: u64) -> T {
    unsafe { (address as *const T).read_unaligned() }
}

/// # Safety
/// `address` points to a writable `T`, which need not be aligned.
pub unsafe fn write_host<T>(address: u64, value: T) {
    unsafe { (address as *mut T).write_unaligned(value) }
}

struct Allocation {
    size: usize,
    /// `None` for memory that the program owns and has registered.
    layout: Option<Layout>,
}

#[derive(Default)]
pub struct GlobalMemory {
    allocations: BTreeMap<u64, Allocation>,
    /// The allocation of the previous access.
    cached_range: Range<u64>,
}

impl GlobalMemory {
    pub fn allocate_zeroed(&mut self, size: usize) -> Result<u64> {
        if size > GLOBAL_MEMORY_SIZE {
            return Err(format!("cannot allocate {size} bytes").into());
        }
        let layout = Layout::from_size_align(size + PADDING, 256)?;
        // SAFETY: `layout` has a nonzero size.
        let address = unsafe { alloc::alloc_zeroed(layout) } as u64;
        if address == 0 {
            alloc::handle_alloc_error(layout);
        }
        self.allocations.insert(address, Allocation { size, layout: Some(layout) });
        Ok(address)
    }

    pub fn allocate_poisoned(&mut self, size: usize) -> Result<u64> {
        let address = self.allocate_zeroed(size)?;
        self.get_bytes(address, size)?.fill(POISON);
        Ok(address)
    }

    pub fn allocate_copy(&mut self, bytes: &[u8]) -> Result<u64> {
        let address = self.allocate_zeroed(bytes.len())?;
        self.get_bytes(address, bytes.len())?.copy_from_slice(bytes);
        Ok(address)
    }

    /// # Safety
    /// The `size` bytes at `address` stay valid until `release`.
    pub unsafe fn register(&mut self, address: u64, size: usize) {
        self.allocations.entry(address).or_insert(Allocation { size, layout: None });
    }

    pub fn release(&mut self, address: u64) -> Result<()> {
        let allocation = self.allocations.remove(&address).ok_or_else(|| format!("no allocation at {address:#x}"))?;
        self.cached_range = 0..0;
        if let Some(layout) = allocation.layout {
            // SAFETY: `allocate_zeroed` allocated `address` with `layout`.
            unsafe { alloc::dealloc(address as *mut u8, layout) };
        }
        Ok(())
    }

    /// Returns the allocation that contains `address` or ends at it.
    pub fn find_allocation(&mut self, address: u64) -> Option<Range<u64>> {
        if !self.cached_range.contains(&address) {
            let (&start, allocation) = self.allocations.range(..=address).next_back()?;
            self.cached_range = start..start + allocation.size as u64;
        }
        (address <= self.cached_range.end).then(|| self.cached_range.clone())
    }

    pub fn get_bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        let allocation = self.find_allocation(address);
        let allocation =
            allocation.ok_or_else(|| format!("out of bounds: global address {address:#x} is not allocated"))?;
        let (offset, length) = ((address - allocation.start) as usize, (allocation.end - allocation.start) as usize);
        // SAFETY: `allocations` contains only valid ranges.
        get_checked_range(
            unsafe { slice::from_raw_parts_mut(allocation.start as *mut u8, length) },
            offset,
            size,
            "global",
        )
    }
}

fn get_checked_range<'a>(bytes: &'a mut [u8], offset: usize, size: usize, space: &str) -> Result<&'a mut [u8]> {
    let length = bytes.len();
    bytes.get_mut(offset..offset + size).ok_or_else(|| {
        format!("out of bounds: {size} bytes at offset {offset} of {length} bytes of {space} memory").into()
    })
}

#[derive(Clone, Copy)]
pub enum Address {
    Global(u64),
    Local(u32),
    Private { lane: usize, offset: u32 },
}

impl Address {
    pub fn from_flat(address: u64, lane: usize) -> Self {
        match address & !u64::from(u32::MAX) {
            LOCAL_APERTURE => Self::Local(address as u32),
            PRIVATE_APERTURE => Self::Private { lane, offset: address as u32 },
            _ => Self::Global(address),
        }
    }
}

/// The memory that one wavefront can access.
pub struct Memory<'a> {
    pub global: &'a mut GlobalMemory,
    pub local: &'a mut [u8],
    /// `private_size` bytes for each lane.
    pub private: &'a mut [u8],
    pub private_size: usize,
    /// The number of arrivals at the hardware's grid barrier. `None` unless the launch is cooperative.
    pub grid_arrival_count: Option<&'a mut u64>,
    /// Whether a store changed a value that another wavefront can read.
    pub is_modified: bool,
}

impl Memory<'_> {
    fn get_bytes(&mut self, address: Address, size: usize) -> Result<&mut [u8]> {
        match address {
            Address::Global(address) => self.global.get_bytes(address, size),
            Address::Local(offset) => get_checked_range(self.local, offset as usize, size, "local"),
            Address::Private { lane, offset } => {
                let bytes = &mut self.private[lane * self.private_size..][..self.private_size];
                get_checked_range(bytes, offset as usize, size, "private")
            }
        }
    }

    pub fn load(&mut self, address: Address, buffer: &mut [u8]) -> Result<()> {
        if let Address::Local(ZERO_SOURCE_OFFSET..ZERO_SOURCE_END) = address {
            buffer.fill(0);
            return Ok(());
        }
        let mut size = buffer.len();
        // The compiler may widen an aligned load past the end of an object, and does not use the extra bytes.
        if let Address::Global(address) = address
            && let Some(allocation) = self.global.find_allocation(address)
            && allocation.contains(&address)
            && address.is_multiple_of(size as u64)
        {
            size = size.min((allocation.end - address) as usize);
        }
        buffer[..size].copy_from_slice(self.get_bytes(address, size)?);
        buffer[size..].fill(POISON);
        Ok(())
    }

    pub fn store(&mut self, address: Address, data: &[u8]) -> Result<()> {
        let bytes = self.get_bytes(address, data.len())?;
        if bytes != data {
            bytes.copy_from_slice(data);
            self.is_modified |= !matches!(address, Address::Private { .. });
        }
        Ok(())
    }
}
