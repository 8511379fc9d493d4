//! Replaces each CUDA name with its HIP name, or reports why it has none.

use super::call;
use crate::findings::{Code, Severity};
use crate::mappings::{CallPlan, Mapping, NameKind, Resolution, SupportHeader};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{ApiUse, RequiredInclude};
use crate::syntax::{Declaration, Token};
use crate::text::Span;

/// Above every enumerator of ROCm, and twice this fits an `int`.
const FIRST_UNUSED_VALUE: u64 = 1_000_000_000;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for api_use in file.api_uses.iter().filter(|api_use| api_use.mapping.kind != NameKind::Macro) {
        translate_use(file, changes, api_use);
    }
}

pub fn translate_use<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, api_use: &ApiUse<'a>) {
    let ApiUse { tokens, mapping, is_ambiguous } = api_use;
    let (entry, key, span) = (&mapping.entry, mapping.key, tokens.span());
    if *is_ambiguous {
        let message = format!("`{key}` is CUDA's at some expansions of this macro, and user-defined at others");
        changes.report(Code::UnknownMeaning, span, key, message);
        return;
    }
    let mut change = changes.create(span, key);
    change.library = Some(mapping.library);
    if entry.unsupported.is_some()
        && tokens.first.prev().is("case")
        && tokens.last.next().is(":")
        && !key.ends_with('*')
    {
        // HIP never produces the value, and any other use of it is reported.
        let value = FIRST_UNUSED_VALUE + xxhash_rust::xxh3::xxh3_64(key.as_bytes()) % FIRST_UNUSED_VALUE;
        change.replace(span, format!("{value} /* {key} */")).describe("has no HIP counterpart, so this label is dead");
        changes.push(change);
        return;
    }
    // A user-defined overload of a built-in cannot be declared inside the `hipify` namespace.
    let is_overload = |plan: &CallPlan<'_, 'a>| {
        plan.replacement.name.is_some_and(|name| name.contains("::"))
            && tokens.single().and_then(Declaration::at).is_some()
    };
    let plan = plan_call(file, changes, mapping, tokens.first, span, key).filter(|plan| !is_overload(plan));
    let Some(mut replacement) = plan.and_then(|plan| call::adapt(file, changes, &mut change, tokens.last, &plan))
    else {
        changes.push(change);
        return;
    };

    let is_included = |name: &str| SupportHeader::named(name).is_some_and(|it| file.context.includes(&it.path()));
    if let Some(support) = replacement.support.filter(|name| !is_included(name)) {
        match changes.find_support(file, support, span, key) {
            Ok(header) => {
                change.required_includes.push(RequiredInclude::Support(header));
                if replacement.name.is_none() && !entry.in_hip {
                    change.describe(format!("is CUDA; the support header `{support}.h` supplies it"));
                }
            }
            Err(finding) => {
                replacement.name = match file.options.target.resolve(entry) {
                    Resolution::Available(name) if entry.support.is_none() => name,
                    _ => None,
                };
                if replacement.name.is_some() || (entry.in_hip && !key.ends_with("_sync")) {
                    finding.severity = Severity::Warning;
                }
            }
        }
    }
    let missing_headers = entry.include.iter().filter(|header| !file.context.includes(header));
    change.required_includes.extend(missing_headers.map(|header| RequiredInclude::System((*header).into())));
    report_caveat(changes, mapping, span, key);

    match replacement.name.filter(|name| name.as_bytes() != tokens.text()) {
        Some("") => {
            tokens.iter().for_each(|token| _ = change.delete_token(token));
            change.describe("is CUDA; HIP does without it");
        }
        Some(name) => {
            let has_keyword = tokens.first.prev().is_any(&["struct", "enum", "union", "class"]);
            let tag = entry.tag.filter(|_| has_keyword);
            if entry.tagless && has_keyword && tag.is_none() {
                change.delete_token(tokens.first.prev());
            }
            change.rename(span, tag.unwrap_or(name));
        }
        None => {}
    }
    changes.push(change);
}

/// Returns the plan for a use of `mapping` at `token`, or reports that the target lacks it.
pub fn plan_call<'e, 'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    mapping: &'e Mapping<'a>,
    token: Token<'a>,
    span: Span,
    subject: &str,
) -> Option<CallPlan<'e, 'a>> {
    let name = resolve_or_report(file, changes, mapping, span, subject)?;
    let is_mentioned = mapping.entry.when.as_ref().is_some_and(|when| file.context.mentions(when.mentions));
    Some(CallPlan::new(&mapping.entry, &file.options.target, name, is_mentioned && file.means_cuda(token)))
}

/// Returns the HIP name, with `None` inside if the name stays. Reports an entry that the target lacks.
pub fn resolve_or_report<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    mapping: &Mapping<'a>,
    span: Span,
    subject: &str,
) -> Option<Option<&'a str>> {
    let hip = mapping.entry.hip.unwrap_or(subject);
    let (code, message) = match file.options.target.resolve(&mapping.entry) {
        Resolution::Available(name) => return Some(name),
        Resolution::Unsupported(reason) => {
            (get_code(mapping, Code::UnsupportedApi), format!("`{subject}` has no HIP counterpart: {reason}"))
        }
        Resolution::Since(version) => {
            (Code::RocmVersion, format!("`{subject}` needs ROCm {version}, which has `{hip}`"))
        }
        Resolution::Until(version) => (Code::RocmVersion, format!("`{subject}` is `{hip}` only before ROCm {version}")),
    };
    let finding = changes.report(code, span, subject, message);
    finding.severity = Severity::Error;
    if let Some(instead) = mapping.entry.instead {
        finding.set_next_step(format!("instead: {instead}"));
    }
    None
}

pub fn report_caveat(changes: &mut ChangeSet<'_>, mapping: &Mapping<'_>, span: Span, subject: &str) {
    if let Some(caveat) = mapping.entry.caveat {
        changes.report(get_code(mapping, Code::BehaviourDiffers), span, subject, format!("`{subject}`: {caveat}"));
    }
}

fn get_code(mapping: &Mapping<'_>, default: Code) -> Code {
    mapping.entry.finding.and_then(Code::named).unwrap_or(default)
}
