//! HIP's headers define a few macros with plain names, such as `MASK1`, that CUDA code is free to use.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::dialect::keywords::LEAKED_MACROS;
use crate::syntax::{Declaration, Token};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    // The header undefines them, so only the file that introduces a name may include it.
    let first_uses = LEAKED_MACROS.all.iter().filter_map(|name| file.active_occurrences(name).next());
    let introduces = |name: &Token<'a>| {
        name.prev().is_any(&["define", "{"])
            || name.next().is("=")
            || name.is_in_class_body()
            || Declaration::at(*name).is_some()
    };
    for name in first_uses.filter(|name| file.context.gpu_compiled && file.means_cuda(*name)).filter(introduces) {
        changes.add_with_support(file, "leaked_macros", name.span(), name.display());
    }
}
