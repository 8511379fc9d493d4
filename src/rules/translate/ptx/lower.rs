//! Turns the items of one `asm` statement into C++ statements.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Caveat, TABLE, split_placeholders};
use crate::syntax::ptx::{Atom, Instruction, Item};

/// `.reg .u32 t<N>` may declare this many registers.
const MAX_REGISTERS: usize = 256;

#[derive(Clone, PartialEq, Eq)]
pub enum Part {
    Text(String),
    /// The statement's binding with this number.
    Binding(usize),
}

/// The reason why a statement is not translated.
#[derive(PartialEq, Eq)]
pub struct UnsupportedReason {
    /// The instruction or special register.
    pub subject: String,
    pub kind: UnsupportedKind,
}

#[derive(PartialEq, Eq)]
pub enum UnsupportedKind {
    NoEquivalent,
    Operand(String),
    /// A brace or a declaration that belongs with another statement.
    Scope,
    /// A macro or an `#if` supplies a part.
    Incomplete,
    TooLong,
}

#[derive(Default)]
pub struct Lowered {
    /// The registers that are used, each with its C++ type.
    pub locals: Vec<(&'static str, String)>,
    /// Each without its semicolon.
    pub statements: Vec<Vec<Part>>,
    /// The bindings that an instruction assigns to.
    pub written: BTreeSet<usize>,
    pub support: BTreeSet<&'static str>,
    pub unsupported_reasons: Vec<UnsupportedReason>,
    /// By instruction or special register.
    pub caveats: BTreeMap<String, &'static Caveat>,
}

struct Register {
    cpp_type: &'static str,
    /// The C++ variable, assigned at the first use.
    local: Option<String>,
}

#[derive(Default)]
struct Lowering<'i> {
    done: Lowered,
    bindings: usize,
    labels: FxHashSet<&'i str>,
    /// For each name, its declarations from the outermost to the innermost.
    registers: FxHashMap<String, Vec<Register>>,
    /// For each open brace, the names declared inside it.
    scopes: Vec<Vec<String>>,
    taken: FxHashSet<String>,
    /// Keeps the labels of a statement's variants distinct.
    label_suffix: String,
}

pub fn lower(items: &[Item], bindings: usize, variant_index: usize) -> Lowered {
    let labels = items.iter().filter_map(|item| if let Item::Label(name) = item { Some(name.as_str()) } else { None });
    let mut lowering = Lowering { bindings, labels: labels.collect(), scopes: vec![Vec::new()], ..Lowering::default() };
    if variant_index > 0 {
        lowering.label_suffix = format!("_{variant_index}");
    }
    for item in items {
        match item {
            Item::Open => lowering.scopes.push(Vec::new()),
            Item::Close => lowering.close_scope(),
            Item::Label(name) => {
                let label = format!("{}{}:", make_identifier(name), lowering.label_suffix);
                lowering.done.statements.push(vec![Part::Text(label)]);
            }
            Item::Registers(kind, names) => lowering.declare(kind, names),
            Item::Instruction(instruction) => match lowering.instruction(instruction) {
                Ok(statement) => lowering.done.statements.push(statement),
                Err(unsupported_reason) => lowering.done.unsupported_reasons.push(unsupported_reason),
            },
        }
    }
    if lowering.scopes.len() > 1 {
        lowering.stop("{", UnsupportedKind::Scope);
    } else if lowering.done.statements.is_empty() && lowering.done.unsupported_reasons.is_empty() {
        lowering.stop(".reg", UnsupportedKind::Scope);
    }
    lowering.done
}

/// Returns a C++ identifier for the register `name`. The prefix avoids collisions with user-defined macros.
fn make_identifier(name: &str) -> String {
    format!("ptx_{}", name.trim_start_matches('%').replace(|character: char| !character.is_ascii_alphanumeric(), "_"))
}

/// Adds the outer namespace, which the table omits.
fn qualify_code(code: &str) -> Part {
    Part::Text(code.replace("ptx::", "hipify::ptx::"))
}

impl Lowering<'_> {
    fn stop(&mut self, subject: &str, kind: UnsupportedKind) {
        self.done.unsupported_reasons.push(UnsupportedReason { subject: subject.to_owned(), kind });
    }

    fn add_caveat(&mut self, subject: &str, caveat: Option<&str>) {
        if let Some(caveat) = caveat {
            self.done.caveats.insert(subject.to_owned(), &TABLE.caveats[caveat]);
        }
    }

    fn close_scope(&mut self) {
        if self.scopes.len() == 1 {
            return self.stop("}", UnsupportedKind::Scope);
        }
        for name in self.scopes.pop().unwrap_or_default() {
            self.registers.entry(name).or_default().pop();
        }
    }

    fn declare(&mut self, kind: &str, names: &[(String, Option<usize>)]) {
        let is_bounded = names.iter().all(|(_, count)| count.is_none_or(|count| count <= MAX_REGISTERS));
        let Some(cpp_type) = TABLE.registers.get(kind).filter(|_| is_bounded) else {
            return self.stop(&format!(".reg.{kind}"), UnsupportedKind::NoEquivalent);
        };
        for (stem, count) in names {
            for index in 0..count.unwrap_or(1) {
                let name = if count.is_some() { format!("{stem}{index}") } else { stem.clone() };
                self.registers.entry(name.clone()).or_default().push(Register { cpp_type, local: None });
                if let Some(scope) = self.scopes.last_mut() {
                    scope.push(name);
                }
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<Vec<Part>, UnsupportedReason> {
        let make_unsupported = |kind| UnsupportedReason { subject: instruction.name.clone(), kind };
        let form = TABLE.form(instruction).ok_or_else(|| make_unsupported(UnsupportedKind::NoEquivalent))?;
        self.done.support.extend(form.support.iter().map(String::as_str));
        self.add_caveat(&instruction.name, form.caveat);
        let mut parts = Vec::new();
        if let Some(guard) = &instruction.guard {
            parts.extend([qualify_code("if ("), self.atom(guard, instruction)?, qualify_code(") ")]);
        }
        let (start, rest) = split_placeholders(&form.code);
        parts.push(qualify_code(start));
        for (name, after) in rest {
            if let Some((_, atoms)) = form.operands.iter().find(|(operand, _)| *operand == name) {
                for (index, atom) in atoms.iter().enumerate() {
                    if let ("d", Atom::Binding(binding)) = (name, atom) {
                        self.done.written.insert(*binding);
                    }
                    parts.extend((index > 0).then(|| qualify_code(", ")));
                    parts.push(self.atom(atom, instruction)?);
                }
            }
            parts.push(qualify_code(after));
        }
        Ok(parts)
    }

    fn atom(&mut self, atom: &Atom, instruction: &Instruction) -> Result<Part, UnsupportedReason> {
        let make_unsupported =
            |operand: &str| match TABLE.find_unsupported(operand).filter(|_| operand.starts_with('%')) {
                Some(_) => UnsupportedReason { subject: operand.to_owned(), kind: UnsupportedKind::NoEquivalent },
                None => UnsupportedReason {
                    subject: instruction.name.clone(),
                    kind: UnsupportedKind::Operand(operand.to_owned()),
                },
            };
        Ok(Part::Text(match atom {
            Atom::Binding(index) if *index < self.bindings => return Ok(Part::Binding(*index)),
            Atom::Binding(index) => return Err(make_unsupported(&format!("%{index}"))),
            Atom::Name(name) => self.name(name).ok_or_else(|| make_unsupported(name))?,
            Atom::Negated(name) => format!("!{}", self.name(name).ok_or_else(|| make_unsupported(name))?),
            Atom::Number(literal) => literal.clone(),
            Atom::Unreadable(text) => return Err(make_unsupported(text)),
            Atom::FloatBits(digits) => {
                format!("hipify::ptx::reg<{}>(0x{digits})", if digits.len() == 8 { "float" } else { "double" })
            }
            Atom::Selector(selector) => format!("\"{selector}\""),
            Atom::Sink => "hipify::ptx::sink()".to_owned(),
        }))
    }

    fn name(&mut self, name: &str) -> Option<String> {
        if let Some(register) = self.registers.get_mut(name).and_then(|declared| declared.last_mut()) {
            if register.local.is_none() {
                let mut local = make_identifier(name);
                while !self.taken.insert(local.clone()) {
                    local = format!("{local}_{}", self.taken.len());
                }
                self.done.support.extend((register.cpp_type != "bool").then_some("ptx"));
                self.done.locals.push((register.cpp_type, local.clone()));
                register.local = Some(local);
            }
            return register.local.clone();
        }
        if let Some(special) = TABLE.special.get(name) {
            self.done.support.extend(special.support.as_deref());
            self.add_caveat(name, special.caveat.as_deref());
            return Some(special.hip.clone());
        }
        self.labels.contains(name).then(|| make_identifier(name) + &self.label_suffix)
    }
}
