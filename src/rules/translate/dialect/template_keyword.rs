//! nvcc needs no `template` keyword before a member template of a dependent type.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{DeclarationKind, Token};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.gpu_compiled || !file.source.mentions("template") {
        return;
    }
    // Any other qualifier without template arguments is a namespace or a class.
    let parameters_and_aliases: LazyCell<FxHashSet<&[u8]>, _> = LazyCell::new(|| {
        let keywords = ["typename", "class", "using"].into_iter().flat_map(|keyword| file.source.occurrences(keyword));
        let declared = keywords.map(Token::next).filter(|name| name.next().is_any(&[",", ">", "="]));
        let aliases = file.source.occurrences("typedef").map(|keyword| keyword.simple_statement_end().prev());
        declared.chain(aliases).map(Token::text).collect()
    });
    for name in file.source.member_template_candidates() {
        let last = name.prev().prev();
        let first = match name.is_member() {
            true if name.find_argument_list().exists() => last.postfix_start(),
            false if last.is(">") || parameters_and_aliases.contains(last.text()) => name.path_start(),
            _ => continue,
        };
        if name.is_active()
            && file.means_cuda(name)
            && name.is_in_template()
            && file.model.is_dependent(first.to(last))
            && is_template(file, name, first)
        {
            let change = changes.add(name.span(), name.display()).insert(name.span().start, "template ");
            change.describe("is a member template of a dependent type, so HIP compilers need `template`");
        }
    }
}

/// Whether `name`, in the qualified name or member access that starts at `first`, cannot be an operand of `<`.
fn is_template<'a>(file: &SourceFile<'a>, name: Token<'a>, first: Token<'a>) -> bool {
    if first.prev().is("typename") {
        return true;
    }
    let (arguments, declarations) =
        (name.next().to(name.next().matching_angle_bracket()), file.model.find_declarations(name));
    // The keyword is invalid in the declarator of an out-of-class definition.
    let is_call = name.find_argument_list().exists() && name.functions().next().is_some();
    is_call
        && !arguments.top_level_tokens().any(|token| token.is_any(&["&&", "||", "?"]))
        && match declarations.is_empty() {
            true => name.find_argument_list().contents().is_empty(),
            false => {
                declarations.iter().any(|it| it.name.statement_start().is("template"))
                    && !declarations.iter().any(|it| it.kind == DeclarationKind::Variable && it.name.is_in_class_body())
            }
        }
}
