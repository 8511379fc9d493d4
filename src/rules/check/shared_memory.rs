//! Reports kernels that take more shared memory than an AMD GPU has.

use std::collections::BTreeMap;

use crate::findings::{Code, Severity};
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Call, Declaration, Token, Tokens};

const USUAL_LIMIT: i64 = 64 << 10;
const GFX950_LIMIT: i64 = 160 << 10;

/// The last argument of the call that names one of these is a number of bytes.
const OPT_INS: [&str; 4] = [
    "cudaFuncAttributeMaxDynamicSharedMemorySize",
    "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "hipFuncAttributeMaxDynamicSharedMemorySize",
    "HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let archs = &file.options.target.archs;
    let is_gfx950 = !archs.is_empty() && archs.iter().all(|arch| arch.starts_with("gfx950"));
    let limit = if is_gfx950 { GFX950_LIMIT } else { USUAL_LIMIT };
    check_static(file, changes, limit);
    check_dynamic(file, changes, limit);
}

fn check_static<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, limit: i64) {
    // By function and `#if` branch, since two branches are never compiled together.
    let mut totals: BTreeMap<(usize, usize), i64> = BTreeMap::new();
    let list_uses = |keyword: Token<'a>| match keyword.directive() {
        Some(directive) => file.model.find_expansion_sites(directive.macro_name()).to_vec(),
        None => vec![keyword],
    };
    let mut qualifiers: Vec<Token<'a>> = file.active_occurrences("__shared__").flat_map(list_uses).collect();
    qualifiers.sort_by_key(|qualifier| qualifier.span());
    qualifiers.dedup();
    for qualifier in qualifiers {
        let rest = qualifier.following_siblings().take_while(|token| !token.is(";"));
        for array in rest.filter(|name| name.next().is("[")).filter_map(Declaration::at) {
            let Some(bytes) = file.model.get_variable_size(array).known() else { continue };
            let function = qualifier.functions().last().map_or(qualifier, |function| function.body);
            let branch = qualifier.branch().map_or(0, |branch| branch.directive().hash.span().end);
            let total = totals.entry((function.span().start, branch)).or_default();
            let before = std::mem::replace(total, total.saturating_add(bytes));
            if before <= limit && *total > limit {
                let name = array.name.display();
                let message = format!("`{name}` brings static shared memory to {total} bytes; AMD GPUs have {limit}");
                changes.report(Code::SharedMemoryLimit, array.name.span(), name, message);
            }
        }
    }
}

fn check_dynamic<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, limit: i64) {
    let last_argument = |attribute: Token<'a>| Call::at(attribute.parent().prev())?.arguments.get(2).copied();
    let opted = OPT_INS.iter().flat_map(|attribute| file.active_occurrences(attribute)).filter_map(last_argument);
    let launched = file.launches.iter().filter_map(|launch| launch.configuration().get(2).copied());
    for size in opted.chain(launched) {
        if let Some(bytes) = file.model.get_value(size).known().filter(|bytes| *bytes > limit) {
            report_dynamic(changes, size, bytes, limit);
        }
    }
}

fn report_dynamic(changes: &mut ChangeSet<'_>, size: Tokens<'_>, bytes: i64, limit: i64) {
    let written: String = size.iter().map(Token::display).collect();
    let message = format!("`{written}` asks for {bytes} bytes of dynamic shared memory; AMD GPUs have {limit}");
    changes.report(Code::SharedMemoryLimit, size.span(), written, message).severity = Severity::Warning;
}
