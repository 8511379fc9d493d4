//! What a use of a mapped name becomes on a target. Translation and the shim both follow this plan.

use std::collections::BTreeMap;

use super::{CallForm, MappingEntry, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast<'a> {
    /// A kernel, which HIP takes as `const void*`.
    Kernel,
    /// A device variable, whose address HIP takes.
    Symbol,
    Type(&'a str),
}

/// The HIP name, or `None` if the name stays, and the support header that it needs.
#[derive(Clone, Copy)]
pub struct Replacement<'a> {
    pub name: Option<&'a str>,
    pub support: Option<&'a str>,
}

pub struct CallPlan<'e, 'a> {
    /// For a use that matches none of `forms`.
    pub replacement: Replacement<'a>,
    /// The overloads that differ from the rest, by argument count.
    pub forms: &'e [CallForm<'a>],
    /// Whether `forms` are the only way to call the HIP function.
    pub requires_form: bool,
    casts: Option<&'e BTreeMap<usize, &'a str>>,
}

impl<'e, 'a> CallPlan<'e, 'a> {
    /// `name` is what `target` resolves `entry` to. `is_mentioned` tells whether the entry's `when` applies.
    pub fn new(entry: &'e MappingEntry<'a>, target: &Target, name: Option<&'a str>, is_mentioned: bool) -> Self {
        if target.roc && entry.roc.is_some() {
            let replacement = Replacement { name, support: entry.roc_call.as_ref().and_then(|form| form.support) };
            return Self { replacement, forms: entry.roc_call.as_slice(), requires_form: true, casts: None };
        }
        let replacement = match &entry.when {
            Some(when) if is_mentioned => {
                Replacement { name: when.hip.or(name), support: when.support.or(entry.support) }
            }
            _ => Replacement { name, support: entry.support },
        };
        Self { replacement, forms: &entry.calls, requires_form: false, casts: Some(&entry.cast) }
    }

    /// Returns the casts by argument position, counted from 1, for a call that matches `form` or no form.
    pub fn get_casts(&self, form: Option<&CallForm<'a>>) -> BTreeMap<usize, Cast<'a>> {
        let parse_cast = |(&position, &target): (&usize, &&'a str)| match target {
            "kernel" => (position, Cast::Kernel),
            "symbol" => (position, Cast::Symbol),
            _ => (position, Cast::Type(target)),
        };
        self.casts.into_iter().chain(form.map(|form| &form.cast)).flatten().map(parse_cast).collect()
    }

    pub fn get_replacement(&self, form: Option<&CallForm<'a>>) -> Replacement<'a> {
        let Replacement { name, support } = self.replacement;
        form.map_or(self.replacement, |form| Replacement { name: form.hip.or(name), support: form.support.or(support) })
    }

    /// Whether every call has a cast.
    pub fn has_casts(&self) -> bool {
        self.casts.is_some_and(|casts| !casts.is_empty())
    }
}
