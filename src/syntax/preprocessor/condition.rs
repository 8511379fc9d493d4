//! Evaluates the condition of an `#if` when only some macros are known.

use crate::syntax::constant::{Operand, evaluate};
use crate::syntax::{Directive, Token};

#[derive(Clone, Copy)]
pub enum MacroValue {
    Unknown,
    Undefined,
    Value(i64),
}

impl Directive<'_> {
    /// Evaluates this `#if`, `#elif` or `#else` by itself. Returns `None` if the result depends on an unknown macro.
    pub fn evaluate(self, macros: &dyn Fn(&[u8]) -> MacroValue) -> Option<bool> {
        let get_operand = |operand: Operand<'_>| {
            let (Operand::Name(name) | Operand::Defined(name)) = operand else { return None };
            match (macros(name.text()), operand) {
                (MacroValue::Unknown, _) => None,
                (MacroValue::Undefined, _) => Some(0),
                (MacroValue::Value(_), Operand::Defined(_)) => Some(1),
                (MacroValue::Value(value), _) => Some(value),
            }
        };
        let is_defined = || get_operand(Operand::Defined(self.operands().first)).map(|value| value != 0);
        match self.keyword().text() {
            b"else" => Some(true),
            b"ifdef" | b"elifdef" => is_defined(),
            b"ifndef" | b"elifndef" => is_defined().map(|is_defined| !is_defined),
            _ => evaluate(&self.operands().iter().collect::<Vec<Token<'_>>>(), &get_operand).map(|value| value != 0),
        }
    }
}
