//! Overloads in a header that become one function, where a macro of the includer switches the second on.

use super::Property;
use crate::mappings::{Mappings, NameKind};
use crate::syntax::{Declaration, Function, Token};

/// `first` is the first occurrence of a type that is `hip` after translation.
pub fn list_properties<'s>(
    first: Token<'s>,
    hip: &'s str,
    mappings: &'s Mappings,
) -> impl Iterator<Item = Property> + 's {
    first.following_occurrences().filter_map(move |parameter_type| {
        let branch = parameter_type.branch().filter(|branch| branch.directive().keyword().is("ifdef"))?;
        let name = parameter_type.prev().prev();
        find_only_parameter_type(name).filter(|found| *found == parameter_type)?;
        let is_duplicate = |other: Token<'s>| {
            let is_alternative = branch.chain().any(|sibling| sibling.body().contains(other));
            find_only_parameter_type(other).filter(|found| found.text() != first.text() && !is_alternative).is_some_and(
                |found| {
                    mappings
                        .find_name(found.text())
                        .is_some_and(|alias| alias.kind == NameKind::Type && alias.entry.hip == Some(hip))
                },
            )
        };
        name.source.occurrences(name.text()).any(is_duplicate).then(|| Property::CollidesUnder {
            switch: branch.directive().operands().first.display().into(),
            function: name.display().into(),
            parameter_type: first.display().into(),
        })
    })
}

/// The `T` of a definition `name(T value) { … }`.
fn find_only_parameter_type(name: Token<'_>) -> Option<Token<'_>> {
    let parameter_type = name.next().next();
    let has_one = name.next().is("(") && parameter_type.next().next().is(")");
    let definition: Option<Function<'_>> = has_one.then(|| Declaration::at(name)?.function())?;
    definition.map(|_| parameter_type)
}
