//! Notes, once a file, each HIP name whose behaviour differs from that of the CUDA name that it replaces.
//!
//! Translation reports the caveat as a warning. In HIP code it is a note, since that may never have been CUDA.

use crate::findings::{Code, Severity};
use crate::rules::{ChangeSet, SourceFile};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.written_for_hip {
        return;
    }
    let mappings = &file.options.mappings;
    for (hip_name, key) in mappings.list_caveat_targets() {
        if let Some(name) = file.active_occurrences(hip_name).next()
            && let Some(mapping) = mappings.find_name(key.as_bytes())
            && let Some(caveat) = mapping.entry.caveat
        {
            let code = mapping.entry.finding.and_then(Code::named).unwrap_or(Code::BehaviourDiffers);
            let message = format!("`{hip_name}` differs from `{key}`: {caveat}");
            changes.report(code, name.span(), hip_name, message).severity = Severity::Note;
        }
    }
}
