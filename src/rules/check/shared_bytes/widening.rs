//! Decides whether every use of a variable keeps its meaning once the variable is a `size_t`.

use bstr::ByteSlice;

use super::value::{Variable, is_narrow, is_subtraction, may_be_negative, mentions_sizeof};
use crate::rules::SourceFile;
use crate::semantic::Type;
use crate::syntax::{Access, Declaration, DeclarationKind, Node, NodeKind, Token, Tokens, TypeName};

/// After `cuda`, `hip` or `cu`: the prefixes of the functions that take sizes by value.
const TAKE_BY_VALUE: [&str; 7] = ["FuncSet", "Launch", "ModuleLaunch", "Occupancy", "Malloc", "Memcpy", "Memset"];
/// The arguments of `hipLaunchKernelGGL` before those of the kernel.
const LAUNCH_MACRO_ARGUMENTS: usize = 5;

#[derive(Clone, Copy)]
pub enum UnsafeReason {
    NotLocal,
    SharedDeclaration,
    AddressEscapes,
    Printed,
    Deduced,
    MayBeNegative,
    MeetsSigned,
    Unclear,
}

impl UnsafeReason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NotLocal => "it is not a local variable",
            Self::SharedDeclaration => "it shares its declaration or is declared twice",
            Self::AddressEscapes => "its address escapes",
            Self::Printed => "a format string prints it",
            Self::Deduced => "a template, an overload or `auto` may depend on its type",
            Self::MayBeNegative => "it may be negative",
            Self::MeetsSigned => "it is compared with, divides or is subtracted from what may be signed",
            Self::Unclear => "one of its uses may depend on its type",
        }
    }
}

pub struct WideningAnalyzer<'a, 'r> {
    pub file: &'r SourceFile<'a>,
    /// The size arguments, in source order.
    pub sizes: &'r [Tokens<'a>],
}

impl<'a> WideningAnalyzer<'a, '_> {
    pub fn find_unsafe_use(&self, variable: &Variable<'a>) -> Option<UnsafeReason> {
        let Variable { declaration, is_signed, values, .. } = variable;
        let (name, type_name) = (declaration.name, declaration.type_name);
        let has_unknown_result = |value: Tokens<'a>| {
            let is_call = |token: Token<'a>| token.next().is("(") && token.is_identifier() && !token.is_keyword();
            !mentions_sizeof(value) && value.iter().any(|it| is_call(it) && !it.is_any(&["size", "min", "max"]))
        };
        let spelled_type = variable.get_spelled_type();
        if !name.parent().is("{") || declaration.find_scope_end().is_none() || type_name.has_specifier("extern") {
            Some(UnsafeReason::NotLocal)
        } else if [name.prev(), name.next(), declaration.initializer().last.next()].iter().any(|it| it.is(",")) {
            Some(UnsafeReason::SharedDeclaration)
        } else if type_name.is_reference {
            Some(UnsafeReason::AddressEscapes)
        } else if type_name.top_level_specifiers().any(|it| !it.is_specifier() && !spelled_type.contains(it))
            || !name.next().is_any(&["=", ";"])
            || declaration.initializer().first.is("{")
        {
            // `unsigned const int` splits its type, and braces reject a signed value.
            Some(UnsafeReason::Unclear)
        } else if values.iter().any(|&value| may_be_negative(value) || (*is_signed && has_unknown_result(value))) {
            Some(UnsafeReason::MayBeNegative)
        } else {
            self.file
                .model
                .find_references(*declaration)
                .iter()
                .find_map(|&it| self.check_reference(it, *is_signed).err())
        }
    }

    fn check_reference(&self, reference: Token<'a>, is_signed: bool) -> Result<(), UnsafeReason> {
        match reference.access() {
            Access::Address => return Err(UnsafeReason::AddressEscapes),
            _ if reference.in_directive() || !reference.is_active() => return Err(UnsafeReason::Unclear),
            Access::Increment(operator) | Access::Assignment(operator) if is_subtraction(operator) => {
                return Err(UnsafeReason::MayBeNegative);
            }
            Access::Assignment(operator) if may_be_negative(operator.assigned_value()) => {
                return Err(UnsafeReason::MayBeNegative);
            }
            _ if self.sizes.binary_search_by_key(&reference.span(), |size| size.span()).is_ok() => return Ok(()),
            _ => {}
        }
        let mut node = self.file.model.find_node(reference).known().ok_or(UnsafeReason::Unclear)?;
        // Follows the value outwards until an expression consumes it.
        let mut is_subtracted = false;
        while let Some(parent) = node.parent() {
            let cast = if parent.kind() == NodeKind::Arguments { parent.parent() } else { Some(parent.clone()) };
            if let Some(cast) = cast.filter(|cast| self.file.model.find_cast_operand(cast).is_some()) {
                // A narrow cast undoes a wider wrap-around.
                let is_truncated = self.file.model.get_node_type(&cast).is_certainly(is_narrow);
                return (!is_subtracted || is_truncated).ok_or(UnsafeReason::MeetsSigned);
            }
            let (is_first, operator) = (parent.first_child() == Some(node.clone()), parent.operator());
            match parent.kind() {
                NodeKind::Binary if matches!(operator, b"<" | b">" | b"<=" | b">=" | b"==" | b"!=" | b"/" | b"%") => {
                    let other = if is_first { parent.last_child() } else { parent.first_child() };
                    (!is_subtracted).ok_or(UnsafeReason::MeetsSigned)?;
                    other.filter(|_| is_signed).map_or(Ok(()), |other| self.check_other_operand(operator, &other))?;
                    if !matches!(operator, b"/" | b"%") {
                        return Ok(());
                    }
                }
                NodeKind::Binary if operator == b">>" && !is_first => return Err(UnsafeReason::AddressEscapes),
                NodeKind::Binary if matches!(operator, b"&&" | b"||") || (operator == b"<<" && !is_first) => break,
                NodeKind::Binary => {
                    is_subtracted |=
                        is_subtraction(parent.first_child().map_or(reference, |it| it.tokens().last.next()))
                }
                NodeKind::Unary => {
                    is_subtracted |= operator == b"-" || (operator == b"~" && !parent.tokens().first.prev().is("&"))
                }
                NodeKind::Conditional if is_first => break,
                NodeKind::Assignment if is_first => {}
                NodeKind::Parenthesized | NodeKind::Conditional | NodeKind::Increment => {}
                _ => {
                    (!is_subtracted).ok_or(UnsafeReason::MeetsSigned)?;
                    return self.check_consumer(&node, &parent);
                }
            }
            node = parent;
        }
        (!is_subtracted).ok_or(UnsafeReason::MeetsSigned)
    }

    /// Checks the other operand of a comparison or division that becomes unsigned.
    fn check_other_operand(&self, operator: &[u8], other: &Node<'a>) -> Result<(), UnsafeReason> {
        let (model, last) = (&self.file.model, other.tokens().last);
        let value = model.get_value(other.tokens()).known();
        (value != Some(0) || !matches!(operator, b"<" | b">" | b"<=" | b">=")).ok_or(UnsafeReason::MayBeNegative)?;
        let is_size_field = last.is_member() && (last.text().starts_with(b"sharedMem") || last.is("sharedSizeBytes"));
        let is_size = model.get_node_type(other).is_certainly(|it| it.integer_format() == Type::SIZE.integer_format());
        value.map_or(is_size || is_size_field, |value| value >= 0).ok_or(UnsafeReason::MeetsSigned)
    }

    /// Checks `consumer`, which takes the widened `value`.
    fn check_consumer(&self, value: &Node<'a>, consumer: &Node<'a>) -> Result<(), UnsafeReason> {
        let (first, tokens) = (consumer.tokens().first, value.tokens());
        match consumer.kind() {
            _ if self.sizes.binary_search_by_key(&tokens.span(), |size| size.span()).is_ok() => Ok(()),
            _ if first.is("[") => Ok(()),
            NodeKind::Condition | NodeKind::For | NodeKind::ExpressionStatement | NodeKind::Assignment => Ok(()),
            NodeKind::Arguments => self.check_argument(value, consumer),
            NodeKind::InitDeclarator => match consumer.tokens().iter().find_map(Declaration::at) {
                Some(target) if target.type_name.is_reference => Err(UnsafeReason::AddressEscapes),
                Some(target) if !target.type_name.has_specifier("auto") => Ok(()),
                _ => Err(UnsafeReason::Deduced),
            },
            NodeKind::Return => {
                let declaration = first.functions().next().and_then(|function| Declaration::at(function.name()));
                declaration.is_some_and(|it| !it.type_name.has_specifier("auto")).ok_or(UnsafeReason::Deduced)
            }
            _ => Err(UnsafeReason::Unclear),
        }
    }

    fn check_argument(&self, argument: &Node<'a>, list: &Node<'a>) -> Result<(), UnsafeReason> {
        let earlier_arguments: Vec<Node<'a>> = list.children().take_while(|child| child != argument).collect();
        let is_format = |token: Token<'a>| token.is_string() && token.text().contains(&b'%');
        (!earlier_arguments.iter().any(|it| it.tokens().iter().any(is_format))).ok_or(UnsafeReason::Printed)?;
        let open = list.tokens().first;
        let launch = self.file.launches.binary_search_by_key(&open.prev().span(), |launch| launch.close.last.span());
        let mut callee = launch.map_or(open.prev(), |index| self.file.launches[index].kernel().last).template_name();
        let mut position = earlier_arguments.len();
        if callee.is("hipLaunchKernelGGL") && position >= LAUNCH_MACRO_ARGUMENTS {
            (callee, position) = (earlier_arguments[0].tokens().last, position - LAUNCH_MACRO_ARGUMENTS);
        }
        let api_suffix = ["cuda", "hip", "cu"].iter().find_map(|prefix| callee.text().strip_prefix(prefix.as_bytes()));
        if api_suffix.is_some_and(|suffix| TAKE_BY_VALUE.iter().any(|prefix| suffix.starts_with_str(prefix)))
            || open.is("<")
            || callee.is_any(&["malloc", "memset", "memcpy", "assert"])
        {
            return Ok(());
        }
        let get_parameter = |function: &Declaration<'a>| {
            let parameter = function.name.next().contents().parts().nth(position);
            parameter.filter(|_| function.kind == DeclarationKind::Function).map(TypeName::from_parameter)
        };
        let functions = self.file.model.resolve(callee);
        let parameters: Option<Vec<TypeName<'a>>> = functions.candidates().iter().map(get_parameter).collect();
        let parameters = parameters.ok_or(UnsafeReason::Deduced)?;
        (!parameters.iter().any(|parameter| parameter.is_reference)).ok_or(UnsafeReason::AddressEscapes)?;
        let types =
            crate::semantic::Answer::from_alternatives(parameters.iter().map(|it| self.file.model.resolve_type(*it)));
        types.known().is_some_and(Type::is_arithmetic).ok_or(UnsafeReason::Deduced)
    }
}
