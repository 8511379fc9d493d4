//! Finds where a thread waits for a lock or a flag, and chooses the rewrite or the finding for each.

use super::calls::{is_collective, list_uses};
use super::critical_section::{find_section, find_ticket, is_serialized, rewrite_retry_loop, serialize};
use super::spin_loop::{EXCHANGES, Poll, SpinLoop, is_modified, is_release};
use super::warp_layout::WarpDependency;
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::Language;
use crate::semantic::threads::{ThreadSet, find_reaching_threads, is_warp_index, runs_once_per_block};
use crate::syntax::control_flow::{find_block_statement, get_statement, list_names};
use crate::syntax::{Call, Declaration, Function, Token, Tokens};

/// The calls between a function in a header and the loop that takes its lock.
const MAX_LOCK_CALL_DEPTH: usize = 3;

struct WaitRewriter<'a, 'r> {
    file: &'r SourceFile<'a>,
    changes: &'r mut ChangeSet<'a>,
    dependencies: &'r mut Vec<WarpDependency<'a>>,
    serialized: Vec<Tokens<'a>>,
    /// The functions that return with a lock held, and whose calls are already handled.
    lock_functions: Vec<Token<'a>>,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, dependencies: &mut Vec<WarpDependency<'a>>) {
    let model = &file.model;
    let lock_names: Vec<Token<'a>> = file.source.names().filter(|name| has_lock_name(*name)).collect();
    let header_functions = list_header_functions(file, &lock_names);
    let exchanges = EXCHANGES.iter().flat_map(|name| file.active_occurrences(name));
    let own_functions = exchanges.filter_map(|name| name.functions().next().filter(|it| is_try_lock(file, *it)));
    let try_locks = own_functions.chain(header_functions.iter().copied().filter(|it| is_try_lock(file, *it)));
    let try_locks: Vec<&[u8]> = try_locks.map(|function| function.name().text()).collect();

    let mut rewriter = WaitRewriter { file, changes, dependencies, serialized: Vec::new(), lock_functions: Vec::new() };
    let endless_loops = file.active_occurrences("for").filter(|it| it.next().matching_bracket().prev().is(";"));
    let mut keywords: Vec<Token<'a>> =
        file.active_occurrences("while").chain(file.active_occurrences("do")).chain(endless_loops).collect();
    keywords.sort_unstable_by_key(|keyword| keyword.span());
    for keyword in keywords {
        let function = model.find_device_function(keyword);
        if (function.is_some() || keyword.in_directive())
            && let Some(spin_loop) = SpinLoop::at(model, keyword, &try_locks)
        {
            match function {
                Some(function) => rewriter.handle_loop(function, spin_loop),
                None => rewriter.handle_macro(spin_loop),
            }
        }
    }
    for name in lock_names {
        for directive in model.find_macro_definitions(name) {
            if !std::ptr::eq(directive.hash.source, file.source)
                && let Some(spin_loop) =
                    directive.macro_body().iter().find_map(|it| SpinLoop::at(model, it, &try_locks))
            {
                rewriter.handle_expansions(file.active_occurrences(name.text()), spin_loop);
            }
        }
    }
    for function in header_functions.into_iter().filter(|it| acquires_lock(file, *it, &try_locks, 0)) {
        rewriter.handle_lock_function(function);
    }
    for name in file.active_occurrences("wait").filter(|name| name.is_member()) {
        if let Some(poll) = Poll::from_call(model, name, false).filter(|poll| is_atomic_object(file, poll.variable))
            && let Some(function) = model.find_device_function(name)
        {
            rewriter.handle_flag(function, poll);
        }
    }
    report_partitioned_pipelines(file, changes);
}

impl<'a> WaitRewriter<'a, '_> {
    /// Handles a loop in a macro of this file. The files that include a header handle their own expansions.
    fn handle_macro(&mut self, spin_loop: SpinLoop<'a>) {
        let Some(name) = spin_loop.statement.tokens.first.directive().map(|it| it.macro_name()) else { return };
        self.handle_expansions(self.file.model.find_expansion_sites(name).iter().copied(), spin_loop);
        if spin_loop.poll.is_lock && self.file.context.language == Language::Header && !has_lock_name(name) {
            self.report_spin(spin_loop.poll);
        }
    }

    fn handle_expansions(&mut self, sites: impl Iterator<Item = Token<'a>>, spin_loop: SpinLoop<'a>) {
        let (model, inner_poll) = (&self.file.model, spin_loop.poll);
        let Some(directive) = inner_poll.variable.directive().filter(|_| inner_poll.is_lock) else { return };
        let after_loop = spin_loop.statement.tokens.last.next().to(directive.macro_body().last);
        let is_whole_section = spin_loop.releases_lock || after_loop.iter().any(|it| is_release(it, &inner_poll));
        for site in sites {
            let Some(function) = model.find_device_function(site) else { continue };
            let poll = Poll::from_call(model, site, true).unwrap_or(Poll { tokens: site.to(site), ..inner_poll });
            if !is_whole_section {
                self.handle_acquire(function, site, poll, false);
            } else if !self.is_single_lane(function, site) && !self.serialize_section(Some(get_statement(site)), &poll)
            {
                self.report_spin(poll);
            }
        }
    }

    fn handle_loop(&mut self, function: Function<'a>, spin_loop: SpinLoop<'a>) {
        let SpinLoop { statement, poll, releases_lock } = spin_loop;
        if releases_lock {
            let ends_by_vote = statement.condition.iter().any(is_collective);
            if !ends_by_vote
                && !self.is_single_lane(function, poll.tokens.first)
                && !rewrite_retry_loop(self.file, self.changes, statement)
                && !self.serialize_section(Some(statement.tokens), &poll)
            {
                self.report_spin(poll);
            }
        } else if poll.is_lock {
            self.handle_acquire(function, statement.tokens.first, poll, false);
        } else if let Some(ticket) = find_ticket(self.file, &spin_loop) {
            let section = find_section(self.file, ticket, &poll, false).filter(|it| it.last > statement.tokens.last);
            if !self.is_single_lane(function, ticket) && !self.serialize_section(section, &poll) {
                self.handle_flag(function, poll);
            }
        } else {
            self.handle_flag(function, poll);
        }
    }

    fn is_single_lane(&self, function: Function<'a>, token: Token<'a>) -> bool {
        is_serialized(token)
            || self.serialized.iter().rev().any(|section| section.contains(token))
            || runs_once_per_block(&self.file.model, self.file.list_launches(function), function, token)
    }

    fn serialize_section(&mut self, section: Option<Tokens<'a>>, poll: &Poll<'a>) -> bool {
        let Some(section) = section else { return false };
        let overlaps = |it: &Tokens<'a>| section.contains(it.first) != section.contains(it.last);
        if self.serialized.iter().any(overlaps) {
            return false;
        }
        let Some(tokens) = serialize(self.file, self.changes, section, poll) else { return false };
        self.serialized.push(tokens);
        true
    }

    fn handle_acquire(&mut self, function: Function<'a>, acquire: Token<'a>, poll: Poll<'a>, is_scoped: bool) {
        let file = self.file;
        if self.is_single_lane(function, acquire)
            || self.serialize_section(find_section(file, acquire, &poll, is_scoped), &poll)
        {
            return;
        }
        let threads = find_reaching_threads(&file.model, function, acquire);
        if threads.has_one_thread_per_warp() {
            self.add_dependency(function, poll);
        } else if file.model.is_kernel(function) || has_release(function, &poll) || !self.handle_lock_function(function)
        {
            self.report_spin(poll);
        }
    }

    /// Handles the calls of a function that returns with a lock held. Returns `false` if some may go unseen.
    fn handle_lock_function(&mut self, function: Function<'a>) -> bool {
        let (file, name) = (self.file, function.name());
        if self.lock_functions.contains(&name) {
            return true;
        }
        self.lock_functions.push(name);
        let mut call_count = 0;
        for call in list_uses(file, function) {
            let Some(caller) = file.model.find_device_function(call) else { continue };
            // `Guard guard(mutex)` calls a constructor.
            let is_scoped = call.next().is_identifier();
            if let Some(poll) = Poll::from_call(&file.model, if is_scoped { call.next() } else { call }, true) {
                call_count += 1;
                self.handle_acquire(caller, call, poll, is_scoped);
            }
        }
        if file.context.language == Language::Header { has_lock_name(name) } else { call_count > 0 }
    }

    fn handle_flag(&mut self, function: Function<'a>, poll: Poll<'a>) {
        let (model, variable) = (&self.file.model, poll.variable);
        let uses = function.body.contents().iter().filter(|token| token.text() == variable.text());
        let stores: Vec<Token<'a>> = uses.filter(|it| !poll.tokens.contains(*it) && is_modified(*it)).collect();
        let is_shared = model.is_declared_with(variable, "__shared__");
        // Waiting for another block, or for the host, is safe.
        if (stores.is_empty() && !is_shared) || is_serialized(variable) {
            return;
        }
        let waiters = find_reaching_threads(model, function, variable);
        // A store that all threads pass before a barrier initializes the flag.
        let is_initialization = |store: Token<'a>| {
            let mut statements = store.to(variable).iter();
            statements.any(|it| it.is("__syncthreads") && it.parent() == function.body)
        };
        let stores = stores.into_iter().filter(|store| !is_initialization(*store));
        let stores: Vec<(Token<'a>, ThreadSet)> =
            stores.map(|store| (store, find_reaching_threads(model, function, store))).collect();
        let is_set_in_block = stores.iter().any(|&(store, writers)| {
            get_subscript(store).text() == get_subscript(variable).text() && !writers.intersects(waiters)
        });
        if !is_shared
            && !is_set_in_block
            && runs_once_per_block(&self.file.model, self.file.list_launches(function), function, variable)
        {
            return;
        }
        let is_other_warp = |&(store, writers): &(Token<'a>, ThreadSet)| {
            !writers.shares_warp_with(waiters)
                || writers.unite(waiters).has_one_thread_per_warp()
                || is_warp_index(model, get_subscript(store))
        };
        if !stores.is_empty() && stores.iter().all(is_other_warp) {
            self.add_dependency(function, poll);
        } else {
            self.report_spin(poll);
        }
    }

    fn add_dependency(&mut self, function: Function<'a>, poll: Poll<'a>) {
        let subject = poll.variable.display().into_owned();
        let message = format!("{} hangs if the other warp of a 64-lane wavefront must release it", describe_spin(poll));
        self.dependencies.push(WarpDependency {
            function,
            tokens: poll.tokens,
            code: Code::WarpSpin,
            subject,
            message,
        });
    }

    fn report_spin(&mut self, poll: Poll<'a>) {
        let message = format!("{} hangs if a thread of the same wavefront must release it", describe_spin(poll));
        self.changes.report(Code::WarpSpin, poll.tokens.span(), poll.variable.display(), message);
    }
}

fn describe_spin(poll: Poll<'_>) -> String {
    format!("spinning on the {} `{}`", if poll.is_lock { "lock" } else { "flag" }, poll.variable.display())
}

fn get_subscript(name: Token<'_>) -> Tokens<'_> {
    if name.next().is("[") { name.next().contents() } else { name.none().to(name) }
}

fn has_release<'a>(function: Function<'a>, poll: &Poll<'a>) -> bool {
    let after_acquire = find_block_statement(poll.tokens.first).last.next();
    after_acquire.to(function.body.matching_bracket()).iter().any(|it| is_release(it, poll) && !is_in_loop_head(it))
}

fn is_in_loop_head(token: Token<'_>) -> bool {
    token.ancestors().any(|open| open.prev().is("while"))
}

/// Whether `function` has no loop, and makes an attempt to take a lock that it does not release.
fn is_try_lock<'a>(file: &SourceFile<'a>, function: Function<'a>) -> bool {
    let body = function.body.contents();
    !body.iter().any(|it| it.is_any(&["while", "for"]))
        && list_names(body)
            .filter_map(|name| Poll::at(&file.model, name))
            .any(|it| it.is_lock && !has_release(function, &it))
}

/// Whether `function` returns with a lock held, for which it or a function that it calls spins.
fn acquires_lock<'a>(file: &SourceFile<'a>, function: Function<'a>, try_locks: &[&[u8]], depth: usize) -> bool {
    let find_acquire = |token: Token<'a>| match token.text() {
        b"while" | b"do" | b"for" => SpinLoop::at(&file.model, token, try_locks)
            .filter(|it| it.poll.is_lock && !it.releases_lock)
            .map(|it| it.poll),
        _ if depth < MAX_LOCK_CALL_DEPTH && token.next().is("(") && has_lock_name(token) => {
            let mut callees = file.model.find_declarations(token).into_iter().filter_map(|it| it.function());
            callees.find(|callee| acquires_lock(file, *callee, try_locks, depth + 1))?;
            Poll::from_call(&file.model, token, true)
        }
        _ => None,
    };
    function.body.contents().iter().filter_map(find_acquire).any(|poll| !has_release(function, &poll))
}

/// Only these functions are looked up in headers.
fn has_lock_name(name: Token<'_>) -> bool {
    let text = name.text();
    let is_lock_at =
        |index: usize| index == 0 || text[index..].starts_with(b"Lo") || !b"bBcC".contains(&text[index - 1]);
    let has_rare_letter = text.iter().fold(false, |result, byte| result | matches!(byte | 0x20, b'k' | b'q'));
    has_rare_letter
        && text.array_windows().enumerate().any(|(index, window)| match window {
            [b'l' | b'L', b'o', b'c', b'k'] | b"LOCK" => is_lock_at(index),
            [b'a' | b'A', b'c', b'q', b'u'] | b"ACQU" => true,
            _ => false,
        })
}

fn list_header_functions<'a>(file: &SourceFile<'a>, names: &[Token<'a>]) -> Vec<Function<'a>> {
    let declarations = names.iter().flat_map(|name| file.model.find_declarations(*name));
    let mut functions = Vec::new();
    for Declaration { name, .. } in declarations.filter(|it| !std::ptr::eq(it.name.source, file.source)) {
        // The later occurrences of a class name include its constructors.
        let heads =
            name.following_occurrences().filter(|it| *it == name || (it.is_in_class_body() && !it.prev().is("~")));
        functions.extend(heads.filter(|it| it.next().is("(")).filter_map(|it| Function::from_parameters(it.next())));
    }
    functions
}

fn is_atomic_object<'a>(file: &SourceFile<'a>, name: Token<'a>) -> bool {
    let is_atomic_type = |token: Token<'a>| token.is_any(&["atomic", "atomic_ref", "atomic_flag"]);
    file.model.resolve(name).is_certainly(|it| it.type_name.specifiers.iter().any(is_atomic_type))
}

/// The form with a `pipeline_role` has a caveat in the mapping table.
fn report_partitioned_pipelines<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for name in file.active_occurrences("make_pipeline") {
        let Some(&producers) = Call::at(name).as_ref().and_then(|call| call.arguments.get(2)) else { continue };
        let fills_wavefronts = file.model.get_value(producers).known().is_some_and(|count| count % 64 == 0);
        if !fills_wavefronts && !file.source.mentions("pipeline_role") {
            let message =
                "a consumer hangs if it waits for a producer in the same wavefront of up to 64 threads".into();
            changes.report(Code::WarpSpin, name.span(), "make_pipeline", message);
        }
    }
}
