//! Operand types, and conversions between their bit patterns and exact values.
//!
//! Instructions compute on `i128` or `f64`, which represent every operand exactly, and narrow the result once.

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    /// One bit for each lane, in scalar registers.
    Mask,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    /// E4M3 as gfx942 defines it: no infinity, no negative zero, and `0x80` is NaN.
    Fp8,
    /// E5M2, with the special values of `Fp8`.
    Bf8,
    F16,
    Bf16,
    F32,
    F64,
}

const F64_FRACTION_BITS: u32 = 52;

unsafe extern "C" {
    pub safe fn ldexp(value: f64, exponent: i32) -> f64;
    pub safe fn frexp(value: f64, exponent: &mut i32) -> f64;
}

/// Returns a value whose low `count` bits are set.
pub fn create_mask(count: u32) -> u64 {
    ((1u128 << count) - 1) as u64
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

fn get_power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << F64_FRACTION_BITS)
}

impl Type {
    /// Parses the type suffix of a mnemonic.
    pub fn parse(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "u8" | "b8" => Self::U8,
            "i8" => Self::I8,
            "u16" | "b16" => Self::U16,
            "i16" => Self::I16,
            "u32" | "b32" => Self::U32,
            "i32" => Self::I32,
            "u64" | "b64" => Self::U64,
            "i64" => Self::I64,
            "fp8" => Self::Fp8,
            "bf8" => Self::Bf8,
            "f16" => Self::F16,
            "bf16" => Self::Bf16,
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ => return None,
        })
    }

    /// Splits `add_f32` into `add` and `F32`.
    pub fn split_suffix(name: &str) -> Option<(&str, Self)> {
        let (stem, suffix) = name.rsplit_once('_')?;
        Some((stem, Self::parse(suffix)?))
    }

    pub fn get_width(self) -> u32 {
        match self {
            Self::Mask => 1,
            Self::U8 | Self::I8 | Self::Fp8 | Self::Bf8 => 8,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Fp8 | Self::Bf8 | Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Returns the number of fraction bits and the exponent bias of a floating-point type.
    pub fn get_float_format(self) -> (u32, i32) {
        match self {
            Self::Fp8 => (3, 8),
            Self::Bf8 => (2, 16),
            Self::F16 => (10, 15),
            Self::Bf16 => (7, 127),
            Self::F32 => (23, 127),
            _ => (F64_FRACTION_BITS, 1023),
        }
    }

    pub fn get_minimum_normal(self) -> f64 {
        get_power_of_two(1 - self.get_float_format().1)
    }

    pub fn truncate(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.get_width())
    }

    pub fn saturate(self, value: i128) -> i128 {
        let minimum = if self.is_signed_integer() { -1 << (self.get_width() - 1) } else { 0 };
        value.clamp(minimum, minimum + i128::from(create_mask(self.get_width())))
    }

    /// Returns the value of an integer, or the bit pattern of a float.
    #[inline]
    pub fn decode_integer(self, bits: u64) -> i128 {
        if self.is_signed_integer() {
            sign_extend(bits, self.get_width()).into()
        } else {
            self.truncate(bits.into()).into()
        }
    }

    /// A signaling NaN stays signaling.
    #[inline]
    pub fn decode_float(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 if !f32::from_bits(bits as u32).is_nan() => f32::from_bits(bits as u32).into(),
            _ if self.is_float() => self.decode_narrow_float(self.truncate(bits.into())),
            _ => self.decode_integer(bits) as i64 as f64,
        }
    }

    /// Rounds to the nearest float, or toward zero to a saturated integer. NaN becomes the integer 0.
    #[inline]
    pub fn encode_float(self, value: f64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::F32 => (value as f32).to_bits().into(),
            _ if self.is_float() => self.encode_narrow_float(value),
            _ => self.truncate(self.saturate((value as i64).into())),
        }
    }

    /// Replaces a denormal with a zero of the same sign.
    pub fn flush_denormal(self, bits: u64) -> u64 {
        let sign_bit = 1 << (self.get_width() - 1);
        if (bits & (sign_bit - 1)) >> self.get_float_format().0 == 0 { bits & sign_bit } else { bits }
    }

    fn decode_narrow_float(self, bits: u64) -> f64 {
        let (width, (fraction_bits, bias)) = (self.get_width(), self.get_float_format());
        let (sign, fraction) = (bits >> (width - 1) << 63, bits & create_mask(fraction_bits));
        let exponent = (bits & create_mask(width - 1)) >> fraction_bits;
        if width == 8 && bits == 0x80 {
            return f64::NAN;
        }
        if width > 8 && exponent == create_mask(width - 1 - fraction_bits) {
            return f64::from_bits(sign | f64::INFINITY.to_bits() | fraction << (F64_FRACTION_BITS - fraction_bits));
        }
        let significand = fraction | u64::from(exponent != 0) << fraction_bits;
        let magnitude = significand as f64 * get_power_of_two(exponent.max(1) as i32 - bias - fraction_bits as i32);
        f64::from_bits(sign | magnitude.to_bits())
    }

    fn encode_narrow_float(self, value: f64) -> u64 {
        let (width, (fraction_bits, bias)) = (self.get_width(), self.get_float_format());
        let sign = value.to_bits() >> 63 << (width - 1);
        let infinity = create_mask(width - 1) & !create_mask(fraction_bits);
        let magnitude = if value.is_finite() {
            let exponent = ((value.abs().to_bits() >> F64_FRACTION_BITS) as i32 - 1023).max(1 - bias);
            let significand = (value.abs() * get_power_of_two(fraction_bits as i32 - exponent)).round_ties_even();
            (((exponent + bias - 1) as u64) << fraction_bits) + significand as u64
        } else {
            u64::MAX
        };
        match (width, magnitude) {
            (8, 0) => 0,
            (8, 0x80..) => 0x80,
            (8, _) => sign | magnitude,
            _ if value.is_nan() => {
                let payload = value.to_bits() >> (F64_FRACTION_BITS - fraction_bits) & create_mask(fraction_bits);
                sign | infinity | 1 << (fraction_bits - 1) | payload
            }
            _ => sign | magnitude.min(infinity),
        }
    }
}
