//! `check --baseline` and `--update-baseline`.

use std::fs::File;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::read_text;
use crate::findings::{Code, Finding};
use crate::output::write_if_changed;
use crate::project::paths::{make_relative_path, to_forward_slashes};
use crate::project::{At, Error};
use crate::report::baseline::{Baseline, Entry};
use crate::report::fingerprint::Fingerprint;
use crate::report::summary::{Totals, format_count};

pub struct BaselineFile {
    path: PathBuf,
    /// The real path of the directory that the entries' paths start from.
    directory: PathBuf,
    stored: Baseline,
    is_updated: bool,
    /// For each fingerprint, the stored paths that have it and no longer exist.
    missing_files: FxHashMap<Fingerprint, Vec<String>>,
}

/// How some files compare with the baseline.
#[derive(Default)]
pub struct Verdict {
    pub accepted: usize,
    /// Entries whose finding no longer exists.
    gone: usize,
    /// For an update: each file with its present entries.
    present: Vec<(String, Vec<Entry>)>,
    /// The old and the new path of each renamed file.
    renames: Vec<(String, String)>,
}

impl Verdict {
    pub fn add(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.gone += other.gone;
        self.present.extend(other.present);
        self.renames.extend(other.renames);
    }
}

impl BaselineFile {
    pub fn open(path: &Path, is_updated: bool) -> Result<Self, Error> {
        let stored = read_baseline(path, is_updated)?;
        let directory = Path::new(".").join(path.parent().unwrap_or(path));
        if is_updated {
            std::fs::create_dir_all(&directory).at(path)?;
        }
        let mut missing_files: FxHashMap<Fingerprint, Vec<String>> = FxHashMap::default();
        for (stored_path, entries) in stored.files.iter().filter(|(path, _)| !directory.join(path).exists()) {
            entries
                .iter()
                .for_each(|entry| missing_files.entry(entry.fingerprint).or_default().push(stored_path.clone()));
        }
        Ok(Self {
            path: path.to_path_buf(),
            directory: directory.canonicalize().at(path)?,
            stored,
            is_updated,
            missing_files,
        })
    }

    /// Returns the missing file that a file with `fingerprints` was renamed from: the one with the most findings in
    /// common, if those are at least half of the findings of each. Git detects renames by the same ratio.
    fn find_old_path(&self, fingerprints: &[Fingerprint], enabled_codes: &[Code]) -> Option<&str> {
        let mut common_counts: FxHashMap<&str, usize> = FxHashMap::default();
        for path in fingerprints.iter().filter_map(|fingerprint| self.missing_files.get(fingerprint)).flatten() {
            *common_counts.entry(path).or_default() += 1;
        }
        let is_similar = |&(path, common_count): &(&str, usize)| {
            let stored_count =
                self.stored.files[path].iter().filter(|entry| is_looked_for(entry, enabled_codes)).count();
            2 * common_count >= stored_count.max(fingerprints.len())
        };
        common_counts.into_iter().filter(is_similar).max_by_key(|&(path, count)| (count, path)).map(|(path, _)| path)
    }

    /// Removes the accepted findings of one file, with their fingerprints. An update accepts all.
    pub fn filter_findings(
        &self,
        location: &Path,
        findings: &mut Vec<Finding>,
        fingerprints: &mut Vec<Fingerprint>,
        enabled_codes: &[Code],
    ) -> Verdict {
        let path =
            String::from_utf8_lossy(&to_forward_slashes(&make_relative_path(&self.directory, location))).into_owned();
        let count = findings.len();
        let old_path =
            if self.stored.files.contains_key(&path) { None } else { self.find_old_path(fingerprints, enabled_codes) };
        let renames = old_path.iter().map(|&old_path| (old_path.to_owned(), path.clone())).collect();
        if self.is_updated {
            let entries = findings.drain(..).zip(fingerprints.drain(..));
            let entries = entries.map(|(finding, fingerprint)| Entry::new(&finding, fingerprint)).collect();
            return Verdict { accepted: count, gone: 0, present: vec![(path, entries)], renames };
        }
        let entries = self.stored.files.get(old_path.unwrap_or(&path)).into_iter().flatten();
        let known: FxHashSet<Fingerprint> =
            entries.filter(|entry| is_looked_for(entry, enabled_codes)).map(|entry| entry.fingerprint).collect();
        let mut are_known = fingerprints.iter().map(|fingerprint| known.contains(fingerprint));
        findings.retain(|_| are_known.next() == Some(false));
        fingerprints.retain(|fingerprint| !known.contains(fingerprint));
        let accepted = count - findings.len();
        Verdict { accepted, gone: known.len().saturating_sub(accepted), present: Vec::new(), renames }
    }

    /// Writes an update, and returns the end of the run's summary.
    pub fn finish(mut self, verdict: Verdict, new: Totals, enabled_codes: &[Code]) -> Result<String, Error> {
        let (accepted, name) = (format_count(verdict.accepted, "finding"), crate::text::escape_path(&self.path));
        if self.is_updated {
            // Another run may have updated the file since `open`, so it is read again under a lock.
            let _lock = lock_directory(&self.directory);
            self.stored = read_baseline(&self.path, true)?;
            for (old_path, new_path) in verdict.renames {
                let entries = self.stored.files.get(&old_path).cloned().unwrap_or_default();
                self.stored.files.entry(new_path).or_insert(entries);
            }
            // Entries outside this run's paths and codes are preserved.
            self.stored.files.retain(|path, _| self.directory.join(path).exists());
            for (path, present) in verdict.present {
                let entries = self.stored.files.entry(path).or_default();
                entries.retain(|entry| !is_looked_for(entry, enabled_codes));
                entries.extend(present);
            }
            let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
            write_if_changed(&target, self.stored.render().as_bytes(), None)?;
            return Ok(format!("wrote {accepted} to {name}"));
        }
        let found = match new.findings().as_str() {
            "" => "no new findings".to_owned(),
            new => format!("new: {new}"),
        };
        Ok(match verdict.gone {
            0 => format!("{found}; {name} accepts {accepted}"),
            gone => format!("{found}; {name} accepts {accepted}, and --update-baseline would drop {gone} now fixed"),
        })
    }
}

fn is_looked_for(entry: &Entry, enabled_codes: &[Code]) -> bool {
    let stored = entry.code();
    enabled_codes.iter().any(|code| code.description().code == stored)
}

fn read_baseline(path: &Path, may_be_missing: bool) -> Result<Baseline, Error> {
    match path.try_exists().at(path)? {
        true => Baseline::parse(&read_text(path)?).at(path),
        false if may_be_missing => Ok(Baseline::default()),
        false => Err(Error::new(path, "the baseline does not exist; --update-baseline creates it")),
    }
}

/// Returns `None` on Windows, which cannot lock a directory.
fn lock_directory(directory: &Path) -> Option<File> {
    File::open(directory).ok().filter(|handle| handle.lock().is_ok())
}
