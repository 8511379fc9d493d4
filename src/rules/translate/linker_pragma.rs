//! Translates the library in MSVC's `#pragma comment(lib, "cudart.lib")`.

use crate::findings::Code;
use crate::mappings::builds::find_library;
use crate::rules::{ChangeSet, SourceFile};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for keyword in file.active_occurrences("comment").filter(|it| it.prev().is("pragma") && it.next().next().is("lib"))
    {
        let literal = keyword.next().contents().last;
        let path = literal.display();
        let name = path.trim_matches('"').rsplit(['/', '\\']).next().unwrap_or_default().trim_suffix(".lib");
        let Some(library) = find_library(name) else { continue };
        match &library.hip {
            Some(hip) => {
                _ = changes
                    .add(literal.span(), name.to_owned())
                    .rename(literal.span(), format!("\"{}.lib\"", hip.library))
            }
            None if library.needless => {
                let line = keyword.directive().map_or_default(|directive| directive.lines());
                changes.add(literal.span(), name.to_owned()).remove(line).describe("is CUDA; HIP does without it");
            }
            None => {
                _ = changes.report(
                    Code::BuildLibraryMissing,
                    literal.span(),
                    name,
                    format!("`{name}` has no counterpart in ROCm"),
                )
            }
        }
    }
}
