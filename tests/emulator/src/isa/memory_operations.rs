//! The tables of load, store and atomic operations, which all address spaces share.

use super::float_operations::{get_maximum, get_minimum};
use super::operation::{FloatFunction, Function, IntegerFunction};
use crate::configuration::CONFIGURATION;
use crate::number::Type::{self, Bf16, F16, F32, F64, I32, I64, U32, U64};
use crate::number::sign_extend;
use crate::wavefront::Wavefront;

/// How a load or store maps bytes to registers.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub size: usize,
    is_signed: bool,
    /// For a `d16` form, the bit offset of the register half that it accesses.
    half_offset: Option<u32>,
}

impl Transfer {
    /// `name` is the part of the mnemonic after `load_` or `store_`.
    pub fn parse(name: &str) -> Option<Self> {
        let (name, half_offset) = match name {
            _ if let Some(name) = name.strip_prefix("d16_hi_").or(name.strip_suffix("_d16_hi")) => (name, Some(16)),
            _ if let Some(name) = name.strip_prefix("d16_").or(name.strip_suffix("_d16")) => (name, Some(0)),
            _ => (name, None),
        };
        let (size, is_signed) = match name {
            "byte" | "ubyte" | "b8" | "u8" => (1, false),
            "sbyte" | "i8" => (1, true),
            "short" | "ushort" | "b16" | "u16" => (2, false),
            "sshort" | "i16" => (2, true),
            "dword" | "b32" => (4, false),
            "dwordx2" | "b64" => (8, false),
            "dwordx3" | "b96" => (12, false),
            "dwordx4" | "b128" => (16, false),
            "dwordx8" | "b256" => (32, false),
            "dwordx16" | "b512" => (64, false),
            _ => return None,
        };
        Some(Self { size, is_signed, half_offset })
    }

    /// Writes loaded `bytes`, which are padded with zeros, to the registers from `index` on.
    pub fn write_registers(self, wavefront: &mut Wavefront, index: usize, lane: usize, bytes: &[u8; 16]) {
        for (register, word) in
            wavefront.vector_registers[index..][..self.size.div_ceil(4)].iter_mut().zip(bytes.as_chunks().0)
        {
            let mut word = u32::from_le_bytes(*word);
            if self.is_signed {
                word = sign_extend(word.into(), 8 * self.size as u32) as u32;
            }
            register[lane] = match self.half_offset {
                // With SRAM ECC, which gfx90a and gfx942 enable, the other half is cleared.
                Some(offset) if CONFIGURATION.architecture.is_gfx9() => (word & 0xffff) << offset,
                Some(offset) => register[lane] & !(0xffff << offset) | (word & 0xffff) << offset,
                None => word,
            };
        }
    }

    /// Returns a buffer that starts with the bytes to store.
    pub fn read_registers(self, wavefront: &Wavefront, index: usize, lane: usize) -> [u8; 16] {
        let mut bytes = [0; 16];
        for (register, word) in
            wavefront.vector_registers[index..][..self.size.div_ceil(4)].iter().zip(bytes.as_chunks_mut().0)
        {
            *word = (register[lane] >> self.half_offset.unwrap_or(0)).to_le_bytes();
        }
        bytes
    }
}

#[derive(Clone, Copy)]
pub struct Atomic {
    value_type: Type,
    /// Maps the value in memory, the operand and the expected value to the new value in memory.
    function: Function,
    pub has_comparand: bool,
}

impl Atomic {
    /// `name` is the operation and its type, without `rtn_`.
    pub fn parse(name: &str) -> Option<Self> {
        // The integer atomics of gfx9 in global memory have no type suffix.
        let (stem, value_type) = Type::split_suffix(name).unwrap_or(match name {
            "smin" | "smax" => (name, I32),
            "smin_x2" | "smax_x2" => (name.trim_suffix("_x2"), I64),
            _ => name.strip_suffix("_x2").map_or((name, U32), |stem| (stem, U64)),
        });
        let function = if value_type.is_float() {
            Function::Float(find_float_function(stem, value_type)?)
        } else {
            Function::Integer(find_integer_function(stem)?)
        };
        Some(Self { value_type, function, has_comparand: matches!(stem, "cmpswap" | "cmpst" | "cmpstore") })
    }

    pub fn get_size(self) -> usize {
        if self.value_type.get_width() == 64 { 8 } else { 4 }
    }

    /// Returns the new value in memory. With `flushes`, single-precision denormals become zero.
    pub fn apply(self, previous: u64, operand: u64, expected: u64, flushes: bool) -> u64 {
        let value_type = self.value_type;
        match self.function {
            Function::Integer(function) => {
                let [previous, operand, expected] =
                    [previous, operand, expected].map(|bits| value_type.decode_integer(bits));
                value_type.truncate(function(previous, operand, expected))
            }
            Function::Float(function) => {
                let flush = |bits| if flushes && value_type == F32 { F32.flush_denormal(bits) } else { bits };
                let apply_to_element = |offset: usize| {
                    let [previous, operand] =
                        [previous, operand].map(|bits| value_type.decode_float(flush(bits >> offset)));
                    flush(value_type.encode_float(function(previous, operand, 0.0))) << offset
                };
                (0..8 * self.get_size()).step_by(value_type.get_width() as usize).map(apply_to_element).sum()
            }
        }
    }
}

fn find_float_function(stem: &str, value_type: Type) -> Option<FloatFunction> {
    Some(match (stem, value_type) {
        ("add", F32 | F64) | ("pk_add", F16 | Bf16) => |previous, operand, _| previous + operand,
        ("min", F32 | F64) => |previous, operand, _| get_minimum(previous, operand),
        ("max", F32 | F64) => |previous, operand, _| get_maximum(previous, operand),
        _ => return None,
    })
}

fn find_integer_function(stem: &str) -> Option<IntegerFunction> {
    Some(match stem {
        "swap" | "wrxchg" | "storexchg" => |_, operand, _| operand,
        "cmpswap" | "cmpst" | "cmpstore" => {
            |previous, operand, expected| if previous == expected { operand } else { previous }
        }
        "add" => |previous, operand, _| previous + operand,
        "sub" => |previous, operand, _| previous - operand,
        "and" => |previous, operand, _| previous & operand,
        "or" => |previous, operand, _| previous | operand,
        "xor" => |previous, operand, _| previous ^ operand,
        "min" | "smin" | "umin" => |previous, operand, _| previous.min(operand),
        "max" | "smax" | "umax" => |previous, operand, _| previous.max(operand),
        "inc" => |previous, limit, _| if previous >= limit { 0 } else { previous + 1 },
        "dec" => |previous, limit, _| if previous == 0 || previous > limit { limit } else { previous - 1 },
        _ => return None,
    })
}
