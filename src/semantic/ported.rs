//! What the branches of a file that is ported by hand say about the rest of its program.

use bstr::ByteSlice;

use super::Property;
use crate::mappings::Mappings;
use crate::syntax::dialect::platform::{AMD, AMD_DEVICE, WAVEFRONT};
use crate::syntax::{Branch, Directive, Platform, Source, Token, defines_cuda_names, is_hip_switch};

/// PyTorch's build defines `USE_ROCM` itself.
const TORCH_DIRECTORIES: [&[u8]; 3] = [b"ATen/", b"c10/", b"torch/"];

const WARP_WORDS: [&str; 6] = ["warp", "wave", "lanes", "shfl", "shuffle", "ballot"];

pub fn list_properties(source: &Source, mappings: &Mappings) -> Vec<Property> {
    let defined = source.directives().map(|directive| directive.macro_name()).filter(|name| is_hip_switch(name.text()));
    let mut properties: Vec<Property> = defined.map(|name| Property::DefinesSwitch(name.display().into())).collect();
    if source.includes().any(|include| TORCH_DIRECTORIES.iter().any(|directory| include.path().starts_with(directory)))
    {
        properties.push(Property::DefinesSwitch("USE_ROCM".into()));
    }
    let is_outermost =
        |branch: &Branch<'_>| branch.parent().is_none_or(|outer| outer.directive().hash.platform() == Platform::Both);
    for branch in source.branches().filter(|branch| branch.tests_for_hip() && is_outermost(branch)) {
        let mut body = branch.body().iter();
        match branch.directive().hash.platform() {
            Platform::Hip if body.any(handles_wavefront) => properties.push(Property::HandlesWavefronts),
            Platform::Cuda if body.any(|token| token.is_macro_name() || is_cuda_only(token, mappings)) => {
                properties.extend(find_only_switch(branch).map(Property::RequiresSwitch))
            }
            _ => {}
        }
        if branch.directive().hash.platform() == Platform::Hip && defines_cuda_names(branch) {
            properties.extend(find_only_switch(branch).map(Property::RequiresSwitch));
        }
    }
    properties
}

pub fn tests_for_amd(source: &Source) -> bool {
    let mut names = AMD.all.iter().chain(AMD_DEVICE.all).chain(&["USE_ROCM"]).flat_map(|name| source.occurrences(name));
    names.any(|name| name.directive().is_some_and(Directive::is_condition))
}

/// Whether an AMD branch names the warp, its lanes or a function that spans it.
pub fn ports_warp_code(source: &Source) -> bool {
    let concerns_warp = |token: Token<'_>| {
        let name = token.text().to_ascii_lowercase();
        token.is_identifier() && WARP_WORDS.iter().any(|word| name.contains_str(word))
    };
    let is_for_amd =
        |branch: &Branch<'_>| branch.tests_for_hip() && branch.directive().hash.platform() == Platform::Hip;
    source.branches().filter(is_for_amd).any(|branch| branch.body().iter().any(concerns_warp))
}

fn handles_wavefront(token: Token<'_>) -> bool {
    let names_warp_size =
        || token.text().to_ascii_lowercase().windows(4).any(|part| part == b"warp" || part == b"wave");
    let is_64 = token.next().is("64") || (token.next().is_any(&["=", "("]) && token.next().next().is("64"));
    token.is_identifier() && (WAVEFRONT.contains(token.text()) || (is_64 && names_warp_size()))
}

fn is_cuda_only(token: Token<'_>, mappings: &Mappings) -> bool {
    let found = match token.text() {
        [b'<' | b'"', path @ .., _] => mappings.find_header(path),
        name => mappings.find_name(name),
    };
    found.is_some_and(|found| !found.entry.in_hip)
}

/// The project's switch, if this `#if` tests nothing else.
fn find_only_switch(branch: Branch<'_>) -> Option<String> {
    let mut names = branch
        .chain()
        .flat_map(|branch| branch.directive().operands().iter())
        .filter(|token| token.is_identifier() && !token.is("defined"));
    let switch = names.next().filter(|name| is_hip_switch(name.text()))?;
    names.all(|name| name.text() == switch.text()).then(|| switch.display().into())
}
