//! The table of the vector ALU's floating-point operations.
//!
//! Computing in `f64` and then narrowing rounds correctly, except for the single-precision fused multiply-add.
//! An instruction that the hardware approximates returns the correctly rounded value.

use std::f64::consts::TAU;

use super::division::fix_quotient;
use super::operation::{FloatFunction, Operation, define_float as define, define_integer};
use crate::number::Type::{self, Bf8, F16, F32, F64, Fp8, I16, I32, Mask, U16, U32, U64};
use crate::number::{create_mask, frexp, ldexp};

pub fn find_operation(name: &str) -> Option<Operation> {
    find_named_operation(name).or_else(|| find_conversion(name)).or_else(|| match Type::split_suffix(name)? {
        (stem, suffix @ (F16 | F32 | F64)) => find_generic_operation(stem, suffix),
        _ => None,
    })
}

/// Returns `cvt_RESULT_SOURCE`.
fn find_conversion(name: &str) -> Option<Operation> {
    let (result, source) = name.strip_prefix("cvt_")?.split_once('_')?;
    define(Type::parse(result)?, &[Type::parse(source)?], |a, _, _| a)
}

fn find_generic_operation(stem: &str, suffix: Type) -> Option<Operation> {
    let unary = |function| define(suffix, &[suffix], function);
    let binary = |function| define(suffix, &[suffix; 2], function);
    let ternary = |function| define(suffix, &[suffix; 3], function);
    let transcendental = |function| Some(Operation { always_flushes: true, ..unary(function)? });
    let exponent_type = if suffix == F16 { I16 } else { I32 };
    match (stem, suffix) {
        ("add", _) => binary(|a, b, _| a + b),
        ("sub", _) => binary(|a, b, _| a - b),
        ("subrev", _) => binary(|a, b, _| b - a),
        ("mul", _) => binary(|a, b, _| a * b),
        ("mul_legacy" | "mul_dx9_zero", F32) => binary(|a, b, _| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        ("fma" | "fmac" | "fmaak" | "fmamk", F32) => ternary(multiply_add_single),
        ("fma" | "fmac" | "fmaak" | "fmamk" | "fma_legacy", _) => ternary(f64::mul_add),
        ("mad" | "mac" | "madak" | "madmk", F32) => {
            let multiply_then_add = |a, b, c| F32.decode_float(F32.flush_denormal(F32.encode_float(a * b))) + c;
            Some(Operation { always_flushes: true, ..ternary(multiply_then_add)? })
        }
        ("div_fixup", F16 | F32) | ("div_fixup_legacy", F16) => ternary(|a, b, c| fix_quotient(a, b, c, F32)),
        ("div_fixup", F64) => ternary(|a, b, c| fix_quotient(a, b, c, F64)),

        ("min", _) => binary(|a, b, _| get_minimum(a, b)),
        ("max", _) => binary(|a, b, _| get_maximum(a, b)),
        ("min3", _) => ternary(|a, b, c| get_minimum(get_minimum(a, b), c)),
        ("max3", _) => ternary(|a, b, c| get_maximum(get_maximum(a, b), c)),
        ("minmax", _) => ternary(|a, b, c| get_maximum(get_minimum(a, b), c)),
        ("maxmin", _) => ternary(|a, b, c| get_minimum(get_maximum(a, b), c)),
        ("med3", _) => ternary(get_median),

        ("trunc", _) => unary(|a, _, _| a.trunc()),
        ("floor", _) => unary(|a, _, _| a.floor()),
        ("ceil", _) => unary(|a, _, _| a.ceil()),
        ("rndne", _) => unary(|a, _, _| a.round_ties_even()),
        ("fract", F16) => unary(|a, _, _| get_fraction(a, F16)),
        ("fract", F32) => unary(|a, _, _| get_fraction(a, F32)),
        ("fract", F64) => unary(|a, _, _| get_fraction(a, F64)),
        ("ldexp", _) => define(suffix, &[suffix, exponent_type], |a, b, _| ldexp(a, b as i32)),
        ("frexp_mant", _) => unary(|a, _, _| frexp(a, &mut 0)),
        ("frexp_exp_i16" | "frexp_exp_i32", _) => define(exponent_type, &[suffix], |a, _, _| {
            let mut exponent = 0;
            frexp(a, &mut exponent);
            if a.is_finite() { exponent.into() } else { 0.0 }
        }),

        ("rcp" | "rcp_iflag", _) => transcendental(|a, _, _| 1.0 / a),
        ("sqrt", _) => transcendental(|a, _, _| a.sqrt()),
        ("rsq", _) => transcendental(|a, _, _| 1.0 / a.sqrt()),
        ("exp", _) => transcendental(|a, _, _| a.exp2()),
        ("log", _) => transcendental(|a, _, _| a.log2()),
        ("sin", _) => unary(|a, _, _| (a % 1.0 * TAU).sin()),
        ("cos", _) => unary(|a, _, _| (a % 1.0 * TAU).cos()),

        ("cmp_class", F16) => define_integer(Mask, &[F16, U16], |a, classes, _| classes >> classify(a, F16) & 1),
        ("cmp_class", F32) => define_integer(Mask, &[F32, U32], |a, classes, _| classes >> classify(a, F32) & 1),
        ("cmp_class", F64) => define_integer(Mask, &[F64, U32], |a, classes, _| classes >> classify(a, F64) & 1),
        _ if let Some(predicate) = stem.strip_prefix("cmp_") => define(Mask, &[suffix; 2], find_comparison(predicate)?),
        _ => None,
    }
}

fn find_named_operation(name: &str) -> Option<Operation> {
    match name {
        "cvt_flr_i32_f32" | "cvt_floor_i32_f32" => define(I32, &[F32], |a, _, _| a.floor()),
        "cvt_rpi_i32_f32" | "cvt_nearest_i32_f32" => define(I32, &[F32], |a, _, _| (a + 0.5).floor()),
        "cvt_f32_ubyte0" => define(F32, &[U32], |a, _, _| (a as u32).to_le_bytes()[0].into()),
        "cvt_f32_ubyte1" => define(F32, &[U32], |a, _, _| (a as u32).to_le_bytes()[1].into()),
        "cvt_f32_ubyte2" => define(F32, &[U32], |a, _, _| (a as u32).to_le_bytes()[2].into()),
        "cvt_f32_ubyte3" => define(F32, &[U32], |a, _, _| (a as u32).to_le_bytes()[3].into()),
        "pack_b32_f16" => define_integer(U32, &[F16; 2], |a, b, _| a | b << 16),
        "cvt_pkrtz_f16_f32" | "cvt_pk_rtz_f16_f32" => {
            define_integer(U32, &[F32; 2], |a, b, _| truncate_to_half(a) | truncate_to_half(b) << 16)
        }
        "cvt_pk_fp8_f32" => define_integer(U16, &[F32; 2], |a, b, _| convert_pair([a, b], F32, Fp8)),
        "cvt_pk_bf8_f32" => define_integer(U16, &[F32; 2], |a, b, _| convert_pair([a, b], F32, Bf8)),
        "cvt_pk_f32_fp8" => define_integer(U64, &[U16], |a, _, _| convert_pair([a, a >> 8], Fp8, F32)),
        "cvt_pk_f32_bf8" => define_integer(U64, &[U16], |a, _, _| convert_pair([a, a >> 8], Bf8, F32)),
        "dot2_f32_f16" | "dot2c_f32_f16" | "dot2acc_f32_f16" => define(F32, &[U32, U32, F32], |a, b, c| {
            let multiply = |offset: u32| F16.decode_float(a as u64 >> offset) * F16.decode_float(b as u64 >> offset);
            multiply(0) + multiply(16) + c
        }),
        _ => None,
    }
}

fn find_comparison(predicate: &str) -> Option<FloatFunction> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    Some(match predicate {
        "eq" => |a, b, _| (a == b).into(),
        "lt" => |a, b, _| (a < b).into(),
        "le" => |a, b, _| (a <= b).into(),
        "gt" => |a, b, _| (a > b).into(),
        "ge" => |a, b, _| (a >= b).into(),
        "lg" => |a, b, _| matches!(a.partial_cmp(&b), Some(Less | Greater)).into(),
        "o" => |a, b, _| a.partial_cmp(&b).is_some().into(),
        "u" => |a, b, _| a.partial_cmp(&b).is_none().into(),
        "neq" => |a, b, _| (a != b).into(),
        "nlt" => |a, b, _| (a.partial_cmp(&b) != Some(Less)).into(),
        "nle" => |a, b, _| matches!(a.partial_cmp(&b), None | Some(Greater)).into(),
        "ngt" => |a, b, _| (a.partial_cmp(&b) != Some(Greater)).into(),
        "nge" => |a, b, _| matches!(a.partial_cmp(&b), None | Some(Less)).into(),
        "nlg" => |a, b, _| matches!(a.partial_cmp(&b), None | Some(Equal)).into(),
        _ => return None,
    })
}

pub fn multiply_add_single(a: f64, b: f64, c: f64) -> f64 {
    (a as f32).mul_add(b as f32, c as f32).into()
}

/// As in IEEE mode: a signaling NaN gives a quiet NaN, a quiet NaN is ignored, and -0 is less than +0.
pub fn get_maximum(a: f64, b: f64) -> f64 {
    const QUIET_BIT: u64 = 1 << 51;
    match [a, b].into_iter().find(|value| value.is_nan() && value.to_bits() & QUIET_BIT == 0) {
        Some(signaling) => f64::from_bits(signaling.to_bits() | QUIET_BIT),
        None if a.is_nan() => b,
        None if b.is_nan() => a,
        None => std::cmp::max_by(a, b, f64::total_cmp),
    }
}

pub fn get_minimum(a: f64, b: f64) -> f64 {
    -get_maximum(-a, -b)
}

fn get_median(a: f64, b: f64, c: f64) -> f64 {
    match get_maximum(get_maximum(a, b), c) {
        _ if a.is_nan() || b.is_nan() || c.is_nan() => get_minimum(get_minimum(a, b), c),
        maximum if maximum == a => get_maximum(b, c),
        maximum if maximum == b => get_maximum(a, c),
        _ => get_maximum(a, b),
    }
}

/// The result is at most the largest value of `value_type` below 1.
fn get_fraction(value: f64, value_type: Type) -> f64 {
    (value - value.floor()).clamp(0.0, value_type.decode_float(value_type.encode_float(1.0) - 1))
}

/// Returns the index of the value's class in the mask of `v_cmp_class`.
fn classify(bits: i128, value_type: Type) -> u32 {
    let value = value_type.decode_float(bits as u64);
    let rank = match value.abs() {
        _ if value.is_nan() => return (bits >> (value_type.get_float_format().0 - 1)) as u32 & 1,
        0.0 => 0,
        magnitude if magnitude < value_type.get_minimum_normal() => 1,
        f64::INFINITY => 3,
        _ => 2,
    };
    if value.is_sign_negative() { 5 - rank } else { 6 + rank }
}

fn truncate_to_half(bits: i128) -> i128 {
    let value = F32.decode_float(bits as u64);
    let nearest = F16.encode_float(value);
    (nearest - u64::from(F16.decode_float(nearest).abs() > value.abs())).into()
}

fn convert_pair(pair: [i128; 2], source: Type, result: Type) -> i128 {
    let [low, high] =
        pair.map(|bits| result.encode_float(source.decode_float(bits as u64 & create_mask(source.get_width()))));
    (low | high << result.get_width()).into()
}
