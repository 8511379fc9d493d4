//! The first pass: scans the sources, and whatever they include.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::listing::Listing;
use super::parallel::{FEW, map_in_parallel, process_while_listing};
use super::resolve::{Resolver, Target};
use super::source_cache::{SourceCache, run_exclusively_if_huge};
use super::{Error, ProjectFile, Role, Selection};
use crate::engine;
use crate::options::Options;
use crate::semantic::{FileSummary, Language};

/// A file's scan with the target of each of its includes.
pub type Scanned = Option<(FileSummary, Vec<Option<usize>>)>;

/// Scans by the index of their file, before their includes are resolved.
pub type Round = Vec<(usize, Option<FileSummary>)>;

pub struct Scanner<'a> {
    pub options: &'a Options,
    pub source_cache: SourceCache,
}

impl<'a> Scanner<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, source_cache: SourceCache::default() }
    }

    /// Lists the selection's files. Unless they are few, its sources are scanned as they are found.
    pub fn walk(&self, selection: &Selection) -> Result<(Listing, Resolver, Round), Error> {
        let list = |on_source: &mut dyn FnMut(usize, &ProjectFile)| {
            let walk = Listing::build(selection, self.options, on_source)?;
            self.source_cache.set_file_count(walk.files.len());
            Ok((Resolver::for_selection(&walk.files, selection), walk))
        };
        let find = |found: &mut dyn FnMut((usize, ProjectFile))| list(&mut |index, file| found((index, file.clone())));
        let (listed, scanned) = match selection.paths.len() < FEW && !selection.paths.iter().any(|path| path.is_dir()) {
            true => (list(&mut |_, _| {}), Round::new()),
            false => process_while_listing(find, |(index, file)| (index, self.scan(index, &file))),
        };
        listed.map(|(resolver, walk)| (walk, resolver, scanned))
    }

    /// Returns `None` for an unreadable file, which is reported when it is translated.
    pub fn scan(&self, index: usize, file: &ProjectFile) -> Option<FileSummary> {
        let contents = file.read().ok()?;
        run_exclusively_if_huge(contents.bytes.len(), || {
            let source = engine::parse(&contents.bytes).ok()?;
            let summary = engine::summarize(&source, file.get_options(self.options)).ok()?;
            self.source_cache.store_source(index, contents, source);
            Some(summary)
        })
    }

    /// One for each file. Works in rounds, since an include may lead to a file that was not taken for a source.
    pub fn scan_all(&self, files: &mut Vec<ProjectFile>, resolver: &mut Resolver, mut round: Round) -> Vec<Scanned> {
        let scan_each = |files: &[ProjectFile], indices: &[usize]| {
            map_in_parallel(indices, |&index| (index, self.scan(index, &files[index])))
        };
        let mut is_queued: Vec<bool> = files.iter().map(|file| matches!(file.role, Role::Source(_))).collect();
        if round.is_empty() {
            round = scan_each(files, &(0..files.len()).filter(|&index| is_queued[index]).collect::<Vec<_>>());
        }

        let mut scans: Vec<Scanned> = vec![None; files.len()];
        // A file without a database entry is deferred, to inherit the search path of its first includer.
        let lacks_entry = |(index, _): &mut (usize, _)| resolver.lacks_database_entry(*index);
        let mut deferred: FxHashMap<usize, Option<FileSummary>> = round.extract_if(.., lacks_entry).collect();
        while !round.is_empty() || !deferred.is_empty() {
            if round.is_empty() {
                round.extend(deferred.drain());
                round.sort_unstable_by_key(|(index, _)| *index);
            }
            let mut resumed = Round::new();
            let found = map_in_parallel(&round, |(index, scan)| -> Vec<Option<Target>> {
                resolver.resolve_all(files, *index, scan.as_ref().map_or(&[], |scan| &scan.includes))
            });
            let mut next: Vec<usize> = Vec::new();
            for ((includer, scan), found) in round.into_iter().zip(found) {
                let mut index_of = |target: Target| match target {
                    Target::Known(index) => index,
                    Target::New(location) => add_context(files, resolver, includer, location),
                };

                let targets: Vec<Option<usize>> = found.into_iter().map(|target| target.map(&mut index_of)).collect();
                for &target in targets.iter().flatten() {
                    resolver.inherit_search_path(includer, target);
                    resumed.extend(deferred.remove_entry(&target));
                }
                is_queued.resize(files.len(), false);
                next.extend(targets.iter().flatten().filter(|&&index| !std::mem::replace(&mut is_queued[index], true)));
                files[includer].size = scan.as_ref().map_or(0, |scan| scan.length);
                scans[includer] = scan.map(|scan| (scan, targets));
            }
            for &index in &next {
                // Whatever its name, a file that is included is source.
                let file = &mut files[index];
                if matches!(file.role, Role::Other | Role::Build) && !file.excluded {
                    file.role = Role::Source(Language::Header);
                }
            }
            scans.resize(files.len(), None);
            round = scan_each(files, &next);
            round.append(&mut resumed);
        }
        scans
    }
}

/// The index of a file outside the selection, which is added unless another include has led to it.
fn add_context(files: &mut Vec<ProjectFile>, resolver: &mut Resolver, includer: usize, location: PathBuf) -> usize {
    let index = resolver.index_of(&location, files.len());
    if index == files.len() {
        let ProjectFile { root, scope, .. } = &files[includer];
        files.push(ProjectFile {
            scope: scope.clone(),
            ..ProjectFile::new(location.clone(), location, *root, Role::Context)
        });
    }
    index
}
