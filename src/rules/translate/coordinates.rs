//! Restores CUDA's conversions between `threadIdx`, `uint3` and `dim3`.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Declaration, Token, Tokens};

const BUILT_INS: [&str; 4] = ["threadIdx", "blockIdx", "blockDim", "gridDim"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    if !file.source.mentions("uint3") || file.context.is_c {
        return;
    }
    let is_variable_of = |value: Tokens<'a>, type_name: &str| {
        value.single().is_some_and(|name| !name.is_any(&BUILT_INS))
            && file.model.get_type(value).is_certainly(|it| it.is_external(&[type_name]))
    };
    let mut values: Vec<Tokens<'a>> = Vec::new();
    for (target_type, source_type) in [("uint3", "dim3"), ("dim3", "uint3")] {
        let variables = file.active_occurrences(target_type).flat_map(Declaration::from_type);
        values.extend(variables.map(Declaration::initializer).filter(|value| is_variable_of(*value, source_type)));
    }
    for launch in &file.launches {
        values.extend(launch.configuration().into_iter().take(2).filter(|size| is_variable_of(*size, "uint3")));
    }
    let built_ins = BUILT_INS.into_iter().flat_map(|name| file.active_occurrences(name));
    values.extend(built_ins.filter(|name| is_used_as_whole(file, *name)).map(|name| name.to(name)));

    for value in values.into_iter().filter(|value| file.means_cuda(value.first)) {
        if let Some(change) = changes.add_with_support(file, "coordinates", value.span(), value.first.display()) {
            change.wrap("hipify::coordinates(", value.span(), ")");
            change.describe("does not convert between `uint3` and `dim3` in HIP");
        }
    }
}

/// Whether the built-in `name` is assigned, returned or passed, where a `uint3` may be expected.
fn is_used_as_whole<'a>(file: &SourceFile<'a>, name: Token<'a>) -> bool {
    let is_value = name.prev().is_any(&["=", "return", "(", ","]) && name.next().is_any(&[";", ")", ","]);
    let is_converted =
        name.prev().prev().is_any(&["coordinates", "dim3"]) || name.prev().prev().prev().is_any(&["dim3", "auto"]);
    is_value && !is_converted && file.model.find_device_function(name).is_some() && file.model.is_undeclared(name)
}
