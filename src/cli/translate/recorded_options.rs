//! The flags that a port records, so that a later run without them gives the same translation.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::PortArgs;
use crate::cli::common::{CommonArgs, select_fixable_codes};
use crate::cli::console;
use crate::config::{NamedCode, read_text};
use crate::options::Options;
use crate::output::get_options_path;
use crate::project::paths::{joined, make_relative_path, resolve_path, to_forward_slashes};
use crate::project::{At, Error, Selection};
use crate::text::escape_path;

const HEADER: &str = "# The flags of this port. `$INPUT` and `$OUTPUT` are its input directory and its own.\n";
const INPUT_VARIABLE: &str = "$INPUT";
const OUTPUT_VARIABLE: &str = "$OUTPUT";

/// Every flag that affects the output.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OutputFlags {
    /// `None` leaves the choice to `hipify.toml`.
    pub rename: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fix: Vec<String>,
    #[serde(flatten)]
    pub common: CommonArgs,
}

impl OutputFlags {
    pub fn from_args(args: &PortArgs, rename: Option<bool>) -> Result<Self, Error> {
        let fix = select_fixable_codes(&args.fix)?.into_iter().map(|code| code.description().name.into()).collect();
        Ok(Self { rename, fix, common: args.common.clone() })
    }

    pub fn build_settings(&self, paths: &[PathBuf]) -> Result<(Selection, Options), Error> {
        let (mut selection, mut options) = self.common.settings(paths)?;
        selection.rename = self.rename.unwrap_or(selection.rename);
        options.fixes = select_fixable_codes(&self.parse_fixes()?)?;
        Ok((selection, options))
    }

    /// Takes each option that is not set from the port in `output`, unless `args` has `--reset-options`.
    pub fn add_recorded(&mut self, args: &PortArgs, input: &Path, output: &Path) -> Result<(), Error> {
        if !args.reset_options
            && let Some(recorded) = Self::read_recorded(input, output)?
        {
            console::print_stderr(format!("Using the flags recorded in {}.\n", escape_path(&get_options_path(output))));
            self.merge_recorded(recorded, args.no_fix);
        }
        Ok(())
    }

    fn parse_fixes(&self) -> Result<Vec<NamedCode>, Error> {
        self.fix.iter().map(|name| name.parse().at(Path::new("--fix"))).collect()
    }

    fn parse_file(text: &str) -> Result<Self, String> {
        let table: toml::Table = toml::from_str(text).map_err(|error| error.message().to_owned())?;
        let flags: Self = table.clone().try_into().map_err(|error| error.message().to_owned())?;
        // `deny_unknown_fields` does not support `flatten`, so an unknown key is one that serialization drops.
        let known_keys = toml::Table::try_from(&flags).map_err(|error| error.to_string())?;
        let is_default =
            |value: &toml::Value| value.as_bool() == Some(false) || value.as_array().is_some_and(Vec::is_empty);
        match table.iter().find(|(key, value)| !known_keys.contains_key(*key) && !is_default(value)) {
            Some((key, _)) => Err(format!("unknown key `{key}`")),
            None => Ok(flags),
        }
    }

    /// The flags that the port in `output` recorded, if any.
    fn read_recorded(input: &Path, output: &Path) -> Result<Option<Self>, Error> {
        let path = get_options_path(output);
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Ok(None);
        }
        let mut recorded = Self::parse_file(&read_text(&path)?)
            .map_err(|cause| Error::new(&path, format!("{cause}; correct the file, or run with --reset-options")))?;
        recorded.common.map_paths(|path| {
            let mut roots = [(INPUT_VARIABLE, input), (OUTPUT_VARIABLE, output)].into_iter();
            let expand = |(name, root)| Some(joined(&resolve_path(root), path.strip_prefix(name).ok()?));
            roots.find_map(expand).unwrap_or_else(|| path.into())
        });
        Ok(Some(recorded))
    }

    /// Takes each option that is not set from `recorded`. `clears_fixes` is `--no-fix`.
    fn merge_recorded(&mut self, recorded: Self, clears_fixes: bool) {
        self.rename = self.rename.or(recorded.rename);
        if self.fix.is_empty() && !clears_fixes {
            self.fix = recorded.fix;
        }
        self.common = self.common.merge_recorded(&recorded.common);
    }

    /// The text of the options file, without absolute paths. It is empty if no flag is set.
    pub fn render_file(&self, input: &Path, output: &Path) -> Result<String, Error> {
        let (input, output, mut flags) = (resolve_path(input), resolve_path(output), self.clone());
        flags.common.map_paths(|path| {
            let path = resolve_path(path);
            let count_steps = |root: &Path| make_relative_path(root, &path).iter().filter(|name| *name == "..").count();
            let is_nearer_to_output = count_steps(&output) < count_steps(&input);
            let (name, root) = if is_nearer_to_output { (OUTPUT_VARIABLE, &output) } else { (INPUT_VARIABLE, &input) };
            String::from_utf8_lossy_owned(to_forward_slashes(&Path::new(name).join(make_relative_path(root, &path))))
                .into()
        });
        let text = toml::to_string(&flags).at(&get_options_path(&output))?;
        Ok(if text.is_empty() { text } else { format!("{HEADER}{text}") })
    }
}
