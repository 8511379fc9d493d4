//! Keeps the meaning of a project's operators on vector types. CUDA's vectors have none; HIP's have their own.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::user_overload;
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::Type;
use crate::syntax::{Declaration, Function, Token, Tokens, TypeName};

const ARITHMETIC: [&str; 8] = ["+", "-", "*", "/", "+=", "-=", "*=", "/="];

/// An operator on a vector and a scalar, by the names of its types.
struct Scaling<'a> {
    /// The symbol, the vector, and whether that comes first.
    form: (&'a [u8], &'a [u8], bool),
    scalar: &'a [u8],
}

/// A free operator's declaration.
struct Operator<'a> {
    symbol: Tokens<'a>,
    operands: Vec<Operand<'a>>,
    /// The `{` or `;` that ends its head.
    end: Token<'a>,
}

#[derive(Clone, Copy)]
struct Operand<'a> {
    spelled: Tokens<'a>,
    /// The token that identifies the type.
    type_token: Token<'a>,
    value_type: Option<Type<'a>>,
    name: Option<Token<'a>>,
    width: Option<usize>,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let declared =
        file.active_occurrences("operator").filter(|keyword| file.means_cuda(*keyword) && !file.context.is_c);
    let vector_names =
        LazyCell::new(|| file.model.find_vector_type_names(file.context).into_iter().map(Token::text).collect());
    let operators: Vec<Operator<'a>> =
        declared.filter_map(|keyword| Operator::at(file, keyword, &vector_names)).collect();
    let scalings: Vec<_> = operators.iter().filter_map(Operator::get_scaling).collect();
    for operator in &operators {
        let subject = format!("operator{}", String::from_utf8_lossy(operator.symbol.text()));
        if operator.ties_with_hip(file) {
            user_overload::add_attribute(file, changes, operator.symbol, operator.end, subject);
        } else if let Some(function) = Function::from_body(operator.end) {
            forward_scalars(file, changes, operator, &scalings, function, &subject);
            report_generic(changes, operator, function, &subject);
        }
    }
}

impl<'a> Operator<'a> {
    fn at(file: &SourceFile<'a>, keyword: Token<'a>, vector_names: &FxHashSet<&[u8]>) -> Option<Self> {
        let open = keyword.next().following_siblings().take(4).find(|token| token.is("("))?;
        let symbol = keyword.next().to(open.prev());
        let end = open.head_end()?;
        let in_class = keyword.is_in_class_body();
        let is_friend = keyword.statement_start().to(keyword).top_level_tokens().any(|token| token.is("friend"));
        let is_free =
            !keyword.is_member() && !keyword.prev().is_any(&["::", "return", "=", "("]) && (!in_class || is_friend);
        let parameters = is_free.then(|| open.contents().split_at_commas())?;
        let may_take_vector = open.contents().iter().any(|token| vector_names.contains(token.text()));
        let operands =
            parameters.into_iter().map(|parameter| Operand::from_parameter(file, parameter, may_take_vector));
        Some(Self { symbol, operands: operands.collect::<Option<_>>()?, end })
    }

    /// HIP's templates lose to an exact match anyway; its members and friends do not.
    fn ties_with_hip(&self, file: &SourceFile<'a>) -> bool {
        let from_macro = |operand: &Operand<'a>| operand.type_token.is_macro_parameter() && file.context.gpu_compiled;
        let all_vectors = self.operands.iter().all(|operand| operand.width.is_some() || from_macro(operand));
        match (self.symbol.text(), &self.operands[..]) {
            (b"++" | b"--", [operand, ..]) => operand.width.is_some(),
            (b"==" | b"!=" | b"<=" | b">=", _) => false,
            (b"*" | b"/" | [.., b'='], [_, _]) => all_vectors,
            _ => self.symbol.first.is_macro_parameter() && all_vectors,
        }
    }

    fn get_scaling(&self) -> Option<Scaling<'a>> {
        let (vector, scalar, vector_first) = self.vector_and_scalar()?;
        Some(Scaling {
            form: (self.symbol.text(), vector.type_token.text(), vector_first),
            scalar: scalar.type_token.text(),
        })
    }

    /// The vector and the scalar operand, and whether the vector comes first.
    fn vector_and_scalar(&self) -> Option<(Operand<'a>, Operand<'a>, bool)> {
        let is_scalar = |operand: Operand<'a>| operand.value_type.is_some_and(Type::is_arithmetic);
        match self.operands[..] {
            [vector, scalar] if vector.width.is_some() && is_scalar(scalar) => Some((vector, scalar, true)),
            [scalar, vector] if vector.width.is_some() && is_scalar(scalar) => Some((vector, scalar, false)),
            _ => None,
        }
    }
}

impl<'a> Operand<'a> {
    fn from_parameter(file: &SourceFile<'a>, parameter: Tokens<'a>, resolves_type: bool) -> Option<Self> {
        let (type_name, name) =
            (TypeName::from_parameter(parameter), Declaration::at(parameter.last).map(|it| it.name));
        let spelled = name.map_or(parameter, |name| parameter.first.to(name.prev()));
        let value_type = if resolves_type { file.model.resolve_type(type_name).known() } else { None };
        let width = value_type.and_then(|value_type| file.get_vector_width(value_type));
        Some(Self { spelled, type_token: type_name.name()?, value_type, name, width })
    }
}

/// Where the operator does what HIP's does, it does not matter which is chosen.
fn is_per_component<'a>(
    operator: &Operator<'_>,
    vector: Operand<'a>,
    scalar: Operand<'a>,
    function: Function<'_>,
) -> bool {
    let sign = &operator.symbol.text()[..1];
    let is_applied = |token: &Token<'_>| token.prev().text().starts_with(sign) || token.next().text().starts_with(sign);
    let api_uses =
        function.body.contents().iter().filter(|token| scalar.name.is_some_and(|name| name.text() == token.text()));
    let same_element =
        vector.value_type.and_then(Type::component_type).map(|it| it.base) == scalar.value_type.map(|it| it.base);
    same_element && Some(api_uses.filter(is_applied).count()) == vector.width
}

fn forward_scalars<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    operator: &Operator<'a>,
    scalings: &[Scaling<'a>],
    function: Function<'a>,
    subject: &str,
) {
    let Some((vector, scalar, vector_first)) = operator.vector_and_scalar() else { return };
    let close = function.body.matching_bracket();
    let is_forwarded = close.next().text().starts_with(b"HIPIFY_SCALAR_");
    if !operator.symbol.first.is_any(&ARITHMETIC)
        || !close.exists()
        || is_forwarded
        || is_per_component(operator, vector, scalar, function)
    {
        return;
    }
    let has_other_scalar = |scaling: Scaling<'a>| {
        scalings
            .iter()
            .take_while(|_| crate::syntax::work_limit::charge_steps(1))
            .any(|other| other.form == scaling.form && other.scalar != scaling.scalar)
    };
    // With several scalar types only the compiler can rank them, and a macro or template cannot be followed by ours.
    if close.in_directive()
        || file.model.contains_keyword(function.head, "template")
        || file.model.contains_keyword(function.head, "friend")
        || operator.get_scaling().is_some_and(has_other_scalar)
    {
        let message = format!("HIP's own `{subject}` replaces this one wherever the scalar needs a conversion");
        changes.report(Code::VectorOperator, operator.symbol.span(), subject, message);
    } else if let Some(change) =
        changes.add_with_support(file, "vector_scalars", operator.symbol.span(), subject.to_owned())
    {
        let (side, ending) = (if vector_first { "RIGHT" } else { "LEFT" }, file.source.line_ending);
        let join_tokens = |tokens: Tokens<'a>, keeps: fn(&Token<'a>) -> bool| {
            tokens.iter().filter(keeps).map(Token::display).collect::<Vec<_>>().join(" ")
        };
        let (symbol, vector, scalar) = (
            operator.symbol.first.display(),
            join_tokens(vector.spelled, |_| true),
            join_tokens(scalar.spelled, |token| !token.is_any(&["const", "&"])),
        );
        let vector = file
            .options
            .mappings
            .find_name(vector.trim_start_matches("const ").trim_end_matches(" &").as_bytes())
            .and_then(|api_use| api_use.entry.hip.map(|hip| vector.replace(api_use.key, hip)))
            .unwrap_or(vector);
        change.insert(close.span().end, format!("{ending}HIPIFY_SCALAR_{side}({symbol}, {vector}, {scalar})"));
        change.describe("loses to HIP's own when its scalar needs a conversion");
    }
}

/// A template over any type loses to HIP's, which matters if it mixes the components.
fn report_generic<'a>(changes: &mut ChangeSet<'a>, operator: &Operator<'a>, function: Function<'a>, subject: &str) {
    let is_parameter = |operand: &Operand<'a>| {
        function
            .head
            .top_level_tokens()
            .any(|token| token.text() == operand.type_token.text() && token.prev().is_any(&["typename", "class"]))
    };
    let components =
        |member: &str| function.body.contents().iter().filter(|token| token.is(member) && token.is_member()).count();
    if operator.operands.len() == 2
        && operator.operands.iter().all(is_parameter)
        && components("x").min(components("y")) > 3
    {
        let message = format!("for vector types, HIP's per-component `{subject}` replaces this template");
        changes.report(Code::VectorOperator, operator.symbol.span(), subject, message);
    }
}
