//! A vector ALU operation as a function of one lane's sources, independent of its encoding.

use crate::number::Type;
use crate::wavefront::{LaneValues, iterate_lanes};

pub type IntegerFunction = fn(i128, i128, i128) -> i128;
pub type FloatFunction = fn(f64, f64, f64) -> f64;

#[derive(Clone, Copy)]
pub enum Function {
    /// Receives a floating-point source as its bit pattern.
    Integer(IntegerFunction),
    /// Receives an integer source as its value.
    Float(FloatFunction),
}

pub struct Operation {
    pub result_type: Type,
    pub source_types: Vec<Type>,
    pub function: Function,
    /// Whether single-precision denormals are flushed in every mode.
    pub always_flushes: bool,
    /// The `clamp` modifier: a float is limited to [0, 1], and an integer saturates.
    pub clamps: bool,
    /// The `mul` and `div` output modifiers.
    pub scale: f64,
}

pub fn define_integer(result_type: Type, source_types: &[Type], function: IntegerFunction) -> Option<Operation> {
    Some(Operation::new(result_type, source_types, Function::Integer(function)))
}

pub fn define_float(result_type: Type, source_types: &[Type], function: FloatFunction) -> Option<Operation> {
    Some(Operation::new(result_type, source_types, Function::Float(function)))
}

impl Operation {
    fn new(result_type: Type, source_types: &[Type], function: Function) -> Self {
        Self {
            result_type,
            source_types: source_types.to_vec(),
            function,
            always_flushes: false,
            clamps: false,
            scale: 1.0,
        }
    }

    /// Returns the results of the lanes in `mask`, and a mask of their carries. `mode` is the MODE register.
    pub fn evaluate(&self, sources: &[LaneValues; 3], mask: u64, mode: u32) -> (LaneValues, u64) {
        let types: [Type; 3] = std::array::from_fn(|index| self.source_types.get(index).copied().unwrap_or(Type::F64));
        let (mut results, mut carries, result_type) = ([0; 64], 0, self.result_type);
        match self.function {
            Function::Integer(function) => {
                for lane in iterate_lanes(mask) {
                    let decode = |index: usize| types[index].decode_integer(sources[index][lane]);
                    let result = function(decode(0), decode(1), decode(2));
                    carries |= ((result >> result_type.get_width()) as u64 & 1) << lane;
                    results[lane] =
                        result_type.truncate(if self.clamps { result_type.saturate(result) } else { result });
                }
            }
            Function::Float(function) => {
                let flushes = self.always_flushes || mode >> 4 & 3 == 0;
                let flush = |value_type: Type, bits| {
                    if flushes && value_type == Type::F32 { value_type.flush_denormal(bits) } else { bits }
                };
                for lane in iterate_lanes(mask) {
                    let decode = |index: usize| types[index].decode_float(flush(types[index], sources[index][lane]));
                    let mut result = function(decode(0), decode(1), decode(2)) * self.scale;
                    if self.clamps && result_type.is_float() {
                        result = if result > 0.0 { result.min(1.0) } else { 0.0 };
                    }
                    results[lane] = flush(result_type, result_type.encode_float(result));
                }
            }
        }
        (results, carries)
    }
}
