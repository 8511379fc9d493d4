//! The first pass over a file: its includes, and the properties that matter to other files.

use std::sync::Arc;

use super::context::get_c_header_name;
use super::item_tree::list_macros;
use super::name_filter::NameFilter;
use super::{
    Answer, DEVICE_POINTER_TYPES, FileContext, Property, RUNTIME_HEADER, SemanticModel, gated_overloads, ported,
};
use crate::mappings::{Mapping, MentionPattern, NameKind, PrefixFilter, Resolution, SUPPORT_DIRECTORY, SupportHeader};
use crate::options::Options;
use crate::syntax::dialect::platform::CUDA_DEVICE;
use crate::syntax::dialect::{self, keywords, vectors};
use crate::syntax::{Declaration, DeclarationKind, Directive, Include, Platform, Source, Token};

/// The C library headers that nvcc includes by itself and that entries may ask for.
const IMPLICIT_HEADERS: [&str; 4] = ["assert.h", "float.h", "math.h", "string.h"];

/// Of the names outside the tables that [`FileSummary::add_name`] looks at.
static OTHER_PREFIXES: PrefixFilter = PrefixFilter::from_names(&[
    &["hip", "HIP", "__hip_"],
    keywords::HOST_MATH.all,
    keywords::LEAKED_MACROS.all,
    keywords::DEVICE.all,
    keywords::RUNTIME.all,
    vectors::ELEMENTS.all,
    vectors::COMPLEX.all,
]);

#[derive(Clone, Debug)]
pub struct IncludeLine {
    pub path: Vec<u8>,
    pub quoted: bool,
    /// Where the header's name starts.
    pub offset: usize,
    /// Named like one of CUDA's headers.
    pub is_toolkit_header: bool,
    /// The headers that it stands for, unless it is the project's own.
    pub(super) brings: Vec<String>,
    pub(super) is_hip: bool,
    pub(super) unconditional: bool,
    /// Inside a namespace, class or function.
    pub(super) nested: bool,
}

impl IncludeLine {
    /// One of HIP's headers, or of the C library's that matter here.
    pub fn is_known_system_header(&self) -> bool {
        self.brings.iter().any(|header| !header.starts_with(SUPPORT_DIRECTORY))
    }

    pub(super) fn brings_runtime(&self) -> bool {
        self.brings.iter().any(|header| header == RUNTIME_HEADER)
    }
}

#[derive(Clone, Debug, Default)]
pub struct FileSummary {
    pub includes: Vec<IncludeLine>,
    /// The length of the text in bytes.
    pub length: usize,
    /// Whether a rule could require an include here.
    pub may_need_includes: bool,
    /// One of its `#if` conditions tests for ROCm.
    pub tests_for_amd: bool,
    /// One of its AMD branches adapts warp code.
    pub ports_warp_code: bool,
    /// It uses a name or header that only CUDA has, outside any `#if`.
    pub has_unconditional_cuda: bool,
    /// It spells a name or header that only CUDA has, in any branch.
    pub mentions_cuda_api: bool,
    pub(super) properties: Vec<Property>,
    pub(super) name_filter: Arc<NameFilter>,
    /// The mapped and built-in names that it declares for itself.
    pub(super) declared_api_names: Vec<Vec<u8>>,
    /// The number of distinct API names that only CUDA has, and that only HIP has.
    pub(super) cuda_name_count: usize,
    pub(super) hip_name_count: usize,
    /// It defines CUDA's names as HIP's.
    pub(super) ports_names: bool,
    pub has_device_code: bool,
    /// A call of the API is a statement by itself.
    pub(super) discards_status: bool,
    /// It has device code outside any `#if`.
    pub(super) needs_gpu_compiler: bool,
    /// The offset of the first use of the runtime header, and of the first outside any `#if`.
    pub(super) first_runtime_use: Option<usize>,
    pub(super) first_unconditional_runtime_use: Option<usize>,
    /// The offset of the first macro that could break HIP's headers.
    pub(super) first_risky_macro: Option<usize>,
}

impl FileSummary {
    pub fn from_source(source: &Source, options: &Options) -> Self {
        let (mappings, model) = (&options.mappings, SemanticModel::new(source, &options.mappings, None));
        let includes = source.includes().filter(|include| include.token.platform() != Platform::Cuda);
        let mut summary = Self {
            includes: includes.map(|include| summarize_include(include, options)).collect(),
            length: source.text.len(),
            tests_for_amd: ported::tests_for_amd(source),
            properties: model.list_namespace_properties(),
            name_filter: Arc::new(NameFilter::from_source(source)),
            ..Self::default()
        };
        summary.ports_warp_code = ported::ports_warp_code(source);
        summary.may_need_includes = summary.includes.iter().any(|include| include.is_toolkit_header)
            || keywords::ASM.all.iter().any(|keyword| source.mentions(keyword));
        let mut skipped_includes = source.includes().filter(|include| include.token.platform() == Platform::Cuda);
        summary.mentions_cuda_api = skipped_includes.any(|include| mappings.find_header(include.path()).is_some());
        if source.launches().any(|launch| launch.open.first.is_unconditional() && !launch.open.first.in_directive()) {
            summary.needs_gpu_compiler = true;
            summary.add_runtime_uses(source.launches().map(|launch| launch.open.first));
        }
        summary.has_unconditional_cuda =
            summary.includes.iter().any(|it| it.is_toolkit_header && it.unconditional && !it.brings.is_empty());
        for first in
            source.names_with_prefix(|prefix| mappings.may_start_with(prefix) || OTHER_PREFIXES.may_have(prefix))
        {
            summary.add_name(&model, first);
        }
        let is_mentioned = |pattern: &MentionPattern| match pattern {
            MentionPattern::Member(member) => source.occurrences(member).any(Token::is_member),
            MentionPattern::Header(prefix) => summary.includes.iter().any(|it| it.path.starts_with(prefix.as_bytes())),
            MentionPattern::Name(name) => source.mentions(name),
        };
        let mentioned = mappings.mention_patterns().filter(|(_, patterns)| patterns.iter().any(is_mentioned));
        let mentions: Vec<Property> = mentioned.map(|(text, _)| Property::Mentions(text.into())).collect();
        summary.properties.extend(mentions);
        let copies = ["cudaMemcpyAsync", "cudaMemsetAsync"].into_iter().flat_map(|name| source.occurrences(name));
        if source.launches().map(|it| it.open.first).chain(copies).any(|token| model.is_in_device_function(token)) {
            summary.properties.push(Property::LaunchesFromDevice);
        }
        if DEVICE_POINTER_TYPES.iter().any(|name| source.mentions(name)) {
            summary.properties.push(Property::UsesDevicePointers);
        }
        let vector_aliases = model.find_vector_type_names(&FileContext::default()).into_iter().map(Token::text);
        summary.properties.extend(
            vector_aliases.filter(|it| dialect::vector_width(it).is_none()).map(|it| Property::VectorAlias(it.into())),
        );
        summary.properties.extend(ported::list_properties(source, mappings));
        for directive in source.directives().filter(|directive| directive.macro_name().exists()) {
            summary.add_macro(directive);
        }
        summary
    }

    fn add_name<'a>(&mut self, model: &SemanticModel<'a>, first: Token<'a>) {
        let name = first.text();
        if let Some(mapping) = model.mappings.find_name(name) {
            self.add_mapped_name(model, first, &mapping);
        } else if keywords::HOST_MATH.contains(name) || keywords::LEAKED_MACROS.contains(name) {
            self.may_need_includes = true;
        } else if dialect::is_built_in(name) {
            self.add_built_in(model, first);
        } else if model.mappings.is_hip_name(name) && !first.is_member() && model.is_undeclared(first) {
            // A helper for HIP builds that has no CUDA counterpart does not make the file a port.
            let is_in_port = |token: Token<'_>| {
                token.platform() != Platform::Hip
                    || token.branch().is_some_and(|branch| branch.chain().nth(1).is_some())
            };
            self.hip_name_count += usize::from(first.following_occurrences().any(is_in_port));
        }
    }

    fn add_mapped_name<'a>(&mut self, model: &SemanticModel<'a>, first: Token<'a>, mapping: &Mapping<'a>) {
        let (name, entry) = (first.text(), &mapping.entry);
        let has_includes =
            entry.support.is_some() || !entry.include.is_empty() || entry.when.is_some() || !entry.calls.is_empty();
        self.may_need_includes |= has_includes || matches!(mapping.kind, NameKind::Macro | NameKind::Namespace);
        if let (NameKind::Type, Some(hip)) = (mapping.kind, entry.hip) {
            self.properties.extend(gated_overloads::list_properties(first, hip, model.mappings));
        }
        if entry.integer_handle {
            self.properties.push(Property::IntegerHandle(mapping.key.into()));
        }
        let is_declared = model.may_be_user_defined(name);
        if is_declared && model.exports_name(name, mapping) {
            self.declared_api_names.push(name.to_vec());
        }
        self.ports_names |=
            is_declared && !entry.in_hip && first.following_occurrences().any(|it| model.is_port_macro(it));
        let mut api_uses = first.following_occurrences().filter(|token| {
            let is_user_defined = || is_declared && model.is_user_defined(*token, mapping) == Answer::Known(true);
            token.is_active() && !token.is_member() && !token.qualifier().exists() && !is_user_defined()
        });
        let is_intrinsic =
            mapping.kind == NameKind::Function && name.starts_with(b"__") && (entry.in_hip || entry.support.is_some());
        let is_cuda_only =
            entry.hip.is_some() && !entry.in_hip && mapping.kind != NameKind::Namespace && !mapping.has_generic_name();
        self.mentions_cuda_api |= is_cuda_only && mapping.kind != NameKind::Macro;
        let Some(first_use) = (is_intrinsic || is_cuda_only).then(|| api_uses.next()).flatten() else { return };
        // A header of macros shows that it is for the GPU by the intrinsics that it calls.
        self.has_device_code |= is_intrinsic;
        if is_cuda_only {
            self.first_runtime_use = Some(self.first_runtime_use.unwrap_or(usize::MAX).min(first_use.span().start));
        }
        if is_cuda_only && mapping.kind != NameKind::Macro {
            self.cuda_name_count += 1;
            let is_statement = |it: Token<'a>| it.prev().is_any(&[";", "{", "}", ")", "else"]) && it.next().is("(");
            self.discards_status = self.discards_status || first_use.following_occurrences().any(is_statement);
            self.has_unconditional_cuda |= self.add_runtime_uses(std::iter::once(first_use).chain(api_uses));
        }
    }

    /// A project that defines `__device__` or `float3` for host builds needs no header for them.
    fn add_built_in<'a>(&mut self, model: &SemanticModel<'a>, first: Token<'a>) {
        let name = first.text();
        let mut declarations = model.get_declarations(model.source, name).items.clone();
        declarations.extend(list_macros(model.source, name));
        let definition = declarations.iter().find(|it| it.is_type_or_namespace() && it.kind != DeclarationKind::Using);
        self.may_need_includes = true;
        if !declarations.is_empty() {
            self.declared_api_names.push(name.to_vec());
        }
        if definition.is_some_and(|definition| definition.name.is_unconditional()) {
            return;
        }
        let is_use = |token: &Token<'a>| {
            let is_other = token.is_member() || token.qualifier().exists() || token.prev().is_any(&["ifdef", "ifndef"]);
            let is_covered = definition.is_some() && (token.is_unconditional() || Declaration::at(*token).is_some());
            !is_other && !is_covered && token.is_active()
        };
        let list_uses = || first.following_occurrences().filter(is_use);
        self.has_device_code |=
            name == b"threadIdx" && list_uses().any(|it| it.next().is(".") && model.is_undeclared(it));
        if keywords::DEVICE.contains(name) && name.starts_with(b"__") {
            self.has_device_code |= list_uses().next().is_some();
            self.needs_gpu_compiler |= list_uses().any(|token| token.is_unconditional() && !token.in_directive());
        }
        self.add_runtime_uses(list_uses());
    }

    /// Records the first of `uses`, and returns whether one is outside any `#if` and macro.
    fn add_runtime_uses<'a>(&mut self, uses: impl Iterator<Item = Token<'a>>) -> bool {
        let lower = |offset: &mut Option<usize>, token: Token<'a>| {
            *offset = Some(offset.unwrap_or(usize::MAX).min(token.span().start))
        };
        for token in uses {
            lower(&mut self.first_runtime_use, token);
            if token.is_unconditional() && !token.in_directive() {
                lower(&mut self.first_unconditional_runtime_use, token);
                return true;
            }
        }
        false
    }

    fn add_macro(&mut self, directive: Directive<'_>) {
        let name = directive.macro_name().display();
        if let Some(topic) = name.strip_prefix("HIPIFY_").and_then(|guard| guard.strip_suffix("_H")) {
            self.properties.push(Property::Includes(format!("{SUPPORT_DIRECTORY}/{}.h", topic.to_ascii_lowercase())));
        }
        if directive
            .macro_body()
            .iter()
            .filter(|it| !it.is_any(&["(", ")"]))
            .map(Token::text)
            .eq([CUDA_DEVICE.as_bytes()])
        {
            self.properties.push(Property::ArchAlias(directive.macro_name().text().to_vec()));
        }
        let is_cuda_only = |token: Token<'_>| token.platform() == Platform::Cuda;
        if is_cuda_only(directive.hash) && directive.hash.source.find_macro_names(name.as_bytes()).all(is_cuda_only) {
            self.properties.push(Property::CudaOnlyMacro(name.as_bytes().to_vec()));
        }
        // HIP's headers use short and lower-case names freely. nvcc reads its own before any macro.
        let is_risky = !name.starts_with('_') && (name.len() <= 2 || name.contains(char::is_lowercase));
        if is_risky && !directive.macro_body().is_empty() {
            self.first_risky_macro.get_or_insert(directive.hash.span().start);
        }
    }
}

fn summarize_include(include: Include<'_>, options: &Options) -> IncludeLine {
    let path = String::from_utf8_lossy(include.path());
    let mapping = options.mappings.find_header(include.path());
    let support = path.find(SUPPORT_DIRECTORY).map(|start| &path[start..]);
    let is_hip = support.is_some() || (path.starts_with("hip") && path.contains('/'));
    let mut brings: Vec<String> = Vec::new();
    if let Some(mapping) = &mapping {
        if let Resolution::Available(Some(hip)) = options.target.resolve(&mapping.entry) {
            brings.push(hip.to_owned());
        }
        // The support header that replaces the include declares the same names.
        let replacement =
            mapping.entry.support.filter(|_| mapping.entry.hip.is_none() && include.token.is_unconditional());
        let support_headers =
            replacement.and_then(SupportHeader::named).map_or_default(SupportHeader::list_with_dependencies);
        let is_tracked = |header: &&SupportHeader| header.name.starts_with("libcu") || header.name == "wmma";
        brings.extend(support_headers.into_iter().filter(is_tracked).map(SupportHeader::path));
        brings.extend(mapping.entry.include.iter().map(|header| get_c_header_name(header).to_owned()));
    } else if is_hip || path == "thrust/sequence.h" || IMPLICIT_HEADERS.contains(&get_c_header_name(&path)) {
        brings.push(support.unwrap_or(get_c_header_name(&path)).to_owned());
    }
    let hash = include.directive.hash;
    IncludeLine {
        path: include.path().to_vec(),
        quoted: include.is_quoted(),
        offset: include.token.span().start,
        is_toolkit_header: mapping.is_some(),
        brings,
        is_hip,
        unconditional: include.is_directive() && hash.is_unconditional(),
        nested: hash.parent().exists(),
    }
}
