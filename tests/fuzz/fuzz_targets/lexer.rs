//! Any bytes, through the lexer and every rule.
#![no_main]

use std::sync::LazyLock;

use hipify_rs::Options;

static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let mut options = Options::default();
    options.report_translated = true;
    options
});

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    if let Ok(outcome) = hipify_rs::translate(source, &OPTIONS) {
        assert!(outcome.findings.is_sorted_by_key(|finding| finding.position));
    }
});
