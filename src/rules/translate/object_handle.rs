//! Handles that are integers in CUDA and pointers in HIP, such as texture objects and FFT plans.

use crate::findings::Code;
use crate::rules::translate::call::add_prefix;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{ApiUse, Property, Type};
use crate::syntax::{Call, Declaration, DeclarationKind, Token, Tokens, TypeName};

const TEXTURE: &str = "hipTextureObject_t";
const SURFACE: &str = "hipSurfaceObject_t";

/// The type of a value after translation.
#[derive(Clone, Copy, PartialEq)]
enum Representation<'a> {
    /// A pointer type, by its HIP name.
    Handle(&'a str),
    Integer {
        bits: u8,
    },
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let get_type_name = |it: &'a Property| if let Property::IntegerHandle(name) = it { Some(&name[..]) } else { None };
    let type_names: Vec<&str> = file.context.iter().filter_map(get_type_name).collect();
    for (argument, target) in file.api_uses.iter().filter_map(|api_use| find_handle_argument(file, api_use)) {
        add_conversion(file, changes, argument, Representation::Handle(target));
    }
    if type_names.is_empty() {
        return;
    }
    file.api_uses.iter().for_each(|api_use| _ = cast_result_pointer(file, changes, api_use));
    let mut operators: Vec<Token<'a>> = Vec::new();
    for name in file.model.find_dependent_names(&type_names).into_iter().flat_map(|name| file.active_occurrences(name))
    {
        if name.is_member_initializer() {
            if let Some(target) = classify(file, name.to(name)) {
                add_conversion(file, changes, name.next().contents(), target);
            }
            continue;
        }
        let operand = name.postfix_start().to(name.postfix_end());
        let (before, after) = (operand.first.prev(), operand.last.next());
        operators.extend([before, after].into_iter().filter(|token| token.is("=")));
        if before.is_any(&["(", ","])
            && after.is_any(&[",", ")"])
            && operand.last == name
            && let Some(target) = classify_parameter(file, operand)
        {
            add_conversion(file, changes, operand, target);
        }
        let constant = if after.next().is("-") { after.next().next() } else { after.next() };
        let is_compared = after.is_any(&["<", ">", "<=", ">="]) || (after.is_any(&["==", "!="]) && !constant.is("0"));
        if is_compared && constant.integer().is_some() && !before.is_any(&["&", "*", ")"]) {
            add_conversion(file, changes, operand, Representation::Integer { bits: 64 });
        }
    }
    operators.sort_by_key(|operator| operator.span());
    operators.dedup();
    for operator in operators {
        if let Some(target) = classify(file, operator.prev().postfix_start().to(operator.prev())) {
            add_conversion(file, changes, operator.assigned_value(), target);
        }
    }
}

/// Returns the argument of `api_use` that is a texture or surface object, with its type in HIP.
fn find_handle_argument<'a>(file: &SourceFile<'a>, api_use: &ApiUse<'a>) -> Option<(Tokens<'a>, &'static str)> {
    let key = api_use.mapping.key;
    let target = match key {
        "cudaDestroyTextureObject" | "cuTexObjectDestroy" => TEXTURE,
        "cudaDestroySurfaceObject" | "cuSurfObjectDestroy" => SURFACE,
        _ if key.starts_with("tex") && api_use.mapping.entry.in_hip => TEXTURE,
        _ if key.starts_with("surf") && api_use.mapping.entry.in_hip => SURFACE,
        _ => return None,
    };
    let arguments = Call::at(api_use.tokens.last)?.arguments;
    let has_result_pointer = file.model.get_type(*arguments.first()?).is_certainly(|it| it.pointer_depth > 0);
    Some((*arguments.get(usize::from(has_result_pointer || key.ends_with("write")))?, target))
}

/// Casts `&object` in a call that creates a texture or surface object, if `object` has another type in HIP.
fn cast_result_pointer<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, api_use: &ApiUse<'a>) -> Option<()> {
    let target = match api_use.mapping.key {
        "cudaCreateTextureObject" | "cuTexObjectCreate" => TEXTURE,
        "cudaCreateSurfaceObject" | "cuSurfObjectCreate" => SURFACE,
        _ => return None,
    };
    let address = *Call::at(api_use.tokens.last)?.arguments.first().filter(|it| it.first.is("&"))?;
    let actual = classify(file, address.first.next().to(address.last))?;
    if matches!(actual, Representation::Integer { bits: 64 })
        || matches!(actual, Representation::Handle(it) if it != target)
    {
        let change = changes.add(address.span(), address.last.display());
        add_prefix(file, change, format!("({target}*)"), address);
        change.describe("needs a cast, since the handle is a pointer in HIP");
    }
    Some(())
}

/// Returns the handle type of the by-value parameter that takes `argument`, if all overloads of the callee agree.
fn classify_parameter<'a>(file: &SourceFile<'a>, argument: Tokens<'a>) -> Option<Representation<'a>> {
    let last = argument.first.parent().prev();
    let launch_index = file.launches.partition_point(|launch| launch.close.last < last);
    let launch = file.launches.get(launch_index).filter(|launch| launch.close.last == last);
    let callee = launch.map_or(last, |launch| launch.kernel().last).template_name();
    if !callee.is_identifier() || Declaration::at(callee).is_some() {
        return None;
    }
    let call = Call::at(if launch.is_some() { last } else { callee })?;
    let index = call.arguments.iter().position(|it| it.span() == argument.span())?;
    let classify_overload = |function: Declaration<'a>| {
        let open =
            function.name.find_argument_list().to_option().filter(|_| function.kind == DeclarationKind::Function)?;
        let parameter = *open.contents().split_at_commas().get(index).filter(|it| !it.iter().any(|it| it.is("&")))?;
        classify_type(file, file.model.resolve_type(TypeName::from_parameter(parameter)).known()?)
    };
    let resolution = file.model.resolve(callee);
    let mut targets = resolution.candidates().iter().map(|function| classify_overload(*function));
    let target = targets.next()?.filter(|it| matches!(it, Representation::Handle(_)))?;
    targets.all(|other| other == Some(target)).then_some(target)
}

fn classify<'a>(file: &SourceFile<'a>, value: Tokens<'a>) -> Option<Representation<'a>> {
    file.model.get_type(value).map(|it| classify_type(file, it)).known().flatten()
}

fn classify_type<'a>(file: &SourceFile<'a>, value_type: Type<'a>) -> Option<Representation<'a>> {
    match value_type.integer_format() {
        Some((bits, _)) => Some(Representation::Integer { bits }),
        None => {
            let mapping = file.options.mappings.find_name(value_type.external_name()?)?;
            mapping.entry.hip.filter(|_| mapping.entry.integer_handle).map(Representation::Handle)
        }
    }
}

fn add_conversion<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    value: Tokens<'a>,
    target: Representation<'a>,
) {
    // A literal zero converts to a pointer, and so does `NULL`.
    let is_null = value.is_empty() || value.single().and_then(Token::integer) == Some(0);
    let Some(actual) = (!is_null).then(|| classify(file, value)).flatten().filter(|it| *it != target) else { return };
    let cast = match (actual, target) {
        (_, Representation::Handle(name)) => name,
        (Representation::Integer { .. }, _) => return,
        (_, Representation::Integer { bits: 64 }) => "long long",
        (Representation::Handle(name), Representation::Integer { bits }) => {
            let message = format!("`{name}` is a pointer in HIP, and does not fit in {bits} bits");
            changes
                .report(Code::UnsupportedApi, value.span(), name, message)
                .set_next_step("declare the variable with the handle's type");
            return;
        }
    };
    let change = changes.add(value.span(), value.last.display());
    add_prefix(file, change, format!("({cast})"), value);
    change.describe("needs a cast, since the handle is a pointer in HIP");
}
