//! nvcc merges the execution spaces of a function's declarations. clang takes them for overloads.

use rustc_hash::FxHashSet;

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Declaration, DeclarationKind, Token, Tokens, work_limit};

const QUALIFIERS: [&str; 2] = ["__host__", "__device__"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let mut seen_names = FxHashSet::default();
    let qualifiers = file.nvcc_occurrences("__device__").filter(|it| !it.in_directive());
    for name in qualifiers.filter_map(Token::find_function_name).filter(|name| seen_names.insert(name.text())) {
        let declarations: Vec<_> = file.active_occurrences(name.text()).filter_map(get_function_declaration).collect();
        let are_uniform = declarations
            .array_windows()
            .all(|[one, next]| list_spelled_qualifiers(*one) == list_spelled_qualifiers(*next));
        for &declaration in &declarations {
            // Other functions are not worth a search through the headers.
            let may_differ = !are_uniform || declaration.is_specialization() || declaration.name.qualifier().exists();
            if may_differ && work_limit::charge_steps(declarations.len()) {
                add_missing_qualifiers(file, changes, declaration);
            }
        }
    }
}

fn get_function_declaration(name: Token<'_>) -> Option<Declaration<'_>> {
    let declaration = Declaration::at(name).or_else(|| Declaration::from_specialization(name));
    declaration.filter(|it| it.kind == DeclarationKind::Function && !name.in_directive())
}

/// Returns whether the head of `declaration` spells each of [`QUALIFIERS`].
fn list_spelled_qualifiers(declaration: Declaration<'_>) -> [bool; 2] {
    let head = declaration.name.statement_start().to(declaration.name);
    QUALIFIERS.map(|qualifier| head.top_level_tokens().any(|token| token.is(qualifier)))
}

fn add_missing_qualifiers<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, declaration: Declaration<'a>) {
    // A macro may expand differently for another compiler, and `constexpr` implies both spaces.
    // A specialization compiles only with its template's qualifiers, so those of a macro count for it.
    let is_specialization = declaration.is_specialization();
    let get_qualifiers = |declaration: Declaration<'a>| {
        let head: Tokens<'a> = declaration.name.statement_start().to(declaration.name.prev());
        let is_spelled = |keyword: &str| head.top_level_tokens().any(|token| token.is(keyword));
        let is_hidden = |keyword: &&str| !is_spelled(keyword) && file.model.contains_keyword(head, keyword);
        let has_directive = declaration.name.follows_directive()
            || head.iter().any(|it| it.in_directive() || it.branch() != declaration.name.branch());
        let has_unknown_macro = !is_specialization && QUALIFIERS.iter().any(is_hidden);
        let is_opaque = is_spelled("constexpr") || is_spelled("__global__") || has_directive || has_unknown_macro;
        (!is_opaque).then(|| QUALIFIERS.map(|keyword| is_spelled(keyword) || is_hidden(&keyword)))
    };
    let Some(own) = get_qualifiers(declaration).filter(|_| file.means_cuda(declaration.name)) else { return };
    let has_more =
        |other: &Declaration<'a>| list_spelled_qualifiers(*other).iter().zip(own).any(|(has, is_own)| *has && !is_own);
    if own == [true; 2] || !(is_specialization || file.model.find_declarations(declaration.name).iter().any(has_more)) {
        return;
    }
    let others: Option<Vec<[bool; 2]>> =
        file.model.find_redeclarations(declaration).into_iter().map(get_qualifiers).collect();
    let others = others.unwrap_or_default();
    // A specialization may belong to any of several templates.
    let is_decided = !is_specialization || others.windows(2).all(|pair| pair[0] == pair[1]);
    let is_missing = |index: &usize| !own[*index] && others.iter().any(|other| other[*index]);
    let missing: String =
        (0..QUALIFIERS.len()).filter(is_missing).map(|index| format!("{} ", QUALIFIERS[index])).collect();
    if is_decided && !missing.is_empty() && (own[1] || missing.contains("__device__")) {
        let change = changes.add(declaration.name.span(), declaration.name.display());
        change.insert(declaration.type_name.specifiers.first.span().start, missing);
        change.describe("has other execution spaces than another of its declarations, which only nvcc accepts");
    }
}
