//! Validation of mapping entries beyond the TOML schema.

use super::{CallForm, MappingEntry, NameKind, TemplatePart, parse_template};

/// Returns the cause as an error if `entry` is inconsistent.
pub fn check(kind: NameKind, key: &str, entry: &MappingEntry<String>) -> Result<(), String> {
    check_key(kind, key, entry)?;
    let forms = || entry.calls.iter().chain(&entry.roc_call);
    let when = entry.when.iter().map(|when| &when.hip);
    let names =
        [&entry.hip, &entry.roc].into_iter().chain(when).chain(forms().flat_map(|form| [&form.hip, &form.args]));
    let mut written = names.flatten().chain(&entry.include).chain(&entry.define);
    if written.any(|text| text.contains(char::is_control)) {
        return Err("text that goes into the source must stay on one line".into());
    }
    if let Some((since, until)) = entry.since.zip(entry.until).filter(|(since, until)| since >= until) {
        return Err(format!("`since` ({since}) must come before `until` ({until})"));
    }
    if kind != NameKind::Function && (!entry.cast.is_empty() || forms().next().is_some()) {
        return Err("`cast` and `calls` belong under [functions]".into());
    }
    if kind != NameKind::Header && !entry.define.is_empty() {
        return Err("`define` belongs under [headers]".into());
    }
    if entry.cast.contains_key(&0) {
        return Err("`cast` counts arguments from 1".into());
    }
    if !(1..=entry.order.len()).all(|position| entry.order.contains(&position)) {
        return Err(format!("`order` must contain each of 1 to {} once", entry.order.len()));
    }
    forms().try_for_each(check_form)
}

fn check_key(kind: NameKind, key: &str, entry: &MappingEntry<String>) -> Result<(), String> {
    let is_word = |pattern: &str| {
        pattern.starts_with(|first: char| !first.is_ascii_digit())
            && pattern.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$'))
    };
    let (is_sound, expected) = match kind {
        NameKind::Header => (!key.is_empty() && !key.contains(['<', '>', '"']), "a path without brackets or quotes"),
        NameKind::Field => {
            (key.split_once('.').is_some_and(|(owner, member)| is_word(owner) && is_word(member)), "`Struct.member`")
        }
        _ => match key.strip_suffix('*') {
            Some(prefix) => (is_word(prefix) && entry.hip.is_none(), "a name, since only [[unsupported]] takes a `*`"),
            None => (key.split("::").all(is_word), "a name"),
        },
    };
    if is_sound { Ok(()) } else { Err(format!("the key must be {expected}")) }
}

fn check_form(form: &CallForm<String>) -> Result<(), String> {
    let in_template = form.args.iter().flat_map(|args| parse_template(args)).filter_map(|part| match part {
        TemplatePart::Argument(position) => Some(position),
        TemplatePart::Text(_) => None,
    });
    let mut positions = form.cast.keys().chain(form.unless.keys()).chain(&form.null).copied().chain(in_template);
    match positions.find(|position| !(1..=form.arity).contains(position)) {
        Some(position) => Err(format!("a call with `arity` {} has no argument {position}", form.arity)),
        None => Ok(()),
    }
}
