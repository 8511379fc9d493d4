//! The summary for a terminal.

use std::cmp::Reverse;
use std::fmt::Write;

use super::{Entry, Inventory};
use crate::report::summary::format_count;
use crate::text::escape_text;

/// The lengths of the rankings, with which the summary fits 40 lines.
const MAX_LIBRARIES: usize = 6;
const MAX_CAUSES: usize = 6;
const MAX_FILES: usize = 3;

pub fn render(inventory: &Inventory<'_>) -> String {
    let (totals, entries) = (inventory.totals, &inventory.entries);
    let mut text = format!("Porting report for {}\n\n", inventory.title);
    if let [first_path, other_paths @ ..] = &inventory.unread_paths[..] {
        let others = if other_paths.is_empty() { String::new() } else { format!(" and {} more", other_paths.len()) };
        let _ = writeln!(text, "Could not be read         {}{others}", escape_text(first_path));
    }
    if entries.is_empty() {
        let _ = writeln!(text, "No CUDA to translate in {}.", format_count(totals.files, "file"));
        return text;
    }
    let blocked = entries.iter().filter(|entry| entry.totals.errors > 0).count();
    let ready = entries.iter().filter(|entry| entry.effort() == 0).count();
    if let Some(share) = inventory.format_share() {
        let locations = format_count(totals.translated + totals.errors, "place");
        let _ = writeln!(text, "Translated automatically  {share} ({} of {locations})", totals.translated);
    }
    let findings = Some(totals.findings()).filter(|findings| !findings.is_empty());
    let _ = writeln!(
        text,
        "Files with CUDA           {} of {}: {ready} ready, {} to review, {blocked} to edit\n\
         Left to look at           {}",
        entries.len(),
        totals.files,
        entries.len() - ready - blocked,
        findings.as_deref().unwrap_or("nothing")
    );

    let libraries = inventory.libraries().into_iter().map(|library| {
        let counterpart = match library.rocm {
            _ if !library.is_supported => ": no counterpart".into(),
            directory => directory.map_or_default(|directory| format!(" -> {directory}")),
        };
        (format_count(library.files, "file"), format!("{}{counterpart}", library.name))
    });
    render_section(&mut text, "Libraries", libraries.collect(), MAX_LIBRARIES);

    if totals.has_problems() {
        let _ = write!(text, "\nCauses, by the files they affect\n{}", inventory.causes.render(MAX_CAUSES));
    }

    let mut hardest: Vec<&Entry> = entries.iter().filter(|entry| entry.effort() > 0).collect();
    hardest.sort_by_key(|entry| Reverse(entry.effort()));
    let files = hardest.into_iter().map(|entry| (entry.totals.findings(), entry.path.clone()));
    render_section(&mut text, "Files with the most left to do", files.collect(), MAX_FILES);
    text
}

fn render_section(text: &mut String, heading: &str, rows: Vec<(String, String)>, limit: usize) {
    let shown = &rows[..rows.len().min(limit)];
    let Some(width) = shown.iter().map(|(figure, _)| figure.len()).max() else { return };
    let _ = writeln!(text, "\n{heading}");
    for (figure, label) in shown {
        let _ = writeln!(text, "  {figure:width$}  {}", escape_text(label));
    }
    if rows.len() > limit {
        let _ = writeln!(text, "  and {} more", rows.len() - limit);
    }
}
