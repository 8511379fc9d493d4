//! Mends what nvcc accepts in a launch and clang does not: `<< <`, `>> >`, and sizes in bare braces.

use crate::options::LaunchSyntax;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::dialect::launch::{CLOSE, OPEN};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for launch in &file.launches {
        // The rule for `hipLaunchKernelGGL` rewrites the sizes itself.
        let keeps_chevrons = file.options.launch_syntax == LaunchSyntax::Chevrons;
        for size in launch.configuration().into_iter().filter(|size| keeps_chevrons && size.first.is("{")) {
            changes
                .add(size.span(), OPEN)
                .insert(size.span().start, "dim3")
                .describe("has a size in bare braces, which only nvcc accepts");
        }
        for (chevrons, joined) in [(launch.open, OPEN), (launch.close, CLOSE)] {
            if chevrons.text() != joined.as_bytes() {
                changes
                    .add(chevrons.span(), joined)
                    .replace(chevrons.span(), joined)
                    .describe("has spaces inside, which only nvcc accepts");
            }
        }
    }
}
