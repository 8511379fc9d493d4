//! `hipify-rs lookup`: what the tables say about a CUDA or HIP name.

use std::fmt::Write;

use super::common::TargetArgs;
use super::{Status, console};
use crate::mappings::{CallForm, Mapping, Mappings, NameKind, Resolution, Target};
use crate::project::Error;

const MAX_SUGGESTIONS: usize = 8;
/// The minimum similarity of a suggestion.
const MIN_SIMILARITY: f64 = 0.75;
/// Longer names get no suggestion; every mapped name is less than half as long.
const MAX_NAME_BYTES: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// CUDA or HIP names, or headers such as cublas_v2.h
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    target: TargetArgs,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let options = args.target.options()?;
    let entries = options.mappings.all();
    let (mut status, mut answers) = (Status::Clean, Vec::new());
    for name in &args.names {
        let name = name.trim_matches(['<', '>', '"']);
        let found = find(&options.mappings, &entries, name);
        answers.extend(found.iter().map(|mapping| describe(mapping, &options.target)));
        if found.is_empty() {
            answers.push(suggest(&entries, name));
            status = Status::Found;
        }
    }
    console::print(answers.join("\n"))?;
    Ok(status)
}

/// Every name that some form of the entry writes.
fn hip_names<'a>(mapping: &Mapping<'a>) -> impl Iterator<Item = &'a str> {
    let entry = &mapping.entry;
    let forms = entry.calls.iter().map(|form| form.hip).chain(entry.when.iter().map(|when| when.hip));
    [entry.hip, entry.roc].into_iter().chain(forms).flatten().filter(|name| !name.is_empty())
}

/// The name's own entry, then the entries that lead to it.
fn find<'a>(mappings: &'a Mappings, entries: &[Mapping<'a>], name: &str) -> Vec<Mapping<'a>> {
    let own = mappings.find_name_or_header(name.as_bytes());
    let is_member = |entry: &Mapping<'_>| entry.kind == NameKind::Field && entry.key.rsplit('.').next() == Some(name);
    let leads_here = |entry: &&Mapping<'a>| {
        is_member(entry) || (entry.cuda_name() != name && hip_names(entry).any(|hip| hip == name))
    };
    own.as_deref().into_iter().chain(entries.iter().filter(leads_here)).cloned().collect()
}

fn describe(mapping: &Mapping<'_>, target: &Target) -> String {
    let (entry, cuda) = (&mapping.entry, mapping.cuda_name());
    let outcome = match (target.resolve(entry), entry.hip) {
        (Resolution::Unsupported(_), _) => "has no HIP counterpart".into(),
        (Resolution::Available(Some("")), _) => "is deleted: HIP does without it".into(),
        (Resolution::Available(Some(hip)), _) | (_, Some(hip)) => format!("-> {hip}"),
        _ if entry.support.is_some() => "keeps its name, with a support header".into(),
        _ => "keeps its name".into(),
    };
    let mut text = format!("{cuda} {outcome}\n");
    let mut line = |label: &str, value: Option<String>| {
        let _ = value.map(|value| writeln!(text, "  {label:<9}{value}"));
    };
    let owned = |value: Option<&str>| value.map(str::to_owned);
    let listed = |items: &[&str]| (!items.is_empty()).then(|| items.join(", "));

    line("library", Some(format!("{}{}", mapping.library, kind_suffix(mapping.kind))));
    match target.resolve(entry) {
        Resolution::Unsupported(reason) => line("reason", owned(Some(reason))),
        resolution => line("ROCm", Some(versions(mapping, !matches!(resolution, Resolution::Available(_))))),
    }
    line("instead", owned(entry.instead));
    line("--roc", owned(entry.roc.filter(|_| !target.roc)));
    line("support", entry.support.map(|header| format!("{header}.h")));
    line("include", listed(&entry.include));
    line("define", listed(&entry.define));
    line("value", entry.values.map(|[cuda, hip]| format!("{cuda} in CUDA, {hip} in HIP")));
    line("values", entry.values_differ.then(|| "some differ from CUDA's".into()));
    line("fields", (!entry.order.is_empty()).then(|| "in another order; initialisers are rewritten".into()));
    let (casts, forms) = match entry.roc.filter(|_| target.roc) {
        Some(_) => (None, entry.roc_call.as_slice()),
        None => (Some(&entry.cast), entry.calls.as_slice()),
    };
    for (position, to) in casts.into_iter().flatten() {
        line("cast", Some(describe_cast(*position, to)));
    }
    forms.iter().for_each(|form| line("call", Some(describe_form(form))));
    if let Some(when) = &entry.when {
        let name = when.hip.or(entry.hip).unwrap_or(cuda);
        line("when", Some(format!("{name}, in a program that mentions {}", when.mentions)));
    }
    line("caveat", owned(entry.caveat));
    line("note", owned(entry.note));
    line(
        "unproved",
        (!mapping.proved && entry.unsupported.is_none()).then(|| "not checked against ROCm's headers".into()),
    );
    text
}

fn kind_suffix(kind: NameKind) -> String {
    if kind == NameKind::Unknown { String::new() } else { format!(" ({kind:?})").to_lowercase() }
}

fn versions(mapping: &Mapping<'_>, is_out_of_reach: bool) -> String {
    let range = match (mapping.entry.since, mapping.entry.until) {
        (None, None) => "6.0 and later".into(),
        (Some(since), None) => format!("{since} and later"),
        (None, Some(until)) => format!("before {until}"),
        (Some(since), Some(until)) => format!("from {since}, before {until}"),
    };
    if is_out_of_reach { format!("{range}; translated only when --rocm names such a release") } else { range }
}

fn describe_cast(position: usize, to: &str) -> String {
    match to {
        "kernel" => format!("argument {position}, a kernel, to const void*"),
        "symbol" => format!("argument {position}, a symbol, to its address"),
        _ => format!("argument {position} to {to}"),
    }
}

fn describe_form(form: &CallForm<'_>) -> String {
    let mut steps: Vec<String> =
        form.unsupported.map(|reason| format!("no counterpart, {reason}")).into_iter().collect();
    steps.extend(form.hip.map(str::to_owned));
    steps.extend(form.args.map(|args| format!("({args})")));
    steps.extend(form.cast.iter().map(|(position, to)| format!("casts {}", describe_cast(*position, to))));
    steps.extend(form.null.iter().map(|position| format!("if argument {position} is null")));
    steps.extend(form.support.map(|header| format!("with {header}.h")));
    let exceptions =
        form.unless.iter().map(|(position, names)| format!(", unless argument {position} is {}", names.join(" or ")));
    let (language, steps) =
        (if form.c_only { " in C" } else { "" }, if steps.is_empty() { "as it is".into() } else { steps.join(" ") });
    format!("with {} arguments{language}{}: {steps}", form.arity, exceptions.collect::<String>())
}

fn suggest(entries: &[Mapping<'_>], name: &str) -> String {
    let enabled_codes = name.to_lowercase();
    let names = entries.iter().flat_map(|entry| hip_names(entry).chain([entry.cuda_name()]));
    let score = |candidate: &str| {
        let lower = candidate.to_lowercase();
        let similarity = strsim::normalized_damerau_levenshtein(&lower, &enabled_codes);
        (similarity >= MIN_SIMILARITY || lower.contains(&enabled_codes)).then_some(similarity)
    };
    let comparable = names.filter(|_| (1..MAX_NAME_BYTES).contains(&name.len()));
    let mut near: Vec<(f64, &str)> = comparable.filter_map(|candidate| Some((score(candidate)?, candidate))).collect();
    near.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(other.1)));
    near.dedup();
    let mut text = format!("{} is not in the tables, so translation leaves it as it is\n", name.escape_debug());
    if !near.is_empty() {
        let names: Vec<&str> = near.iter().take(MAX_SUGGESTIONS).map(|(_, name)| *name).collect();
        let _ = writeln!(text, "  near matches: {}", names.join(", "));
    }
    text
}
