//! The first and last occurrence of each distinct identifier. This is the hottest table of a run.

use rustc_hash::FxHashMap;

use super::{SPLICED, TokenData};

/// The text of identifiers that contain line continuations, by token index.
pub(in crate::syntax) type SplicedNames = FxHashMap<u32, Vec<u8>>;

/// The token indices of an identifier's first and last occurrence.
#[derive(Clone, Copy, Default)]
struct Chain {
    first: u32,
    last: u32,
    digest: Digest,
}

/// An identifier of up to 16 bytes, zero-padded; or the first eight bytes and a hash of a longer one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Digest(u64, u64);

const EXACT_LENGTH: usize = 16;
/// The 16 bytes from offset `16 - n` on keep the first `n` bytes of a name.
const MASKS: [[u8; EXACT_LENGTH]; 2] = [[0xFF; EXACT_LENGTH], [0; EXACT_LENGTH]];

impl Digest {
    /// Digests the first `length` bytes of `text`. Loading 16 bytes and masking avoids a branch on `length`.
    #[inline(always)]
    fn from_bytes(text: &[u8], length: usize) -> Self {
        let mask = MASKS.as_flattened().get(EXACT_LENGTH.wrapping_sub(length)..).and_then(<[u8]>::first_chunk);
        let value = match (text.first_chunk(), mask) {
            (Some(chunk), Some(mask)) => u128::from_le_bytes(*chunk) & u128::from_le_bytes(*mask),
            (None, _) => pad_with_zeros(&text[..length]),
            (Some(chunk), None) => {
                let first_eight = u128::from_le_bytes(*chunk) & u128::from(u64::MAX);
                first_eight | u128::from(xxhash_rust::xxh3::xxh3_64(&text[..length])) << 64
            }
        };
        Self(value as u64, (value >> 64) as u64)
    }

    #[inline(always)]
    fn hash(self) -> usize {
        let product = u128::from(self.0 ^ 0x243F_6A88_85A3_08D3) * u128::from(self.1 ^ 0x9E37_79B9_7F4A_7C15);
        (product as u64 ^ (product >> 64) as u64) as usize
    }
}

pub fn name_hash(name: &[u8]) -> u64 {
    Digest::from_bytes(name, name.len()).hash() as u64
}

/// Loads fewer than 16 bytes as an integer, with two overlapping loads instead of a loop.
#[inline(always)]
fn pad_with_zeros(name: &[u8]) -> u128 {
    if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        u128::from(u64::from_le_bytes(*first)) | u128::from(u64::from_le_bytes(*last)) << (8 * (name.len() - 8))
    } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        (u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (name.len() - 4))).into()
    } else {
        name.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)).into()
    }
}

/// Open addressing over `chains`, which stay in the order of first occurrence.
#[derive(Default)]
pub(in crate::syntax) struct NameIndex {
    /// An index into `chains`, or 0.
    slots: Vec<u32>,
    /// Index 0 is unused.
    chains: Vec<Chain>,
}

impl NameIndex {
    pub fn for_tokens(tokens: usize) -> Self {
        let name_count = (tokens / 8).clamp(16, 1024);
        let mut chains = Vec::with_capacity(name_count);
        chains.push(Chain::default());
        Self { slots: vec![0; (4 * name_count).next_power_of_two()], chains }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.chains[..])
    }

    pub fn shrink(&mut self) {
        self.chains = self.chains.to_vec();
    }

    #[inline]
    pub fn first(&self, name: &[u8]) -> Option<u32> {
        let (_, chain) = self.find_slot(Digest::from_bytes(name, name.len()));
        (chain != 0).then(|| self.chains[chain].first)
    }

    pub fn hashes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.chains[1..].iter().map(|chain| chain.digest.hash() as u64)
    }

    /// Each name's first three bytes and first token.
    #[inline]
    pub fn first_occurrences(&self) -> impl Iterator<Item = ([u8; 3], u32)> {
        self.chains[1..].iter().map(|chain| {
            let [first, second, third, ..] = chain.digest.0.to_le_bytes();
            ([first, second, third], chain.first)
        })
    }

    /// Links the identifier at `index` to its previous occurrence.
    #[inline(always)]
    pub fn link(&mut self, index: u32, tokens: &mut [TokenData], text: &[u8], spliced: &mut SplicedNames) {
        let TokenData { start, end, flags, .. } = tokens[index as usize];
        let (rest, length) = (&text[start as usize..], (end - start) as usize);
        let digest = match flags & SPLICED {
            0 => Digest::from_bytes(rest, length),
            _ => join_spliced_name(&rest[..length], spliced.entry(index).or_default()),
        };
        match self.find_slot(digest) {
            (slot, 0) => {
                self.slots[slot] = self.chains.len() as u32;
                self.chains.push(Chain { first: index, last: index, digest });
                if 2 * self.chains.len() > self.slots.len() {
                    self.grow_slots();
                }
            }
            (_, chain) => {
                let previous = std::mem::replace(&mut self.chains[chain].last, index);
                tokens[previous as usize].link = index;
            }
        }
    }

    #[cold]
    fn grow_slots(&mut self) {
        self.slots = vec![0; 4 * self.slots.len()];
        for chain in 1..self.chains.len() {
            let (slot, _) = self.find_slot(self.chains[chain].digest);
            self.slots[slot] = chain as u32;
        }
    }

    /// Returns the slot and chain index of `digest`, or its free slot and 0.
    #[inline(always)]
    fn find_slot(&self, digest: Digest) -> (usize, usize) {
        let mut slot = digest.hash();
        loop {
            slot &= self.slots.len() - 1;
            let chain = self.slots[slot] as usize;
            if chain == 0 || self.chains[chain].digest == digest {
                return (slot, chain);
            }
            slot += 1;
        }
    }
}

/// Appends `spelling` to `name` without its line continuations, and returns the digest of `name`.
#[cold]
fn join_spliced_name(spelling: &[u8], name: &mut Vec<u8>) -> Digest {
    name.extend(spelling.iter().filter(|byte| **byte != b'\\' && !byte.is_ascii_whitespace()));
    Digest::from_bytes(name, name.len())
}
