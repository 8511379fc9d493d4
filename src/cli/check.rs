//! `hipify-rs check`

mod baseline;
mod fix;
mod policy;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};

use self::baseline::{BaselineFile, Verdict};
use self::policy::Policy;
use super::common::CommonArgs;
use super::{Status, console};
use crate::config::{self, Config, FailOn, NamedCode, RunConfig};
use crate::engine::Outcome;
use crate::findings::Code;
use crate::project::paths::parent;
use crate::project::walk::PortIndex;
use crate::project::{Error, Project, ProjectFile};
use crate::report::document::{CheckedFile, Document, Format, Part, Run};
use crate::report::fingerprint::Fingerprint;
use crate::report::summary::{Totals, format_count};

/// Output is buffered up to this size.
const WRITE_SIZE: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Files and directories; `-` reads standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Report only what translation could not handle: for trees that stay CUDA
    #[arg(long, overrides_with = "no_portable")]
    portable: bool,
    /// Undo `portable = true`
    #[arg(long, hide_short_help = true)]
    no_portable: bool,
    /// How to print findings
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    format: Format,
    /// The least severity that exits with 1 [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Report only these findings, by code or name
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    select: Vec<NamedCode>,
    /// Do not report these findings
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<NamedCode>,
    /// Report only findings that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept the present findings: write them to the baseline
    #[arg(long)]
    update_baseline: bool,
    /// Report all findings, although hipify.toml names a baseline
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    no_baseline: bool,
    /// First fix findings of this kind in place, and change nothing else
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    fix: Vec<NamedCode>,
    #[command(flatten)]
    common: CommonArgs,
}

impl Args {
    fn baseline(&self, config: &Config) -> Result<Option<BaselineFile>, Error> {
        match self.baseline.as_ref().or(config.baseline.as_ref()).filter(|_| !self.no_baseline) {
            Some(path) => BaselineFile::open(path, self.update_baseline).map(Some),
            None if self.update_baseline => {
                Err(Error::new("--update-baseline", "name the file with --baseline, or in hipify.toml"))
            }
            None => Ok(None),
        }
    }
}

/// Converts one file's outcome to its part of the output. It runs in parallel.
struct Checker {
    format: Format,
    colour: bool,
    baseline: Option<BaselineFile>,
    repository: PathBuf,
}

struct Done {
    part: Option<Part>,
    totals: Totals,
    fails: bool,
    verdict: Verdict,
    enabled_codes: Vec<Code>,
}

impl Checker {
    fn check(&self, path: &Path, location: &Path, policy: Policy, mut outcome: Outcome) -> Done {
        let findings = &mut outcome.findings;
        findings.retain(|finding| policy.enabled_codes.contains(&finding.code));
        let needs_fingerprints = self.format.has_fingerprints() || self.baseline.is_some();
        let mut fingerprints = if needs_fingerprints { Fingerprint::from_findings(findings) } else { Vec::new() };
        let verdict = (self.baseline.as_ref())
            .map(|baseline| baseline.filter_findings(location, findings, &mut fingerprints, &policy.enabled_codes))
            .unwrap_or_default();
        let part = (!findings.is_empty()).then(|| {
            let inside = location.strip_prefix(&self.repository).unwrap_or(location);
            let repository_path = &inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            self.format
                .render(&CheckedFile { path, repository_path, findings, fingerprints: &fingerprints }, self.colour)
        });
        let fails = findings.iter().any(|finding| policy.fail_on.covers(finding.severity));
        Done { part, totals: Totals::from_outcome(&outcome), fails, verdict, enabled_codes: policy.enabled_codes }
    }
}

/// The totals over all files.
struct Tally {
    document: Document,
    totals: Totals,
    fails: bool,
    verdict: Verdict,
    /// The codes that are enabled for any file.
    enabled_codes: BTreeSet<Code>,
}

impl Tally {
    fn add(&mut self, done: Done) -> Result<(), Error> {
        self.totals.add(done.totals);
        self.enabled_codes.extend(done.enabled_codes);
        self.fails |= done.fails;
        self.verdict.add(done.verdict);
        if let Some(part) = done.part {
            self.document.add(part);
        }
        if self.document.pending.len() < WRITE_SIZE {
            return Ok(());
        }
        let written = console::print(&self.document.pending);
        self.document.pending.clear();
        written
    }
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let run_config = RunConfig { is_check: true, ..args.common.read_run_config(&args.paths)? };
    let config = run_config.root.clone();
    let (selection, mut options) = args.common.build_settings(run_config, &args.paths)?;
    let mut ports = PortIndex::default();
    let is_in_port = |path: &PathBuf| {
        path.canonicalize()
            .is_ok_and(|location| ports.contains(if location.is_dir() { &location } else { parent(&location) }))
    };
    let roots_in_port: Vec<bool> = args.paths.iter().map(is_in_port).collect();
    let run_policy = Policy::new(args, &[&config], roots_in_port.contains(&true));
    let checker = Checker {
        format: args.format,
        colour: AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi,
        baseline: args.baseline(&config)?,
        repository: config::find_working_repository_root(),
    };
    let mut status = if args.fix.is_empty() { Status::Clean } else { fix::run(&args.fix, &selection, &options)? };
    options.report_translated = run_policy.enabled_codes.iter().any(|code| code.is_fixed_by_translation());
    // Whether the edits compose matters only to a tree that stays CUDA.
    options.only_fixes = options.report_translated;

    let document = Document::new(args.format);
    let mut format_counts = Tally {
        document,
        totals: Totals::default(),
        fails: false,
        verdict: Verdict::default(),
        enabled_codes: run_policy.enabled_codes.iter().copied().collect(),
    };
    let mut skipped_summary = String::new();
    if console::is_standard_input(&args.paths) {
        let (name, (_, outcome)) = (Path::new(console::STANDARD_INPUT), console::translate_standard_input(&options)?);
        format_counts.add(checker.check(name, &checker.repository.join(name), run_policy, outcome))?;
    } else {
        let project = Project::open(&selection, &options)?;
        console::print_stderr(project.describe_hip_backend());
        let check_file = |file: &ProjectFile, outcome: Outcome| {
            checker.check(&file.path, &file.location, Policy::for_file(args, file, roots_in_port[file.root]), outcome)
        };
        status = status.max(console::for_each_file(
            &project,
            |file, translation| Ok(check_file(file, translation.outcome)),
            |_, done| format_counts.add(done),
        ));
        for (file, outcome) in project.list_skipped_file_findings() {
            let mut done = check_file(file, outcome);
            done.totals.files = 0;
            format_counts.add(done)?;
        }
        skipped_summary = project.describe_skipped_paths();
    }

    let Tally { document, totals, fails, verdict, enabled_codes } = format_counts;
    let (rest, print_stderr) =
        document.finish(&Run { totals, accepted: verdict.accepted, is_complete: status == Status::Clean });
    console::print(rest)?;
    let checked = format_count(totals.files, "file");
    console::print_stderr(match checker.baseline {
        Some(baseline) => {
            format!("Checked {checked}: {}.\n", baseline.finish(verdict, totals, &Vec::from_iter(enabled_codes))?)
        }
        None if totals.findings().is_empty() => format!("Checked {checked}: no findings.\n"),
        None => format!("Checked {checked}: {}.\n", totals.findings()),
    });
    console::print_stderr(skipped_summary);
    if let Some(print_stderr) = print_stderr {
        console::print_stderr(print_stderr + "\n");
    }
    Ok(status.max(if fails { Status::Found } else { Status::Clean }))
}
