//! The output of `check` in any format: each file is rendered by itself, and the parts are joined in order.

pub use super::check_result::{CheckedFile, Run};
use super::{concise, full, github, gitlab, json, sarif};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its source line and next step
    Full,
    /// One line a finding
    Concise,
    /// One versioned JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
}

/// One file's part of the output.
pub enum Part {
    Text(String),
    /// Elements of a JSON array, each after a comma.
    Elements(Vec<u8>),
    Results(sarif::Results),
}

impl Format {
    pub fn has_fingerprints(self) -> bool {
        matches!(self, Self::Json | Self::Sarif | Self::Gitlab)
    }

    pub fn render(self, file: &CheckedFile<'_>, use_color: bool) -> Part {
        match self {
            Self::Full => Part::Text(full::render(file.path, file.findings, use_color)),
            Self::Concise => Part::Text(concise::render(file.path, file.findings)),
            Self::Github => Part::Text(github::render(file)),
            Self::Json => Part::Elements(json::render_findings(file)),
            Self::Gitlab => Part::Elements(gitlab::render_issues(file)),
            Self::Sarif => Part::Results(sarif::Results::from_file(file)),
        }
    }
}

pub struct Document {
    format: Format,
    /// The output that has not been printed yet.
    pub pending: Vec<u8>,
    has_elements: bool,
    results: sarif::Results,
}

impl Document {
    pub fn new(format: Format) -> Self {
        let pending = match format {
            Format::Json => json::render_prefix(),
            Format::Gitlab => gitlab::PREFIX.to_vec(),
            _ => Vec::new(),
        };
        Self { format, pending, has_elements: false, results: sarif::Results::default() }
    }

    pub fn add(&mut self, part: Part) {
        match part {
            Part::Text(text) => self.pending.extend_from_slice(text.as_bytes()),
            Part::Elements(elements) if elements.is_empty() => {}
            Part::Elements(elements) => {
                let is_first = !std::mem::replace(&mut self.has_elements, true);
                self.pending.extend_from_slice(&elements[usize::from(is_first)..]);
            }
            Part::Results(results) => self.results.append(results),
        }
    }

    /// Returns the rest of the output, and a warning if findings were omitted.
    pub fn finish(mut self, run: &Run) -> (Vec<u8>, Option<String>) {
        let mut warning = None;
        match self.format {
            Format::Json => json::write_suffix(&mut self.pending, run),
            Format::Gitlab => self.pending.extend_from_slice(gitlab::SUFFIX),
            Format::Sarif => warning = self.results.write_log(&mut self.pending, run),
            Format::Full | Format::Concise | Format::Github => {}
        }
        (self.pending, warning)
    }
}
