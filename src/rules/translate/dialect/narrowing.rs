//! A narrowing conversion in braces is a warning in nvcc and an error in clang, so it becomes a cast.

use crate::rules::translate::call::add_prefix;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Answer, BaseType, Type};
use crate::syntax::{Block, Class, Token, Tokens, TypeName};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.gpu_compiled {
        return;
    }
    // Outside a function the values are constants.
    for open in file.source.braced_lists().filter(|open| open.parent().exists() && has_variables(*open)) {
        if open.is_active()
            && file.means_cuda(open)
            && matches!(Block::at(open), Some(Block::Initializer))
            && let Answer::Known(target) = file.model.get_initialized_type(open)
        {
            cast_values(file, changes, open, target);
        }
    }
}

fn has_variables(open: Token<'_>) -> bool {
    !open.contents().top_level_tokens().any(|token| token.is(";")) && open.contents().iter().any(Token::is_identifier)
}

fn cast_values<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, open: Token<'a>, target: Type<'a>) {
    let mut pending = vec![(open, target)];
    while let Some((open, target)) = pending.pop() {
        let values: Vec<Tokens<'a>> =
            open.contents().split_at_commas().into_iter().filter(|it| !it.is_empty()).collect();
        // These hide which element a value initializes.
        if open
            .contents()
            .top_level_tokens()
            .any(|it| it.is_any(&["<", "...", "__VA_ARGS__"]) || it.follows_directive())
        {
            continue;
        }
        for (value, element) in values.iter().zip(list_element_types(file, target, values.len())) {
            let Some(element) = element.filter(|_| !value.first.is(".")) else { break };
            if value.first.is("{") {
                pending.push((value.first, element));
            } else if !element.is_arithmetic() {
                // The braces of an aggregate may be elided.
                break;
            } else if let Some(cast) = get_spelling(element.base)
                && value.iter().any(Token::is_identifier)
                && file
                    .model
                    .get_type(*value)
                    .is_certainly(|it| it.pointer_depth == 0 && is_narrowing(it.base, element.base))
                && !file.model.is_constant(*value)
            {
                let change = changes.add(value.span(), value.last.display());
                add_prefix(file, change, format!("({cast})"), *value);
                change.describe("is narrowed in braces, which only nvcc accepts");
            }
        }
    }
}

/// Returns the types that `value_count` values in braces initialize in an object of type `target`.
fn list_element_types<'a>(file: &SourceFile<'a>, target: Type<'a>, value_count: usize) -> Vec<Option<Type<'a>>> {
    let element = match target.base {
        BaseType::Class(body) if target.pointer_depth == 0 => {
            return Class::from_body(body).map_or_default(|class| list_member_types(file, class, value_count));
        }
        _ if target.is_arithmetic() => Some(target),
        _ if target.is_external(&["dim3"]) => target.component_type(),
        _ if target.pointer_depth > 0 || target.is_external(&["array", "vector"]) => {
            file.model.get_element_type(target).known()
        }
        _ => None,
    };
    vec![element; value_count]
}

fn list_member_types<'a>(file: &SourceFile<'a>, class: Class<'a>, value_count: usize) -> Vec<Option<Type<'a>>> {
    let mut parameter_lists: Vec<Vec<Tokens<'a>>> =
        class.list_constructors().map(|name| name.next().contents().split_at_commas()).collect();
    if parameter_lists.is_empty() && !class.has_bases() {
        return class
            .list_fields()
            .take(value_count)
            .map(|field| file.model.get_declared_type(field).known())
            .collect();
    }
    parameter_lists.retain(|parameters| parameters.len() >= value_count);
    let [parameters] = &parameter_lists[..] else { return Vec::new() };
    parameters.iter().map(|it| file.model.resolve_type(TypeName::from_parameter(*it)).known()).collect()
}

fn is_narrowing(source: BaseType<'_>, target: BaseType<'_>) -> bool {
    use BaseType::{Bool, Float, Integer};
    match (source, target) {
        (Float { bits }, Float { bits: target_bits }) => bits > target_bits,
        (Integer { bits, is_signed }, Integer { bits: target_bits, is_signed: is_target_signed }) => {
            bits > target_bits || (is_signed != is_target_signed && (is_signed || bits == target_bits))
        }
        (Float { .. } | Integer { .. }, Bool)
        | (Float { .. }, Integer { .. })
        | (Integer { .. } | Bool, Float { .. }) => true,
        _ => false,
    }
}

fn get_spelling(base: BaseType<'_>) -> Option<String> {
    Some(match base {
        BaseType::Bool => "bool".into(),
        BaseType::Float { bits } => if bits == 32 { "float" } else { "double" }.into(),
        BaseType::Integer { bits, is_signed } => {
            let name = ["char", "short", "int", "long long"][(bits / 8).ilog2() as usize];
            if is_signed { name.into() } else { format!("unsigned {name}") }
        }
        _ => return None,
    })
}
