//! Queues the kernel launches of device code, runs the queue after their host launch, and reports the rest.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::findings::{Code, Finding, Severity};
use crate::mappings::{Mapping, NameKind};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{ExecutionSpace, Property, ReachableCode};
use crate::syntax::{Function, Launch, Token, Tokens};

const SUPPORT_HEADER: &str = "device_launch";
const LAUNCH_MACRO: &str = "HIPIFY_DEVICE_LAUNCH";
/// The support header overloads these for device code. The last two are queued, as launches are.
const DEVICE_CALLS: [&str; 13] = [
    "cudaGetLastError",
    "cudaPeekAtLastError",
    "cudaGetErrorString",
    "cudaMalloc",
    "cudaFree",
    "cudaStreamCreateWithFlags",
    "cudaStreamDestroy",
    "cudaStreamWaitEvent",
    "cudaEventCreateWithFlags",
    "cudaEventRecord",
    "cudaEventDestroy",
    "cudaMemcpyAsync",
    "cudaMemsetAsync",
];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.gpu_compiled {
        return;
    }
    let launched_names: LazyCell<FxHashSet<&[u8]>, _> = LazyCell::new(|| {
        file.launches.iter().chain(&file.device_launches).map(|it| it.kernel().last.template_name().text()).collect()
    });
    for &launch in &file.device_launches {
        if changes.is_over_limit() {
            return;
        }
        match find_unsupported_reason(file, launch) {
            Some(reason) => {
                _ = report(changes, launch.kernel(), launch.kernel(), &format!("launched from device code, {reason}"))
            }
            None => queue_launch(file, changes, launch, &launched_names),
        }
    }
    for launch in &file.launches {
        if changes.is_over_limit() {
            return;
        }
        for (site, severity) in list_device_sites(file, launch.kernel()) {
            report(changes, launch.kernel(), site, "launched from device code, in a macro or a `__host__` function")
                .severity = severity;
        }
        if file.context.has(&Property::LaunchesFromDevice) && may_launch(file, launch.kernel().last.template_name()) {
            mark_parent(file, changes, *launch);
        }
    }
    for api_use in file.api_uses.iter().filter(|api_use| is_runtime_function(&api_use.mapping)) {
        if changes.is_over_limit() {
            return;
        }
        let (callee, key) = (api_use.tokens, api_use.mapping.key);
        for (site, severity) in list_device_sites(file, callee) {
            if !DEVICE_CALLS.contains(&key) || file.options.no_support {
                report(changes, callee, site, "called from device code, which HIP cannot do").severity = severity;
            } else if let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, callee.span(), key) {
                change.describe("is called from device code");
            }
        }
    }
}

fn report<'a, 'c>(
    changes: &'c mut ChangeSet<'a>,
    callee: Tokens<'a>,
    site: Tokens<'a>,
    predicate: &str,
) -> &'c mut Finding {
    let name = String::from_utf8_lossy(callee.text());
    let message = format!("`{name}` is {predicate}");
    changes.report(Code::DynamicParallelism, site.span(), name, message)
}

/// The queue takes the address of the kernel, and one value for each parameter.
fn find_unsupported_reason<'a>(file: &SourceFile<'a>, launch: Launch<'a>) -> Option<&'static str> {
    let name = launch.kernel().last.template_name();
    let declarations = file.model.find_declarations(name);
    let has_default = |open: Token<'a>| open.contents().top_level_tokens().any(|token| token.is("="));
    if file.options.no_support || !file.means_cuda(name) {
        Some("which HIP cannot do")
    } else if declarations.is_empty() || declarations.iter().filter_map(|it| it.function()).count() > 1 {
        Some("and is not known to name one kernel")
    } else if name == launch.kernel().last && declarations.iter().any(|it| it.name.statement_start().is("template")) {
        Some("without its template arguments")
    } else if declarations.iter().any(|it| has_default(it.name.next())) {
        Some("and has default arguments")
    } else {
        None
    }
}

fn queue_launch<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    launch: Launch<'a>,
    launched_names: &FxHashSet<&[u8]>,
) {
    let (kernel, name) = (launch.kernel(), launch.kernel().last.template_name().display());
    let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, kernel.span(), name.clone()) else { return };
    change.wrap(format!("{LAUNCH_MACRO}("), kernel.span(), ")").describe("is launched from device code");
    change.replace(launch.open.span(), "(").replace(launch.close.span(), ")");
    let message = format!("`{name}` is queued, and runs after its parent while the host waits");
    changes.report(Code::BehaviourEmulated, kernel.span(), name, message);
    if let Some(parent) = kernel.first.functions().last().filter(|it| has_unseen_launches(file, *it, launched_names)) {
        let name = parent.name().to(parent.name());
        report(changes, name, kernel, "a parent that aborts unless a `<<<>>>` that sees its definition launches it");
    }
}

/// Whether `function` is a kernel of a source file that this file does not launch, or whose address is taken.
fn has_unseen_launches<'a>(file: &SourceFile<'a>, function: Function<'a>, launched_names: &FxHashSet<&[u8]>) -> bool {
    let name = function.name();
    let is_argument = |it: Token<'a>| it.parent().prev().text().starts_with(b"cudaLaunch");
    file.model.is_kernel(function)
        && (file.active_occurrences(name.text()).any(is_argument)
            || (!file.model.has_includers() && !launched_names.contains(name.text())))
}

/// A kernel whose definition is not visible may launch others too.
fn may_launch<'a>(file: &SourceFile<'a>, kernel: Token<'a>) -> bool {
    let code = ReachableCode::collect(&file.model, kernel.to(kernel));
    code.undefined_callee.is_some()
        || code.ranges.iter().any(|range| range.contains_launch())
        || code.find_token(|token| token.is_any(&DEVICE_CALLS[11..]) || token.is(LAUNCH_MACRO)).is_some()
}

fn mark_parent<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, launch: Launch<'a>) {
    let is_unmarked = |grid: &&Tokens<'a>| !grid.first.next().next().is("ParentGrid") && file.means_cuda(grid.first);
    if let Some(grid) = launch.configuration().first().filter(is_unmarked).filter(|_| !file.options.no_support)
        && let Some(change) =
            changes.add_with_support(file, SUPPORT_HEADER, grid.span(), launch.kernel().last.display())
    {
        change.wrap("hipify::ParentGrid(", grid.span(), ")").describe("may launch other kernels");
    }
}

fn is_runtime_function(mapping: &Mapping<'_>) -> bool {
    mapping.kind == NameKind::Function && mapping.key.starts_with("cuda") && mapping.entry.hip.is_some()
}

/// Returns where `callee` is in device code. A macro body runs wherever the macro is expanded.
fn list_device_sites<'a>(file: &SourceFile<'a>, callee: Tokens<'a>) -> impl Iterator<Item = (Tokens<'a>, Severity)> {
    let sites: Vec<Tokens<'a>> = match callee.first.directive() {
        Some(directive) => {
            file.model.find_expansion_sites(directive.macro_name()).iter().map(|it| it.to(*it)).collect()
        }
        None => vec![callee],
    };
    sites.into_iter().filter_map(|site| Some((site, find_severity(file, site.first)?)))
}

/// Returns `None` in host code. A `__host__ __device__` function fails to compile only once a kernel calls it, and an
/// `#if` inside it usually limits the call to the host.
fn find_severity<'a>(file: &SourceFile<'a>, location: Token<'a>) -> Option<Severity> {
    let function = file.model.find_device_function(location)?;
    let is_guarded = location.branch().is_some_and(|branch| branch.directive().hash > function.body);
    match file.model.get_declared_space(function)? {
        ExecutionSpace::Device => Some(Severity::Error),
        _ => (!is_guarded).then_some(Severity::Warning),
    }
}
