//! The rules, one file each, and the passes that run them. A rule reads a [`SourceFile`] and records
//! [`SourceChange`]s. It sees the changes of other rules only if it is a [`DependentRule`].

mod change_set;
mod check;
mod file;
mod progress;
mod translate;

pub use change_set::{MAX_EDITS, MAX_FINDINGS};
pub use check::runtime_string::{find_compiled_strings, find_library_counterpart};
pub use file::{RenameTest, SourceFile};
pub use translate::guard::{ARCH_LEVELS, USUAL_LEVEL};

use self::change_set::ChangeSet;
use self::translate::dialect;
use crate::edit::{Rule, SourceChange};

type IndependentRule = for<'a> fn(&SourceFile<'a>, &mut ChangeSet<'a>);
/// Also takes the changes of the earlier passes.
type DependentRule = for<'a> fn(&SourceFile<'a>, &[SourceChange<'a>], &mut ChangeSet<'a>);

/// The first pass.
const TRANSLATION_RULES: &[(Rule, IndependentRule)] = &[
    (Rule::ApiName, translate::rename::run),
    (Rule::ApiName, translate::symbol_copy::run),
    (Rule::Include, translate::include::run),
    (Rule::TokenPaste, translate::token_paste::run),
    (Rule::Dialect, translate::field::run),
    (Rule::Dialect, translate::device_pointer::run),
    (Rule::Dialect, translate::collision::run),
    (Rule::Launch, translate::launch::run),
    (Rule::Launch, translate::launch_macro::run),
    (Rule::LaunchBounds, translate::launch_bounds::run),
    (Rule::VectorOperator, translate::vector_operator::run),
    (Rule::UserOverload, translate::user_overload::run),
    (Rule::Dialect, translate::leaked_macro::run),
    (Rule::Dialect, dialect::alignas_order::run),
    (Rule::Dialect, translate::host_math::run),
    (Rule::Dialect, dialect::register_keyword::run),
    (Rule::Dialect, translate::vector_initializer::run),
    (Rule::Dialect, translate::coordinates::run),
    (Rule::Dialect, dialect::execution_space::run),
    (Rule::Dialect, translate::object_handle::run),
    (Rule::Dialect, dialect::std_function::run),
    (Rule::Dialect, dialect::checked_access::run),
    (Rule::Dialect, dialect::copy_constructor::run),
    (Rule::Dialect, dialect::deduction_guide::run),
    (Rule::Dialect, dialect::dependent_base::run),
    (Rule::Dialect, dialect::host_call::run),
    (Rule::Dialect, dialect::narrowing::run),
    (Rule::Dialect, dialect::shared_constructor::run),
    (Rule::Dialect, dialect::static_redeclaration::run),
    (Rule::Dialect, dialect::template_keyword::run),
    (Rule::Dialect, dialect::undeclared_kernel::run),
    (Rule::Dialect, translate::char_component::run),
    (Rule::Dialect, translate::fragment::run),
    (Rule::Dialect, translate::functor::run),
    (Rule::Dialect, translate::raw_half::run),
    (Rule::Dialect, translate::linker_pragma::run),
    (Rule::Dialect, translate::device_clock::run),
    (Rule::Dialect, translate::managed_atomic::run),
    (Rule::Dialect, progress::run),
    (Rule::Ptx, translate::ptx::run),
    (Rule::Dialect, translate::dynamic_parallelism::run),
];

/// One pass each: `guard` avoids the branches that have errors, `dead_code` marks those that AMD builds skip, and
/// `preamble` adds the required includes.
const DEPENDENT_RULES: &[(Rule, DependentRule)] = &[
    (Rule::Guard, translate::guard::run),
    (Rule::Check, check::dead_code::run),
    (Rule::Preamble, translate::preamble::run),
];

/// The last pass. Its checks edit only what `--fix` names.
const FINAL_RULES: &[(Rule, IndependentRule)] = &[
    (Rule::FileRename, translate::file_rename::run),
    (Rule::Check, check::compute_capability::run),
    (Rule::Check, check::double_byte_backslash::run),
    (Rule::Check, check::enum_value::run),
    (Rule::Check, check::last_error::run),
    (Rule::Check, check::managed_variable::run),
    (Rule::Check, check::vector_alignment::run),
    (Rule::Check, check::runtime_string::run),
    (Rule::Check, check::shared_bytes::run),
    (Rule::Check, check::shared_memory::run),
    (Rule::Check, check::texture::run),
    (Rule::Check, check::texture_filter::run),
    (Rule::Check, check::grid_size::run),
    (Rule::Check, check::radix_sort::run),
    (Rule::Check, check::remaining_caveat::run),
];

/// Runs every pass. Returns `None` if the file exceeds [`MAX_EDITS`] or [`MAX_FINDINGS`].
pub fn run_passes<'a>(file: &SourceFile<'a>) -> Option<Vec<SourceChange<'a>>> {
    let mut changes = ChangeSet::default();
    TRANSLATION_RULES.iter().for_each(|&(rule, run)| run(file, changes.for_rule(rule)));
    for &(rule, run) in DEPENDENT_RULES {
        let mut new_changes = ChangeSet::default();
        run(file, changes.as_slice(), new_changes.for_rule(rule));
        changes.append(new_changes);
    }
    FINAL_RULES.iter().for_each(|&(rule, run)| run(file, changes.for_rule(rule)));
    changes.into_vec()
}
