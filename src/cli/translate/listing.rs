//! The lines about single files and findings. Without `--verbose` they are printed only if they all fit the screen.

use std::path::Path;

use crate::cli::console;
use crate::findings::Finding;
use crate::project::Error;
use crate::report::concise;

/// The most lines that are printed without `--verbose`.
pub const MAX_LISTED_LINES: usize = 20;

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

pub struct Listing {
    is_verbose: bool,
    stream: Stream,
    pending_text: String,
    line_count: usize,
}

/// Whole lines. `text` is empty if there are too many to print.
#[derive(Default)]
pub struct Lines {
    text: String,
    count: usize,
}

impl Lines {
    pub fn from_findings(path: &Path, findings: &[Finding], is_verbose: bool) -> Self {
        let is_printable = is_verbose || findings.len() <= MAX_LISTED_LINES;
        Self { text: if is_printable { concise::render(path, findings) } else { String::new() }, count: findings.len() }
    }

    pub fn from_line(line: String) -> Self {
        Self { text: line + "\n", count: 1 }
    }
}

impl Listing {
    pub fn new(is_verbose: bool, stream: Stream) -> Self {
        Self { is_verbose, stream, pending_text: String::new(), line_count: 0 }
    }

    pub fn is_verbose(&self) -> bool {
        self.is_verbose
    }

    pub fn add_lines(&mut self, lines: Lines) -> Result<(), Error> {
        self.line_count += lines.count;
        if self.is_verbose {
            return self.print_text(&lines.text);
        }
        if self.line_count <= MAX_LISTED_LINES {
            self.pending_text += &lines.text;
        }
        Ok(())
    }

    /// Prints the pending lines and returns their number, or `None` if there are too many.
    pub fn flush_lines(&self) -> Result<Option<usize>, Error> {
        match self.is_verbose {
            true => Ok(Some(0)),
            false if self.line_count > MAX_LISTED_LINES => Ok(None),
            false => self.print_text(&self.pending_text).map(|()| Some(self.line_count)),
        }
    }

    fn print_text(&self, text: &str) -> Result<(), Error> {
        match self.stream {
            Stream::Output => return console::print(text),
            Stream::Error => console::print_stderr(text),
        }
        Ok(())
    }
}
