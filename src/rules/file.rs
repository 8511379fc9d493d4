//! What a rule can read.

use crate::options::Options;
use crate::semantic::{ApiUse, FileContext, Headers, Property, SemanticModel, Type};
use crate::syntax::{Call, Declaration, Function, Launch, Platform, Source, Token, Tokens, work_limit};

/// Tells whether an include path, quoted or not, names a file that `--rename` renames.
pub type RenameTest<'a> = &'a dyn Fn(&[u8], bool) -> bool;

pub struct SourceFile<'a> {
    pub source: &'a Source,
    pub context: &'a FileContext,
    pub options: &'a Options,
    pub model: SemanticModel<'a>,
    pub is_renamed: Option<RenameTest<'a>>,
    /// The uses of CUDA names that need translation, in source order.
    pub api_uses: Vec<ApiUse<'a>>,
    /// All but `device_launches`.
    pub launches: Vec<Launch<'a>>,
    /// The launches in functions that run only on the GPU.
    pub device_launches: Vec<Launch<'a>>,
}

impl<'a> SourceFile<'a> {
    pub fn new(
        source: &'a Source,
        context: &'a FileContext,
        headers: Option<&'a Headers<'a>>,
        options: &'a Options,
    ) -> Self {
        let model = SemanticModel::new(source, &options.mappings, headers);
        let active_launches = source.launches().filter(|launch| launch.open.first.is_active());
        let (device_launches, launches) =
            active_launches.partition(|launch| model.is_in_device_function(launch.open.first));
        let mut file =
            Self { source, context, options, model, is_renamed: None, api_uses: Vec::new(), launches, device_launches };
        let mut api_uses = file.model.find_api_uses(context);
        // An AMD branch needs no support header.
        api_uses.retain(|ApiUse { tokens, mapping, .. }| {
            mapping.entry.hip.is_some()
                || mapping.entry.unsupported.is_some()
                || tokens.first.platform() != Platform::Hip
        });

        // HIP's `min` and `max` equal CUDA's for two `int`s.
        let is_min_or_max = |api_use: &ApiUse<'a>| matches!(api_use.mapping.key, "min" | "max");
        if api_uses.iter().filter(|it| is_min_or_max(it)).all(|it| file.has_only_int_arguments(it.tokens.last)) {
            api_uses.retain(|api_use| !is_min_or_max(api_use));
        }
        // If a program's AMD branches handle the wavefront, its shared code expects the wavefront too. A `_sync`
        // function shows that the file never compiled for AMD.
        let is_warp_wide = |it: &ApiUse<'a>| {
            it.mapping.entry.in_hip && (it.mapping.entry.support == Some("warp") || it.mapping.library == "PyTorch")
        };
        if context.has(&Property::HandlesWavefronts)
            && !api_uses.iter().any(|it| is_warp_wide(it) && it.mapping.key.ends_with("_sync"))
        {
            api_uses.retain(|api_use| !is_warp_wide(api_use));
        }
        file.api_uses = api_uses;
        file
    }

    fn has_only_int_arguments(&self, callee: Token<'a>) -> bool {
        let is_int = |argument: &Tokens<'a>| {
            self.model.get_type(*argument).is_certainly(|it| it.integer_format() == Type::INT.integer_format())
        };
        Call::at(callee).is_some_and(|call| !call.arguments.is_empty() && call.arguments.iter().all(is_int))
    }

    /// Returns the occurrences of `name` that rules apply to.
    pub fn active_occurrences<N: AsRef<[u8]>>(&self, name: N) -> impl Iterator<Item = Token<'a>> + use<'a, N> {
        self.source.occurrences(name).filter(|token| token.is_active())
    }

    /// As [`Self::active_occurrences`], in code that was written for nvcc.
    pub fn nvcc_occurrences(&self, name: &'a str) -> impl Iterator<Item = Token<'a>> {
        let name = if self.context.gpu_compiled && !self.context.written_for_hip { name } else { "" };
        self.active_occurrences(name).filter(|token| token.platform() == Platform::Both)
    }

    /// Returns the calls of the free function `name`.
    pub fn find_calls(&self, name: &'a str) -> impl Iterator<Item = Call<'a>> + use<'a> {
        let callees =
            self.active_occurrences(name).filter(|name| !name.is_member() && Declaration::at(*name).is_none());
        callees.filter_map(Call::at)
    }

    /// Returns the launches of a kernel with the name of `function`.
    pub fn list_launches(&self, function: Function<'a>) -> impl Iterator<Item = Launch<'a>> {
        let name = function.name();
        let is_match = move |launch: &Launch<'a>| launch.kernel().last.template_name().text() == name.text();
        self.launches.iter().copied().take_while(|_| work_limit::charge_steps(1)).filter(is_match)
    }

    /// Returns the use that starts with `token`.
    pub fn find_api_use(&self, token: Token<'a>) -> Option<&ApiUse<'a>> {
        self.find_api_uses(token.to(token)).next()
    }

    /// Returns the uses that start among `tokens`.
    pub fn find_api_uses(&self, tokens: Tokens<'a>) -> impl Iterator<Item = &ApiUse<'a>> {
        let start = self.api_uses.partition_point(|api_use| api_use.tokens.first < tokens.first);
        self.api_uses[start..].iter().take_while(move |api_use| tokens.contains(api_use.tokens.first))
    }

    /// Whether the code at `token` expects CUDA's behaviour from the names that both platforms define.
    pub fn means_cuda(&self, token: Token<'_>) -> bool {
        !self.context.written_for_hip && token.platform() == Platform::Both
    }

    /// Returns the number of components if `value_type` is one of CUDA's vector types.
    pub fn get_vector_width(&self, value_type: Type<'a>) -> Option<usize> {
        self.context.sees_toolkit.then(|| value_type.vector_width())?
    }
}
