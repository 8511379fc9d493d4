//! Finds the braced lists that initialize objects of a type.

use crate::semantic::SemanticModel;
use crate::syntax::{Block, Declaration, DeclarationKind, Token};

/// Returns the `{` of each list for a temporary, compound literal or variable whose type is the token `type_token`,
/// with the number of array dimensions. Later assignments of a list to such a variable count too.
pub fn find_initializer_lists<'a>(model: &SemanticModel<'a>, type_token: Token<'a>) -> Vec<(Token<'a>, usize)> {
    let (before, after) = (type_token.path_start().prev(), type_token.next());
    let is_compound_literal = before.is("(") && after.is(")") && !before.prev().ends_operand();
    let open = if is_compound_literal { after.next() } else { after };
    if open.is("{") {
        let is_initializer =
            is_compound_literal || (matches!(Block::at(open), Some(Block::Initializer)) && !before.is("->"));
        return is_initializer.then_some((open, 0)).into_iter().collect();
    }
    let mut lists = Vec::new();
    for variable in Declaration::from_type(type_token) {
        let dimension_count = variable.array_bounds().count();
        if variable.type_name.pointer_depth > dimension_count || variable.kind == DeclarationKind::Function {
            continue;
        }
        let open = variable.initializer_start().map(|start| if start.is("=") { start.next() } else { start });
        lists.extend(open.filter(|open| open.is("{")).map(|open| (open, dimension_count)));
        let scope_end = variable.find_scope_end();
        for name in
            variable.name.following_occurrences().skip(1).take_while(|it| scope_end.is_none_or(|end| *it <= end))
        {
            if name.parent() == variable.name.parent()
                && Declaration::at(name).is_some()
                && !name.is_exclusive_with(variable.name)
                && open.is_some()
            {
                break;
            }
            let operator = name.next().following_siblings().find(|token| !token.is("[")).unwrap_or(name);
            if operator.is("=") && operator.next().is("{") && model.resolve(name).known() == Some(variable) {
                lists.push((operator.next(), 0));
            }
        }
    }
    lists
}
