//! Name lookup: which declaration an identifier refers to.

use super::item_tree::Scope;
use super::model::Item;
use super::name_filter::NameKey;
use super::{Answer, BaseType, SemanticModel, UnknownReason};
use crate::syntax::{Block, Declaration, DeclarationKind, Source, Token, work_limit};

/// Selects the declarations that a lookup considers.
pub(super) type Filter<'f, 'a> = &'f dyn Fn(Declaration<'a>) -> bool;

/// The declarations that a name can refer to. `None` stands for an expansion of the enclosing macro at which the
/// name is undeclared. The list is empty if it is undeclared everywhere.
pub(super) type Candidates<'a> = Vec<Option<Declaration<'a>>>;

impl<'a> SemanticModel<'a> {
    /// Returns the declaration that the identifier `name` refers to, or that it introduces.
    pub fn resolve(&self, name: Token<'a>) -> Answer<Declaration<'a>> {
        if let Some(declaration) = Declaration::at(name).filter(|it| it.kind != DeclarationKind::Using) {
            return Answer::Known(declaration);
        }
        if name.is_macro_parameter() {
            return Answer::Unknown(UnknownReason::Macro);
        }
        if name.is_member() {
            return self.get_object_type(name).and_then(|object| self.resolve_member(object.base, name));
        }
        Self::merge_candidates(self.lookup(name, &|_| true))
    }

    pub(super) fn merge_candidates(candidates: Candidates<'a>) -> Answer<Declaration<'a>> {
        let to_answer = |candidate: Option<_>| candidate.map_or(Answer::Unknown(UnknownReason::Macro), Answer::Known);
        Answer::from_alternatives(candidates.into_iter().map(to_answer))
    }

    pub fn is_declared_as(&self, name: Token<'a>, kind: DeclarationKind) -> bool {
        name.is_identifier() && !name.is_keyword() && self.resolve(name).is_certainly(|it| it.kind == kind)
    }

    /// Whether a declaration of `name` has `specifier`, such as `volatile`, directly or through a macro.
    pub fn is_declared_with(&self, name: Token<'a>, specifier: &str) -> bool {
        let get_head =
            |declaration: &Declaration<'a>| declaration.type_name.specifiers.first.to(declaration.name.prev());
        self.resolve(name)
            .candidates()
            .iter()
            .any(|declaration| self.contains_keyword(get_head(declaration), specifier))
    }

    /// Returns every visible non-local declaration with the spelling of `name`, in any scope.
    pub fn find_declarations(&self, name: Token<'a>) -> Vec<Declaration<'a>> {
        self.find_items(name.text()).iter().map(|item| item.declaration).collect()
    }

    /// Whether `name` is an identifier that the project does not declare, such as a built-in.
    pub fn is_undeclared(&self, name: Token<'a>) -> bool {
        self.resolve(name) == Answer::Unknown(UnknownReason::Undeclared)
    }

    pub(super) fn resolve_member(&self, object: BaseType<'a>, name: Token<'a>) -> Answer<Declaration<'a>> {
        let BaseType::Class(body) = object else { return Answer::Unknown(UnknownReason::Undeclared) };
        let scope = Scope { path: self.get_scope_path(body), class_body: body };
        let members = self.lookup_in_scope(&self.find_items(name.text()), &scope, &|_| true, true);
        Self::merge_candidates(self.follow_using_declarations(members, &|_| true))
    }

    /// Looks up a qualified or unqualified `name` that is not a member access.
    pub(super) fn lookup(&self, name: Token<'a>, filter: Filter<'_, 'a>) -> Candidates<'a> {
        let accepts = |declaration: Declaration<'a>| match declaration.kind {
            DeclarationKind::Using => declaration.name != name,
            _ => filter(declaration),
        };
        if name.prev().is("::") || name.qualifier().exists() {
            let items = self.find_items(name.text());
            let scopes = match name.qualifier().to_option() {
                _ if items.is_empty() => Vec::new(),
                Some(qualifier) => self.resolve_scopes(qualifier),
                None => vec![Scope { path: Default::default(), class_body: name.none() }],
            };
            let mut members: Vec<_> =
                scopes.iter().flat_map(|it| self.lookup_in_scope(&items, it, &accepts, true)).collect();
            if members.is_empty() && !name.qualifier().exists() {
                members = self.find_macros(name, filter);
            }
            return self.follow_using_declarations(members, filter);
        }
        let declarations = self.lookup_unqualified(name, name, &accepts);
        let is_bound_in_macro = |directive| {
            declarations.first().is_some_and(|it| {
                it.kind == DeclarationKind::Macro
                    || it.name.parent().exists() && it.name.directive().is_some_and(|other| other.hash == directive)
            })
        };
        // A free name in a macro body means what it means at each expansion.
        let sites = match name.directive() {
            Some(directive) if !is_bound_in_macro(directive.hash) && self.may_be_declared(name) => {
                self.find_expansion_sites(directive.macro_name())
            }
            _ => Default::default(),
        };
        let mut candidates = Candidates::new();
        for &site in sites.iter() {
            let at_site = self.follow_using_declarations(self.lookup_unqualified(name, site, &accepts), filter);
            candidates.extend(if at_site.is_empty() { vec![None] } else { at_site });
            candidates.dedup();
        }
        match sites.is_empty() {
            true => self.follow_using_declarations(declarations, filter),
            false if candidates.iter().all(Option::is_none) => Candidates::new(),
            false => candidates,
        }
    }

    fn may_be_declared(&self, name: Token<'a>) -> bool {
        self.is_declared_in(name.source, name.text()) || !self.find_items(name.text()).is_empty()
    }

    /// Looks up the text of `name` as if it were written at `position`.
    fn lookup_unqualified(&self, name: Token<'a>, position: Token<'a>, filter: Filter<'_, 'a>) -> Vec<Declaration<'a>> {
        let own_declarations = self.get_declarations(position.source, name.text());
        let mut locals =
            own_declarations.find_locals(position).filter(|it| filter(*it) && !it.name.is_exclusive_with(position));
        // The same block can declare a name once in each branch of an `#if`.
        let innermost: Vec<_> = match locals.next() {
            Some(first) => {
                std::iter::once(first).chain(locals.take_while(|it| it.name.is_exclusive_with(first.name))).collect()
            }
            None => Vec::new(),
        };
        let local_start = innermost.first().map(|local| local.name);
        let is_inner_class = |open: Token<'a>| matches!(Block::at(open), Some(Block::Class { .. }));
        if let Some(start) = local_start
            && !position.ancestors().take_while(|open| *open > start).any(is_inner_class)
        {
            return innermost;
        }
        let mut macros = if local_start.is_none() { self.find_macros(name, filter) } else { Vec::new() };
        let items = self.find_items(name.text());
        if items.is_empty() || macros.iter().any(|it| it.name.is_implied_by(position)) {
            return if macros.is_empty() { innermost } else { macros };
        }
        let accepts = |it: Declaration<'a>| filter(it) && !it.name.is_exclusive_with(position);
        let scopes = self.list_enclosing_scopes(position).into_iter();
        let mut inner_scopes =
            scopes.take_while(|(scope_start, _)| local_start.is_none_or(|start| *scope_start > start));
        let members = inner_scopes.find_map(|(_, scope)| {
            Some(self.lookup_in_scope(&items, &scope, &accepts, false)).filter(|it| !it.is_empty())
        });
        macros.extend(members.unwrap_or_else(|| match local_start {
            Some(_) => innermost,
            None => self.lookup_through_using_directives(&items, position, &accepts),
        }));
        macros
    }

    /// Returns the `items` that are members of `scope` or, failing that, of its nearest bases that have any.
    fn lookup_in_scope(
        &self,
        items: &[Item<'a>],
        scope: &Scope<'a>,
        filter: Filter<'_, 'a>,
        searches_dependent_bases: bool,
    ) -> Vec<Declaration<'a>> {
        let (mut members, mut pending, mut visited_bodies) = (Vec::new(), vec![scope.clone()], Vec::new());
        while let Some(Scope { path, class_body }) = pending.pop()
            && work_limit::charge_steps(items.len() + visited_bodies.len())
        {
            let old_count = members.len();
            members.extend(
                items.iter().filter(|item| item.scope == path).map(|item| item.declaration).filter(|it| filter(*it)),
            );
            if members.len() == old_count && class_body.exists() && !visited_bodies.contains(&class_body) {
                visited_bodies.push(class_body);
                for base in
                    self.list_base_classes(class_body).iter().filter(|it| searches_dependent_bases || !it.is_dependent)
                {
                    pending.push(Scope { path: self.get_scope_path(base.body), class_body: base.body });
                }
            }
        }
        members
    }

    /// Returns the `items` whose namespace a `using namespace` makes visible at `position`.
    fn lookup_through_using_directives(
        &self,
        items: &[Item<'a>],
        position: Token<'a>,
        filter: Filter<'_, 'a>,
    ) -> Vec<Declaration<'a>> {
        let is_opened = |namespace: &'a [u8]| {
            let directives = self.caches.using_directives.get_or_compute(namespace, Default::default(), || {
                let find_directives = |source: &'a Source| {
                    let is_directive =
                        |name: &Token<'a>| name.next().is(";") && name.path_start().prev().is("namespace");
                    source.occurrences(namespace).filter(is_directive).collect::<Vec<_>>()
                };
                let mut directives =
                    self.search_headers(NameKey::for_using_directive(namespace), None, find_directives);
                directives.extend(find_directives(self.source));
                directives.into()
            });
            work_limit::charge_steps(8 + 8 * directives.len())
                && directives.iter().any(|directive| match Block::at(directive.parent()) {
                    Some(block) if block.contains_statements() => {
                        directive.to(directive.parent().block_end()).contains(position)
                    }
                    _ => true,
                })
        };
        let namespace_members = items
            .iter()
            .take_while(|_| work_limit::charge_steps(32))
            .filter(|item| !item.declaration.name.is_in_class_body() && filter(item.declaration));
        namespace_members
            .filter(|item| item.scope.last().is_some_and(|name| is_opened(name)))
            .map(|item| item.declaration)
            .collect()
    }

    /// Replaces each `using scope::name;` with its targets. One whose target is undeclared is dropped.
    fn follow_using_declarations(&self, declarations: Vec<Declaration<'a>>, filter: Filter<'_, 'a>) -> Candidates<'a> {
        let follow = |declaration: Declaration<'a>| match declaration.kind {
            DeclarationKind::Using => match self.run_nested(|| Answer::Known(self.lookup(declaration.name, filter))) {
                Answer::Known(targets) => targets,
                _ => Candidates::new(),
            },
            _ => vec![Some(declaration)],
        };
        declarations.into_iter().flat_map(follow).collect()
    }
}
