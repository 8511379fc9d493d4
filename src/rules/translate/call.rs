//! Adapts the arguments of a call as its [`CallPlan`] says: casts, and forms by argument count.

use crate::edit::{Segment, SourceChange};
use crate::findings::Code;
use crate::mappings::{CallForm, CallPlan, Cast, Replacement, TemplatePart, parse_template};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Answer, BaseType, Type};
use crate::syntax::{Call, Declaration, NodeKind, Token, Tokens};
use crate::text::Span;

/// Adds the edits for the call whose callee ends with `name` to `change`. Returns `None` if it has no HIP form.
pub fn adapt<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    change: &mut SourceChange<'a>,
    name: Token<'a>,
    plan: &CallPlan<'_, 'a>,
) -> Option<Replacement<'a>> {
    if (!plan.has_casts() && plan.forms.is_empty()) || Declaration::at(name).is_some() {
        return Some(plan.replacement);
    }
    let key = change.subject.clone();
    let mut warn = |message: String| _ = changes.report(Code::CallNotAdapted, name.span(), &*key, message);
    let Some(call) = Call::at(name) else {
        if name.in_directive() && plan.has_casts() {
            warn(format!("calls that reach `{key}` through this macro may need a cast"));
        }
        return Some(plan.replacement);
    };
    let is_hidden = |position: usize| call.arguments.get(position - 1).is_none_or(|it| it.last.is("__VA_ARGS__"));
    let form = plan.forms.iter().find(|form| matches_form(file, form, &call));
    let may_match = |form: &CallForm<'_>| {
        let has_edits = form.hip.is_some() || form.args.is_some() || !form.cast.is_empty();
        has_edits && !form.c_only && form.arity >= call.arguments.len() && (call.is_variadic() || plan.requires_form)
    };
    if let Some(position) = plan.get_casts(None).into_keys().find(|position| is_hidden(*position)) {
        warn(format!("argument {position} of `{key}` may need a cast, but the macro hides it"));
    } else if form.is_none() && plan.forms.iter().any(may_match) {
        warn(format!("`{key}` may need other arguments in HIP, but their number is hidden here"));
    }
    if let Some(reason) = form.and_then(|form| find_unsupported_reason(form, &call)) {
        let message = format!("`{key}` with {} arguments has no HIP counterpart: {reason}", call.arguments.len());
        changes.report(Code::UnsupportedApi, name.span(), key, message);
        return None;
    }

    for (position, cast) in plan.get_casts(form).into_iter().filter(|(position, _)| !is_hidden(*position)) {
        add_cast(file, change, call.arguments[position - 1], cast);
    }
    // CUDA's function is a template, and HIP's is not.
    if plan.has_casts() && !call.template_arguments.is_empty() {
        change.remove(call.template_arguments.span());
    }
    if let Some(template) = form.and_then(|form| form.args) {
        rearrange_arguments(change, &call, template);
    }
    Some(plan.get_replacement(form))
}

fn matches_form<'a>(file: &SourceFile<'a>, form: &CallForm<'_>, call: &Call<'a>) -> bool {
    let is_excepted = |(position, patterns): (&usize, &Vec<&str>)| {
        let argument = call.arguments[position - 1];
        let get_name = |it: Type<'a>| Type { pointer_depth: 0, ..it }.external_name();
        let type_name = file.model.get_type(argument).map(get_name).known().flatten();
        let matches = |pattern: &str, name: &[u8]| match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix.as_bytes()),
            None => name == pattern.as_bytes(),
        };
        patterns
            .iter()
            .any(|pattern| type_name.into_iter().chain([argument.last.text()]).any(|name| matches(pattern, name)))
    };
    form.arity == call.arguments.len()
        && !call.is_variadic()
        && (file.context.is_c || !form.c_only)
        && !form.unless.iter().any(is_excepted)
}

fn find_unsupported_reason(form: &CallForm<'_>, call: &Call<'_>) -> Option<String> {
    let non_null = form.null.iter().find(|position| !is_null(call.arguments[**position - 1]));
    let reason = non_null.map(|position| format!("HIP cannot take argument {position}, which is not null here"));
    form.unsupported.map(str::to_owned).or(reason)
}

/// Whether `argument` is `NULL`, `nullptr` or `0`, with or without a C cast.
fn is_null(argument: Tokens<'_>) -> bool {
    let operand = if argument.first.is("(") { argument.first.next_sibling() } else { argument.first };
    operand == argument.last && operand.is_any(&["NULL", "nullptr", "0"])
}

fn add_cast<'a>(file: &SourceFile<'a>, change: &mut SourceChange<'a>, argument: Tokens<'a>, cast: Cast<'a>) {
    if argument.is_empty() || argument.single().is_some_and(|_| is_null(argument)) {
        return;
    }
    // A needless cast is harmless, so an unknown type gets one.
    match cast {
        Cast::Kernel if file.model.get_type(argument).is_certainly(|it| it.is_void_pointer()) => {}
        Cast::Kernel if file.context.is_c => add_prefix(file, change, "(const void*)".into(), argument),
        Cast::Kernel => _ = change.wrap("reinterpret_cast<const void*>(", argument.span(), ")"),
        Cast::Symbol if file.context.is_c || is_symbol_address(file, argument) => {}
        Cast::Symbol => add_prefix(file, change, "&".into(), argument),
        Cast::Type(target) if converts_implicitly(file, argument, target) => {}
        Cast::Type(target) => add_prefix(file, change, format!("({target})"), argument),
    }
}

/// Applies a prefix operator or a C cast to all of `operand`.
pub fn add_prefix<'a>(file: &SourceFile<'a>, change: &mut SourceChange<'a>, operator: String, operand: Tokens<'a>) {
    let is_postfix = operand.last.postfix_start() == operand.first || operand.single().is_some();
    let is_unary = is_postfix || file.model.parse_expression(operand).is_certainly(|node| node.is_unary_operand());
    if is_unary && !operand.top_level_tokens().any(Token::is_macro_parameter) {
        change.wrap(operator, operand.span(), "");
    } else {
        change.wrap(operator + "(", operand.span(), ")");
    }
}

/// Whether `argument` is the address of a symbol instead of the symbol.
fn is_symbol_address<'a>(file: &SourceFile<'a>, argument: Tokens<'a>) -> bool {
    let Answer::Known(node) = file.model.parse_expression(argument).map(|node| node.without_parentheses()) else {
        return false;
    };
    let is_symbol =
        || file.model.resolve(node.tokens().last).candidates().iter().any(|it| file.model.is_device_symbol(*it));
    match node.kind() {
        NodeKind::Cast | NodeKind::Call => true,
        NodeKind::Unary => node.operator() == b"&",
        _ => file.model.get_node_type(&node).is_certainly(|it| it.is_void_pointer()) && !is_symbol(),
    }
}

/// Whether `argument` converts to the type that a mapping entry spells as `target`.
fn converts_implicitly<'a>(file: &SourceFile<'a>, argument: Tokens<'a>, target: &'a str) -> bool {
    let cast_text = argument.first.contents().iter().flat_map(Token::text).copied();
    if argument.first.is("(") && cast_text.eq(target.bytes().filter(|byte| *byte != b' ')) {
        return true;
    }
    let name = target.split(['*', ' ']).rfind(|word| !word.is_empty() && *word != "const").unwrap_or(target);
    let (base, pointer_depth) =
        (Type::from_external_name(name.as_bytes(), argument.first.none()).base, target.matches('*').count());
    file.model.get_type(argument).is_certainly(|actual| match target {
        "void*" => actual.pointer_depth > 0 && !actual.is_const && !is_member_access(argument),
        _ => {
            let is_same = actual.base == base && actual.pointer_depth == pointer_depth && !target.contains("unsigned");
            // CUDA takes no `const void**` there, so `const` cannot prevent the conversion.
            is_same
                && (pointer_depth == 0
                    || base == BaseType::Void && !target.contains("const")
                    || !(actual.is_const || target.contains("const")))
        }
    })
}

/// A member may be `const` through its object, which types do not track.
fn is_member_access(argument: Tokens<'_>) -> bool {
    argument.iter().any(|token| token.is_member())
}

/// Rewrites the arguments by a template such as `$1, $3, 0`. Adjacent arguments keep their layout.
fn rearrange_arguments<'a>(change: &mut SourceChange<'a>, call: &Call<'a>, template: &'a str) {
    let argument = |position: usize| call.arguments[position - 1];
    if call.arguments.iter().any(|argument| argument.is_empty()) {
        return;
    }
    // A call with one argument a line keeps that layout.
    let mut separators =
        call.arguments.array_windows().map(|[left, right]| Span::new(left.span().end, right.span().start));
    let is_line_break = |gap: &Span| {
        let text = &call.open.source.text[gap.range()];
        text.contains(&b'\n') && text.trim_ascii() == b","
    };
    let line_separator = separators.clone().next().filter(|_| separators.all(|gap| is_line_break(&gap)));
    let parts: Vec<TemplatePart<'a>> = parse_template(template).collect();
    let mut segments: Vec<Segment<'a>> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let neighbours = (index.checked_sub(1).map(|before| parts[before]), parts.get(index + 1));
        match (*part, neighbours) {
            (TemplatePart::Argument(position), _) => segments.push(argument(position).span().into()),
            (TemplatePart::Text(text), (Some(TemplatePart::Argument(left)), Some(&TemplatePart::Argument(right))))
                if left + 1 == right && text.contains(", ") =>
            {
                let (before, after) = text.split_once(", ").unwrap_or_default();
                let comma = Span::new(argument(left).span().end, argument(right).span().start);
                segments.extend([before.into(), comma.into(), after.into()]);
            }
            (TemplatePart::Text(text), _) if let Some(separator) = line_separator => {
                segments.extend(text.split(", ").flat_map(|part| [separator.into(), part.into()]).skip(1));
            }
            (TemplatePart::Text(text), _) => segments.push(text.into()),
        }
    }
    // The edit includes the parentheses, so that no edit of a single argument has the same span.
    let (open, close) = (call.open.span(), call.open.matching_bracket().span());
    let inside =
        Some(call.open.contents()).filter(|inside| !inside.is_empty()).map_or(Span::at(open.end), Tokens::span);
    segments.insert(0, Span::new(open.start, inside.start).into());
    segments.push(Span::new(inside.end, close.end).into());
    change.rewrite(open.to(close), segments);
}
