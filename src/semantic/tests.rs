//! Queries on small sources. `$` marks the start and end of the tokens that a query is about.

use super::{Answer, BaseType, ExecutionSpace, SemanticModel, Type, UnknownReason};
use crate::options::Options;
use crate::syntax::{Source, Tokens};

fn run_query<T>(marked_text: &str, query: impl for<'a> FnOnce(&SemanticModel<'a>, Tokens<'a>) -> T) -> T {
    let (start, end) = (marked_text.find('$').unwrap(), marked_text.rfind('$').unwrap() - 1);
    let (source, options) = (Source::parse(marked_text.replace('$', "").as_bytes()).unwrap(), Options::default());
    query(&SemanticModel::new(&source, &options.mappings, None), source.token_at(start).to(source.token_at(end - 1)))
}

fn format_type(value_type: Type<'_>) -> String {
    let base = match value_type.base {
        BaseType::Integer { bits, is_signed } => format!("{}{bits}", if is_signed { "i" } else { "u" }),
        BaseType::Float { bits } => format!("f{bits}"),
        BaseType::External(external) => format!("{external:?}"),
        other => format!("{other:?}"),
    };
    base + &"*".repeat(value_type.pointer_depth)
}

fn get_type(marked_text: &str) -> Answer<String> {
    run_query(marked_text, |model, tokens| model.get_type(tokens).map(format_type))
}

#[track_caller]
fn assert_type(marked_text: &str, expected: &str) {
    assert_eq!(get_type(marked_text), Answer::Known(expected.into()), "{marked_text}");
}

#[test]
fn the_innermost_declaration_in_scope_is_found() {
    assert_type("float x; void f(int x) { $x$; }", "i32");
    assert_type("float x; void f() { { int x; } $x$; }", "f32");
    assert_type("float x; void f() { for (int x = 0;;) {} $x$; }", "f32");
    assert_type("float x; void f(int x) { $::x$; }", "f32");
    assert_type("float x; namespace n { double x; void f() { $x$; } }", "f64");
}

#[test]
fn members_are_found_in_their_class_and_its_bases() {
    assert_type("struct A { float* p; }; struct B { CUdeviceptr p; }; void f(A a) { $a.p$; }", "f32*");
    assert_type("struct A { CUdeviceptr p; }; struct B : A {}; void f(B* b) { $b->p$; }", "CUdeviceptr");
    assert_type("int p; struct A { double p; void f(); }; void A::f() { $p$; }", "f64");
}

#[test]
fn aliases_and_using_declarations_are_followed() {
    assert_type("typedef float4 V; using W = V*; void f(W w) { $w[0]$; }", "float4");
    assert_type("namespace n { double x; } using n::x; void f() { $x$; }", "f64");
    assert_type("namespace n { double x; } namespace m = n; void f() { $m::x$; }", "f64");
    assert_type("#define REAL double\nvoid f(REAL x) { $x$; }", "f64");
}

#[test]
fn expressions_have_the_types_of_their_operators() {
    assert_type("void f(int i, double d) { g($i * d$); }", "f64");
    assert_type("float* g(); void f() { auto p = g(); $*(p + 1)$; }", "f32");
    assert_type("void f(void* p) { $(char*)p + 1$; }", "i8*");
}

#[test]
fn a_macro_parameter_has_the_types_of_its_arguments() {
    assert_type("#define GET(a) $(a)->p$\nstruct A { double p; }; void f(A* x) { GET(x); }", "f64");
    assert_eq!(get_type("#define GET(a) $a$\n"), Answer::Unknown(UnknownReason::Macro));
}

#[test]
fn branches_that_disagree_are_ambiguous() {
    let answer = get_type("#ifdef A\nfloat x;\n#else\nint x;\n#endif\nvoid f() { $x$; }");
    assert_eq!(answer, Answer::Ambiguous(vec!["f32".into(), "i32".into()]));
}

#[test]
fn an_unknown_answer_has_its_reason() {
    assert_eq!(get_type("void f() { $x$; }"), Answer::Unknown(UnknownReason::Undeclared));
    assert_eq!(get_type("template <class T> void f(T x) { $x$; }"), Answer::Unknown(UnknownReason::Template));
}

#[test]
fn constants_are_evaluated_through_macros_enumerators_and_sizeof() {
    let get_value = |marked_text| run_query(marked_text, |model, tokens| model.get_value(tokens).known());
    assert_eq!(get_value("#define N 2 + 3\nint x = $N * 2$;"), Some(8));
    assert_eq!(get_value("enum { A = 4 }; const int n = A << 1; int x = $n * sizeof(double)$;"), Some(64));
    assert_eq!(get_value("void f() { int n = 4; n++; g($n$); }"), None);
    assert_eq!(get_value("#define A B\n#define B A\nint x = $A$;"), None);
}

#[test]
fn macros_expand_with_their_arguments() {
    let expand = |marked_text| {
        run_query(marked_text, |model, tokens| {
            model.expand(tokens).map(|it| it.iter().map(|token| token.display()).collect::<String>())
        })
    };
    assert_eq!(expand("#define ONE 1\n#define ADD(a, b) a + b\nint x = $ADD(ONE, y)$;"), Answer::Known("1+y".into()));
    assert_eq!(expand("#define A 1\n#undef A\nint x = $A$;"), Answer::Known("A".into()));
}

#[test]
fn the_execution_space_follows_macros_and_lambdas() {
    let get_space =
        |marked_text| run_query(marked_text, |model, tokens| model.get_execution_space(tokens.first).known());
    assert_eq!(get_space("void f() { $g$(); }"), Some(ExecutionSpace::Host));
    assert_eq!(get_space("#define HD __host__ __device__\nHD void f() { $g$(); }"), Some(ExecutionSpace::HostDevice));
    assert_eq!(get_space("__global__ void f() { auto l = [&](int) { $g$(); }; }"), Some(ExecutionSpace::Device));
    assert_eq!(get_space("#define CALL $g$()\n__device__ void f() { CALL; }"), Some(ExecutionSpace::Device));
}
