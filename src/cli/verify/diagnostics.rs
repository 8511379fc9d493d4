//! Reads the errors out of the output of clang, GCC and linkers.

use std::path::PathBuf;
use std::process::ExitStatus;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// Where the error is, then where its notes point: macro bodies and the uses of templates.
    pub locations: Vec<Location>,
    /// The source that was compiled, if the error has a location.
    pub source: Option<PathBuf>,
}

impl Diagnostic {
    fn from_message(message: &str) -> Self {
        Self { message: message.to_owned(), locations: Vec::new(), source: None }
    }

    pub fn is_from_device_link(&self) -> bool {
        self.locations.is_empty() && self.message.starts_with("undefined ") && self.message.contains(" symbol: ")
    }
}

/// Messages that a compiler driver prints after the actual errors.
const ECHOES: [&str; 3] = ["too many errors emitted", "command failed", "ld returned"];
/// Notes that lead to the code that is at fault, unlike those about candidates and declarations.
const TRAILS: [&str; 5] = ["expanded from", "in instantiation of", "called by", "in call to", "in expansion of"];
/// GNU ld does not label its errors.
const LINKER_ERRORS: [&str; 3] = ["undefined reference to ", "cannot find -l", "multiple definition of "];

/// Returns at least one error.
pub fn parse(output: &str, status: ExitStatus) -> Vec<Diagnostic> {
    let mut errors = parse_errors(output);
    if errors.is_empty() {
        errors.push(Diagnostic::from_message(&format!("the compiler ended with {status}")));
    }
    errors
}

/// Rewrites GCC's quotes and its message for a missing header as clang's.
fn normalize_message(message: &str) -> String {
    match message.strip_suffix(": No such file or directory") {
        Some(header) => format!("'{header}' file not found"),
        None => message.replace(['\u{2018}', '\u{2019}', '`'], "'"),
    }
}

pub fn parse_errors(output: &str) -> Vec<Diagnostic> {
    let mut errors: Vec<Diagnostic> = Vec::new();
    // The innermost includer is last, as clang prints them.
    let mut includers: Vec<Location> = Vec::new();
    let mut follows_error = false;
    for line in output.lines() {
        let split = |label: &str| {
            line.split_once(&format!(": {label}: ")).or(Some("").zip(line.strip_prefix(&format!("{label}: "))))
        };
        let parse_includer = |text: &str| parse_location(&format!("{}:1", text.trim_end_matches([':', ','])));
        if line.starts_with(' ') {
            // GCC continues an include chain outwards. Other indented lines quote the source, and may hold anything.
            includers.splice(..0, line.trim_start().strip_prefix("from ").and_then(parse_includer));
        } else if let Some(includer) = line.strip_prefix("In file included from ") {
            includers.extend(parse_includer(includer));
        } else if let Some((start, message)) = split("fatal error").or_else(|| split("error")) {
            let includers = std::mem::take(&mut includers).into_iter().rev();
            follows_error = !ECHOES.iter().any(|echo| message.contains(echo));
            if follows_error {
                let locations: Vec<Location> = parse_location(start).into_iter().chain(includers).collect();
                let source = locations.last().map(|location| location.path.clone());
                errors.push(Diagnostic { message: normalize_message(message), locations, source });
            }
        } else if split("warning").is_some() {
            (includers, follows_error) = (Vec::new(), false);
        } else if let Some((start, note)) = split("note") {
            includers.clear();
            if let (Some(error), true) =
                (errors.last_mut(), follows_error && TRAILS.iter().any(|trail| note.starts_with(trail)))
            {
                error.locations.extend(parse_location(start));
            }
        } else if let Some(offset) = LINKER_ERRORS.iter().find_map(|marker| line.find(marker)) {
            let message = line[offset..].split("; ").next().unwrap_or_default();
            errors
                .push(Diagnostic::from_message(&normalize_message(message.trim_suffix(": No such file or directory"))));
        }
    }
    errors
}

/// `path:line:column`
fn parse_location(text: &str) -> Option<Location> {
    let mut parts = text.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(Location { path: parts.next()?.into(), line, column })
}
