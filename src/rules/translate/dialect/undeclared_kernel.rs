//! nvcc looks up the kernel of a launch in a template only when it instantiates the template. clang needs the name
//! at once, so a kernel that nothing declares gets an overload that no call can select.

use rustc_hash::FxHashSet;

use crate::rules::{ChangeSet, SourceFile};
use crate::text::{Span, find_line, get_content_start};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if file.source.includes().any(|it| {
        it.is_quoted()
            && !file.context.is_project_include(it.token)
            && file.options.mappings.find_header(it.path()).is_none()
    }) {
        return;
    }
    let kernels: FxHashSet<Span> = file.launches.iter().map(|launch| launch.kernel().span()).collect();
    for name in file.launches.iter().filter_map(|launch| launch.kernel().single()) {
        let is_only_launched = file.source.occurrences(name.text()).next() == Some(name)
            && name.following_occurrences().all(|it| kernels.contains(&it.span()) && it.is_in_template());
        if is_only_launched && file.means_cuda(name) && !name.in_directive() && file.model.is_undeclared(name) {
            let definition = name.ancestors().last().unwrap_or(name).statement_start();
            let line = find_line(&file.source.text, definition.span().start);
            let declaration =
                format!("template <class Undeclared> __global__ void {}(typename Undeclared::type);", name.display());
            if definition.prev().span().end <= line.start {
                let change = changes.add(name.span(), name.display());
                change.replace_with_lines(
                    file.source,
                    Span::at(line.start.max(get_content_start(&file.source.text))),
                    &[declaration],
                );
                change.describe("is not declared, which only nvcc accepts in an unused template");
            }
        }
    }
}
