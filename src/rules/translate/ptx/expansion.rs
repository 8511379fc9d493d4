//! Computes the strings that a sequence of string literals, macros and macro parameters can expand to.
//!
//! [`SemanticModel::expand`] returns source tokens, so it cannot represent the result of the `#` operator.

use std::collections::BTreeSet;

use crate::semantic::SemanticModel;
use crate::syntax::{Directive, Token, Tokens, work_limit};

/// Limits on one query. Beyond them, the strings are unknown.
const MAX_STRINGS: usize = 64;
const MAX_STEPS: usize = 1 << 16;
const MAX_DEPTH: usize = 16;
const MAX_STRINGIFIED_BYTES: usize = 4096;

#[derive(Clone)]
struct Element<'a> {
    /// For a result of the `#` operator, the operator.
    token: Token<'a>,
    stringified: Option<Vec<u8>>,
    follows_space: bool,
}

type Arguments<'a> = Vec<Vec<Element<'a>>>;

enum Interruption<'a> {
    Unknown,
    /// This macro has this many definitions, and none is selected.
    Ambiguous(&'a [u8], usize),
}

struct Expander<'m, 'a> {
    model: &'m SemanticModel<'a>,
    /// The index of the selected definition, by macro name.
    selections: Vec<(&'a [u8], usize)>,
    step_count: usize,
}

/// Returns every value of `tokens`, over the `#if` branches that define their macros and, in a macro body, over the
/// calls of that macro in this file. `None` if a value is unknown or is not a string.
pub fn expand_strings<'a>(model: &SemanticModel<'a>, tokens: Tokens<'a>) -> Option<BTreeSet<Vec<u8>>> {
    if let Some(literals) = tokens.iter().map(Token::string_value).collect::<Option<Vec<_>>>() {
        return Some(BTreeSet::from([literals.concat()]));
    }
    let mut expander = Expander { model, selections: Vec::new(), step_count: 0 };
    let (mut strings, mut pending) = (BTreeSet::new(), vec![Vec::new()]);
    while let Some(selections) = pending.pop() {
        expander.selections = selections;
        match expander.compute_strings(tokens) {
            Ok(values) => strings.extend(values),
            Err(Interruption::Ambiguous(name, count)) => {
                pending.extend((0..count).map(|index| [&expander.selections[..], &[(name, index)]].concat()));
            }
            Err(Interruption::Unknown) => return None,
        }
    }
    (1..=MAX_STRINGS).contains(&strings.len()).then_some(strings)
}

impl<'a> Element<'a> {
    fn from_token(token: Token<'a>) -> Self {
        Self { token, stringified: None, follows_space: token.prev().span().end != token.span().start }
    }
}

impl<'a> Expander<'_, 'a> {
    fn charge_steps(&mut self, count: usize, depth: usize) -> Result<(), Interruption<'a>> {
        self.step_count += count;
        (self.step_count <= MAX_STEPS && depth <= MAX_DEPTH && work_limit::charge_steps(count))
            .ok_or(Interruption::Unknown)
    }

    fn compute_strings(&mut self, tokens: Tokens<'a>) -> Result<Vec<Vec<u8>>, Interruption<'a>> {
        let get_value =
            |element: Element<'a>| element.stringified.or_else(|| Some(element.token.string_value()?.into()));
        let mut strings = Vec::new();
        for elements in self.instantiate_tokens(tokens, 0)? {
            let values: Option<Vec<_>> = self.expand_macros(&elements, 0)?.into_iter().map(get_value).collect();
            strings.push(values.ok_or(Interruption::Unknown)?.concat());
        }
        Ok(strings)
    }

    /// Returns `tokens` once for each call of the enclosing macro, with that call's arguments substituted.
    fn instantiate_tokens(&mut self, tokens: Tokens<'a>, depth: usize) -> Result<Arguments<'a>, Interruption<'a>> {
        self.charge_steps(tokens.iter().count(), depth)?;
        let definition = match tokens.first.directive() {
            Some(definition) if tokens.iter().any(Token::is_macro_parameter) => definition,
            _ => return Ok(vec![tokens.iter().map(Element::from_token).collect()]),
        };
        let mut instances = Vec::new();
        for name in tokens.first.source.occurrences(definition.macro_name().text()) {
            self.charge_steps(1, depth)?;
            let open = name.next();
            if name.is_macro_name() || name.prev().is_any(&["undef", "ifdef", "ifndef"]) || !name.is_active() {
                continue;
            }
            if !open.is("(") {
                // The macro may be called through an alias or as an argument.
                return Err(Interruption::Unknown);
            }
            if self.model.find_macro_definitions(name).iter().any(|it| it.hash == definition.hash) {
                let close = open.matching_bracket().to_option().ok_or(Interruption::Unknown)?;
                for call in self.instantiate_tokens(open.to(close), depth + 1)? {
                    let arguments = take_arguments(&mut &call[..]).ok_or(Interruption::Unknown)?;
                    instances.push(self.substitute_arguments(definition, tokens, &arguments, depth)?);
                }
            }
        }
        Ok(instances)
    }

    fn expand_macros(&mut self, mut rest: &[Element<'a>], depth: usize) -> Result<Vec<Element<'a>>, Interruption<'a>> {
        self.charge_steps(rest.len() + 1, depth)?;
        let mut expanded = Vec::new();
        while let Some(element) = rest.split_off_first() {
            let Some(definition) = self.select_definition(element.token)? else {
                expanded.push(element.clone());
                continue;
            };
            let arguments =
                if definition.macro_parameters().exists() { take_arguments(&mut rest) } else { Some(vec![]) };
            let arguments = arguments.ok_or(Interruption::Unknown)?;
            let body = self.substitute_arguments(definition, definition.macro_body(), &arguments, depth)?;
            append_replacement(&mut expanded, self.expand_macros(&body, depth + 1)?, element.follows_space);
        }
        Ok(expanded)
    }

    fn select_definition(&self, name: Token<'a>) -> Result<Option<Directive<'a>>, Interruption<'a>> {
        let definitions = self.model.find_macro_definitions(name);
        match self.selections.iter().find(|(selected, _)| *selected == name.text()) {
            _ if definitions.len() <= 1 => Ok(definitions.first().copied()),
            Some(&(_, index)) => definitions.get(index).copied().map(Some).ok_or(Interruption::Unknown),
            None => Err(Interruption::Ambiguous(name.text(), definitions.len())),
        }
    }

    /// `tokens` are a part of the body of `definition`.
    fn substitute_arguments(
        &mut self,
        definition: Directive<'a>,
        tokens: Tokens<'a>,
        arguments: &Arguments<'a>,
        depth: usize,
    ) -> Result<Vec<Element<'a>>, Interruption<'a>> {
        let parameters = definition.macro_parameters().contents().split_at_commas();
        let find_argument =
            |name: Token<'a>| arguments.get(parameters.iter().position(|parameter| parameter.text() == name.text())?);
        let (mut substituted, mut tokens) = (Vec::new(), tokens.iter());
        while let Some(token) = tokens.next() {
            self.charge_steps(1 + parameters.len(), depth)?;
            let element = Element::from_token(token);
            if token.is("#") {
                let text = tokens.next().and_then(find_argument).and_then(|argument| stringify_elements(argument));
                substituted.push(Element { stringified: Some(text.ok_or(Interruption::Unknown)?), ..element });
            } else if let Some(argument) = find_argument(token) {
                append_replacement(&mut substituted, self.expand_macros(argument, depth + 1)?, element.follows_space);
            } else if token.is_any(&["##", "__VA_ARGS__"]) {
                return Err(Interruption::Unknown);
            } else {
                substituted.push(element);
            }
        }
        Ok(substituted)
    }
}

fn append_replacement<'a>(elements: &mut Vec<Element<'a>>, mut replacement: Vec<Element<'a>>, follows_space: bool) {
    if let Some(first) = replacement.first_mut() {
        first.follows_space = follows_space;
    }
    elements.append(&mut replacement);
}

fn stringify_elements(elements: &[Element<'_>]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    for element in elements {
        if element.stringified.is_some() || text.len() > MAX_STRINGIFIED_BYTES {
            return None;
        }
        if element.follows_space && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(element.token.text());
    }
    Some(text)
}

/// Removes a parenthesized argument list from the start of `rest`, and returns its arguments.
fn take_arguments<'a>(rest: &mut &[Element<'a>]) -> Option<Arguments<'a>> {
    rest.split_off_first().filter(|open| open.token.is("("))?;
    let (mut arguments, mut depth) = (vec![Vec::new()], 0);
    loop {
        let element = rest.split_off_first()?;
        match element.token.text() {
            b")" if depth == 0 => return Some(arguments),
            b"," if depth == 0 => arguments.push(Vec::new()),
            text => {
                depth += i32::from(text == b"(") - i32::from(text == b")");
                arguments.last_mut()?.push(element.clone());
            }
        }
    }
}
