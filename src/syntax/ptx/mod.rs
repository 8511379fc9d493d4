//! Parsers for an `asm` statement and its PTX text. Neither knows what an instruction does.

mod asm;
mod text;

pub use asm::Asm;
pub use text::{Atom, Instruction, Item, Operand, read};
