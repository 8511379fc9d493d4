//! The built-in and user-defined mapping tables, the target and the support headers.

pub(crate) mod builds;
mod call_plan;
mod format;
mod mention;
mod support;
mod target;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub use call_plan::{CallPlan, Cast, Replacement};
pub use format::{NameKind, Prefix, PrefixFilter, TableError, TemplatePart, Version, get_prefix, parse_template};
pub use mention::MentionPattern;
pub use support::{SUPPORT_DIRECTORY, SupportHeader};
pub use target::{Resolution, Target};

use format::{Compiler, KeyLists, PREFIX_LENGTH, Table, make_header_key, make_hip_name_key};

pub type MappingEntry<'a> = format::MappingEntry<&'a str>;
pub type CallForm<'a> = format::CallForm<&'a str>;

/// HIP's API names that no mapping entry translates to.
const HIP_ONLY_NAMES: [&str; 12] = [
    "hipLaunchKernelGGL",
    "hipExtLaunchKernelGGL",
    "HIP_KERNEL_NAME",
    "HIP_SYMBOL",
    "HIP_DYNAMIC_SHARED",
    "hipify",
    "hipThreadIdx_x",
    "hipBlockIdx_x",
    "hipBlockDim_x",
    "hipGridDim_x",
    "HIP_VERSION",
    "HIP_VERSION_MAJOR",
];

static BUILT_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/names.table"));

/// A CUDA name or header with its mapping entry.
#[derive(Clone, Debug)]
pub struct Mapping<'a> {
    /// The name, or the header path in angle brackets.
    pub key: &'a str,
    pub kind: NameKind,
    pub library: &'a str,
    pub proved: bool,
    pub entry: MappingEntry<'a>,
}

impl<'a> Mapping<'a> {
    /// Whether this is a function that HIP has only under another name.
    pub(crate) fn is_renamed_function(&self) -> bool {
        self.kind == NameKind::Function && self.entry.hip.is_some() && !self.entry.in_hip
    }

    /// The name, or the header's path.
    pub fn cuda_name(&self) -> &'a str {
        self.key.trim_matches(['<', '>'])
    }

    /// Returns the HIP path for `path`. In the entry of a directory, `*` stands for the path relative to it.
    pub fn map_header_path(&self, path: &str, hip: &str) -> String {
        hip.replace(
            '*',
            &use_forward_slashes(strip_toolkit_directory(path))
                [self.cuda_name().strip_suffix('*').map_or(0, str::len)..],
        )
    }

    /// Whether the name has no vendor prefix, so that it is CUDA's only where CUDA's headers are visible.
    pub fn has_generic_name(&self) -> bool {
        let is_prefixed = |part: &str| {
            ["cu", "nv", "nccl"]
                .iter()
                .any(|it| part.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it)))
        };
        let is_supplied = self.entry.support.is_some() || !self.entry.include.is_empty();
        is_supplied && !self.key.starts_with('_') && !self.key.contains("::") && !self.key.split('_').any(is_prefixed)
    }

    fn from_stored((key, stored): (&'a str, format::StoredEntry<&'a str>)) -> Option<Self> {
        let format::StoredEntry { kind, library, proved, off, entry } = stored;
        (!off).then_some(Self { key, kind, library, proved, entry })
    }
}

/// The built-in tables, with user-defined tables as overlays.
#[derive(Clone, Debug)]
pub struct Mappings {
    /// Compiled tables, most recently added first.
    overlays: Vec<Vec<u8>>,
    /// This and the following fields merge the [`KeyLists`] of all tables, since every file reads them.
    mention_patterns: BTreeMap<String, Vec<MentionPattern>>,
    fields: BTreeSet<(String, String)>,
    /// The keys that end in `*`, without it, sorted.
    families: Vec<String>,
    family_prefixes: Box<PrefixFilter>,
    /// The header keys that contain an uppercase letter, by their lowercase form.
    mixed_case_headers: FxHashMap<Vec<u8>, Vec<u8>>,
    /// The key of an entry with a caveat, by its HIP name.
    caveat_targets: BTreeMap<String, String>,
}

impl Default for Mappings {
    fn default() -> Self {
        let mut mappings = Self {
            overlays: Vec::new(),
            mention_patterns: BTreeMap::new(),
            fields: BTreeSet::new(),
            families: Vec::new(),
            family_prefixes: Box::new(PrefixFilter::from_names(&[])),
            mixed_case_headers: FxHashMap::default(),
            caveat_targets: BTreeMap::new(),
        };
        mappings.add_lists(Table(BUILT_IN).lists());
        mappings
    }
}

impl Mappings {
    /// Adds a TOML table as an overlay, which takes precedence over the earlier tables.
    ///
    /// # Errors When the table does not follow the schema.
    pub fn add(&mut self, toml: &str) -> Result<(), TableError> {
        self.add_ignoring_keys(toml, &[])
    }

    /// As [`Self::add`], for a document whose top-level `ignored_keys` are not part of the table.
    pub(crate) fn add_ignoring_keys(&mut self, toml: &str, ignored_keys: &[&str]) -> Result<(), TableError> {
        let mut compiler = Compiler::default();
        compiler.has_support = Some(|name| SupportHeader::named(name).is_some());
        compiler.add(toml, ignored_keys)?;
        let compiled = compiler.finish();
        self.add_lists(Table(&compiled).lists());
        self.overlays.insert(0, compiled);
        Ok(())
    }

    fn add_lists(&mut self, lists: KeyLists<'_>) {
        self.mention_patterns.extend(
            lists
                .mention_patterns
                .into_iter()
                .map(|pattern| (pattern.to_owned(), MentionPattern::parse_alternatives(pattern))),
        );
        self.fields.extend(
            lists
                .fields
                .iter()
                .filter_map(|key| key.split_once('.'))
                .map(|(owner, member)| (owner.into(), member.into())),
        );
        self.families.extend(lists.families.iter().map(|family| family.trim_end_matches('*').to_owned()));
        self.families.sort_unstable();
        self.caveat_targets.extend(lists.caveat_targets.iter().map(|&(hip, key)| (hip.into(), key.into())));
        let mixed_case_keys = lists.mixed_case_headers.iter().map(|key| key.as_bytes());
        self.mixed_case_headers.extend(mixed_case_keys.map(|key| (key.to_ascii_lowercase(), key.to_vec())));
        lists.families.iter().for_each(|family| self.family_prefixes.add(family.as_bytes()));
    }

    fn tables(&self) -> impl Iterator<Item = Table<'_>> {
        self.overlays.iter().map(|bytes| Table(bytes)).chain(iter::once(Table(BUILT_IN)))
    }

    /// Returns `false` if no key has `prefix`.
    #[inline]
    pub(crate) fn may_start_with(&self, prefix: Prefix) -> bool {
        Table(BUILT_IN).key_prefixes().may_have(prefix)
            || self.overlays.iter().any(|bytes| Table(bytes).key_prefixes().may_have(prefix))
    }

    /// Returns `false` if no namespace member has `prefix`.
    #[inline]
    pub(crate) fn may_have_member(&self, prefix: Prefix) -> bool {
        self.tables().any(|table| table.member_prefixes().may_have(prefix))
    }

    #[inline]
    fn may_cover(&self, key: &[u8]) -> bool {
        self.may_start_with(get_prefix(key))
    }

    /// Returns `false` if no key starts with `prefix`, which may have any length.
    pub(crate) fn may_have_prefix(&self, prefix: &[u8]) -> bool {
        prefix.len() < PREFIX_LENGTH || self.may_cover(prefix)
    }

    /// Returns `Some(None)` for an entry that is set to `false`.
    fn find_entry(&self, key: &[u8]) -> Option<Option<Rc<Mapping<'_>>>> {
        match self.overlays.iter().find_map(|bytes| Table(bytes).get(key)) {
            Some(found) => Some(Mapping::from_stored(found).map(Rc::new)),
            None => find_built_in(key).map(Some),
        }
    }

    #[inline]
    pub(crate) fn find_name(&self, name: &[u8]) -> Option<Rc<Mapping<'_>>> {
        if !self.may_cover(name) {
            return None;
        }
        self.find_entry(name).unwrap_or_else(|| self.find_family_member(name))
    }

    /// Whether `name` belongs to the API of HIP, its libraries or the support headers.
    pub(crate) fn is_hip_name(&self, name: &[u8]) -> bool {
        let has_prefix = name
            .trim_prefix(b"__")
            .trim_prefix(b"make_")
            .get(..3)
            .is_some_and(|prefix| prefix.eq_ignore_ascii_case(b"hip"));
        has_prefix
            && (HIP_ONLY_NAMES.iter().any(|it| it.as_bytes() == name)
                || name.starts_with(b"HIPIFY_")
                || name.starts_with(b"__hip_")
                || self.tables().any(|table| table.get(&make_hip_name_key(name)).is_some()))
    }

    /// Returns the entry of the longest `prefix*` key that matches `name`.
    fn find_family_member(&self, name: &[u8]) -> Option<Rc<Mapping<'_>>> {
        let (mut prefix, mut families) =
            (name, self.family_prefixes.may_have(get_prefix(name)).then_some(&self.families[..])?);
        loop {
            let nearest;
            (nearest, families) =
                families[..families.partition_point(|family| family.as_bytes() <= prefix)].split_last()?;
            if name.starts_with(nearest.as_bytes()) {
                let family = self.find_entry(format!("{nearest}*").as_bytes())??;
                return Some(Rc::new(Mapping {
                    key: intern(std::str::from_utf8(name).ok()?),
                    ..Rc::unwrap_or_clone(family)
                }));
            }
            prefix = &name[..nearest.bytes().zip(name).take_while(|(one, other)| one == *other).count()];
        }
    }

    /// Returns the entry of the header `path`, or else of the nearest directory that contains it.
    /// As on Windows, a backslash separates directories and letter case is ignored.
    pub(crate) fn find_header(&self, path: &[u8]) -> Option<Rc<Mapping<'_>>> {
        let path = std::str::from_utf8(path).ok()?;
        let mut key = make_header_key(&use_forward_slashes(strip_toolkit_directory(path))).into_bytes();
        key.make_ascii_lowercase();
        let mut directory_end = key.len();
        loop {
            let table_key = self.mixed_case_headers.get(&key).unwrap_or(&key);
            if self.may_cover(table_key)
                && let Some(mapping) = self.find_entry(table_key)
            {
                return mapping;
            }
            directory_end = memchr::memrchr(b'/', &key[..directory_end])?;
            key.truncate(directory_end);
            key.extend(b"/*>");
        }
    }

    pub(crate) fn find_name_or_header(&self, pattern: &[u8]) -> Option<Rc<Mapping<'_>>> {
        self.find_name(pattern).or_else(|| self.find_header(pattern))
    }

    /// Returns every enabled entry, sorted by key.
    pub(crate) fn all(&self) -> Vec<Mapping<'_>> {
        self.find_by_prefix("")
    }

    /// Returns the enabled entries whose key starts with `prefix`, sorted by key.
    pub(crate) fn find_by_prefix(&self, prefix: &str) -> Vec<Mapping<'_>> {
        let mut entries: Vec<_> = self.tables().flat_map(|table| table.find_by_prefix(prefix)).collect();
        entries.sort_by_key(|(key, _)| *key);
        entries.dedup_by_key(|(key, _)| *key);
        entries.into_iter().filter_map(Mapping::from_stored).collect()
    }

    /// Returns each value of `when.mentions` with its parsed patterns.
    pub(crate) fn mention_patterns(&self) -> impl Iterator<Item = (&str, &[MentionPattern])> {
        self.mention_patterns.iter().map(|(pattern, patterns)| (pattern.as_str(), patterns.as_slice()))
    }

    /// Returns the HIP name and the key of the entries that have a caveat.
    pub(crate) fn list_caveat_targets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.caveat_targets.iter().map(|(hip, key)| (hip.as_str(), key.as_str()))
    }

    /// Each key of `[fields]`, as its struct and its member.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.iter().map(|(owner, member)| (owner.as_str(), member.as_str()))
    }
}

/// Replaces each backslash, or doubled backslash, in an include path with `/`.
fn use_forward_slashes(path: &str) -> Cow<'_, str> {
    if path.contains('\\') { path.replace("\\\\", "/").replace('\\', "/").into() } else { path.into() }
}

/// Caches decoded entries per thread, since decoding costs more than the lookup.
fn find_built_in(key: &[u8]) -> Option<Rc<Mapping<'static>>> {
    thread_local! {
        static DECODED: RefCell<FxHashMap<&'static [u8], Rc<Mapping<'static>>>> = RefCell::default();
    }
    DECODED.with_borrow_mut(|decoded| {
        decoded.get(key).cloned().or_else(|| {
            let mapping = Rc::new(Mapping::from_stored(Table(BUILT_IN).get(key)?)?);
            decoded.insert(mapping.key.as_bytes(), Rc::clone(&mapping));
            Some(mapping)
        })
    })
}

/// Interns the name of a family member, which has no key in any table.
fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(kept);
    kept
}

/// Turns an absolute path such as `/usr/local/cuda-12.1/include/cuda.h` into the header's name.
fn strip_toolkit_directory(path: &str) -> &str {
    let is_toolkit = |directory: &str| {
        directory.split('/').any(|name| {
            name == "cuda"
                || name.strip_prefix("cuda-").is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit()))
        })
    };
    let parts = path.starts_with('/').then(|| path.split_once("/include/")).flatten();
    parts.filter(|(directory, _)| is_toolkit(directory)).map_or(path, |(_, name)| name)
}
