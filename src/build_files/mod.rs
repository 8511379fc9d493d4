//! CMake files, Makefiles, Python files and compilation databases, translated to the same `Outcome` as sources.

mod arguments;
mod changes;
mod cmake;
pub mod database;
mod flags;
mod graph;
mod inspection;
mod make;
pub mod python;
mod relocation;
mod rename;
mod requirements;
mod shared_spellings;
mod sinks;
mod toolkit;
pub mod toolkit_paths;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::engine::{self, Outcome, Refusal};
use crate::findings::Code;
use crate::options::Options;
use crate::text::{Span, contains_any, get_content_start};
use changes::Changes;
pub use flags::{find_newer_standard, translate_assembler_options};
pub use inspection::{Backends, detect_backends, list_cuda_sources};
pub use make::find_includes as find_makefile_includes;
pub use relocation::Relocation;
pub use rename::{RenameHazards, Resolution, SourceIndex, SourceStatus};
pub use requirements::{SourceScope, SourceUnit};
pub use toolkit::PLATFORM_MACRO;

/// Larger CMake files and Makefiles are reported instead of parsed.
const MAX_PARSED_BYTES: usize = 1 << 20;

/// Stands for each byte outside ASCII in the text that the parsers see.
const MASK: char = '\u{7f}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `CMakeLists.txt`
    CmakeLists,
    CmakeModule,
    Make,
    Database,
    /// It is a build file by its contents, not by its name.
    Python,
    /// A build system that is only reported.
    Other,
    /// A script or excluded build file, in which only the names of renamed sources are reported.
    Script,
}

impl Kind {
    pub fn of(file_name: &str) -> Option<Self> {
        let (stem, suffix) = file_name.split_once('.').unwrap_or((file_name, ""));
        let extension = suffix.rsplit('.').next().unwrap_or_default();
        let is_text_or_code = matches!(
            extension,
            "md" | "rst" | "html" | "patch" | "diff" | "log" | "py" | "sh" | "c" | "cc" | "cpp" | "h" | "cu"
        );
        if is_backup(file_name) {
            return None;
        }
        Some(match (stem, extension) {
            ("", _) => return None,
            ("CMakeLists", "txt") => Self::CmakeLists,
            ("compile_commands", "json") => Self::Database,
            (_, "cmake") => Self::CmakeModule,
            (_, "in") if suffix.ends_with("cmake.in") => Self::CmakeModule,
            ("Makefile" | "makefile" | "GNUmakefile", _) if !is_text_or_code => Self::Make,
            ("Make", _) if !suffix.is_empty() && !is_text_or_code => Self::Make,
            ("make", "inc" | "config" | "def") | (_, "mk" | "mak" | "make") => Self::Make,
            ("meson", "build") | ("configure", "ac") | ("xmake" | "premake5", "lua") => Self::Other,
            ("SConstruct" | "SConscript" | "BUILD", "" | "bazel") | (_, "vcxproj") => Self::Other,
            _ => return None,
        })
    }
}

/// Whether the name is that of a copy which an editor, a merge tool, a user or this program made.
fn is_backup(file_name: &str) -> bool {
    const MARKERS: [&str; 14] = [
        "prehip", "bak", "bk", "bkp", "bck", "backup", "orig", "original", "old", "rej", "save", "saved", "swp", "copy",
    ];
    // The first component is the build file's own name, and `old.mk` is a makefile by its extension.
    let suffixes = file_name.split_once('.').map_or("", |(_, suffixes)| suffixes).to_ascii_lowercase();
    let mut components = suffixes.split(|next: char| !next.is_ascii_alphabetic()).filter(|part| !part.is_empty());
    file_name.ends_with(['~', '#']) || components.next_back().is_some_and(|last| MARKERS.contains(&last))
}

/// The project-level information that one build file needs.
pub struct BuildContext<'a> {
    /// The absolute path of the build file's directory.
    pub directory: &'a Path,
    /// Present if `.cu` files get `.hip` names.
    pub renamed_sources: Option<&'a SourceIndex>,
    /// Present if the file is copied into a port.
    pub relocation: Option<Relocation<'a>>,
    /// The contents of the Makefiles that share their variables with this one through `include`.
    pub related_makefiles: Vec<&'a [u8]>,
    /// Whether an ancestor of `directory` has a `CMakeLists.txt` of the project.
    pub is_below_cmake_lists: bool,
    /// Whether another `CMakeLists.txt` has the warning that its parent project is not translated.
    pub is_repeated_fragment: bool,
    pub sources: SourceScope<'a>,
    /// The path from `directory` to the root of the tree, such as `../`. If `None`, support modules are inlined.
    pub path_to_root: Option<&'a str>,
    /// Returns a header at or below a path that includes a support header, with the header's path to the root.
    pub find_support_includer: &'a dyn Fn(&Path) -> Option<(String, String)>,
    /// Joins two paths, and removes `.` and `..` components.
    pub join_paths: fn(&Path, &Path) -> PathBuf,
    pub path_exists: fn(&Path) -> bool,
}

/// Whether a `CMakeLists.txt` names a `.cu` file, and leaves it to a parent project to enable the language.
pub fn is_cmake_fragment(bytes: &[u8]) -> bool {
    let code = bytes.lines().flat_map(|line| line.split_str("#").next());
    let code = bstr::join(" ", code).to_ascii_lowercase();
    contains_any(&code, &[".cu ", ".cu)", ".cu\""])
        && !contains_any(&code, &["project", "enable_language", "find_package"])
}

pub fn find_rename_hazards(kind: Kind, bytes: &[u8], build_context: &BuildContext<'_>) -> RenameHazards {
    if bytes.len() > MAX_PARSED_BYTES {
        return RenameHazards::default();
    }
    let (text, options) = (mask_non_ascii(bytes), Options::default());
    let changes = Changes::new(&text, bytes, &options);
    match kind {
        Kind::Make => make::find_hazards(build_context, &changes),
        Kind::CmakeLists | Kind::CmakeModule => cmake::find_hazards(build_context, &changes),
        Kind::Database | Kind::Python | Kind::Other | Kind::Script => RenameHazards::default(),
    }
}

pub fn translate(
    kind: Kind,
    bytes: &[u8],
    build_context: &BuildContext<'_>,
    options: &Options,
) -> Result<Outcome, Refusal> {
    let decoded = engine::decode(bytes);
    let seen = decoded.as_deref().unwrap_or(bytes);
    let has_work = match kind {
        Kind::CmakeLists | Kind::CmakeModule => cmake::may_hold_cuda(seen, kind, build_context),
        Kind::Database if build_context.relocation.is_some() && contains_any(seen, &["\"directory\""]) => true,
        Kind::Script => contains_any(seen, &[".hip"]),
        Kind::Python => python::may_contain_cuda(seen) || contains_any(seen, &[".hip"]),
        Kind::Make if build_context.sources.has_host_cuda() => !toolkit::has_other_model(seen),
        Kind::Make | Kind::Database => toolkit::may_hold_cuda(seen),
        Kind::Other => contains_any(seen, &["nvcc", ".cu"]),
    };
    if !(has_work
        || (build_context.renamed_sources.is_some()
            && contains_any(seen, &[".cu", ".c*", ".c?", ".c[", "cu\n", "cu\r"])))
    {
        return Ok(Outcome::default());
    }
    if kind == Kind::Script && decoded.is_err() {
        return Ok(Outcome::default());
    }
    let original = decoded?;
    let text = mask_non_ascii(&original);
    let mut changes = Changes::new(&text, &original, options);
    changes.set_sources(build_context.sources);
    match kind {
        Kind::Other => report_other_system(&mut changes),
        Kind::Script => rename::report_stale_references(build_context, &mut changes),
        Kind::Database => database::translate(build_context, &mut changes),
        _ if text.len() > MAX_PARSED_BYTES => {
            changes.report_unread(get_content_start(&original), &format!("it is over {} MiB", MAX_PARSED_BYTES >> 20));
        }
        Kind::Python => {
            python::translate(&mut changes);
            if build_context.renamed_sources.is_some() {
                rename::report_stale_references(build_context, &mut changes);
            }
        }
        Kind::Make => make::translate(has_work, build_context, &mut changes),
        Kind::CmakeLists | Kind::CmakeModule => cmake::translate(kind, build_context, &mut changes),
    }
    changes.finish()
}

/// Translates Python source that belongs to no project.
pub fn translate_python(bytes: &[u8], options: &Options) -> Result<Outcome, Refusal> {
    let text = mask_non_ascii(bytes);
    let mut changes = Changes::new(&text, bytes, options);
    python::translate(&mut changes);
    changes.finish()
}

/// Replaces non-ASCII bytes one for one, so that offsets stay valid for the original in any encoding.
fn mask_non_ascii(bytes: &[u8]) -> String {
    let start = get_content_start(bytes);
    let mut masked: Vec<u8> =
        bytes.iter().map(|&byte| if byte.is_ascii() && byte != 0 { byte } else { MASK as u8 }).collect();
    masked[..start].fill(b' ');
    String::from_utf8(masked).expect("every byte is ASCII")
}

fn report_other_system(changes: &mut Changes<'_>) {
    let whole = Span::new(0, changes.text.len());
    let compiler = changes.text.find("nvcc").map(|start| Span::new(start, start + "nvcc".len()));
    if let Some(span) = compiler.or_else(|| rename::find_extensions(changes.text, whole, ".cu").next()) {
        changes.report(Code::BuildFileNotRead, span, "shows a CUDA build, in a build system that is not translated");
    }
}
