//! Passes the address of a symbol. With per-thread streams, HIP's copy functions lack the template that takes it.

use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Call, Declaration};

/// Each function with the index of its symbol argument.
const FUNCTIONS: [(&str, usize); 4] = [
    ("cudaMemcpyToSymbol", 0),
    ("cudaMemcpyToSymbolAsync", 0),
    ("cudaMemcpyFromSymbol", 1),
    ("cudaMemcpyFromSymbolAsync", 1),
];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for api_use in file.api_uses.iter().filter(|_| !file.context.is_c) {
        let Some(&(_, index)) = FUNCTIONS.iter().find(|(name, _)| *name == api_use.mapping.key) else { continue };
        let Some(call) = Call::at(api_use.tokens.last).filter(|call| call.template_arguments.is_empty()) else {
            continue;
        };
        let Some(&symbol) = call.arguments.get(index).filter(|it| it.last.path_start() == it.first) else { continue };
        // An array decays to its address.
        let is_scalar_symbol =
            |it: &Declaration<'a>| file.model.is_device_symbol(*it) && it.array_bounds().next().is_none();
        let (resolution, span) = (file.model.resolve(symbol.last), api_use.tokens.span());
        let is_indirect = || symbol.last.is_macro_parameter() || resolution.is_certainly(|it| it.name.prev().is("&"));
        if resolution.is_certainly(is_scalar_symbol) {
            changes.add(span, api_use.mapping.key).wrap("(const void*)&", symbol.span(), "");
        } else if is_indirect()
            && let Some(change) = changes.add_with_support(file, "symbol_address", span, api_use.mapping.key)
        {
            change.wrap("hipify::symbol_address(", symbol.span(), ")");
            change.describe("takes only the address of a symbol in HIP, if streams are per thread");
        }
    }
}
