//! hipCUB's device-wide algorithms call a functor through a `const` reference, and CUB's do not.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{BaseType, Type};
use crate::syntax::{Call, Token};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let namespaces = file.api_uses.iter().filter(|api_use| api_use.mapping.key == "cub");
    let algorithms = namespaces.filter(|api_use| api_use.tokens.last.next().next().text().starts_with(b"Device"));
    for call in algorithms.filter_map(|api_use| Call::at(api_use.tokens.last.path_end())) {
        // The first two are the temporary storage and its size.
        for argument in call.arguments.into_iter().skip(2) {
            if file.model.get_type(argument).is_certainly(has_only_mutable_call)
                && let Some(change) =
                    changes.add_with_support(file, "const_callable", argument.span(), argument.first.display())
            {
                change.wrap("hipify::const_callable(", argument.span(), ")");
                change.describe("has no `const` call operator, which hipCUB needs");
            }
        }
    }
}

fn has_only_mutable_call(functor: &Type<'_>) -> bool {
    let (BaseType::Class(body), 0) = (functor.base, functor.pointer_depth) else { return false };
    let operators = body.contents().top_level_tokens().filter(|it| it.is("operator") && it.next().is("("));
    let qualifiers: Vec<Token<'_>> = operators.map(|it| it.next().next_sibling().next_sibling()).collect();
    !qualifiers.is_empty() && !qualifiers.iter().any(|qualifier| qualifier.is("const"))
}
