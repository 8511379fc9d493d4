//! Lists what translating a tree would change, and what would be left to a person. Writes nothing.
//!
//!     cargo run --example port_tree -- PATH...

use hipify_rs::{Options, Project, Selection};

fn main() -> Result<(), hipify_rs::Error> {
    let mut selection = Selection::default();
    selection.paths = std::env::args_os().skip(1).map(Into::into).collect();
    let options = Options::default();
    let project = Project::open(&selection, &options)?;
    project.errors.iter().for_each(|error| eprintln!("{error}"));

    project.translate(
        |_, translation| Ok(translation.outcome),
        |file, result| match result {
            Ok(outcome) => {
                println!("{}: {} places translated", file.path.display(), outcome.translated);
                for finding in &outcome.findings {
                    println!("  line {}: {}", finding.position.line, finding.message);
                }
            }
            Err(error) => eprintln!("{error}"),
        },
    );
    Ok(())
}
