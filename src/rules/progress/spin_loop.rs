//! Recognizes the loops that only another thread can end.

use crate::semantic::SemanticModel;
use crate::syntax::control_flow::{IfStatement, Loop, list_control_keywords, list_names, list_statements};
use crate::syntax::{Call, Token, Tokens};
use crate::text::contains_any;

/// With a constant operand, these try to take a lock.
pub const EXCHANGES: [&str; 3] = ["atomicCAS", "atomicExch", "exchange"];
/// These always do.
const LOCK_ATTEMPTS: [&str; 2] = ["test_and_set", "try_acquire"];
const LOADS: [&str; 3] = ["load", "__ldcv", "__ldcg"];
/// With an operand of zero these only read.
const IDLE_UPDATES: [&str; 2] = ["atomicAdd", "atomicOr"];

/// A read of memory that another thread is expected to change.
#[derive(Clone, Copy)]
pub struct Poll<'a> {
    pub tokens: Tokens<'a>,
    pub variable: Token<'a>,
    pub is_lock: bool,
}

impl<'a> Poll<'a> {
    /// Returns the poll that a call of the function `name` makes on its receiver or its first argument.
    pub fn from_call(model: &SemanticModel<'a>, name: Token<'a>, is_lock: bool) -> Option<Self> {
        let open = name.find_argument_list().to_option()?;
        let first = if name.is_member() { name.postfix_start() } else { name };
        let target = if name.is_member() { Some(first.to(name)) } else { open.contents().parts().next() };
        let is_variable = |token: &Token<'a>| model.resolve(*token).is_certainly(|it| !it.is_type_or_namespace());
        let variable = target.and_then(|it| list_names(it).find(is_variable).or(list_names(it).next()));
        Some(Self { tokens: first.to(open.matching_bracket()), variable: variable.unwrap_or(name), is_lock })
    }

    /// Returns the poll that the built-in function or volatile variable `name` makes.
    pub fn at(model: &SemanticModel<'a>, name: Token<'a>) -> Option<Self> {
        if !name.find_argument_list().exists() {
            let subscripts = name.next().following_siblings().take_while(|it| it.is("["));
            let is_read = name.source.mentions("volatile")
                && !name.access().is_write()
                && model.is_declared_with(name, "volatile");
            let last = subscripts.last().map_or(name, Token::matching_bracket);
            return is_read.then(|| Self { tokens: name.to(last), variable: name, is_lock: false });
        }
        let text = name.display();
        let function = text.trim_suffix("_system").trim_suffix("_block");
        let get_operands = || Some(Call::at(name)?.arguments.get(usize::from(!name.is_member())..)?.to_vec());
        let is_lock = if EXCHANGES.contains(&function) {
            let operands = get_operands()?;
            if !model.is_constant(*operands.first()?) || is_discarded(name) {
                return None;
            }
            // `atomicCAS(flag, 1, 1)` only reads.
            operands.get(1).is_none_or(|desired| desired.text() != operands[0].text())
        } else if IDLE_UPDATES.contains(&function) && model.get_value(*get_operands()?.first()?).known() == Some(0) {
            false
        } else if (function == "atomicOr" && !is_discarded(name) && model.is_constant(*get_operands()?.first()?))
            || (name.is_member() && (LOCK_ATTEMPTS.contains(&function) || is_lock_exchange(model, name)))
        {
            true
        } else if is_load(function) {
            false
        } else {
            return None;
        };
        Self::from_call(model, name, is_lock)
    }
}

#[derive(Clone, Copy)]
pub struct SpinLoop<'a> {
    pub statement: Loop<'a>,
    pub poll: Poll<'a>,
    /// The loop takes and releases a lock, so the critical section is in its body.
    pub releases_lock: bool,
}

impl<'a> SpinLoop<'a> {
    /// `try_locks` has the names of the functions that make one attempt to take a lock.
    pub fn at(model: &SemanticModel<'a>, keyword: Token<'a>, try_locks: &[&[u8]]) -> Option<Self> {
        let statement = Loop::at(keyword)?;
        let Loop { condition, body, .. } = statement;
        let find_poll = |name: Token<'a>| match try_locks.contains(&name.text()) && !is_discarded(name) {
            true => Poll::from_call(model, name, true),
            false => Poll::at(model, name),
        };
        let is_own = |poll: &Poll<'a>| {
            list_control_keywords(poll.tokens.first).into_iter().find(|it| !it.is("if")) == Some(keyword)
                && !poll.tokens.first.ancestors().any(|open| body.contains(open) && open.prev().is("while"))
        };
        let guards = || list_statements(body).filter_map(|it| IfStatement::at(it.first));
        let is_tested = |name: Token<'a>| list_names(condition).any(|tested| tested.text() == name.text());
        // A read of a variable ends the loop only through a guard, or through an assignment to a tested variable.
        let may_end_loop = |name: &Token<'a>| {
            name.find_argument_list().exists()
                || (name.source.mentions("volatile")
                    && (name.ancestors().any(|open| body.contains(open) && open.prev().is("if"))
                        || find_assigned_name(*name).is_some_and(is_tested)))
        };
        let body_polls: Vec<Poll<'a>> = list_names(body).filter(may_end_loop).filter_map(find_poll).collect();
        let condition_poll = list_names(condition).find_map(find_poll);
        let is_released = |poll: &&Poll<'a>| {
            poll.is_lock && poll.tokens.last.next().to(body.last).iter().any(|it| is_release(it, poll)) && is_own(poll)
        };
        if let Some(&poll) = body_polls.iter().find(is_released) {
            return Some(Self { statement, poll, releases_lock: true });
        }

        let get_result = |poll: &Poll<'a>| find_assigned_name(poll.tokens.first);
        let find_guard = |poll: &Poll<'a>| {
            let is_result =
                |name: Token<'a>| poll.is_lock && get_result(poll).is_some_and(|it| it.text() == name.text());
            guards().find(|it| it.condition.contains(poll.tokens.first) || list_names(it.condition).any(is_result))
        };
        let tested_poll = body_polls.iter().copied().find(|poll| get_result(poll).is_some_and(is_tested));
        let (poll, success_arm) = match condition_poll.or(tested_poll) {
            Some(poll) => (poll, None),
            None => body_polls.iter().find_map(|poll| Some((*poll, Some(find_guard(poll)?.then_arm))))?,
        };

        // A loop that changes what it tests, or the address that it polls, is a search or a retry.
        let is_relevant =
            |name: Token<'a>| is_tested(name) || list_names(poll.tokens).any(|used| used.text() == name.text());
        let makes_progress =
            list_names(condition).chain(body.iter().filter(|it| it.is_identifier())).any(|name| match success_arm {
                Some(arm) if arm.contains(name) => name.text() == poll.variable.text() && is_modified(name),
                Some(_) if name.is_any(&["break", "return"]) => !poll.is_lock,
                _ => {
                    let is_result = Some(name) == get_result(&poll) || name.next().next() == poll.tokens.first;
                    // `name = table[counter]` stays the same while the counter does.
                    let subscript = name.next().next().next();
                    let is_looked_up = name.next().is("=")
                        && subscript.is("[")
                        && subscript.contents().single().is_some_and(is_tested);
                    let follows_counter = success_arm.is_some() && !is_tested(name) && is_looked_up;
                    // `compare_exchange` overwrites its expected value, which the loop then resets.
                    let is_reset = poll.is_lock
                        && name.next().is("=")
                        && name.next().assigned_value().single().is_some_and(|it| it.integer().is_some())
                        && !is_tested_alone(condition, name);
                    name.is("__syncthreads")
                        || (is_relevant(name)
                            && name.access().is_write()
                            && !(is_result || follows_counter || is_reset))
                }
            });
        (!makes_progress).then_some(Self { statement, poll, releases_lock: false })
    }
}

/// Returns the left operand of the assignment whose right operand contains `token`.
fn find_assigned_name(token: Token<'_>) -> Option<Token<'_>> {
    token.statement_start().to(token).top_level_tokens().find(|it| it.is("=")).map(Token::prev)
}

fn is_tested_alone<'a>(condition: Tokens<'a>, name: Token<'a>) -> bool {
    condition.top_level_tokens().any(|tested| tested.text() == name.text())
}

/// Whether `name` is a `compare_exchange_*` that stores a constant.
fn is_lock_exchange<'a>(model: &SemanticModel<'a>, name: Token<'a>) -> bool {
    name.text().starts_with(b"compare_exchange_")
        && Call::at(name).is_some_and(|call| call.arguments.get(1).is_some_and(|it| model.is_constant(*it)))
}

/// Whether the call of `name` is a whole statement.
fn is_discarded(name: Token<'_>) -> bool {
    name.postfix_start().prev().is_any(&[";", "{", "}", ")", "else"])
        && name.find_argument_list().next_sibling().is(";")
}

/// Whether `name` is assigned, stored to, or passed to an atomic update.
pub fn is_modified(name: Token<'_>) -> bool {
    let is_update = |function: Token<'_>| function.text().starts_with(b"atomic") && !is_load(&function.display());
    let last = name.postfix_end();
    let method = if last.is(")") { last.prev_sibling() } else { last };
    // `*(volatile int*)name = 0`
    let operand = name.ancestors().take_while(|open| open.is("(")).last().unwrap_or(name);
    let is_stored_through_cast = operand.next_sibling().is("=") && operand.statement_start().is("*");
    name.access().is_write()
        || is_stored_through_cast
        || (method.is_member() && method.is_any(&["store", "exchange", "clear", "fetch_add", "fetch_sub"]))
        || name.ancestors().take(2).any(|open| is_update(open.prev()))
}

/// Whether `token` is part of a statement that may release the lock that `poll` takes.
pub fn is_release<'a>(token: Token<'a>, poll: &Poll<'a>) -> bool {
    if !token.is_identifier() {
        return false;
    }
    let is_call_argument = || token.parent().is("(") && is_discarded(token.parent().prev()) && poll.is_lock;
    match token.text() == poll.variable.text() {
        true => (is_modified(token) || is_call_argument()) && is_same_field(token, poll.variable),
        false => token.next().is("(") && contains_any(&token.text().to_ascii_lowercase(), &["unlock", "release"]),
    }
}

/// Whether the postfix expressions that start at `left` and `right` do not end in different data members.
fn is_same_field<'a>(left: Token<'a>, right: Token<'a>) -> bool {
    let [left, right] = [left, right].map(Token::postfix_end);
    !left.is_member() || !right.is_member() || left.text() == right.text()
}

/// Projects wrap their coherent loads in helpers such as `atomic_load` and `ld_acquire`.
fn is_load(function: &str) -> bool {
    LOADS.contains(&function)
        || contains_any(function.as_bytes(), &["atomic_load", "atomicLoad", "ld_acquire", "load_acquire"])
}
