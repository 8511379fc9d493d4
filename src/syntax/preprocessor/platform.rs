//! Which platform compiles each `#if` branch.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::syntax::{Branch, MacroValue, Platform, Source, Token, dialect};

/// Whether `name` is a project's macro for its HIP back end, such as `USE_ROCM`.
pub fn is_hip_switch(name: &[u8]) -> bool {
    let parts = || name.split(|byte| *byte == b'_');
    let turns_on = |part: &[u8]| {
        matches!(
            part,
            b"BUILD" | b"BUILDING" | b"FOR" | b"USE" | b"WITH" | b"ENABLE" | b"ENABLED" | b"HAVE" | b"HAS" | b"BACKEND"
        )
    };
    let last = parts().rfind(|part| !part.is_empty() && !turns_on(part));
    last.is_some_and(|part| dialect::platform::SWITCH_PARTS.contains(part)) && parts().any(turns_on)
}

fn get_value_on_amd(name: &[u8]) -> MacroValue {
    if dialect::platform::AMD.contains(name) || is_hip_switch(name) {
        MacroValue::Value(1)
    } else if dialect::platform::HIP_ON_NVIDIA.contains(name)
        || dialect::platform::CUDA_COMPILER.contains(name)
        || name == dialect::platform::CUDA_DEVICE.as_bytes()
    {
        MacroValue::Undefined
    } else {
        MacroValue::Unknown
    }
}

fn selects_amd(name: &[u8]) -> bool {
    dialect::platform::AMD.contains(name) || dialect::platform::AMD_DEVICE.contains(name) || is_hip_switch(name)
}

fn get_value_on_cuda(name: &[u8]) -> MacroValue {
    if selects_amd(name) { MacroValue::Undefined } else { MacroValue::Unknown }
}

/// Returns the platform of each branch of `chain`, ignoring the enclosing branches.
fn get_platforms(chain: Branch<'_>) -> Vec<(u32, Platform)> {
    let outcomes = chain.evaluate_chain(&get_value_on_amd).into_iter().zip(chain.evaluate_chain(&get_value_on_cuda));
    let platform = |outcome: (Option<bool>, Option<bool>)| match outcome {
        (Some(false), _) => Platform::Cuda,
        (_, Some(false)) => Platform::Hip,
        _ => Platform::Both,
    };
    chain.chain().map(|branch| branch.index).zip(outcomes.map(platform)).collect()
}

/// Whether `branch` itself has a line such as `#define cudaMalloc hipMalloc`.
pub fn defines_cuda_names(branch: Branch<'_>) -> bool {
    let mut lines = branch.body().iter().take_while(|token| token.branch() == Some(branch));
    lines.any(|name| name.is_macro_name() && name.text().starts_with(b"cuda") && name.next().text().starts_with(b"hip"))
}

pub(in crate::syntax) fn assign_platforms(source: &mut Source) {
    let chains = || source.branches().filter(|branch| branch.starts_chain() && !branch.is_unconditional());
    let names_hip = |name: &[u8]| selects_amd(name) || dialect::platform::HIP_ON_NVIDIA.contains(name);
    let mut ported: Vec<(u32, Platform)> =
        chains().filter(|chain| chain.tests_macro(names_hip)).flat_map(get_platforms).collect();

    // If `#ifdef __HIPCC__` has no other branch, a separate `#ifdef __CUDACC__` is its counterpart.
    let stands_alone = |&(index, platform): &(u32, Platform)| {
        let branch = Branch { source, index };
        platform == Platform::Hip && branch.chain().nth(1).is_none() && branch.tests_macro(|name| name == b"__HIPCC__")
    };
    if ported.iter().any(stands_alone) {
        // Shared code may well call a macro that only this branch defines.
        let is_only_definition = |name: Token<'_>| {
            let is_definition = |token: &Token<'_>| token.prev().is("define");
            is_definition(&name)
                && name.next().is("(")
                && source.occurrences(name.text()).filter(is_definition).count() == 1
        };
        let is_counterpart = |chain: &Branch<'_>| {
            chain.tests_macro(|name| dialect::platform::CUDA_COMPILER.contains(name))
                && !chain.tests_macro(names_hip)
                && !chain.body().iter().any(is_only_definition)
        };
        ported.extend(chains().filter(is_counterpart).flat_map(get_platforms));
    }

    // `#ifdef USE_CUDA` is the counterpart of a separate `#ifdef USE_HIP` that defines CUDA's names.
    let alias_switches: FxHashSet<Vec<u8>> = (ported.iter().map(|&(index, _)| Branch { source, index }))
        .filter(|branch| branch.chain().nth(1).is_none() && defines_cuda_names(*branch))
        .map(|branch| branch.directive().operands().text().replace("HIP", "CUDA").replace("ROCM", "CUDA"))
        .collect();
    let is_cuda_switch = |it: &Branch<'_>| alias_switches.contains(it.directive().operands().text());
    let counterparts = chains().filter(|chain| is_cuda_switch(chain) && !chain.directive().keyword().is("ifndef"));
    ported
        .extend(counterparts.filter(|chain| !chain.tests_macro(names_hip)).map(|chain| (chain.index, Platform::Cuda)));
    source.token_index.has_platform_branches = !ported.is_empty();
    for (index, platform) in ported {
        let branch = &mut source.branches[index as usize];
        (branch.platform, branch.tests_for_hip) = (platform, true);
    }
    for index in 1..source.branches.len() {
        let outer = source.branches[source.branches[index].parent as usize].platform;
        if outer == Platform::Cuda || source.branches[index].platform == Platform::Both {
            source.branches[index].platform = outer;
        }
    }
}
