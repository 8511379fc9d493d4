//! Which declarations declare the same function.

use super::SemanticModel;
use crate::syntax::{Declaration, DeclarationKind, Token, TypeName, work_limit};

impl<'a> SemanticModel<'a> {
    /// Returns the other declarations of `function` whose types are spelled the same. For an explicit specialization,
    /// returns the templates that have as many parameters.
    pub fn find_redeclarations(&self, function: Declaration<'a>) -> Vec<Declaration<'a>> {
        let (scope, signature) = (self.get_declaring_scope(function), list_signature_tokens(function));
        let count_parameters = |it: Declaration<'a>| it.name.find_argument_list().contents().parts().count();
        let is_same_function = |other: &Declaration<'a>| match function.is_specialization() {
            true => {
                other.name.statement_start().is("template") && count_parameters(*other) == count_parameters(function)
            }
            false => list_signature_tokens(*other) == signature,
        };
        let is_candidate = |other: &Declaration<'a>| {
            other.kind == DeclarationKind::Function
                && *other != function
                && !other.is_specialization()
                && !other.name.is_exclusive_with(function.name)
                // Two definitions are two functions, or are never compiled together.
                && (function.is_specialization() || other.function().is_none() || function.function().is_none())
        };
        let items = self.find_items(function.name.text());
        let in_scope = items
            .iter()
            .take_while(|_| work_limit::charge_steps(64))
            .filter(|item| item.scope == scope)
            .map(|item| item.declaration);
        in_scope.filter(is_candidate).filter(is_same_function).collect()
    }
}

/// Returns the text that tells `function` from its overloads, without parameter names and default arguments.
fn list_signature_tokens(function: Declaration<'_>) -> Vec<&[u8]> {
    let (first, open) = (function.name.statement_start(), function.name.next());
    let mut texts: Vec<&[u8]> = function.type_name.name().map(Token::text).into_iter().collect();
    if first.is("template") && !function.name.qualifier().next().is("<") {
        texts.extend(first.to(first.next().matching_angle_bracket()).iter().map(Token::text));
    }
    for type_name in open.contents().parts().map(TypeName::from_parameter) {
        texts.extend(type_name.specifiers.iter().map(Token::text));
        texts.extend(std::iter::repeat_n(&b"*"[..], type_name.pointer_depth));
        texts.push(if type_name.is_reference { b"&" } else { b"," });
    }
    texts.extend(Some(open.next_sibling()).filter(|token| token.is("const")).map(Token::text));
    texts
}
