//! Struct members that HIP names differently, lacks, has in another order, or cannot leave uninitialized.

use super::initializer_lists::find_initializer_lists;
use super::rename::{report_caveat, resolve_or_report};
use crate::edit::Segment;
use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Answer, ApiUse, BaseType, Type};
use crate::syntax::{Declaration, DeclarationKind, Token};
use crate::text::Span;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for (owner, member) in file.options.mappings.fields().filter(|(_, member)| file.source.mentions(member)) {
        translate_member(file, changes, owner, member);
    }
    for api_use in file.api_uses.iter().filter(|it| it.mapping.entry.needs_initializer && !file.context.is_c) {
        for variable in Declaration::from_type(api_use.tokens.last).filter(|it| it.kind == DeclarationKind::Variable) {
            let last = variable.array_bounds().last().map_or(variable.name, Token::matching_bracket);
            let is_object =
                variable.type_name.pointer_depth == variable.array_bounds().count() && !variable.type_name.is_reference;
            if is_object && last.next().is_any(&[";", ","]) && !variable.type_name.has_specifier("extern") {
                changes.add(variable.name.span(), api_use.mapping.key).insert(last.span().end, "{}");
            }
        }
    }
    for api_use in file.api_uses.iter().filter(|api_use| !api_use.mapping.entry.order.is_empty()) {
        for (open, dimension_count) in find_initializer_lists(&file.model, api_use.tokens.last) {
            let elements = open.contents().top_level_tokens().filter(|it| it.is("{") && it.prev().is_any(&["{", ","]));
            let lists: Vec<Token<'a>> = if dimension_count == 0 { vec![open] } else { elements.collect() };
            lists.into_iter().for_each(|list| reorder_fields(file, changes, api_use, list));
        }
    }
}

fn translate_member<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, owner: &str, member: &'a str) {
    let mappings = &file.options.mappings;
    let Some(mapping) = mappings.find_name(format!("{owner}.{member}").as_bytes()) else { return };
    // The struct's tag and versioned names extend its name, and have the same HIP name.
    let get_hip_name = |name: &[u8]| mappings.find_name(name)?.entry.hip;
    let is_owner = |object_type: Type<'a>| match object_type.base {
        BaseType::External(external) if external.name.starts_with(owner.as_bytes()) => {
            let hip_name = get_hip_name(external.name);
            external.name.len() == owner.len() || (hip_name.is_some() && hip_name == get_hip_name(owner.as_bytes()))
        }
        _ => false,
    };
    let mentioned_owners = mappings.fields().filter(|(other, it)| *it == member && file.source.mentions(other));
    let is_only_owner = mapping.entry.hip.is_some() && mentioned_owners.map(|(other, _)| other).eq([owner]);

    for name in file.active_occurrences(member).filter(|name| name.is_member()) {
        match find_outer_object_type(file, name).map(is_owner) {
            Answer::Known(true) => {}
            // Whatever the object is, the only struct in view that has this member is CUDA's.
            Answer::Unknown(_) if is_only_owner && file.model.find_declarations(name).is_empty() => {}
            Answer::Known(false) => continue,
            Answer::Unknown(_) if !is_only_owner => continue,
            _ => {
                let message =
                    format!("`{member}` has another name in HIP if this is a `{owner}`, but the type is not known");
                changes.report(Code::UnknownMeaning, name.span(), member, message);
                continue;
            }
        }
        report_caveat(changes, &mapping, name.span(), member);
        if let Some(Some(hip)) = resolve_or_report(file, changes, &mapping, name.span(), member) {
            let change = changes.add(name.span(), member).replace(name.span(), hip);
            change.describe(format!("is a CUDA field; in HIP it is `{hip}`"));
        }
    }
}

/// Returns the type of the innermost object in `a.b.member` whose type is known. CUDA's nested unions have no names.
fn find_outer_object_type<'a>(file: &SourceFile<'a>, mut member: Token<'a>) -> Answer<Type<'a>> {
    loop {
        let object_type = file.model.get_object_type(member);
        let before = member.prev().prev();
        let object_end = if before.is_any(&["{", ","]) { member.parent().prev() } else { before };
        match object_end.preceding_siblings().find(|token| !token.is_any(&["]", "="])) {
            Some(outer) if outer.is_member() && object_type.candidates().is_empty() => member = outer,
            _ => return object_type,
        }
    }
}

/// Puts the values of a list that gives fields by position into HIP's order.
fn reorder_fields<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>, api_use: &ApiUse<'a>, list: Token<'a>) {
    let (order, key) = (&api_use.mapping.entry.order, api_use.mapping.key);
    let mut values = list.contents().split_at_commas();
    values.pop_if(|last| last.is_empty());
    if values.iter().all(|value| value.is_empty() || value.first.is(".") || value.text() == b"0") {
        return;
    }
    let has_directive = list.contents().iter().any(|token| token.in_directive() != list.in_directive());
    if values.len() > order.len() || has_directive || values.iter().any(|it| it.is_empty() || it.first.is(".")) {
        let message =
            format!("the fields of `{key}` have another order in HIP, and this initializer cannot be reordered");
        changes.report(Code::BehaviourDiffers, list.span(), key, message).set_next_step("assign the fields by name");
        return;
    }

    let filler = if file.context.is_c { "{0}" } else { "{}" };
    let length = order.iter().rposition(|position| *position <= values.len()).map_or(0, |last| last + 1);
    let mut segments: Vec<Segment<'a>> = vec![Span::new(list.span().start, values[0].span().start).into()];
    for (index, position) in order[..length].iter().enumerate() {
        if index > 0 {
            let comma = values.get(index).map(|next| Span::new(values[index - 1].span().end, next.span().start));
            segments.push(comma.map_or(", ".into(), Segment::from));
        }
        segments.push(values.get(position - 1).map_or(filler.into(), |value| value.span().into()));
    }
    let span = list.span().to(values[values.len() - 1].span());
    changes.add(list.span(), key).rewrite(span, segments).describe("has its fields in another order in HIP");
}
