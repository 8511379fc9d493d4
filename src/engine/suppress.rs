//! Applies `// hipify: ignore[…]` comments, and reports the `hipify:` comments that have no effect.

use crate::findings::{Code, Finding, Severity};
use crate::options::Options;
use crate::rules::SourceFile;
use crate::semantic::Type;
use crate::syntax::dialect::{self, keywords};
use crate::syntax::{Source, Suppression, Token, TokenKind};
use crate::text::Span;

/// Keeps the search for a line's ends short on a huge line.
const LINE_REACH: usize = 4096;

/// One code of an `ignore` comment.
struct Ignore {
    comment: Span,
    line: Span,
    code: Code,
    is_used: bool,
}

pub fn apply(file: &SourceFile<'_>, findings: &mut Vec<Finding>) {
    let (mut ignores, mut comment_findings) = (Vec::new(), Vec::new());
    for &(comment, ref suppression) in &file.source.suppressions {
        let make_malformed = |cause: String| Finding::new(Code::MalformedComment, comment, "hipify:", cause);
        match suppression {
            Suppression::Off(region) if is_stale_region(file, *region) => {
                let cause = "`hipify: off` encloses nothing that would be changed or reported";
                comment_findings.push(Finding::new(Code::StaleComment, comment, "off", cause.into()));
            }
            Suppression::Off(_) => {}
            Suppression::Malformed(cause) => comment_findings.push(make_malformed(cause.clone())),
            Suppression::Ignore(list) => match parse_codes(list) {
                Ok(codes) => {
                    let line = covered_line(file.source, comment);
                    ignores.extend(codes.into_iter().map(|code| Ignore { comment, line, code, is_used: false }));
                }
                Err(cause) => comment_findings.push(make_malformed(cause)),
            },
        }
    }
    ignores.sort_by_key(|ignore| (ignore.line, ignore.comment, ignore.code));
    ignores.dedup_by_key(|ignore| (ignore.comment, ignore.code));
    findings.retain(|finding| !silence(&mut ignores, finding));
    for ignore in ignores.iter().filter(|ignore| !ignore.is_used && could_be_raised(file, ignore)) {
        let name = ignore.code.description().name;
        let cause = format!("`ignore[{name}]` silences nothing");
        let stale = comment_findings.push_mut(Finding::new(Code::StaleComment, ignore.comment, name, cause));
        // The CUDA source that this was translated from may still need it.
        if file.context.written_for_hip && ignore.code.description().severity < Severity::Error {
            stale.severity = Severity::Note;
        }
    }
    findings.extend(comment_findings.into_iter().filter(|finding| !silence(&mut ignores, finding)));
}

fn parse_codes(list: &str) -> Result<Vec<Code>, String> {
    let parse_code = |name: &str| Code::named(name).ok_or_else(|| format!("no finding has the code or name `{name}`"));
    let codes = list
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(parse_code)
        .collect::<Result<Vec<_>, _>>()?;
    if codes.is_empty() { Err("`hipify: ignore[]` names no finding".into()) } else { Ok(codes) }
}

/// The comment's own line if code comes before it there, and otherwise the line of the next code.
fn covered_line(source: &Source, comment: Span) -> Span {
    let line_at = |offset: usize| {
        let from = offset.saturating_sub(LINE_REACH);
        let line =
            crate::text::find_line(&source.text[from..source.text.len().min(offset + LINE_REACH)], offset - from);
        Span::new(from + line.start, from + line.end)
    };
    let own = line_at(comment.start);
    let first = source.token_at(own.start);
    if first.exists() && first.kind() != TokenKind::LineEnd && first.span().start < comment.start {
        return own;
    }
    source.token_at(comment.end).to_option().map_or(own, |next| line_at(next.span().start))
}

/// Marks the comments that name this finding on a line that it touches. `ignores` is sorted by line.
fn silence(ignores: &mut [Ignore], finding: &Finding) -> bool {
    let first = ignores.partition_point(|ignore| ignore.line.end < finding.span.start);
    let touched = ignores[first..].iter_mut().take_while(|ignore| ignore.line.start < finding.span.end);
    touched.filter(|ignore| ignore.code == finding.code).map(|ignore| ignore.is_used = true).count() > 0
}

/// A comment is stale only if this run looks for its finding, and does so at that place.
fn could_be_raised(file: &SourceFile<'_>, ignore: &Ignore) -> bool {
    let Options { target, no_support, report_translated, .. } = file.options;
    let is_looked_for = match ignore.code {
        code if code.is_fixed_by_translation() => *report_translated,
        Code::NeedsSupport => *no_support,
        Code::RocmVersion | Code::LastErrorCleared => target.rocm.is_none(),
        Code::SharedMemoryLimit => target.archs.is_empty(),
        // Without `--arch` it is reported once a file, and with it at every use or at none.
        Code::NoTextureUnits => false,
        // These depend on a run's paths and flags, so another run may need the comment.
        Code::IncludeOutsidePaths | Code::IncludedFileSkipped => false,
        Code::StaleComment | Code::MalformedComment => false,
        _ => true,
    };
    is_looked_for && !file.source.is_switched_off(ignore.comment.start)
}

/// Whether `region` has no token that a rule could act on. A file that is off as a whole, as a support header is, is
/// meant to stay so.
fn is_stale_region(file: &SourceFile<'_>, region: Span) -> bool {
    let source = file.source;
    let is_whole_file = region.end == source.text.len() && region.start <= source.tokens().span().start;
    let mut tokens =
        source.token_at(region.start).to(source.tokens().last).iter().take_while(|it| it.span().start < region.end);
    !is_whole_file && source.text[region.range()].is_ascii() && !tokens.any(|token| may_concern_rules(file, token))
}

fn may_concern_rules<'a>(file: &SourceFile<'a>, token: Token<'a>) -> bool {
    let name = token.text();
    if !token.is_identifier() {
        return token.is_string()
            || token.is_any(&["#", "##", "%:"])
            || (token.is("<") && token.next().is("<") && token.prev().is("<"));
    }
    let is_keyword =
        [&keywords::ASM, &keywords::HOST_MATH, &keywords::LEAKED_MACROS].iter().any(|set| set.contains(name));
    let is_gpu_type = |it: &Type<'a>| it.vector_width().is_some() || it.external_name().is_some();
    is_keyword
        || token.is_any(&["register", "alignas"])
        || dialect::is_built_in(name)
        || name.to_ascii_lowercase().starts_with(b"cu")
        || file.options.mappings.find_name(name).is_some()
        || file.model.get_type(token.to(token)).candidates().iter().any(is_gpu_type)
        || (token.is_member() && file.model.get_object_type(token).candidates().iter().any(is_gpu_type))
        || !file.model.find_macro_definitions(token).is_empty()
}
