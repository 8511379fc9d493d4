//! Overloads and `case` labels that were distinct in CUDA and are one in HIP.
//! Duplicates with equivalent bodies are merged; the others are reported.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::findings::{Code, Severity};
use crate::mappings::{NameKind, Resolution};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{ApiUse, Property};
use crate::syntax::work_limit::charge_steps;
use crate::syntax::{Declaration, Function, Token, Tokens};
use crate::text::{Span, find_next_line_start, get_content_start};

/// A label or a function, of which its scope may have only one.
struct Definition<'a, 'u> {
    /// The CUDA name that makes it differ from its duplicate.
    cause: &'u ApiUse<'a>,
    /// From `case` to the colon, or from the start of the declaration to its parameters' end.
    head: Tokens<'a>,
    /// The parameters' names, which may differ between bodies that do the same.
    parameters: Vec<&'a [u8]>,
    /// What it does. Empty for a prototype, and for a label that shares the statements after it.
    body: Tokens<'a>,
    /// Its identity in CUDA.
    cuda: Vec<&'a [u8]>,
}

/// The offset of a scope, and an identity in HIP.
type Definitions<'a, 'u> = FxHashMap<(usize, Vec<&'a [u8]>), Vec<Definition<'a, 'u>>>;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    report_switched_on(file, changes);
    let mut definitions = Definitions::default();
    let mut last_list = None;
    for api_use in file.api_uses.iter().filter(|api_use| api_use.mapping.entry.hip.is_some()) {
        let (first, list) = (api_use.tokens.first, api_use.tokens.first.parent());
        let definition = match api_use.mapping.kind {
            NameKind::Constant if first.prev().is("case") && api_use.tokens.last.next().is(":") => {
                Some(define_label(api_use))
            }
            NameKind::Type if list.is("(") && last_list.replace(list) != Some(list) => define_overload(api_use, list),
            _ => None,
        };
        let Some((definition, identity)) = definition else { continue };
        let hip = identity.into_iter().map(|token| get_hip_spelling(file, token)).collect();
        match definitions.entry((definition.head.first.parent().span().end, hip)) {
            Entry::Vacant(slot) => drop(slot.insert(vec![definition])),
            Entry::Occupied(mut duplicates) => {
                let collides = |duplicate: &&Definition<'a, '_>| {
                    duplicate.cuda != definition.cuda && !duplicate.head.first.is_exclusive_with(definition.head.first)
                };
                if let Some(duplicate) = duplicates.get().iter().take_while(|_| charge_steps(8)).find(collides) {
                    merge_or_report(file, changes, duplicate, &definition);
                }
                duplicates.get_mut().push(definition);
            }
        }
    }
}

fn define_label<'a, 'u>(api_use: &'u ApiUse<'a>) -> (Definition<'a, 'u>, Vec<Token<'a>>) {
    let head = api_use.tokens.first.prev().to(api_use.tokens.last.next());
    let statements = head.last.next().following_siblings().take_while(|token| !token.is_any(&["case", "default"]));
    let last = statements.last().map_or(head.last, Token::other_end);
    let cuda = vec![api_use.mapping.key.as_bytes()];
    let definition = Definition { cause: api_use, head, parameters: Vec::new(), body: head.last.next().to(last), cuda };
    (definition, vec![api_use.tokens.first])
}

/// The function that these parentheses are the parameters of, with the tokens of its signature.
fn define_overload<'a, 'u>(api_use: &'u ApiUse<'a>, list: Token<'a>) -> Option<(Definition<'a, 'u>, Vec<Token<'a>>)> {
    let name = list.prev().matching_angle_bracket().prev().to_option().unwrap_or(list.prev());
    let start = name.statement_start();
    let end = list.head_end()?;
    let is_definition = Function::from_body(end).is_some_and(|function| function.parameters == list);
    let is_member_prototype = || end.is(";") && list.is_in_class_body();
    if !is_definition && !is_member_prototype() {
        return None;
    }
    let qualified = name.path_start();
    let first = if name.is_identifier() { qualified } else { start };
    let mut identity: Vec<Token<'a>> = first.to(list).iter().collect();
    let mut parameters = Vec::new();
    for parameter in list.contents().split_at_commas() {
        let words = parameter.iter().take_while(|token| !token.is("="));
        let (names, types): (Vec<_>, Vec<_>) = words.partition(|token| Declaration::at(*token).is_some());
        parameters.extend(names.into_iter().map(Token::text));
        // `const` on a value makes no other overload.
        let is_value = !types.iter().any(|token| token.is_any(&["*", "&", "["]));
        identity.extend(types.into_iter().filter(|token| !(is_value && token.is("const"))));
    }
    identity.extend(list.matching_bracket().to(end.prev()).iter().filter(|token| token.is("const")));
    let cuda = identity.iter().map(|token| token.text()).collect();
    let body = if is_definition { end.to(end.matching_bracket()) } else { end.to(start) };
    Some((Definition { cause: api_use, head: start.to(end.prev()), parameters, body, cuda }, identity))
}

/// The token as it reads after renaming.
fn get_hip_spelling<'a>(file: &SourceFile<'a>, token: Token<'a>) -> &'a [u8] {
    let Some(entry) = file.find_api_use(token).map(|api_use| &api_use.mapping.entry) else { return token.text() };
    match file.options.target.resolve(entry) {
        Resolution::Available(Some(name)) if Some(name) == entry.hip => entry.alias_of.unwrap_or(name).as_bytes(),
        Resolution::Available(Some(name)) => name.as_bytes(),
        _ => token.text(),
    }
}

fn merge_or_report<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    earlier: &Definition<'a, '_>,
    later: &Definition<'a, '_>,
) {
    let is_always_there = earlier.head.first.is_implied_by(later.head.first);
    let (key, other) = (later.cause.mapping.key, earlier.cause.mapping.key);
    let span = later.cause.tokens.span();
    if let Some(redundant_tokens) = find_redundant_tokens(file, earlier, later).filter(|_| is_always_there) {
        changes.add(span, key).remove(extend_to_lines(redundant_tokens));
        return;
    }
    let what = if later.head.first.is("case") { "labels" } else { "overloads" };
    let hip = String::from_utf8_lossy(get_hip_spelling(file, later.cause.tokens.first));
    let message = format!("`{key}` and `{other}` are both `{hip}` in HIP, so two {what} that differ become one");
    let finding = changes.report(Code::NamesCollide, span, key, message);
    if !is_always_there || !later.head.first.is_implied_by(earlier.head.first) {
        finding.severity = Severity::Warning;
        finding.message.push_str(" in a build that takes both `#if` branches");
    }
}

/// What can be deleted of the later duplicate without changing what the program does.
fn find_redundant_tokens<'a>(
    file: &SourceFile<'a>,
    earlier: &Definition<'a, '_>,
    later: &Definition<'a, '_>,
) -> Option<Tokens<'a>> {
    let whole = later.head.first.to(later.body.last.to_option().unwrap_or(later.head.last));
    if whole.iter().any(|token| token.in_directive() != whole.first.in_directive()) {
        return None;
    }
    if !later.head.first.is("case") {
        let same = are_equivalent(file, [earlier, later], |definition| definition.head)
            && are_equivalent(file, [earlier, later], |definition| definition.body);
        let semicolon = if later.body.is_empty() { whole.last.next() } else { whole.last };
        return same.then(|| whole.first.to(semicolon));
    }
    let between = earlier.head.last.next().to(later.head.first.prev());
    let is_label = |token: Token<'_>| token.is_any(&["case", ":", "::"]) || token.prev().is_any(&["case", "::"]);
    if between.iter().all(is_label) {
        return Some(later.head);
    }
    let same = ends_with_jump(earlier.body) && are_equivalent(file, [earlier, later], |definition| definition.body);
    let before = later.head.first.prev();
    // Statements that another label shares, or that the code above runs into, have to stay.
    let is_only_entry = !before.is(":") && ends_with_jump(before.statement_start().to(before));
    same.then_some(if is_only_entry { whole } else { later.head })
}

/// Whether the last of these statements jumps away.
fn ends_with_jump(statements: Tokens<'_>) -> bool {
    let end = if statements.last.is("}") { statements.last.prev() } else { statements.last };
    let is_own_block = end == statements.last || statements.last.matching_bracket().prev().is(":");
    let statement = end.statement_start().to(end);
    let jump =
        statement.top_level_tokens().find(|token| token.is_any(&["break", "return", "continue", "throw", "goto"]));
    is_own_block && end.is(";") && jump.is_some_and(|jump| jump == statement.first || jump.prev().is(":"))
}

/// Whether a part of two duplicates is the same after renaming, whatever they call their parameters.
fn are_equivalent<'a>(
    file: &SourceFile<'a>,
    duplicates: [&Definition<'a, '_>; 2],
    part: fn(&Definition<'a, '_>) -> Tokens<'a>,
) -> bool {
    let [one, other] = duplicates.map(|definition| {
        let position = |token: Token<'a>| {
            definition.parameters.iter().position(|name| *name == token.text() && !token.is_member())
        };
        part(definition).iter().map(move |token| position(token).ok_or_else(|| get_hip_spelling(file, token)))
    });
    one.eq(other)
}

/// The span of the tokens, or of their lines if nothing else stands on those.
fn extend_to_lines(tokens: Tokens<'_>) -> Span {
    let (text, span) = (&tokens.first.source.text, tokens.span());
    let is_blank = |byte: &&u8| byte.is_ascii_whitespace() && **byte != b'\n';
    let start = span.start - text[..span.start].iter().rev().take_while(is_blank).count();
    let end = span.end + text[span.end..].iter().take_while(is_blank).count();
    let is_alone = (start == get_content_start(text) || text[..start].ends_with(b"\n"))
        && matches!(text.get(end), None | Some(b'\n'));
    let blanks = text[span.end..].iter().take_while(|byte| **byte == b' ').count();
    if is_alone { Span::new(start, find_next_line_start(text, end)) } else { Span::new(span.start, span.end + blanks) }
}

/// The header alone is sound, so the finding goes where a program turns the second overload on.
fn report_switched_on<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for property in file.context.iter() {
        let Property::CollidesUnder { switch, function, parameter_type } = property else { continue };
        for name in file.active_occurrences(switch).filter(|name| name.prev().is("define")) {
            let message =
                format!("`{switch}` turns on `{function}({parameter_type})`, which in HIP redefines another overload");
            changes.report(Code::NamesCollide, name.span(), function, message);
        }
    }
}
