//! Gives each warp of a kernel its own wavefront, so that warps progress independently on a 64-lane GPU.
//!
//! A launch doubles the block width, the upper 32 lanes of each wavefront return at once, and `threadIdx` and
//! `blockDim` are shadowed by their logical values. The kernel gains a parameter, so that a launch in another file,
//! which would have half the threads, fails to link.

use super::calls::list_uses;
use super::{SUPPORT_HEADER, can_rewrite};
use crate::edit::SourceChange;
use crate::findings::{Code, Severity};
use crate::options::LaunchSyntax;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::Language;
use crate::semantic::ReachableCode;
use crate::semantic::threads::get_block_size;
use crate::syntax::{Call, Declaration, Function, Launch, Token, TokenKind, Tokens};
use crate::text::contains_any;

const KERNEL_MACRO: &str = "HIPIFY_ONE_WARP_PER_WAVEFRONT";
const MAX_BLOCK_SIZE: i64 = 512;
/// These read the hardware thread index, or need all lanes of a wavefront.
const LIBRARY_NAMES: [&str; 8] =
    ["cub", "wmma", "this_thread_block", "this_grid", "thread_block", "thread_group", "grid_group", "tiled_partition"];

/// A location at which one warp waits for another, with the finding to report if that cannot be restored.
pub struct WarpDependency<'a> {
    pub function: Function<'a>,
    pub tokens: Tokens<'a>,
    pub code: Code,
    pub subject: String,
    pub message: String,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, dependencies: Vec<WarpDependency<'a>>) {
    let mut adapted_bodies: Vec<Token<'a>> = Vec::new();
    for WarpDependency { function, tokens, code, subject, message } in dependencies {
        let mut kernels = list_calling_kernels(file, function);
        let is_pending = |it: &Function<'a>| !it.body.next().is(KERNEL_MACRO) && !adapted_bodies.contains(&it.body);
        let has_kernel = !kernels.is_empty();
        kernels.retain(is_pending);
        let callees = match has_kernel {
            true => list_index_readers(file, &kernels),
            false => Err("no kernel in this file calls the function".to_owned()),
        };
        match callees {
            Ok(callees) => {
                for function in kernels.iter().chain(&callees) {
                    if !adapted_bodies.contains(&function.body) {
                        adapted_bodies.push(function.body);
                        adapt_function(file, changes, *function, code);
                    }
                }
            }
            Err(_) if !can_rewrite(file, tokens.first) => _ = changes.report(code, tokens.span(), subject, message),
            Err(reason) => {
                let message = format!("{message}; a warp cannot have its own wavefront, since {reason}");
                let finding = changes.report(code, tokens.span(), subject, message);
                if has_kernel {
                    finding.severity = Severity::Error;
                    kernels.iter().for_each(|kernel| add_wavefront_check(file, changes, *kernel, &mut adapted_bodies));
                }
            }
        }
    }
}

/// Makes `kernel` abort with a message where it would otherwise hang.
fn add_wavefront_check<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    kernel: Function<'a>,
    adapted_bodies: &mut Vec<Token<'a>>,
) {
    let name = kernel.name();
    if let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, name.span(), name.display()) {
        change.describe("has warps that wait for each other, so it aborts if they share a wavefront");
        change.wrap("", kernel.body.span(), " HIPIFY_REQUIRE_ONE_WARP_PER_WAVEFRONT;");
        adapted_bodies.push(kernel.body);
    }
}

fn list_calling_kernels<'a>(file: &SourceFile<'a>, function: Function<'a>) -> Vec<Function<'a>> {
    let (mut functions, mut next_index) = (vec![function], 0);
    while let Some(&callee) = functions.get(next_index) {
        if !file.model.is_kernel(callee) {
            for caller in list_uses(file, callee).filter_map(|call| file.model.find_device_function(call)) {
                if !functions.iter().any(|known| known.body == caller.body) {
                    functions.push(caller);
                }
            }
        }
        next_index += 1;
    }
    functions.retain(|function| file.model.is_kernel(*function));
    functions
}

/// Returns the functions that `kernels` call and that read a thread index, or the reason why they cannot be adapted.
fn list_index_readers<'a>(file: &SourceFile<'a>, kernels: &[Function<'a>]) -> Result<Vec<Function<'a>>, String> {
    let mut callees = Vec::new();
    for &kernel in kernels {
        check_launches(file, kernel)?;
        let code = ReachableCode::collect(&file.model, kernel.body.contents());
        let needs_hardware_layout = |token: Token<'a>| {
            token.is_any(&LIBRARY_NAMES)
                || (token.kind() == TokenKind::Literal
                    && contains_any(token.text(), &["%tid", "%ntid", "%warpid", "mma", "matrix."]))
        };
        if let Some(token) = code.find_token(needs_hardware_layout).or(code.undefined_callee) {
            return Err(format!("`{}` may read the hardware thread index", token.display()));
        }
        callees.extend(code.functions);
    }
    let reads_index = |function: &Function<'a>| {
        let code = ReachableCode::collect(&file.model, function.body.contents());
        code.find_token(|token| token.is_any(&["threadIdx", "blockDim"])).is_some()
    };
    callees.retain(reads_index);
    let is_adapted = |call: Token<'a>| kernels.iter().chain(&callees).any(|it| it.body.contents().contains(call));
    match callees.iter().find(|it| !is_file_local(file, **it) || !list_uses(file, **it).all(is_adapted)) {
        Some(callee) => Err(format!("`{}` reads `threadIdx` and may have other callers", callee.name().display())),
        None => Ok(callees),
    }
}

fn is_file_local<'a>(file: &SourceFile<'a>, function: Function<'a>) -> bool {
    let declarations = file.model.find_declarations(function.name());
    file.context.language != Language::Header && declarations.iter().all(|it| std::ptr::eq(it.name.source, file.source))
}

fn check_launches<'a>(file: &SourceFile<'a>, kernel: Function<'a>) -> Result<(), String> {
    let name = kernel.name();
    let launches: Vec<Launch<'a>> = file.list_launches(kernel).collect();
    let is_editable = |launch: &Launch<'a>| {
        let open = launch.close.last.next();
        let is_empty_macro_call = file.options.launch_syntax == LaunchSyntax::Ggl && open.contents().is_empty();
        can_rewrite(file, open)
            && open.is("(")
            && !is_empty_macro_call
            && launch.configuration().get(1).is_some_and(|size| !size.first.is("{"))
    };
    let is_known_use = |token: Token<'a>| {
        launches.iter().any(|launch| launch.kernel().contains(token))
            || token.parent().prev().is_any(&["cudaFuncSetAttribute", "cudaFuncSetCacheConfig"])
    };
    let definition_count = file.model.find_declarations(name).iter().filter_map(|it| it.function()).count();
    let has_c_linkage = kernel.head.iter().any(|it| it.is("extern")) || kernel.body.parent().prev().prev().is("extern");
    let is_adaptable = can_rewrite(file, name)
        && is_file_local(file, kernel)
        && definition_count == 1
        && !has_c_linkage
        && !launches.is_empty()
        && launches.iter().all(is_editable)
        && list_uses(file, kernel).all(is_known_use);
    is_adaptable.ok_or(format!("not every launch of `{}` is a `<<<>>>` in this file", name.display()))
}

fn adapt_function<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, function: Function<'a>, code: Code) {
    let name = function.name();
    let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, name.span(), name.display()) else { return };
    change.describe("has warps that wait for each other, so each needs its own wavefront");
    if !file.model.is_kernel(function) {
        change.wrap("", function.body.span(), " HIPIFY_LOGICAL_THREAD_INDEX;");
        return;
    }
    change.wrap("", function.body.span(), format!(" {KERNEL_MACRO};"));
    for declared in file.active_occurrences(name.text()).filter(|it| Declaration::at(*it).is_some()) {
        prepend_argument(change, declared.find_argument_list(), "hipify::WideBlock");
        let bounds = declared.statement_start().to(declared).top_level_tokens().find(|it| it.is("__launch_bounds__"));
        if let Some(&limit) = bounds.and_then(Call::at).as_ref().and_then(|call| call.arguments.first()) {
            change.wrap("hipify::widen_launch_bound(", limit.span(), ")");
        }
    }
    for launch in file.list_launches(function) {
        change.wrap("hipify::widen_block(", launch.configuration()[1].span(), ")");
        prepend_argument(change, launch.close.last.next(), "hipify::WideBlock()");
    }
    for launch in file.list_launches(function) {
        let thread_count =
            get_block_size(&file.model, launch).map_or(0, |it| it.into_iter().fold(1, i64::saturating_mul));
        if thread_count > MAX_BLOCK_SIZE {
            let message = format!(
                "the warps of `{}` wait for each other, which limits a block to {MAX_BLOCK_SIZE} threads on a 64-lane \
                 GPU; this launch has {thread_count} and aborts there",
                name.display()
            );
            let finding = changes.report(code, launch.kernel().span(), name.display(), message);
            finding.severity = Severity::Error;
            finding.set_next_step(format!("launch at most {MAX_BLOCK_SIZE} threads a block"));
        }
    }
}

fn prepend_argument<'a>(change: &mut SourceChange<'a>, open: Token<'a>, text: &str) {
    let contents = open.contents();
    match contents.single() {
        _ if contents.is_empty() => change.wrap("", open.span(), text.to_owned()),
        Some(token) if token.is("void") => change.replace(token.span(), text.to_owned()),
        _ => change.wrap(format!("{text}, "), contents.span(), ""),
    };
}
