//! Replaces `clock` and `clock64` in device code, since the cycle counter of RDNA 3 wraps after 2^20 cycles.

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ExecutionSpace;
use crate::syntax::Token;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.context.gpu_compiled {
        return;
    }
    let is_device_call = |name: &Token<'a>| {
        name.next().is("(")
            && name.next().next().is(")")
            && !name.is_member()
            && !name.prev().is("::")
            && file.means_cuda(*name)
            && file.model.get_execution_space(*name).is_certainly(|space| *space != ExecutionSpace::Host)
            && file.model.is_undeclared(*name)
    };
    for function in ["clock64", "clock"] {
        for (index, name) in file.active_occurrences(function).filter(is_device_call).enumerate() {
            let Some(change) = changes.add_with_support(file, "clock", name.span(), function) else { continue };
            change.rename(name.span(), format!("hipify::{function}"));
            if index == 0 {
                let message = format!("on RDNA 3, `{function}` is a 100 MHz timer scaled to 2.5 GHz");
                changes.report(Code::BehaviourEmulated, name.span(), function, message);
            }
        }
    }
}
