//! `mappings/ptx.toml`, and the search for the form that fits an instruction.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::syntax::ptx::{Atom, Instruction, Item, Operand};

/// Parsed on first use; most files contain no PTX.
pub static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../../../mappings/ptx.toml")).expect("the tests read this table"));

static NO_SELECTOR: Atom = Atom::Selector(String::new());

/// A form's group, what follows the opcode in its pattern, and its C++.
type Candidate = (&'static Group, &'static str, &'static str);

/// By opcode, in the table's order.
static FORMS: LazyLock<FxHashMap<&str, Vec<Candidate>>> = LazyLock::new(|| {
    let mut forms: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for group in &TABLE.group {
        for (pattern, code) in &group.forms {
            let (opcode, rest) = pattern.split_at(pattern.find(['.', ' ']).unwrap_or(pattern.len()));
            forms.entry(opcode).or_default().push((group, rest, code.as_str()));
        }
    }
    forms
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    ptx_modifiers: Vec<String>,
    bare: Vec<String>,
    sets: BTreeMap<String, BTreeMap<String, String>>,
    pub registers: BTreeMap<String, String>,
    pub special: BTreeMap<String, Special>,
    pub caveats: BTreeMap<String, Caveat>,
    group: Vec<Group>,
    unsupported: Vec<Unsupported>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Special {
    pub hip: String,
    pub support: Option<String>,
    pub caveat: Option<String>,
}

/// What still differs after translation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caveat {
    pub difference: String,
    pub next_step: String,
    #[serde(default)]
    pub can_deadlock: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    #[serde(default)]
    support: Vec<String>,
    caveat: Option<String>,
    /// A pattern, and the C++ for it.
    forms: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unsupported {
    names: Vec<String>,
    pub reason: String,
    pub instead: String,
}

/// A form that fits an instruction.
pub struct Form<'i> {
    /// The C++, with the modifiers filled in and `$name` for each operand.
    pub code: String,
    pub operands: Vec<(&'static str, &'i [Atom])>,
    pub support: &'static [String],
    pub caveat: Option<&'static str>,
}

/// A literal modifier of a pattern, or a `$slot` that takes one from a set.
struct Slot<'i> {
    name: &'static str,
    set: Option<&'static BTreeMap<String, String>>,
    filled: Option<&'i str>,
}

impl Slot<'_> {
    fn accepts(&self, modifier: &str) -> bool {
        self.filled.is_none() && self.set.map_or(self.name == modifier, |set| set.contains_key(modifier))
    }

    /// The C++ for the modifier; `None` if the slot needs one and has none.
    fn code(&self) -> Option<&'static str> {
        match self.set {
            Some(set) => set.get(self.filled.unwrap_or_default()).map(String::as_str),
            None => self.filled.map(|_| ""),
        }
    }
}

impl Table {
    /// Whether only PTX has this. ARM's vector instructions, such as `vadd.f32`, come closest.
    pub fn is_ptx(&self, item: &Item) -> bool {
        let Item::Instruction(instruction) = item else { return matches!(item, Item::Registers(..)) };
        let ptx_modifiers =
            instruction.modifiers().filter(|modifier| self.ptx_modifiers.iter().any(|mark| mark == modifier)).count();
        let needed = match instruction.opcode() {
            "vote" => 1,
            opcode if opcode.starts_with("vset") => 2,
            opcode if opcode.starts_with(['v', 'V']) => 3,
            _ => 1,
        };
        ptx_modifiers >= needed || self.bare.contains(&instruction.name)
    }

    pub fn form<'i>(&'static self, instruction: &'i Instruction) -> Option<Form<'i>> {
        FORMS.get(instruction.opcode())?.iter().find_map(|(group, rest, code)| {
            let (modifiers, shapes) = rest.split_once(' ').unwrap_or((rest, ""));
            let slots = self.fill_slots(modifiers, instruction)?;
            let operands = self.bind(shapes, &instruction.operands)?;
            Some(Form {
                code: substitute_modifiers(code, &slots)?,
                operands,
                support: &group.support,
                caveat: group.caveat.as_deref(),
            })
        })
    }

    /// Types fill their slots in order. The assembler takes other modifiers in any order.
    fn fill_slots<'i>(&'static self, pattern: &'static str, instruction: &'i Instruction) -> Option<Vec<Slot<'i>>> {
        let slot = |word: &'static str| match word.strip_prefix('$') {
            Some(slot) => {
                let (name, set) = slot.split_once('=').unwrap_or((slot, slot));
                Slot { name, set: Some(&self.sets[set]), filled: None }
            }
            None => Slot { name: word, set: None, filled: None },
        };
        let mut slots: Vec<Slot<'i>> = pattern.split('.').skip(1).map(slot).collect();
        let mut after_last_type = 0;
        for modifier in instruction.modifiers() {
            let is_type = self.registers.contains_key(modifier);
            let first = if is_type { after_last_type } else { 0 };
            let index = (first..slots.len()).find(|&index| slots[index].accepts(modifier))?;
            slots[index].filled = Some(modifier);
            if is_type {
                after_last_type = index + 1;
            }
        }
        Some(slots)
    }

    fn bind<'i>(&self, shapes: &'static str, operands: &'i [Operand]) -> Option<Vec<(&'static str, &'i [Atom])>> {
        let shapes = shapes.split_terminator(", ");
        if shapes.clone().count() != operands.len() {
            return None;
        }
        let (mut bound, one) = (Vec::new(), std::slice::from_ref);
        for (shape, operand) in shapes.zip(operands) {
            if let Some((name, selector_name)) = shape.split_once('.') {
                let (atom, selector) = match operand {
                    Operand::Plain(atom) => (atom, &NO_SELECTOR),
                    Operand::Selected(atom, selector) => (atom, selector),
                    _ => return None,
                };
                bound.extend([(name, one(atom)), (selector_name, one(selector))]);
                continue;
            }
            let name = shape.trim_matches(['{', '}', '[', ']', '%']);
            match (shape.chars().next()?, shape.split_once('|'), operand) {
                (_, Some((first, second)), Operand::Pair(result, predicate)) => {
                    bound.extend([(first, one(result)), (second, one(predicate))]);
                }
                ('[', _, Operand::Address(atoms)) | ('{', _, Operand::Vector(atoms)) => bound.push((name, atoms)),
                ('%', _, Operand::Plain(atom @ Atom::Name(register))) if self.special.contains_key(register) => {
                    bound.push((name, one(atom)));
                }
                ('0'..='9', _, Operand::Plain(Atom::Number(literal))) if literal == shape => {}
                ('{' | 'a'..='z', None, Operand::Plain(atom)) => bound.push((name, one(atom))),
                _ => return None,
            }
        }
        Some(bound)
    }

    /// Whether no operands make the instruction `name` translatable.
    pub fn is_never_translated(&self, name: &str) -> bool {
        self.find_unsupported(name).is_some() && !FORMS.contains_key(name.split('.').next().unwrap_or_default())
    }

    /// Returns the table's reason why the instruction or special register `name` is unsupported.
    pub fn find_unsupported(&self, name: &str) -> Option<&Unsupported> {
        let opcode = name.split('.').next().unwrap_or_default();
        let covers = |listed: &String| {
            listed.strip_prefix(opcode).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                && listed.split('.').all(|part| name.split('.').any(|own| own == part))
        };
        self.unsupported.iter().find(|entry| entry.names.iter().any(covers))
    }
}

/// The text before the first `$name`, and then each name with the text after it.
pub fn split_placeholders(code: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let mut parts = code.split('$');
    let name_end = |part: &str| part.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    (parts.next().unwrap_or_default(), parts.map(move |part| part.split_at(name_end(part).unwrap_or(part.len()))))
}

/// Substitutes the modifiers. An argument that becomes empty is removed with its comma.
fn substitute_modifiers(code: &str, slots: &[Slot<'_>]) -> Option<String> {
    let values: Vec<&str> = slots.iter().map(Slot::code).collect::<Option<_>>()?;
    let (start, rest) = split_placeholders(code);
    let mut filled = start.to_owned();
    for (name, after) in rest {
        match slots.iter().position(|slot| slot.set.is_some() && slot.name == name) {
            Some(index) => filled += values[index],
            None => filled.extend(["$", name]),
        }
        filled += after;
    }
    let gaps = [(", , ", ", "), ("{, ", "{"), (", }", "}"), (", {})", ")"), (", )", ")")];
    Some(
        gaps.iter()
            .fold(filled, |text, (gap, closed)| if text.contains(gap) { text.replace(gap, closed) } else { text }),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mappings::SupportHeader;

    #[test]
    fn every_form_names_only_sets_operands_and_headers_that_exist() {
        let caveats = TABLE.special.values().map(|it| &it.caveat).chain(TABLE.group.iter().map(|it| &it.caveat));
        assert!(caveats.flatten().all(|name| TABLE.caveats.contains_key(name)));
        for group in &TABLE.group {
            assert!(group.support.iter().all(|header| SupportHeader::named(header).is_some()), "{:?}", group.support);
            for (pattern, code) in &group.forms {
                let slots = pattern.split(['.', ' ']).filter_map(|word| word.strip_prefix('$'));
                assert!(
                    slots.filter_map(|slot| slot.rsplit('=').next()).all(|set| TABLE.sets.contains_key(set)),
                    "{pattern}"
                );
                let words: Vec<&str> =
                    pattern.split(|character: char| !character.is_alphanumeric() && character != '_').collect();
                assert!(split_placeholders(code).1.all(|(name, _)| words.contains(&name)), "{code}");
            }
        }
    }
}
