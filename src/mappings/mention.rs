//! The patterns of a mapping entry's `when.mentions`.

#[derive(Clone, Debug)]
pub enum MentionPattern {
    Name(String),
    /// `.name`
    Member(String),
    /// `<prefix`, which matches the start of a header path.
    Header(String),
}

impl MentionPattern {
    /// Parses the `|`-separated alternatives.
    pub(super) fn parse_alternatives(pattern: &str) -> Vec<Self> {
        match pattern.split_at_checked(1) {
            Some((".", member)) => vec![Self::Member(member.into())],
            Some(("<", prefixes)) => prefixes.split('|').map(|prefix| Self::Header(prefix.into())).collect(),
            _ => pattern.split('|').map(|name| Self::Name(name.into())).collect(),
        }
    }
}
