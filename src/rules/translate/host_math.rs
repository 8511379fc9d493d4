//! nvcc includes `<math.h>`, whose overloads make `sqrt(1.f)` a float and `isnan(x)` legal in host code. HIP does not.

use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Answer, ExecutionSpace, RequiredInclude};
use crate::syntax::dialect::keywords::HOST_MATH;
use crate::syntax::{Declaration, Token};

const HEADER: &str = "math.h";

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let opens_std =
        |keyword: Token<'a>| keyword.prev().is("using") && keyword.next().is("std") && !keyword.parent().exists();
    if !file.context.gpu_compiled
        || file.context.written_for_hip
        || file.context.includes(HEADER)
        || file.active_occurrences("namespace").any(opens_std)
    {
        return;
    }
    let is_host_call = |name: &Token<'a>| {
        name.next().is("(")
            && !name.is_member()
            && !name.qualifier().exists()
            && Declaration::at(*name).is_none()
            && file.model.get_execution_space(*name) != Answer::Known(ExecutionSpace::Device)
    };
    let first_calls = HOST_MATH.all.iter().filter_map(|name| file.active_occurrences(name).find(is_host_call));
    if let Some(call) = first_calls.min_by_key(|call| call.span()) {
        changes.add(call.span(), call.display()).required_includes.push(RequiredInclude::System(HEADER.into()));
    }
}
