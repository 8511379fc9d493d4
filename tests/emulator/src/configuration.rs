//! The settings that environment variables select.

use std::env;
use std::sync::LazyLock;

use crate::terminate;

#[derive(Clone, Copy, PartialEq)]
pub enum Architecture {
    Gfx90a,
    Gfx942,
    Gfx1100,
}

impl Architecture {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Gfx90a => "gfx90a",
            Self::Gfx942 => "gfx942",
            Self::Gfx1100 => "gfx1100",
        }
    }

    pub fn is_gfx9(self) -> bool {
        self != Self::Gfx1100
    }
}

pub struct Configuration {
    pub architecture: Architecture,
    /// Seeds the order in which wavefronts run.
    pub seed: u64,
    /// The number of consecutive instructions without progress after which a kernel counts as hung.
    pub hang_limit: u64,
    pub prints_statistics: bool,
}

pub static CONFIGURATION: LazyLock<Configuration> = LazyLock::new(|| {
    let name = env::var("HIPEMU_ARCH").unwrap_or_default();
    let architectures = [Architecture::Gfx90a, Architecture::Gfx942, Architecture::Gfx1100];
    let Some(architecture) = architectures.into_iter().find(|architecture| architecture.get_name() == name) else {
        terminate(format!("HIPEMU_ARCH is `{name}`; expected gfx90a, gfx942 or gfx1100"))
    };
    Configuration {
        architecture,
        seed: read_integer("HIPEMU_SEED", 0),
        hang_limit: read_integer("HIPEMU_HANG_LIMIT", 5_000_000),
        prints_statistics: read_integer("HIPEMU_STATS", 0) != 0,
    }
});

fn read_integer(variable: &str, default: u64) -> u64 {
    let Ok(text) = env::var(variable) else { return default };
    text.parse().unwrap_or_else(|_| terminate(format!("{variable} is `{text}`; expected an unsigned integer")))
}
