//! Decides what each used name and include becomes, from its entry.

use std::collections::{BTreeMap, BTreeSet};

use super::language_mode::LanguageMode;
use super::{RUNTIME, declaration};
use crate::engine::{NameUse, Usage};
use crate::mappings::{CallPlan, Mapping, NameKind, Resolution, SupportHeader};
use crate::options::Options;
use crate::syntax::dialect::overloads::BUILT_INS;
use crate::syntax::dialect::platform::CUDA_DEVICE;

/// Thrust keeps its include paths, so no entry leads to the header that declares its HIP namespaces.
const THRUST: (&str, &str, &str) = ("thrust/", "Thrust", "thrust/execution_policy.h");

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Include {
    System(String),
    /// The real header that one of ours has the name of.
    Next(String),
    Support(&'static SupportHeader),
}

/// What one library needs beyond macros.
#[derive(Default)]
pub struct Part {
    pub includes: BTreeSet<(Include, LanguageMode)>,
    pub declarations: BTreeSet<(LanguageMode, String)>,
    /// Its own headers bring it in. Otherwise every file gets it.
    pub is_on_demand: bool,
}

pub struct Header<'a> {
    pub includes: Vec<Include>,
    pub library: &'a str,
}

#[derive(Default)]
pub struct Plan<'a> {
    pub headers: BTreeMap<String, Header<'a>>,
    pub parts: BTreeMap<&'a str, Part>,
    /// Macros that ROCm's headers have to see.
    pub settings: BTreeSet<&'a str>,
    pub macros: BTreeMap<String, (LanguageMode, String)>,
    /// Macros that `#if` tests, each defined once its counterpart is.
    pub tested: BTreeMap<&'a str, &'a str>,
    /// The value of `__CUDA_ARCH__`, if the tree uses it.
    pub level: Option<String>,
    /// Targets for the names that the project overloads.
    pub forwarders: Vec<String>,
    pub has_launch_bounds: bool,
}

impl<'a> Plan<'a> {
    pub fn from_usage(usage: &'a Usage, options: &'a Options) -> Self {
        let mut plan = Self { has_launch_bounds: usage.has_launch_bounds, ..Self::default() };
        for (key, &used) in &usage.names {
            match options.mappings.find_name(key.as_bytes()) {
                Some(_) if key == CUDA_DEVICE => plan.set_level(usage),
                Some(mapping) => plan.add_name(&mapping, used, options),
                None => plan.add_forwarder(key, key),
            }
        }
        if !usage.pasted_prefixes.is_empty() {
            plan.add_pasted(usage, options);
        }
        let paths = usage.includes.iter().map(String::as_str).chain([RUNTIME]);
        paths.filter(|path| is_plain_path(path)).for_each(|path| plan.add_header(path, options));
        plan
    }

    /// Any name with such a start may be formed, so each gets its plain rename.
    fn add_pasted(&mut self, usage: &Usage, options: &Options) {
        for Mapping { key, kind, entry, .. } in options.mappings.all() {
            let is_plain =
                matches!(kind, NameKind::Function | NameKind::Type | NameKind::Constant) && !key.contains("::");
            let is_pasted = usage.pasted_prefixes.iter().any(|prefix| key.starts_with(prefix));
            let is_selected = is_plain && is_pasted && entry.support.is_none() && !usage.names.contains_key(key);
            if let (true, Resolution::Available(Some(hip))) = (is_selected, options.target.resolve(&entry)) {
                self.macros.insert(key.to_owned(), (LanguageMode::All, hip.to_owned()));
            }
        }
    }

    /// One value serves the whole tree, so it differs from the default only if that changes no other test.
    fn set_level(&mut self, usage: &Usage) {
        let usual = "HIPIFY_CUDA_ARCH";
        self.level = Some(
            usage
                .find_arch_level()
                .filter(|&level| level != crate::rules::USUAL_LEVEL)
                .map_or(usual.to_owned(), |level| format!("{usual}_AS({level})")),
        );
        self.parts.entry("nvcc").or_default().require_support("arch", LanguageMode::Gpu);
    }

    fn add_name(&mut self, mapping: &Mapping<'a>, used: NameUse, options: &Options) {
        let (key, entry) = (mapping.key, &mapping.entry);
        let Resolution::Available(hip) = options.target.resolve(entry) else { return };
        let plan = CallPlan::new(entry, &options.target, hip, used.is_special);
        let hip = plan.replacement.name;
        let language_mode = match used.in_c {
            _ if entry.in_hip => LanguageMode::Gpu,
            false if mapping.kind != NameKind::Macro => LanguageMode::Cpp,
            _ => LanguageMode::All,
        };

        let part = self.parts.entry(mapping.library).or_default();
        for name in plan.forms.iter().map(|form| form.support).chain([plan.replacement.support]).flatten() {
            part.require_support(name, language_mode);
        }
        part.includes.extend(entry.include.iter().map(|path| (Include::System((*path).to_owned()), language_mode)));

        if used.is_overloaded && (hip.is_some() || BUILT_INS.contains(key.as_bytes())) {
            return self.add_forwarder(key, hip.unwrap_or(key));
        }
        if declaration::is_adapted(&plan, entry.in_hip) {
            part.declarations.extend(declaration::render_overloads(key, &plan));
            if hip.is_some() && used.in_c {
                part.declarations.insert((LanguageMode::C, declaration::render_c_macros(key, &plan)));
            }
            return;
        }
        let Some(hip) = hip.filter(|hip| *hip != key) else { return };
        if mapping.kind == NameKind::Macro {
            self.tested.insert(key, hip);
        } else if mapping.kind == NameKind::Namespace || key.contains("::") {
            part.declarations.insert(declaration::render_alias(mapping.kind, key, hip));
        } else if mapping.kind == NameKind::Constant && hip.contains("::") {
            // Members and locals may have this name too, so the macro has to give a plain one.
            let plain = declaration::get_prefixed_name(key);
            part.declarations.insert((language_mode, format!("constexpr auto {plain} = {hip};")));
            self.macros.insert(key.to_owned(), (language_mode, plain));
        } else {
            self.macros
                .insert(key.to_owned(), (if entry.in_hip { language_mode } else { LanguageMode::All }, hip.to_owned()));
        }
    }

    /// The project's overloads get a name of their own, whose other calls go on to `target`.
    fn add_forwarder(&mut self, key: &str, target: &str) {
        let prefixed_name = declaration::get_prefixed_name(key);
        self.forwarders.push(declaration::render_forwarder(&prefixed_name, target, LanguageMode::Gpu));
        self.macros.insert(key.to_owned(), (LanguageMode::Gpu, prefixed_name));
    }

    fn add_header(&mut self, path: &str, options: &'a Options) {
        let (thrust_directory, thrust, thrust_header) = THRUST;
        let Some(mapping) = options.mappings.find_header(path.as_bytes()) else {
            let is_thrust = path.starts_with(thrust_directory);
            if is_thrust || (path.contains('/') && (path.starts_with("hip") || path.starts_with("roc"))) {
                let library = if is_thrust { thrust } else { "" };
                self.headers
                    .insert(path.to_owned(), Header { includes: vec![Include::Next(path.to_owned())], library });
                self.require_library_header(library, thrust_header);
            }
            return;
        };
        let (entry, library) = (&mapping.entry, mapping.library);
        let Resolution::Available(hip) = options.target.resolve(entry) else { return };
        let hip = hip.map(|hip| mapping.map_header_path(path, hip));
        let support = entry.support.and_then(SupportHeader::named).map(Include::Support);
        let counterpart = match hip {
            Some(hip) if hip != path => {
                self.require_library_header(library, if library == thrust { thrust_header } else { &hip });
                Some(Include::System(hip))
            }
            None if support.is_some() => None,
            _ => Some(Include::Next(path.to_owned())),
        };
        let brought = entry.include.iter().map(|path| Include::System((*path).to_owned()));
        let includes = counterpart.into_iter().chain(brought).chain(support).collect();
        self.settings.extend(&entry.define);
        self.headers.insert(path.to_owned(), Header { includes, library });
    }

    /// A library's declarations need its header. One outside HIP itself is left to the files that ask for it.
    fn require_library_header(&mut self, library: &str, header: &str) {
        let Some(part) = self.parts.get_mut(library) else { return };
        part.is_on_demand |= !header.starts_with("hip/");
        if !part.declarations.is_empty() {
            part.includes.insert((Include::System(header.to_owned()), LanguageMode::All));
        }
    }
}

impl Part {
    fn require_support(&mut self, name: &str, language_mode: LanguageMode) {
        self.includes.extend(SupportHeader::named(name).map(|header| (Include::Support(header), language_mode)));
    }

    pub fn is_empty(&self) -> bool {
        self.includes.is_empty() && self.declarations.is_empty()
    }
}

/// An include's path becomes a file's, so it has to stay inside the shim's directory.
fn is_plain_path(path: &str) -> bool {
    let is_plain = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+.".contains(&byte));
    path.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && is_plain(part))
}
