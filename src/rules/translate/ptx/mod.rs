//! Translates inline PTX that has an equivalent in C++, and reports all other PTX by instruction.

mod expansion;
mod layout;
mod lower;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use bstr::{ByteSlice, ByteVec};

use self::expansion::expand_strings;
use self::layout::Variant;
use self::lower::{Lowered, UnsupportedKind, UnsupportedReason, lower};
use self::table::TABLE;
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::RequiredInclude;
use crate::syntax::dialect::keywords::ASM;
use crate::syntax::ptx::{self, Asm, Item};
use crate::syntax::{Token, Tokens};

/// Longer PTX is reported, not translated.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// The maximum number of findings per statement.
const MAX_FINDINGS: usize = 16;
/// The placeholder for text that an unknown macro supplies.
const UNKNOWN_TEXT: &[u8] = "…".as_bytes();

struct Statement<'a> {
    asm: Asm<'a>,
    /// The first instruction.
    subject: String,
    /// One for each text that the template can expand to.
    variants: Vec<Variant>,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    // Code written for HIP keeps its PTX in branches that AMD builds skip.
    let keywords = ASM.all.iter().flat_map(|word| file.active_occurrences(word));
    let open = keywords.filter(|keyword| file.means_cuda(*keyword) || keyword.is_unconditional());
    for statement in open.filter_map(Asm::at).filter_map(|asm| read_statement(file, asm)) {
        translate_statement(file, changes, &statement);
    }
}

fn translate_statement<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    Statement { asm, subject, variants }: &Statement<'a>,
) {
    let lowered = || variants.iter().map(|variant| &variant.lowered);
    let unsupported_reasons: Vec<_> = lowered().flat_map(|it| &it.unsupported_reasons).collect();
    if !unsupported_reasons.is_empty() {
        return report(changes, asm, &unsupported_reasons);
    }
    let span = asm.tokens.span();
    let mut support: BTreeSet<&str> = lowered().flat_map(|it| it.support.iter().copied()).collect();
    if layout::has_macro_template(asm) {
        support.insert("ptx_text");
    }
    let find_header = |name: &&str| changes.find_support(file, name, span, subject).ok().map(RequiredInclude::Support);
    if let Some(headers) = support.iter().map(find_header).collect::<Option<Vec<_>>>() {
        let change = changes.add(span, subject.clone()).rewrite(span, layout::build_segments(asm, variants));
        change.describe("is inline PTX; in HIP it becomes C++").required_includes = headers;
        for (name, caveat) in lowered().flat_map(|it| &it.caveats).collect::<BTreeMap<_, _>>() {
            let code = if caveat.can_deadlock { Code::WarpSpin } else { Code::BehaviourDiffers };
            let finding = changes.report(code, span, name, format!("inline PTX `{name}`: {}", caveat.difference));
            finding.set_next_step(caveat.next_step.clone());
        }
    }
}

/// `None` for assembly that is not PTX: a CPU's, AMD's, an empty barrier or a symbol's name.
fn read_statement<'a>(file: &SourceFile<'a>, asm: Asm<'a>) -> Option<Statement<'a>> {
    let constraints: Vec<_> = asm.bindings.iter().map(|it| expand_strings(&file.model, it.constraint)).collect();
    let texts = expand_strings(&file.model, asm.template);
    let is_complete = asm.is_complete && texts.is_some() && constraints.iter().all(Option::is_some);
    let constraints: Vec<_> = constraints.into_iter().flatten().flatten().collect();
    let texts: Vec<String> = match texts {
        Some(texts) => texts.into_iter().map(ByteVec::into_string_lossy).collect(),
        None => vec![join_literals(asm.template)],
    };
    let programs: Vec<Vec<Item>> =
        texts.iter().map(|text| ptx::read(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)])).collect();
    let items = || programs.iter().flatten();
    let is_braces = items().next().is_some() && items().all(|item| matches!(item, Item::Open | Item::Close));
    let has_ptx_constraint = || constraints.iter().any(|constraint| matches!(constraint[..], [.., b'l' | b'h']));
    let has_ptx = (texts.iter().any(|text| text.contains(';')) || !is_complete) && items().any(|it| TABLE.is_ptx(it));
    if !(has_ptx || is_braces || (!is_complete && has_ptx_constraint())) {
        return None;
    }

    let names = || items().filter_map(|item| if let Item::Instruction(it) = item { Some(&it.name) } else { None });
    let subject = names().next().map_or("asm", String::as_str).to_owned();
    let make_unsupported = |subject: &String, kind| {
        let unsupported_reasons = vec![UnsupportedReason { subject: subject.clone(), kind }];
        vec![Variant { text: String::new(), lowered: Lowered { unsupported_reasons, ..Lowered::default() } }]
    };
    let variants = if !is_complete && let Some(name) = names().find(|name| TABLE.is_never_translated(name)) {
        make_unsupported(name, UnsupportedKind::NoEquivalent)
    } else if !is_complete {
        make_unsupported(&subject, UnsupportedKind::Incomplete)
    } else if texts.iter().any(|text| text.len() > MAX_TEXT_BYTES) {
        make_unsupported(&subject, UnsupportedKind::TooLong)
    } else if let Some(constraint) = constraints.iter().find(|constraint| !is_known_constraint(constraint)) {
        make_unsupported(&subject, UnsupportedKind::Operand(format!("\"{}\"", constraint.as_bstr())))
    } else {
        let lower_variant = |(index, text): (usize, String)| Variant {
            text,
            lowered: lower(&programs[index], asm.bindings.len(), index),
        };
        texts.into_iter().enumerate().map(lower_variant).collect()
    };
    Some(Statement { asm, subject, variants })
}

/// Returns the string literals of `template`, with a placeholder for each run of other tokens.
fn join_literals(template: Tokens<'_>) -> String {
    let mut text = Vec::new();
    for value in template.top_level_tokens().map(Token::string_value) {
        if value.is_some() || !text.ends_with(UNKNOWN_TEXT) {
            text.extend_from_slice(value.as_deref().unwrap_or(UNKNOWN_TEXT));
        }
    }
    text.into_string_lossy()
}

fn is_known_constraint(constraint: &[u8]) -> bool {
    constraint.split_last().is_some_and(|(kind, access)| {
        matches!(kind, b'h' | b'r' | b'l' | b'f' | b'd' | b'n' | b'i')
            && access.iter().all(|mark| b"=+&".contains(mark))
    })
}

fn report(changes: &mut ChangeSet<'_>, asm: &Asm<'_>, unsupported_reasons: &[&UnsupportedReason]) {
    let mut reported: Vec<&str> = Vec::new();
    for UnsupportedReason { subject, kind } in unsupported_reasons {
        if reported.len() == MAX_FINDINGS || reported.contains(&subject.as_str()) {
            continue;
        }
        reported.push(subject);
        let known = TABLE.find_unsupported(subject).map(|entry| (entry.reason.clone(), Some(entry.instead.as_str())));
        let (reason, instead) = match kind {
            UnsupportedKind::NoEquivalent => known.unwrap_or(("no equivalent is known".to_owned(), None)),
            UnsupportedKind::Operand(operand) => (format!("its operand `{operand}` has no known equivalent"), None),
            UnsupportedKind::Scope => (
                "it opens, closes or declares something for another `asm` statement".to_owned(),
                Some("join them into one `asm` statement"),
            ),
            UnsupportedKind::Incomplete => (
                "an `#if`, or a macro whose expansion is unknown, supplies part of it".to_owned(),
                Some("write the whole statement out, and translate again"),
            ),
            UnsupportedKind::TooLong => (format!("its text is over the limit of {} KiB", MAX_TEXT_BYTES >> 10), None),
        };
        let message = format!("inline PTX `{subject}` is not translated: {reason}");
        let finding = changes.report(Code::InlinePtx, asm.tokens.span(), subject, message);
        if let Some(instead) = instead {
            finding.set_next_step(format!("instead: {instead}"));
        }
    }
}
