//! CUDA names that exist only once a macro has pasted them together, as in `cuda##name`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::call;
use super::rename::{plan_call, report_caveat};
use crate::edit::Description;
use crate::findings::Code;
use crate::mappings::{Mapping, Resolution};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Language, RequiredInclude};
use crate::syntax::work_limit::charge_steps;
use crate::syntax::{Directive, Token, Tokens};

/// A macro that this file never calls is taken for CUDA's only if its names start with one of these.
const VENDOR_PREFIXES: [&str; 4] = ["cu", "CU", "nv", "NV"];

/// The charge for a search of the tables, in steps of the work limit.
const STEPS_PER_SEARCH: usize = 20_000;

/// The operands of one `a ## b ## c` in the body of a macro with parameters.
struct Paste<'a> {
    directive: Directive<'a>,
    operands: Vec<Token<'a>>,
}

/// What a paste gives at one call of its macro.
struct Expansion<'a> {
    /// The macro's name at the call.
    macro_call: Token<'a>,
    /// The operands, with arguments for parameters.
    parts: Vec<Token<'a>>,
    name: String,
    mapping: Option<Rc<Mapping<'a>>>,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for directive in file.source.directives().filter(|directive| directive.macro_parameters().exists()) {
        let starts = directive.macro_body().iter().filter(|token| token.next().is("##") && !token.prev().is("##"));
        for first in starts.filter(|first| first.is_identifier() && first.is_active() && !first.is_member()) {
            let next = |operand: &Token<'a>| operand.next().is("##").then(|| operand.next().next());
            let paste = Paste { directive, operands: std::iter::successors(Some(first), next).collect() };
            let is_like_cuda = VENDOR_PREFIXES.iter().any(|prefix| first.text().starts_with(prefix.as_bytes()));
            if !(is_like_cuda || first.is_macro_parameter()) || paste.is_declaration() {
                continue;
            }
            if charge_steps(if is_like_cuda { STEPS_PER_SEARCH } else { 0 }) {
                translate(file, changes, &paste);
            }
        }
    }
}

fn translate<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, paste: &Paste<'a>) {
    let head = paste.operands[0];
    let has_prefix = !head.is_macro_parameter();
    let (other_expansions, api_expansions): (Vec<_>, Vec<_>) =
        paste.list_expansions(file).partition(|expansion| expansion.mapping.is_none());
    let prefix = match (has_prefix, api_expansions.is_empty(), other_expansions.is_empty()) {
        (false, ..) | (true, true, false) => None,
        (true, false, false) => {
            let mixed = "the same macro also forms names that are not CUDA's";
            return api_expansions.iter().for_each(|expansion| report_unfixable(changes, expansion, mixed));
        }
        (true, _, true) => find_hip_prefix(file, paste, &api_expansions),
    };
    if let Some(prefix) = prefix {
        changes
            .add(head.span(), head.display())
            .replace(head.span(), prefix)
            .describe(format!("starts CUDA names; in HIP it is `{prefix}`"));
        if file.context.language == Language::Header || paste.list_calls().count() > api_expansions.len() {
            let message = format!(
                "other macros or files may paste names onto `{}` that end differently in HIP, such as `hipDeviceProp_t`",
                head.display()
            );
            changes
                .report(Code::CallNotAdapted, head.span(), head.display(), message)
                .set_next_step("check those calls");
        }
    }
    api_expansions.iter().for_each(|expansion| complete_expansion(file, changes, paste, prefix, expansion));
}

impl<'a> Paste<'a> {
    /// `void cuda##name()` makes a name of the project's own.
    fn is_declaration(&self) -> bool {
        let (before, after) = (self.operands[0].prev(), self.operands[self.operands.len() - 1].next());
        let follows_type = before.is_identifier() && before != self.directive.macro_name();
        follows_type
            && !before.is_any(&["return", "case", "else", "const", "typedef"])
            && after.is_any(&["(", "{", "="])
    }

    fn list_occurrences(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let name = self.directive.macro_name();
        name.source.occurrences(name.text())
    }

    fn list_calls(&self) -> impl Iterator<Item = Token<'a>> {
        self.list_occurrences()
            .filter(|macro_call| !macro_call.prev().is("define") && macro_call.next().is("(") && macro_call.is_active())
    }

    /// The calls in this file whose arguments are plain words.
    fn list_expansions(&self, file: &SourceFile<'a>) -> impl Iterator<Item = Expansion<'a>> {
        let parameters = self.directive.macro_parameters().contents().split_at_commas();
        let head = parameters.iter().position(|it| it.text() == self.operands[0].text());
        // Macros that build a project's own names from their arguments may be called thousands of times.
        let may_be_cuda = move |macro_call: &Token<'a>| {
            let mut starts =
                macro_call.next().contents().top_level_tokens().filter(|token| token.prev().is_any(&["(", ","]));
            head.is_none_or(|index| {
                starts.nth(index).is_none_or(|start| file.options.mappings.may_have_prefix(start.text()))
            })
        };
        self.list_calls().filter(may_be_cuda).filter_map(move |macro_call| {
            let arguments: Vec<Tokens<'a>> = macro_call.next().contents().split_at_commas();
            let part = |operand: &Token<'a>| match parameters.iter().position(|it| it.text() == operand.text()) {
                Some(index) => {
                    // Only the first token of the last operand's argument is pasted, as in `CALL(Malloc(&p, n))`.
                    let argument = arguments.get(index)?;
                    let is_whole = argument.single().is_some() || Some(operand) == self.operands.last();
                    Some(argument.first).filter(|first| is_whole && first.exists() && !first.is_macro_parameter())
                }
                None => Some(*operand),
            };
            let parts: Vec<Token<'a>> = self.operands.iter().map(part).collect::<Option<_>>()?;
            let name: String = parts.iter().map(|part| part.display()).collect();
            let mapping = file
                .options
                .mappings
                .find_name(name.as_bytes())
                .filter(|it| !it.entry.in_hip && !file.model.declares_api_name(it));
            Some(Expansion { macro_call, parts, name, mapping })
        })
    }

    /// Whether changing the argument for this operand changes this paste and nothing else.
    fn may_edit(&self, operand: Token<'a>) -> bool {
        let api_uses = self.directive.macro_body().iter().filter(|token| token.text() == operand.text());
        let definitions = self.list_occurrences().filter(|name| name.prev().is("define"));
        operand.is_macro_parameter() && api_uses.take(2).count() == 1 && definitions.take(2).count() == 1
    }
}

fn get_hip_name<'a>(file: &SourceFile<'a>, mapping: &Mapping<'a>) -> Option<&'a str> {
    match file.options.target.resolve(&mapping.entry) {
        Resolution::Available(name) => name,
        _ => None,
    }
}

/// The start that most of the HIP names have: those that this file forms or, failing that, all that it could.
fn find_hip_prefix<'a>(file: &SourceFile<'a>, paste: &Paste<'a>, expansions: &[Expansion<'a>]) -> Option<&'a str> {
    let (prefix, last) = (paste.operands[0].display(), paste.operands[paste.operands.len() - 1]);
    let select_most_common = |mappings: Vec<Mapping<'a>>| {
        let mut votes: BTreeMap<&'a str, usize> = BTreeMap::new();
        for mapping in &mappings {
            let start = get_hip_name(file, mapping).and_then(|hip| hip.strip_suffix(&mapping.key[prefix.len()..]));
            start.into_iter().filter(|start| !start.is_empty()).for_each(|start| *votes.entry(start).or_default() += 1);
        }
        votes.into_iter().max_by_key(|(_, count)| *count).map(|(start, _)| start)
    };
    select_most_common(expansions.iter().filter_map(|expansion| expansion.mapping.as_deref().cloned()).collect())
        .or_else(|| {
            let mut possible = file.options.mappings.find_by_prefix(&prefix);
            possible.retain(|mapping| last.is_macro_parameter() || mapping.key.as_bytes().ends_with(last.text()));
            select_most_common(possible)
        })
}

/// Makes one call give the HIP name, by changing one argument where the new prefix is not enough.
fn complete_expansion<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    paste: &Paste<'a>,
    prefix: Option<&str>,
    call: &Expansion<'a>,
) {
    let Some(mapping) = &call.mapping else { return };
    let (span, last_part) = (call.macro_call.span(), call.parts[call.parts.len() - 1]);
    let Some(plan) = plan_call(file, changes, mapping, call.macro_call, span, &call.name) else { return };
    report_caveat(changes, mapping, span, &call.name);
    let (mut change, mut replacement) = (changes.create(span, call.name.clone()), plan.replacement);
    // The arguments are visible only where the macro's argument contains them.
    if !paste.operands.contains(&last_part) && last_part.next().is("(") {
        let Some(adapted) = call::adapt(file, changes, &mut change, last_part, &plan) else { return };
        replacement = adapted;
    } else if plan.has_casts() || plan.forms.iter().any(|form| !form.c_only) {
        let message = format!("`{}` is formed by pasting, so its arguments are not adapted to HIP", call.name);
        changes.report(Code::CallNotAdapted, span, &call.name, message);
    }
    let header = replacement.support.and_then(|name| changes.find_support(file, name, span, &call.name).ok());
    change.required_includes.extend(header.map(RequiredInclude::Support));
    changes.push(change);
    let Some(hip) = replacement.name else { return };

    // An argument that is a CUDA name by itself has been renamed as one.
    let renamed = |part: Token<'a>| get_hip_name(file, &file.find_api_use(part)?.mapping);
    let mut parts: Vec<String> =
        call.parts.iter().map(|part| renamed(*part).map_or_else(|| part.display().into(), str::to_owned)).collect();
    if let Some(prefix) = prefix {
        prefix.clone_into(&mut parts[0]);
    }
    if parts.concat() == hip {
        return;
    }
    let mut editable =
        (0..parts.len()).filter(|&index| paste.may_edit(paste.operands[index]) && renamed(call.parts[index]).is_none());
    let edit = editable.find_map(|index| {
        let word = hip.strip_prefix(&parts[..index].concat())?.strip_suffix(&parts[index + 1..].concat())?;
        let is_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_word.then_some((call.parts[index], word))
    });
    match edit {
        Some((argument, word)) => {
            let change = changes.add(argument.span(), call.name.clone()).replace(argument.span(), word);
            change.description = Some(Description::Renamed(hip.into()));
        }
        None => report_unfixable(changes, call, &format!("the macro cannot form `{hip}`")),
    }
}

fn report_unfixable(changes: &mut ChangeSet<'_>, call: &Expansion<'_>, cause: &str) {
    let message = format!("`{}` is formed by pasting, and {cause}", call.name);
    changes.report(Code::PastedName, call.macro_call.span(), &call.name, message);
}
