//! Older releases of clang take the standard library's deduction guides for host functions.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ExecutionSpace;
use crate::text::Span;

const CLASSES: [&str; 3] = ["array", "pair", "tuple"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for name in CLASSES.into_iter().flat_map(|class| file.nvcc_occurrences(class)).filter(|it| it.qualifier().is("std"))
    {
        // `std::array{…}`, or `std::array variable = {…}`.
        let variable = Some(name.next()).filter(|it| it.is_identifier());
        let start = variable.unwrap_or(name).next();
        let open = if variable.is_some() && start.is("=") { start.next() } else { start };
        let (class, close) = (name.path_start().to(name).span(), open.matching_bracket());
        if open.is_any(&["{", "("])
            && close.exists()
            && (open == start || open.is("{"))
            && !open.next().is("{")
            // The order of a call's arguments is unspecified, and that of values in braces is not.
            && !open.contents().iter().any(|token| token.is_any(&["++", "--"]) || token.is_assignment_operator())
            && file.model.get_execution_space(name).known() == Some(ExecutionSpace::Device)
            && let Some(change) = changes.add_with_support(file, "deduction", name.span(), name.display())
        {
            let callee = format!("hipify::deduce_{}(", name.display());
            match variable {
                Some(variable) => change
                    .replace(class, "auto")
                    .replace(Span::new(variable.span().end, open.span().end), format!(" = {callee}")),
                None => change.replace(class.to(open.span()), callee),
            };
            change.replace(close.span(), ")").describe("has deduction guides that are for the host in HIP");
        }
    }
}
