//! A file's declarations. They are parsed one name at a time, since rules ask about few of a file's names.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::syntax::{Declaration, DeclarationKind, Platform, Source, Token, work_limit};

/// The names of a scope and of those around it, outermost first. It is empty for the global scope.
pub(super) type ScopePath<'a> = Rc<[&'a [u8]]>;

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub path: ScopePath<'a>,
    /// The `{` of a class, or the null token.
    pub class_body: Token<'a>,
}

pub(super) struct BaseClass<'a> {
    pub body: Token<'a>,
    /// Whether it has a template parameter among its arguments. Unqualified lookup skips such a base.
    pub is_dependent: bool,
}

struct Local<'a> {
    declaration: Declaration<'a>,
    scope_end: Token<'a>,
    /// The index of the innermost earlier local that is still in scope at this one.
    shadowed_index: Option<usize>,
}

/// AMD builds never compile the CUDA branch of a HIP conditional.
fn is_visible(name: Token<'_>) -> bool {
    name.platform() != Platform::Cuda
}

/// Returns the definitions of the macro `name` in `source`, in order.
pub(super) fn list_macros<'a>(
    source: &'a Source,
    name: &[u8],
) -> impl DoubleEndedIterator<Item = Declaration<'a>> + use<'a> {
    source.find_macro_names(name).filter(|name| is_visible(*name)).filter_map(Declaration::at)
}

/// The declarations of one name in one file, except macros, each list in source order.
#[derive(Default)]
pub(super) struct NameDeclarations<'a> {
    locals: Vec<Local<'a>>,
    /// The members of namespaces, classes and enums.
    pub items: Vec<Declaration<'a>>,
}

impl<'a> NameDeclarations<'a> {
    fn from_source(source: &'a Source, name: &[u8]) -> Self {
        let mut declarations = Self::default();
        let occurrences = source.occurrences(name).filter_map(Declaration::at);
        for declaration in occurrences.filter(|it| it.kind != DeclarationKind::Macro && is_visible(it.name)) {
            if let Some(scope_end) = declaration.find_scope_end() {
                let shadowed_index = declarations.find_local_indices(declaration.name).next();
                declarations.locals.push(Local { declaration, scope_end, shadowed_index });
            } else {
                declarations.items.push(declaration);
            }
        }
        declarations
    }

    pub fn is_empty(&self) -> bool {
        self.locals.is_empty() && self.items.is_empty()
    }

    fn find_local_indices(&self, position: Token<'a>) -> impl Iterator<Item = usize> {
        let last_index = self.locals.partition_point(|local| local.declaration.name <= position).checked_sub(1);
        std::iter::successors(last_index, |&index| self.locals[index].shadowed_index)
            .take_while(|_| work_limit::charge_steps(1))
            .filter(move |&index| position <= self.locals[index].scope_end)
    }

    /// Returns the local declarations that are in scope at `position`, innermost first.
    pub fn find_locals(&self, position: Token<'a>) -> impl Iterator<Item = Declaration<'a>> {
        self.find_local_indices(position).map(|index| self.locals[index].declaration)
    }
}

#[derive(Default)]
pub(super) struct ItemTree<'a>(FxHashMap<&'a [u8], Rc<NameDeclarations<'a>>>);

impl<'a> ItemTree<'a> {
    pub fn get_declarations(&mut self, source: &'a Source, name: &'a [u8]) -> Rc<NameDeclarations<'a>> {
        Rc::clone(self.0.entry(name).or_insert_with(|| Rc::new(NameDeclarations::from_source(source, name))))
    }
}
