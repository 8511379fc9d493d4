//! Tells the commas in template arguments from those between the arguments of a call.

use super::{Token, Tokens};

/// The last `>` that closes template arguments opened in `part`. An operand after it would make it a comparison.
pub(super) fn find_template_end(part: Tokens<'_>) -> Option<Token<'_>> {
    let ends = part.top_level_tokens().filter_map(Token::template_arguments_end);
    ends.reduce(|last, end| if end > last { end } else { last })
}

/// Rejoins the parts that a split at every comma cut out of template arguments.
pub(super) fn join_template_arguments<'s>(parts: &[Tokens<'s>]) -> Vec<Tokens<'s>> {
    let mut joined: Vec<Tokens<'s>> = Vec::new();
    let mut open_until = None;
    for part in parts {
        match joined.last_mut() {
            Some(last) if !part.is_empty() && open_until.is_some_and(|end| part.first <= end) => {
                *last = last.first.to(part.last)
            }
            _ => joined.push(*part),
        }
        open_until = find_template_end(*part).filter(|end| open_until.is_none_or(|known| *end > known)).or(open_until);
    }
    joined
}
