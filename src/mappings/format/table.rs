//! A hash table in one byte array. It contains no pointers, so the built-in table needs no loading.
//!
//! Layout: the [`PrefixFilter`]s of the keys and of their last segments, the slot count and key count, the slots
//! (offset and hash of a key), the key offsets in sorted order, the [`KeyLists`], then keys and entries. A key is
//! followed by the offset of its entry; keys with equal entries share one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::prefix_filter::{FILTER_BYTES, PrefixFilter};
use super::{NameKind, StoredEntry};

const WORD: usize = 4;
const SLOT: usize = 2 * WORD;
const COUNTS: usize = 2 * FILTER_BYTES;
const SLOTS: usize = COUNTS + 2 * WORD;

/// Returns the key of the header `path`. Its angle brackets keep it distinct from identifiers.
pub fn make_header_key(path: &str) -> String {
    ["<", path, ">"].concat()
}

/// Returns the key that records `name` as the target of some entry.
pub fn make_hip_name_key(name: &[u8]) -> Vec<u8> {
    [b"=", name].concat()
}

#[derive(Clone, Copy)]
pub struct Table<'a>(pub &'a [u8]);

impl<'a> Table<'a> {
    fn read_u32(self, offset: usize) -> usize {
        u32::from_le_bytes(self.0[offset..offset + WORD].try_into().expect("a word has four bytes")) as usize
    }

    fn read<T: Deserialize<'a>>(self, offset: usize) -> T {
        postcard::from_bytes(&self.0[offset..]).expect("the table was written by `encode`")
    }

    /// Reads a key as bytes, which skips UTF-8 validation.
    fn read_key(self, offset: usize) -> &'a [u8] {
        self.read(offset)
    }

    fn read_entry(self, offset: usize) -> (&'a str, StoredEntry<&'a str>) {
        let (key, stored) = self.read(offset);
        (key, self.read(stored))
    }

    #[inline]
    pub fn key_prefixes(self) -> PrefixFilter<&'a [u8]> {
        PrefixFilter(&self.0[..FILTER_BYTES])
    }

    /// Returns the filter for the segments after the last `::` of each key.
    #[inline]
    pub fn member_prefixes(self) -> PrefixFilter<&'a [u8]> {
        PrefixFilter(&self.0[FILTER_BYTES..COUNTS])
    }

    fn sorted_offsets(self) -> Range<usize> {
        let prefix = SLOTS + self.read_u32(COUNTS) * SLOT;
        prefix..prefix + self.read_u32(COUNTS + WORD) * WORD
    }

    pub fn get(self, key: &[u8]) -> Option<(&'a str, StoredEntry<&'a str>)> {
        let hash = xxh3_64(key);
        let (offset, _) = probe(hash, self.read_u32(COUNTS))
            .map(|slot| (self.read_u32(slot), self.read_u32(slot + WORD)))
            .take_while(|&(offset, _)| offset != 0)
            .find(|&(offset, check)| check == (hash >> 32) as usize && self.read_key(offset) == key)?;
        Some(self.read_entry(offset))
    }

    /// Every key that starts with `prefix`, in order, with its entry.
    pub fn find_by_prefix(self, prefix: &str) -> impl Iterator<Item = (&'a str, StoredEntry<&'a str>)> {
        let (sorted, _) = self.0[self.sorted_offsets()].as_chunks();
        let offset = |pattern: &[u8; WORD]| u32::from_le_bytes(*pattern) as usize;
        let first = sorted.partition_point(|pattern| self.read_key(offset(pattern)) < prefix.as_bytes());
        let entries = sorted[first..].iter().map(move |pattern| self.read_entry(offset(pattern)));
        entries.take_while(move |(key, _)| key.starts_with(prefix))
    }

    pub fn lists(self) -> KeyLists<'a> {
        self.read(self.sorted_offsets().end)
    }
}

/// The keys that a hash lookup of one identifier cannot find.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KeyLists<'a> {
    /// The values of `when.mentions` in all entries.
    #[serde(borrow)]
    pub mention_patterns: Vec<&'a str>,
    /// The keys of `[fields]`.
    pub fields: Vec<&'a str>,
    /// The names that end in `*`, sorted.
    pub families: Vec<&'a str>,
    /// The keys of the headers whose paths contain an uppercase letter.
    pub mixed_case_headers: Vec<&'a str>,
    /// The HIP name and the key of each name that has a caveat.
    pub caveat_targets: Vec<(&'a str, &'a str)>,
}

impl<'a> KeyLists<'a> {
    fn from_entries(stored_entries: &'a BTreeMap<String, StoredEntry<String>>) -> Self {
        let mentions = stored_entries.values().filter_map(|stored| Some(stored.entry.when.as_ref()?.mentions.as_str()));
        let fields =
            stored_entries.iter().filter(|(_, stored)| stored.kind == NameKind::Field).map(|(key, _)| key.as_str());
        Self {
            mention_patterns: mentions.collect::<BTreeSet<_>>().into_iter().collect(),
            fields: fields.collect(),
            families: stored_entries.keys().filter(|key| key.ends_with('*')).map(String::as_str).collect(),
            caveat_targets: (stored_entries.iter())
                .filter(|(key, stored)| stored.entry.caveat.is_some() && !key.starts_with('<'))
                .filter_map(|(key, stored)| Some((stored.entry.hip.as_deref()?, key.as_str())))
                .collect(),
            mixed_case_headers: (stored_entries.keys().map(String::as_str))
                .filter(|key| key.starts_with('<') && key.contains(char::is_uppercase))
                .collect(),
        }
    }
}

/// The offsets of the slots to try, by linear probing.
fn probe(hash: u64, slots: usize) -> impl Iterator<Item = usize> {
    (0..slots).map(move |step| SLOTS + ((hash as usize).wrapping_add(step) & (slots - 1)) * SLOT)
}

fn serialize(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("entries contain only serializable values")
}

pub(super) fn encode(stored_entries: &BTreeMap<String, StoredEntry<String>>) -> Vec<u8> {
    let slots = (stored_entries.len() * 2).next_power_of_two();
    let (mut keys, mut members) = (PrefixFilter::from_names(&[]), PrefixFilter::from_names(&[]));
    for key in stored_entries.keys() {
        keys.add(key.as_bytes());
        key.rsplit_once("::").inspect(|(_, member)| members.add(member.as_bytes()));
    }
    let mut bytes = [keys.0, members.0].concat();
    bytes.extend([slots as u32, stored_entries.len() as u32].map(u32::to_le_bytes).as_flattened());
    let sorted = Table(&bytes).sorted_offsets();
    bytes.resize(sorted.end, 0);
    bytes.extend(serialize(&KeyLists::from_entries(stored_entries)));

    let mut written: HashMap<Vec<u8>, usize> = HashMap::new();
    for ((key, stored), offset) in stored_entries.iter().zip(sorted.step_by(WORD)) {
        let entry_offset = *written.entry(serialize(stored)).or_insert_with_key(|stored| {
            bytes.extend(stored);
            bytes.len() - stored.len()
        });
        let hash = xxh3_64(key.as_bytes());
        let slot =
            probe(hash, slots).find(|&slot| Table(&bytes).read_u32(slot) == 0).expect("half the slots stay free");
        let filled = [(bytes.len() as u32).to_le_bytes(), ((hash >> 32) as u32).to_le_bytes()];
        bytes[slot..slot + SLOT].copy_from_slice(filled.as_flattened());
        bytes[offset..offset + WORD].copy_from_slice(&filled[0]);
        bytes.extend(serialize(&(key, entry_offset)));
    }
    bytes
}
