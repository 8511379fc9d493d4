//! The semantics of the instructions, after the pseudocode in AMD's CDNA 2, CDNA 3 and RDNA 3 ISA manuals.
//!
//! Each table matches whole mnemonics, or a whole stem and a type suffix. An instruction with an unknown mnemonic or
//! modifier is an error.

mod control;
mod cross_lane;
mod division;
mod float_operations;
mod integer_operations;
mod load_store;
mod matrix;
mod memory_operations;
mod operation;
mod packed;
mod scalar;
mod vector;

use crate::Result;
use crate::instruction::Instruction;
use crate::memory::Memory;
use crate::wavefront::Wavefront;

type FallibleFunction = dyn Fn(&mut Wavefront, &mut Memory) -> Result<()> + Send;

/// Executes one instruction, whose operands it has captured.
pub enum Executor {
    Infallible(Box<dyn Fn(&mut Wavefront) + Send>),
    Fallible(Box<FallibleFunction>),
}

fn create_executor(function: impl Fn(&mut Wavefront) + Send + 'static) -> Result<Executor> {
    Ok(Executor::Infallible(Box::new(function)))
}

fn create_fallible_executor(
    function: impl Fn(&mut Wavefront, &mut Memory) -> Result<()> + Send + 'static,
) -> Result<Executor> {
    Ok(Executor::Fallible(Box::new(function)))
}

const UNKNOWN_OPCODE: &str = "unknown opcode";

/// `immediate` is the low 16 bits of the encoding, which the text shows symbolically for some instructions.
pub fn decode_instruction(text: &str, immediate: u16) -> Result<Executor> {
    if let Some((first, second)) = text.split_once(" :: ") {
        return decode_dual_issue(first, second);
    }
    let mut instruction = Instruction::parse(text);
    let executor = match instruction.mnemonic.split_once('_').ok_or(UNKNOWN_OPCODE)? {
        ("s", name) => control::decode_instruction(name, &mut instruction, immediate),
        ("v", name) => vector::decode_instruction(name, &mut instruction),
        ("ds", name @ ("bpermute_b32" | "permute_b32" | "swizzle_b32")) => {
            cross_lane::decode_permutation(name, &mut instruction, immediate)
        }
        ("ds", "gws_barrier") => control::decode_grid_barrier(&mut instruction),
        ("ds", name) => load_store::decode_local_access(name, &mut instruction),
        (space @ ("global" | "flat" | "scratch" | "buffer"), name) => {
            load_store::decode_vector_access(space, name, &mut instruction)
        }
        _ => Err(UNKNOWN_OPCODE.into()),
    }?;
    match instruction.modifiers.keys().next() {
        Some(name) => Err(format!("unknown operand or modifier `{name}`").into()),
        None => Ok(executor),
    }
}

/// Both operations of a VOPD instruction read their sources before either writes.
fn decode_dual_issue(first: &str, second: &str) -> Result<Executor> {
    let index = Instruction::parse(first).operands[0].get_vector_index()?;
    let decode_operation = |text: &str| decode_instruction(&text.replacen("v_dual_", "v_", 1), 0);
    let (Executor::Infallible(first), Executor::Infallible(second)) =
        (decode_operation(first)?, decode_operation(second)?)
    else {
        return Err(UNKNOWN_OPCODE.into());
    };
    create_executor(move |wavefront| {
        let previous_value = wavefront.vector_registers[index];
        first(wavefront);
        let first_result = std::mem::replace(&mut wavefront.vector_registers[index], previous_value);
        second(wavefront);
        wavefront.vector_registers[index] = first_result;
    })
}
