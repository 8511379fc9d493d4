//! Dependency rules in nvcc's layout.

use bstr::ByteSlice;

/// Rewrites the first rule of `rules` with ` : ` after the target and one prerequisite a line, as FindCUDA parses it.
pub fn format_rules(rules: &[u8]) -> Vec<u8> {
    let rules = rules.replace("\\\n", " ");
    let (first_rule, phony_rules) = rules.split_once_str("\n").unwrap_or((&rules, b""));
    let Some((target, prerequisites)) = first_rule.split_once_str(": ") else { return rules };
    let mut previous_byte = 0;
    let is_separator = |&byte: &u8| std::mem::replace(&mut previous_byte, byte) != b'\\' && byte == b' ';
    let paths = prerequisites.split(is_separator).filter(|path| !path.is_empty());
    [target, b" : ", &bstr::join(" \\\n    ", paths), b"\n", phony_rules].concat()
}
