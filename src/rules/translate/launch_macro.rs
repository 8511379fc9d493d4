//! Writes launches as `hipLaunchKernelGGL`, under `--launch-syntax ggl`.

use crate::edit::Segment;
use crate::options::LaunchSyntax;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Launch, NodeKind, Token, Tokens};
use crate::text::Span;

/// Grid, block, shared memory bytes and stream.
const CONFIGURATION: usize = 4;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if file.options.launch_syntax == LaunchSyntax::Ggl {
        for (span, segments) in file.launches.iter().filter_map(|launch| build_macro_call(file, *launch)) {
            changes.add(span, "hipLaunchKernelGGL").rewrite(span, segments);
        }
    }
}

/// Returns `None` where the macro, which is a statement with a fixed argument list, is not valid.
fn build_macro_call<'a>(file: &SourceFile<'a>, launch: Launch<'a>) -> Option<(Span, Vec<Segment<'a>>)> {
    let (kernel, configuration, open) = (launch.kernel(), launch.configuration(), launch.close.last.next());
    let close = open.matching_bracket().to_option().filter(|_| open.is("(") && !kernel.is_empty())?;
    let is_hidden = |part: &Tokens<'_>| part.is_empty() || part.last.is("__VA_ARGS__");
    let has_directive = kernel.first.to(close).iter().any(|token| token.in_directive() != open.in_directive());
    let is_complete = (2..=CONFIGURATION).contains(&configuration.len()) && !configuration.iter().any(is_hidden);
    if !is_complete || has_directive || !is_statement(file, kernel.first.to(close)) {
        return None;
    }

    let mut segments = vec!["hipLaunchKernelGGL(".into()];
    // A macro's parameter may turn out to hold commas.
    let may_split = has_comma(kernel) || kernel.iter().any(Token::is_macro_parameter);
    segments.extend(enclose(may_split.then_some("HIP_KERNEL_NAME("), kernel));
    segments.extend(make_comma(kernel.last, launch.open.first, launch.open.last));
    for (index, part) in configuration.iter().enumerate() {
        segments.extend(enclose(has_comma(*part).then_some(if part.first.is("{") { "(dim3" } else { "(" }), *part));
        segments.extend(configuration.get(index + 1).map(|next| get_gap(part.last, next.first).into()));
    }
    segments.push(", 0".repeat(CONFIGURATION - configuration.len()).into());
    if open.next() != close {
        segments.extend(make_comma(configuration.last()?.last, launch.close.first, open));
    }
    segments.push(Span::new(open.next().span().start, close.span().end).into());
    Some((kernel.span().to(close.span()), segments))
}

/// Whether `launch` is a whole expression statement.
fn is_statement<'a>(file: &SourceFile<'a>, launch: Tokens<'a>) -> bool {
    let call = file.model.find_node(launch.last).known().and_then(|arguments| arguments.parent());
    call.and_then(|call| call.parent()).is_some_and(|parent| parent.kind() == NodeKind::ExpressionStatement)
}

fn has_comma(tokens: Tokens<'_>) -> bool {
    tokens.top_level_tokens().any(|token| token.is_any(&[",", "{"]))
}

fn enclose<'a>(opener: Option<&'a str>, tokens: Tokens<'a>) -> Vec<Segment<'a>> {
    match opener {
        Some(opener) => vec![opener.into(), tokens.span().into(), ")".into()],
        None => vec![tokens.span().into()],
    }
}

fn get_gap(before: Token<'_>, after: Token<'_>) -> Span {
    Span::new(before.span().end, after.span().start)
}

/// A comma for the punctuation from `first` to `last`, with the line breaks and comments around that.
fn make_comma<'a>(before: Token<'a>, first: Token<'a>, last: Token<'a>) -> Vec<Segment<'a>> {
    let gaps = [get_gap(before, first), get_gap(last.prev(), last), get_gap(last, last.next())];
    let is_layout = |gap: &Span| before.source.text[gap.range()].iter().any(|byte| !matches!(byte, b' ' | b'\t'));
    let layout: Vec<Segment<'a>> = gaps.into_iter().filter(is_layout).map(Segment::from).collect();
    [if layout.is_empty() { ", " } else { "," }.into()].into_iter().chain(layout).collect()
}
