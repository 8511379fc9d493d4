//! Formats lowered PTX as the replacement of its `asm` statement.
//!
//! One instruction becomes one C++ statement. Several become an immediately invoked lambda, so that each operand is
//! still evaluated once and the result is still one statement.

use super::lower::{Lowered, Part};
use crate::edit::Segment;
use crate::syntax::ptx::Asm;
use crate::syntax::{Token, Tokens};
use crate::text::{Span, find_line};

/// The maximum distance to the start of the line, which bounds the cost of a long line.
const MAX_INDENT_BYTES: usize = 200;

/// One text that an `asm` statement can have, and its translation.
pub struct Variant {
    pub text: String,
    pub lowered: Lowered,
}

/// Whether macros supply part of the text. The translation then selects its variant at compile time.
pub fn has_macro_template(asm: &Asm<'_>) -> bool {
    asm.template.iter().any(Token::is_identifier)
}

pub fn build_segments<'a>(asm: &Asm<'a>, variants: &[Variant]) -> Vec<Segment<'a>> {
    let mut use_counts = vec![0; asm.bindings.len()];
    for part in variants.iter().flat_map(|variant| &variant.lowered.statements).flatten() {
        if let Part::Binding(index) = part {
            use_counts[*index] += 1;
        }
    }
    let line_break = make_line_break(asm.tokens.first);
    let mut segments = collect_comments(asm, &line_break);
    match variants {
        [Variant { lowered, .. }]
            if let [statement] = lowered.statements.as_slice()
                && !has_macro_template(asm)
                && lowered.locals.is_empty()
                && can_substitute_operands(asm, lowered, &use_counts) =>
        {
            for part in statement {
                match part {
                    Part::Text(text) => segments.push(text.clone().into()),
                    Part::Binding(index) => segments.extend(operand(asm.bindings[*index].expression)),
                }
            }
        }
        _ => {
            segments.extend(build_lambda(asm, variants, &use_counts, &line_break));
            segments.push("(".into());
            for (index, binding) in asm.bindings.iter().enumerate() {
                segments.extend((index > 0).then(|| ", ".into()));
                segments.extend(operand(binding.expression));
            }
            segments.push(")".into());
        }
    }
    segments
}

/// Whether the operands can be substituted without a lambda. In a macro, an identifier may expand to an expression.
fn can_substitute_operands(asm: &Asm<'_>, lowered: &Lowered, use_counts: &[usize]) -> bool {
    let is_repeatable = |expression: Tokens<'_>| expression.single().is_some_and(|token| !token.in_directive());
    asm.bindings
        .iter()
        .zip(use_counts)
        .all(|(binding, &count)| count == 1 || (count > 1 && is_repeatable(binding.expression)))
        && lowered.written.iter().all(|&index| asm.bindings[index].is_output)
}

fn operand<'a>(expression: Tokens<'a>) -> Vec<Segment<'a>> {
    if expression.top_level_tokens().any(|token| token.is_any(&[",", "?", "="])) {
        vec!["(".into(), expression.span().into(), ")".into()]
    } else {
        vec![expression.span().into()]
    }
}

fn build_lambda<'a>(asm: &Asm<'a>, variants: &[Variant], use_counts: &[usize], line_break: &str) -> Vec<Segment<'a>> {
    let parameters = asm.bindings.iter().enumerate().map(|(index, binding)| {
        let name = if use_counts[index] == 0 { String::new() } else { format!("operand{index}") };
        format!("auto {}{name}", if binding.is_output { "&&" } else { "" }).trim_end().to_owned()
    });
    let head = format!("[]({}) {{", parameters.collect::<Vec<_>>().join(", "));
    let indented = format!("{line_break}  ");
    if let [variant] = variants
        && !has_macro_template(asm)
    {
        return vec![(head + &format_block(&variant.lowered, line_break)).into()];
    }
    let mut body: String = variants.iter().map(|it| format!(",{indented}    {}", quote_text(&it.text))).collect();
    body += &format!(");{indented}static_assert(ptx_variant >= 0, \"this PTX text has no translation\");");
    for (index, variant) in variants.iter().enumerate() {
        body += &format!("{indented}if (ptx_variant == {index}) {{{}", format_block(&variant.lowered, &indented));
    }
    vec![
        format!("{head}{indented}constexpr int ptx_variant = hipify::ptx::find_text(").into(),
        asm.template.span().into(),
        format!("{body}{line_break}}}").into(),
    ]
}

/// Returns the declarations and statements of `lowered`, and a closing brace.
fn format_block(lowered: &Lowered, line_break: &str) -> String {
    let locals = lowered.locals.iter().map(|(cpp_type, name)| format!("{cpp_type} {name}{{}}"));
    let format_part = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Binding(index) => format!("operand{index}"),
    };
    let lines: Vec<String> =
        locals.chain(lowered.statements.iter().map(|parts| parts.iter().map(format_part).collect())).collect();
    let (before_line, before_end) =
        if lines.len() == 1 { (" ".to_owned(), " ") } else { (format!("{line_break}  "), line_break) };
    let body: String = lines.iter().flat_map(|line| [&before_line, line.as_str(), ";"]).collect();
    format!("{body}{before_end}}}")
}

/// Returns `text` as a C++ string literal of graphic ASCII characters and spaces. `find_text` compares only the former.
fn quote_text(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_graphic()).filter(|word| !word.is_empty());
    format!("{:?}", words.collect::<Vec<_>>().join(" "))
}

/// Returns a line ending and the indentation of `keyword`'s line, with a line continuation inside a macro.
fn make_line_break(keyword: Token<'_>) -> String {
    let start = keyword.span().start;
    let before = &keyword.source.text[start.saturating_sub(MAX_INDENT_BYTES)..start];
    let line = &before[find_line(before, before.len()).range()];
    let indent: String =
        line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).map(|&byte| char::from(byte)).collect();
    format!("{}{}{indent}", if keyword.in_directive() { " \\" } else { "" }, keyword.source.line_ending)
}

/// Returns the comments outside the operands, which are moved before the translation.
fn collect_comments<'a>(asm: &Asm<'a>, line_break: &str) -> Vec<Segment<'a>> {
    let (source, span) = (asm.tokens.first.source, asm.tokens.span());
    let from = source.comments.partition_point(|comment| comment.start < span.start);
    let mut segments = Vec::new();
    for &comment in source.comments[from..].iter().take_while(|comment| comment.end <= span.end) {
        let next = asm.bindings.partition_point(|binding| binding.expression.span().end <= comment.start);
        if !asm.bindings.get(next).is_some_and(|binding| binding.expression.span().covers(comment)) {
            let text = source.text[comment.range()].trim_ascii_end();
            let (kept, ends_line) = (Span::new(comment.start, comment.start + text.len()), text.starts_with(b"//"));
            segments.extend([kept.into(), if ends_line { line_break.to_owned().into() } else { " ".into() }]);
        }
    }
    segments
}
