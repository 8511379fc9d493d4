//! `-print-stats`, in hipify-perl's layout.

use std::collections::BTreeMap;
use std::fmt::Write;

use bstr::ByteSlice;

use crate::findings::Finding;
use crate::mappings::Resolution;
use crate::options::Options;

#[derive(Default)]
pub struct Statistics {
    lines: usize,
    warnings: usize,
    /// How often each `cuda => hip` pair was applied.
    converted: BTreeMap<String, usize>,
}

fn pair(cuda: &str, options: &Options) -> String {
    let mapping = options.mappings.find_name_or_header(cuda.as_bytes());
    match mapping.map(|mapping| options.target.resolve(&mapping.entry)) {
        Some(Resolution::Available(Some(hip))) => format!("{cuda} => {hip}"),
        _ => format!("{cuda} => {cuda}"),
    }
}

impl Statistics {
    pub fn of(input: &[u8], converted: &[Finding], warnings: usize, options: &Options) -> Self {
        let mut statistics = Self { lines: input.lines().count(), warnings, ..Self::default() };
        converted
            .iter()
            .for_each(|finding| *statistics.converted.entry(pair(&finding.subject, options)).or_default() += 1);
        statistics
    }

    pub fn is_empty(&self) -> bool {
        self.converted.is_empty() && self.warnings == 0
    }

    pub fn add(&mut self, other: Self) {
        self.lines += other.lines;
        self.warnings += other.warnings;
        other.converted.into_iter().for_each(|(pair, count)| *self.converted.entry(pair).or_default() += count);
    }

    pub fn render(&self, name: &str) -> String {
        let (Self { lines, warnings, converted }, total) = (self, self.converted.values().sum::<usize>());
        let mut text = format!(
            "\n[HIPIFY] info: file '{name}' statistics:\n  CONVERTED refs count: {total}\n  \
             TOTAL lines of code: {lines}\n  WARNINGS: {warnings}\n[HIPIFY] info: CONVERTED refs by names:\n"
        );
        for (pair, count) in converted {
            let _ = writeln!(text, "  {pair}: {count}");
        }
        text
    }
}
