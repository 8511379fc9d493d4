//! A Bloom filter of a file's identifiers and macros, so that a lookup loads only the headers that may declare a name.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::syntax::{Source, name_hash};

const NAMES_PER_WORD: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct NameKey(u64);

impl NameKey {
    pub fn for_identifier(name: &[u8]) -> Self {
        Self(name_hash(name))
    }

    pub fn for_macro(name: &[u8]) -> Self {
        Self(FxBuildHasher.hash_one(name_hash(name)))
    }

    /// The key of `using namespace name;`.
    pub fn for_using_directive(name: &[u8]) -> Self {
        Self(FxBuildHasher.hash_one(!name_hash(name)))
    }

    fn get_mask(self) -> u64 {
        1 << (self.0 >> 58) | 1 << (self.0 >> 52 & 63) | 1 << (self.0 >> 46 & 63)
    }
}

#[derive(Clone, Debug, Default)]
pub struct NameFilter {
    /// The number of words is a power of two, or zero for a file that was not read.
    words: Box<[u64]>,
    macro_keys: Box<[NameKey]>,
}

impl NameFilter {
    pub fn from_source(source: &Source) -> Self {
        let macro_names = source.directives().filter_map(|directive| directive.macro_name().to_option());
        let macro_keys: Box<[NameKey]> = macro_names.map(|name| NameKey::for_macro(name.text())).collect();
        let opened_namespaces = source.occurrences("namespace").filter(|keyword| keyword.prev().is("using"));
        let keys = (source.name_hashes().map(NameKey))
            .chain(macro_keys.iter().copied())
            .chain(opened_namespaces.map(|keyword| NameKey::for_using_directive(keyword.next().path_end().text())));
        Self { words: Self::from_keys(source.name_hashes().len(), keys).words, macro_keys }
    }

    /// Returns a filter of the macros of all `filters`, which answers most lookups without a search of the headers.
    pub fn merge_macros<'f>(filters: impl Iterator<Item = &'f Self> + Clone) -> Self {
        let keys = filters.flat_map(|filter| filter.macro_keys.iter().copied());
        Self::from_keys(keys.clone().count(), keys)
    }

    fn from_keys(key_count: usize, keys: impl Iterator<Item = NameKey>) -> Self {
        let mut words = vec![0; key_count.div_ceil(NAMES_PER_WORD).next_power_of_two()];
        for key in keys {
            let index = key.0 as usize & (words.len() - 1);
            words[index] |= key.get_mask();
        }
        Self { words: words.into(), macro_keys: Box::default() }
    }

    #[inline]
    pub fn may_contain(&self, key: NameKey) -> bool {
        let word = self.words.get(key.0 as usize & self.words.len().wrapping_sub(1));
        word.is_some_and(|word| word & key.get_mask() == key.get_mask())
    }
}
