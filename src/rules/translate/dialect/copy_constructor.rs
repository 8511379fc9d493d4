//! A launch copies its arguments on the host. Only nvcc accepts a copy constructor that is for the device alone.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::ExecutionSpace;
use crate::syntax::{Class, Function, Token, TypeName};

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for qualifier in file.nvcc_occurrences("__device__") {
        let Some(name) = qualifier.find_function_name().filter(|name| is_copy_constructor(*name)) else { continue };
        let Some(class) = Class::from_body(name.parent()) else { continue };
        let is_device_only =
            |it: &Token<'a>| file.model.get_qualified_space(it.declaration_head()) == Some(ExecutionSpace::Device);
        let host_constructors: Vec<Token<'a>> = class.list_constructors().filter(|it| !is_device_only(it)).collect();
        if is_device_only(&name)
            && Function::from_parameters(name.next()).is_some()
            && !host_constructors.is_empty()
            && !host_constructors.into_iter().any(is_copy_constructor)
        {
            let change = changes.add(name.span(), name.display()).insert(qualifier.span().start, "__host__ ");
            change.describe("cannot be copied on the host, which a launch needs in HIP");
        }
    }
}

fn is_copy_constructor(name: Token<'_>) -> bool {
    let parameters = name.next().contents();
    let has_own_type = || TypeName::from_parameter(parameters).name().is_some_and(|it| it.text() == name.text());
    let mentions = |text: &[u8]| parameters.top_level_tokens().any(|token| token.text() == text);
    mentions(name.text()) && mentions(b"&") && parameters.parts().count() == 1 && has_own_type()
}
