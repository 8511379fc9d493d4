//! The types of expressions and of declared entities. There is no overload resolution or template instantiation.

use super::types::ExternalType;
use super::{Answer, BaseType, SemanticModel, Type, UnknownReason};
use crate::syntax::dialect::{self, containers, keywords};
use crate::syntax::{Declaration, DeclarationKind, Node, NodeKind, Token, TokenKind, Tokens, TypeName};

const UNSUPPORTED: UnknownReason = UnknownReason::Unsupported;

impl<'a> SemanticModel<'a> {
    /// Returns the type of the expression that `tokens` spell.
    pub fn get_type(&self, tokens: Tokens<'a>) -> Answer<Type<'a>> {
        // A name, a member or a literal needs no parser.
        let name = tokens.last.template_name();
        if name.is_identifier() && tokens.last.postfix_start() == tokens.first {
            return self.run_nested(|| self.get_name_type(name));
        }
        match tokens.single() {
            Some(literal) => get_literal_type(literal),
            None => self.run_nested(|| self.parse_expression(tokens).and_then(|node| self.get_node_type(&node))),
        }
    }

    pub fn get_node_type(&self, node: &Node<'a>) -> Answer<Type<'a>> {
        let get_child_type =
            |child: Option<Node<'a>>| child.map_or(Answer::Unknown(UNSUPPORTED), |it| self.get_node_type(&it));
        self.run_nested(|| match node.kind() {
            NodeKind::Name | NodeKind::Member => self.get_name_type(node.tokens().last.template_name()),
            NodeKind::Literal => get_literal_type(node.tokens().first),
            NodeKind::Parenthesized | NodeKind::Increment | NodeKind::Assignment => get_child_type(node.first_child()),
            NodeKind::Cast => self.get_cast_type(node),
            NodeKind::Call => self.get_call_type(node),
            NodeKind::Subscript => get_child_type(node.first_child()).and_then(|it| self.get_element_type(it)),
            NodeKind::Sizeof => Answer::Known(Type::SIZE),
            NodeKind::Conditional => {
                let mut arms = node.children().skip(1).map(|arm| self.get_node_type(&arm));
                let (Some(first), Some(second)) = (arms.next(), arms.next()) else {
                    return Answer::Unknown(UNSUPPORTED);
                };
                first.and_then(|first| second.clone().and_then(|second| find_common_type(first, second).into()))
            }
            NodeKind::Unary => get_child_type(node.first_child()).and_then(|operand| match node.operator() {
                b"*" => self.get_element_type(operand),
                b"&" => Answer::Known(Type { pointer_depth: operand.pointer_depth + 1, ..operand }),
                b"!" => Answer::Known(Type::from_base(BaseType::Bool)),
                _ => find_common_type(operand, Type::INT).into(),
            }),
            NodeKind::Binary => get_binary_type(node.operator(), get_child_type(node.first_child()), || {
                get_child_type(node.last_child())
            }),
            _ => Answer::Unknown(UNSUPPORTED),
        })
    }

    fn get_cast_type(&self, cast: &Node<'a>) -> Answer<Type<'a>> {
        cast.cast_parts().map_or(Answer::Unknown(UNSUPPORTED), |(to, _)| self.resolve_type(TypeName::parse(to)))
    }

    /// Returns the operand of a C cast, a named cast or a functional cast such as `int(x)`.
    pub fn find_cast_operand(&self, node: &Node<'a>) -> Option<Node<'a>> {
        if node.kind() != NodeKind::Call {
            return node.cast_parts().map(|(_, operand)| operand);
        }
        let (callee, arguments) = (node.first_child()?.tokens().last.template_name(), node.last_child()?);
        let is_type =
            keywords::BUILTIN_TYPES.contains(callee.text()) || (callee.is_identifier() && self.is_type(callee)?);
        arguments.first_child().filter(|first| is_type && Some(first) == arguments.last_child().as_ref())
    }

    /// Returns the type of a variable, member or enumerator, or the result type of a function.
    pub fn get_declared_type(&self, declaration: Declaration<'a>) -> Answer<Type<'a>> {
        let infer = || match declaration.kind {
            DeclarationKind::Enumerator => Answer::Known(Type::from_base(BaseType::Enum(declaration.name.parent()))),
            DeclarationKind::TemplateParameter if declaration.name.prev().is_any(&["typename", "class", "auto"]) => {
                Answer::Unknown(UnknownReason::Template)
            }
            DeclarationKind::TemplateParameter => {
                let specifiers = declaration.name.prev().preceding_siblings().take_while(|it| !it.is_any(&["<", ","]));
                self.resolve_type(TypeName::parse(
                    specifiers.last().unwrap_or(declaration.name).to(declaration.name.prev()),
                ))
            }
            DeclarationKind::Macro if let Some(directive) = declaration.name.directive() => {
                self.get_type(directive.macro_body())
            }
            _ if declaration.type_name.name().is_some_and(|name| !name.is("auto")) => {
                self.resolve_type(declaration.type_name)
            }
            _ => match declaration.initializer_start() {
                Some(start) if start.is(":") => {
                    self.get_type(declaration.initializer()).and_then(|it| self.get_loop_element_type(it))
                }
                Some(_) => self.get_type(declaration.initializer()),
                None => Answer::Unknown(UNSUPPORTED),
            },
        };
        self.caches
            .declared_types
            .get_or_compute(declaration.name, Answer::Unknown(UNSUPPORTED), || self.run_nested(infer))
    }

    fn get_loop_element_type(&self, range: Type<'a>) -> Answer<Type<'a>> {
        match range.external_name() {
            // The elements of a map are pairs.
            Some(name) if containers::MAPS.contains(name) => Answer::Unknown(UNSUPPORTED),
            _ => self.get_element_type(range),
        }
    }

    /// Returns the type of the object whose member `member` is, or that the designator `.member` initializes.
    pub fn get_object_type(&self, member: Token<'a>) -> Answer<Type<'a>> {
        let operator = if member.prev().is("template") { member.prev().prev() } else { member.prev() };
        let last = operator.prev();
        if last.is_any(&["{", ","]) {
            return self.get_initialized_type(member.parent());
        }
        let object = self.get_type(last.postfix_start().to(last));
        if operator.is("->") { object.and_then(|pointer| self.get_element_type(pointer)) } else { object }
    }

    /// Returns the type of the object that the braced list at `open` initializes.
    pub fn get_initialized_type(&self, open: Token<'a>) -> Answer<Type<'a>> {
        let last = if open.prev().is("=") { open.prev().prev() } else { open.prev() };
        self.run_nested(|| match last.text() {
            b"{" | b"," => self.get_initialized_type(open.parent()).and_then(|array| self.get_element_type(array)),
            b"return" => match open.functions().next().and_then(|function| Declaration::at(function.name())) {
                Some(function) => self.get_declared_type(function),
                None => Answer::Unknown(UNSUPPORTED),
            },
            b")" => self.resolve_type(TypeName::parse(last.matching_bracket().contents())),
            b"]" if let Some(array) = Declaration::at(last.postfix_start()) => self.get_declared_type(array),
            _ if last == open.prev() && Declaration::at(last).is_none() => self.resolve_type_name(last.template_name()),
            _ => self.get_type(last.postfix_start().to(last)),
        })
    }

    fn get_name_type(&self, name: Token<'a>) -> Answer<Type<'a>> {
        let get_value_type = |declaration: Declaration<'a>| match declaration.kind {
            DeclarationKind::Function => Answer::Unknown(UNSUPPORTED),
            _ => self.get_declared_type(declaration),
        };
        if name.is_member() && !name.is_macro_parameter() {
            return self.get_object_type(name).and_then(|object| match object.component_type() {
                Some(component) if name.is_any(&["x", "y", "z", "w"]) => Answer::Known(component),
                _ => self.resolve_member(object.base, name).and_then(get_value_type),
            });
        }
        let builtin_name: &[u8] = match name.text() {
            b"this" => return self.get_this_type(name),
            b"true" | b"false" => b"bool",
            b"threadIdx" | b"blockIdx" => b"uint3",
            b"blockDim" | b"gridDim" => b"dim3",
            b"warpSize" => b"int",
            _ => b"",
        };
        match self.resolve(name) {
            _ if name.is_macro_parameter() => {
                self.run_nested(|| self.find_macro_arguments(name).and_then(|it| self.get_type(it.0.to(it.1))))
            }
            Answer::Unknown(UnknownReason::Undeclared) if !builtin_name.is_empty() => {
                Answer::Known(Type::from_external_name(builtin_name, name.none()))
            }
            declarations => declarations.and_then(get_value_type),
        }
    }

    fn get_this_type(&self, this: Token<'a>) -> Answer<Type<'a>> {
        let body = self.list_enclosing_scopes(this).into_iter().find_map(|(_, scope)| scope.class_body.to_option());
        body.map(|body| Type { pointer_depth: 1, ..Type::from_base(BaseType::Class(body)) }).into()
    }

    fn get_call_type(&self, call: &Node<'a>) -> Answer<Type<'a>> {
        let Some(callee) = call.first_child().map(|callee| callee.tokens()) else {
            return Answer::Unknown(UNSUPPORTED);
        };
        let name = callee.last.template_name();
        if call.tokens().first.is("(") && call.tokens().last.is("}") || keywords::BUILTIN_TYPES.contains(name.text()) {
            return self.resolve_type(TypeName::parse(callee));
        } else if !name.is_identifier() {
            return Answer::Unknown(UNSUPPORTED);
        } else if !name.is_member() && (call.tokens().last.is("}") || self.is_type(name) == Some(true)) {
            return self.resolve_type_name(name);
        }
        match self.resolve(name) {
            Answer::Unknown(UnknownReason::Undeclared) => self.get_external_call_type(name, call),
            declarations => declarations.and_then(|declaration| match declaration.kind {
                DeclarationKind::Function => self.get_declared_type(declaration),
                DeclarationKind::Macro
                    if declaration.name.directive().is_some_and(|it| it.macro_parameters().exists()) =>
                {
                    self.get_declared_type(declaration)
                }
                _ => Answer::Unknown(UNSUPPORTED),
            }),
        }
    }

    /// Returns the result type of some functions of CUDA and the standard library.
    fn get_external_call_type(&self, name: Token<'a>, call: &Node<'a>) -> Answer<Type<'a>> {
        let text = name.text();
        if name.is_member() {
            return self.get_object_type(name).and_then(|object| match text {
                b"size" if object.external_name().is_some() => Answer::Known(Type::SIZE),
                b"data" | b"get" => {
                    self.get_element_type(object).map(|it| Type { pointer_depth: it.pointer_depth + 1, ..it })
                }
                _ if containers::ELEMENT_ACCESSORS.contains(text) => self.get_element_type(object),
                _ => Answer::Unknown(UnknownReason::Undeclared),
            });
        }
        match text.strip_prefix(b"make_") {
            Some(vector) if dialect::vector_width(vector).is_some() => {
                Answer::Known(Type::from_base(BaseType::External(ExternalType { name: vector, token: name.none() })))
            }
            _ if keywords::HOST_MATH.contains(text.strip_suffix(b"f").unwrap_or(text)) && text.ends_with(b"f") => {
                Answer::Known(Type::from_base(BaseType::Float { bits: 32 }))
            }
            _ if name.is_any(&["min", "max"]) || keywords::HOST_MATH.contains(text) => {
                let arguments = call.last_child().into_iter().flat_map(|list| list.children().collect::<Vec<_>>());
                let start = if name.is_any(&["min", "max"]) {
                    Type::INT
                } else {
                    Type::from_base(BaseType::Float { bits: 32 })
                };
                arguments.fold(Answer::Known(start), |common, argument| {
                    common.and_then(|common| {
                        self.get_node_type(&argument).and_then(|it| find_common_type(common, it).into())
                    })
                })
            }
            _ => Answer::Unknown(UnknownReason::Undeclared),
        }
    }
}

fn get_literal_type(literal: Token<'_>) -> Answer<Type<'_>> {
    let text = literal.text().to_ascii_lowercase();
    Answer::Known(Type::from_base(match (literal.kind(), literal.integer()) {
        (TokenKind::Number, Some(value)) => {
            let is_unsigned = text.contains(&b'u') || (text.starts_with(b"0x") && value >> 31 == 1);
            let is_long = text.contains(&b'l') || value >> if is_unsigned { 32 } else { 31 } != 0;
            BaseType::Integer { bits: if is_long { 64 } else { 32 }, is_signed: !is_unsigned }
        }
        (TokenKind::Number, None) if text.starts_with(b"0x") && !text.contains(&b'p') => Type::SIZE.base,
        (TokenKind::Number, None) => BaseType::Float { bits: if text.ends_with(b"f") { 32 } else { 64 } },
        (TokenKind::Literal, _) => {
            let base = BaseType::Integer { bits: 8, is_signed: true };
            return Answer::Known(Type { base, pointer_depth: literal.is_string().into(), is_const: true });
        }
        _ if literal.is_any(&["true", "false"]) => BaseType::Bool,
        _ => return Answer::Unknown(UNSUPPORTED),
    }))
}

/// Applies C++'s usual arithmetic conversions. A pointer or `CUdeviceptr` absorbs an integer.
fn find_common_type<'a>(left: Type<'a>, right: Type<'a>) -> Option<Type<'a>> {
    let is_address = |operand: Type<'a>| operand.pointer_depth > 0 || operand.is_device_pointer();
    let get_rank = |operand: Type<'a>| match operand.base {
        BaseType::Float { bits } => (true, bits, false),
        BaseType::Integer { bits: bits @ 32.., is_signed } => (false, bits, !is_signed),
        _ => (false, 32, false),
    };
    if left.is_arithmetic() && right.is_arithmetic() {
        return Some(Type::from_base(match get_rank(left).max(get_rank(right)) {
            (true, bits, _) => BaseType::Float { bits },
            (false, bits, is_unsigned) => BaseType::Integer { bits, is_signed: !is_unsigned },
        }));
    }
    match (left, right) {
        _ if left.base == right.base && left.pointer_depth == right.pointer_depth => {
            Some(Type { is_const: left.is_const || right.is_const, ..left })
        }
        (address, other) | (other, address) if is_address(address) && other.is_arithmetic() => Some(address),
        _ => None,
    }
}

fn get_binary_type<'a>(
    operator: &[u8],
    left: Answer<Type<'a>>,
    get_right: impl Fn() -> Answer<Type<'a>>,
) -> Answer<Type<'a>> {
    if matches!(operator, b"<" | b">" | b"<=" | b">=" | b"==" | b"!=" | b"&&" | b"||") {
        return Answer::Known(Type::from_base(BaseType::Bool));
    }
    let right = if matches!(operator, b"<<" | b">>") { Answer::Known(Type::INT) } else { get_right() };
    let is_address = |operand: &Type<'a>| operand.pointer_depth > 0 || operand.is_device_pointer();
    match (left.is_certainly(is_address), right.is_certainly(is_address)) {
        (true, true) => Answer::Known(Type::from_base(BaseType::Integer { bits: 64, is_signed: true })),
        // Whatever is added to an address is an integer.
        (true, _) if matches!(operator, b"+" | b"-" | b"&" | b"|") => left,
        (_, true) if operator == b"+" => right,
        (true, _) | (_, true) => Answer::Known(Type::SIZE),
        _ => left.and_then(|left| {
            right.clone().and_then(|right| find_common_type(left, right).filter(|it| it.is_arithmetic()).into())
        }),
    }
}
