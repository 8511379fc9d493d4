//! Parses the disassembler's text into a mnemonic, operands and modifiers.

use std::collections::BTreeMap;

use crate::Result;
use crate::memory::{LOCAL_APERTURE, PRIVATE_APERTURE};
use crate::wavefront::{ACCUMULATION_REGISTERS, EXEC, FLAT_SCRATCH, M0, VCC};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Location {
    /// `off` or `null`: reads as zero and discards a write.
    #[default]
    Null,
    Vector {
        index: usize,
        count: usize,
    },
    Scalar {
        index: usize,
        count: usize,
    },
    /// An inline constant, which is sign-extended to the operand's width.
    Integer(i64),
    Float(f64),
    /// A constant that follows the instruction.
    Literal(u64),
    Scc,
    LaneIndex,
}

/// A range of bits in a register.
#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub offset: u32,
    pub width: u32,
}

impl Field {
    /// Returns element `index` of a register that contains elements of `width` bits.
    pub fn from_index(index: u32, width: u32) -> Self {
        Self { offset: index * width, width }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Operand {
    pub location: Location,
    pub field: Option<Field>,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_sign_extended: bool,
}

impl From<Location> for Operand {
    fn from(location: Location) -> Self {
        Self { location, ..Self::default() }
    }
}

impl Operand {
    pub fn get_vector_index(&self) -> Result<usize> {
        let Location::Vector { index, .. } = self.location else { return Err("expected a vector register".into()) };
        Ok(index)
    }

    pub fn get_scalar_index(&self) -> Result<usize> {
        let Location::Scalar { index, .. } = self.location else { return Err("expected a scalar register".into()) };
        Ok(index)
    }

    /// Adds `displacement` to the index of a vector register.
    pub fn displace(mut self, displacement: usize) -> Self {
        if let Location::Vector { index, .. } = &mut self.location {
            *index += displacement;
        }
        self
    }

    fn parse(text: &str) -> Option<Self> {
        let is_number = |text: &str| text.starts_with(|character: char| character.is_ascii_digit());
        if let Some(inner) =
            text.strip_circumfix("neg(", ")").or(text.strip_prefix('-').filter(|rest| !is_number(rest)))
        {
            Some(Self { is_negated: true, ..Self::parse(inner)? })
        } else if let Some(inner) = text.strip_circumfix('|', '|') {
            Some(Self { is_absolute: true, ..Self::parse(inner)? })
        } else if let Some(inner) = text.strip_circumfix("sext(", ")") {
            Some(Self { is_sign_extended: true, ..Self::parse(inner)? })
        } else if let Some(inner) = text.strip_circumfix("lit(", ")") {
            Self::parse(inner)
        } else if let Some((register, half @ ("l" | "h"))) = text.split_once('.') {
            Some(Self { field: Some(Field::from_index(u32::from(half == "h"), 16)), ..Self::parse(register)? })
        } else {
            parse_location(text).map(Self::from)
        }
    }
}

fn parse_location(text: &str) -> Option<Location> {
    let create_scalar = |index, count| Location::Scalar { index, count };
    Some(match text {
        "off" | "null" => Location::Null,
        "vcc" => create_scalar(VCC, 2),
        "vcc_lo" => create_scalar(VCC, 1),
        "vcc_hi" => create_scalar(VCC + 1, 1),
        "exec" => create_scalar(EXEC, 2),
        "exec_lo" => create_scalar(EXEC, 1),
        "exec_hi" => create_scalar(EXEC + 1, 1),
        "flat_scratch_lo" => create_scalar(FLAT_SCRATCH, 1),
        "flat_scratch_hi" => create_scalar(FLAT_SCRATCH + 1, 1),
        "m0" => create_scalar(M0, 1),
        "src_scc" => Location::Scc,
        "src_shared_base" => Location::Integer(LOCAL_APERTURE as i64),
        "src_private_base" => Location::Integer(PRIVATE_APERTURE as i64),
        "0.15915494" | "0.15915494309189532" => Location::Float(0.15915494309189532),
        _ if let Some((index, count)) = parse_registers(text, 's') => create_scalar(index, count),
        _ if let Some((index, count)) = parse_registers(text, 'v') => Location::Vector { index, count },
        _ if let Some((index, count)) = parse_registers(text, 'a') => {
            Location::Vector { index: ACCUMULATION_REGISTERS + index, count }
        }
        _ if text.starts_with("0x") => Location::Literal(parse_integer(text)? as u64),
        _ if text.contains('.') => Location::Float(text.parse().ok()?),
        _ => Location::Integer(parse_integer(text)?),
    })
}

/// Parses `v4` or `v[4:7]` into the first index and the register count.
fn parse_registers(text: &str, prefix: char) -> Option<(usize, usize)> {
    let range = text.strip_prefix(prefix)?;
    let (first, last) =
        range.strip_circumfix('[', ']').and_then(|range| range.split_once(':')).unwrap_or((range, range));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    Some((first, last - first + 1))
}

fn parse_integer(text: &str) -> Option<i64> {
    match text.split_once("0x") {
        Some(("", digits)) => Some(u64::from_str_radix(digits, 16).ok()? as i64),
        Some(("-", digits)) => Some(-i64::from_str_radix(digits, 16).ok()?),
        _ => text.parse().ok(),
    }
}

/// A decoder removes each modifier that it implements, so that an unimplemented one is detected.
pub struct Instruction<'a> {
    /// Without the suffix that names the encoding.
    pub mnemonic: &'a str,
    pub operands: Vec<Operand>,
    pub modifiers: BTreeMap<&'a str, &'a str>,
}

impl<'a> Instruction<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut depth = 0;
        let is_separator = |character| {
            depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
            depth == 0 && matches!(character, ' ' | ',')
        };
        let mut tokens = text.split(is_separator).filter(|token| !token.is_empty());
        let mnemonic = tokens.next().unwrap_or("");
        let mnemonic = ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(mnemonic, |name, suffix| name.trim_suffix(suffix));
        let mut instruction = Self { mnemonic, operands: Vec::new(), modifiers: BTreeMap::new() };
        for token in tokens {
            match Operand::parse(token) {
                Some(operand) => instruction.operands.push(operand),
                None => instruction.modifiers.extend([token.split_once(':').unwrap_or((token, ""))]),
            }
        }
        instruction
    }

    pub fn get_operands<const COUNT: usize>(&self) -> Result<[Operand; COUNT]> {
        let actual_count = self.operands.len();
        self.operands[..].try_into().map_err(|_| format!("{actual_count} operands; expected {COUNT}").into())
    }

    pub fn take_flag(&mut self, name: &str) -> bool {
        self.modifiers.remove(name).is_some()
    }

    pub fn take_integer(&mut self, name: &str) -> Option<i64> {
        let value = parse_integer(self.modifiers.get(name)?)?;
        self.modifiers.remove(name);
        Some(value)
    }

    /// Removes a modifier such as `op_sel:[0,1,0]`, whose elements are single digits.
    pub fn take_list(&mut self, name: &str) -> Option<Vec<u32>> {
        Some(self.modifiers.remove(name)?.chars().filter_map(|character| character.to_digit(10)).collect())
    }

    /// Like `take_list`, with `default` for each missing element.
    pub fn take_source_bits(&mut self, name: &str, default: u32) -> [u32; 3] {
        let list = self.take_list(name).unwrap_or_default();
        std::array::from_fn(|index| list.get(index).copied().unwrap_or(default))
    }
}
