//! The registers of one wavefront, and access to them through operands.

use crate::instruction::{Field, Location, Operand};
use crate::memory::POISON;
use crate::number::{Type, create_mask, sign_extend};

pub const FLAT_SCRATCH: usize = 102;
pub const VCC: usize = 106;
pub const M0: usize = 124;
pub const EXEC: usize = 126;
/// The index of `a0` in `Wavefront::vector_registers`.
pub const ACCUMULATION_REGISTERS: usize = 256;

/// One value for each lane.
pub type LaneValues = [u64; 64];

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    Sleeping,
    AtBarrier,
    Finished,
}

pub struct Wavefront {
    pub state: State,
    pub lane_count: usize,
    pub program_counter: u64,
    pub scalar_registers: [u32; 128],
    pub vector_registers: Vec<[u32; 64]>,
    pub scc: bool,
    /// The MODE register: rounding in bits 0 to 3, and denormal handling in bits 4 to 7.
    pub mode: u32,
    /// One bit for each of src0, src1, src2 and the destination that `s_set_gpr_idx_on` displaces by M0.
    pub indexed_operands: u32,
    pub cycle_count: u64,
    /// The arrival count that releases this wavefront from the grid barrier at which it waits.
    pub awaited_arrival_count: Option<u64>,
}

/// Returns the indices of the set bits of `mask`.
pub fn iterate_lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl Wavefront {
    pub fn new(lane_count: usize, vector_register_count: usize, program_counter: u64, mode: u32) -> Self {
        let poison = u32::from_ne_bytes([POISON; 4]);
        Self {
            state: State::Running,
            lane_count,
            program_counter,
            scalar_registers: [poison; 128],
            vector_registers: vec![[poison; 64]; vector_register_count],
            scc: false,
            mode,
            indexed_operands: 0,
            cycle_count: 0,
            awaited_arrival_count: None,
        }
    }

    /// Returns the operand for the lane mask that starts at scalar register `index`.
    pub fn get_mask_operand(&self, index: usize) -> Operand {
        Location::Scalar { index, count: self.lane_count / 32 }.into()
    }

    pub fn read_mask(&self, index: usize) -> u64 {
        self.read_scalar(&self.get_mask_operand(index), Type::U64)
    }

    pub fn get_active_lanes(&self) -> u64 {
        self.read_mask(EXEC)
    }

    /// Reads an operand that has the same value in all lanes. `value_type` selects the encoding of a constant.
    pub fn read_scalar(&self, operand: &Operand, value_type: Type) -> u64 {
        let is_wide = value_type.get_width() == 64;
        match operand.location {
            Location::Null => 0,
            Location::Scalar { index, count: 1 } => self.scalar_registers[index].into(),
            Location::Scalar { index, .. } => {
                join_words(self.scalar_registers[index], self.scalar_registers[index + 1])
            }
            Location::Integer(value) if is_wide => value as u64,
            Location::Integer(value) => (value as u32).into(),
            Location::Float(value) if is_wide => value.to_bits(),
            Location::Float(value) if value_type == Type::F16 => value_type.encode_float(value),
            Location::Float(value) => Type::F32.encode_float(value),
            Location::Literal(bits) if value_type == Type::F64 && bits >> 32 == 0 => bits << 32,
            Location::Literal(bits) if value_type == Type::I64 && bits >> 32 == 0 => sign_extend(bits, 32) as u64,
            Location::Literal(bits) => bits,
            Location::Scc => self.scc.into(),
            Location::Vector { .. } | Location::LaneIndex => unreachable!("the operand is not uniform"),
        }
    }

    pub fn write_scalar(&mut self, operand: &Operand, value: u64) {
        if let Location::Scalar { index, count } = operand.location {
            self.scalar_registers[index..][..count].copy_from_slice(&[value as u32, (value >> 32) as u32][..count]);
        }
    }

    /// Reads all lanes of `operand`, and applies its input modifiers.
    pub fn read_vector(&self, operand: &Operand, value_type: Type) -> LaneValues {
        let mut values: LaneValues = match operand.location {
            Location::Vector { index, count: 1 } => self.vector_registers[index].map(u64::from),
            Location::Vector { index, .. } => {
                let (low, high) = (&self.vector_registers[index], &self.vector_registers[index + 1]);
                std::array::from_fn(|lane| join_words(low[lane], high[lane]))
            }
            Location::LaneIndex => std::array::from_fn(|lane| lane as u64),
            _ if value_type == Type::Mask => {
                let mask = self.read_scalar(operand, Type::U64);
                std::array::from_fn(|lane| mask >> lane & 1)
            }
            _ => [self.read_scalar(operand, value_type); 64],
        };
        if let Some(Field { offset, width }) = operand.field {
            for value in &mut values {
                let bits = *value >> offset & create_mask(width);
                *value = if operand.is_sign_extended { sign_extend(bits, width) as u64 } else { bits };
            }
        }
        if operand.is_absolute || operand.is_negated {
            let sign_index = value_type.get_width() - 1;
            for value in &mut values {
                *value = *value & !(u64::from(operand.is_absolute) << sign_index)
                    ^ u64::from(operand.is_negated) << sign_index;
            }
        }
        values
    }

    /// Writes the lanes in `mask`. The bits outside the operand's field keep their values.
    pub fn write_vector(&mut self, operand: &Operand, values: &LaneValues, mask: u64) {
        let Location::Vector { index, count } = operand.location else { unreachable!("the operand is not a vector") };
        let Field { offset, width } = operand.field.unwrap_or(Field::from_index(0, 32));
        let field_mask = (create_mask(width) << offset) as u32;
        for (word_index, register) in self.vector_registers[index..][..count].iter_mut().enumerate() {
            for lane in iterate_lanes(mask) {
                let word = (values[lane] >> (32 * word_index)) as u32;
                register[lane] = register[lane] & !field_mask | word << offset & field_mask;
            }
        }
    }
}

pub fn join_words(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}
