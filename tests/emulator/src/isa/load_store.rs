//! Decodes the operands and addressing modes of memory instructions. Lanes access memory in ascending order.

use super::memory_operations::{Atomic, Transfer};
use super::{Executor, UNKNOWN_OPCODE, create_executor, create_fallible_executor};
use crate::Result;
use crate::configuration::{Architecture, CONFIGURATION};
use crate::dispatch::SWIZZLED_BUFFER;
use crate::instruction::{Instruction, Location, Operand};
use crate::memory::Address;
use crate::number::Type::{U32, U64};
use crate::wavefront::{Wavefront, iterate_lanes, join_words};

const CACHE_MODIFIERS: [&str; 7] = ["glc", "slc", "dlc", "scc", "sc0", "sc1", "nt"];

#[derive(Clone, Copy)]
enum Base {
    Flat(Operand),
    Scratch(Operand),
    Local,
    /// The index of the resource's first register, and the scalar offset.
    Buffer(usize, Operand),
}

#[derive(Clone, Copy)]
struct AddressingMode {
    base: Base,
    vector_offset: Operand,
    offset: i64,
}

impl AddressingMode {
    /// Returns a lane's address, and how many of the `size` bytes at it pass a buffer's range check.
    fn resolve(&self, wavefront: &Wavefront, lane: usize, vector_offset: u64, size: usize) -> (Address, usize) {
        let offset = vector_offset.wrapping_add_signed(self.offset);
        let get_private = |base: u64| Address::Private { lane, offset: offset.wrapping_add(base) as u32 };
        let address = match &self.base {
            Base::Flat(base) => Address::from_flat(offset.wrapping_add(wavefront.read_scalar(base, U64)), lane),
            Base::Scratch(base) => get_private(wavefront.read_scalar(base, U32)),
            Base::Local => Address::Local(offset as u32),
            Base::Buffer(index, scalar_offset) => {
                let (resource, scalar_offset) =
                    (&wavefront.scalar_registers[*index..], wavefront.read_scalar(scalar_offset, U32));
                if resource[3] & SWIZZLED_BUFFER == 0 {
                    let address = join_words(resource[0], resource[1] & 0xffff) + scalar_offset + offset;
                    let remaining_size = u64::from(resource[2]).saturating_sub(offset) as usize;
                    return (Address::Global(address), size.min(remaining_size - remaining_size % size.min(4)));
                }
                // The stack pointer counts the bytes of all lanes.
                get_private(scalar_offset / wavefront.lane_count as u64)
            }
        };
        (address, size)
    }
}

/// `accesses` has the first register and the addressing mode of each access.
fn create_load(transfer: Transfer, accesses: Vec<(usize, AddressingMode)>) -> Result<Executor> {
    create_fallible_executor(move |wavefront, memory| {
        let offsets = wavefront.read_vector(&accesses[0].1.vector_offset, U64);
        for lane in iterate_lanes(wavefront.get_active_lanes()) {
            for (register, mode) in &accesses {
                let ((address, size), mut bytes) =
                    (mode.resolve(wavefront, lane, offsets[lane], transfer.size), [0; 16]);
                if size != 0 {
                    memory.load(address, &mut bytes[..size])?;
                }
                transfer.write_registers(wavefront, *register, lane, &bytes);
            }
        }
        Ok(())
    })
}

fn create_store(transfer: Transfer, accesses: Vec<(usize, AddressingMode)>) -> Result<Executor> {
    create_fallible_executor(move |wavefront, memory| {
        let offsets = wavefront.read_vector(&accesses[0].1.vector_offset, U64);
        for lane in iterate_lanes(wavefront.get_active_lanes()) {
            for (register, mode) in &accesses {
                let (address, size) = mode.resolve(wavefront, lane, offsets[lane], transfer.size);
                if size != 0 {
                    memory.store(address, &transfer.read_registers(wavefront, *register, lane)[..size])?;
                }
            }
        }
        Ok(())
    })
}

/// `sources` has the first registers of the operand and of the expected value.
fn create_atomic(
    atomic: Atomic,
    mode: AddressingMode,
    sources: [usize; 2],
    destination: Option<Operand>,
) -> Result<Executor> {
    let size = atomic.get_size();
    let sources = sources.map(|index| Operand::from(Location::Vector { index, count: size / 4 }));
    // The floating-point atomics in gfx90a's L2 cache flush denormals in every mode.
    let is_gfx90a = CONFIGURATION.architecture == Architecture::Gfx90a;
    create_fallible_executor(move |wavefront, memory| {
        let [offsets, operands, expected] =
            [mode.vector_offset, sources[0], sources[1]].map(|source| wavefront.read_vector(&source, U64));
        let (mask, mut results) = (wavefront.get_active_lanes(), [0; 64]);
        for lane in iterate_lanes(mask) {
            let ((address, valid_size), mut bytes) = (mode.resolve(wavefront, lane, offsets[lane], size), [0; 8]);
            if valid_size == size {
                memory.load(address, &mut bytes[..size])?;
                results[lane] = u64::from_le_bytes(bytes);
                let flushes = is_gfx90a && matches!(address, Address::Global(_));
                memory.store(
                    address,
                    &atomic.apply(results[lane], operands[lane], expected[lane], flushes).to_le_bytes()[..size],
                )?;
            }
        }
        if let Some(destination) = &destination {
            wavefront.write_vector(destination, &results, mask);
        }
        Ok(())
    })
}

/// Decodes `SPACE_NAME`, where `space` is `global`, `flat`, `scratch` or `buffer`.
pub fn decode_vector_access(space: &str, name: &str, instruction: &mut Instruction) -> Result<Executor> {
    let returns_value = instruction.modifiers.contains_key("glc") || instruction.modifiers.contains_key("sc0");
    instruction.modifiers.retain(|name, _| !CACHE_MODIFIERS.contains(name));
    if matches!(name, "wbl2" | "inv" | "invl2" | "wbinvl1" | "wbinvl1_vol" | "gl0_inv" | "gl1_inv") {
        return create_executor(|_| {});
    }
    let (kind, operation) = name.split_once('_').ok_or(UNKNOWN_OPCODE)?;
    let mut operands = instruction.operands.clone().into_iter();
    let mut take_operand = || operands.next().unwrap_or_default();
    let (destination, vector_offset, data, base) = if space == "buffer" {
        instruction.take_flag("offen");
        let (data, vector_offset) = (take_operand(), take_operand());
        (data, vector_offset, data, Base::Buffer(take_operand().get_scalar_index()?, take_operand()))
    } else {
        let destination =
            if kind == "load" || kind == "atomic" && returns_value { take_operand() } else { Operand::default() };
        let vector_offset = take_operand();
        let data = if kind == "load" { Operand::default() } else { take_operand() };
        (
            destination,
            vector_offset,
            data,
            if space == "scratch" { Base::Scratch(take_operand()) } else { Base::Flat(take_operand()) },
        )
    };
    let mode = AddressingMode { base, vector_offset, offset: instruction.take_integer("offset").unwrap_or(0) };
    match kind {
        "load" if let Some(transfer) = Transfer::parse(operation) => {
            create_load(transfer, vec![(destination.get_vector_index()?, mode)])
        }
        "store" if let Some(transfer) = Transfer::parse(operation) => {
            create_store(transfer, vec![(data.get_vector_index()?, mode)])
        }
        "atomic" if let Some(atomic) = Atomic::parse(operation) => {
            let (index, count) = (data.get_vector_index()?, atomic.get_size() / 4);
            let expected_index = if atomic.has_comparand { index + count } else { index };
            let destination = Location::Vector { index: destination.get_vector_index().unwrap_or(index), count };
            create_atomic(atomic, mode, [index, expected_index], returns_value.then_some(destination.into()))
        }
        _ => Err(UNKNOWN_OPCODE.into()),
    }
}

/// Decodes `ds_NAME`.
pub fn decode_local_access(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    // gfx11's mnemonics for two addresses are converted to gfx9's.
    let name = name.replace("_2addr_stride64", "2st64").replace("_2addr", "2");
    let (kind, operation) = name.split_once('_').ok_or(UNKNOWN_OPCODE)?;
    let (is_load, stride) = match kind {
        "read" | "load" => (true, None),
        "read2" | "load2" => (true, Some(1)),
        "read2st64" | "load2st64" => (true, Some(64)),
        "write" | "store" => (false, None),
        "write2" | "store2" => (false, Some(1)),
        "write2st64" | "store2st64" => (false, Some(64)),
        _ => return decode_local_atomic(&name, instruction),
    };
    let transfer = Transfer::parse(operation).ok_or(UNKNOWN_OPCODE)?;
    let mut take_offset = |name| instruction.take_integer(name).unwrap_or(0);
    let offsets = match stride {
        Some(stride) => ["offset0", "offset1"].map(|name| take_offset(name) * stride * transfer.size as i64).to_vec(),
        None => vec![take_offset("offset")],
    };
    let (operands, mut accesses) = (&instruction.operands, Vec::new());
    for (index, offset) in offsets.into_iter().enumerate() {
        let (register, vector_offset) = if is_load {
            (operands[0].get_vector_index()? + index * transfer.size / 4, operands[1])
        } else {
            (operands[index + 1].get_vector_index()?, operands[0])
        };
        accesses.push((register, AddressingMode { base: Base::Local, vector_offset, offset }));
    }
    if is_load { create_load(transfer, accesses) } else { create_store(transfer, accesses) }
}

fn decode_local_atomic(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    let atomic = Atomic::parse(&name.replace("_rtn_", "_")).ok_or(UNKNOWN_OPCODE)?;
    let mut operands = instruction.operands.clone();
    let destination = name.contains("_rtn_").then(|| operands.remove(0));
    let mut sources =
        [operands[1].get_vector_index()?, operands[1 + usize::from(atomic.has_comparand)].get_vector_index()?];
    // gfx9 has the expected value first.
    if name.starts_with("cmpst_") {
        sources.reverse();
    }
    let offset = instruction.take_integer("offset").unwrap_or(0);
    create_atomic(
        atomic,
        AddressingMode { base: Base::Local, vector_offset: operands[0], offset },
        sources,
        destination,
    )
}

/// Decodes `s_load_NAME`.
pub fn decode_scalar_load(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    instruction.modifiers.retain(|name, _| !CACHE_MODIFIERS.contains(name));
    let size = Transfer::parse(name).ok_or(UNKNOWN_OPCODE)?.size;
    let [destination, base, scalar_offset] = instruction.get_operands()?;
    let (index, offset) = (destination.get_scalar_index()?, instruction.take_integer("offset").unwrap_or(0));
    create_fallible_executor(move |wavefront, memory| {
        let address = wavefront.read_scalar(&base, U64).wrapping_add(wavefront.read_scalar(&scalar_offset, U64));
        let mut bytes = [0; 64];
        memory.load(Address::Global(address.wrapping_add_signed(offset) & !3), &mut bytes[..size])?;
        for (register, word) in wavefront.scalar_registers[index..][..size / 4].iter_mut().zip(bytes.as_chunks().0) {
            *register = u32::from_le_bytes(*word);
        }
        Ok(())
    })
}
