//! Rewrites a critical section so that the lane that holds a lock releases it while the other lanes wait.

use super::calls::is_collective;
use super::spin_loop::{Poll, SpinLoop, is_release};
use super::{SUPPORT_HEADER, can_rewrite};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ReachableCode;
use crate::syntax::control_flow::{
    Loop, find_block_statement, list_control_keywords, list_names, list_statements_from,
};
use crate::syntax::dialect::keywords;
use crate::syntax::{Declaration, Function, Token, Tokens};

const DESCRIPTION: &str = "is a spin lock, which needs the independent thread scheduling of NVIDIA GPUs";

/// Whether an earlier translation put `token` in a serialized section.
pub fn is_serialized(token: Token<'_>) -> bool {
    token.ancestors().any(|open| open.prev().is("serialize_lanes"))
}

/// Returns the statements from the one at `acquire` to the last release of `poll` in the same block.
/// `is_scoped` says that a destructor releases the lock.
pub fn find_section<'a>(
    file: &SourceFile<'a>,
    acquire: Token<'a>,
    poll: &Poll<'a>,
    is_scoped: bool,
) -> Option<Tokens<'a>> {
    let first = find_block_statement(acquire);
    // If only some lanes acquire, the others may rely on running in lockstep with them.
    if list_control_keywords(acquire).iter().any(|keyword| keyword.is("if") && first.contains(*keyword)) {
        return None;
    }
    let statements = list_statements_from(first.first).take_while(|it| !it.iter().any(is_collective));
    let statements: Vec<Tokens<'a>> = statements.collect();
    let releases = |statement: &Tokens<'a>| is_scoped || statement.iter().any(|token| is_release(token, poll));
    let mut last = statements.iter().skip(1).rfind(|it| releases(it))?.last;
    if is_scoped && !last.next().is("}") {
        return None;
    }
    // The section becomes a scope, so it extends to the last use of each variable that it declares.
    for statement in list_statements_from(first.first) {
        if statement.first > last {
            break;
        }
        for declaration in statement.top_level_tokens().filter_map(Declaration::at) {
            if let Some(&last_use) = file.model.find_references(declaration).last().filter(|it| **it > last) {
                last = list_statements_from(last.next()).find(|it| it.contains(last_use))?.last;
            }
        }
    }
    Some(first.first.to(last))
}

/// For a ticket lock, returns the declaration of the ticket that `spin_loop` waits for.
pub fn find_ticket<'a>(file: &SourceFile<'a>, spin_loop: &SpinLoop<'a>) -> Option<Token<'a>> {
    let draws_ticket = |it: Token<'a>| it.is_any(&["atomicAdd", "atomicInc", "fetch_add"]);
    let declarations = list_names(spin_loop.statement.condition).filter_map(|name| file.model.resolve(name).known());
    let mut tickets = declarations.filter(|it| it.initializer().iter().any(draws_ticket)).map(|it| it.name);
    tickets.find(|ticket| ticket.parent() == spin_loop.statement.tokens.first.parent())
}

/// Makes a `while` loop end for all lanes at once, so that the compiler cannot move the release behind it.
pub fn rewrite_retry_loop<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, statement: Loop<'a>) -> bool {
    let keyword = statement.tokens.first;
    let leaves_loop =
        |token: Token<'a>| token.is_any(&["return", "goto"]) || is_jump_out(token, statement.body, "break");
    let declares_variable = statement.condition.top_level_tokens().any(|it| Declaration::at(it).is_some());
    if !keyword.is("while")
        || declares_variable
        || statement.body.iter().any(leaves_loop)
        || !can_rewrite(file, keyword)
    {
        return false;
    }
    if let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, keyword.span(), "while") {
        change.replace(keyword.span(), "HIPIFY_LOCKSTEP_WHILE").describe(DESCRIPTION);
    }
    true
}

/// Makes the lanes of a wavefront run `section` one at a time. Returns the serialized tokens, which are the whole
/// function body if the section has a `return`.
pub fn serialize<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    section: Tokens<'a>,
    poll: &Poll<'a>,
) -> Option<Tokens<'a>> {
    let is_jump = |token: Token<'a>| {
        token.is("goto") || ["break", "continue"].iter().any(|keyword| is_jump_out(token, section, keyword))
    };
    let (tokens, prefix) = if section.iter().any(|token| token.is("return") || is_jump(token)) {
        let function = section.first.functions().next()?;
        let return_type = get_return_type(file, function)?;
        (function.body.contents(), format!("return hipify::serialize_lanes([&]() -> {return_type} {{ "))
    } else {
        (section, "hipify::serialize_lanes([&] { ".to_owned())
    };
    if !can_rewrite(file, tokens.first)
        || tokens.first.branch() != tokens.last.branch()
        || ReachableCode::collect(&file.model, tokens).find_token(is_collective).is_some()
    {
        return None;
    }
    let change = changes.add_with_support(file, SUPPORT_HEADER, poll.tokens.span(), poll.variable.display())?;
    change.wrap(prefix, tokens.span(), " });").describe(DESCRIPTION);
    Some(tokens)
}

/// Whether `token` is the jump statement `keyword`, and its loop or `switch` is outside `range`.
fn is_jump_out<'a>(token: Token<'a>, range: Tokens<'a>, keyword: &str) -> bool {
    let is_switch = |open: Token<'a>| range.contains(open) && open.prev().prev_sibling().is("switch");
    token.is(keyword)
        && !list_control_keywords(token).iter().any(|it| !it.is("if") && range.contains(*it))
        && !(keyword == "break" && token.ancestors().any(is_switch))
}

/// Returns the spelling of the return type, if it is one name or built-in type, or a pointer to one.
fn get_return_type<'a>(file: &SourceFile<'a>, function: Function<'a>) -> Option<String> {
    let type_name = Declaration::at(function.name())?.type_name;
    let name = type_name.name().filter(|it| !it.next().is("<") && !it.qualifier().exists() && !it.is("auto"))?;
    if type_name.is_reference || (!name.is_keyword() && file.model.get_qualified_space(name.to(name)).is_some()) {
        return None;
    }
    let is_type_part = |token: &Token<'a>| {
        *token == name || token.is_any(&["const", "volatile"]) || keywords::BUILTIN_TYPES.contains(token.text())
    };
    let mut words: Vec<_> = type_name.top_level_specifiers().filter(is_type_part).map(Token::display).collect();
    words.reverse();
    Some(words.join(" ") + &"*".repeat(type_name.pointer_depth))
}
