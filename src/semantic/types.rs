//! The types that the model distinguishes.

use std::fmt;

use crate::syntax::Token;
use crate::syntax::dialect::{self, keywords};

pub const DEVICE_POINTER_TYPES: [&str; 2] = ["CUdeviceptr", "CUdeviceptr_v2"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BaseType<'a> {
    Void,
    Bool,
    Integer {
        bits: u8,
        is_signed: bool,
    },
    Float {
        bits: u8,
    },
    /// A class of the project, by the `{` of its body.
    Class(Token<'a>),
    Enum(Token<'a>),
    External(ExternalType<'a>),
}

/// A type that the project does not declare, such as one of CUDA's or of the standard library.
#[derive(Clone, Copy)]
pub struct ExternalType<'a> {
    /// The last identifier of its name.
    pub name: &'a [u8],
    /// The token that spells it, for its template arguments. It is null for the type of a built-in.
    pub token: Token<'a>,
}

impl PartialEq for ExternalType<'_> {
    fn eq(&self, other: &Self) -> bool {
        let get_arguments = |token: Token<'_>| token.next().to(token.next().matching_angle_bracket()).text().to_vec();
        self.name == other.name && get_arguments(self.token) == get_arguments(other.token)
    }
}

impl fmt::Debug for ExternalType<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.name.escape_ascii())
    }
}

/// A type with its aliases resolved. References are dropped, and arrays count as pointers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type<'a> {
    pub base: BaseType<'a>,
    pub pointer_depth: usize,
    /// Whether `base` is `const`.
    pub is_const: bool,
}

impl<'a> Type<'a> {
    pub const INT: Self = Self::from_base(BaseType::Integer { bits: 32, is_signed: true });
    pub const SIZE: Self = Self::from_base(BaseType::Integer { bits: 64, is_signed: false });

    pub const fn from_base(base: BaseType<'a>) -> Self {
        Self { base, pointer_depth: 0, is_const: false }
    }

    /// Returns the type that a keyword or an undeclared `name` denotes. `long` has 64 bits, as on Linux.
    pub fn from_external_name(name: &'a [u8], token: Token<'a>) -> Self {
        let integer =
            |bits| BaseType::Integer { bits, is_signed: !matches!(name, [b'u', ..] | [b'c', b'u', ..] | b"size_t") };
        Self::from_base(match name {
            b"void" => BaseType::Void,
            b"bool" => BaseType::Bool,
            b"float" => BaseType::Float { bits: 32 },
            b"double" => BaseType::Float { bits: 64 },
            _ if !keywords::INTEGER_TYPES.contains(name) => BaseType::External(ExternalType { name, token }),
            b"char" | b"uchar" | b"int8_t" | b"uint8_t" => integer(8),
            b"short" | b"ushort" | b"int16_t" | b"uint16_t" => integer(16),
            b"int" | b"uint" | b"signed" | b"unsigned" | b"int32_t" | b"uint32_t" | b"cuuint32_t" => integer(32),
            _ => integer(64),
        })
    }

    /// Returns the name of an external type that is not a pointer.
    pub fn external_name(self) -> Option<&'a [u8]> {
        match self.base {
            BaseType::External(external) if self.pointer_depth == 0 => Some(external.name),
            _ => None,
        }
    }

    pub fn is_external(self, names: &[&str]) -> bool {
        self.external_name().is_some_and(|name| names.iter().any(|expected| expected.as_bytes() == name))
    }

    /// Returns the width and signedness of an integer type.
    pub fn integer_format(self) -> Option<(u8, bool)> {
        match self.base {
            BaseType::Integer { bits, is_signed } if self.pointer_depth == 0 => Some((bits, is_signed)),
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        self.integer_format().is_some()
    }

    pub fn is_arithmetic(self) -> bool {
        self.pointer_depth == 0 && !matches!(self.base, BaseType::Void | BaseType::Class(_) | BaseType::External(_))
    }

    pub fn is_void_pointer(self) -> bool {
        self.base == BaseType::Void && self.pointer_depth == 1
    }

    pub fn is_device_pointer(self) -> bool {
        self.is_external(&DEVICE_POINTER_TYPES)
    }

    /// Returns the number of components of one of CUDA's vector types.
    pub fn vector_width(self) -> Option<usize> {
        match self.base {
            BaseType::External(ExternalType { name, token })
                if self.pointer_depth == 0 && !token.qualifier().exists() =>
            {
                dialect::vector_width(name)
            }
            _ => None,
        }
    }

    /// Returns the component type of a vector type or of `dim3`.
    pub fn component_type(self) -> Option<Self> {
        let BaseType::External(ExternalType { name, token }) = self.base else { return None };
        let component_name: &[u8] = match name.split_last()? {
            _ if name == b"dim3" => b"uint",
            (b'1'..=b'4', element) if self.vector_width().is_some() => element,
            _ if self.vector_width().is_some() && name.ends_with(b"DoubleComplex") => b"double",
            _ => self.vector_width().map(|_| b"float")?,
        };
        Some(Self::from_external_name(component_name, token.none()))
    }
}
