//! Drops `register`, which nvcc ignores and which C++17, HIP's dialect, rejects.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::dialect::keywords::ASM;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for keyword in file.nvcc_occurrences("register") {
        // `register int x asm("r8")` names a register, and C has implicit int.
        let pins_register = keyword
            .following_siblings()
            .take_while(|token| !token.is_any(&["=", ";"]))
            .any(|token| ASM.contains(token.text()));
        if keyword.next().is_identifier()
            && !keyword.prev().is_any(&["define", "undef"])
            && !pins_register
            && !file.context.is_c
        {
            changes.add(keyword.span(), "register").delete_token(keyword).describe("is an error for HIP compilers");
        }
    }
}
