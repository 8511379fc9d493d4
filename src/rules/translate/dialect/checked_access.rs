//! `std::array::at` and `std::optional::value` call a host function that throws, so clang rejects them in device code.

use crate::rules::{ChangeSet, SourceFile};
use crate::text::Span;

/// Each member function with its class.
const ACCESSORS: [(&str, &str); 2] = [("at", "array"), ("value", "optional")];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for (member, class) in ACCESSORS {
        let calls =
            file.nvcc_occurrences(member).filter(|name| name.next().is("(") && name.prev().is_any(&[".", "->"]));
        for name in calls.filter(|name| file.model.find_device_function(*name).is_some()) {
            if !file.model.get_object_type(name).is_certainly(|it| it.is_external(&[class])) {
                continue;
            }
            let (operator, open) = (name.prev(), name.next());
            let object = operator.prev().postfix_start().to(operator.prev()).span();
            let Some(change) = changes.add_with_support(file, "checked_access", name.span(), member) else { continue };
            let callee = format!("hipify::{member}({}", if operator.is("->") { "*" } else { "" });
            let separator = if open.contents().is_empty() { "" } else { ", " };
            change.insert(object.start, callee).replace(Span::new(object.end, open.span().end), separator);
            change.describe("calls a host function, which only nvcc accepts in device code");
        }
    }
}
