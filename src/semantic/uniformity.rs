//! Whether a name has the same value in all lanes of a warp.

use super::{ReachableCode, SemanticModel};
use crate::syntax::{Access, Declaration, DeclarationKind, Token};

/// A value that more definitions lead to is not known to be uniform.
const MAX_DEFINITION_DEPTH: usize = 8;

impl<'a> SemanticModel<'a> {
    /// Whether `name` is certainly uniform. A function is, if its result depends only on its arguments.
    pub fn is_uniform_in_warp(&self, name: Token<'a>) -> bool {
        self.is_uniform_at_depth(name, 0)
    }

    fn is_uniform_at_depth(&self, name: Token<'a>, depth: usize) -> bool {
        if !name.is_identifier() || name.is_keyword() || name.is_member() {
            return !reads_lane(name);
        }
        let is_uniform = |declaration: &Declaration<'a>| match declaration.kind {
            DeclarationKind::Parameter => {
                name.functions()
                    .last()
                    .is_some_and(|it| self.is_kernel(it) && it.parameters == declaration.name.parent())
                    && self.find_references(*declaration).iter().all(|it| it.access() == Access::Read)
            }
            DeclarationKind::Variable if declaration.find_scope_end().is_some() => {
                let is_uniform_token = |token| self.is_uniform_at_depth(token, depth + 1);
                depth < MAX_DEFINITION_DEPTH
                    && self.find_only_definition(name).is_some_and(|it| it.iter().all(is_uniform_token))
            }
            _ => true,
        };
        let code = ReachableCode::collect(self, name.to(name));
        code.undefined_callee.is_none()
            && code.find_token(reads_lane).is_none()
            && self.resolve(name).candidates().iter().all(is_uniform)
    }
}

fn reads_lane(token: Token<'_>) -> bool {
    let (operator, divisor) = (token.next().next().next(), token.next().next().next().next());
    let is_warp_index = token.next().next().is("x")
        && token.prev().is_any(&["=", "("])
        && ((operator.is("/") && divisor.is_any(&["32", "warpSize"]))
            || (operator.is(">") && divisor.is(">") && divisor.next().is("5")));
    token.is_any(&["asm", "__asm__", "thread_rank"])
        || token.text().starts_with(b"atomic")
        || (token.is("threadIdx") && !is_warp_index)
}
