//! The scalar ALU.

use super::integer_operations::{
    count_leading_sign_bits, count_leading_zeros, count_trailing_zeros, extract_bits, find_comparison,
};
use super::{Executor, UNKNOWN_OPCODE, create_executor};
use crate::Result;
use crate::instruction::{Instruction, Operand};
use crate::number::Type::{self, I8, I16, I32, I64, U16, U32, U64};
use crate::wavefront::EXEC;

struct Inputs {
    a: i128,
    b: i128,
    destination: i128,
    scc: i128,
    /// The width of the first source in bits.
    width: i128,
}

#[derive(Clone, Copy)]
enum SccUpdate {
    Unchanged,
    NonZero,
    /// The result is outside the range of its type: a carry, a borrow or a signed overflow.
    Overflow,
    /// The first source is selected, and differs from the second.
    FirstSelected,
}

struct ScalarOperation {
    /// The types of the result and the two sources.
    types: [Type; 3],
    scc_update: SccUpdate,
    function: fn(Inputs) -> i128,
}

fn find_operation(name: &str) -> Option<ScalarOperation> {
    use SccUpdate::{FirstSelected, NonZero, Overflow, Unchanged};
    let define = |types, scc_update, function| Some(ScalarOperation { types, scc_update, function });
    let (stem, suffix) = Type::split_suffix(name)?;
    let (uniform, shift, count) = ([suffix; 3], [suffix, suffix, U32], [I32, suffix, U32]);
    match (stem, suffix) {
        ("mov", _) => define(uniform, Unchanged, |x| x.a),
        ("movk", I32) => define([I32, I16, I16], Unchanged, |x| x.a),
        ("cmov", _) => define(uniform, Unchanged, |x| if x.scc != 0 { x.a } else { x.destination }),
        ("cmovk", I32) => define([I32, I16, I16], Unchanged, |x| if x.scc != 0 { x.a } else { x.destination }),
        ("cselect", _) => define(uniform, Unchanged, |x| if x.scc != 0 { x.a } else { x.b }),
        ("sext_i32", I8 | I16) => define(count, Unchanged, |x| x.a),

        ("add", I32 | U32) => define(uniform, Overflow, |x| x.a + x.b),
        ("sub", I32 | U32) => define(uniform, Overflow, |x| x.a - x.b),
        ("addc", U32) => define(uniform, Overflow, |x| x.a + x.b + x.scc),
        ("subb", U32) => define(uniform, Overflow, |x| x.a - x.b - x.scc),
        ("addk", I32) => define([I32, I16, I16], Overflow, |x| x.destination + x.a),
        ("lshl1_add", U32) => define(uniform, Overflow, |x| (x.a << 1) + x.b),
        ("lshl2_add", U32) => define(uniform, Overflow, |x| (x.a << 2) + x.b),
        ("lshl3_add", U32) => define(uniform, Overflow, |x| (x.a << 3) + x.b),
        ("lshl4_add", U32) => define(uniform, Overflow, |x| (x.a << 4) + x.b),
        ("mul", I32) => define(uniform, Unchanged, |x| x.a * x.b),
        ("mulk", I32) => define([I32, I16, I16], Unchanged, |x| x.destination * x.a),
        ("mul_hi", I32 | U32) => define(uniform, Unchanged, |x| (x.a * x.b) >> 32),
        ("abs", I32) => define(uniform, NonZero, |x| x.a.abs()),
        ("absdiff", I32) => define(uniform, NonZero, |x| i128::from((x.a - x.b) as i32).abs()),
        ("min", I32 | U32) => define(uniform, FirstSelected, |x| x.a.min(x.b)),
        ("max", I32 | U32) => define(uniform, FirstSelected, |x| x.a.max(x.b)),

        ("not", _) => define(uniform, NonZero, |x| !x.a),
        ("and", _) => define(uniform, NonZero, |x| x.a & x.b),
        ("or", _) => define(uniform, NonZero, |x| x.a | x.b),
        ("xor", _) => define(uniform, NonZero, |x| x.a ^ x.b),
        ("nand", _) => define(uniform, NonZero, |x| !(x.a & x.b)),
        ("nor", _) => define(uniform, NonZero, |x| !(x.a | x.b)),
        ("xnor", _) => define(uniform, NonZero, |x| !(x.a ^ x.b)),
        ("andn1" | "and_not0", _) => define(uniform, NonZero, |x| !x.a & x.b),
        ("andn2" | "and_not1", _) => define(uniform, NonZero, |x| x.a & !x.b),
        ("orn2" | "or_not1", _) => define(uniform, NonZero, |x| x.a | !x.b),

        ("lshl", _) => define(shift, NonZero, |x| x.a << (x.b % x.width)),
        ("lshr" | "ashr", _) => define(shift, NonZero, |x| x.a >> (x.b % x.width)),
        ("bfe", U32 | U64) => define(shift, NonZero, |x| extract_bits(x.a, x.b % x.width, x.b >> 16 & 127, false)),
        ("bfe", I32 | I64) => define(shift, NonZero, |x| extract_bits(x.a, x.b % x.width, x.b >> 16 & 127, true)),
        ("bfm", _) => define(shift, Unchanged, |x| ((1 << (x.a % x.width)) - 1) << (x.b % x.width)),
        ("brev", _) => define(uniform, Unchanged, |x| ((x.a as u64).reverse_bits() >> (64 - x.width)).into()),
        ("bitset0", _) => define(uniform, Unchanged, |x| x.destination & !(1 << (x.a % x.width))),
        ("bitset1", _) => define(uniform, Unchanged, |x| x.destination | 1 << (x.a % x.width)),
        ("bitcmp0", _) => define(count, NonZero, |x| !x.a >> (x.b % x.width) & 1),
        ("bitcmp1", _) => define(count, NonZero, |x| x.a >> (x.b % x.width) & 1),
        ("bcnt0_i32", _) => define(count, NonZero, |x| x.width - i128::from(x.a.count_ones())),
        ("bcnt1_i32", _) => define(count, NonZero, |x| x.a.count_ones().into()),
        ("ff1_i32" | "ctz_i32", _) => define(count, Unchanged, |x| count_trailing_zeros(x.a)),
        ("flbit_i32" | "clz_i32", U32 | U64) => define(count, Unchanged, |x| count_leading_zeros(x.a, x.width)),
        ("flbit" | "cls", I32) | ("flbit_i32" | "cls_i32", I64) => {
            define(count, Unchanged, |x| count_leading_sign_bits(x.a, x.width))
        }

        ("pack_ll_b32", U16) => define([U32; 3], Unchanged, |x| x.a & 0xffff | x.b << 16),
        ("pack_lh_b32", U16) => define([U32; 3], Unchanged, |x| x.a & 0xffff | x.b & 0xffff_0000),
        ("pack_hl_b32", U16) => define([U32; 3], Unchanged, |x| x.a >> 16 | x.b << 16),
        ("pack_hh_b32", U16) => define([U32; 3], Unchanged, |x| x.a >> 16 | x.b & 0xffff_0000),
        _ => None,
    }
}

pub fn decode_instruction(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    if let Some((kind @ ("cmp" | "cmpk"), comparison)) = name.split_once('_') {
        return decode_comparison(comparison, kind == "cmpk", instruction);
    }
    let saves_exec = name.contains("_saveexec_");
    let ScalarOperation { types: [result_type, a_type, b_type], scc_update, function } =
        find_operation(&name.replace("_saveexec_", "_")).ok_or(UNKNOWN_OPCODE)?;
    let [destination, a, b] = match instruction.operands[..] {
        [a, b] if name.starts_with("bitcmp") => [Operand::default(), a, b],
        [destination, a] => [destination, a, Operand::default()],
        _ => instruction.get_operands()?,
    };
    create_executor(move |wavefront| {
        // A `saveexec` form uses EXEC as the second source and the result, and saves its previous value.
        let exec = wavefront.get_mask_operand(EXEC);
        let (b, result_operand) = if saves_exec { (exec, exec) } else { (b, destination) };
        let read = |operand, value_type: Type| value_type.decode_integer(wavefront.read_scalar(operand, value_type));
        let (a, b, previous_value) = (read(&a, a_type), read(&b, b_type), read(&destination, result_type));
        let (scc, width) = (wavefront.scc.into(), a_type.get_width().into());
        let result = function(Inputs { a, b, destination: previous_value, scc, width });
        wavefront.scc = match scc_update {
            SccUpdate::Unchanged => wavefront.scc,
            SccUpdate::NonZero => result_type.truncate(result) != 0,
            SccUpdate::Overflow => result_type.saturate(result) != result,
            SccUpdate::FirstSelected => result != b,
        };
        if saves_exec {
            wavefront.write_scalar(&destination, b as u64);
        }
        wavefront.write_scalar(&result_operand, result as u64);
    })
}

fn decode_comparison(name: &str, has_short_immediate: bool, instruction: &Instruction) -> Result<Executor> {
    let (predicate, a_type) = Type::split_suffix(name).ok_or(UNKNOWN_OPCODE)?;
    let compare = find_comparison(predicate).ok_or(UNKNOWN_OPCODE)?;
    let b_type = match (has_short_immediate, a_type) {
        (true, I32) => I16,
        (true, _) => U16,
        (false, _) => a_type,
    };
    let [a, b] = instruction.get_operands()?;
    create_executor(move |wavefront| {
        let read = |operand, value_type: Type| value_type.decode_integer(wavefront.read_scalar(operand, value_type));
        wavefront.scc = compare(read(&a, a_type), read(&b, b_type), 0) != 0;
    })
}
