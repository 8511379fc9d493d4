//! Resolves type names and aliases to [`Type`]s.

use super::user_names::copies_api;
use super::{Answer, BaseType, SemanticModel, Type, UnknownReason};
use crate::mappings::NameKind;
use crate::syntax::dialect::{self, containers, keywords};
use crate::syntax::{Block, Call, Declaration, DeclarationKind, Token, TypeName};

impl<'a> SemanticModel<'a> {
    pub fn resolve_type(&self, type_name: TypeName<'a>) -> Answer<Type<'a>> {
        let Some(name) = type_name.name() else { return Answer::Unknown(UnknownReason::Unsupported) };
        let named = match name.text() {
            b"auto" => Answer::Unknown(UnknownReason::Unsupported),
            b"decltype" => self.get_type(name.next().contents()),
            b"}" => Answer::Known(get_defined_type(name.matching_bracket())),
            text if keywords::BUILTIN_TYPES.contains(text) => {
                let keyword = ["double", "char", "short", "long"].into_iter().find(|it| type_name.has_specifier(it));
                let mut builtin = Type::from_external_name(keyword.map_or(text, str::as_bytes), name);
                if let BaseType::Integer { is_signed, .. } = &mut builtin.base {
                    *is_signed = !type_name.has_specifier("unsigned");
                }
                Answer::Known(builtin)
            }
            _ => self.resolve_type_name(name),
        };
        let is_const = type_name.has_specifier("const") || type_name.has_specifier("constexpr");
        named.map(|named| Type {
            base: named.base,
            pointer_depth: named.pointer_depth + type_name.pointer_depth,
            is_const: named.is_const || (is_const && named.pointer_depth == 0),
        })
    }

    /// Returns the type that the identifier `name` denotes.
    pub fn resolve_type_name(&self, name: Token<'a>) -> Answer<Type<'a>> {
        if name.is_macro_parameter() {
            return Answer::Unknown(UnknownReason::Macro);
        }
        // A conditional declaration of a toolkit type is a fallback for builds without CUDA.
        let is_toolkit_type =
            dialect::vector_width(name.text()).is_some() || name.is("dim3") || self.is_mapped_type(name);
        let accepts = |declaration: Declaration<'a>| {
            declaration.is_type_or_namespace()
                && declaration.type_name.name() != Some(name)
                && (!is_toolkit_type || declaration.name.is_unconditional() || copies_api(declaration.name.source))
        };
        let is_standard = keywords::INTEGER_TYPES.contains(name.text()) && name.text().ends_with(b"_t");
        let candidates = if is_standard { Vec::new() } else { self.lookup(name, &accepts) };
        if !candidates.is_empty() {
            return Self::merge_candidates(candidates).and_then(|declaration| self.get_named_type(declaration, name));
        }
        let first = name.path_start();
        if first != name && self.is_declared_as(first, DeclarationKind::TemplateParameter) {
            return Answer::Unknown(UnknownReason::Template);
        }
        Answer::Known(Type::from_external_name(name.text(), name))
    }

    fn is_mapped_type(&self, name: Token<'a>) -> bool {
        self.mappings.find_name(name.text()).is_some_and(|mapping| mapping.kind == NameKind::Type)
    }

    /// Returns the type that `declaration` introduces, for its use at `name`.
    pub(super) fn get_named_type(&self, declaration: Declaration<'a>, name: Token<'a>) -> Answer<Type<'a>> {
        self.run_nested(|| match declaration.kind {
            DeclarationKind::Class | DeclarationKind::Enum => declaration.body().map(get_defined_type).into(),
            DeclarationKind::TypeAlias => self.get_declared_type(declaration),
            DeclarationKind::Macro if !name.next().is("(") || !declaration.name.next().is("(") => {
                let body = declaration.name.directive().map(|directive| TypeName::parse(directive.macro_body()));
                body.map_or(Answer::Unknown(UnknownReason::Macro), |body| self.resolve_type(body))
            }
            DeclarationKind::TemplateParameter => Answer::Unknown(UnknownReason::Template),
            _ => Answer::Unknown(UnknownReason::Unsupported),
        })
    }

    /// Whether the identifier `name` is a type, if that is known.
    pub(super) fn is_type(&self, name: Token<'a>) -> Option<bool> {
        let is_type_declaration = |declaration: Declaration<'a>| match declaration.kind {
            DeclarationKind::TemplateParameter => declaration.name.prev().is_any(&["typename", "class"]),
            DeclarationKind::Macro => declaration.name.directive().is_some_and(|directive| {
                let last = directive.macro_body().last;
                last.is("*") || keywords::BUILTIN_TYPES.contains(last.text()) || self.is_external_type_name(last)
            }),
            _ => declaration.is_type_or_namespace(),
        };
        if self.is_external_type_name(name) { Some(true) } else { self.resolve(name).map(is_type_declaration).known() }
    }

    fn is_external_type_name(&self, name: Token<'a>) -> bool {
        keywords::INTEGER_TYPES.contains(name.text())
            || dialect::vector_width(name.text()).is_some()
            || self.is_mapped_type(name)
    }

    /// Returns the type of `*value`, of `value[index]` and of an element in a loop over `value`.
    pub fn get_element_type(&self, container: Type<'a>) -> Answer<Type<'a>> {
        let external = match container.base {
            _ if container.pointer_depth > 0 => {
                return Answer::Known(Type { pointer_depth: container.pointer_depth - 1, ..container });
            }
            BaseType::External(external) => external,
            _ => return Answer::Unknown(UnknownReason::Unsupported),
        };
        let index = match external.name {
            name if containers::SEQUENCES.contains(name) || containers::POINTERS.contains(name) => 0,
            name if containers::MAPS.contains(name) => 1,
            _ => return Answer::Unknown(UnknownReason::Undeclared),
        };
        match Call::split_template_arguments(external.token).get(index) {
            // `unique_ptr<T[]>`
            Some(argument) if argument.last.is("]") => {
                self.resolve_type(TypeName::parse(argument.first.to(argument.last.prev_sibling())))
            }
            Some(&argument) => self.resolve_type(TypeName::parse(argument)),
            None => Answer::Unknown(UnknownReason::Unsupported),
        }
    }
}

fn get_defined_type(body: Token<'_>) -> Type<'_> {
    Type::from_base(if let Some(Block::Enum { .. }) = Block::at(body) {
        BaseType::Enum(body)
    } else {
        BaseType::Class(body)
    })
}
