//! `check --fix`: the named fixes in place, and no translation.

use crate::cli::common::select_fixable_codes;
use crate::cli::{Status, console};
use crate::config::NamedCode;
use crate::engine;
use crate::options::Options;
use crate::output::InPlace;
use crate::project::{Error, Project, ProjectFile, Role, Selection, Translation};
use crate::report::summary::format_count;

pub fn run(fixes: &[NamedCode], selection: &Selection, options: &Options) -> Result<Status, Error> {
    let fixes = select_fixable_codes(fixes)?;
    if console::is_standard_input(&selection.paths) {
        return Err(Error::new(console::STANDARD_INPUT, "--fix needs a file"));
    }
    let options = Options { fixes, only_fixes: true, ..options.clone() };
    let mut project = Project::open(selection, &options)?;
    // The check that follows names the paths that cannot be listed.
    project.errors.clear();
    let in_place = InPlace::new(&project);
    let (mut fixed, mut backups) = (0, 0);
    let status = console::for_each_file(
        &project,
        |file, translation| is_fixed(file, &translation).then(|| in_place.write(file, &translation)).transpose(),
        |_, backed_up| {
            fixed += usize::from(backed_up.is_some());
            backups += usize::from(backed_up == Some(true));
            Ok(())
        },
    );
    console::print_stderr(match backups {
        0 => format!("Fixed {}.\n", format_count(fixed, "file")),
        _ => format!(
            "Fixed {}, and kept {} as NAME.prehip.\n",
            format_count(fixed, "file"),
            format_count(backups, "original")
        ),
    });
    Ok(status)
}

/// A file whose only change is its encoding stays as it is.
fn is_fixed(file: &ProjectFile, translation: &Translation) -> bool {
    let differs = |text: &Vec<u8>| engine::decode(&translation.input).is_ok_and(|input| *input != **text);
    matches!(file.role, Role::Source(_)) && translation.outcome.text.as_ref().is_some_and(differs)
}
