//! Reports the textures that have no software form, and so fail on AMD's newest data center GPUs.

use crate::findings::{Code, Severity};
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Branch, Token};

/// What HIP's headers define `__HIP_NO_IMAGE_SUPPORT` for.
const WITHOUT_UNITS: [&str; 3] = ["gfx94", "gfx95", "gfx9-4"];
/// The calls that create or bind an array or texture that only texture units can read.
const HARDWARE_CALLS: [&str; 9] = [
    "cudaBindTexture",
    "cudaMallocMipmappedArray",
    "cudaGraphicsSubResourceGetMappedArray",
    "cudaExternalMemoryGetMappedMipmappedArray",
    "cuArrayCreate",
    "cuArray3DCreate",
    "cuMipmappedArrayCreate",
    "cuTexObjectCreate",
    "cuModuleGetTexRef",
];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let needs_units = |name: &str| HARDWARE_CALLS.iter().any(|call| name.starts_with(call));
    let calls = file.api_uses.iter().filter(|it| needs_units(it.mapping.key)).map(|it| it.tokens.first);
    // HIP's own fetches, in code that was written for it or is only renamed.
    let is_renamed = |name: Token<'a>| file.find_api_use(name).is_some() && !file.options.no_support;
    let accesses = (file.source.names_with_prefix(|prefix| matches!(&prefix, b"tex" | b"sur")))
        .filter(|first| file.options.mappings.find_name(first.text()).is_some_and(|it| it.entry.in_hip))
        .flat_map(Token::following_occurrences)
        .filter(|name| name.is_active() && !name.is_member() && !name.qualifier().exists() && !is_renamed(*name))
        .filter(|name| name.find_argument_list().exists() && file.model.is_undeclared(*name));
    let mut uses: Vec<Token<'a>> = calls.chain(accesses).filter(|name| !is_guarded(*name)).collect();
    uses.sort_unstable_by_key(|name| name.span());

    let archs = &file.options.target.archs;
    if let Some(arch) = archs.iter().find(|arch| WITHOUT_UNITS.iter().any(|family| arch.starts_with(family))) {
        for token in uses {
            let name = token.display();
            let message = format!("`{name}` needs texture units, which {arch} lacks");
            changes.report(Code::NoTextureUnits, token.span(), name, message);
        }
    } else if let Some(first) = uses.first().filter(|_| archs.is_empty()) {
        let name = first.display();
        let message = format!("`{name}` needs texture units, which gfx942 (MI300) and gfx950 lack");
        let finding = changes.report(Code::NoTextureUnits, first.span(), name, message);
        finding.severity = Severity::Note;
        finding.set_next_step("name your GPUs with `--arch`, which lists every use that fails on them");
    }
}

fn is_guarded(name: Token<'_>) -> bool {
    let tests_support = |branch: Branch<'_>| {
        branch.directive().operands().iter().any(|token| token.text().starts_with(b"__HIP_NO_IMAGE_SUPPORT"))
    };
    name.conditions().any(|branch| branch.chain().next().is_some_and(tests_support))
}
