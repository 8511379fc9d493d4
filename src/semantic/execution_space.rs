//! Whether code runs on the host, the GPU or both.

use super::{Answer, ExecutionSpace, SemanticModel, UnknownReason};
use crate::syntax::{Declaration, DeclarationKind, Function, Token, Tokens};

impl<'a> SemanticModel<'a> {
    /// Returns the space that the qualifiers of `function` state, directly or through macros.
    pub fn get_declared_space(&self, function: Function<'a>) -> Option<ExecutionSpace> {
        self.caches.execution_spaces.get_or_compute(function.body, None, || self.get_qualified_space(function.head))
    }

    /// As [`Self::get_declared_space`], for the `head` of any declaration.
    pub fn get_qualified_space(&self, head: Tokens<'a>) -> Option<ExecutionSpace> {
        let [is_kernel, is_device, is_host] = self.find_keywords(head, ["__global__", "__device__", "__host__"]);
        (is_kernel || is_device).then_some(if is_host { ExecutionSpace::HostDevice } else { ExecutionSpace::Device })
    }

    pub fn is_kernel(&self, function: Function<'a>) -> bool {
        self.contains_keyword(function.head, "__global__")
    }

    /// Whether `declaration` is that of a variable in GPU memory, which the host addresses as a symbol.
    pub fn is_device_symbol(&self, declaration: Declaration<'a>) -> bool {
        let head = declaration.name.statement_start().to(declaration.name.prev());
        declaration.kind == DeclarationKind::Variable
            && declaration.find_scope_end().is_none()
            && self.find_keywords(head, ["__device__", "__constant__", "__managed__"]).contains(&true)
    }

    /// Returns the innermost function around `token` that can run on the GPU. An unqualified lambda inherits its space.
    pub fn find_device_function(&self, token: Token<'a>) -> Option<Function<'a>> {
        token.functions().find(|function| self.get_declared_space(*function).is_some())
    }

    /// Whether `token` is in a function that runs only on the GPU, and not in a macro body.
    pub fn is_in_device_function(&self, token: Token<'a>) -> bool {
        !token.in_directive() && self.get_execution_space(token) == Answer::Known(ExecutionSpace::Device)
    }

    /// Returns where the code at `token` runs. A macro body runs wherever the macro is expanded.
    pub fn get_execution_space(&self, token: Token<'a>) -> Answer<ExecutionSpace> {
        let get_space = |token: Token<'a>| token.functions().find_map(|function| self.get_declared_space(function));
        match (get_space(token), token.directive()) {
            (Some(space), _) => Answer::Known(space),
            (None, None) => Answer::Known(ExecutionSpace::Host),
            (None, Some(directive)) => match &*self.find_expansion_sites(directive.macro_name()) {
                [] => Answer::Unknown(UnknownReason::Macro),
                sites => Answer::from_alternatives(
                    sites.iter().map(|site| Answer::Known(get_space(*site).unwrap_or(ExecutionSpace::Host))),
                ),
            },
        }
    }
}
