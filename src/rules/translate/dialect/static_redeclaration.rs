//! nvcc accepts `static` on a function that is already declared without it, and gives it internal linkage.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Declaration, DeclarationKind};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for name in file.nvcc_occurrences("static").filter_map(|keyword| keyword.find_function_name()) {
        let first = file
            .source
            .occurrences(name.text())
            .next()
            .filter(|first| *first != name && first.parent() == name.parent());
        let Some(earlier) = first.and_then(Declaration::at) else { continue };
        let Some(function) = Declaration::at(name).filter(|it| it.kind == DeclarationKind::Function) else { continue };
        if name.in_directive()
            || name.is_in_class_body()
            || file.model.contains_keyword(earlier.name.declaration_head(), "static")
            || !file.model.find_redeclarations(function).contains(&earlier)
        {
            continue;
        }
        let change = changes.add(earlier.name.span(), name.display());
        match earlier.type_name.top_level_specifiers().find(|token| token.is("extern")) {
            Some(keyword) => change.replace(keyword.span(), "static"),
            None => change.insert(earlier.type_name.specifiers.first.span().start, "static "),
        };
        change.describe("is declared `static` only later, which only nvcc accepts");
    }
}
