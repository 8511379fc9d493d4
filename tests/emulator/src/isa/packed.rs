//! VOP3P instructions, which operate on both halves of their operands or mix precisions.

use super::float_operations::multiply_add_single;
use super::operation::{Operation, define_float};
use super::{Executor, UNKNOWN_OPCODE, create_executor, vector};
use crate::Result;
use crate::instruction::{Field, Instruction, Operand};
use crate::number::Type;
use crate::wavefront::LaneValues;

/// `name` has no `v_pk_` prefix.
pub fn decode_instruction(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    let mut operation = vector::find_operation(name)?;
    operation.clamps = instruction.take_flag("clamp");
    let width = operation.result_type.get_width();
    let (&destination, sources) = instruction.operands.split_first().ok_or("no operands")?;
    let mut sources = sources.to_vec();
    if name == "fmac_f16" {
        sources.push(destination);
    }

    let mut select_sources = |selector, default_half, negation| -> Vec<Operand> {
        let (halves, negations) =
            (instruction.take_source_bits(selector, default_half), instruction.take_source_bits(negation, 0));
        let select_half = |(index, &source): (usize, &Operand)| Operand {
            field: Some(Field::from_index(halves[index], width)),
            is_negated: negations[index] == 1,
            ..source
        };
        sources.iter().enumerate().map(select_half).collect()
    };
    let (low_sources, high_sources) = (select_sources("op_sel", 0, "neg_lo"), select_sources("op_sel_hi", 1, "neg_hi"));
    // `v_pk_mov_b32` takes one result from each source, and selects both with `op_sel`.
    let halves =
        if name == "mov_b32" { [vec![low_sources[0]], vec![low_sources[1]]] } else { [low_sources, high_sources] };
    if halves[0].len() != operation.source_types.len() {
        return Err(UNKNOWN_OPCODE.into());
    }

    create_executor(move |wavefront| {
        let mask = wavefront.get_active_lanes();
        let [low, high] = halves.each_ref().map(|sources| {
            let values: [LaneValues; 3] = std::array::from_fn(|index| {
                sources
                    .get(index)
                    .map_or([0; 64], |source| wavefront.read_vector(source, operation.source_types[index]))
            });
            operation.evaluate(&values, mask, wavefront.mode).0
        });
        wavefront.write_vector(&destination, &std::array::from_fn(|lane| low[lane] | high[lane] << width), mask);
    })
}

/// Returns the operation of `v_fma_mix*`, and sets the fields of its operands. `op_sel_hi` marks the half-precision sources.
pub fn define_mixed_precision(name: &str, instruction: &mut Instruction) -> Result<Operation> {
    let (halves, is_half) = (instruction.take_source_bits("op_sel", 0), instruction.take_source_bits("op_sel_hi", 0));
    let mut source_types = [Type::F32; 3];
    for index in (0..3).filter(|&index| is_half[index] == 1) {
        source_types[index] = Type::F16;
        instruction.operands[index + 1].field = Some(Field::from_index(halves[index], 16));
    }
    let result_type = if name == "fma_mix_f32" { Type::F32 } else { Type::F16 };
    if result_type == Type::F16 {
        instruction.operands[0].field = Some(Field::from_index(u32::from(name == "fma_mixhi_f16"), 16));
    }
    Ok(define_float(result_type, &source_types, multiply_add_single).ok_or(UNKNOWN_OPCODE)?)
}
