//! Parsed sources, retained within memory budgets: from the first pass for the second, and for name lookup in headers.

use std::fs::{self, Metadata};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::file::Contents;
use super::{Error, ProjectFile};
use crate::engine::{self, Outcome};
use crate::syntax::{HUGE_BYTES, Source};

/// Enough for about 15 MB of source. The files beyond that are read and lexed twice.
const FIRST_PASS_BUDGET: usize = 96 << 20;
/// A tree with more files needs that memory for its paths and summaries, and the budget would cover few of them.
const MAX_FILES: usize = 8000;
/// For the headers that lookups load. Files are translated in order, so a full cache is simply emptied.
const HEADER_BUDGET: usize = 16 << 20;
/// For the headers that are translated early, to learn which includes they propagate.
const OUTCOME_BUDGET: usize = 8 << 20;

/// Huge files are processed one at a time, so that their memory does not grow with the number of threads.
pub fn run_exclusively_if_huge<T>(byte_count: usize, work: impl FnOnce() -> T) -> T {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = (byte_count >= HUGE_BYTES).then(|| LOCK.lock());
    work()
}

/// A file as it was read, with the work that has been done on it.
pub struct CachedFile {
    pub contents: Contents,
    pub source: Option<Arc<Source>>,
    pub outcome: Option<Outcome>,
}

#[derive(Default)]
struct State {
    files: FxHashMap<usize, CachedFile>,
    first_pass_bytes: usize,
    outcome_bytes: usize,
    headers: FxHashMap<usize, Arc<Source>>,
    header_bytes: usize,
    /// The original bytes of the headers that may have been overwritten by their translation.
    originals: FxHashMap<usize, Vec<u8>>,
}

/// Files are identified by index.
#[derive(Default)]
pub struct SourceCache(Mutex<State>);

impl SourceCache {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_file_count(&self, file_count: usize) {
        if file_count > MAX_FILES {
            *self.lock() = State { first_pass_bytes: FIRST_PASS_BUDGET, ..State::default() };
        }
    }

    /// Retains a file from the first pass. The last may exceed the budget, since its translation needs that memory.
    pub fn store_source(&self, index: usize, contents: Contents, mut source: Source) {
        if self.lock().first_pass_bytes < FIRST_PASS_BUDGET {
            source.shrink_to_fit();
            let mut state = self.lock();
            state.first_pass_bytes += contents.bytes.len() + source.estimate_size();
            state.files.insert(index, CachedFile { contents, source: Some(Arc::new(source)), outcome: None });
        }
    }

    /// Retains the early translation of a header.
    pub fn store_outcome(&self, index: usize, mut file: CachedFile, outcome: Outcome) {
        let mut state = self.lock();
        state.outcome_bytes += file.contents.bytes.len() + outcome.text.as_ref().map_or(0, Vec::len);
        file.outcome = (state.outcome_bytes < OUTCOME_BUDGET).then_some(outcome);
        if file.source.is_some() || file.outcome.is_some() {
            state.files.insert(index, file);
        }
    }

    pub fn store_original(&self, index: usize, bytes: Vec<u8>) {
        self.lock().originals.entry(index).or_insert(bytes);
    }

    /// For when options or contexts change.
    pub fn invalidate_outcomes(&self) {
        self.lock().files.values_mut().for_each(|file| file.outcome = None);
    }

    /// Makes the next [`Self::take`] read a modified file again, so that its translation loses no edit.
    pub fn invalidate_if_modified(&self, index: usize, file: &ProjectFile) {
        let get_state = |metadata: &Metadata| (metadata.len(), metadata.modified().ok(), metadata.permissions());
        let Some(old) = self.lock().files.get(&index).map(|it| get_state(&it.contents.metadata)) else { return };
        if !fs::metadata(&file.path).is_ok_and(|new| get_state(&new) == old) {
            self.lock().files.remove(&index);
        }
    }

    /// Removes the file from the cache, or reads it. With `is_header`, its source stays available to lookups.
    pub fn take(&self, index: usize, file: &ProjectFile, is_header: bool) -> Result<CachedFile, Error> {
        let mut state = self.lock();
        let Some(cached) = state.files.remove(&index) else {
            drop(state);
            return Ok(CachedFile { contents: file.read()?, source: None, outcome: None });
        };
        if let Some(source) = cached.source.as_ref().filter(|_| is_header) {
            state.insert_header(index, Arc::clone(source));
        }
        Ok(cached)
    }

    /// Returns the untranslated source of a header, or `None` if it cannot be read.
    pub fn load_header(&self, index: usize, file: &ProjectFile) -> Option<Arc<Source>> {
        let state = self.lock();
        if let Some(source) = state.files.get(&index).and_then(|it| it.source.as_ref()).or(state.headers.get(&index)) {
            return Some(Arc::clone(source));
        }
        drop(state);
        // An original is stored before its file is overwritten, so this order never yields translated text.
        let on_disk = file.read().ok().map(|contents| contents.bytes);
        let bytes = self.lock().originals.get(&index).cloned().or(on_disk)?;
        let mut source = engine::parse(&bytes).ok()?;
        source.shrink_to_fit();
        let source = Arc::new(source);
        self.lock().insert_header(index, Arc::clone(&source));
        Some(source)
    }
}

impl State {
    fn insert_header(&mut self, index: usize, source: Arc<Source>) {
        if self.header_bytes > HEADER_BUDGET {
            self.headers.clear();
            self.header_bytes = 0;
        }
        self.header_bytes += source.estimate_size();
        self.headers.insert(index, source);
    }
}
