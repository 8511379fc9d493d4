//! The functions and macros that code reaches.

use rustc_hash::FxHashSet;

use super::SemanticModel;
use crate::syntax::control_flow::list_names;
use crate::syntax::{DeclarationKind, Function, Token, Tokens};

/// The code that a range of tokens may execute.
#[derive(Default)]
pub struct ReachableCode<'a> {
    /// The range itself, and the bodies of the functions and macros.
    pub ranges: Vec<Tokens<'a>>,
    pub functions: Vec<Function<'a>>,
    /// A called function that the project declares, but whose definition is not visible.
    pub undefined_callee: Option<Token<'a>>,
}

impl<'a> ReachableCode<'a> {
    /// Overloads are not resolved, so a call reaches every function of that name.
    pub fn collect(model: &SemanticModel<'a>, tokens: Tokens<'a>) -> Self {
        let mut code = Self { ranges: vec![tokens], ..Self::default() };
        let (mut seen_names, mut next_index) = (FxHashSet::default(), 0);
        while let Some(&range) = code.ranges.get(next_index) {
            for name in list_names(range).filter(|name| seen_names.insert(name.text())) {
                code.ranges.extend(model.find_macro_definitions(name).into_iter().map(|it| it.macro_body()));
                let mut declarations = model.find_declarations(name);
                declarations.retain(|it| it.kind == DeclarationKind::Function);
                let definitions: Vec<Function<'a>> = declarations.iter().filter_map(|it| it.function()).collect();
                if definitions.is_empty() && !declarations.is_empty() {
                    code.undefined_callee = Some(name);
                }
                code.ranges.extend(definitions.iter().map(|function| function.body.contents()));
                code.functions.extend(definitions);
            }
            next_index += 1;
        }
        code
    }

    pub fn find_token(&self, predicate: impl Fn(Token<'a>) -> bool) -> Option<Token<'a>> {
        self.ranges.iter().flat_map(|range| range.iter()).find(|token| predicate(*token))
    }
}
