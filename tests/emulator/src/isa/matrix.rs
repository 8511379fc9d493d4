//! The matrix instructions, D = A * B + C: MFMA on CDNA and WMMA on RDNA 3.
//!
//! A sum is computed in `f64` and rounded once, so its last bits may differ from the hardware's.

use super::{Executor, UNKNOWN_OPCODE, create_executor};
use crate::Result;
use crate::instruction::{Instruction, Location, Operand};
use crate::number::Type::{self, Bf8, Bf16, F16, F32, F64, Fp8, I8, I32, U8};
use crate::number::create_mask;
use crate::wavefront::{Wavefront, join_words};

/// The position of a matrix element: a lane, and an index into the elements that the lane's registers contain.
#[derive(Clone, Copy)]
struct Position {
    lane: usize,
    index: usize,
}

/// One element of D, with the positions of the elements of A and B whose products it sums.
struct DotProduct {
    result: Position,
    factors: Vec<[Position; 2]>,
}

fn read_element(wavefront: &Wavefront, operand: &Operand, value_type: Type, position: Position) -> f64 {
    let Location::Vector { index, .. } = operand.location else {
        return value_type.decode_float(wavefront.read_scalar(operand, value_type));
    };
    let offset = position.index * value_type.get_width() as usize;
    let read_word = |word_index: usize| wavefront.vector_registers[index + offset / 32 + word_index][position.lane];
    value_type.decode_float(if value_type == F64 {
        join_words(read_word(0), read_word(1))
    } else {
        (read_word(0) >> (offset % 32)).into()
    })
}

fn write_element(wavefront: &mut Wavefront, index: usize, value_type: Type, position: Position, bits: u64) {
    let width = value_type.get_width();
    let offset = position.index * width as usize;
    for word_index in 0..width.div_ceil(32) as usize {
        let word = &mut wavefront.vector_registers[index + offset / 32 + word_index][position.lane];
        let mask = (create_mask(width.min(32)) << (offset % 32)) as u32;
        *word = *word & !mask | ((bits >> (32 * word_index)) as u32) << (offset % 32) & mask;
    }
}

/// `types` has the element types of D, A and B. All lanes are written, whatever EXEC is.
fn create_multiplication(
    instruction: &mut Instruction,
    types: [Type; 3],
    dot_products: Vec<DotProduct>,
) -> Result<Executor> {
    let ([destination, a, b, c], [result_type, a_type, b_type]) = (instruction.get_operands()?, types);
    let (index, clamps) = (destination.get_vector_index()?, result_type == I32 && instruction.take_flag("clamp"));
    create_executor(move |wavefront| {
        let compute_element = |dot_product: &DotProduct| {
            let mut sum = read_element(wavefront, &c, result_type, dot_product.result);
            for &[a_position, b_position] in &dot_product.factors {
                sum = read_element(wavefront, &a, a_type, a_position)
                    .mul_add(read_element(wavefront, &b, b_type, b_position), sum);
            }
            if result_type == I32 && !clamps { I32.truncate(sum as i128) } else { result_type.encode_float(sum) }
        };
        let results: Vec<u64> = dot_products.iter().map(compute_element).collect();
        for (dot_product, bits) in dot_products.iter().zip(results) {
            write_element(wavefront, index, result_type, dot_product.result, bits);
        }
    })
}

/// Returns the element types of D, A and B, then M (which equals N), K and the number of independent blocks.
fn find_mfma_shape(name: &str) -> Option<([Type; 3], usize, usize, usize)> {
    let (single, half, bfloat, integer) = ([F32; 3], [F32, F16, F16], [F32, Bf16, Bf16], [I32, I8, I8]);
    Some(match name {
        "f32_4x4x1f32" | "f32_4x4x1_16b_f32" => (single, 4, 1, 16),
        "f32_16x16x1f32" | "f32_16x16x1_4b_f32" => (single, 16, 1, 4),
        "f32_32x32x1f32" | "f32_32x32x1_2b_f32" => (single, 32, 1, 2),
        "f32_16x16x4f32" | "f32_16x16x4_f32" => (single, 16, 4, 1),
        "f32_32x32x2f32" | "f32_32x32x2_f32" => (single, 32, 2, 1),
        "f32_4x4x4f16" | "f32_4x4x4_16b_f16" => (half, 4, 4, 16),
        "f32_16x16x4f16" | "f32_16x16x4_4b_f16" => (half, 16, 4, 4),
        "f32_32x32x4f16" | "f32_32x32x4_2b_f16" => (half, 32, 4, 2),
        "f32_16x16x16f16" | "f32_16x16x16_f16" => (half, 16, 16, 1),
        "f32_32x32x8f16" | "f32_32x32x8_f16" => (half, 32, 8, 1),
        "f32_4x4x4bf16_1k" | "f32_4x4x4_16b_bf16" => (bfloat, 4, 4, 16),
        "f32_16x16x4bf16_1k" | "f32_16x16x4_4b_bf16" => (bfloat, 16, 4, 4),
        "f32_32x32x4bf16_1k" | "f32_32x32x4_2b_bf16" => (bfloat, 32, 4, 2),
        "f32_16x16x16bf16_1k" | "f32_16x16x16_bf16" => (bfloat, 16, 16, 1),
        "f32_32x32x8bf16_1k" | "f32_32x32x8_bf16" => (bfloat, 32, 8, 1),
        "i32_4x4x4i8" | "i32_4x4x4_16b_i8" => (integer, 4, 4, 16),
        "i32_16x16x4i8" | "i32_16x16x4_4b_i8" => (integer, 16, 4, 4),
        "i32_32x32x4i8" | "i32_32x32x4_2b_i8" => (integer, 32, 4, 2),
        "i32_16x16x16i8" => (integer, 16, 16, 1),
        "i32_32x32x8i8" => (integer, 32, 8, 1),
        "i32_16x16x32_i8" => (integer, 16, 32, 1),
        "i32_32x32x16_i8" => (integer, 32, 16, 1),
        "f64_16x16x4f64" | "f64_16x16x4_f64" => ([F64; 3], 16, 4, 1),
        "f32_16x16x32_fp8_fp8" => ([F32, Fp8, Fp8], 16, 32, 1),
        "f32_16x16x32_fp8_bf8" => ([F32, Fp8, Bf8], 16, 32, 1),
        "f32_16x16x32_bf8_fp8" => ([F32, Bf8, Fp8], 16, 32, 1),
        "f32_16x16x32_bf8_bf8" => ([F32, Bf8, Bf8], 16, 32, 1),
        _ => return None,
    })
}

/// Decodes `v_mfma_NAME`, with the manuals' general input and output layouts.
pub fn decode_mfma(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    let (types, size, depth, block_count) = find_mfma_shape(name).ok_or(UNKNOWN_OPCODE)?;
    let depth_per_lane = depth * size * block_count / 64;
    // A lane has `group_height` consecutive rows of D in consecutive registers.
    let group_height = if types[0] == F64 { 1 } else { 4 };
    let blocks_per_register = 64usize.div_ceil(size * size / group_height);
    let groups_per_register = 64 / blocks_per_register / size;
    let register_sets_per_block = size / (group_height * groups_per_register);
    // Each group of 2^CBSZ blocks takes A from its block ABID.
    let [cbsz, abid] = ["cbsz", "abid"].map(|name| instruction.take_integer(name).unwrap_or(0) as usize);
    let mut dot_products = Vec::new();
    for block in 0..block_count {
        let a_block = (block >> cbsz << cbsz) + abid;
        let locate_input = |block: usize, row_or_column, k: usize| Position {
            lane: row_or_column + size * (block + block_count * (k / depth_per_lane)),
            index: k % depth_per_lane,
        };
        for (row, column) in (0..size * size).map(|index| (index / size, index % size)) {
            let group = row / group_height;
            let register_set = group / groups_per_register + register_sets_per_block * (block / blocks_per_register);
            let result = Position {
                lane: column
                    + size * (group % groups_per_register + groups_per_register * (block % blocks_per_register)),
                index: row % group_height + group_height * register_set,
            };
            let factors = (0..depth).map(|k| [locate_input(a_block, row, k), locate_input(block, column, k)]).collect();
            dot_products.push(DotProduct { result, factors });
        }
    }
    create_multiplication(instruction, types, dot_products)
}

/// Decodes `v_wmma_NAME` for 32 lanes. Lanes 0 to 15 compute the even rows from their copy of A and B, and
/// lanes 16 to 31 compute the odd rows from theirs.
pub fn decode_wmma(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    let types = match name {
        "f32_16x16x16_f16" => [F32, F16, F16],
        "f32_16x16x16_bf16" => [F32, Bf16, Bf16],
        "f16_16x16x16_f16" => [F16; 3],
        "bf16_16x16x16_bf16" => [Bf16; 3],
        "i32_16x16x16_iu8" => {
            let [a_type, b_type, _] =
                instruction.take_source_bits("neg_lo", 0).map(|is_signed| if is_signed == 1 { I8 } else { U8 });
            [I32, a_type, b_type]
        }
        _ => return Err(UNKNOWN_OPCODE.into()),
    };
    // A 16-bit result uses the register half that `op_sel` selects.
    let (elements_per_register, half) =
        (32 / types[0].get_width() as usize, instruction.take_source_bits("op_sel", 0)[2] as usize);
    let create_dot_product = |index: usize| {
        let (row, column) = (index / 16, index % 16);
        let first_lane = row % 2 * 16;
        let factors =
            (0..16).map(|k| [row, column].map(|lane| Position { lane: first_lane + lane, index: k })).collect();
        DotProduct {
            result: Position { lane: first_lane + column, index: row / 2 * elements_per_register + half },
            factors,
        }
    };
    create_multiplication(instruction, types, (0..256).map(create_dot_product).collect())
}
