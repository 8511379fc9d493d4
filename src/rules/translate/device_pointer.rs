//! `CUdeviceptr` is an integer and `hipDeviceptr_t` is `void*`, so arithmetic on one needs casts.

use std::collections::BTreeMap;

use super::call::add_prefix;
use crate::edit::Segment;
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Answer, DEVICE_POINTER_TYPES, Property, Type};
use crate::syntax::{Declaration, DeclarationKind, Node, NodeKind, Token, Tokens};
use crate::text::Span;

const HIP_TYPE: &str = "hipDeviceptr_t";
const INTEGER_TYPE: &str = "unsigned long long";

/// A maximal arithmetic expression with `CUdeviceptr` operands.
struct Arithmetic<'a> {
    whole: Node<'a>,
    operands: Vec<Node<'a>>,
    /// An operand meets an operator that pointers lack.
    needs_integer: bool,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.has(&Property::UsesDevicePointers) {
        return;
    }
    let mut operands: BTreeMap<Span, Node<'a>> = BTreeMap::new();
    let mut assigned_values: Vec<Tokens<'a>> = Vec::new();
    let names = file.model.find_dependent_names(&DEVICE_POINTER_TYPES);
    for token in names.into_iter().flat_map(|name| file.active_occurrences(name)) {
        let Some(declaration) = Declaration::at(token) else {
            operands.extend(find_operand(file, changes, token).map(|operand| (operand.tokens().span(), operand)));
            continue;
        };
        let is_spelled = declaration.kind != DeclarationKind::Macro && !declaration.type_name.has_specifier("auto");
        if is_spelled && file.model.get_declared_type(declaration).is_certainly(|it| it.is_device_pointer()) {
            assigned_values.extend(declaration.initializer_start().filter(|it| it.is("=")).map(Token::assigned_value));
        }
    }

    let mut expressions: BTreeMap<Span, Arithmetic<'a>> = BTreeMap::new();
    for operand in operands.into_values() {
        replace_named_cast(changes, &operand);
        let target = operand.with_parentheses();
        match target.parent().filter(|parent| parent.first_child() == Some(target.clone())) {
            Some(parent) if parent.kind() == NodeKind::Assignment && parent.operator() == b"=" => {
                assigned_values.extend(parent.last_child().map(|value| value.tokens()));
            }
            Some(parent) if matches!(parent.kind(), NodeKind::Assignment | NodeKind::Increment) => {
                expand_update(file, changes, &parent, target.tokens());
            }
            _ => {
                let (whole, needs_integer) = find_arithmetic(&operand);
                let span = whole.tokens().span();
                let expression =
                    expressions.entry(span).or_insert(Arithmetic { whole, operands: Vec::new(), needs_integer });
                expression.needs_integer |= needs_integer;
                expression.operands.push(operand);
            }
        }
    }
    expressions.values().for_each(|expression| cast_operands(file, changes, expression));
    for value in assigned_values {
        let is_integer = match expressions.get(&value.span()) {
            Some(expression) => expression.needs_integer,
            // A literal zero converts to a pointer.
            None if value.single().and_then(Token::integer) == Some(0) => false,
            None => file.model.get_type(value).is_certainly(|it| it.is_integer()),
        };
        if is_integer {
            add_cast(file, changes, HIP_TYPE, value);
        }
    }
}

/// Whether the postfix expression around `token` is one of several arguments, or has its address taken.
fn is_passed_unchanged(token: Token<'_>) -> bool {
    let (before, after) = (token.postfix_start().prev(), token.postfix_end().next());
    let is_address = before.is("&") && before.prev().is_any(&["(", ","]);
    after.is_any(&[",", ")"]) && (is_address || before.is(",") || (before.is("(") && after.is(",")))
}

/// Returns the innermost expression of type `CUdeviceptr` that `token` is the name, member or cast type of.
fn find_operand<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, token: Token<'a>) -> Option<Node<'a>> {
    if is_passed_unchanged(token) {
        return None;
    }
    let mut node = match file.model.find_node(token) {
        Answer::Known(node) => node,
        answer => {
            let operand = token.postfix_start().to(token.postfix_end());
            let is_operator =
                |neighbour: Token<'a>| neighbour.text().first().is_some_and(|byte| b"+-&|/%".contains(byte));
            if let Answer::Unknown(reason) = answer
                && [operand.first.prev(), operand.last.next()].into_iter().any(is_operator)
                && file.model.get_type(operand).is_certainly(|it| it.is_device_pointer())
            {
                report_arithmetic(changes, token, &reason.to_string());
            }
            return None;
        }
    };
    loop {
        let is_device_pointer = file.model.get_node_type(&node).map(Type::is_device_pointer);
        let parent = node.parent()?;
        let is_first = parent.first_child() == Some(node.clone());
        let continues = match parent.kind() {
            NodeKind::Member | NodeKind::Name => true,
            NodeKind::Unary => parent.operator() == b"*",
            NodeKind::Call | NodeKind::Subscript | NodeKind::Cast => is_first,
            kind => kind == NodeKind::Parenthesized || (kind == NodeKind::Other && node.kind() == NodeKind::Other),
        };
        match is_device_pointer {
            Answer::Known(true) if !(continues && is_first && parent.kind() == NodeKind::Call) => return Some(node),
            _ if continues => node = parent,
            Answer::Known(_) => return None,
            answer => return report_unknown_type(file, changes, token, &node, &answer),
        }
    }
}

/// Reports arithmetic on `node` if the type of `token` is in doubt and may be `CUdeviceptr`.
fn report_unknown_type<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    token: Token<'a>,
    node: &Node<'a>,
    answer: &Answer<bool>,
) -> Option<Node<'a>> {
    let may_be_device_pointer = |declaration: &Declaration<'a>| {
        file.model.get_declared_type(*declaration).candidates().iter().any(|it| it.is_device_pointer())
    };
    let reason = match answer {
        Answer::Unknown(reason) => {
            let has_unknown_object = token.is_member() && file.model.get_object_type(token).candidates().is_empty();
            let is_reachable =
                node.without_parentheses().tokens().last == token && (has_unknown_object || token.in_directive());
            (is_reachable && file.model.find_declarations(token).iter().any(may_be_device_pointer))
                .then(|| reason.to_string())?
        }
        _ => "its declarations disagree".to_owned(),
    };
    let is_updated = token.access().is_write() && !token.next().is("=");
    if is_updated || find_arithmetic(node).0.without_parentheses().kind() == NodeKind::Binary {
        report_arithmetic(changes, token, &reason);
    }
    None
}

fn report_arithmetic(changes: &mut ChangeSet<'_>, name: Token<'_>, reason: &str) {
    let message = format!("arithmetic on `{}` needs a cast if it is a `CUdeviceptr`, but {reason}", name.display());
    changes.report(Code::UnknownMeaning, name.span(), name.display(), message);
}

/// Returns the maximal arithmetic expression around `operand`, and whether it applies an integer-only operator.
fn find_arithmetic<'a>(operand: &Node<'a>) -> (Node<'a>, bool) {
    let (mut whole, mut needs_integer) = (operand.clone(), false);
    while let Some(parent) = whole.parent() {
        match (parent.kind(), parent.operator()) {
            (NodeKind::Parenthesized, _) | (NodeKind::Binary, b"+" | b"-") => {}
            // The right operand of `<<` is usually streamed.
            (NodeKind::Binary, b"<<") if parent.last_child() == Some(whole.clone()) => break,
            (NodeKind::Binary, b"*" | b"/" | b"%" | b"&" | b"|" | b"^" | b"<<" | b">>")
            | (NodeKind::Unary, b"~" | b"-") => {
                needs_integer = true;
            }
            _ => break,
        }
        whole = parent;
    }
    (whole, needs_integer)
}

fn cast_operands<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, expression: &Arithmetic<'a>) {
    let Arithmetic { whole, operands, needs_integer } = expression;
    let expects_integer = is_converted_to_integer(file, whole);
    let target_type = match whole.without_parentheses().kind() {
        _ if *needs_integer || (expects_integer && operands.len() == 1) => INTEGER_TYPE,
        NodeKind::Binary => "char*",
        _ => return,
    };
    operands.iter().for_each(|operand| add_cast(file, changes, target_type, operand.tokens()));
    // A masked address that is passed or returned is still an address.
    let is_passed =
        whole.parent().is_some_and(|parent| matches!(parent.kind(), NodeKind::Arguments | NodeKind::Return));
    if *needs_integer && is_passed && !expects_integer && whole.tokens().iter().any(|token| token.is("~")) {
        add_cast(file, changes, HIP_TYPE, whole.tokens());
    }
}

/// Whether `value` is assigned, returned or cast in a way that takes an integer and no pointer.
fn is_converted_to_integer<'a>(file: &SourceFile<'a>, value: &Node<'a>) -> bool {
    let Some(parent) = value.parent() else { return false };
    let cast = if parent.kind() == NodeKind::Arguments { parent.parent() } else { Some(parent.clone()) };
    let target_type = match parent.kind() {
        NodeKind::Assignment => file.model.get_node_type(&parent),
        NodeKind::InitDeclarator => file.model.get_type(parent.tokens().first.to(parent.tokens().first)),
        NodeKind::Return if let Some(function) = value.tokens().first.functions().next() => {
            file.model.resolve(function.name()).and_then(|it| file.model.get_declared_type(it))
        }
        _ if let Some(cast) = cast.filter(|cast| file.model.find_cast_operand(cast).is_some()) => {
            // Only a `static_cast` or a narrowing cast rejects a pointer.
            let rejects_pointer = |bits: u8| bits < 64 || cast.tokens().first.is("static_cast");
            return file
                .model
                .get_node_type(&cast)
                .is_certainly(|it| it.integer_format().is_some_and(|(bits, _)| rejects_pointer(bits)));
        }
        _ => return false,
    };
    let is_deduced = Declaration::at(parent.tokens().first).is_some_and(|it| it.type_name.has_specifier("auto"));
    !is_deduced && target_type.is_certainly(|it| it.is_integer())
}

/// Only a C cast converts both an integer and a pointer to `const` to `void*`.
fn replace_named_cast<'a>(changes: &mut ChangeSet<'a>, operand: &Node<'a>) {
    let keyword = operand.tokens().first;
    if let Some((target, _)) = operand.cast_parts().filter(|_| keyword.is_any(&["static_cast", "reinterpret_cast"])) {
        let span = keyword.span().to(target.last.next().span());
        changes.add(span, keyword.display()).rewrite(span, vec!["(".into(), target.span().into(), ")".into()]);
    }
}

/// Rewrites `target += value` and `target++` as assignments.
fn expand_update<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, update: &Node<'a>, target: Tokens<'a>) {
    let operator = update.operator();
    let operator = String::from_utf8_lossy(&operator[..operator.len() - 1]);
    let is_offset = operator == "+" || operator == "-";
    let operand_type = if is_offset { "char*" } else { INTEGER_TYPE };
    let value = update.last_child().filter(|_| update.kind() == NodeKind::Assignment);
    let is_statement =
        update.parent().is_some_and(|it| matches!(it.kind(), NodeKind::ExpressionStatement | NodeKind::For));
    let change = changes.add(target.span(), target.last.display());
    if (value.is_none() && !is_statement) || target.iter().any(|token| token.is_any(&["++", "--", "("])) {
        // This form evaluates the target once. Compilers let any pointer type alias `void*`.
        let cast = if file.context.is_c { format!("(*({operand_type}*)&") } else { format!("(({operand_type}&)") };
        change.wrap(cast, target.span(), ")");
        return;
    }
    let (open, close) = if is_offset { (String::new(), "") } else { (format!("({HIP_TYPE})("), ")") };
    let mut segments: Vec<Segment<'a>> = vec![target.span().into(), format!(" = {open}({operand_type})").into()];
    segments.extend([target.span().into(), format!(" {operator} ").into()]);
    let binds_tighter = |value: &Node<'a>| {
        let is_product =
            value.kind() == NodeKind::Binary && matches!(value.operator(), b"*" | b"/" | b"%") && operator != "*";
        (value.is_unary_operand() || is_product) && !value.tokens().top_level_tokens().any(Token::is_macro_parameter)
    };
    match value {
        None => segments.push("1".into()),
        Some(value) if binds_tighter(&value) => segments.push(value.tokens().span().into()),
        Some(value) => segments.extend(["(".into(), value.tokens().span().into(), ")".into()]),
    }
    segments.push(close.into());
    change.rewrite(update.tokens().span(), segments);
}

fn add_cast<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, target_type: &str, operand: Tokens<'a>) {
    add_prefix(file, changes.add(operand.span(), operand.last.display()), format!("({target_type})"), operand);
}
