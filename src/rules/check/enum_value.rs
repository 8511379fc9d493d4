//! Reports enums that are used as numbers, where HIP numbers them differently.

use crate::findings::{Code, Severity};
use crate::mappings::NameKind;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{ApiUse, BaseType, Type};
use crate::syntax::{Declaration, Node, NodeKind, Token, Tokens};

/// CUDA's first constant of these is 0, so they work as flags. None of HIP's is.
const FLAG_LIKE: [&str; 5] =
    ["cublasOperation_t", "cublasFillMode_t", "cublasSideMode_t", "cublasDiagType_t", "cusolverEigMode_t"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for api_use in &file.api_uses {
        if let Some(values) = api_use.mapping.entry.values {
            check_constant(file, changes, api_use, values);
        } else if api_use.mapping.entry.values_differ {
            check_cast(file, changes, api_use);
            check_variable(file, changes, api_use);
        }
        if api_use.mapping.key == "CU_LAUNCH_PARAM_BUFFER_POINTER" {
            check_terminator(changes, api_use.tokens.first.parent());
        }
    }
}

fn check_constant<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, api_use: &ApiUse<'a>, [cuda, hip]: [i64; 2]) {
    let (name, key) = (api_use.tokens.first, api_use.mapping.key);
    let is_integer = |it: &Type<'a>| it.is_integer() || it.base == BaseType::Bool;
    let is_cast_to_integer = || {
        let may_be_cast = name.prev().is(")") || (name.prev().is("(") && name.next().is(")"));
        let cast = may_be_cast.then(|| find_enclosing_cast(file, name)).flatten();
        cast.is_some_and(|(cast, _)| file.model.get_node_type(&cast).is_certainly(is_integer))
    };
    let is_kept_in_integer = || {
        let target = name.prev().prev();
        name.prev().is("=")
            && name.next().is_any(&[";", ","])
            && file.model.get_type(target.postfix_start().to(target)).is_certainly(is_integer)
    };
    let (usage, severity) = match find_numeric_use(file, name) {
        Some(usage) => (usage, Severity::Warning),
        // Such a value is often just converted back to the enum.
        None if is_cast_to_integer() => ("cast to an integer", Severity::Note),
        None if is_kept_in_integer() => ("kept in an integer", Severity::Note),
        None => return,
    };
    let message = format!("`{key}` is {usage}, and is {cuda} in CUDA but {hip} in HIP");
    changes.report(Code::EnumValueDiffers, name.span(), key, message).severity = severity;
}

/// Returns the innermost cast around `token` with its operand, if that operand is `token` or follows it.
fn find_enclosing_cast<'a>(file: &SourceFile<'a>, token: Token<'a>) -> Option<(Node<'a>, Tokens<'a>)> {
    let node = file.model.find_node(token).known()?;
    let cast = node.ancestors().find(|it| matches!(it.kind(), NodeKind::Cast | NodeKind::Call))?;
    let operand = file.model.find_cast_operand(&cast)?.without_parentheses().tokens();
    (operand.last == token || operand.first > token).then_some((cast, operand))
}

/// Describes how the numeric value of `name` is used, if it is.
fn find_numeric_use<'a>(file: &SourceFile<'a>, name: Token<'a>) -> Option<&'static str> {
    let (before, after) = (name.prev(), name.next());
    let comparisons = ["==", "!=", "<", "<=", ">", ">="];
    // A map takes any key.
    let is_array = |last: Token<'a>| {
        file.model
            .get_type(last.postfix_start().to(last))
            .is_certainly(|it| it.pointer_depth > 0 || it.is_external(&["array", "vector"]))
    };
    if before.is("[") && after.is("]") && is_array(before.prev()) {
        Some("used as an index")
    } else if (after.is_any(&comparisons) && after.next().integer().is_some())
        || (before.is_any(&comparisons) && before.prev().integer().is_some())
    {
        Some("compared with a number")
    } else if before.is_any(&["+", "-"]) || after.is_any(&["+", "-"]) {
        Some("used in arithmetic")
    } else {
        None
    }
}

/// Success is 0 on both sides, and a status that passed through an `int` comes back unchanged.
fn is_status(api_use: &ApiUse<'_>) -> bool {
    api_use.mapping.key.contains("Status")
}

fn check_cast<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, api_use: &ApiUse<'a>) {
    let name = api_use.tokens.last;
    let cast = name.next().is_any(&[")", ">", "("]).then(|| find_enclosing_cast(file, name)).flatten();
    let Some((_, operand)) = cast.filter(|(_, operand)| operand.first > name) else { return };
    let key = api_use.mapping.key;
    let is_harmless = match operand.single().and_then(Token::integer) {
        Some(number) => number == 0 && is_status(api_use),
        None => is_status(api_use) || operand.first.is_macro_parameter() || comes_from_enum(file, operand, key),
    };
    if !is_harmless {
        let message = format!("a number is cast to `{key}`, whose constants have other values in HIP");
        changes.report(Code::EnumValueDiffers, api_use.tokens.span(), key, message);
    }
}

/// Whether the operand names a CUDA constant, or is a variable that has the type or starts from such a constant.
fn comes_from_enum<'a>(file: &SourceFile<'a>, operand: Tokens<'a>, type_name: &str) -> bool {
    let names_constant =
        |tokens: Tokens<'a>| file.find_api_uses(tokens).any(|api_use| api_use.mapping.kind == NameKind::Constant);
    let is_from_constant = |name| {
        file.model
            .resolve(name)
            .is_certainly(|it| std::ptr::eq(it.name.source, file.source) && names_constant(it.initializer()))
    };
    names_constant(operand)
        || file.model.get_type(operand).is_certainly(|it| it.is_external(&[type_name]))
        || operand.single().is_some_and(is_from_constant)
}

fn check_variable<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, api_use: &ApiUse<'a>) {
    let key = api_use.mapping.key;
    let is_value =
        |it: &Declaration<'a>| it.type_name.pointer_depth == 0 && !it.is_type_or_namespace() && !it.name.next().is("(");
    let variables = Declaration::from_type(api_use.tokens.last).filter(|it| is_value(it) && !is_status(api_use));
    let references: Vec<Token<'a>> =
        variables.flat_map(|variable| file.model.find_references(variable).to_vec()).collect();
    for name in references.into_iter().filter(|name| !name.is_member()) {
        let (before, after) = (name.prev(), name.next());
        let is_flag = (before.is("(") && before.prev().is("if") && after.is(")"))
            || before.is("!")
            || (before.is_any(&["(", ",", "=", "return"]) && after.is("?"));
        let usage = if before.is("&") && name.parent().prev().is_any(&["fread", "fwrite", "read", "write"]) {
            Some("stored in a file")
        } else {
            find_numeric_use(file, name).or((is_flag && FLAG_LIKE.contains(&key)).then_some("tested as a flag"))
        };
        if let Some(usage) = usage {
            let message = format!("`{}` is {usage}, but `{key}` has other values in HIP", name.display());
            changes.report(Code::EnumValueDiffers, name.span(), key, message);
        }
    }
}

/// `list` opens the extra arguments of a driver launch.
fn check_terminator(changes: &mut ChangeSet<'_>, list: Token<'_>) {
    let end = list.matching_bracket().prev();
    let last = if end.is(",") { end.prev() } else { end };
    if list.is("{") && last.is_any(&["NULL", "nullptr", "0"]) {
        let message = format!("`{}` stands for `CU_LAUNCH_PARAM_END`, which is 0 in CUDA but 3 in HIP", last.display());
        changes.report(Code::EnumValueDiffers, last.span(), "CU_LAUNCH_PARAM_END", message);
    }
}
