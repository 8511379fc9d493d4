//! Which findings `check` reports for a file, and which of them fail it.

use super::Args;
use crate::cli::common::resolve_flag_pair;
use crate::config::{Config, FailOn, NamedCode};
use crate::findings::Code;
use crate::project::ProjectFile;

pub struct Policy {
    pub enabled_codes: Vec<Code>,
    pub fail_on: FailOn,
    is_portable: bool,
}

impl Policy {
    /// `configs` is ordered innermost first. In a port, `portable` is upstream's setting, and does not apply.
    pub fn new(args: &Args, configs: &[&Config], is_in_port: bool) -> Self {
        let is_portable = resolve_flag_pair(args.portable, args.no_portable)
            .unwrap_or_else(|| !is_in_port && configs.iter().find_map(|config| config.portable) == Some(true));
        // `--select` replaces both lists of the configuration.
        let (selected, ignored): (&[NamedCode], &[NamedCode]) = match &args.select[..] {
            [] => (
                configs.iter().find_map(|config| config.select.as_deref()).unwrap_or_default(),
                configs.iter().find_map(|config| config.ignore.as_deref()).unwrap_or_default(),
            ),
            selected => (selected, &[]),
        };
        let contains = |codes: &[NamedCode], code: Code| codes.iter().any(|named_code| named_code.0 == code);
        let is_enabled = |&code: &Code| {
            (selected.is_empty() || contains(selected, code))
                && !contains(ignored, code)
                && !contains(&args.ignore, code)
                && !(is_portable && code.is_fixed_by_translation())
        };
        let fail_on = args.fail_on.or_else(|| configs.iter().find_map(|config| config.fail_on)).unwrap_or_default();
        Self { enabled_codes: Code::all().iter().copied().filter(is_enabled).collect(), fail_on, is_portable }
    }

    pub fn for_file(args: &Args, file: &ProjectFile, is_in_port: bool) -> Self {
        let configs: Vec<&Config> = file.scope.iter().flat_map(|scope| scope.list_configs()).collect();
        let mut policy = Self::new(args, &configs, is_in_port);
        // A hook passes only the changed files. Translating the whole tree covers their headers.
        if policy.is_portable && !file.in_tree {
            policy.enabled_codes.retain(|code| *code != Code::IncludeOutsidePaths);
        }
        policy
    }
}
