//! Pairs removed files with added files by their content, as git's rename detection does.

use std::cmp::Reverse;
use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

/// The percentage of shared content from which a pair is a rename. This is git's default.
const MIN_SCORE: usize = 50;
/// The same for two files that have the same name.
const MIN_SCORE_WITH_SAME_NAME: usize = 25;
/// Above any percentage.
const IDENTICAL_SCORE: usize = 101;
/// A segment that more removed files contain is boilerplate. Ignoring it keeps the comparison linear.
const MAX_FILES_PER_SEGMENT: usize = 32;

pub struct Fingerprint<'a> {
    path: &'a Path,
    digest: u64,
    /// The length of each distinct line or statement, by its hash.
    segments: FxHashMap<u64, usize>,
}

impl<'a> Fingerprint<'a> {
    /// Without `text`, only an identical file matches.
    pub fn new(path: &'a Path, digest: u64, text: Option<&[u8]>) -> Self {
        let segments = text.unwrap_or_default().split(|byte| b"\n;{}".contains(byte)).map(ByteSlice::trim);
        // Translation adds the same includes to unrelated files.
        let segments = segments.filter(|segment| !segment.is_empty() && !segment.starts_with(b"#include <hip/"));
        Self { path, digest, segments: segments.map(|segment| (xxh3_64(segment), segment.len())).collect() }
    }
}

/// A possible rename. A lower rank is a better match.
pub struct Candidate<'a> {
    /// The score, then the number of trailing path components that are equal.
    rank: Reverse<(usize, usize)>,
    old_path: &'a Path,
    new_path: &'a Path,
}

/// An inverted index of the removed files.
pub struct RemovedFiles<'a> {
    /// Each file's path, and the total length of its indexed segments.
    files: Vec<(&'a Path, usize)>,
    indices_by_digest: FxHashMap<u64, Vec<usize>>,
    indices_by_segment: FxHashMap<u64, Vec<usize>>,
}

impl<'a> RemovedFiles<'a> {
    pub fn new(fingerprints: &[Fingerprint<'a>]) -> Self {
        let mut index = Self {
            files: Vec::new(),
            indices_by_digest: FxHashMap::default(),
            indices_by_segment: FxHashMap::default(),
        };
        for (file_index, fingerprint) in fingerprints.iter().enumerate() {
            index.indices_by_digest.entry(fingerprint.digest).or_default().push(file_index);
            for hash in fingerprint.segments.keys() {
                index.indices_by_segment.entry(*hash).or_default().push(file_index);
            }
        }
        index.files =
            fingerprints.iter().map(|it| (it.path, index.list_segments(it).map(|(length, _)| length).sum())).collect();
        index
    }

    /// The length of each segment that is not boilerplate, with the indices of the removed files that contain it.
    fn list_segments(&self, fingerprint: &Fingerprint<'_>) -> impl Iterator<Item = (usize, &[usize])> {
        let segments = fingerprint.segments.iter();
        let segments =
            segments.map(|(hash, length)| (*length, self.indices_by_segment.get(hash).map_or(&[][..], |it| it)));
        segments.filter(|(_, indices)| indices.len() <= MAX_FILES_PER_SEGMENT)
    }

    /// The removed files that best match `added`.
    pub fn find_candidates(&self, added: &Fingerprint<'a>) -> Vec<Candidate<'a>> {
        let mut shared_lengths: FxHashMap<usize, usize> = FxHashMap::default();
        let mut added_length = 0;
        for (length, indices) in self.list_segments(added) {
            added_length += length;
            indices.iter().for_each(|index| *shared_lengths.entry(*index).or_default() += length);
        }
        let mut scores = shared_lengths;
        scores.iter_mut().for_each(|(index, shared)| *shared = 200 * *shared / (added_length + self.files[*index].1));
        let identical = self.indices_by_digest.get(&added.digest).into_iter().flatten();
        scores.extend(identical.map(|index| (*index, IDENTICAL_SCORE)));

        let mut candidates = Vec::new();
        for (index, score) in scores {
            let (old_path, new_path) = (self.files[index].0, added.path);
            let common_count =
                old_path.iter().rev().zip(new_path.iter().rev()).take_while(|(old, new)| old == new).count();
            if score >= if common_count > 0 { MIN_SCORE_WITH_SAME_NAME } else { MIN_SCORE } {
                candidates.push(Candidate { rank: Reverse((score, common_count)), old_path, new_path });
            }
        }
        sort_candidates(&mut candidates);
        candidates.truncate(MAX_FILES_PER_SEGMENT);
        candidates
    }
}

fn sort_candidates(candidates: &mut [Candidate<'_>]) {
    candidates.sort_unstable_by_key(|candidate| (candidate.rank, candidate.old_path, candidate.new_path));
}

/// The old and new path of each rename. A file that has several equally good matches gets none.
pub fn select_renames<'a>(mut candidates: Vec<Candidate<'a>>) -> Vec<(&'a Path, &'a Path)> {
    sort_candidates(&mut candidates);
    let mut matched_paths: FxHashSet<&Path> = FxHashSet::default();
    let mut renames = Vec::new();
    for group in candidates.chunk_by(|first, second| first.rank == second.rank) {
        let pairs = group.iter().map(|candidate| [candidate.old_path, candidate.new_path]);
        let pairs: Vec<_> = pairs.filter(|pair| pair.iter().all(|path| !matched_paths.contains(path))).collect();
        let mut match_counts: FxHashMap<&Path, usize> = FxHashMap::default();
        pairs.iter().flatten().for_each(|path| *match_counts.entry(path).or_default() += 1);
        let unique_pairs = pairs.iter().filter(|pair| pair.iter().all(|path| match_counts[path] == 1));
        renames.extend(unique_pairs.map(|[old_path, new_path]| (*old_path, *new_path)));
        matched_paths.extend(match_counts.into_keys());
    }
    renames
}
