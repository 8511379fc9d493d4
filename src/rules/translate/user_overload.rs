//! Keeps user-defined overloads of built-ins, such as `atomicMax(float*, float)`, that HIP defines and CUDA does not.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::dialect::overloads;
use crate::syntax::{Declaration, DeclarationKind, Token, Tokens, TypeName};

const ATTRIBUTE: &str = "HIPIFY_OWN_OVERLOAD";

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.gpu_compiled {
        return;
    }
    let names =
        overloads::BUILT_INS.all.iter().chain(overloads::TEMPLATES.all).flat_map(|it| file.active_occurrences(it));
    for name in names.filter(|name| file.means_cuda(*name) && may_collide(file, *name)) {
        if let Some(head_end) = name.head_end() {
            add_attribute(file, changes, name.to(name), head_end, name.display().into());
        }
    }
}

/// Whether `name` declares a global device function of the kind that HIP defines under the same name.
fn may_collide<'a>(file: &SourceFile<'a>, name: Token<'a>) -> bool {
    let is_function = Declaration::at(name).is_some_and(|it| it.kind == DeclarationKind::Function);
    if !is_function || name.qualifier().exists() || !name.is_in_global_scope() {
        return false;
    }
    let head = name.statement_start().to(name.prev());
    let first_type = name.next().contents().parts().next().map(TypeName::from_parameter);
    let takes_vector = first_type.is_some_and(|type_name| {
        file.model
            .resolve_type(TypeName { pointer_depth: 0, ..type_name })
            .is_certainly(|it| file.get_vector_width(*it).is_some())
    });
    file.model.get_qualified_space(head).is_some()
        && file.model.contains_keyword(head, "template") == overloads::TEMPLATES.contains(name.text())
        && (!takes_vector || name.is("__ldg"))
}

/// Adds the attribute that makes the function whose head ends at `head_end` a distinct overload that wins a tie.
pub fn add_attribute<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    name: Tokens<'a>,
    head_end: Token<'a>,
    subject: String,
) {
    if !head_end.prev().is(ATTRIBUTE)
        && let Some(change) = changes.add_with_support(file, "own_overloads", name.span(), subject)
    {
        change.insert(head_end.prev().span().end, format!(" {ATTRIBUTE}"));
        change.describe("conflicts with an overload that HIP defines");
    }
}
