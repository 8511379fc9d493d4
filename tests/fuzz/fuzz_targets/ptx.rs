//! Any text as the template of an `asm` statement.
#![no_main]

use std::sync::LazyLock;

static OPTIONS: LazyLock<hipify_rs::Options> = LazyLock::new(Default::default);

libfuzzer_sys::fuzz_target!(|template: &[u8]| {
    let operands = br#"" : "=r"(a), "+l"(b) : "r"(c), "f"(d), "l"(e), "n"(4), "h"(g), "d"(h)); }"#;
    let source = [br#"__device__ void f() { asm volatile(""#, template, operands].concat();
    let _ = hipify_rs::translate(&source, &OPTIONS);
});
