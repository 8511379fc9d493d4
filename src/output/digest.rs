//! The content hash by which every kind of output is recognized.

use xxhash_rust::xxh3::Xxh3Default;

/// Uses git's heuristic.
pub fn is_text(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_none()
}

/// For text, the hash ignores carriage returns, which a checkout may add or remove.
pub fn hash_content(bytes: &[u8]) -> u64 {
    let mut hasher = Xxh3Default::new();
    hash_chunk(&mut hasher, bytes, is_text(bytes));
    hasher.digest()
}

pub fn hash_chunk(hasher: &mut Xxh3Default, bytes: &[u8], is_text: bool) {
    let mut start = 0;
    if is_text {
        for end in memchr::memchr_iter(b'\r', bytes) {
            hasher.update(&bytes[start..end]);
            start = end + 1;
        }
    }
    hasher.update(&bytes[start..]);
}
