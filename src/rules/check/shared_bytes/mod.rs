//! Notes a narrow variable or cast that carries the size of dynamic shared memory, and widens it on request.

mod sites;
mod value;
mod widening;

use rustc_hash::FxHashSet;

use self::value::{NarrowCast, Variable, list_addends, may_be_negative, mentions_sizeof};
use self::widening::{UnsafeReason, WideningAnalyzer};
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Token, Tokens};
use crate::text::Span;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let sizes = sites::find_size_arguments(file);
    // Each name comes with whether it certainly carries the size. Otherwise its value must involve `sizeof`.
    let mut pending: Vec<(Token<'a>, bool)> = Vec::new();
    for &size in &sizes {
        if let Some(cast) = NarrowCast::find_leading(file, size) {
            handle_cast(file, changes, cast, None);
        }
        pending.extend(list_carriers(file, size, true));
    }
    pending.extend(sites::find_wrapper_arguments(file).into_iter().map(|name| (name, false)));

    let (analyzer, mut seen) = (WideningAnalyzer { file, sizes: &sizes }, FxHashSet::default());
    while let Some((name, is_certain)) = pending.pop() {
        let declarations = file.model.resolve(name);
        let Some(&declaration) = declarations.candidates().first().filter(|it| !seen.contains(&it.name)) else {
            continue;
        };
        let Some(variable) = Variable::new(file, declaration) else { continue };
        if !is_certain && !variable.values.iter().any(|value| mentions_sizeof(*value)) {
            continue;
        }
        seen.insert(declaration.name);
        pending.extend(variable.values.iter().flat_map(|&value| list_carriers(file, value, variable.bits == 64)));
        let active_values = variable.values.iter().filter(|value| value.first.is_active());
        let casts: Vec<NarrowCast<'a>> =
            active_values.filter_map(|&value| NarrowCast::find_leading(file, value)).collect();
        if variable.bits == 64 {
            casts.into_iter().for_each(|cast| handle_cast(file, changes, cast, Some(declaration.name)));
            continue;
        }
        let reason = match declarations.candidates() {
            [_] => analyzer.find_unsafe_use(&variable),
            _ => Some(UnsafeReason::SharedDeclaration),
        };
        let (name, spelled_type) = (declaration.name, variable.get_spelled_type());
        if reason.is_none() && is_fixing(file) {
            let change = changes.add(name.span(), name.display()).replace(spelled_type.span(), "size_t");
            casts.iter().for_each(|cast| cast.remove(file, change));
        } else {
            let narrow_type =
                casts.first().filter(|_| spelled_type.first.is("auto")).map_or(spelled_type, |cast| cast.target);
            let message = format!(
                "`{}` carries the shared memory size as `{}`, not `size_t`",
                name.display(),
                format_type(narrow_type)
            );
            report(file, changes, name.span(), &name.display(), message, reason);
        }
    }
}

/// Returns the names that `size` is the sum of, or a choice between.
fn list_carriers<'a>(file: &SourceFile<'a>, size: Tokens<'a>, is_wide: bool) -> Vec<(Token<'a>, bool)> {
    let terms = list_addends(file, size);
    let is_sum = terms.iter().any(|term| term.first.prev().is_any(&["+", "+="]));
    let names = terms.into_iter().filter_map(Tokens::single).filter(|name| name.is_identifier());
    names.map(|name| (name, is_wide && !is_sum)).collect()
}

fn is_fixing(file: &SourceFile<'_>) -> bool {
    file.options.fixes.contains(&Code::NarrowSharedBytes)
}

/// Handles a cast in the size argument itself, or in a value of the wide variable `variable_name`.
fn handle_cast<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    cast: NarrowCast<'a>,
    variable_name: Option<Token<'a>>,
) {
    let reason = may_be_negative(cast.operand).then_some(UnsafeReason::MayBeNegative);
    let target = format_type(cast.target);
    if reason.is_none() && is_fixing(file) {
        return cast.remove(file, changes.add(cast.whole.span(), target));
    }
    let name = variable_name.or(cast.operand.single()).filter(|name| name.is_identifier()).map(Token::display);
    let quoted_name = name.as_ref().map_or_default(|name| format!(" `{name}`"));
    let message = format!("a cast to `{target}` narrows the shared memory size{quoted_name}");
    report(file, changes, cast.whole.span(), name.as_deref().unwrap_or(&target), message, reason);
}

fn report(
    file: &SourceFile<'_>,
    changes: &mut ChangeSet<'_>,
    span: Span,
    subject: &str,
    message: String,
    reason: Option<UnsafeReason>,
) {
    let finding = changes.report(Code::NarrowSharedBytes, span, subject, message);
    if let Some(reason) = reason.map(UnsafeReason::describe) {
        finding.set_next_step(format!("change it to `size_t` by hand; `--fix` leaves it, since {reason}"));
        if is_fixing(file) {
            finding.message.push_str(&format!("; not fixed, since {reason}"));
        }
    }
}

/// Formats a type on one line.
fn format_type(tokens: Tokens<'_>) -> String {
    tokens.iter().map(Token::display).collect::<Vec<_>>().join(" ").replace(" :: ", "::")
}
