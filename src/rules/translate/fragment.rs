//! Makes the `wmma::fragment`s of a function `opaque_fragment`s if it cannot observe the order of their elements.
//!
//! CUDA leaves that order unspecified, but programs depend on it, and keeping it costs shuffles around every product.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::control_flow::Loop;
use crate::syntax::{Call, Declaration, DeclarationKind, Token, Tokens};

/// Each function, with the indexes of its fragment arguments.
const FUNCTIONS: [(&str, &[usize]); 4] =
    [("fill_fragment", &[0]), ("load_matrix_sync", &[0]), ("store_matrix_sync", &[1]), ("mma_sync", &[0, 1, 2, 3])];

struct Fragment<'a> {
    name: Token<'a>,
    /// The use and the shape, which determine the layout.
    layout: Vec<&'a [u8]>,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let type_names: Vec<Token<'a>> = file.active_occurrences("fragment").collect();
    if type_names.is_empty() || !file.context.includes("hipify_support/wmma.h") || file.context.tests_for_amd {
        return;
    }
    let get_body = |name: &Token<'a>| name.functions().last().map(|function| function.body);
    for names in type_names.chunk_by(|left, right| get_body(left) == get_body(right)) {
        if let Some(body) = get_body(&names[0])
            && let Some(fragments) = list_fragments(file, names)
            && is_layout_independent(file, body.contents(), &fragments)
        {
            for name in names {
                let change = changes.add(name.span(), "wmma::fragment").replace(name.span(), "opaque_fragment");
                change.describe("has elements that are all treated alike, so it can have the GPU's own layout");
            }
        }
    }
}

/// Returns `None` unless each of `type_names` is the type of local variables.
fn list_fragments<'a>(file: &SourceFile<'a>, type_names: &[Token<'a>]) -> Option<Vec<Fragment<'a>>> {
    let mut fragments = Vec::new();
    for &type_name in type_names {
        let qualifier = type_name.qualifier();
        let is_cuda_type = (qualifier.is("wmma") || !qualifier.exists())
            && file.means_cuda(type_name)
            && !type_name.in_directive()
            && file.model.is_undeclared(type_name);
        let arguments = Call::split_template_arguments(type_name);
        let layout: Vec<&[u8]> = arguments.get(..4)?.iter().map(|argument| argument.text()).collect();
        let mut declarations = Declaration::from_type(type_name).peekable();
        declarations.peek()?;
        for Declaration { name, kind, type_name } in declarations {
            if !is_cuda_type || kind != DeclarationKind::Variable || type_name.is_reference {
                return None;
            }
            fragments.push(Fragment { name, layout: layout.clone() });
        }
    }
    Some(fragments)
}

#[expect(clippy::mutable_key_type, reason = "a token's hash does not depend on its source's caches")]
fn is_layout_independent<'a>(file: &SourceFile<'a>, body: Tokens<'a>, fragments: &[Fragment<'a>]) -> bool {
    let names: FxHashSet<&[u8]> = fragments.iter().map(|it| it.name.text()).collect();
    let by_declaration: FxHashMap<Token<'a>, &Fragment<'a>> = fragments.iter().map(|it| (it.name, it)).collect();
    let is_fragment_name = |token: Token<'a>| names.contains(token.text());
    let find_fragment = |name: Token<'a>| {
        let declaration = is_fragment_name(name).then(|| file.model.resolve(name).known())??;
        by_declaration.get(&declaration.name).copied()
    };
    let mut verified = FxHashSet::default();
    for token in body.iter().filter(|token| token.is_identifier()) {
        if let Some((_, indexes)) = FUNCTIONS.iter().find(|(name, _)| token.is(name)) {
            let arguments = Call::at(token).map_or_default(|call| call.arguments);
            for argument in indexes.iter().map(|&index| arguments.get(index)) {
                match argument.filter(|it| skip_subscripts(it.first) > it.last && find_fragment(it.first).is_some()) {
                    Some(argument) => _ = verified.insert(argument.first),
                    None => return false,
                }
            }
        } else if token.is("for") {
            verified.extend(list_uniform_accesses(file, token, &find_fragment).unwrap_or_default());
        } else if is_fragment_name(token) && !token.is_member() {
            let is_declaration = by_declaration.contains_key(&token) && has_no_values(skip_subscripts(token));
            if !is_declaration && !verified.contains(&token) {
                return false;
            }
        } else if file.model.find_macro_definitions(token).iter().any(|it| it.macro_body().iter().any(is_fragment_name))
        {
            return false;
        }
    }
    true
}

/// Whether the declarator that `next` follows has no initializer, or an empty one.
fn has_no_values(next: Token<'_>) -> bool {
    let open = if next.is("=") { next.next() } else { next };
    next.is_any(&[";", ","]) || (open.is("{") && open.contents().is_empty())
}

fn skip_subscripts(name: Token<'_>) -> Token<'_> {
    name.next().following_siblings().find(|token| !token.is("[")).unwrap_or(name.parent().matching_bracket())
}

/// For `for (int i = 0; i < a.num_elements; ++i)`, whose body uses `i` only as in `b.x[i]` and has no other effect,
/// returns `a` and each `b`. They must have one layout.
fn list_uniform_accesses<'a, 'f>(
    file: &SourceFile<'a>,
    keyword: Token<'a>,
    find_fragment: &dyn Fn(Token<'a>) -> Option<&'f Fragment<'a>>,
) -> Option<Vec<Token<'a>>>
where
    'a: 'f,
{
    let Loop { condition, body, .. } = Loop::at(keyword)?;
    let (index, bound) = (condition.first, condition.first.next().next());
    let zero = index.prev().prev();
    let step = condition.last.next().next().to(keyword.next().matching_bracket().prev());
    let is_index = |token: Token<'a>| token.text() == index.text();
    let visits_all = zero.is("0")
        && zero.prev().is("=")
        && is_index(zero.prev().prev())
        && index.next().is("<")
        && skip_subscripts(bound).next() == condition.last
        && condition.last.is("num_elements")
        && step.iter().count() == 2
        && step.iter().all(|token| token.is("++") || is_index(token));
    let layout = &find_fragment(bound).filter(|_| visits_all)?.layout;
    let mut names = vec![bound];
    for token in body.iter() {
        if is_index(token) && !token.is_member() {
            let member = token.prev().prev();
            let name = member.postfix_start();
            let is_element = member.is("x") && member.prev().is(".") && token.next().is("]");
            if !is_element || skip_subscripts(name) != member.prev() || find_fragment(name)?.layout != *layout {
                return None;
            }
            names.push(name);
        } else if token.is_any(&["&", "break", "return"])
            || writes_other_variable(token)
            || (token.is_identifier() && find_fragment(token).is_none() && !is_lane_independent(file, body, token))
        {
            return None;
        }
    }
    Some(names)
}

/// Whether `name` does not make the elements depend on the lane. The initializers in `body` are tested by themselves.
fn is_lane_independent<'a>(file: &SourceFile<'a>, body: Tokens<'a>, name: Token<'a>) -> bool {
    let selects_fragment = name.ancestors().any(|open| {
        open.is("[")
            && open.following_siblings().find(|it| !it.is("[")).is_some_and(|it| it.is(".") && it.next().is("x"))
    });
    selects_fragment
        || file.model.resolve(name).is_certainly(|it| body.contains(it.name))
        || file.model.is_uniform_in_warp(name)
}

/// Whether `token` is an assignment or increment of something other than an element or a new local variable.
fn writes_other_variable(token: Token<'_>) -> bool {
    let target = token.prev();
    let is_element = target.is("]") && target.prev_sibling().is("x");
    token.is_any(&["++", "--"]) || (token.is_assignment_operator() && !is_element && Declaration::at(target).is_none())
}
