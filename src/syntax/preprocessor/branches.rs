//! The nesting of `#if` branches.

use super::data::{BranchData, Platform};
use crate::syntax::{Directive, DirectiveKind, MacroValue, Source, Token, Tokens};

#[derive(Clone, Copy)]
pub struct Branch<'s> {
    pub(in crate::syntax) source: &'s Source,
    pub(in crate::syntax) index: u32,
}

impl PartialEq for Branch<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'s> Branch<'s> {
    fn data(self) -> &'s BranchData {
        &self.source.branches[self.index as usize]
    }

    fn linked(self, index: u32) -> Option<Self> {
        (index != 0).then_some(Self { source: self.source, index })
    }

    /// The `#if`, `#elif` or `#else` line.
    pub fn directive(self) -> Directive<'s> {
        self.source.directive(self.data().directive as usize)
    }

    /// The tokens between the branch's directive and the one that ends it.
    pub fn body(self) -> Tokens<'s> {
        let after_directive = self.directive().hash.data().link + 1;
        self.source.token(after_directive).to(self.source.token(self.data().end - 1))
    }

    pub fn parent(self) -> Option<Self> {
        self.linked(self.data().parent)
    }

    /// All branches of this `#if`, from the first.
    pub fn chain(self) -> impl Iterator<Item = Branch<'s>> {
        std::iter::successors(self.linked(self.data().first_sibling), |branch| {
            branch.linked(branch.data().next_sibling)
        })
    }

    pub fn starts_chain(self) -> bool {
        self.data().first_sibling == self.index
    }

    /// Whether a condition of this chain tests a HIP or AMD macro.
    pub fn tests_for_hip(self) -> bool {
        self.data().tests_for_hip
    }

    /// True for an include guard.
    pub fn is_unconditional(self) -> bool {
        self.data().unconditional
    }

    /// For each branch of the chain: taken, not taken, or unknown.
    pub fn evaluate_chain(self, macros: &dyn Fn(&[u8]) -> MacroValue) -> Vec<Option<bool>> {
        let mut reached = Some(true);
        let outcome = |branch: Branch<'s>| {
            let holds = branch.directive().evaluate(macros);
            let taken = evaluate_and(reached, holds);
            reached = evaluate_and(reached, holds.map(|holds| !holds));
            taken
        };
        self.chain().map(outcome).collect()
    }

    pub fn tests_macro(self, predicate: impl Fn(&[u8]) -> bool) -> bool {
        self.chain().flat_map(|branch| branch.directive().operands().iter()).any(|token| predicate(token.text()))
    }
}

fn evaluate_and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

impl Source {
    pub fn branches(&self) -> impl Iterator<Item = Branch<'_>> {
        (1..self.branches.len() as u32).map(|index| Branch { source: self, index })
    }
}

impl<'s> Token<'s> {
    /// The innermost branch around this token. A condition belongs to the branch that it opens.
    pub fn branch(self) -> Option<Branch<'s>> {
        let index = self.source.directives[..self.count_preceding_directives()].last()?.branch_after;
        (index != 0).then_some(Branch { source: self.source, index })
    }

    #[inline]
    pub fn platform(self) -> Platform {
        self.source
            .token_index
            .has_platform_branches
            .then(|| self.branch())
            .flatten()
            .map_or(Platform::Both, |branch| branch.data().platform)
    }

    /// Whether rules apply here: not in a `hipify: off` region, the CUDA branch of a HIP conditional, or `#error` text.
    pub fn is_active(self) -> bool {
        !self.source.is_switched_off(self.span().start)
            && self.platform() != Platform::Cuda
            && self.directive().is_none_or(|directive| directive.kind != DirectiveKind::Message)
    }

    /// Returns the branches around this token, innermost first, without an include guard.
    pub fn conditions(self) -> impl Iterator<Item = Branch<'s>> {
        std::iter::successors(self.branch(), |branch| branch.parent())
            .take_while(|branch| !branch.is_unconditional() && crate::syntax::work_limit::charge_steps(1))
    }

    /// Whether this token and `other` are in different branches of one `#if`, so that no build sees both.
    pub fn is_exclusive_with(self, other: Self) -> bool {
        self.conditions().any(|branch| {
            let chain_start = branch.chain().next().map_or(self, |first| first.directive().hash);
            let chain_end = branch.chain().last().map_or(self, |last| self.source.token(last.data().end - 1));
            chain_start.to(chain_end).contains(other) && !branch.directive().hash.to(branch.body().last).contains(other)
        })
    }

    /// Whether every build that sees `other` sees this token.
    pub fn is_implied_by(self, other: Self) -> bool {
        self.conditions().next().is_none_or(|branch| branch.body().contains(other))
    }

    /// Whether every build sees this token.
    pub fn is_unconditional(self) -> bool {
        self.branch().is_none_or(Branch::is_unconditional)
    }
}

pub(in crate::syntax) fn link_branches(source: &mut Source) {
    let whole_file = BranchData {
        directive: 0,
        end: source.tokens.len() as u32,
        parent: 0,
        first_sibling: 0,
        next_sibling: 0,
        platform: Platform::Both,
        tests_for_hip: false,
        unconditional: true,
    };
    let mut branches = vec![whole_file];
    let mut current = 0;
    for (directive, data) in (0..).zip(&mut source.directives) {
        let new = branches.len() as u32;
        let open = &mut branches[current as usize];
        let opened = BranchData { directive, unconditional: false, ..whole_file };
        match data.kind {
            DirectiveKind::If => {
                branches.push(BranchData { parent: current, first_sibling: new, ..opened });
                current = new;
            }
            DirectiveKind::Else if current != 0 => {
                (open.end, open.next_sibling) = (data.hash, new);
                let (parent, first_sibling) = (open.parent, open.first_sibling);
                branches.push(BranchData { parent, first_sibling, ..opened });
                current = new;
            }
            DirectiveKind::Endif if current != 0 => (open.end, current) = (data.hash, open.parent),
            _ => {}
        }
        data.branch_after = current;
    }
    source.branches = branches;
    if let Some(guard) = find_include_guard(source) {
        source.branches[guard as usize].unconditional = true;
    }
}

/// The `#ifndef X` that is followed by `#define X` and contains all the file's code.
fn find_include_guard(source: &Source) -> Option<u32> {
    let guard = source.branches().next()?;
    let (condition, define) = (guard.directive(), guard.body().first.directive()?);
    let name = define.macro_name().to_option()?.text();
    let defined = |tested: &[u8]| if tested == name { MacroValue::Value(1) } else { MacroValue::Unknown };
    let is_code = |index: u32| source.token(index).exists() && !source.token(index).in_directive();
    let mut outside = (1..condition.hash.index).chain(guard.data().end..source.tokens.len() as u32);
    let guards = condition.evaluate(&defined) == Some(false) && guard.data().next_sibling == 0 && !outside.any(is_code);
    guards.then_some(guard.index)
}
