//! The components of `char4` and its kin are `signed char` in CUDA and `char` in HIP, so a reference needs a cast.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{BaseType, Type};
use crate::syntax::{Declaration, DeclarationKind, Token, Tokens, TypeName};

const VECTORS: [&str; 4] = ["char1", "char2", "char3", "char4"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if file.context.is_c || !VECTORS.iter().any(|name| file.source.mentions(name)) {
        return;
    }
    let components = ["x", "y", "z", "w"].into_iter().flat_map(|name| file.active_occurrences(name));
    for name in components.filter(|it| it.is_member() && file.means_cuda(*it) && it.next().is_any(&[",", ")", ";"])) {
        let operand = name.postfix_start().to(name);
        if is_bound(file, operand) && file.model.get_object_type(name).is_certainly(|it| it.is_external(&VECTORS)) {
            let change = changes.add(name.span(), name.display()).wrap("(signed char&)", operand.span(), "");
            change.describe("is `signed char` in CUDA and `char` in HIP");
        }
    }
}

/// Whether `operand` has its address taken, or initializes a mutable reference to `signed char`.
fn is_bound<'a>(file: &SourceFile<'a>, operand: Tokens<'a>) -> bool {
    let is_reference = |type_name: TypeName<'a>| {
        let expected = Type::from_base(BaseType::Integer { bits: 8, is_signed: true });
        type_name.is_reference && file.model.resolve_type(type_name).known() == Some(expected)
    };
    let (before, open) = (operand.first.prev(), operand.first.parent());
    match before.text() {
        b"&" => before.prev().is_any(&["=", "(", ",", "return"]),
        b"=" => Declaration::at(before.prev()).is_some_and(|it| is_reference(it.type_name)),
        b"(" | b"," if open.is("(") && open.prev().is_identifier() => {
            let index = open.next().to(before).top_level_tokens().filter(|token: &Token<'a>| token.is(",")).count();
            file.model.resolve(open.prev()).is_certainly(|function| {
                let parameter = function.name.next().contents().parts().nth(index);
                function.kind == DeclarationKind::Function
                    && parameter.map(TypeName::from_parameter).is_some_and(is_reference)
            })
        }
        _ => false,
    }
}
