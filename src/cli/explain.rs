//! `hipify-rs explain`

use super::{Status, console};
use crate::config::NamedCode;
use crate::project::Error;
use crate::report::explanation;

#[derive(clap::Args)]
pub struct Args {
    /// A code such as H101, or a name such as untranslated-api; without one, all are listed
    #[arg(value_name = "CODE")]
    code: Option<NamedCode>,
    /// Explain every finding
    #[arg(long, conflicts_with = "code")]
    all: bool,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    console::print(match args.code {
        Some(NamedCode(code)) => explanation::render_section(code),
        None if args.all => explanation::manual(),
        None => explanation::list(),
    })?;
    Ok(Status::Clean)
}
