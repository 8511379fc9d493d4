//! The members of `__half_raw` and `__half2_raw` are bit patterns in CUDA. HIP converts an initializer to half, and
//! makes the members of the pair structs. That also makes the assignment of a braced list to `half2` ambiguous.

use super::initializer_lists::find_initializer_lists;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Declaration, Token};

const SUPPORT_HEADER: &str = "raw_halves";
const SINGLES: [&str; 2] = ["__half_raw", "__nv_half_raw"];
const PAIRS: [&str; 2] = ["__half2_raw", "__nv_half2_raw"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for (type_names, function) in [(SINGLES, "make_raw_half"), (PAIRS, "make_raw_half2")] {
        for type_name in type_names.into_iter().flat_map(|name| file.nvcc_occurrences(name)) {
            for (open, _) in find_initializer_lists(&file.model, type_name).into_iter().filter(|it| it.1 == 0) {
                if has_integers(file, open)
                    && let Some(change) =
                        changes.add_with_support(file, SUPPORT_HEADER, open.span(), type_name.display())
                {
                    change.wrap(format!("hipify::{function}("), open.contents().span(), ")");
                    change.describe("takes bits in CUDA and a number in HIP");
                }
            }
        }
    }
    for type_name in ["half2", "__half2"].into_iter().flat_map(|name| file.nvcc_occurrences(name)) {
        for (open, _) in find_initializer_lists(&file.model, type_name) {
            if open.prev().is("=")
                && open.prev().prev().is_identifier()
                && Declaration::at(open.prev().prev()).is_none()
            {
                let change = changes.add(open.span(), type_name.display()).insert(open.span().start, "__half2");
                change.describe("is assigned a braced list, which is ambiguous in HIP");
            }
        }
    }
    if !PAIRS.iter().any(|name| file.source.mentions(name)) {
        return;
    }
    for name in ["x", "y"].into_iter().flat_map(|name| file.nvcc_occurrences(name)).filter(|name| name.is_member()) {
        let operand = name.postfix_start().to(name);
        if !operand.first.prev().prev().is("raw_bits")
            && !name.next().is(".")
            && file.model.get_object_type(name).is_certainly(|it| it.is_external(&PAIRS))
            && let Some(change) = changes.add_with_support(file, SUPPORT_HEADER, name.span(), "__half2_raw")
        {
            change.wrap("hipify::raw_bits(", operand.span(), ")").describe("has integer members only in CUDA");
        }
    }
}

fn has_integers<'a>(file: &SourceFile<'a>, open: Token<'a>) -> bool {
    let first = open.contents().parts().next();
    first.is_some_and(|value| file.model.get_type(value).is_certainly(|it| it.is_integer()))
}
