//! Macro definitions, expansion sites and expansion.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::item_tree::list_macros;
use super::lookup::Filter;
use super::name_filter::NameKey;
use super::{Answer, SemanticModel, UnknownReason};
use crate::syntax::{Declaration, Directive, Platform, Token, Tokens, work_limit};

/// A longer expansion, or one with more alternatives, is `Unknown`.
const MAX_EXPANDED_TOKENS: usize = 4096;
const MAX_ALTERNATIVES: usize = 16;

impl<'a> SemanticModel<'a> {
    /// Returns the definitions that can be in effect for the identifier `name`.
    pub(super) fn find_macros(&self, name: Token<'a>, filter: Filter<'_, 'a>) -> Vec<Declaration<'a>> {
        let applies = |definition: &Declaration<'a>| {
            let directive = definition.name.directive();
            let is_function_like = directive.is_some_and(|directive| directive.macro_parameters().exists());
            let is_recursive = directive.is_some_and(|directive| directive.macro_body().contains(name));
            !is_recursive && (!is_function_like || name.next().is("(") || name.in_directive()) && filter(*definition)
        };
        let mut definitions = Vec::new();
        for definition in list_macros(name.source, name.text()).rev() {
            // A macro body is expanded later, so later definitions count there.
            if (definition.name > name && !name.in_directive()) || definition.name.is_exclusive_with(name) {
                continue;
            }
            let is_undefined = || {
                let mut later = definition.name.following_occurrences().take_while(|token| *token < name);
                later.any(|token| token.prev().is("undef") && token.is_implied_by(name))
            };
            if !work_limit::charge_steps(8) || (name.source.mentions("undef") && is_undefined()) {
                return definitions;
            }
            if applies(&definition) {
                definitions.push(definition);
                if definition.name < name && definition.name.is_implied_by(name) {
                    return definitions;
                }
            }
        }
        if !std::ptr::eq(name.source, self.source) {
            definitions.extend(list_macros(self.source, name.text()).filter(applies));
        }
        let key = NameKey::for_macro(name.text());
        if self.headers.is_some_and(|headers| headers.may_define_macro(key)) {
            let in_headers = self.caches.header_macros.get_or_compute(name.text(), Rc::default(), || {
                self.search_headers(key, None, |source| list_macros(source, name.text()).collect()).into()
            });
            definitions
                .extend(in_headers.iter().filter(|it| !std::ptr::eq(it.name.source, name.source) && applies(it)));
        }
        definitions
    }

    /// Returns the `#define` lines that can be in effect for `name`.
    pub fn find_macro_definitions(&self, name: Token<'a>) -> Vec<Directive<'a>> {
        if !name.is_identifier() || name.is_keyword() || name.is_macro_parameter() {
            return Vec::new();
        }
        self.find_macros(name, &|_| true).iter().filter_map(|definition| definition.name.directive()).collect()
    }

    /// Returns the locations in this file's code at which the macro `macro_name` is expanded, directly or not.
    pub fn find_expansion_sites(&self, macro_name: Token<'a>) -> Rc<[Token<'a>]> {
        self.caches.expansion_sites.get_or_compute(macro_name, Rc::default(), || {
            let (mut sites, mut pending) = (Vec::new(), vec![macro_name.text()]);
            let mut seen = FxHashSet::from_iter([macro_name.text()]);
            while let Some(name) = pending.pop() {
                for token in self.source.occurrences(name).filter(|token| token.is_active()) {
                    match token.directive().map(|directive| directive.macro_name().text()) {
                        None => sites.push(token),
                        Some(outer) if seen.insert(outer) => pending.push(outer),
                        Some(_) => {}
                    }
                }
            }
            sites.into()
        })
    }

    /// Whether no file of the project expands the macro `macro_name`, directly or through other macros of this file.
    pub fn is_macro_unused(&self, macro_name: Token<'a>) -> bool {
        let (mut pending, mut seen) = (vec![macro_name.text()], FxHashSet::from_iter([macro_name.text()]));
        while let Some(name) = pending.pop() {
            let is_shared = self.headers.is_some_and(|it| it.may_be_used_elsewhere(NameKey::for_identifier(name)));
            let mut uses = self.source.occurrences(name).filter(|token| token.platform() != Platform::Cuda);
            let is_expanded = |token: Token<'a>| match token.directive() {
                Some(directive) if directive.macro_name().exists() => {
                    pending.extend(Some(directive.macro_name().text()).filter(|outer| seen.insert(outer)));
                    false
                }
                _ => !token.prev().is("undef"),
            };
            if is_shared || uses.any(is_expanded) {
                return false;
            }
        }
        true
    }

    /// Returns the first and last token of each argument for the macro parameter `parameter`. It is unknown in a header,
    /// whose includers may expand the macro too.
    pub(super) fn find_macro_arguments(&self, parameter: Token<'a>) -> Answer<(Token<'a>, Token<'a>)> {
        let find_arguments = || {
            let directive = parameter.directive().filter(|_| std::ptr::eq(parameter.source, self.source))?;
            let parameters = directive.macro_parameters().contents().split_at_commas();
            let index = parameters.iter().position(|it| it.text() == parameter.text())?;
            let calls = self
                .source
                .occurrences(directive.macro_name().text())
                .filter(|it| !it.is_macro_name() && it.next().is("("));
            let get_argument =
                |call: Token<'a>| call.next().contents().split_at_commas().get(index).map(|it| (it.first, it.last));
            calls.map(get_argument).collect::<Option<Vec<_>>>()
        };
        match find_arguments().filter(|_| !self.has_includers()) {
            Some(arguments) if arguments.len() > 1 => Answer::Ambiguous(arguments),
            Some(arguments) if let [argument] = arguments[..] => Answer::Known(argument),
            _ => Answer::Unknown(UnknownReason::Macro),
        }
    }

    /// Returns `tokens` with all macros expanded. The result has one candidate for each choice of definitions.
    pub fn expand(&self, tokens: Tokens<'a>) -> Answer<Vec<Token<'a>>> {
        self.expand_tokens(&tokens.iter().collect::<Vec<_>>(), &[])
    }

    /// `active_macros` are being expanded, and are not expanded again.
    fn expand_tokens(&self, mut rest: &[Token<'a>], active_macros: &[&[u8]]) -> Answer<Vec<Token<'a>>> {
        let mut alternatives = vec![Vec::new()];
        while let Some(&token) = rest.split_off_first() {
            let is_active = active_macros.contains(&token.text());
            let definitions = if is_active { Vec::new() } else { self.find_macro_definitions(token) };
            if token.is_any(&["##", "#"]) {
                return Answer::Unknown(UnknownReason::Macro);
            } else if definitions.is_empty() {
                alternatives.iter_mut().for_each(|tokens| tokens.push(token));
                continue;
            }
            let arguments =
                if definitions[0].macro_parameters().exists() { take_arguments(&mut rest) } else { Vec::new() };
            let active_macros = [active_macros, &[token.text()]].concat();
            let expansions = Answer::from_alternatives(definitions.iter().map(|definition| {
                self.run_nested(|| self.expand_tokens(&substitute_arguments(*definition, &arguments), &active_macros))
            }));
            if let Answer::Unknown(reason) = expansions {
                return Answer::Unknown(reason);
            }
            let append = |start: &Vec<Token<'a>>| {
                expansions.candidates().iter().map(|end| [&start[..], end].concat()).collect::<Vec<_>>()
            };
            alternatives = alternatives.iter().flat_map(append).collect();
            let length = alternatives[0].len();
            if alternatives.len() > MAX_ALTERNATIVES
                || length > MAX_EXPANDED_TOKENS
                || !work_limit::charge_steps(length)
            {
                return Answer::Unknown(UnknownReason::TooComplex);
            }
        }
        Answer::from_alternatives(alternatives.into_iter().map(Answer::Known))
    }

    /// Whether `tokens` contain `keyword` at their top level, directly or through any definition of a macro.
    pub fn contains_keyword(&self, tokens: Tokens<'a>, keyword: &str) -> bool {
        self.find_keywords(tokens, [keyword])[0]
    }

    /// Returns [`Self::contains_keyword`] for each of `keywords`.
    pub fn find_keywords<const N: usize>(&self, tokens: Tokens<'a>, keywords: [&str; N]) -> [bool; N] {
        let (mut results, mut pending, mut seen) = ([false; N], Vec::new(), FxHashSet::default());
        let mut next_tokens = Some(tokens);
        while let Some(tokens) = next_tokens {
            for token in tokens.top_level_tokens() {
                match keywords.iter().position(|keyword| token.is(keyword)) {
                    Some(index) => results[index] = true,
                    None => {
                        pending.extend(self.find_macro_definitions(token).into_iter().filter(|it| seen.insert(it.hash)))
                    }
                }
            }
            next_tokens = pending.pop().map(Directive::macro_body);
        }
        results
    }
}

/// Removes a parenthesized argument list from the start of `rest`, and returns its arguments.
fn take_arguments<'t, 'a>(rest: &mut &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let (tokens, mut arguments, mut start, mut depth) = (*rest, Vec::new(), 1, 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        if depth <= 0 && index == 0 {
            break;
        } else if depth == 0 || (depth == 1 && token.is(",")) {
            arguments.push(&tokens[start..index]);
            (start, *rest) = (index + 1, &tokens[index + 1..]);
        }
        if depth == 0 {
            break;
        }
    }
    arguments
}

fn substitute_arguments<'a>(definition: Directive<'a>, arguments: &[&[Token<'a>]]) -> Vec<Token<'a>> {
    let parameters = definition.macro_parameters().contents().split_at_commas();
    let substitute = |token: Token<'a>| match parameters.iter().position(|parameter| parameter.text() == token.text()) {
        Some(index) if index < arguments.len() => arguments[index].to_vec(),
        _ => vec![token],
    };
    definition.macro_body().iter().flat_map(substitute).collect()
}
