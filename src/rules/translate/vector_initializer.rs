//! CUDA's vector types are aggregates and HIP's are classes, so an initializer must give every component.

use super::initializer_lists::find_initializer_lists;
use crate::edit::{Segment, SourceChange};
use crate::rules::{ChangeSet, MAX_EDITS, SourceFile};
use crate::semantic::{Answer, RequiredInclude, Type};
use crate::syntax::{Token, Tokens};

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let names = file.model.find_vector_type_names(file.context).into_iter().flat_map(Token::following_occurrences);
    for name in names.filter(|name| name.is_active() && file.means_cuda(*name)) {
        let has_tag = name.prev().is("struct") && !name.next().is_any(&["{", ";", ":"]);
        let lists = if file.context.is_c || has_tag { Vec::new() } else { find_initializer_lists(&file.model, name) };
        if lists.is_empty() && !has_tag {
            continue;
        }
        let Some(vector_type) = file.model.resolve_type_name(name).known() else { continue };
        let Some(width) = file.get_vector_width(vector_type) else { continue };
        let mut completer =
            Completer { file, change: changes.create(name.span(), name.display()), changes, vector_type, width };
        if has_tag {
            completer.change.delete_token(name.prev());
        }
        lists.into_iter().for_each(|(open, dimension_count)| completer.complete_list(open, dimension_count));
        let mut change = completer.change;
        if !change.edits.is_empty() {
            change.describe("is a class in HIP, not a plain struct");
            changes.push(change);
        }
    }
}

struct Completer<'a, 'r> {
    file: &'r SourceFile<'a>,
    changes: &'r mut ChangeSet<'a>,
    change: SourceChange<'a>,
    vector_type: Type<'a>,
    width: usize,
}

impl<'a> Completer<'a, '_> {
    fn complete_list(&mut self, open: Token<'a>, dimension_count: usize) {
        // More values than this exceed the limit on edits anyway.
        let mut values: Vec<Tokens<'a>> = open.contents().parts().take(3 * MAX_EDITS).collect();
        values.pop_if(|value| value.is_empty());
        let (Some(&first), Some(&last)) = (values.first(), values.last()) else { return };
        let has_directive = || open.contents().iter().any(|token| token.in_directive() != open.in_directive());
        let is_scalar = || self.file.model.get_type(first).map(Type::is_arithmetic);
        let width = self.width;
        let make_padding = |value_count: usize| ", 0".repeat(width.saturating_sub(value_count));
        if dimension_count > 0 && first.first.is("{") {
            let inner_lists = values.iter().filter(|value| value.first.is("{") && dimension_count < 8);
            inner_lists.for_each(|value| self.complete_list(value.first, dimension_count - 1));
        } else if has_directive() {
        } else if dimension_count > 0 {
            let is_zero = first.text().iter().all(|byte| b"0.fFuUlL".contains(byte)) && first.text().starts_with(b"0");
            if values.len() == 1 && is_zero && !open.prev().prev().prev().is("[") {
                self.change.remove(open.contents().span());
            } else if width > 1
                && is_scalar() == Answer::Known(true)
                && values.iter().all(|it| !it.is_empty() && !it.first.is("{"))
            {
                for group in values.chunks(width) {
                    self.change.insert(group[0].span().start, "{");
                    self.change.insert(group[group.len() - 1].span().end, make_padding(group.len()) + "}");
                }
            }
        } else if first.first.is(".") {
            let find_value = |component: &str| {
                let designated =
                    values.iter().find(|it| it.first.next().is(component) && it.first.next().next().is("="));
                designated.map_or(Segment::from("0"), |it| it.first.next().next().assigned_value().span().into())
            };
            let segments =
                COMPONENTS[..width].iter().flat_map(|component| [", ".into(), find_value(component)]).skip(1);
            self.change.rewrite(first.span().to(last.span()), segments.collect());
        } else if values.len() < width && !first.first.is("hipify") {
            let may_expand =
                |it: &Tokens<'a>| it.last.is_any(&["...", "__VA_ARGS__"]) || self.file.model.contains_keyword(*it, ",");
            let needs_padding = match values.len() {
                _ if values.iter().any(may_expand) => None,
                1 => is_scalar().known(),
                _ => Some(true),
            };
            match needs_padding {
                Some(true) => _ = self.change.insert(last.span().end, make_padding(values.len())),
                Some(false) => {}
                None => self.defer_to_compiler(first.first.to(last.last)),
            }
        }
    }

    /// Wraps `values` in a call whose overloads tell scalars from a vector.
    fn defer_to_compiler(&mut self, values: Tokens<'a>) {
        let Ok(header) = self.changes.find_support(self.file, "vector_braces", values.span(), &self.change.subject)
        else {
            return;
        };
        let cuda_name = self.vector_type.external_name().unwrap_or_default();
        let hip_name = self.file.options.mappings.find_name(cuda_name).and_then(|mapping| mapping.entry.hip);
        let call = format!("hipify::make_vector<{}>(", hip_name.unwrap_or(&String::from_utf8_lossy(cuda_name)));
        self.change.wrap(call, values.span(), ")").required_includes.push(RequiredInclude::Support(header));
    }
}
