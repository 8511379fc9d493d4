//! Notes, once a file, that `__managed__` variables may stay in host memory.

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};

const QUALIFIER: &str = "__managed__";

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let mut api_uses = file.active_occurrences(QUALIFIER).filter(|qualifier| file.means_cuda(*qualifier));
    if let Some(first) = api_uses.find(|qualifier| !qualifier.prev().is_any(&["define", "undef", "ifdef", "ifndef"])) {
        let message = format!("`{QUALIFIER}` variables move to an AMD GPU on demand only with HMM and XNACK");
        changes.report(Code::ManagedVariable, first.span(), QUALIFIER, message);
    }
}
