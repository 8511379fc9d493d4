//! The variables, terms and casts that make up a size.

use crate::edit::SourceChange;
use crate::rules::SourceFile;
use crate::semantic::{BaseType, Type};
use crate::syntax::{Access, Declaration, DeclarationKind, Node, NodeKind, Token, Tokens};
use crate::text::Span;

/// An integer variable or parameter of this file.
pub struct Variable<'a> {
    pub declaration: Declaration<'a>,
    pub bits: u8,
    pub is_signed: bool,
    /// The initializer, and each value that is assigned or added.
    pub values: Vec<Tokens<'a>>,
}

impl<'a> Variable<'a> {
    pub fn new(file: &SourceFile<'a>, declaration: Declaration<'a>) -> Option<Self> {
        let is_variable = matches!(declaration.kind, DeclarationKind::Variable | DeclarationKind::Parameter);
        if !is_variable || !std::ptr::eq(declaration.name.source, file.source) || !declaration.name.is_active() {
            return None;
        }
        let (bits, is_signed) = file.model.get_declared_type(declaration).known()?.integer_format()?;
        let get_value = |reference: &Token<'a>| match reference.access() {
            Access::Assignment(operator) if operator.is_any(&["=", "+="]) => Some(operator.assigned_value()),
            _ => None,
        };
        let mut values = vec![declaration.initializer()];
        values.extend(file.model.find_references(declaration).iter().filter_map(get_value));
        values.retain(|value| !value.is_empty());
        // The type of an `auto` variable is the user's choice only if a cast states it.
        let is_deduced = declaration.type_name.has_specifier("auto")
            && NarrowCast::find_leading(file, declaration.initializer()).is_none();
        (bits == 64 || !is_deduced).then_some(Self { declaration, bits, is_signed, values })
    }

    /// Returns the last run of specifiers that are not qualifiers, such as `unsigned int`.
    pub fn get_spelled_type(&self) -> Tokens<'a> {
        let specifiers = self.declaration.type_name.top_level_specifiers();
        let mut run = specifiers.skip_while(|token| token.is_specifier()).take_while(|token| !token.is_specifier());
        let last = run.next().unwrap_or(self.declaration.name);
        run.last().unwrap_or(last).to(last)
    }
}

pub fn mentions_sizeof(value: Tokens<'_>) -> bool {
    value.iter().any(|token| token.is("sizeof"))
}

/// Whether `token` is a minus that can make a value negative. That of `n + width - 1` cannot.
pub fn is_subtraction(token: Token<'_>) -> bool {
    let rounds_up = || token.next().is("1") && token.preceding_siblings().any(|before| before.is("+"));
    token.is_any(&["--", "-="]) || (token.is("-") && !rounds_up())
}

pub fn may_be_negative(value: Tokens<'_>) -> bool {
    value.iter().any(|token| is_subtraction(token) || (token.is("~") && !token.prev().is_any(&["&", "&="])))
}

/// Returns the terms of a sum and the arms of a `?:`, without their parentheses and narrowing casts.
pub fn list_addends<'a>(file: &SourceFile<'a>, value: Tokens<'a>) -> Vec<Tokens<'a>> {
    if !value.iter().any(|token| token.is_any(&["+", "?", "("])) {
        return vec![value];
    }
    let (mut terms, mut pending) = (Vec::new(), Vec::from_iter(file.model.parse_expression(value).known()));
    while let Some(node) = pending.pop().map(|node| node.without_parentheses()) {
        match (node.kind(), find_narrow_cast_operand(file, &node)) {
            (_, Some(operand)) => pending.push(operand),
            (NodeKind::Binary, _) if node.operator() == b"+" => pending.extend(node.children()),
            (NodeKind::Conditional, _) => pending.extend(node.children().skip(1)),
            _ => terms.push(node.tokens()),
        }
    }
    terms
}

pub fn is_narrow(value_type: &Type<'_>) -> bool {
    value_type.integer_format().is_some_and(|(bits, _)| (16..=32).contains(&bits))
}

fn find_narrow_cast_operand<'a>(file: &SourceFile<'a>, node: &Node<'a>) -> Option<Node<'a>> {
    file.model.find_cast_operand(node).filter(|_| file.model.get_node_type(node).is_certainly(is_narrow))
}

#[derive(Clone, Copy)]
pub struct NarrowCast<'a> {
    pub whole: Tokens<'a>,
    pub target: Tokens<'a>,
    /// Without its parentheses.
    pub operand: Tokens<'a>,
}

impl<'a> NarrowCast<'a> {
    /// Returns a cast of the whole `value`, or of the `sizeof` that it starts with.
    pub fn find_leading(file: &SourceFile<'a>, value: Tokens<'a>) -> Option<Self> {
        let may_be_cast = value.first.is("(") || value.first.path_end().next().is_any(&["(", "<"]);
        let root = (may_be_cast && !value.first.is("sizeof")).then(|| file.model.parse_expression(value).known())??;
        let first_child = |node: &Node<'a>| (node.kind() == NodeKind::Binary).then(|| node.first_child())?;
        let cast = std::iter::successors(Some(root.clone()), first_child).last()?;
        let operand = find_narrow_cast_operand(file, &cast)?.without_parentheses();
        let target = cast.cast_parts().map_or(cast.first_child()?.tokens(), |(target, _)| target);
        (cast == root || operand.kind() == NodeKind::Sizeof).then(|| Self {
            whole: cast.tokens(),
            target,
            operand: operand.tokens(),
        })
    }

    /// Removes the cast. One that may also convert from a floating-point or enum type becomes a cast to `size_t`.
    pub fn remove(self, file: &SourceFile<'a>, change: &mut SourceChange<'a>) {
        let operand_type = file.model.get_type(self.operand);
        let is_real = |token: Token<'a>| token.text().contains(&b'.') && !token.is(".");
        let converts = match operand_type.candidates() {
            [] => self.operand.iter().any(is_real) || self.operand.last.qualifier().exists(),
            candidates => candidates.iter().any(|it| !matches!(it.base, BaseType::Integer { .. })),
        };
        if converts {
            change.replace(self.target.span(), "size_t");
            return;
        }
        // Comments inside the parentheses stay.
        let (text, open) = (&self.whole.first.source.text, self.operand.first.prev());
        let end = self.operand.last.next().span().start.min(self.whole.span().end);
        let end = if self.whole.last == self.operand.last { self.whole.span().end } else { end };
        let start = end - text[open.span().end..end].trim_ascii_start().len();
        change.rewrite(self.whole.span(), vec![Span::new(start, end).into()]);
    }
}
