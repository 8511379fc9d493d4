//! A Bloom filter on the first three bytes of a name. CUDA's names have few distinct prefixes, so it rejects most other
//! names.

pub const PREFIX_LENGTH: usize = 3;
const BITS: usize = 15;
pub const FILTER_BYTES: usize = (1 << BITS) / 8;

/// The first bytes of a name, padded with zeros.
pub type Prefix = [u8; PREFIX_LENGTH];

#[inline]
pub const fn get_prefix(name: &[u8]) -> Prefix {
    match *name {
        [] => [0, 0, 0],
        [first] => [first, 0, 0],
        [first, second] => [first, second, 0],
        [first, second, third, ..] => [first, second, third],
    }
}

/// One bit per prefix hash.
#[derive(Clone, Debug)]
pub struct PrefixFilter<Bytes = [u8; FILTER_BYTES]>(pub Bytes);

/// Returns the byte index and bit mask of a prefix.
#[inline]
const fn get_bit([first, second, third]: Prefix) -> (usize, u8) {
    let bit = u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9E37_79B9) as usize >> (32 - BITS);
    (bit / 8, 1 << (bit % 8))
}

impl PrefixFilter {
    pub const fn from_names(mut lists: &[&[&str]]) -> Self {
        let mut prefixes = Self([0; FILTER_BYTES]);
        while let [list, other_lists @ ..] = lists {
            let mut names = *list;
            while let [pattern, other_names @ ..] = names {
                prefixes.add(pattern.as_bytes());
                names = other_names;
            }
            lists = other_lists;
        }
        prefixes
    }

    /// Adds `name`, in which `*` matches any suffix.
    pub const fn add(&mut self, name: &[u8]) {
        let prefix = get_prefix(name);
        let (byte, bit) = get_bit(prefix);
        self.0[byte] |= bit;
        if matches!(prefix, [b'*', _, _] | [_, b'*', _] | [_, _, b'*']) {
            self.0 = [u8::MAX; FILTER_BYTES];
        }
    }
}

impl<Bytes: AsRef<[u8]>> PrefixFilter<Bytes> {
    /// Returns `false` if no name has `prefix`.
    #[inline]
    pub fn may_have(&self, prefix: Prefix) -> bool {
        let (byte, bit) = get_bit(prefix);
        self.0.as_ref()[byte] & bit != 0
    }
}
