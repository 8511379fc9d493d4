//! Whether a name depends on a template parameter, which decides when a compiler looks up its members.

use super::{Answer, BaseType, SemanticModel};
use crate::syntax::{Class, Declaration, DeclarationKind, Token, Tokens};

impl<'a> SemanticModel<'a> {
    /// Whether `tokens` name a template parameter, or a variable or alias whose type does, or a constant whose
    /// value does.
    pub fn is_dependent(&self, tokens: Tokens<'a>) -> bool {
        let is_dependent = |declaration: &Declaration<'a>| match declaration.kind {
            DeclarationKind::TemplateParameter => true,
            DeclarationKind::Variable if declaration.type_name.has_specifier("auto") => {
                self.is_dependent(declaration.initializer())
            }
            DeclarationKind::Variable
                if ["constexpr", "const"].iter().any(|it| declaration.type_name.has_specifier(it)) =>
            {
                self.is_dependent(declaration.type_name.specifiers) || self.is_dependent(declaration.initializer())
            }
            DeclarationKind::Variable | DeclarationKind::Parameter | DeclarationKind::TypeAlias => {
                self.is_dependent(declaration.type_name.specifiers)
            }
            _ => false,
        };
        let is_free_name =
            |it: &Token<'a>| it.is_identifier() && !it.is_keyword() && !it.is_member() && !it.qualifier().exists();
        tokens.iter().filter(is_free_name).any(|name| {
            self.caches.dependent_names.get_or_compute(name, false, || {
                self.run_nested(|| Answer::Known(self.resolve(name).is_certainly(is_dependent))) == Answer::Known(true)
            })
        })
    }

    pub fn has_dependent_base(&self, class: Class<'a>) -> bool {
        class.has_bases() && self.list_base_classes(class.body).iter().any(|base| base.is_dependent)
    }

    /// Returns the member `name` of `class` or of any base, including those that unqualified lookup skips.
    pub fn find_member(&self, class: Class<'a>, name: Token<'a>) -> Answer<Declaration<'a>> {
        self.resolve_member(BaseType::Class(class.body), name)
    }
}
