//! In device code, nvcc finds a member of a dependent base class without `this->`.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ExecutionSpace;
use crate::syntax::dialect::{self, keywords};
use crate::syntax::{Class, Function, Token};

/// Device code can call these global functions, which take precedence over a member of a dependent base.
const GLOBAL_FUNCTIONS: [&str; 11] =
    ["abs", "assert", "clock", "free", "malloc", "memcpy", "memset", "norm", "printf", "size", "swap"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let (mut last_body, mut class) = (None, None);
    for qualifier in file.nvcc_occurrences("__device__").filter(|it| it.parent().is("{")) {
        if last_body.replace(qualifier.parent()) != Some(qualifier.parent()) {
            class = Class::from_body(qualifier.parent()).filter(|class| file.model.has_dependent_base(*class));
        }
        let Some((class, function)) = class.and_then(|it| Some((it, Function::from_body(qualifier.head_end()?)?)))
        else {
            continue;
        };
        // The host compiler has checked any other function.
        if file.model.get_declared_space(function) != Some(ExecutionSpace::Device) {
            continue;
        }
        qualify_members(file, changes, class, function, file.model.contains_keyword(function.head, "static"));
    }
    // The host compiler does not check a template's member that only kernels instantiate.
    for qualifier in file.nvcc_occurrences("__device__").filter(|it| !it.in_directive()) {
        let Some(name) = qualifier.find_function_name().filter(|it| it.prev().is("::") && it.prev().prev().is(">"))
        else {
            continue;
        };
        if let Some(function) = Function::from_parameters(name.next())
            && let Some(owner) = file.model.resolve(name.prev().prev().template_name()).known()
            && let Some(class) = owner.body().and_then(Class::from_body)
            && file.model.has_dependent_base(class)
            && file
                .model
                .find_member(class, name)
                .is_certainly(|it| !file.model.contains_keyword(it.name.statement_start().to(it.name), "static"))
        {
            qualify_members(file, changes, class, function, false);
        }
    }
}

fn qualify_members<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    class: Class<'a>,
    function: Function<'a>,
    is_static: bool,
) {
    for name in function.body.contents().iter().filter(|name| is_inherited(file, class, *name)) {
        let prefix = if is_static { format!("{}::", class.name.display()) } else { "this->".to_owned() };
        let change = changes.add(name.span(), name.display()).insert(name.span().start, prefix.clone());
        if name.next().is("<") && name.find_argument_list().exists() {
            change.insert(name.span().start, "template ");
        }
        change.describe(format!("is a member of a dependent base, so HIP compilers need `{prefix}`"));
    }
}

fn is_inherited<'a>(file: &SourceFile<'a>, class: Class<'a>, name: Token<'a>) -> bool {
    let is_unqualified = name.is_identifier() && !name.is_keyword() && !name.is_member() && !name.prev().is("::");
    let may_be_global = || {
        let text = name.text();
        name.is_any(&GLOBAL_FUNCTIONS) && name.next().is("(")
            || keywords::HOST_MATH.contains(text.trim_suffix(b"f"))
            || dialect::is_built_in(text)
            || file.options.mappings.find_name(text).is_some()
            || file
                .model
                .find_declarations(name)
                .iter()
                .any(|it| !it.name.is_in_class_body() && !it.name.prev().is("::"))
    };
    is_unqualified
        && !name.in_directive()
        && file.model.is_undeclared(name)
        && file.model.find_member(class, name).is_certainly(|it| !it.is_type_or_namespace())
        && !may_be_global()
}
