//! Namespace and class scopes: their identity across files, their nesting and their base classes.

use std::rc::Rc;

use super::item_tree::{BaseClass, Scope, ScopePath};
use super::{BaseType, SemanticModel};
use crate::syntax::dialect::keywords;
use crate::syntax::{Block, Declaration, DeclarationKind, Token, TypeName};

fn append_segment<'a>(path: &[&'a [u8]], segments: impl IntoIterator<Item = &'a [u8]>) -> ScopePath<'a> {
    path.iter().copied().chain(segments).collect()
}

impl<'a> SemanticModel<'a> {
    /// Returns the path of the scope that declarations directly inside the bracket `open` belong to.
    pub(super) fn get_scope_path(&self, open: Token<'a>) -> ScopePath<'a> {
        let mut brackets: Vec<Token<'a>> = open.to_option().into_iter().chain(open.ancestors()).collect();
        brackets.reverse();
        brackets.into_iter().fold(ScopePath::default(), |outer, bracket| {
            self.caches.scopes.get_or_compute(bracket, ScopePath::default(), || Self::enter_block(outer, bracket))
        })
    }

    fn enter_block(outer: ScopePath<'a>, open: Token<'a>) -> ScopePath<'a> {
        let list_segments = |last: Token<'a>| {
            let mut segments: Vec<&[u8]> =
                std::iter::successors(Some(last), |name| name.qualifier().to_option()).map(Token::text).collect();
            segments.reverse();
            segments
        };
        // A scope without a usable name is identified by its text.
        let unnamed = || append_segment(&outer, [open.to(open.block_end()).text()]);
        match Block::at(open) {
            Some(Block::Namespace(name)) => append_segment(&outer, list_segments(name.last)),
            Some(Block::Class { name, .. } | Block::Enum { name, is_scoped: true }) if name.exists() => {
                append_segment(&outer, list_segments(name))
            }
            // The members of an anonymous union or struct belong to the enclosing class.
            Some(Block::Class { .. }) if open.next_sibling().is(";") => outer,
            Some(Block::Class { .. } | Block::Function(_)) => unnamed(),
            _ => outer,
        }
    }

    /// Returns the scope that a non-local `declaration` is a member of.
    pub(super) fn get_declaring_scope(&self, declaration: Declaration<'a>) -> ScopePath<'a> {
        let enclosing = self.get_scope_path(declaration.name.parent());
        let mut qualifiers: Vec<&[u8]> = match declaration.kind {
            DeclarationKind::Using => Vec::new(),
            _ => std::iter::successors(declaration.name.qualifier().to_option(), |name| name.qualifier().to_option())
                .map(Token::text)
                .collect(),
        };
        qualifiers.reverse();
        if qualifiers.is_empty() { enclosing } else { append_segment(&enclosing, qualifiers) }
    }

    /// Returns the class, enum and namespace scopes that unqualified lookup at `position` searches, innermost first.
    /// Each comes with the token at which it starts to apply.
    pub(super) fn list_enclosing_scopes(&self, position: Token<'a>) -> Vec<(Token<'a>, Scope<'a>)> {
        let (mut scopes, mut outermost, no_body) = (Vec::new(), position, position.none());
        for open in position.ancestors() {
            match Block::at(open) {
                Some(Block::Namespace(_) | Block::Transparent) => break,
                Some(Block::Class { .. }) => {
                    scopes.push((open, Scope { path: self.get_scope_path(open), class_body: open }))
                }
                Some(Block::Enum { .. }) => {
                    scopes.push((open, Scope { path: self.get_scope_path(open), class_body: no_body }))
                }
                _ => {}
            }
            outermost = open;
        }
        let mut qualifier = find_definition_qualifier(outermost);
        while let Some(name) = qualifier {
            scopes.extend(self.resolve_scopes(name).into_iter().map(|scope| (name, scope)));
            qualifier = name.qualifier().to_option();
        }
        let namespace = self.get_scope_path(outermost.parent());
        let prefixes = (0..=namespace.len()).rev().map(|length| namespace[..length].into());
        scopes.extend(prefixes.map(|path| (no_body, Scope { path, class_body: no_body })));
        scopes
    }

    /// Returns the scopes that `name`, which precedes `::`, may denote.
    pub(super) fn resolve_scopes(&self, name: Token<'a>) -> Vec<Scope<'a>> {
        let list_scopes = |declaration: Declaration<'a>| match declaration.kind {
            DeclarationKind::Namespace => {
                let path = append_segment(&self.get_declaring_scope(declaration), [declaration.name.text()]);
                vec![Scope { path, class_body: name.none() }]
            }
            DeclarationKind::NamespaceAlias => self.resolve_scopes(declaration.name.next().next().path_end()),
            _ => {
                let get_scope = |base| match base {
                    BaseType::Class(body) => Some(Scope { path: self.get_scope_path(body), class_body: body }),
                    BaseType::Enum(body) => Some(Scope { path: self.get_scope_path(body), class_body: body.none() }),
                    _ => None,
                };
                self.get_named_type(declaration, name).candidates().iter().filter_map(|it| get_scope(it.base)).collect()
            }
        };
        let find_scopes = || {
            let mut scopes: Vec<Scope<'a>> = Vec::new();
            for declaration in self.lookup(name, &Declaration::is_type_or_namespace).into_iter().flatten() {
                scopes.extend(list_scopes(declaration));
                scopes.dedup_by(|one, other| one.path == other.path && one.class_body == other.class_body);
            }
            super::Answer::Known(scopes)
        };
        if let super::Answer::Known(scopes) = self.run_nested(find_scopes) { scopes } else { Vec::new() }
    }

    /// Returns the direct bases of the class whose body starts at `body`, as far as they are declared.
    pub(super) fn list_base_classes(&self, body: Token<'a>) -> Rc<[BaseClass<'a>]> {
        self.caches.base_classes.get_or_compute(body, Rc::default(), || {
            let Some(Block::Class { keyword, .. }) = Block::at(body) else { return Rc::default() };
            let mut separator = keyword.to(body).top_level_tokens().find(|token| token.is(":"));
            let mut bases = Vec::new();
            while let Some(start) = separator {
                let end = start.assigned_value().last;
                let clause = start.next().to(if end < body { end } else { body.prev() });
                let is_parameter = |token: Token<'a>| self.is_declared_as(token, DeclarationKind::TemplateParameter);
                let is_dependent = clause.iter().any(is_parameter);
                for base in self.resolve_type(TypeName::parse(clause)).candidates() {
                    if let BaseType::Class(body) = base.base {
                        bases.push(BaseClass { body, is_dependent });
                    }
                }
                separator = Some(clause.last.next()).filter(|comma| comma.is(","));
            }
            bases.into()
        })
    }
}

/// For a token of `void Class::method(…) {…}` after the name, returns `Class`.
fn find_definition_qualifier(position: Token<'_>) -> Option<Token<'_>> {
    let is_declarator = |name: &Token<'_>| {
        name.is("operator")
            || (name.is_identifier()
                && name.next().is_any(&["(", "=", "[", "{"])
                && !keywords::ATTRIBUTES.contains(name.text()))
    };
    let mut head = position.statement_start().to(position.prev()).top_level_tokens();
    let qualifier = head.find(|name| is_declarator(name) && name.qualifier().exists())?.qualifier();
    // In `int x = Class::f(…)` and `struct A : Class::B {` the name is not the declarator.
    let is_operand = qualifier.path_start().prev().is_any(&["=", ":", ",", "public", "private", "protected"]);
    (!is_operand).then_some(qualifier)
}
