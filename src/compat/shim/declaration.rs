//! The C++ for names that a macro cannot supply: overloads from an entry's `cast` and `calls`, and qualified names.

use std::collections::BTreeMap;

use super::language_mode::LanguageMode;
use crate::mappings::{CallForm, CallPlan, Cast, NameKind};

/// As many arguments as `HIPIFY_SHIM_PICK` in `calls.h` counts.
const MAX_C_ARGUMENTS: usize = 32;

/// One way to call a function.
struct Form<'a> {
    /// The arguments that have a name. An open form takes any more.
    named: usize,
    is_open: bool,
    /// `None` if HIP has no such call.
    target: Option<&'a str>,
    casts: BTreeMap<usize, Cast<'a>>,
    template: Option<&'a str>,
}

impl<'a> Form<'a> {
    fn list(plan: &CallPlan<'_, 'a>) -> Vec<Self> {
        let counted = plan.forms.iter().map(|form| Self {
            named: form.arity,
            is_open: false,
            target: plan.get_replacement(Some(form)).name.filter(|_| form.unsupported.is_none()),
            casts: plan.get_casts(Some(form)),
            template: form.args,
        });
        let (casts, target) = (plan.get_casts(None), plan.replacement.name.filter(|_| !plan.requires_form));
        let named = casts.keys().max().copied().unwrap_or(1);
        counted.chain(target.map(|_| Self { named, is_open: true, target, casts, template: None })).collect()
    }

    /// The arguments for HIP. `plain` passes on one that needs no cast.
    fn arguments(&self, plain: impl Fn(usize) -> String) -> Vec<String> {
        let argument = |position: usize| match self.casts.get(&position) {
            Some(Cast::Kernel) => format!("(const void*)(a{position})"),
            Some(Cast::Symbol) => format!("(const void*)&(a{position})"),
            Some(Cast::Type(name)) => format!("({name})(a{position})"),
            None => plain(position),
        };
        let positions = 1..=self.named;
        match self.template {
            Some(template) => {
                vec![
                    positions
                        .rev()
                        .fold(template.to_owned(), |text, at| text.replace(&format!("${at}"), &argument(at))),
                ]
            }
            None => positions.map(argument).collect(),
        }
    }
}

/// Whether calls need overloads rather than a macro. `in_hip` tells that HIP has the CUDA name too.
pub fn is_adapted(plan: &CallPlan<'_, '_>, in_hip: bool) -> bool {
    let changes_call = |form: &CallForm<'_>| {
        form.hip.is_some() || form.args.is_some() || form.unsupported.is_some() || !form.cast.is_empty()
    };
    (plan.forms.iter().any(changes_call) && !in_hip) || plan.has_casts()
}

pub fn get_prefixed_name(key: &str) -> String {
    format!("hipify_{}", key.trim_start_matches('_'))
}

/// Built-ins and the functions of the support headers' namespace run on the GPU.
fn get_language_mode(target: &str) -> LanguageMode {
    if target.starts_with("__") || target.starts_with("hipify::") { LanguageMode::Gpu } else { LanguageMode::Cpp }
}

fn get_specifiers(language_mode: LanguageMode) -> &'static str {
    if language_mode == LanguageMode::Gpu { "__device__ __forceinline__" } else { "inline" }
}

/// Puts what `declare` gives for the last name of `key` into the namespaces ahead of it.
fn wrap_in_namespaces(key: &str, declare: impl FnOnce(&str) -> String) -> String {
    let mut names = key.rsplit("::");
    let innermost = declare(names.next().unwrap_or(key));
    names.fold(innermost, |text, namespace| format!("namespace {namespace} {{\n{text}\n}}"))
}

pub fn render_overloads(key: &str, plan: &CallPlan<'_, '_>) -> Vec<(LanguageMode, String)> {
    let overload = |form: Form<'_>| {
        let language_mode = form.target.map_or(LanguageMode::Cpp, get_language_mode);
        (language_mode, wrap_in_namespaces(key, |name| render_function(name, &form, language_mode)))
    };
    Form::list(plan).into_iter().map(overload).collect()
}

fn render_function(name: &str, form: &Form<'_>, language_mode: LanguageMode) -> String {
    // HIP finds a symbol by the address of its variable.
    let cast_symbol = form.casts.iter().find(|(_, cast)| **cast == Cast::Symbol).map(|(position, _)| *position);
    let symbol =
        cast_symbol.unwrap_or(if name.contains("FromSymbol") { 2 } else { usize::from(name.contains("Symbol")) });
    let pass = |argument: &str| match language_mode {
        LanguageMode::Gpu => argument.to_owned(),
        _ => format!("hipify::shim::pass({argument})"),
    };
    // CUDA's templates may be given their type, which HIP's plain functions have no use for.
    let given = (!form.casts.is_empty()).then(|| "class... Given".to_owned());
    let mut types: Vec<String> = given.into_iter().chain((1..=form.named).map(|at| format!("class A{at}"))).collect();
    let mut parameters: Vec<String> =
        (1..=form.named).map(|at| format!("A{at}{} a{at}", if at == symbol { "&&" } else { "" })).collect();
    let mut arguments = form.arguments(|at| if at == symbol { format!("a{at}") } else { pass(&format!("a{at}")) });
    if form.is_open {
        types.push("class... Rest".to_owned());
        parameters.push("Rest... rest".to_owned());
        arguments.push(pass("rest") + "...");
    }
    let types = if types.is_empty() { "class = void".to_owned() } else { types.join(", ") };
    let head = format!("template <{types}>\n{} auto {name}({})", get_specifiers(language_mode), parameters.join(", "));
    match form.target {
        Some(target) => format!("{head} {{\n  return {target}({});\n}}", arguments.join(", ")),
        None => format!("{head} = delete;"),
    }
}

/// C has no overloads, so a macro counts the arguments.
pub fn render_c_macros(key: &str, plan: &CallPlan<'_, '_>) -> String {
    let (prefixed_name, forms) = (get_prefixed_name(key), Form::list(plan));
    let name_of =
        |form: &Form<'_>| if form.is_open { prefixed_name.clone() } else { format!("{prefixed_name}_{}", form.named) };
    let mut text = String::new();
    for form in &forms {
        let Some(target) = form.target else { continue };
        let parameters: Vec<String> = (1..=form.named).map(|at| format!("a{at}")).collect();
        let (more, rest) = if form.is_open { (", ...", ", ##__VA_ARGS__") } else { ("", "") };
        let (parameters, arguments) = (parameters.join(", "), form.arguments(|at| format!("(a{at})")).join(", "));
        text += &format!("#define {}({parameters}{more}) {target}({arguments}{rest})\n", name_of(form));
    }
    let for_count = |count: usize| forms.iter().find(|form| form.is_open || form.named == count).map(name_of);
    let choices: Vec<String> = (1..=MAX_C_ARGUMENTS).rev().filter_map(for_count).collect();
    text + &format!("#define {key}(...) HIPIFY_SHIM_PICK(__VA_ARGS__, {}, ~)(__VA_ARGS__)", choices.join(", "))
}

/// A function `name` that takes whatever `target` takes.
pub fn render_forwarder(name: &str, target: &str, language_mode: LanguageMode) -> String {
    let (specifiers, call) = (get_specifiers(language_mode), format!("{target}(arguments...)"));
    format!(
        "template <class... Arguments>\n\
         {specifiers} auto {name}(const Arguments&... arguments) -> decltype({call}) {{\n  return {call};\n}}"
    )
}

/// Makes a namespace or a qualified name mean `hip`. A name declared in a namespace hides what that only uses.
pub fn render_alias(kind: NameKind, key: &str, hip: &str) -> (LanguageMode, String) {
    let language_mode = get_language_mode(hip);
    let text = wrap_in_namespaces(key, |name| match kind {
        NameKind::Namespace => format!("namespace {name} {{ using namespace ::{hip}; }}"),
        _ if hip.rsplit("::").next() == Some(name) => format!("using ::{hip};"),
        NameKind::Function => render_forwarder(name, &format!("::{hip}"), language_mode),
        NameKind::Type => format!("using {name} = {hip};"),
        _ => format!("constexpr auto {name} = {hip};"),
    });
    let is_outermost = kind == NameKind::Namespace && !hip.contains("::");
    (language_mode, if is_outermost { format!("namespace {hip} {{}}\n{text}") } else { text })
}
