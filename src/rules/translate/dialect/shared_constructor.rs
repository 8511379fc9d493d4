//! nvcc runs no constructor for a `__shared__` variable. clang rejects one whose constructor is not empty.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{BaseType, Type};
use crate::syntax::dialect::keywords;
use crate::syntax::{Class, Declaration, Function, Token};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let is_builtin = |it: &Token<'a>| keywords::BUILTIN_TYPES.contains(it.next().text());
    for qualifier in file.nvcc_occurrences("__shared__").filter(|it| !it.in_directive() && !is_builtin(it)) {
        let statement = qualifier.to(qualifier.simple_statement_end());
        let Some(variable) = statement.top_level_tokens().find_map(Declaration::at) else { continue };
        let (name, specifiers) = (variable.name, variable.type_name.specifiers);
        let last = variable.array_bounds().last().map_or(name, Token::matching_bracket);
        let element_type = |it: Type<'a>| Type {
            pointer_depth: it.pointer_depth.saturating_sub(variable.array_bounds().count()),
            ..it
        };
        if !last.next().is(";")
            || variable.type_name.has_specifier("extern")
            || variable.find_scope_end().is_none()
            || !file.model.get_declared_type(variable).is_certainly(|it| needs_construction(file, element_type(*it)))
        {
            continue;
        }
        let is_storage = |it: &Token<'a>| {
            it.is_any(&["static", "__shared__", "__device__"]) || keywords::ATTRIBUTES.contains(it.text())
        };
        let Some(storage) = specifiers.top_level_tokens().filter(is_storage).last() else { continue };
        let first = if storage.next().is("(") { storage.next().next_sibling() } else { storage.next() };
        let Some(spelled_type) = Some(first.to(specifiers.last)).filter(|it| !it.is_empty()) else { continue };
        let Some(change) = changes.add_with_support(file, "uninitialized", name.span(), name.display()) else {
            continue;
        };
        let mut segments = vec!["hipify::uninitialized<".into(), spelled_type.span().into()];
        if last != name {
            segments.push(name.next().to(last).span().into());
        }
        // A lambda does not capture a constant reference, just as it does not capture the variable.
        segments.push(format!("> {0}_storage; constexpr auto& {0} = {0}_storage.value", name.display()).into());
        change
            .rewrite(first.to(last).span(), segments)
            .describe("has a constructor, which only nvcc skips in shared memory");
    }
}

/// Whether `object_type` is a class that is not constructed and destroyed by empty functions.
fn needs_construction<'a>(file: &SourceFile<'a>, object_type: Type<'a>) -> bool {
    let (mut pending, mut visited) = (vec![object_type], Vec::new());
    while let Some(object_type) = pending.pop() {
        let (BaseType::Class(body), 0) = (object_type.base, object_type.pointer_depth) else { continue };
        let Some(class) = Class::from_body(body).filter(|_| !visited.contains(&body)) else { continue };
        visited.push(body);
        let takes_no_argument = |name: &Token<'a>| {
            name.next()
                .contents()
                .parts()
                .all(|it| it.text() == b"void" || it.top_level_tokens().any(|token| token.is("=")))
        };
        let has_effect = |name: Token<'a>| match Function::from_parameters(name.next()) {
            Some(function) => !function.body.contents().is_empty() || name.next().next_sibling().is(":"),
            None => name.next().next_sibling().is(";"),
        };
        if class.list_constructors().filter(takes_no_argument).chain(class.find_destructor()).any(has_effect) {
            return true;
        }
        for field in class.list_fields() {
            if field.initializer_start().is_some() {
                return true;
            }
            let bound_count = field.array_bounds().count();
            let field_type = file.model.get_declared_type(field).known().filter(|_| !field.type_name.is_reference);
            pending.extend(
                field_type.map(|it| Type { pointer_depth: it.pointer_depth.saturating_sub(bound_count), ..it }),
            );
        }
    }
    false
}
