//! Decodes vector ALU instructions: implicit operands, sub-dword selection and output modifiers.

use super::cross_lane::{self, DataParallelControl};
use super::operation::{Function, Operation};
use super::{
    Executor, UNKNOWN_OPCODE, create_executor, division, float_operations, integer_operations, matrix, packed,
};
use crate::Result;
use crate::configuration::CONFIGURATION;
use crate::instruction::{Field, Instruction, Location, Operand};
use crate::number::{Type, create_mask, sign_extend};
use crate::wavefront::{EXEC, LaneValues, M0, VCC, Wavefront, iterate_lanes};

/// The destination's index in `Wavefront::indexed_operands`.
const DESTINATION_POSITION: usize = 3;

pub fn decode_instruction(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    match name {
        "nop" => create_executor(|_| {}),
        "readfirstlane_b32" | "readlane_b32" | "writelane_b32" | "permlane16_b32" | "permlanex16_b32" => {
            cross_lane::decode_lane_access(name, instruction)
        }
        "swap_b32" | "swap_b16" | "movrels_b32" | "movreld_b32" => decode_register_move(name, instruction),
        "div_scale_f32" => division::decode_scale(instruction, Type::F32),
        "div_scale_f64" => division::decode_scale(instruction, Type::F64),
        "div_fmas_f32" => division::decode_scaled_multiply_add(instruction, Type::F32),
        "div_fmas_f64" => division::decode_scaled_multiply_add(instruction, Type::F64),
        "fma_mix_f32" | "fma_mixlo_f16" | "fma_mixhi_f16" => {
            let operation = packed::define_mixed_precision(name, instruction)?;
            decode_operation(name, operation, instruction)
        }
        "dot4_i32_iu8" => {
            let operation = integer_operations::find_mixed_dot_product(instruction.take_source_bits("neg_lo", 0));
            decode_operation(name, operation.ok_or(UNKNOWN_OPCODE)?, instruction)
        }
        _ if let Some(name) = name.strip_prefix("mfma_") => matrix::decode_mfma(name, instruction),
        _ if let Some(name) = name.strip_prefix("wmma_") => matrix::decode_wmma(name, instruction),
        _ if let Some(name) = name.strip_prefix("pk_") => packed::decode_instruction(name, instruction),
        _ => decode_operation(name, find_operation(&name.replace("_nc_", "_").replace("cmpx_", "cmp_"))?, instruction),
    }
}

pub fn find_operation(name: &str) -> Result<Operation> {
    Ok(integer_operations::find_operation(name)
        .or_else(|| float_operations::find_operation(name))
        .ok_or(UNKNOWN_OPCODE)?)
}

fn decode_register_move(name: &str, instruction: &Instruction) -> Result<Executor> {
    let [destination, source] = instruction.get_operands()?;
    let (swaps, indexes_source, indexes_destination) =
        (name.starts_with("swap"), name == "movrels_b32", name == "movreld_b32");
    create_executor(move |wavefront| {
        let (mask, index) = (wavefront.get_active_lanes(), wavefront.scalar_registers[M0] as usize);
        let source = if indexes_source { source.displace(index) } else { source };
        let destination = if indexes_destination { destination.displace(index) } else { destination };
        let values = wavefront.read_vector(&source, Type::U32);
        if swaps {
            wavefront.write_vector(&source, &wavefront.read_vector(&destination, Type::U32), mask);
        }
        wavefront.write_vector(&destination, &values, mask);
    })
}

/// What an SDWA instruction writes outside the selected field of its destination.
#[derive(Clone, Copy)]
enum Extension {
    Zero,
    Sign,
}

struct VectorInstruction {
    operation: Operation,
    destination: Operand,
    carry_destination: Option<Operand>,
    sources: Vec<Operand>,
    /// Positions the result in a whole register. If `None`, `destination.field` applies.
    extended_field: Option<(Field, Extension)>,
    data_parallel_control: Option<DataParallelControl>,
    writes_exec: bool,
}

fn decode_operation(name: &str, mut operation: Operation, instruction: &mut Instruction) -> Result<Executor> {
    let is_gfx9 = CONFIGURATION.architecture.is_gfx9();
    let stem = name.split('_').next().unwrap_or(name);
    let writes_exec = stem == "cmpx";
    let mut sources = instruction.operands.clone();
    let mut destination = if writes_exec && !is_gfx9 { Operand::default() } else { sources.remove(0) };
    let has_carry = name.contains("_co_") || matches!(name, "mad_u64_u32" | "mad_i64_i32");
    let carry_destination = has_carry.then(|| sources.remove(0));
    match stem {
        "fmac" | "mac" | "dot2c" | "dot2acc" | "dot4c" | "dot8c" => sources.push(destination),
        "mbcnt" => sources.push(Location::LaneIndex.into()),
        "cndmask" if sources.len() == 2 => sources.push(Location::Scalar { index: VCC, count: 1 }.into()),
        _ => {}
    }
    if sources.len() != operation.source_types.len() {
        return Err(format!("{} sources; expected {}", sources.len(), operation.source_types.len()).into());
    }

    // A 16-bit result preserves the other half of its register, except in the instructions that gfx9 inherited.
    let is_gfx9_addition = match sources.len() {
        3 => !name.contains("_legacy_"),
        _ => matches!(name, "add_i16" | "sub_i16" | "cvt_pk_fp8_f32" | "cvt_pk_bf8_f32"),
    };
    if operation.result_type.get_width() == 16 && (!is_gfx9 || is_gfx9_addition) {
        destination.field.get_or_insert(Field::from_index(0, 16));
    }
    if let Some((&destination_half, source_halves)) =
        instruction.take_list("op_sel").as_deref().and_then(<[u32]>::split_last)
    {
        for (operand, &half) in sources.iter_mut().zip(source_halves).chain([(&mut destination, &destination_half)]) {
            if half == 1 {
                operand.field = Some(Field::from_index(1, 16));
            }
        }
    }
    for (source, modifier) in sources.iter_mut().zip(["src0_sel", "src1_sel"]) {
        source.field = take_field(instruction, modifier)?.or(source.field);
    }
    let extended_field = match (take_field(instruction, "dst_sel")?, instruction.modifiers.remove("dst_unused")) {
        (None, _) => None,
        (Some(field), Some("UNUSED_PAD")) => Some((field, Extension::Zero)),
        (Some(field), Some("UNUSED_SEXT")) => Some((field, Extension::Sign)),
        (Some(field), _) => {
            destination.field = Some(field);
            None
        }
    };

    operation.clamps = instruction.take_flag("clamp");
    if let Function::Float(_) = operation.function {
        operation.scale =
            instruction.take_integer("mul").unwrap_or(1) as f64 / instruction.take_integer("div").unwrap_or(1) as f64;
    }
    let data_parallel_control = DataParallelControl::decode(instruction)?;
    let decoded = VectorInstruction {
        operation,
        destination,
        carry_destination,
        sources,
        extended_field,
        data_parallel_control,
        writes_exec,
    };
    create_executor(move |wavefront| decoded.execute(wavefront))
}

fn take_field(instruction: &mut Instruction, modifier: &str) -> Result<Option<Field>> {
    let Some(selector) = instruction.modifiers.remove(modifier) else { return Ok(None) };
    Ok(match selector.split_once('_') {
        Some(("BYTE", index)) => Some(Field::from_index(index.parse()?, 8)),
        Some(("WORD", index)) => Some(Field::from_index(index.parse()?, 16)),
        _ => None,
    })
}

impl VectorInstruction {
    fn execute(&self, wavefront: &mut Wavefront) {
        let (indexed_operands, index) = (wavefront.indexed_operands, wavefront.scalar_registers[M0] & 0xff);
        let apply_indexing =
            |operand: Operand, position: usize| operand.displace(((indexed_operands >> position & 1) * index) as usize);
        let mut sources: [LaneValues; 3] = std::array::from_fn(|position| match self.sources.get(position) {
            Some(&source) => {
                wavefront.read_vector(&apply_indexing(source, position), self.operation.source_types[position])
            }
            None => [0; 64],
        });
        let mut mask = wavefront.get_active_lanes();
        if let Some(control) = &self.data_parallel_control {
            mask = control.permute_source(&mut sources[0], mask);
        }
        let (mut results, carries) = self.operation.evaluate(&sources, mask, wavefront.mode);

        if self.operation.result_type == Type::Mask {
            let result = iterate_lanes(mask).map(|lane| results[lane] << lane).sum();
            wavefront.write_scalar(&self.destination, result);
            if self.writes_exec {
                wavefront.write_scalar(&wavefront.get_mask_operand(EXEC), result);
            }
            return;
        }
        if let Some((Field { offset, width }, extension)) = self.extended_field {
            results = results.map(|result| match extension {
                Extension::Zero => (result & create_mask(width)) << offset,
                Extension::Sign => (sign_extend(result, width) << offset) as u64,
            });
        }
        wavefront.write_vector(&apply_indexing(self.destination, DESTINATION_POSITION), &results, mask);
        if let Some(carry_destination) = &self.carry_destination {
            wavefront.write_scalar(carry_destination, carries);
        }
    }
}
