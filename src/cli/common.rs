//! The flags that several commands share. They override `hipify.toml`.

use std::ops::Not;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::{Arch, Config, NamedCode, RunConfig};
use crate::findings::Code;
use crate::mappings::Version;
use crate::options::{LaunchSyntax, Options};
use crate::project::compile_commands::Database;
use crate::project::{Error, Selection};

/// The one finding whose rule can edit.
const FIXABLE: Code = Code::NarrowSharedBytes;

/// The codes of `--fix`.
pub fn select_fixable_codes(fixes: &[NamedCode]) -> Result<Vec<Code>, Error> {
    let reject = |other: Code| {
        Error::new("--fix", format!("{} has no fix; only {} has", other.description().name, FIXABLE.description().name))
    };
    fixes.iter().map(|&NamedCode(code)| if code == FIXABLE { Ok(code) } else { Err(reject(code)) }).collect()
}

/// What to translate to.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Target")]
pub struct TargetArgs {
    /// The ROCm release to target [default: output that builds on 6.4 and on 7]
    #[arg(long, value_name = "VERSION")]
    #[serde(skip_serializing_if = "Option::is_none")]
    rocm: Option<Version>,
    /// Call rocBLAS, rocSPARSE, rocSOLVER and rocRAND directly
    #[arg(long, overrides_with = "no_roc")]
    #[serde(skip_serializing_if = "Not::not")]
    roc: bool,
    /// Undo `roc = true`
    #[arg(long, hide_short_help = true)]
    #[serde(skip_serializing_if = "Not::not")]
    no_roc: bool,
    /// The GPUs to target, such as gfx90a
    #[arg(long, value_name = "GPU", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arch: Vec<Arch>,
    /// How to write kernel launches
    #[arg(long, value_name = "SYNTAX")]
    #[serde(skip_serializing_if = "Option::is_none")]
    launch_syntax: Option<LaunchSyntax>,
    /// Write plain HIP, and report what would need a support header
    #[arg(long, overrides_with = "support")]
    #[serde(skip_serializing_if = "Not::not")]
    no_support: bool,
    /// Undo `support = false`
    #[arg(long, hide_short_help = true)]
    #[serde(skip_serializing_if = "Not::not")]
    support: bool,
    /// A TOML table that adds, replaces or switches off entries
    #[arg(long, value_name = "FILE")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    map: Vec<PathBuf>,
    /// The settings to use [default: the nearest hipify.toml]
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<PathBuf>,
    /// Read no hipify.toml
    #[arg(long, conflicts_with = "config", help_heading = "Settings")]
    #[serde(skip_serializing_if = "Not::not")]
    no_config: bool,
}

/// Returns `given`, or `recorded` if the flag was not given.
fn merge_list<T: Clone>(given: &[T], recorded: &[T]) -> Vec<T> {
    if given.is_empty() { recorded } else { given }.to_vec()
}

impl TargetArgs {
    /// A flag and its negation count as one option, so either overrides both recorded values.
    fn merge_recorded(&self, recorded: &Self) -> Self {
        let roc_source = if self.roc || self.no_roc { self } else { recorded };
        let support_source = if self.support || self.no_support { self } else { recorded };
        let config_source = if self.config.is_some() || self.no_config { self } else { recorded };
        Self {
            rocm: self.rocm.or(recorded.rocm),
            roc: roc_source.roc,
            no_roc: roc_source.no_roc,
            arch: merge_list(&self.arch, &recorded.arch),
            launch_syntax: self.launch_syntax.or(recorded.launch_syntax),
            no_support: support_source.no_support,
            support: support_source.support,
            map: merge_list(&self.map, &recorded.map),
            config: config_source.config.clone(),
            no_config: config_source.no_config,
        }
    }

    /// For a command without paths, which uses the `hipify.toml` nearest to the working directory.
    pub fn options(&self) -> Result<Options, Error> {
        build_options(&self.read_config(&[])?, &self.to_config()?)
    }

    fn read_config(&self, paths: &[PathBuf]) -> Result<Config, Error> {
        match &self.config {
            Some(path) => Config::read(path),
            None if self.no_config => Ok(Config::default()),
            None => Config::read_nearest(paths),
        }
    }

    fn to_config(&self) -> Result<Config, Error> {
        let mut config = Config::default();
        config.rocm = self.rocm;
        config.roc = resolve_flag_pair(self.roc, self.no_roc);
        config.support = resolve_flag_pair(self.support, self.no_support);
        config.launch_syntax = self.launch_syntax;
        config.arch = if self.arch.is_empty() { None } else { Some(self.arch.clone()) };
        config.read_tables(&self.map)?;
        Ok(config)
    }
}

/// Returns the value that `--FLAG` or `--no-FLAG` sets, if either is given.
pub fn resolve_flag_pair(is_enabled: bool, is_disabled: bool) -> Option<bool> {
    (is_enabled || is_disabled).then_some(is_enabled)
}

fn build_options(config: &Config, flags: &Config) -> Result<Options, Error> {
    let mut options = Options::default();
    config.apply_to_options(&mut options)?;
    flags.apply_to_options(&mut options)?;
    Ok(options)
}

/// Which files to read, and what to translate them to.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Files")]
pub struct CommonArgs {
    /// Leave files that match untranslated
    #[arg(long, value_name = "GLOB")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exclude: Vec<String>,
    /// Translate only files that match
    #[arg(long, value_name = "GLOB")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    include: Vec<String>,
    /// Also translate the files with this extension as sources
    #[arg(long = "extension", value_name = "EXT", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    extensions: Vec<String>,
    /// A directory to search for headers; never required
    #[arg(short = 'I', value_name = "DIR")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    include_folders: Vec<PathBuf>,
    /// A compile_commands.json, or its directory, to take header directories from; never required
    #[arg(short = 'p', value_name = "PATH")]
    #[serde(skip_serializing_if = "Option::is_none")]
    compile_commands: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

impl CommonArgs {
    /// Returns these flags, with the value from `recorded` for each option that was not given.
    pub fn merge_recorded(&self, recorded: &Self) -> Self {
        Self {
            exclude: merge_list(&self.exclude, &recorded.exclude),
            include: merge_list(&self.include, &recorded.include),
            extensions: merge_list(&self.extensions, &recorded.extensions),
            include_folders: merge_list(&self.include_folders, &recorded.include_folders),
            compile_commands: self.compile_commands.clone().or_else(|| recorded.compile_commands.clone()),
            target: self.target.merge_recorded(&recorded.target),
        }
    }

    /// Replaces the value of each `-I`, `-p`, `--map` and `--config` with the result of `map_path`.
    pub fn map_paths(&mut self, map_path: impl Fn(&Path) -> PathBuf) {
        let input_paths = self.include_folders.iter_mut().chain(&mut self.compile_commands);
        for path in input_paths.chain(&mut self.target.map).chain(&mut self.target.config) {
            *path = map_path(path);
        }
    }

    /// Returns the path of `-p`, after setting it to `default_path` if it was not given.
    pub fn resolve_database_path(&mut self, default_path: Option<PathBuf>) -> Option<PathBuf> {
        self.compile_commands = self.compile_commands.take().or(default_path);
        self.compile_commands.clone()
    }

    pub fn for_target(arch: &[Arch], rocm: Option<Version>) -> Self {
        Self { target: TargetArgs { arch: arch.to_vec(), rocm, ..TargetArgs::default() }, ..Self::default() }
    }

    pub fn settings(&self, paths: &[PathBuf]) -> Result<(Selection, Options), Error> {
        self.build_settings(self.read_run_config(paths)?, paths)
    }

    pub fn read_run_config(&self, paths: &[PathBuf]) -> Result<RunConfig, Error> {
        let (root, mut flags) = (self.target.read_config(paths)?, self.target.to_config()?);
        flags.include_folders = self.include_folders.clone();
        let reads_nested_files = self.target.config.is_none() && !self.target.no_config;
        Ok(RunConfig { root: Arc::new(root), flags: Arc::new(flags), reads_nested_files, is_check: false })
    }

    pub fn build_settings(&self, config: RunConfig, paths: &[PathBuf]) -> Result<(Selection, Options), Error> {
        let options = build_options(&config.root, &config.flags)?;
        let selection = Selection {
            paths: paths.to_vec(),
            exclude: self.exclude.clone(),
            include: self.include.clone(),
            extensions: [&self.extensions[..], &config.root.extensions].concat(),
            include_folders: [&self.include_folders[..], &config.root.include_folders].concat(),
            database: self.compile_commands.as_deref().map(Database::read).transpose()?.map(Arc::new),
            config: Some(config),
            ..Selection::default()
        };
        Ok((selection, options))
    }
}
