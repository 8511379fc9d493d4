//! The links and the size of the manual.

use std::fs;
use std::path::PathBuf;

use crate::harness::get_repository_path;

const MAX_MANUAL_WORDS: usize = 14_000;
const GENERATED_PAGES: [&str; 2] = ["findings.md", "coverage.md"];

fn list_manual_pages() -> Vec<PathBuf> {
    let paths = fs::read_dir(get_repository_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "md").chain([get_repository_path("README.md")]).collect()
}

fn list_anchors(text: &str) -> Vec<String> {
    let headings = text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |character: &char| character.is_alphanumeric() || "-_".contains(*character);
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()).collect()
}

#[test]
fn every_relative_link_has_a_target() {
    let other_pages = ["CHANGELOG.md", "CONTRIBUTING.md", "tests/emulator/README.md"].map(get_repository_path);
    for page in list_manual_pages().into_iter().chain(other_pages) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.parent().unwrap().join(path) };
            let has_anchor = || list_anchors(&fs::read_to_string(&target).unwrap()).iter().any(|it| it == anchor);
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_manual_stays_within_its_word_limit() {
    let pages = list_manual_pages().into_iter().filter(|page| !GENERATED_PAGES.iter().any(|name| page.ends_with(name)));
    let word_count: usize = pages.map(|page| fs::read_to_string(page).unwrap().split_whitespace().count()).sum();
    assert!(word_count <= MAX_MANUAL_WORDS, "{word_count}");
}
