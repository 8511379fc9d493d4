//! Lays a plan out as files.

use std::collections::BTreeMap;

use super::declaration::get_prefixed_name;
use super::language_mode::LanguageMode;
use super::plan::{Header, Include, Part, Plan};
use crate::mappings::SupportHeader;
use crate::syntax::dialect::platform::CUDA_DEVICE;

/// Holds all of a shim but the headers that have CUDA's names.
const DIRECTORY: &str = "hipify_shim";
const SUSPENDED: &str = "HIPIFY_SHIM_SUSPENDED";
/// Both a built-in variable and a member of the device's properties.
const WARP_SIZE: &str = "warpSize";

pub fn files(plan: &Plan<'_>) -> BTreeMap<String, String> {
    let hidden: Vec<&str> = (plan.macros.keys().map(String::as_str).chain(plan.tested.keys().copied()))
        .chain(plan.level.as_ref().map(|_| CUDA_DEVICE))
        .collect();
    let suspend: String =
        hidden.iter().map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n")).collect();
    let resume: String = hidden.iter().map(|name| format!("#pragma pop_macro(\"{name}\")\n")).collect();
    let mut inner = vec![
        ("core".to_owned(), render_core(plan)),
        ("calls".to_owned(), include_str!("calls.h").to_owned()),
        ("suspend".to_owned(), format!("// Hides CUDA's names from ROCm's headers.\n#define {SUSPENDED}\n{suspend}")),
        ("resume".to_owned(), format!("#undef {SUSPENDED}\n{resume}\n{}", render_tested_macros(plan))),
    ];
    inner.extend(plan.has_launch_bounds.then(|| ("launch_bounds".into(), include_str!("launch_bounds.h").into())));
    inner.extend(parts(plan).map(|(library, part)| (get_part_name(library), render_part(part))));

    let of_parts = plan.parts.values().flat_map(|part| &part.includes).map(|(include, _)| include);
    let mut support: Vec<&'static SupportHeader> = Vec::new();
    for include in of_parts.chain(plan.headers.values().flat_map(|header| &header.includes)) {
        if let Include::Support(header) = include {
            header.add_with_dependencies(&mut support);
        }
    }
    inner.extend(support.iter().map(|header| (format!("support/{}", header.name), header.text.to_owned())));

    let named = plan.headers.iter().map(|(path, header)| (path.clone(), render_header(plan, header)));
    inner.into_iter().map(|(name, text)| (format!("{DIRECTORY}/{name}.h"), text)).chain(named).collect()
}

fn parts<'p>(plan: &'p Plan<'_>) -> impl Iterator<Item = (&'p str, &'p Part)> {
    plan.parts.iter().filter(|(_, part)| !part.is_empty()).map(|(library, part)| (*library, part))
}

fn get_part_name(library: &str) -> String {
    format!("library/{}", library.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

fn include_shim_header(name: &str) -> String {
    format!("#include <{DIRECTORY}/{name}.h>\n")
}

fn render_include(include: &Include) -> String {
    match include {
        Include::System(path) => format!("#include <{path}>\n"),
        Include::Next(path) => format!("#include_next <{path}>\n"),
        Include::Support(header) => include_shim_header(&format!("support/{}", header.name)),
    }
}

/// Renders each language mode's lines under its `#if`.
fn guard_lines(lines: impl IntoIterator<Item = (LanguageMode, String)>) -> String {
    let mut groups: BTreeMap<LanguageMode, String> = BTreeMap::new();
    lines.into_iter().for_each(|(language_mode, line)| groups.entry(language_mode).or_default().push_str(&line));
    let under_test = |(language_mode, text): (LanguageMode, String)| match language_mode {
        LanguageMode::All => text,
        LanguageMode::Cpp => format!("#ifdef __cplusplus\n{text}#endif\n"),
        LanguageMode::Gpu => format!("#ifdef __HIPCC__\n{text}#endif\n"),
        LanguageMode::C => format!("#ifndef __cplusplus\n{text}#endif\n"),
    };
    groups.into_iter().map(under_test).collect()
}

/// What every file gets.
fn render_core(plan: &Plan<'_>) -> String {
    let mut text = "#pragma once\n\n".to_owned();
    for name in ["__HIP_PLATFORM_AMD__"].iter().chain(&plan.settings) {
        text += &format!("#ifndef {name}\n#define {name} 1\n#endif\n");
    }
    text += &format!("\n{}", include_shim_header("suspend"));
    if plan.macros.contains_key(WARP_SIZE) {
        let renamed = get_prefixed_name(WARP_SIZE);
        text += &format!(
            "#ifdef __HIPCC__\n\
             // The macro {WARP_SIZE} renames the member of hipDeviceProp_t too, so that gets both names.\n\
             #define {WARP_SIZE} : 0; union {{ int {WARP_SIZE}; int {renamed}; }}\n\
             #include <hip/hip_runtime_api.h>\n#undef {WARP_SIZE}\n#endif\n"
        );
    }
    text += &format!("#include <hip/hip_runtime.h>\n{}", include_shim_header("calls"));
    text.extend(
        parts(plan)
            .filter(|(_, part)| !part.is_on_demand)
            .map(|(library, _)| include_shim_header(&get_part_name(library))),
    );
    text += &guard_lines(plan.has_launch_bounds.then(|| (LanguageMode::Gpu, include_shim_header("launch_bounds"))));
    text += &guard_lines(plan.forwarders.iter().map(|forwarder| (LanguageMode::Gpu, format!("{forwarder}\n"))));
    text += &format!("{}\n", include_shim_header("resume"));
    text + &guard_lines(
        plan.macros.iter().map(|(name, (language_mode, hip))| (*language_mode, format!("#define {name} {hip}\n"))),
    )
}

/// Some of these tell which headers are included, so they are looked at again after each.
fn render_tested_macros(plan: &Plan<'_>) -> String {
    let arch = plan.level.as_ref().map(|level| (CUDA_DEVICE, "__HIP_DEVICE_COMPILE__", level.as_str()));
    let define = |(name, counterpart, value): (&str, &str, &str)| {
        format!("#if defined({counterpart}) && !defined({name})\n#define {name} {value}\n#endif\n")
    };
    plan.tested.iter().map(|(name, hip)| (*name, *hip, *hip)).chain(arch).map(define).collect()
}

fn render_part(part: &Part) -> String {
    let includes =
        guard_lines(part.includes.iter().map(|(include, language_mode)| (*language_mode, render_include(include))));
    let declarations =
        guard_lines(part.declarations.iter().map(|(language_mode, text)| (*language_mode, format!("{text}\n\n"))));
    format!("#pragma once\n\n{includes}\n{declarations}")
}

/// A ROCm header may include one of ours by its name. It gets the counterpart and nothing else.
fn render_header(plan: &Plan<'_>, header: &Header<'_>) -> String {
    let includes: String = header.includes.iter().map(render_include).collect();
    let part = parts(plan).find(|(library, part)| *library == header.library && part.is_on_demand);
    let part = part.map(|(library, _)| include_shim_header(&get_part_name(library))).unwrap_or_default();
    let [core, suspend, resume] = ["core", "suspend", "resume"].map(include_shim_header);
    format!("#ifdef {SUSPENDED}\n{includes}#else\n{core}{suspend}{includes}{part}{resume}#endif\n")
}
