//! `hipify-rs completions`: the files that go with the binary.

use std::path::Path;

use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use super::{Cli, Status, console};
use crate::project::{At, Error};

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
enum Kind {
    Bash,
    Elvish,
    Fish,
    PowerShell,
    Zsh,
    /// The man page
    Man,
    /// The CMake module, HipifyRs.cmake
    CMake,
}

#[derive(clap::Args)]
pub struct Args {
    /// A shell, `man` or `cmake`
    #[arg(value_name = "KIND")]
    kind: Kind,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let text = match args.kind {
        Kind::Bash => completions(Shell::Bash),
        Kind::Elvish => completions(Shell::Elvish),
        Kind::Fish => completions(Shell::Fish),
        Kind::PowerShell => completions(Shell::PowerShell),
        Kind::Zsh => completions(Shell::Zsh),
        Kind::Man => render_man_page().at(Path::new("hipify-rs.1"))?,
        Kind::CMake => include_bytes!("../compat/cmake/HipifyRs.cmake").into(),
    };
    console::print(text).map(|()| Status::Clean)
}

fn completions(shell: Shell) -> Vec<u8> {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hipify-rs", &mut text);
    text
}

/// One page for all commands, so that there is one file to install.
fn render_man_page() -> std::io::Result<Vec<u8>> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render_title(&mut text)?;
    page.render_name_section(&mut text)?;
    page.render_synopsis_section(&mut text)?;
    page.render_options_section(&mut text)?;
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        let (page, mut part) = (clap_mangen::Man::new(subcommand.clone()), Vec::new());
        page.render_description_section(&mut part)?;
        page.render_synopsis_section(&mut part)?;
        page.render_options_section(&mut part)?;
        let heading = format!(".SH \"HIPIFY-RS {}\"\n", subcommand.get_name().to_uppercase());
        text.extend(heading.bytes().chain(bstr::ByteSlice::replace(&*part, ".SH ", ".SS ")));
    }
    page.render_extra_section(&mut text)?;
    page.render_version_section(&mut text)?;
    Ok(text)
}
