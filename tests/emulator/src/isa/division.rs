//! The instructions from which the compiler builds a correctly rounded division.

use super::{Executor, create_executor};
use crate::Result;
use crate::instruction::Instruction;
use crate::number::{Type, ldexp};
use crate::wavefront::{VCC, iterate_lanes};

/// Returns the exponent by which `v_div_scale` scales.
fn get_scale_exponent(value_type: Type) -> i32 {
    2 * value_type.get_width() as i32
}

fn get_biased_exponent(value: f64, value_type: Type) -> i32 {
    (value_type.encode_float(value.abs()) >> value_type.get_float_format().0) as i32
}

/// Returns the exponent by which to scale `value`, and whether the quotient needs scaling afterwards.
fn select_scale(value: f64, denominator: f64, numerator: f64, value_type: Type) -> (i32, bool) {
    let exponent = get_scale_exponent(value_type);
    let (overflow_distance, tiny_exponent) = if value_type == Type::F32 { (96, 23) } else { (768, 53) };
    let is_denormal = |value: f64| value.abs() < value_type.get_minimum_normal();
    let scale_only = |operand, exponent| (if value == operand { exponent } else { 0 }, true);
    let numerator_exponent = get_biased_exponent(numerator, value_type);
    match (is_denormal(1.0 / denominator), is_denormal(numerator / denominator)) {
        _ if numerator_exponent - get_biased_exponent(denominator, value_type) >= overflow_distance => {
            scale_only(denominator, exponent)
        }
        _ if is_denormal(denominator) => (exponent, false),
        // The manuals scale up here, which would overflow the denominator.
        (true, true) => scale_only(denominator, -exponent),
        (true, false) => (-exponent, false),
        (false, true) => scale_only(numerator, exponent),
        (false, false) => (if numerator_exponent <= tiny_exponent { exponent } else { 0 }, false),
    }
}

/// Decodes `v_div_scale`.
pub fn decode_scale(instruction: &Instruction, value_type: Type) -> Result<Executor> {
    let [destination, flag_destination, sources @ ..] = instruction.get_operands::<5>()?;
    create_executor(move |wavefront| {
        let sources = sources.map(|source| wavefront.read_vector(&source, value_type));
        let (mask, mut results, mut flags) = (wavefront.get_active_lanes(), [0; 64], 0);
        for lane in iterate_lanes(mask) {
            let [value, denominator, numerator] =
                sources.each_ref().map(|source| value_type.decode_float(source[lane]));
            let (result, needs_scaling) = if numerator == 0.0 || denominator == 0.0 {
                (f64::NAN, false)
            } else {
                let (exponent, needs_scaling) = select_scale(value, denominator, numerator, value_type);
                (ldexp(value, exponent), needs_scaling)
            };
            results[lane] = value_type.encode_float(result);
            flags |= u64::from(needs_scaling) << lane;
        }
        wavefront.write_vector(&destination, &results, mask);
        wavefront.write_scalar(&flag_destination, flags);
    })
}

/// Returns `(a * b + c) * 2^exponent`, rounded once. `c` is the approximate quotient and `a * b` its correction.
fn multiply_add_scaled(a: f64, b: f64, c: f64, exponent: i32, value_type: Type) -> u64 {
    let sum = a.mul_add(b, c);
    // `sum` is rounded again if the result is single precision or denormal. Where that could be a tie, `sum` moves
    // one unit toward the exact value.
    let may_be_tie = if value_type == Type::F32 {
        sum.to_bits() & 1 == 0
    } else {
        exponent < 0 && (sum - ldexp(ldexp(sum, exponent), -exponent)).abs() == ldexp(1.0, -1075 - exponent)
    };
    let adjusted_sum = match a.mul_add(b, c - sum) {
        error if may_be_tie && error > 0.0 => sum.next_up(),
        error if may_be_tie && error < 0.0 => sum.next_down(),
        _ => sum,
    };
    value_type.encode_float(ldexp(adjusted_sum, exponent))
}

/// Decodes `v_div_fmas`. The manuals give one factor; this undoes the scaling of `v_div_scale` in either direction.
pub fn decode_scaled_multiply_add(instruction: &Instruction, value_type: Type) -> Result<Executor> {
    let [destination, sources @ ..] = instruction.get_operands::<4>()?;
    create_executor(move |wavefront| {
        let sources = sources.map(|source| wavefront.read_vector(&source, value_type));
        let (mask, flags, mut results) = (wavefront.get_active_lanes(), wavefront.read_mask(VCC), [0; 64]);
        for lane in iterate_lanes(mask) {
            let [a, b, c] = sources.each_ref().map(|source| value_type.decode_float(source[lane]));
            let direction = if c.abs() >= 2.0 { 1 } else { -1 };
            let exponent = (flags >> lane & 1) as i32 * direction * get_scale_exponent(value_type);
            results[lane] = multiply_add_scaled(a, b, c, exponent, value_type);
        }
        wavefront.write_vector(&destination, &results, mask);
    })
}

/// Computes `v_div_fixup`.
pub fn fix_quotient(quotient: f64, denominator: f64, numerator: f64, value_type: Type) -> f64 {
    let underflow_distance = if value_type == Type::F32 { -150 } else { -1075 };
    let sign = denominator.signum() * numerator.signum();
    if [denominator, numerator].iter().any(|&operand| operand == 0.0 || !operand.is_finite()) {
        numerator / denominator
    } else if get_biased_exponent(numerator, value_type) - get_biased_exponent(denominator, value_type)
        < underflow_distance
    {
        sign * 0.0
    } else if quotient.is_nan() {
        // An intermediate value overflowed.
        sign * f64::INFINITY
    } else {
        quotient.copysign(sign)
    }
}
