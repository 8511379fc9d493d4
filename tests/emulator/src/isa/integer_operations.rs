//! The table of the vector ALU's integer and bitwise operations.

use super::operation::{IntegerFunction, Operation, define_integer as define};
use crate::number::Type::{self, I16, I32, I64, Mask, U16, U32, U64};

/// `name` has no `v_` prefix, and no `nc_`, by which RDNA marks the forms without a carry.
pub fn find_operation(name: &str) -> Option<Operation> {
    find_named_operation(name).or_else(|| {
        let (stem, suffix) = Type::split_suffix(name)?;
        if suffix.is_float() { None } else { find_generic_operation(stem, suffix) }
    })
}

fn find_generic_operation(stem: &str, suffix: Type) -> Option<Operation> {
    let unary = |function| define(suffix, &[suffix], function);
    let binary = |function| define(suffix, &[suffix; 2], function);
    let ternary = |function| define(suffix, &[suffix; 3], function);
    // The shift count is the first source.
    let shift = |function| define(suffix, &[if suffix.get_width() == 16 { U16 } else { U32 }, suffix], function);
    match (stem, suffix.get_width()) {
        ("mov" | "accvgpr_mov" | "accvgpr_read" | "accvgpr_write", _) => unary(|a, _, _| a),
        ("cndmask", _) => define(suffix, &[suffix, suffix, Mask], |a, b, condition| if condition != 0 { b } else { a }),
        ("not", _) => unary(|a, _, _| !a),
        ("and", _) => binary(|a, b, _| a & b),
        ("or", _) => binary(|a, b, _| a | b),
        ("xor", _) => binary(|a, b, _| a ^ b),
        ("xnor", _) => binary(|a, b, _| !(a ^ b)),
        ("or3", _) => ternary(|a, b, c| a | b | c),
        ("xor3", _) => ternary(|a, b, c| a ^ b ^ c),
        ("and_or", _) => ternary(|a, b, c| a & b | c),
        ("bfi", _) => ternary(|a, b, c| a & b | !a & c),

        ("add" | "add_co", _) => binary(|a, b, _| a + b),
        ("sub" | "sub_co", _) => binary(|a, b, _| a - b),
        ("subrev" | "subrev_co", _) => binary(|a, b, _| b - a),
        ("addc_co" | "add_co_ci", 32) => define(U32, &[U32, U32, Mask], |a, b, carry| a + b + carry),
        ("subb_co" | "sub_co_ci", 32) => define(U32, &[U32, U32, Mask], |a, b, borrow| a - b - borrow),
        ("subbrev_co" | "subrev_co_ci", 32) => define(U32, &[U32, U32, Mask], |a, b, borrow| b - a - borrow),
        ("add3", _) => ternary(|a, b, c| a + b + c),
        ("xad", _) => ternary(|a, b, c| (a ^ b) + c),
        ("mul_lo", _) => binary(|a, b, _| a * b),
        ("mul_hi", 32) => binary(|a, b, _| (a * b) >> 32),
        ("mad" | "mad_legacy", 16) => ternary(|a, b, c| a * b + c),

        ("min", _) => binary(|a, b, _| a.min(b)),
        ("max", _) => binary(|a, b, _| a.max(b)),
        ("min3", _) => ternary(|a, b, c| a.min(b).min(c)),
        ("max3", _) => ternary(|a, b, c| a.max(b).max(c)),
        ("med3", _) => ternary(|a, b, c| c.clamp(a.min(b), a.max(b))),
        ("minmax", _) => ternary(|a, b, c| a.min(b).max(c)),
        ("maxmin", _) => ternary(|a, b, c| a.max(b).min(c)),

        ("lshlrev", 16) => shift(|a, b, _| b << (a & 15)),
        ("lshlrev", 32) => shift(|a, b, _| b << (a & 31)),
        ("lshlrev", 64) => shift(|a, b, _| b << (a & 63)),
        ("lshrrev" | "ashrrev", 16) => shift(|a, b, _| b >> (a & 15)),
        ("lshrrev" | "ashrrev", 32) => shift(|a, b, _| b >> (a & 31)),
        ("lshrrev" | "ashrrev", 64) => shift(|a, b, _| b >> (a & 63)),
        _ if let Some(predicate) = stem.strip_prefix("cmp_") => define(Mask, &[suffix; 2], find_comparison(predicate)?),
        _ => None,
    }
}

fn find_named_operation(name: &str) -> Option<Operation> {
    let unary = |function| define(U32, &[U32], function);
    let binary = |function| define(U32, &[U32; 2], function);
    let ternary = |function| define(U32, &[U32; 3], function);
    let dot_product = |function| define(I32, &[U32, U32, I32], function);
    match name {
        "lshl_add_u32" => ternary(|a, b, c| (a << (b & 31)) + c),
        "add_lshl_u32" => ternary(|a, b, c| (a + b) << (c & 31)),
        "lshl_or_b32" => ternary(|a, b, c| a << (b & 31) | c),
        "lshl_add_u64" => define(U64, &[U64, U32, U64], |a, b, c| (a << (b & 7)) + c),

        "mul_u32_u24" => binary(|a, b, _| multiply_24_bits(a, b, false)),
        "mul_hi_u32_u24" => binary(|a, b, _| multiply_24_bits(a, b, false) >> 32),
        "mad_u32_u24" => ternary(|a, b, c| multiply_24_bits(a, b, false) + c),
        "mul_i32_i24" => define(I32, &[I32; 2], |a, b, _| multiply_24_bits(a, b, true)),
        "mul_hi_i32_i24" => define(I32, &[I32; 2], |a, b, _| multiply_24_bits(a, b, true) >> 32),
        "mad_i32_i24" => define(I32, &[I32; 3], |a, b, c| multiply_24_bits(a, b, true) + c),
        "mad_u32_u16" => define(U32, &[U16, U16, U32], |a, b, c| a * b + c),
        "mad_i32_i16" => define(I32, &[I16, I16, I32], |a, b, c| a * b + c),
        "mad_u64_u32" => define(U64, &[U32, U32, U64], |a, b, c| a * b + c),
        "mad_i64_i32" => define(I64, &[I32, I32, I64], |a, b, c| a * b + c),

        "bfe_u32" => ternary(|a, b, c| extract_bits(a, b & 31, c & 31, false)),
        "bfe_i32" => define(I32, &[I32, U32, U32], |a, b, c| extract_bits(a, b & 31, c & 31, true)),
        "bfm_b32" => binary(|a, b, _| ((1 << (a & 31)) - 1) << (b & 31)),
        "bfrev_b32" => unary(|a, _, _| (a as u32).reverse_bits().into()),
        "alignbit_b32" => ternary(|a, b, c| (a << 32 | b) >> (c & 31)),
        "alignbyte_b32" => ternary(|a, b, c| (a << 32 | b) >> (8 * (c & 3))),
        "perm_b32" => {
            ternary(|a, b, c| (0..4).map(|index| select_byte(a << 32 | b, c >> (8 * index) & 255) << (8 * index)).sum())
        }
        "bcnt_u32_b32" => binary(|a, b, _| i128::from(a.count_ones()) + b),
        "ffbh_u32" | "clz_i32_u32" => unary(|a, _, _| count_leading_zeros(a, 32)),
        "ffbl_b32" | "ctz_i32_b32" => unary(|a, _, _| count_trailing_zeros(a)),
        "ffbh_i32" | "cls_i32" => define(I32, &[I32], |a, _, _| count_leading_sign_bits(a, 32)),
        "mbcnt_lo_u32_b32" => ternary(|a, b, lane| i128::from((a & ((1 << lane) - 1)).count_ones()) + b),
        "mbcnt_hi_u32_b32" => ternary(|a, b, lane| i128::from((a << 32 & ((1 << lane) - 1)).count_ones()) + b),

        "cvt_i32_i16" => define(I32, &[I16], |a, _, _| a),
        "cvt_u32_u16" => define(U32, &[U16], |a, _, _| a),
        "cvt_pk_i16_i32" => define(U32, &[I32; 2], |a, b, _| I16.saturate(a) & 0xffff | I16.saturate(b) << 16),
        "cvt_pk_u16_u32" => binary(|a, b, _| U16.saturate(a) | U16.saturate(b) << 16),
        "sat_pk_u8_i16" => define(U16, &[U32], |a, _, _| {
            extract_bits(a, 0, 16, true).clamp(0, 255) | extract_bits(a, 16, 16, true).clamp(0, 255) << 8
        }),

        "lerp_u8" => ternary(|a, b, c| {
            let average = |offset: i128| ((a >> offset & 255) + (b >> offset & 255) + (c >> offset & 1)) >> 1 << offset;
            [0, 8, 16, 24].map(average).iter().sum()
        }),
        "sad_u8" => ternary(|a, b, c| sum_absolute_differences(a, b, 8) + c),
        "sad_u16" => ternary(|a, b, c| sum_absolute_differences(a, b, 16) + c),
        "sad_u32" => ternary(|a, b, c| sum_absolute_differences(a, b, 32) + c),
        "dot2_u32_u16" => ternary(|a, b, c| sum_products(a, b, 16, [false; 2]) + c),
        "dot4_u32_u8" => ternary(|a, b, c| sum_products(a, b, 8, [false; 2]) + c),
        "dot8_u32_u4" => ternary(|a, b, c| sum_products(a, b, 4, [false; 2]) + c),
        "dot2_i32_i16" | "dot2c_i32_i16" => dot_product(|a, b, c| sum_products(a, b, 16, [true; 2]) + c),
        "dot4_i32_i8" | "dot4c_i32_i8" => dot_product(|a, b, c| sum_products(a, b, 8, [true; 2]) + c),
        "dot8_i32_i4" | "dot8c_i32_i4" => dot_product(|a, b, c| sum_products(a, b, 4, [true; 2]) + c),
        _ => None,
    }
}

/// Returns `v_dot4_i32_iu8`, whose `neg_lo` modifier marks the signed sources.
pub fn find_mixed_dot_product(signed_sources: [u32; 3]) -> Option<Operation> {
    let function: IntegerFunction = match signed_sources {
        [0, 0, 0] => |a, b, c| sum_products(a, b, 8, [false, false]) + c,
        [0, 1, 0] => |a, b, c| sum_products(a, b, 8, [false, true]) + c,
        [1, 0, 0] => |a, b, c| sum_products(a, b, 8, [true, false]) + c,
        [1, 1, 0] => |a, b, c| sum_products(a, b, 8, [true, true]) + c,
        _ => return None,
    };
    define(I32, &[U32, U32, I32], function)
}

pub fn find_comparison(predicate: &str) -> Option<IntegerFunction> {
    Some(match predicate {
        "eq" => |a, b, _| (a == b).into(),
        "ne" | "lg" => |a, b, _| (a != b).into(),
        "lt" => |a, b, _| (a < b).into(),
        "le" => |a, b, _| (a <= b).into(),
        "gt" => |a, b, _| (a > b).into(),
        "ge" => |a, b, _| (a >= b).into(),
        _ => return None,
    })
}

pub fn extract_bits(value: i128, offset: i128, width: i128, is_signed: bool) -> i128 {
    match width {
        0 => 0,
        _ if is_signed => value >> offset << (128 - width) >> (128 - width),
        _ => value >> offset & !(-1 << width),
    }
}

/// Like the other counts, returns -1 if there is no bit to find.
pub fn count_leading_zeros(value: i128, width: i128) -> i128 {
    value.checked_ilog2().map_or(-1, |index| width - 1 - i128::from(index))
}

pub fn count_leading_sign_bits(value: i128, width: i128) -> i128 {
    count_leading_zeros(if value < 0 { !value } else { value }, width)
}

pub fn count_trailing_zeros(value: i128) -> i128 {
    if value == 0 { -1 } else { value.trailing_zeros().into() }
}

fn multiply_24_bits(a: i128, b: i128, is_signed: bool) -> i128 {
    extract_bits(a, 0, 24, is_signed) * extract_bits(b, 0, 24, is_signed)
}

fn select_byte(bytes: i128, selector: i128) -> i128 {
    match selector {
        0..8 => bytes >> (8 * selector) & 255,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) * 255,
        12 => 0,
        _ => 255,
    }
}

/// Returns the corresponding elements of two 32-bit vectors.
fn zip_elements(a: i128, b: i128, width: i128, is_signed: [bool; 2]) -> impl Iterator<Item = (i128, i128)> {
    let offsets = (0..32).step_by(width as usize);
    offsets
        .map(move |offset| (extract_bits(a, offset, width, is_signed[0]), extract_bits(b, offset, width, is_signed[1])))
}

fn sum_absolute_differences(a: i128, b: i128, width: i128) -> i128 {
    zip_elements(a, b, width, [false; 2]).map(|(a, b)| (a - b).abs()).sum()
}

fn sum_products(a: i128, b: i128, width: i128, is_signed: [bool; 2]) -> i128 {
    zip_elements(a, b, width, is_signed).map(|(a, b)| a * b).sum()
}
