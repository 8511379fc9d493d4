//! nvcc only warns if a `__host__ __device__` function calls a host function. clang rejects the call once it emits
//! the device code, which it does for an inline function only if a kernel needs it.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ExecutionSpace;
use crate::syntax::{Declaration, DeclarationKind, Function, Token};

const MACRO: &str = "HIPIFY_DEVICE_INLINE";
/// A function with one of these is emitted only on demand.
const ON_DEMAND: [&str; 7] = ["inline", "__inline__", "__forceinline__", "static", "constexpr", "template", MACRO];
const HOST_NAMES: [&str; 10] =
    ["abort", "cerr", "cout", "exit", "fflush", "fprintf", "puts", "rand", "sprintf", "time"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let is_spelled_inline = |it: &Token<'a>| it.statement_start().is("template") || it.prev().is_any(&ON_DEMAND);
    for qualifier in file.nvcc_occurrences("__host__").filter(|it| !it.in_directive() && !is_spelled_inline(it)) {
        let Some(function) = qualifier.head_end().and_then(Function::from_body) else { continue };
        let is_always_emitted = !function.head.top_level_tokens().any(|token| token.is_any(&ON_DEMAND))
            && function.name().is_identifier()
            && !qualifier.is_in_class_body()
            && file.model.get_declared_space(function) == Some(ExecutionSpace::HostDevice)
            && !file.model.find_keywords(function.head, ON_DEMAND).contains(&true);
        let mut names =
            function.body.contents().iter().filter(|it| it.is_identifier() && it.branch() == function.body.branch());
        if is_always_emitted
            && let Some(callee) = names.find(|name| is_host_only(file, *name))
            && let Some(change) = changes.add_with_support(file, "execution", callee.span(), callee.display())
        {
            change.insert(qualifier.span().start, format!("{MACRO} "));
            change.describe("is for the host, and only nvcc accepts it in a `__host__ __device__` function");
        }
    }
}

fn is_host_only<'a>(file: &SourceFile<'a>, name: Token<'a>) -> bool {
    // An identifier in the head that the project does not declare may be a macro for a qualifier.
    let is_host_function = |it: &Declaration<'a>| {
        let head = it.name.declaration_head();
        it.kind == DeclarationKind::Function
            && file.model.get_qualified_space(head).is_none()
            && !it.type_name.has_specifier("constexpr")
            && head
                .top_level_tokens()
                .all(|token| !token.next().is_identifier() || token.is_keyword() || token.next() == it.name)
    };
    match name.is_any(&HOST_NAMES) && !name.is_member() {
        true => file.model.is_undeclared(name),
        false => name.next().is("(") && !name.is_keyword() && file.model.resolve(name).is_certainly(is_host_function),
    }
}
