//! Handles warp collectives and block barriers at which threads meet from different branches.

use super::calls::{is_block_barrier, is_collective, list_uses};
use super::can_rewrite;
use super::warp_layout::WarpDependency;
use crate::edit::Segment;
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::threads::{ThreadSet, find_reaching_threads, find_threads};
use crate::syntax::control_flow::{IfStatement, list_enclosing_ifs, list_statements};
use crate::syntax::{Call, Declaration, Token, Tokens, work_limit};
use crate::text::{Span, find_line};

/// The search for the ends of a line reads this many bytes in one step of the work limit.
const BYTES_PER_STEP: usize = 64;

pub fn run<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    sync_calls: &[Token<'a>],
    dependencies: &mut Vec<WarpDependency<'a>>,
) {
    let mut merged: Vec<Tokens<'a>> = Vec::new();
    for &call in sync_calls.iter().filter(|call| work_limit::charge_steps(1) && is_under_keyword(**call, &["else"])) {
        let Some((statement, first_call)) = find_call_in_other_arm(file, call) else { continue };
        if merge_calls(file, changes, statement, [first_call, call]).is_some() {
            merged.push(statement.keyword.to(statement.else_arm.last));
        } else if !is_block_barrier(call) {
            let name = first_call.display();
            let message = format!("`{name}` expects lanes that are in the other arm of this `if`");
            changes.report(Code::DivergentWarpSync, first_call.span(), name, message);
        }
    }
    let barriers = sync_calls.iter().copied().filter(|call| is_block_barrier(*call));
    find_divergent_barriers(file, barriers.filter(|it| !merged.iter().any(|range| range.contains(*it))), dependencies);
}

/// Whether a statement around `token` starts with one of `keywords`.
fn is_under_keyword(token: Token<'_>, keywords: &[&str]) -> bool {
    token.ancestors().chain([token]).any(|it| it.parent().exists() && it.statement_start().is_any(keywords))
}

/// Returns an `if` that splits a warp and has `call` in its `else` arm, with the matching call in its first arm.
fn find_call_in_other_arm<'a>(file: &SourceFile<'a>, call: Token<'a>) -> Option<(IfStatement<'a>, Token<'a>)> {
    let get_mask = |name: Token<'a>| Some(name.find_argument_list().to_option()?.contents().parts().next());
    let mask = get_mask(call)?;
    let is_same_call = |other: &Token<'a>| {
        other.text() == call.text() && get_mask(*other).is_some_and(|it| it.map(Tokens::text) == mask.map(Tokens::text))
    };
    list_enclosing_ifs(call).filter(|statement| statement.else_arm.contains(call)).find_map(|statement| {
        let index = statement.else_arm.first.to(call).iter().filter(is_same_call).count() - 1;
        let other = statement.then_arm.iter().filter(is_same_call).nth(index)?;
        let [taken, not_taken] = [true, false].map(|outcome| find_threads(&file.model, statement.condition, outcome));
        let splits_warp = taken?.shares_warp_with(not_taken?) && !taken?.intersects(not_taken?);
        (splits_warp && mask.is_none_or(|mask| file.model.is_constant(mask))).then_some((statement, other))
    })
}

/// An arm of an `if`, divided at the statement with its only collective.
struct SplitArm<'a> {
    before: Tokens<'a>,
    /// From the statement with the call to the end of the arm.
    rest: Tokens<'a>,
    /// From the function name to the `)`.
    call: Tokens<'a>,
    arguments: Vec<Tokens<'a>>,
}

impl<'a> SplitArm<'a> {
    fn new(file: &SourceFile<'a>, arm: Tokens<'a>, name: Token<'a>) -> Option<Self> {
        let contents = if arm.first.is("{") { arm.first.contents() } else { arm };
        let statement = list_statements(arm).find(|statement| statement.contains(name))?;
        let (before, call) = (contents.first.to(statement.first.prev()), Call::at(name)?);
        let is_conditional = |it: Token<'a>| it.is_any(&["if", "for", "while", "do", "switch", "?", "&&", "||", "{"]);
        let is_used_later =
            |it: Declaration<'a>| file.model.find_references(it).last().is_some_and(|it| *it > before.last);
        let is_movable = !statement.first.to(name).iter().any(is_conditional)
            && arm.iter().filter(|it| is_collective(*it)).count() == 1
            && !before.top_level_tokens().filter_map(Declaration::at).any(is_used_later);
        let call_tokens = name.path_start().to(call.open.matching_bracket());
        is_movable.then(|| Self {
            before,
            rest: statement.first.to(contents.last),
            call: call_tokens,
            arguments: call.arguments,
        })
    }

    /// Returns the statements that follow the merged call, which use `result` in its stead.
    fn list_later_segments(&self, result: Option<&'a str>) -> Vec<Segment<'a>> {
        let (rest, call) = (self.rest.span(), self.call.span());
        match result {
            Some(result) => {
                vec![Span::new(rest.start, call.start).into(), result.into(), Span::new(call.end, rest.end).into()]
            }
            None => vec![self.call.last.next().next().to(self.rest.last).span().into()],
        }
    }
}

/// Splits `statement` in two, with one call between them that all lanes make.
fn merge_calls<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    statement: IfStatement<'a>,
    [first_call, second_call]: [Token<'a>; 2],
) -> Option<()> {
    let tokens = statement.keyword.to(statement.else_arm.last);
    let declares_variable =
        statement.condition.top_level_tokens().any(|it| it.is(";") || Declaration::at(it).is_some());
    if !can_rewrite(file, tokens.first) || declares_variable || tokens.iter().any(Token::in_directive) {
        return None;
    }
    let [first, second] = [(statement.then_arm, first_call), (statement.else_arm, second_call)]
        .map(|(arm, name)| SplitArm::new(file, arm, name));
    let (first, second) = (first?, second?);
    let get_value_type =
        |arm: &SplitArm<'a>| file.model.get_type(*arm.arguments.get(1)?).map(|it| (it.base, it.pointer_depth)).known();
    // The conditional operator would convert operands of different types.
    let is_shuffle = first_call.text().starts_with(b"__shfl");
    let has_one_type = || {
        first.arguments.get(1).map(|it| it.text()) == second.arguments.get(1).map(|it| it.text())
            || get_value_type(&first).is_some_and(|it| Some(it) == get_value_type(&second))
    };
    if first.arguments.len() != second.arguments.len() || (is_shuffle && !has_one_type()) {
        return None;
    }

    let line = &file.source.text[find_line(&file.source.text, tokens.span().start).range()];
    if !work_limit::charge_steps(line.len() / BYTES_PER_STEP) {
        return None;
    }
    let indentation = String::from_utf8_lossy(&line[..line.len() - line.trim_ascii_start().len()]);
    let line_break = format!("{}{indentation}  ", file.source.line_ending);
    let make_if = |then_arm: Vec<Segment<'a>>, else_arm: Vec<Segment<'a>>| {
        let head = format!("{line_break}if (hipify_condition) {{ ");
        [vec![head.into()], then_arm, vec![" } else { ".into()], else_arm, vec![" }".into()]].concat()
    };
    let mut segments: Vec<Segment<'a>> =
        vec!["{ const bool hipify_condition = bool(".into(), statement.condition.span().into(), ");".into()];
    if !first.before.is_empty() || !second.before.is_empty() {
        segments.extend(make_if(vec![first.before.span().into()], vec![second.before.span().into()]));
    }
    let result = (!first_call.is_any(&["__syncwarp", "__syncthreads"])).then_some("hipify_result");
    segments.push((line_break.clone() + result.map_or("", |_| "const auto hipify_result = ")).into());
    segments.push(first.call.first.to(first_call.next()).span().into());
    for (index, (left, right)) in first.arguments.iter().zip(&second.arguments).enumerate() {
        segments.push(if index == 0 { "" } else { ", " }.into());
        segments.extend(match left.text() == right.text() {
            true => vec![left.span().into()],
            false => {
                vec!["hipify_condition ? (".into(), left.span().into(), ") : (".into(), right.span().into(), ")".into()]
            }
        });
    }
    segments.push(");".into());
    segments.extend(make_if(first.list_later_segments(result), second.list_later_segments(result)));
    segments.push(" }".into());
    segments.retain(|segment| !matches!(segment, Segment::Source(span) if span.is_empty()));
    let change = changes.add(first_call.span(), first_call.display());
    change.rewrite(tokens.span(), segments).describe("meets a call in the other arm, which only NVIDIA GPUs allow");
    Some(())
}

/// Finds each function in which disjoint sets of threads wait at different barriers and may share a wavefront.
fn find_divergent_barriers<'a>(
    file: &SourceFile<'a>,
    barriers: impl Iterator<Item = Token<'a>>,
    dependencies: &mut Vec<WarpDependency<'a>>,
) {
    let model = &file.model;
    let (mut sites, mut previous_body) = (Vec::new(), None);
    for barrier in barriers {
        sites.push(barrier);
        // A call of a function with a barrier counts as one.
        if let Some(function) = barrier.functions().next()
            && previous_body.replace(function.body) != Some(function.body)
            && function.name().is_identifier()
            && !model.is_kernel(function)
        {
            sites.extend(list_uses(file, function));
        }
    }
    sites.retain(|site| is_under_keyword(*site, &["if", "else"]));
    sites.sort_unstable_by_key(|site| site.span());
    sites.dedup();
    for group in sites.chunk_by(|left, right| left.ancestors().last() == right.ancestors().last()) {
        let mut earlier: Vec<(Token<'a>, ThreadSet)> = Vec::new();
        for &site in if group.len() > 1 { group } else { &[] } {
            let Some(function) = model.find_device_function(site) else { continue };
            let threads = find_reaching_threads(model, function, site);
            let is_divergent = |&(body, other): &(Token<'a>, ThreadSet)| {
                body == function.body && !other.intersects(threads) && other.may_share_wavefront_with(threads)
            };
            if earlier.iter().any(is_divergent) {
                let message = "warps of one 64-lane wavefront reach this barrier on different branches".to_owned();
                let (tokens, subject) = (site.to(site), "__syncthreads".to_owned());
                dependencies.push(WarpDependency { function, tokens, code: Code::DivergentWarpSync, subject, message });
            }
            if !earlier.contains(&(function.body, threads)) {
                earlier.push((function.body, threads));
            }
        }
    }
}
