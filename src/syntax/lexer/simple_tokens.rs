//! The lexer's SIMD fast path. Most tokens are an identifier, a number or short punctuation, and bit masks over a
//! window of the text find those without an unpredictable branch on their kind or length.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

pub const WIDTH: usize = 64;

/// A set of ASCII bytes: for each low nibble, one bit per high nibble.
struct Set([u8; 16]);

impl Set {
    const fn from_bytes(mut bytes: &[u8]) -> Self {
        let mut highs = [0; 16];
        while let [byte, others @ ..] = bytes {
            highs[*byte as usize % 16] |= 1 << (*byte / 16);
            bytes = others;
        }
        Self(highs)
    }
}

const NAME: Set = Set::from_bytes(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$");
const DIGIT: Set = Set::from_bytes(b"0123456789");
const EXPONENT: Set = Set::from_bytes(b"eEpP");
const SIGN: Set = Set::from_bytes(b"+-");
const SPACE: Set = Set::from_bytes(b" \t\n\x0B\x0C\r\0");
const DOUBLES: Set = Set::from_bytes(b":+-&|");
const TAKES_EQUALS: Set = Set::from_bytes(b"=!<>+-*/%&|^");
const STARTS_COMMENT_AFTER_SLASH: Set = Set::from_bytes(b"/*");
/// These may also change the token before them, as in `R"(…)"`, `1'000` and a continued line.
const NEVER_SIMPLE: Set = Set::from_bytes(b"\"'\\#");

/// Each test gives one bit a byte, from the lowest.
struct Window<S: Simd> {
    bytes: u8x64<S>,
    lows: u8x64<S>,
    high_bits: u8x64<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    fn new(simd: S, bytes: &[u8; WIDTH]) -> Self {
        let bytes = u8x64::load_array_ref(simd, bytes);
        let bit_of = u8x16::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);
        Self { bytes, lows: bytes & 15, high_bits: u8x64::block_splat(bit_of).swizzle_dyn_within_blocks(bytes >> 4) }
    }

    #[inline(always)]
    fn match_byte(&self, byte: u8) -> u64 {
        self.bytes.simd_eq(byte).to_bitmask()
    }

    #[inline(always)]
    fn match_set(&self, set: Set) -> u64 {
        let highs = u8x64::block_splat(u8x16::load_array(self.bytes.simd, set.0)).swizzle_dyn_within_blocks(self.lows);
        !(highs & self.high_bits).simd_eq(0).to_bitmask()
    }
}

/// The simple tokens at the start of a window, up to the first that needs the scalar lexer or may continue past the
/// window.
pub struct SimpleTokens {
    first_bytes: u64,
    last_bytes: u64,
    pub count: usize,
    /// Whether the next token needs the scalar lexer.
    pub stop_early: bool,
}

impl SimpleTokens {
    /// `bytes` must not start inside a token. `following` is the same text from its second byte.
    #[inline(always)]
    pub fn at<S: Simd>(simd: S, bytes: &[u8; WIDTH], following: &[u8; WIDTH]) -> Self {
        let window = Window::new(simd, bytes);
        let names = window.match_set(NAME) | window.bytes.simd_ge(0x80).to_bitmask();
        let (digits, dots) = (window.match_set(DIGIT), window.match_byte(b'.'));
        // An addition carries from a number's first digit through its letters and dots.
        let (number_starts, number_bytes) = (digits & !(names << 1), names | dots);
        let numbers = ((number_bytes.wrapping_add(number_starts) ^ number_bytes) & number_bytes) | number_starts;
        let repeats = window.bytes.simd_eq(u8x64::load_array_ref(simd, following)).to_bitmask();
        let pairs = (window.match_set(DOUBLES) & repeats)
            | (window.match_set(TAKES_EQUALS) & window.match_byte(b'=') >> 1)
            | (window.match_byte(b'-') & window.match_byte(b'>') >> 1);
        let continues = (names & names >> 1) | (numbers & numbers >> 1) | pairs;

        let never_simple = window.match_set(NEVER_SIMPLE);
        let needs_lexer = never_simple
            | ((names | numbers) & never_simple >> 1)
            | (window.match_byte(b'/') & window.match_set(STARTS_COMMENT_AFTER_SLASH) >> 1)
            | (dots & !numbers & (digits | dots) >> 1)
            | (numbers & window.match_set(EXPONENT) & window.match_set(SIGN) >> 1)
            | (pairs & pairs >> 1);
        let end = needs_lexer | 1 << (WIDTH - 1);
        let in_tokens = !window.match_set(SPACE);
        let last_bytes = in_tokens & !continues & !end & (end - 1);
        let (count, stop_early) = (last_bytes.count_ones() as usize, needs_lexer != 0);
        Self { first_bytes: in_tokens & !(continues << 1), last_bytes, count, stop_early }
    }

    /// Returns the start and end offset of each token. The exact size hint lets `extend` reserve once.
    #[inline(always)]
    pub fn offsets(&self) -> impl Iterator<Item = (usize, usize)> {
        let (mut first_bytes, mut last_bytes) = (self.first_bytes, self.last_bytes);
        (0..self.count).map(move |_| (take_lowest(&mut first_bytes), take_lowest(&mut last_bytes) + 1))
    }

    /// The offset after the last token.
    #[inline(always)]
    pub fn end(&self) -> usize {
        WIDTH - self.last_bytes.leading_zeros() as usize
    }
}

/// Clears the lowest set bit and returns its index.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    lowest
}
