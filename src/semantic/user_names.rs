//! Tells user-defined names from the CUDA names that are spelled the same.

use super::item_tree::list_macros;
use super::{Answer, SemanticModel};
use crate::mappings::{Mapping, NameKind};
use crate::syntax::{Block, Declaration, DeclarationKind, Include, Platform, Source, Token};

impl<'a> SemanticModel<'a> {
    /// Whether this file or any other declares an entity called `name`. If not, every occurrence is CUDA's.
    pub(super) fn may_be_user_defined(&self, name: &'a [u8]) -> bool {
        self.is_declared_in(self.source, name) || self.headers.is_some_and(|it| it.declares_api_name(name))
    }

    /// Whether a visible file declares its own entity with the name of `mapping`.
    pub fn declares_api_name(&self, mapping: &Mapping<'a>) -> bool {
        self.find_items(mapping.key.as_bytes()).iter().any(|item| self.hides_api(item.declaration, mapping))
    }

    /// Whether this file declares the mapped `name` so that other files can refer to it.
    pub(super) fn exports_name(&self, name: &'a [u8], mapping: &Mapping<'_>) -> bool {
        let declarations = self.get_declarations(self.source, name);
        declarations.items.iter().copied().chain(list_macros(self.source, name)).any(|it| self.hides_api(it, mapping))
    }

    /// Whether the occurrence `name` refers to a declaration of the project instead of to `mapping`.
    pub(super) fn is_user_defined(&self, name: Token<'a>, mapping: &Mapping<'_>) -> Answer<bool> {
        let is_declaration = Declaration::at(name).is_some_and(|it| self.hides_api(it, mapping));
        if is_declaration || name.is_member_initializer() {
            return Answer::Known(true);
        }
        // In `cudaArray* cudaArray;` the member does not hide the type.
        let must_be_type = name.next().is("::") || Declaration::from_type(name).next().is_some();
        let accepts = |it: Declaration<'a>| (!must_be_type || it.is_type_or_namespace()) && self.hides_api(it, mapping);
        let candidates = self.lookup(name, &accepts);
        let answers = candidates.iter().map(|candidate| Answer::Known(candidate.is_some()));
        if candidates.is_empty() { Answer::Known(false) } else { Answer::from_alternatives(answers) }
    }

    /// Whether `declaration` introduces a user-defined entity. It does not if it redeclares, overloads, wraps or
    /// substitutes for the API name; such a declaration is renamed together with the uses.
    fn hides_api(&self, declaration: Declaration<'a>, mapping: &Mapping<'_>) -> bool {
        let name = declaration.name;
        let enclosing = if declaration.kind == DeclarationKind::Enumerator { name.parent() } else { name };
        let is_scoped_enumerator = matches!(Block::at(name.parent()), Some(Block::Enum { is_scoped: true, .. }));
        let is_global = declaration.kind == DeclarationKind::Macro
            || (enclosing.is_in_global_scope() && !is_scoped_enumerator && declaration.find_scope_end().is_none());
        // In a function, `CHECK cudaFree(p);` is more likely than a local of that name.
        let is_api_function = matches!(mapping.kind, NameKind::Function | NameKind::Unknown) && !mapping.entry.in_hip;
        let is_call =
            is_api_function && name.next().is("(") && !name.is_in_class_body() && name.functions().next().is_some();
        let is_generated = name.in_directive() && !name.is_macro_name() && name.ancestors().next().is_none();
        if !name.is_active() || is_call || is_generated || declaration.kind == DeclarationKind::Using {
            return false;
        }
        !is_global
            || copies_api(name.source)
            || !(self.is_redeclaration(declaration, mapping) || self.is_fallback(name, mapping))
    }

    /// Whether the global `declaration` refers to the API entity instead of replacing it.
    fn is_redeclaration(&self, declaration: Declaration<'a>, mapping: &Mapping<'_>) -> bool {
        let name = declaration.name;
        let mentions_name = |tokens: crate::syntax::Tokens<'a>| tokens.iter().any(|token| token.text() == name.text());
        let has_api_type = || {
            let type_mapping = declaration.type_name.name().and_then(|it| self.mappings.find_name(it.text()));
            type_mapping.is_some_and(|type_mapping| type_mapping.kind == NameKind::Type)
        };
        match declaration.kind {
            DeclarationKind::Macro if let Some(directive) = name.directive() => {
                let body = directive.macro_body();
                let is_setting = mapping.entry.hip.is_some() && (body.is_empty() || body.text() == b"1");
                let first_use = name.source.occurrences(name.text()).find(|token| !token.in_directive());
                is_setting || mentions_name(body) || first_use.is_some_and(|token| token < name)
            }
            // Code that includes a library may reopen its namespace to add a specialization.
            DeclarationKind::Namespace => name.source.includes().any(|include: Include<'_>| {
                self.mappings.find_header(include.path()).is_some_and(|header| header.library == mapping.library)
            }),
            DeclarationKind::NamespaceAlias => mentions_name(declaration.initializer()),
            // What both platforms declare can only be overloaded.
            DeclarationKind::Function if mapping.entry.in_hip => true,
            DeclarationKind::Function => {
                declaration.function().map_or_else(has_api_type, |it| mentions_name(it.body.contents()))
            }
            // `typedef struct CUstream_st *cudaStream_t;` repeats CUDA's declaration.
            DeclarationKind::TypeAlias => mapping.kind == NameKind::Type && !name.prev().is("using") && has_api_type(),
            _ => false,
        }
    }

    /// Whether `name` is declared only for builds without CUDA or for old GPUs. Renaming it keeps both branches valid.
    fn is_fallback(&self, name: Token<'a>, mapping: &Mapping<'_>) -> bool {
        let is_tested = mapping.kind != NameKind::Macro
            && name
                .branch()
                .is_some_and(|branch| branch.directive().operands().iter().any(|it| it.text() == name.text()));
        let is_conditional = !name.is_unconditional() && name.platform() == Platform::Both;
        is_conditional
            && mapping.entry.unsupported.is_none()
            && !self.is_port_macro(name)
            && !is_tested
            && !copies_api(name.source)
    }

    /// Whether `name` is defined as in `#define cudaMalloc hipMalloc`.
    pub(super) fn is_port_macro(&self, name: Token<'a>) -> bool {
        let defines_as_hip =
            |body: crate::syntax::Tokens<'a>| body.iter().any(|it| self.mappings.is_hip_name(it.text()));
        name.is_macro_name() && name.directive().is_some_and(|directive| defines_as_hip(directive.macro_body()))
    }
}

/// Whether `source` defines CUDA's error enum, as a private copy of the API in a dynamic loader does.
pub(super) fn copies_api(source: &Source) -> bool {
    let mut first_uses = ["CUresult", "cudaError_t"].into_iter().filter_map(|name| source.occurrences(name).next());
    first_uses.any(|name| name.prev().is("}") && name.is_unconditional())
}
