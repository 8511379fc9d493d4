//! Which threads of a block satisfy a condition, found by evaluating it for a sample of thread indexes.

use super::SemanticModel;
use crate::syntax::constant::{Operand, evaluate};
use crate::syntax::control_flow::{IfStatement, list_enclosing_ifs};
use crate::syntax::{Function, Launch, Token, Tokens, work_limit};

/// The sample is a block of this width and two rows.
const ROW_LENGTH: usize = 128;
const SAMPLE_SIZE: usize = 2 * ROW_LENGTH;
/// Stands for a value that is unknown but the same in all threads, such as a kernel argument.
const ARBITRARY_VALUE: i64 = 37;
const MAX_BLOCK_WIDTH: i64 = 1024;
const MAX_DEFINITION_DEPTH: usize = 6;

/// One bit for each thread of the sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ThreadSet([u128; 2]);

impl ThreadSet {
    pub const ALL: Self = Self([u128::MAX; 2]);

    pub fn has_one_thread_per_warp(self) -> bool {
        self.list_groups(32).all(|warp| warp.count_ones() <= 1)
    }

    pub fn intersects(self, other: Self) -> bool {
        self.intersect(other).0 != [0; 2]
    }

    pub fn shares_warp_with(self, other: Self) -> bool {
        self.shares_group_with(other, 32)
    }

    /// The width of the real block is unknown, so a 64-lane wavefront may span two rows.
    pub fn may_share_wavefront_with(self, other: Self) -> bool {
        self.shares_group_with(other, 64) || self.0[0] & other.0[1] != 0 || self.0[1] & other.0[0] != 0
    }

    pub fn unite(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    fn shares_group_with(self, other: Self, lane_count: usize) -> bool {
        self.list_groups(lane_count).zip(other.list_groups(lane_count)).any(|(left, right)| left != 0 && right != 0)
    }

    fn list_groups(self, lane_count: usize) -> impl Iterator<Item = u128> {
        let split = move |row: u128| (0..ROW_LENGTH).step_by(lane_count).map(move |start| row >> start);
        self.0.into_iter().flat_map(split).map(move |bits| bits & ((1 << lane_count) - 1))
    }

    fn intersect(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

#[derive(Clone)]
enum Values {
    Uniform(Option<i64>),
    PerThread(Vec<Option<i64>>),
}

impl Values {
    fn from_indexes(get_value: impl Fn(i64, i64) -> i64) -> Self {
        let get = |index: usize| Some(get_value((index % ROW_LENGTH) as i64, (index / ROW_LENGTH) as i64));
        Self::PerThread((0..SAMPLE_SIZE).map(get).collect())
    }

    fn get(&self, thread_index: usize) -> Option<i64> {
        match self {
            Self::Uniform(value) => *value,
            Self::PerThread(values) => values[thread_index],
        }
    }
}

/// Returns the threads for which `condition` may equal `outcome`, or `None` if it is not seen to depend on the thread.
pub fn find_threads<'a>(model: &SemanticModel<'a>, condition: Tokens<'a>, outcome: bool) -> Option<ThreadSet> {
    // The sample moves along the block until a thread matches, as for `threadIdx.x == 1023`.
    for first_x in (0..MAX_BLOCK_WIDTH).step_by(ROW_LENGTH) {
        let Values::PerThread(values) = evaluate_per_thread(model, condition, first_x, 0) else { return None };
        let mut rows = [0; 2];
        for (index, value) in values.iter().enumerate() {
            rows[index / ROW_LENGTH] |= u128::from(value.is_none_or(|it| (it != 0) == outcome)) << (index % ROW_LENGTH);
        }
        if rows != [0; 2] {
            return Some(ThreadSet(rows));
        }
    }
    // `ARBITRARY_VALUE` falsified the condition.
    Some(ThreadSet::ALL)
}

/// Whether `expression` depends on the thread, but has one value in each warp.
pub fn is_warp_index<'a>(model: &SemanticModel<'a>, expression: Tokens<'a>) -> bool {
    let Values::PerThread(values) = evaluate_per_thread(model, expression, 0, 0) else { return false };
    values.chunks(32).all(|warp| warp.iter().all(|value| value.is_some() && *value == warp[0]))
}

/// Returns the threads that may reach `token`, given the `if` statements around it and the early returns before it.
pub fn find_reaching_threads<'a>(model: &SemanticModel<'a>, function: Function<'a>, token: Token<'a>) -> ThreadSet {
    let enclosing = list_enclosing_ifs(token).map(|it| (it.condition, it.then_arm.contains(token)));
    let earlier = function.body.next().to(token).top_level_tokens().filter(|it| it.prev().is_any(&["{", "}", ";"]));
    let returns = earlier.filter_map(IfStatement::at).filter(|it| {
        let first = it.then_arm.first;
        it.then_arm.last < token && (first.is("return") || (first.is("{") && first.next().is("return")))
    });
    let conditions = enclosing.chain(returns.map(|it| (it.condition, false)));
    let sets = conditions.filter_map(|(condition, outcome)| find_threads(model, condition, outcome));
    sets.fold(ThreadSet::ALL, ThreadSet::intersect)
}

/// Whether at most one thread of each block reaches `token`, given the `launches` of `function`.
pub fn runs_once_per_block<'a>(
    model: &SemanticModel<'a>,
    launches: impl Iterator<Item = Launch<'a>>,
    function: Function<'a>,
    token: Token<'a>,
) -> bool {
    let sizes: Vec<_> = launches.map(|launch| get_block_size(model, launch)).collect();
    if !sizes.is_empty() && sizes.iter().all(|size| *size == Some([1; 3])) {
        return true;
    }
    let ThreadSet([first_row, second_row]) = find_reaching_threads(model, function, token);
    let has_rows = || {
        sizes.iter().flatten().any(|size| size[1] > 1)
            || function.body.contents().iter().any(|it| it.is("y") && it.prev().prev().is("threadIdx"))
    };
    first_row.count_ones() + second_row.count_ones() <= 1 || (first_row.count_ones() <= 1 && !has_rows())
}

pub fn get_block_size<'a>(model: &SemanticModel<'a>, launch: Launch<'a>) -> Option<[i64; 3]> {
    model.get_extents(*launch.configuration().get(1)?)
}

fn evaluate_per_thread<'a>(model: &SemanticModel<'a>, expression: Tokens<'a>, first_x: i64, depth: usize) -> Values {
    let expansion = model.expand(expression);
    let Some(expanded) = expansion.candidates().first().filter(|_| depth < MAX_DEFINITION_DEPTH) else {
        return Values::Uniform(None);
    };
    // A member access is reduced to one name, which `evaluate` takes as an operand.
    let (mut tokens, mut operands, mut rest) = (Vec::new(), Vec::new(), &expanded[..]);
    while let Some(&first) = rest.first() {
        let texts: Vec<&[u8]> = rest.iter().take(5).map(|token| token.text()).collect();
        let (length, values) = match texts[..] {
            [b"threadIdx", b".", b"x", ..] => (3, Some(Values::from_indexes(|x, _| first_x + x))),
            [b"threadIdx", b".", b"y", ..] => (3, Some(Values::from_indexes(|_, y| y))),
            [b"threadIdx" | b"blockIdx", b".", _, ..] => (3, Some(Values::Uniform(Some(0)))),
            [b"blockDim", b".", b"x", ..] => (3, Some(Values::Uniform(Some(ROW_LENGTH as i64)))),
            [b"blockDim" | b"gridDim", b".", _, ..] => (3, Some(Values::Uniform(Some(2)))),
            [b"hipify", b"::", b"warp_size", ..] => (3, Some(Values::Uniform(Some(32)))),
            [b"warpSize", ..] => (1, Some(Values::Uniform(Some(32)))),
            [_, b".", b"thread_rank", b"(", b")"] => (5, Some(evaluate_thread_rank(model, first))),
            _ if first.is_identifier() && !first.is_keyword() => (1, Some(evaluate_name(model, first, first_x, depth))),
            _ => (1, None),
        };
        tokens.push(first);
        if let Some(values) = values {
            operands.push((first, values));
        }
        rest = &rest[length..];
    }
    let get_value = |thread_index: usize| {
        let get_operand = |operand: Operand<'a>| match operand {
            Operand::Name(name) => operands.iter().find(|(it, _)| *it == name)?.1.get(thread_index),
            _ => None,
        };
        work_limit::charge_steps(1 + operands.len().pow(2) / 16).then(|| evaluate(&tokens, &get_operand))?
    };
    match operands.iter().any(|(_, values)| matches!(values, Values::PerThread(_))) {
        true => Values::PerThread((0..SAMPLE_SIZE).map(get_value).collect()),
        false => Values::Uniform(get_value(0)),
    }
}

/// The rank in a block or grid is the linear thread index. Any other group is taken to be a warp.
fn evaluate_thread_rank<'a>(model: &SemanticModel<'a>, group: Token<'a>) -> Values {
    let spans_block = model.resolve(group).is_certainly(|declaration| {
        let mut tokens = declaration.type_name.specifiers.iter().chain(declaration.initializer().iter());
        tokens.any(|it| it.is_any(&["thread_block", "this_thread_block", "grid_group", "this_grid"]))
            && !declaration.initializer().iter().any(|it| it.is("tiled_partition"))
    });
    Values::from_indexes(|x, y| if spans_block { y * ROW_LENGTH as i64 + x } else { x % 32 })
}

fn evaluate_name<'a>(model: &SemanticModel<'a>, name: Token<'a>, first_x: i64, depth: usize) -> Values {
    match model.find_only_definition(name).map(|definition| evaluate_per_thread(model, definition, first_x, depth + 1))
    {
        Some(Values::Uniform(None)) | None => {
            Values::Uniform(Some(model.get_value(name.to(name)).known().unwrap_or(ARBITRARY_VALUE)))
        }
        Some(values) => values,
    }
}
