//! The CUDA that a file uses, for a shim to supply, and the locations that a shim cannot reach.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::edit::{Detail, Rule, SourceChange};
use crate::findings::{self, Code, Finding};
use crate::mappings::NameKind;
use crate::options::{LaunchSyntax, Options};
use crate::rules::{ARCH_LEVELS, SourceFile, USUAL_LEVEL};
use crate::semantic::ApiUse;
use crate::semantic::ExecutionSpace;
use crate::syntax::dialect::{keywords, overloads};
use crate::syntax::{Declaration, Token};
use crate::text::Span;

/// How a name of the tables is used.
#[derive(Clone, Copy, Debug, Default)]
pub struct NameUse {
    pub in_c: bool,
    /// The program mentions what the entry's `when` asks about.
    pub is_special: bool,
    /// The project declares an overload of its own.
    pub is_overloaded: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// By their keys in the tables.
    pub names: BTreeMap<String, NameUse>,
    /// The includes that do not lead to the project's own files.
    pub includes: BTreeSet<String>,
    /// The starts of names that macros paste together, such as `cuda` in `cuda##name`.
    pub pasted_prefixes: BTreeSet<String>,
    /// The values of `__CUDA_ARCH__` at which some test would change its branch.
    excluded_arch_levels: BTreeSet<i64>,
    /// One file's findings, to be reported if [`Self::find_arch_level`] finds no level for the tree.
    pub arch_conflicts: Vec<Finding>,
    /// Some `__launch_bounds__` has arguments that HIP takes otherwise.
    pub has_launch_bounds: bool,
}

impl Usage {
    /// Makes a run edit nothing, fill in each outcome's usage, and report the limits of a shim.
    pub fn ask(options: &mut Options) {
        (options.report_translated, options.only_fixes, options.no_support) = (true, true, false);
        options.launch_syntax = LaunchSyntax::Chevrons;
        options.gathers_usage = true;
    }

    pub fn merge(&mut self, other: Self) {
        other.names.into_iter().for_each(|(key, usage)| self.add_name(&key, usage));
        self.includes.extend(other.includes);
        self.pasted_prefixes.extend(other.pasted_prefixes);
        self.excluded_arch_levels.extend(other.excluded_arch_levels);
        self.has_launch_bounds |= other.has_launch_bounds;
    }

    /// Returns a value of `__CUDA_ARCH__` at which every test takes the branch that it takes after translation.
    pub fn find_arch_level(&self) -> Option<i64> {
        ARCH_LEVELS.into_iter().find(|level| !self.excluded_arch_levels.contains(level))
    }

    fn add_name(&mut self, key: &str, usage: NameUse) {
        let known = self.names.entry(key.to_owned()).or_default();
        known.in_c |= usage.in_c;
        known.is_special |= usage.is_special;
        known.is_overloaded |= usage.is_overloaded;
    }

    /// Reads the usage from `changes`, and adds a finding for each change that a header cannot replace.
    pub(super) fn gather<'a>(file: &SourceFile<'a>, changes: &[SourceChange<'a>], findings: &mut Vec<Finding>) -> Self {
        let (mut usage, mut supplied_spans) = (Self::default(), FxHashSet::default());
        let translated_spans: FxHashSet<Span> =
            changes.iter().filter(|it| it.description.is_some()).map(|it| it.span).collect();
        for api_use in &file.api_uses {
            let (first, span, mapping) = (api_use.tokens.first, api_use.tokens.span(), &api_use.mapping);
            // A test that knows about HIP is right as it is.
            if mapping.kind == NameKind::Macro && !translated_spans.contains(&span) {
                continue;
            }
            let is_special = mapping.entry.when.as_ref().is_some_and(|when| file.context.mentions(when.mentions));
            let is_overloaded =
                mapping.kind == NameKind::Function && mapping.entry.in_hip && is_declared_in_code(first);
            usage.add_name(mapping.key, NameUse { in_c: file.context.is_c, is_special, is_overloaded });
            supplied_spans.insert(span);
            if let Some((code, cause)) = find_limit(api_use) {
                findings.push(make_limit_finding(code, span, mapping.key, &format!("`{}` {cause}", mapping.key)));
            }
        }
        for include in
            file.source.includes().filter(|it| it.token.is_active() && !file.context.is_project_include(it.token))
        {
            usage.includes.insert(String::from_utf8_lossy(include.path()).into_owned());
        }
        let find_statement = |span: Span| file.source.token_at(span.start).statement_start().span();
        let mut reported_statements: FxHashSet<Span> = findings.iter().map(|it| find_statement(it.span)).collect();
        for change in changes {
            let token = file.source.token_at(change.span.start);
            if let Detail::ArchLevels(levels) = &change.detail {
                usage.add_arch_levels(levels, change.span);
            }
            if !change.is_translation()
                || supplied_spans.contains(&change.span)
                || usage.supply(file, change.rule, token)
            {
                continue;
            }
            let code = match change.rule {
                Rule::Ptx => Code::InlinePtx,
                Rule::Launch if token.is_any(&["<", ">"]) => Code::UnsupportedApi,
                _ => Code::BehaviourDiffers,
            };
            let is_first_in_statement = reported_statements.insert(find_statement(change.span));
            if let Some(description) = &change.description {
                findings.push(make_limit_finding(
                    code,
                    change.span,
                    &change.subject,
                    &format!("`{}` {description}", change.subject),
                ));
            } else if is_first_in_statement {
                let message = format!("the code at `{}` must be rewritten for HIP", token.display());
                findings.push(make_limit_finding(code, token.span(), &token.display(), &message));
            }
        }
        findings::locate(&mut usage.arch_conflicts, &file.source.text);
        usage
    }

    /// `levels` are the values of `__CUDA_ARCH__` at which its use at `span` keeps its meaning.
    fn add_arch_levels(&mut self, levels: &[i64], span: Span) {
        self.excluded_arch_levels.extend(ARCH_LEVELS.into_iter().filter(|level| !levels.contains(level)));
        if !levels.contains(&USUAL_LEVEL) {
            let message = "this test needs another value of `__CUDA_ARCH__` than the rest of the tree";
            self.arch_conflicts.push(make_limit_finding(Code::BehaviourDiffers, span, "__CUDA_ARCH__", message));
        }
    }

    /// Records what a shim needs in place of the change by `rule` at `token`. Returns false if no header can do that.
    fn supply<'a>(&mut self, file: &SourceFile<'a>, rule: Rule, token: Token<'a>) -> bool {
        match rule {
            Rule::UserOverload if overloads::BUILT_INS.contains(token.text()) && is_declared_in_code(token) => {
                self.add_name(&token.display(), NameUse { is_overloaded: true, ..NameUse::default() });
            }
            Rule::LaunchBounds => self.has_launch_bounds = true,
            Rule::TokenPaste if token.next().is("##") => {
                self.pasted_prefixes.insert(token.display().into_owned());
            }
            Rule::VectorOperator => return is_device_operator(file, token),
            Rule::TokenPaste | Rule::ApiName | Rule::Include | Rule::Preamble | Rule::Check => {}
            _ => return false,
        }
        true
    }
}

fn make_limit_finding(code: Code, span: Span, subject: &str, message: &str) -> Finding {
    Finding::new(code, span, subject, format!("{message} (a shim cannot edit it)"))
}

fn is_declared_in_code(name: Token<'_>) -> bool {
    !name.in_directive() && name.is_in_global_scope() && !name.qualifier().exists() && Declaration::at(name).is_some()
}

/// A project's operator for the device alone wins a tie with HIP's, which is for the host too.
fn is_device_operator<'a>(file: &SourceFile<'a>, symbol: Token<'a>) -> bool {
    let parameters = symbol.following_siblings().take(4).find(|token| token.is("(")).map(Token::contents);
    let takes_scalar = parameters
        .is_none_or(|list| list.iter().any(|word| keywords::BUILTIN_TYPES.contains(word.text()) || word.is("uint")));
    let is_device_only =
        file.model.get_qualified_space(symbol.statement_start().to(symbol)) == Some(ExecutionSpace::Device);
    symbol.prev().is("operator") && is_device_only && !takes_scalar
}

fn find_limit(api_use: &ApiUse<'_>) -> Option<(Code, &'static str)> {
    let (first, mapping) = (api_use.tokens.first, &api_use.mapping);
    let is_ours = mapping.entry.hip.is_some_and(|hip| hip.starts_with("hipify::"));
    if mapping.entry.tagless && first.prev().is_any(&["struct", "enum", "union", "class"]) {
        Some((Code::UnsupportedApi, "is only a typedef in HIP, so no tag keyword may precede it"))
    } else if is_ours && mapping.key.contains("::") && api_use.tokens.single().is_some() {
        Some((Code::UnsupportedApi, "is ambiguous through a shim unless its namespace is spelled"))
    } else if mapping.kind == NameKind::Macro && first.prev().is("define") {
        Some((Code::BehaviourDiffers, "is defined here, after the shim has included HIP, so HIP does not see it"))
    } else {
        None
    }
}
