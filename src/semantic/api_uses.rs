//! Finds the uses of mapped names, also through namespace aliases and using-directives.

use std::cell::LazyCell;
use std::rc::Rc;

use super::{Answer, FileContext, Property, SemanticModel};
use crate::mappings::{Mapping, NameKind, Prefix, get_prefix};
use crate::syntax::{Declaration, DeclarationKind, Platform, Token, Tokens};

/// One location where the code refers to a CUDA name.
#[derive(Clone)]
pub struct ApiUse<'a> {
    /// The qualified name.
    pub tokens: Tokens<'a>,
    pub mapping: Rc<Mapping<'a>>,
    /// Whether it is in a macro that is also expanded where the name is user-defined.
    pub is_ambiguous: bool,
}

/// How the first identifier of a use leads to a mapping entry.
enum Origin<'a> {
    /// It is mapped, by itself or as a member of a namespace that a using-directive opens.
    Name(Rc<Mapping<'a>>),
    NamespaceAlias,
}

impl<'a> SemanticModel<'a> {
    /// Returns the uses of mapped names in active code, in source order.
    pub fn find_api_uses(&self, context: &FileContext) -> Vec<ApiUse<'a>> {
        let (mut opened_namespaces, mut aliases) = (Vec::new(), Vec::new());
        for property in context.iter() {
            match property {
                Property::OpensNamespace(namespace) => opened_namespaces.push(namespace),
                Property::NamespaceAlias(alias) => aliases.extend(self.source.occurrences(alias).next()),
                _ => {}
            }
        }
        let may_be_mapped = |prefix: Prefix| {
            self.mappings.may_start_with(prefix)
                || (!opened_namespaces.is_empty() && self.mappings.may_have_member(prefix))
        };
        let mut api_uses = Vec::new();
        for first in self.source.names_with_prefix(may_be_mapped).filter(|first| !aliases.contains(first)) {
            let find_member =
                |namespace: &&String| self.mappings.find_name(&[namespace.as_bytes(), b"::", first.text()].concat());
            if let Some(mapping) = self.mappings.find_name(first.text()) {
                self.add_api_uses(first, &Origin::Name(mapping), context, &mut api_uses);
            } else if self.mappings.may_have_member(get_prefix(first.text()))
                && let Some(mapping) = opened_namespaces.iter().find_map(find_member)
            {
                self.add_api_uses(first, &Origin::Name(mapping), context, &mut api_uses);
            }
        }
        aliases.into_iter().for_each(|first| self.add_api_uses(first, &Origin::NamespaceAlias, context, &mut api_uses));
        api_uses.sort_by_key(|api_use| api_use.tokens.first.span().start);
        api_uses
    }

    /// Adds the uses that start with an occurrence of the identifier `first`.
    fn add_api_uses(
        &self,
        first: Token<'a>,
        origin: &Origin<'a>,
        context: &FileContext,
        api_uses: &mut Vec<ApiUse<'a>>,
    ) {
        let may_be_user_defined = LazyCell::new(|| match origin {
            Origin::Name(mapping) => mapping.key.contains("::") || self.may_be_user_defined(first.text()),
            Origin::NamespaceAlias => false,
        });
        // A name that HIP defines too is CUDA's only in CUDA code under the GPU compiler.
        let has_shared_names = context.gpu_compiled && !context.written_for_hip;
        for name in first.following_occurrences() {
            let is_pasted = (name.prev().is("##") && !name.prev().prev().is(",")) || name.next().is("##");
            let is_offsetof_member =
                name.prev().is(",") && name.parent().prev().is_any(&["offsetof", "__builtin_offsetof"]);
            if name.is_member()
                || is_offsetof_member
                || name.qualifier().exists()
                || is_pasted
                || name.is_macro_parameter()
                || !name.is_active()
            {
                continue;
            }
            let Some(mut api_use) = self.match_longest_key(name, origin) else { continue };
            let is_hip_name = api_use.mapping.entry.in_hip && !(has_shared_names && name.platform() == Platform::Both);
            if is_hip_name || !fits_name_kind(&api_use) || (api_use.mapping.has_generic_name() && !context.sees_toolkit)
            {
                continue;
            }
            let is_user_defined = match origin {
                Origin::Name(mapping) if *may_be_user_defined => self.is_user_defined_use(&api_use, mapping),
                _ => Answer::Known(false),
            };
            if is_user_defined != Answer::Known(true) {
                api_use.is_ambiguous = is_user_defined != Answer::Known(false);
                api_uses.push(api_use);
            }
        }
    }

    /// A project may have a global `namespace cuda` of its own, which does not hide the members that it lacks.
    fn is_user_defined_use(&self, api_use: &ApiUse<'a>, first_mapping: &Mapping<'a>) -> Answer<bool> {
        let Tokens { first, last } = api_use.tokens;
        let answer = self.is_user_defined(first, first_mapping);
        let is_global_namespace =
            |it: &Declaration<'a>| it.kind == DeclarationKind::Namespace && it.name.is_in_global_scope();
        if answer == Answer::Known(true) && first != last && self.resolve(first).is_certainly(is_global_namespace) {
            return Answer::Known(!self.is_undeclared(last));
        }
        answer
    }

    /// Returns the use of the longest `name::a::b` that has an entry. An alias is never a use by itself.
    fn match_longest_key(&self, name: Token<'a>, origin: &Origin<'a>) -> Option<ApiUse<'a>> {
        let make_use = |last, mapping| ApiUse { tokens: name.to(last), mapping, is_ambiguous: false };
        let (mut key, mut longest) = match origin {
            Origin::Name(mapping) if !name.next().is("::") => return Some(make_use(name, Rc::clone(mapping))),
            Origin::Name(mapping) => (mapping.key.as_bytes().to_vec(), Some(make_use(name, Rc::clone(mapping)))),
            Origin::NamespaceAlias if name.next().is("::") => (self.expand_namespace_path(name, name).known()?, None),
            Origin::NamespaceAlias => return None,
        };
        let mut last = name;
        while last.next().is("::") {
            last = last.next().next();
            key.extend(b"::".iter().chain(last.text()));
            let Some(mapping) = self.mappings.find_name(&key) else { break };
            if !is_intermediate_namespace(&mapping) {
                longest = Some(make_use(last, mapping));
            }
        }
        longest
    }

    /// Returns the text of the namespace path from `first` to `last`, with a leading alias replaced by its target.
    fn expand_namespace_path(&self, first: Token<'a>, last: Token<'a>) -> Answer<Vec<u8>> {
        let rest: Vec<u8> = first.next().to(last).iter().flat_map(Token::text).copied().collect();
        let expand_alias = |declaration: Declaration<'a>| match declaration.kind {
            DeclarationKind::NamespaceAlias => {
                let target = declaration.initializer();
                let start = if target.first.is("::") { target.first.next() } else { target.first };
                self.run_nested(|| self.expand_namespace_path(start, target.last))
            }
            DeclarationKind::Namespace if declaration.name.is_in_global_scope() => Answer::Known(first.text().to_vec()),
            _ => Answer::Known(Vec::new()),
        };
        // In `namespace cub = ::cub;` the target is not the alias.
        let accepts = |it: Declaration<'a>| it.is_type_or_namespace() && !it.initializer().contains(first);
        let candidates = self.lookup(first, &accepts);
        let start = if candidates.is_empty() {
            Answer::Known(first.text().to_vec())
        } else {
            Self::merge_candidates(candidates).and_then(expand_alias)
        };
        start.map(|start| [&start[..], &rest].concat())
    }

    /// Returns the aliases and using-directives of this file that lead to mapped namespaces.
    pub(super) fn list_namespace_properties(&self) -> Vec<Property> {
        let mut opened_namespaces: Vec<&str> = Vec::new();
        let mut make_property = |keyword: Token<'a>| {
            let is_directive = keyword.prev().is("using");
            let start =
                if is_directive { keyword.next() } else { Some(keyword.next().next()).filter(|it| it.is("="))?.next() };
            let first = Some(if start.is("::") { start.next() } else { start }).filter(|first| !first.is("std"))?;
            let path = self.expand_namespace_path(first, first.path_end()).known()?;
            let find_member =
                |namespace: &&str| self.mappings.find_name(&[namespace.as_bytes(), b"::", &path].concat());
            let namespace =
                self.mappings.find_name(&path).or_else(|| opened_namespaces.iter().find_map(find_member))?.key;
            if !is_directive {
                return Some(Property::NamespaceAlias(keyword.next().text().to_vec()));
            }
            // A family such as `nvjpeg*` would match every identifier as a member.
            self.mappings.find_name(format!("{namespace}::").as_bytes()).is_none().then(|| {
                opened_namespaces.push(namespace);
                Property::OpensNamespace(namespace.to_owned())
            })
        };
        self.source.occurrences("namespace").filter_map(&mut make_property).collect()
    }
}

/// Whether `mapping` is a namespace that has an entry only because its members do.
fn is_intermediate_namespace(mapping: &Mapping<'_>) -> bool {
    let entry = &mapping.entry;
    mapping.kind == NameKind::Namespace && entry.hip.is_none() && entry.support.is_none() && entry.unsupported.is_none()
}

/// Whether the syntax around `api_use` suits the kind of its entry.
fn fits_name_kind(api_use: &ApiUse<'_>) -> bool {
    let (before, after, mapping) = (api_use.tokens.first.prev(), api_use.tokens.last.next(), &api_use.mapping);
    let is_macro_operand = before.is_any(&["define", "undef", "ifdef", "ifndef", "defined"])
        || (before.is("(") && before.prev().is("defined"));
    match mapping.kind {
        // A macro cannot be called `hipify::any`.
        _ if is_macro_operand && mapping.entry.hip.is_some_and(|hip| hip.is_empty() || hip.contains("::")) => false,
        NameKind::Namespace if is_intermediate_namespace(mapping) => false,
        NameKind::Namespace => {
            after.is("::") || api_use.tokens.first.statement_start().to(before).iter().any(|it| it.is("namespace"))
        }
        // A common word such as `min` is CUDA's only where it is called.
        NameKind::Function if mapping.key.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) => {
            after.is("(") || mapping.key.starts_with("cu")
        }
        _ => true,
    }
}
