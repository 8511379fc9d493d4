//! The result of a query. Every `#if` branch and overload is visible, so there can be several candidates or none.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<T> {
    Known(T),
    /// At least two distinct candidates.
    Ambiguous(Vec<T>),
    Unknown(UnknownReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownReason {
    /// No file of the project that is visible here declares the name.
    Undeclared,
    Template,
    Macro,
    /// A construct that the model does not interpret, such as an overloaded operator.
    Unsupported,
    SyntaxError,
    TooComplex,
}

impl fmt::Display for UnknownReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Undeclared => "a declaration is not in the translated files",
            Self::Template => "it depends on a template argument",
            Self::Macro => "it depends on where a macro is expanded",
            Self::Unsupported => "it depends on overload resolution or deduction",
            Self::SyntaxError => "the statement does not parse",
            Self::TooComplex => "the expression is too long or too deeply nested",
        })
    }
}

impl<T: PartialEq> Answer<T> {
    /// Merges alternatives. One unknown alternative makes the result unknown, and so does an empty list.
    pub fn from_alternatives(alternatives: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct = Vec::new();
        for alternative in alternatives {
            let candidates = match alternative {
                Self::Known(candidate) => vec![candidate],
                Self::Ambiguous(candidates) => candidates,
                Self::Unknown(reason) => return Self::Unknown(reason),
            };
            for candidate in candidates {
                if crate::syntax::work_limit::charge_steps(distinct.len()) && !distinct.contains(&candidate) {
                    distinct.push(candidate);
                }
            }
        }
        match distinct.len() {
            0 | 1 => distinct.pop().map_or(Self::Unknown(UnknownReason::Undeclared), Self::Known),
            _ => Self::Ambiguous(distinct),
        }
    }

    pub fn and_then<U: PartialEq>(self, mut query: impl FnMut(T) -> Answer<U>) -> Answer<U> {
        match self {
            Self::Known(value) => query(value),
            Self::Ambiguous(candidates) => Answer::from_alternatives(candidates.into_iter().map(query)),
            Self::Unknown(reason) => Answer::Unknown(reason),
        }
    }

    /// Converts each candidate. The result is `Known` if they then all agree.
    pub fn map<U: PartialEq>(self, mut convert: impl FnMut(T) -> U) -> Answer<U> {
        self.and_then(|value| Answer::Known(convert(value)))
    }

    pub fn known(self) -> Option<T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn candidates(&self) -> &[T] {
        match self {
            Self::Known(value) => std::slice::from_ref(value),
            Self::Ambiguous(candidates) => candidates,
            Self::Unknown(_) => &[],
        }
    }

    /// Whether there is a candidate and every candidate satisfies `predicate`.
    pub fn is_certainly(&self, predicate: impl Fn(&T) -> bool) -> bool {
        !self.candidates().is_empty() && self.candidates().iter().all(predicate)
    }
}

impl<T> From<Option<T>> for Answer<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unknown(UnknownReason::Unsupported), Self::Known)
    }
}
