use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A ROCm release, such as 6.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    /// The 6 of 6.4.
    pub major: u16,
    /// The 4 of 6.4.
    pub minor: u16,
}

impl FromStr for Version {
    type Err = String;

    /// Takes `7`, `7.0` and `7.0.2`; the patch level changes no API.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.split('.').map(str::parse::<u16>).collect::<Result<Vec<u16>, _>>().as_deref() {
            Ok(&[major]) => Ok(Self { major, minor: 0 }),
            Ok(&[major, minor] | &[major, minor, _]) => Ok(Self { major, minor }),
            _ => Err(format!("`{text}` is not a ROCm version such as 6.4")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
