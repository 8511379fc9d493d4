//! Makes tests of CUDA's compiler, version and architecture macros take the right branch under HIP.

use rustc_hash::FxHashMap;

use super::rename;
use crate::edit::{Detail, Rule, SourceChange};
use crate::findings::{Code, Severity};
use crate::mappings::NameKind;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{ApiUse, Property};
use crate::syntax::dialect::platform::{AMD, CUDA_COMPILER, CUDA_DEVICE, NEVER_ON_AMD};
use crate::syntax::{Branch, Directive, DirectiveKind, MacroValue, Token};
use crate::text::Span;

/// The value of `HIPIFY_CUDA_ARCH` in `support/compiler/arch.h`.
pub const USUAL_LEVEL: i64 = 800;
/// The levels in order of preference. Later ones are tried if the usual one leads to a branch that cannot work.
pub const ARCH_LEVELS: [i64; 11] = [USUAL_LEVEL, 750, 700, 600, 500, 350, 300, 200, 890, 900, 1000];
/// The values in `support/compiler/toolkit_version.h`.
const VERSIONS: [(&str, i64); 4] =
    [("CUDART_VERSION", 12060), ("CUDA_VERSION", 12060), ("__CUDACC_VER_MAJOR__", 12), ("__CUDACC_VER_MINOR__", 6)];

pub fn run<'a>(file: &SourceFile<'a>, earlier_changes: &[SourceChange<'a>], changes: &mut ChangeSet<'a>) {
    let findings = earlier_changes.iter().filter_map(|change| change.finding.as_deref());
    let mut errors: Vec<usize> = findings.filter(|it| it.severity == Severity::Error).map(|it| it.span.start).collect();
    // A translated PTX barrier can deadlock, so a fallback branch is preferable to it too.
    let ptx_findings = earlier_changes.iter().filter(|it| it.rule == Rule::Ptx).filter_map(|it| it.finding.as_deref());
    errors.extend(ptx_findings.filter(|it| it.code == Code::WarpSpin).map(|it| it.span.start));
    errors.sort_unstable();
    let stops = list_stop_offsets(file);
    let get_alias_name =
        |property: &'a Property| if let Property::ArchAlias(name) = property { Some(&name[..]) } else { None };
    let alias_names: Vec<&[u8]> = file.context.iter().filter_map(get_alias_name).collect();

    // Inner chains first, so that errors in the branches that they skip do not count against an outer one.
    let mut levels: FxHashMap<Span, i64> = FxHashMap::default();
    let chains: Vec<Branch<'a>> =
        file.source.branches().filter(|branch| branch.starts_chain() && !branch.tests_for_hip()).collect();
    for &chain in chains.iter().rev().filter(|chain| chain.directive().hash.is_active()) {
        let list_operands = || chain.chain().flat_map(|branch| branch.directive().operands().iter());
        let aliases: Vec<Token<'a>> = list_operands()
            .filter(|token| alias_names.contains(&token.text()) && is_arch_alias(file, *token))
            .collect();
        let compares_arch = !aliases.is_empty() || list_operands().any(is_arch_value);
        let evaluate = |level: Option<i64>| {
            let expand =
                |name: &[u8]| aliases.iter().any(|alias| alias.text() == name).then_some(CUDA_DEVICE.as_bytes());
            chain.evaluate_chain(&|name| get_value_under_hip(expand(name).unwrap_or(name), level))
        };
        let level = if compares_arch && file.means_cuda(chain.directive().hash) {
            choose_level(changes, chain, &evaluate, &errors, &stops)
        } else {
            USUAL_LEVEL
        };
        if level != USUAL_LEVEL {
            levels.insert(chain.directive().hash.span(), level);
            for alias in &aliases {
                if let Some(change) = changes.add_with_support(file, "arch", alias.span(), alias.display()) {
                    change.replace(alias.span(), format!("HIPIFY_CUDA_ARCH_AS({level})"));
                }
            }
        }
        let is_decidable = |name: &[u8]| !matches!(get_value_under_hip(name, None), MacroValue::Unknown);
        if compares_arch
            || chain.tests_macro(is_decidable)
            || chain.chain().any(|it| it.directive().operands().text() == b"0")
        {
            let outcomes = evaluate(compares_arch.then_some(level));
            for (branch, _) in chain.chain().zip(outcomes).filter(|(_, taken)| *taken == Some(false)) {
                let body = branch.body().span();
                errors.drain(find_range(&errors, body));
                changes.add(body, "").detail = Detail::DeadBranch;
            }
        }
    }

    for api_use in file.api_uses.iter().filter(|api_use| api_use.mapping.kind == NameKind::Macro) {
        let token = api_use.tokens.first;
        let tested_in = token.branch().filter(|_| token.directive().is_some_and(Directive::is_condition));
        if tested_in.is_some_and(|branch| branch.tests_for_hip() || has_only_nvcc_pragmas(branch))
            || !file.means_cuda(token)
        {
            continue;
        }
        if is_arch_value(token) {
            let chain = tested_in.and_then(|branch| branch.chain().next());
            let level = chain.and_then(|chain| levels.get(&chain.directive().hash.span()).copied());
            replace_arch(file, changes, api_use, chain, level);
        } else if token.is(CUDA_DEVICE) && tested_in.is_some_and(selects_only_qualifiers) {
            changes.add(token.span(), CUDA_DEVICE).rename(token.span(), "__HIPCC__");
        } else {
            rename::translate_use(file, changes, api_use);
        }
    }
}

/// A lone branch with nothing but pragmas such as `nv_diag_suppress`, which other compilers warn about.
fn has_only_nvcc_pragmas(branch: Branch<'_>) -> bool {
    let is_nvcc_pragma = |directive: Directive<'_>| {
        let name = directive.operands().first;
        directive.keyword().is("pragma")
            && (name.text().starts_with(b"nv_")
                || name.text().starts_with(b"diag_")
                || name.is_any(&["push", "pop", "hd_warning_disable"]))
    };
    let fits = |token: Token<'_>| {
        token.directive().is_some_and(|directive| {
            is_nvcc_pragma(directive) || directive.is_condition() || directive.kind == DirectiveKind::Endif
        })
    };
    branch.directive().hash.source.mentions("pragma")
        && branch.chain().nth(1).is_none()
        && !branch.body().is_empty()
        && branch.body().iter().all(fits)
}

/// Whether the chain of `branch` only defines macros for `__host__ __device__`. clang needs those in the host pass too.
fn selects_only_qualifiers(branch: Branch<'_>) -> bool {
    let list_tokens = || branch.chain().flat_map(|branch| branch.body().iter());
    let is_qualifier =
        |token: Token<'_>| token.is_specifier() && !token.is_any(&["const", "__constant__", "__shared__"]);
    let has_both_spaces =
        |branch: Branch<'_>| ["__host__", "__device__"].iter().all(|space| branch.body().iter().any(|it| it.is(space)));
    list_tokens().all(|token| {
        token
            .directive()
            .is_some_and(|it| it.macro_name().exists() && (!it.macro_body().contains(token) || is_qualifier(token)))
    }) && branch.chain().any(has_both_spaces)
}

/// A use of `__CUDA_ARCH__` for its number, not just for whether this is the device pass.
fn is_arch_value(token: Token<'_>) -> bool {
    token.is(CUDA_DEVICE) && !is_definition_test(token)
}

/// Whether the macro `token` is used for its value, which is `__CUDA_ARCH__`, or zero in the host pass.
fn is_arch_alias<'a>(file: &SourceFile<'a>, token: Token<'a>) -> bool {
    let is_arch_or_zero = |tokens: &Vec<Token<'a>>| tokens.iter().all(|it| it.is_any(&["(", ")", "0", CUDA_DEVICE]));
    !is_definition_test(token) && file.model.expand(token.to(token)).is_certainly(is_arch_or_zero)
}

fn is_definition_test(name: Token<'_>) -> bool {
    let is_test =
        |word: Token<'_>| word.is_any(&["defined", "ifdef", "ifndef", "elifdef", "elifndef", "undef", "define"]);
    is_test(name.prev()) || (name.prev().is("(") && is_test(name.prev().prev()))
}

/// The macros as translated code sees them; with a level, in the device pass.
pub fn get_value_under_hip(name: &[u8], level: Option<i64>) -> MacroValue {
    match level {
        _ if NEVER_ON_AMD.contains(name) => MacroValue::Undefined,
        Some(level) if name == CUDA_DEVICE.as_bytes() => MacroValue::Value(level),
        Some(_) if CUDA_COMPILER.contains(name) || AMD.contains(name) => MacroValue::Value(1),
        _ => VERSIONS
            .iter()
            .find(|(known, _)| known.as_bytes() == name)
            .map_or(MacroValue::Unknown, |(_, value)| MacroValue::Value(*value)),
    }
}

fn find_range(offsets: &[usize], span: Span) -> std::ops::Range<usize> {
    offsets.partition_point(|&offset| offset < span.start)..offsets.partition_point(|&offset| offset < span.end)
}

/// Returns the sorted offsets of the tokens that stop the build or the kernel.
fn list_stop_offsets(file: &SourceFile<'_>) -> Vec<usize> {
    let is_stop = |token: &Token<'_>| match token.text() {
        b"assert" | b"static_assert" => token.next().next().is_any(&["0", "false"]),
        b"error" => token.prev().is("#"),
        _ => true,
    };
    let names = ["assert", "static_assert", "error", "__trap", "NO_DEVICE_CODE"];
    let mut offsets: Vec<usize> =
        names.iter().flat_map(|name| file.source.occurrences(name)).filter(is_stop).map(|it| it.span().start).collect();
    offsets.sort_unstable();
    offsets
}

/// A branch that stops, or that only marks variables as unused, is no fallback.
fn is_rejection(branch: Branch<'_>, stops: &[usize]) -> bool {
    let marks_unused = |token: Token<'_>| {
        !token.in_directive() && (token.statement_start().next().is("void") || token.parent().next().is("void"))
    };
    !find_range(stops, branch.body().span()).is_empty() || branch.body().iter().all(marks_unused)
}

/// The compute capability at which this `#if` takes a branch that works on AMD.
fn choose_level(
    changes: &mut ChangeSet<'_>,
    chain: Branch<'_>,
    evaluate: &dyn Fn(Option<i64>) -> Vec<Option<bool>>,
    errors: &[usize],
    stops: &[usize],
) -> i64 {
    let taken = |level: i64| -> Vec<Branch<'_>> {
        chain
            .chain()
            .zip(evaluate(Some(level)))
            .filter(|(_, taken)| *taken != Some(false))
            .map(|(branch, _)| branch)
            .collect()
    };
    let is_portable = |branch: &Branch<'_>| find_range(errors, branch.body().span()).is_empty();
    let works = |level: i64| {
        let branches = taken(level);
        !branches.is_empty() && branches.iter().all(|branch| is_portable(branch) && !is_rejection(*branch, stops))
    };
    let usual = taken(USUAL_LEVEL);
    // Nothing taken, or only a refusal: the code is for newer GPUs, or else it is a stand-in for older ones.
    let is_skipped = usual.iter().all(|branch| is_rejection(*branch, stops) && is_portable(branch));
    if works(USUAL_LEVEL) || (!is_skipped && usual.iter().all(is_portable)) {
        return USUAL_LEVEL;
    }
    let other = ARCH_LEVELS[1..].iter().copied().find(|&level| (level > USUAL_LEVEL || !is_skipped) && works(level));

    let (condition, subject) = (chain.directive().operands().span(), CUDA_DEVICE);
    let in_function = chain.directive().hash.functions().next().is_some();
    match other {
        Some(level) if !is_skipped => {
            let message = format!(
                "this test of `{subject}` takes the branch for {level}, since the one for {USUAL_LEVEL} cannot work on AMD"
            );
            changes.report(Code::FallbackBranch, condition, subject, message);
        }
        None if is_skipped && in_function && !taken(i64::from(u16::MAX)).iter().all(is_portable) => {
            let message = format!("the code under this test of `{subject}` cannot work on AMD and is left out");
            changes.report(Code::SkippedBranch, condition, subject, message);
        }
        _ => {}
    }
    other.unwrap_or(USUAL_LEVEL)
}

/// `chain` is the `#if` that tests the value, and `level` its level if that is not the usual one.
fn replace_arch<'a>(
    file: &SourceFile<'a>,
    changes: &mut ChangeSet<'a>,
    api_use: &ApiUse<'a>,
    chain: Option<Branch<'a>>,
    level: Option<i64>,
) {
    let Some(change) = changes.add_with_support(file, "arch", api_use.tokens.span(), CUDA_DEVICE) else { return };
    let name = level.map_or("HIPIFY_CUDA_ARCH".to_owned(), |level| format!("HIPIFY_CUDA_ARCH_AS({level})"));
    change.describe(format!("is undefined in HIP; it becomes `{name}`")).replace(api_use.tokens.span(), name);
    if file.options.gathers_usage {
        let evaluate =
            |level: i64| chain.map(|chain| chain.evaluate_chain(&|name| get_value_under_hip(name, Some(level))));
        let level = level.unwrap_or(USUAL_LEVEL);
        let outcomes = evaluate(level).filter(|outcomes| outcomes.iter().all(Option::is_some));
        let is_equivalent = |other: &i64| *other == level || (outcomes.is_some() && evaluate(*other) == outcomes);
        change.detail = Detail::ArchLevels(ARCH_LEVELS.into_iter().filter(is_equivalent).collect());
    }
}
