//! Makes the integer atomics that PCIe lacks a compare-and-swap loop, where their address is seen to be managed memory.

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::Type;
use crate::syntax::{Call, Declaration, DeclarationKind, Function, Launch, Token, Tokens};

const ATOMICS: [&str; 7] = ["atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor", "atomicInc", "atomicDec"];
const ALLOCATORS: [&str; 4] = ["cudaMallocManaged", "cudaHostAlloc", "cudaMallocHost", "cudaHostGetDevicePointer"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let mut names = ATOMICS.iter().flat_map(|name| file.active_occurrences(name)).peekable();
    if !file.context.gpu_compiled || names.peek().is_none() {
        return;
    }
    let allocations = ALLOCATORS.iter().flat_map(|name| file.find_calls(name));
    let pointers: Vec<Declaration<'a>> =
        allocations.filter_map(|call| find_pointer(file, *call.arguments.first()?)).collect();
    for name in names.filter(|name| !name.is_member() && !name.prev().is("::") && file.means_cuda(*name)) {
        let Some(&address) = Call::at(name).as_ref().and_then(|call| call.arguments.first()) else { continue };
        let is_integer_address = || {
            file.model
                .get_type(address)
                .is_certainly(|it| it.pointer_depth == 1 && Type { pointer_depth: 0, ..*it }.integer_format().is_some())
        };
        if (!pointers.is_empty() || file.source.mentions("__managed__"))
            && find_pointer(file, address).is_some_and(|it| is_host_visible(file, it, &pointers))
            && is_integer_address()
            && file.model.is_undeclared(name)
            && let Some(change) = changes.add_with_support(file, "managed_atomics", name.span(), name.display())
        {
            let function = name.display();
            change.wrap("hipify::managed::", name.span(), "").describe("has no effect on host memory behind PCIe");
            let message = format!("`{function}` on managed or pinned memory is a compare-and-swap loop");
            changes.report(Code::BehaviourEmulated, name.span(), function, message);
        }
    }
}

/// Returns the first variable of an address expression such as `(void**)&pointer` or `&array[index]`.
fn find_pointer<'a>(file: &SourceFile<'a>, address: Tokens<'a>) -> Option<Declaration<'a>> {
    let names = address.iter().filter(|token| token.is_identifier() && !token.is_keyword());
    names.filter_map(|name: Token<'a>| file.model.resolve(name).known()).find(|it| !it.is_type_or_namespace())
}

/// Whether `variable` is `__managed__`, or a kernel parameter for which a launch passes one of `pointers`.
fn is_host_visible<'a>(file: &SourceFile<'a>, variable: Declaration<'a>, pointers: &[Declaration<'a>]) -> bool {
    if variable.kind != DeclarationKind::Parameter {
        return file.model.is_declared_with(variable.name, "__managed__");
    }
    let Some(kernel) = Function::from_parameters(variable.name.parent()) else { return false };
    let Some(index) = kernel.parameters.contents().parts().position(|it| it.contains(variable.name)) else {
        return false;
    };
    let get_argument = |launch: Launch<'a>| launch.close.last.next().contents().parts().nth(index);
    let arguments = file.list_launches(kernel).filter_map(get_argument);
    arguments.filter_map(|argument| find_pointer(file, argument)).any(|it| pointers.contains(&it))
}
