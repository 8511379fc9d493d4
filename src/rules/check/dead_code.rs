//! Marks the code around errors that no AMD build compiles: macros that nothing expands, and branches that depend
//! on a missing header or on a macro of CUDA builds.

use crate::edit::{Detail, SourceChange};
use crate::findings::Severity;
use crate::rules::translate::guard::get_value_under_hip;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Language, Property};
use crate::syntax::{Branch, MacroValue, Platform, Token};
use crate::text::Span;

use rustc_hash::FxHashMap;

/// Whether each branch is taken, by the span of its directive's `#`. A missing entry is unknown.
type Outcomes = FxHashMap<Span, bool>;

pub fn run<'a>(file: &SourceFile<'a>, earlier_changes: &[SourceChange<'a>], changes: &mut ChangeSet<'a>) {
    let findings = earlier_changes.iter().filter_map(|change| change.finding.as_deref());
    let locations: Vec<Token<'a>> =
        findings.filter(|it| it.severity > Severity::Note).map(|it| file.source.token_at(it.span.start)).collect();
    if locations.is_empty() {
        return;
    }
    let mut outcomes = Outcomes::default();
    for chain in file.source.branches().filter(|branch| branch.starts_chain() && !branch.is_unconditional()) {
        let results = chain.evaluate_chain(&|name| get_macro_value(file, chain, name, &outcomes));
        for (branch, is_taken) in chain.chain().zip(results).filter_map(|(branch, it)| Some((branch, it?))) {
            outcomes.insert(branch.directive().hash.span(), is_taken);
            if !is_taken {
                changes.add(branch.body().span(), "").detail = Detail::DeadBranch;
            }
        }
    }
    // The users of a header without includers are outside the project.
    if file.context.language == Language::Header && !file.model.has_includers() {
        return;
    }
    let mut definitions: Vec<_> =
        locations.into_iter().filter_map(Token::directive).filter(|it| it.macro_name().exists()).collect();
    definitions.dedup_by_key(|definition| definition.hash);
    for definition in definitions.into_iter().filter(|it| file.model.is_macro_unused(it.macro_name())) {
        changes.add(definition.macro_body().span(), "").detail = Detail::DeadBranch;
    }
}

/// Returns the value that `name`, a macro or the operand of `__has_include`, has in the conditions of `chain`.
fn get_macro_value<'a>(file: &SourceFile<'a>, chain: Branch<'a>, name: &[u8], outcomes: &Outcomes) -> MacroValue {
    if let [b'<' | b'"', path @ .., _] = name {
        let is_missing = file.options.mappings.find_header(path).is_some_and(|it| it.entry.unsupported.is_some());
        return if is_missing { MacroValue::Undefined } else { MacroValue::Unknown };
    }
    let mut operands = chain.chain().flat_map(|branch| branch.directive().operands().iter());
    let Some(tested) = operands.find(|token| token.text() == name) else { return MacroValue::Unknown };
    let get_outcomes =
        |token: Token<'a>| token.conditions().map(|it| outcomes.get(&it.directive().hash.span()).copied());
    let is_dead = |it: Token<'a>| {
        std::ptr::eq(it.source, file.source)
            && (it.platform() == Platform::Cuda || get_outcomes(it).any(|it| it == Some(false)))
    };
    let mut definitions = file.model.find_macro_definitions(tested);
    let has_dead_definition = file.source.find_macro_names(name).any(|it| it < tested && is_dead(it))
        || file.context.has(&Property::CudaOnlyMacro(name.to_vec()));
    definitions.retain(|definition| !is_dead(definition.macro_name()));
    match definitions[..] {
        _ if !has_dead_definition => get_value_under_hip(name, None),
        [] => MacroValue::Undefined,
        [only] if std::ptr::eq(only.hash.source, file.source) && get_outcomes(only.hash).all(|it| it == Some(true)) => {
            only.macro_body().single().and_then(Token::integer).map_or(MacroValue::Unknown, MacroValue::Value)
        }
        _ => MacroValue::Unknown,
    }
}
