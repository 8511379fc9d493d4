//! Where a declaration or a type is used.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::name_filter::NameKey;
use super::{FileContext, Property, SemanticModel};
use crate::mappings::PrefixFilter;
use crate::syntax::dialect::{vector_width, vectors};
use crate::syntax::{Declaration, DeclarationKind, Source, Token, TokenKind};

impl<'a> SemanticModel<'a> {
    /// Returns the uses of `declaration` in its own file, in order, including those in macros that expand in its scope.
    pub fn find_references(&self, declaration: Declaration<'a>) -> Rc<[Token<'a>]> {
        self.caches.references.get_or_compute(declaration.name, Rc::default(), || {
            let (name, scope_end) = (declaration.name, declaration.find_scope_end());
            let in_scope =
                name.following_occurrences().skip(1).take_while(|token| scope_end.is_none_or(|end| *token <= end));
            let may_refer = |token: &Token<'a>| scope_end.is_none() || !token.is_member();
            in_scope
                .filter(may_refer)
                .filter(|token| self.resolve(*token).candidates().contains(&declaration))
                .collect()
        })
    }

    /// Returns the first occurrence in this file of each vector type, and of each name that may be an alias of one.
    pub fn find_vector_type_names(&self, context: &FileContext) -> Vec<Token<'a>> {
        static PREFIXES: PrefixFilter = PrefixFilter::from_names(&[vectors::ELEMENTS.all, vectors::COMPLEX.all]);
        let candidates = self.source.names_with_prefix(|prefix| PREFIXES.may_have(prefix));
        let mut names: Vec<Token<'a>> = candidates.filter(|name| vector_width(name.text()).is_some()).collect();
        for property in context.iter() {
            if let Property::VectorAlias(alias) = property {
                names.extend(self.source.occurrences(alias).next());
            }
        }
        let (mut seen, mut next_index) = (FxHashSet::<Token<'a>>::default(), 0);
        names.retain(|name| seen.insert(*name));
        while let Some(name) = names.get(next_index) {
            let aliases = name.following_occurrences().filter_map(find_alias);
            names.extend(
                aliases.filter_map(|alias| self.source.occurrences(alias.text()).next()).filter(|it| seen.insert(*it)),
            );
            next_index += 1;
        }
        names
    }

    /// Returns `type_names` with the names of the aliases, macros, variables, members and functions that are declared
    /// in terms of them, transitively. Only an expression with one of these names can have such a type.
    pub fn find_dependent_names(&self, type_names: &[&'a str]) -> Vec<&'a [u8]> {
        let mut names: Vec<&'a [u8]> = type_names.iter().map(|name| name.as_bytes()).collect();
        let (mut seen, mut next_index) = (FxHashSet::from_iter(names.clone()), 0);
        while let Some(&name) = names.get(next_index) {
            let list_dependents = |source: &'a Source| {
                let declarations = source.occurrences(name).flat_map(find_dependent_declarations);
                let is_visible =
                    |it: &Declaration<'a>| std::ptr::eq(source, self.source) || it.find_scope_end().is_none();
                declarations.filter(is_visible).map(|declaration| declaration.name.text()).collect::<Vec<_>>()
            };
            let header_dependents = self.search_headers(NameKey::for_identifier(name), None, list_dependents);
            names.extend(
                list_dependents(self.source).into_iter().chain(header_dependents).filter(|it| seen.insert(*it)),
            );
            next_index += 1;
        }
        names
    }
}

/// Returns the declarations whose type, or whose initializer if the type is deduced, contains `token`.
fn find_dependent_declarations(token: Token<'_>) -> Vec<Declaration<'_>> {
    let outermost = token.ancestors().take_while(|open| !open.is("{")).last().unwrap_or(token);
    let depends_on_token = |declaration: &Declaration<'_>| {
        let is_deduced = || {
            declaration.type_name.name().is_none_or(|name| name.is("auto"))
                && declaration.kind == DeclarationKind::Variable
        };
        declaration.type_name.specifiers.contains(token) || (is_deduced() && declaration.name < token)
    };
    let mut declarations: Vec<_> =
        token.directive().and_then(|it| Declaration::at(it.macro_name())).into_iter().collect();
    // A parameter is declared at the depth of the token, and an `auto` variable at that of its statement.
    for level in std::iter::once(token).chain(token.ancestors().take_while(|open| *open >= outermost)) {
        let earlier = level.statement_start().to(level);
        if level.parent().is("[") || earlier.top_level_tokens().any(|it| it.is_any(&["auto", "using"])) {
            declarations.extend(earlier.top_level_tokens().filter_map(Declaration::at).filter(depends_on_token));
        }
        // The declarators of `T a, b` end where the specifiers change.
        let is_operand = level.next().kind() == TokenKind::Punctuation
            && !level.next().is_any(&["*", "&", "&&", ">", ",", "<", "::"]);
        let later = level.next_sibling().to(if is_operand { level } else { level.simple_statement_end() });
        declarations.extend(later.top_level_tokens().filter_map(Declaration::at).take_while(depends_on_token));
    }
    declarations
}

/// Returns the new name in `typedef T name;`, `using name = T;` or `#define name T`, where `type_token` is `T`.
fn find_alias(type_token: Token<'_>) -> Option<Token<'_>> {
    let (before, after) = (type_token.path_start().prev(), type_token.next());
    match before.text() {
        b"typedef" => Some(after).filter(|alias| alias.is_identifier()),
        b"=" => Some(before.prev()).filter(|alias| alias.prev().is("using") && after.is(";")),
        _ => Some(before).filter(|alias| alias.is_macro_name() && !after.exists()),
    }
}
