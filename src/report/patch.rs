//! A unified diff for `git apply` and `patch -p1`. It works on bytes, so it preserves any encoding.

use std::io::Write;
use std::path::Path;

use bstr::ByteSlice;
use similar::TextDiff;

/// A file before or after the patch.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
}

/// Renders a diff whose paths are relative to the directory where it is applied. `old` is `None` for a new file.
pub fn render(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Vec<u8> {
    render_change(path, old, Some(new))
}

/// As [`render`], with `None` in `new` for a deleted file. Equal sides give an empty diff.
pub fn render_change(path: &Path, old: Option<&[u8]>, new: Option<&[u8]>) -> Vec<u8> {
    let to_side = |bytes| Side { path, bytes };
    if old == new { Vec::new() } else { render_file_diff(old.map(to_side), new.map(to_side)) }
}

/// Renders the line that stands for the diff of a file whose texts are not available, such as a binary file.
pub fn render_notice(path: &Path) -> Vec<u8> {
    [b"Files ", &quote_path("a/", path)[..], b" and ", &quote_path("b/", path), b" differ\n"].concat()
}

/// Renders a diff with git's extended headers, which can express a rename. Its paths are relative to the repository
/// root.
pub fn render_for_git(old: Option<Side<'_>>, new: Side<'_>, is_link: bool) -> Vec<u8> {
    let old_path = old.map_or(new.path, |old| old.path);
    let mut patch =
        [b"diff --git ", &quote_path("a/", old_path)[..], b" ", &quote_path("b/", new.path), b"\n"].concat();
    if old.is_none() {
        patch.extend(b"new file mode 100644\n");
    } else if old_path != new.path {
        patch.extend(
            [b"rename from ", &quote_path("", old_path)[..], b"\nrename to ", &quote_path("", new.path), b"\n"]
                .concat(),
        );
    }
    if old.is_none_or(|old| old.bytes != new.bytes) {
        patch.extend(if is_link { b"index 0000000..0000000 120000\n".as_slice() } else { b"" });
        patch.extend(render_file_diff(old, Some(new)));
    }
    patch
}

fn render_file_diff(old: Option<Side<'_>>, new: Option<Side<'_>>) -> Vec<u8> {
    let render_name = |prefix: &str, side: Option<Side<'_>>| {
        let name = side.map_or(b"/dev/null".to_vec(), |side| quote_path(prefix, side.path));
        // A tab terminates a file name that contains a space.
        [&name[..], if name.contains(&b' ') { b"\t\n" } else { b"\n" }].concat()
    };
    let hunks = render_hunks(old.map_or(b"", |old| old.bytes), new.map_or(b"", |new| new.bytes));
    [b"--- ", &render_name("a/", old)[..], b"+++ ", &render_name("b/", new), &hunks].concat()
}

/// Renders the hunks of a unified diff, without the file header.
pub fn render_hunks(old: &[u8], new: &[u8]) -> Vec<u8> {
    // `similar` would also end a line at a lone `\r`, both when it splits and when it writes. A patch must not.
    let [old_lines, new_lines] = [old, new].map(|text| Vec::from_iter(text.lines_with_terminator()));
    let mut patch = Vec::new();
    for hunk in TextDiff::from_slices(&old_lines, &new_lines).unified_diff().iter_hunks() {
        let _ = writeln!(patch, "{}", hunk.header());
        for change in hunk.iter_changes() {
            let _ = write!(patch, "{}", change.tag());
            patch.extend_from_slice(change.value());
            if !change.value().ends_with(b"\n") {
                patch.extend_from_slice(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// Returns `path` as git writes it: C-quoted if it contains special bytes.
fn quote_path(prefix: &str, path: &Path) -> Vec<u8> {
    let parts: Vec<&[u8]> = path.iter().filter(|part| *part != ".").map(|part| part.as_encoded_bytes()).collect();
    let name = [prefix.as_bytes(), &parts.join(&b'/')].concat();
    let needs_escape = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ' | 0x7F..);
    if !name.iter().any(needs_escape) {
        return name;
    }
    let escaped = name
        .iter()
        .flat_map(|byte| if needs_escape(byte) { format!("\\{byte:03o}").into_bytes() } else { vec![*byte] });
    (*b"\"").into_iter().chain(escaped).chain(*b"\"").collect()
}
