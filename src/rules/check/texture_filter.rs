//! Reports linear filtering of a float texture, which gfx90a refuses and the support headers do in software.

use crate::findings::{Code, Severity};
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::Token;

const LINEAR_MODES: [&str; 4] =
    ["cudaFilterModeLinear", "hipFilterModeLinear", "CU_TR_FILTER_MODE_LINEAR", "HIP_TR_FILTER_MODE_LINEAR"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let archs = &file.options.target.archs;
    if !archs.is_empty() && !archs.iter().any(|arch| arch.starts_with("gfx90a")) {
        return;
    }
    // A texture that is read as normalized values has integer elements.
    let has_integer_elements = |mode: Token<'a>| {
        mode.parent().contents().iter().any(|token| token.text().ends_with(b"ReadModeNormalizedFloat"))
    };
    let modes = LINEAR_MODES.iter().flat_map(|name| file.active_occurrences(name));
    for mode in modes.filter(|mode| mode.prev().is("=") && !has_integer_elements(*mode)) {
        let name = mode.display();
        if !file.options.no_support && name == LINEAR_MODES[0] {
            let message = format!("`{name}`: gfx90a (MI200) filters a float texture in software, which is slower");
            changes.report(Code::BehaviourEmulated, mode.span(), name, message);
            continue;
        }
        let message = format!("`{name}`: gfx90a (MI200) refuses to create a float texture that filters linearly");
        let finding = changes.report(Code::BehaviourDiffers, mode.span(), name, message);
        finding.set_next_step("interpolate between point samples in the kernel, or name other GPUs with `--arch`");
        if archs.is_empty() {
            finding.severity = Severity::Note;
        }
    }
}
