//! The input files of a command. nvcc selects each file's language by its extension, and hipcc does not.

use rustc_hash::FxHashMap;

use super::parse::Statement;
use super::references::references;
use super::variables::{Names, Variables};
use crate::build_files::arguments::Argument;
use crate::build_files::changes::Changes;
use crate::build_files::requirements::SourceScope;
use crate::findings::Code;
use crate::semantic::{BuildRequirements, Language};

const OBJECT_EXTENSIONS: [&str; 4] = [".o", ".a", ".so", ".obj"];

/// A kind of file, and the variables that list some.
struct Files<'a> {
    extensions: &'static [&'static str],
    variables: Names<'a>,
}

pub struct Inputs<'a> {
    c: Files<'a>,
    /// C++ and CUDA.
    cpp: Files<'a>,
    host_cpp: Files<'a>,
    objects: Files<'a>,
    /// The requirements of the sources by file name, and of all C and all C++ sources.
    by_name: FxHashMap<&'a str, BuildRequirements>,
    by_language: [BuildRequirements; 2],
}

/// What one command compiles.
#[derive(Default)]
pub struct CompiledSources {
    pub c: BuildRequirements,
    pub cpp: BuildRequirements,
    pub has_host_sources: bool,
    pub has_cpp_or_cuda: bool,
}

/// Also for `$(SOURCES:.cu=.o)` and `$(patsubst %.cu,%.o,$(SOURCES))`, which name objects and no sources.
fn has_extension(argument: &Argument<'_>, extensions: &[&str]) -> bool {
    let ends = |extensions: &[&str]| {
        argument.text.split([',', ')', '}']).any(|part| extensions.iter().any(|extension| part.ends_with(extension)))
    };
    !argument.text.starts_with('-')
        && argument.text.bytes().any(|byte| byte == b'.')
        && ends(extensions)
        && (extensions == OBJECT_EXTENSIONS || !ends(&OBJECT_EXTENSIONS))
}

impl<'a> Files<'a> {
    fn of(variables: &Variables<'a>, extensions: &'static [&'static str]) -> Self {
        let lists = |value: &Statement<'a>, extensions: &[&str]| {
            value.value().iter().any(|argument| has_extension(argument, extensions))
        };
        let keeps_extension =
            |value: &Statement<'a>| extensions == OBJECT_EXTENSIONS || !lists(value, &OBJECT_EXTENSIONS);
        Self {
            extensions,
            variables: variables.spread(variables.matching(|_, value| lists(value, extensions)), keeps_extension),
        }
    }

    fn are_subset_of(&self, arguments: &[Argument<'_>]) -> bool {
        let is_listed = |argument: &Argument<'_>| references(argument.text).any(|name| self.variables.contains(name));
        arguments.iter().any(|argument| {
            has_extension(argument, self.extensions)
                || (!has_extension(argument, &OBJECT_EXTENSIONS) && is_listed(argument))
        })
    }
}

/// Each argument of a command that may name inputs, with the arguments that it stands for.
fn list_inputs<'w, 'a>(
    arguments: &'w [Argument<'a>],
    prerequisites: &'w [Argument<'a>],
    changes: &Changes<'_>,
) -> Vec<(Argument<'a>, &'w [Argument<'a>])> {
    let input = |pair: &'w [Argument<'a>]| {
        let files = match pair[1].text {
            "$^" | "$+" => changes.follow(prerequisites),
            "$<" => &prerequisites[..prerequisites.len().min(1)],
            _ => &pair[1..],
        };
        (pair[1], files)
    };
    arguments.windows(2).filter(|pair| pair[0].text != "-o" && !pair[1].text.starts_with('-')).map(input).collect()
}

impl<'a> Inputs<'a> {
    pub fn of(variables: &Variables<'a>, sources: SourceScope<'a>) -> Self {
        let mut by_name: FxHashMap<&str, BuildRequirements> = FxHashMap::default();
        for (name, requirements) in sources.list_names() {
            by_name.entry(name).and_modify(|merged| *merged = *merged | requirements).or_insert(requirements);
        }
        Self {
            by_name,
            by_language: [Language::C, Language::Cpp].map(|language| sources.merge(&[language])),
            host_cpp: Files::of(variables, &[".cc", ".cpp", ".cxx"]),
            c: Files::of(variables, &[".c"]),
            cpp: Files::of(variables, &[".cu", ".hip", ".cc", ".cpp", ".cxx"]),
            objects: Files::of(variables, &OBJECT_EXTENSIONS),
        }
    }

    pub fn classify(
        &self,
        arguments: &[Argument<'a>],
        prerequisites: &[Argument<'a>],
        is_link: bool,
        changes: &Changes<'_>,
    ) -> CompiledSources {
        let mut sources = CompiledSources::default();
        for file in list_inputs(arguments, prerequisites, changes).into_iter().flat_map(|(_, files)| files) {
            let file = std::slice::from_ref(file);
            let named = self.by_name.get(file[0].text.rsplit('/').next().unwrap_or_default()).copied();
            let classes = [(&self.c, &mut sources.c), (&self.host_cpp, &mut sources.cpp)];
            for ((files, requirements), of_language) in classes.into_iter().zip(self.by_language) {
                if files.are_subset_of(file) {
                    *requirements = *requirements | named.unwrap_or(of_language);
                    sources.has_host_sources = true;
                }
            }
            sources.has_cpp_or_cuda |= self.cpp.are_subset_of(file);
        }
        // The names of the inputs are computed.
        if !is_link && !sources.has_host_sources && !sources.has_cpp_or_cuda {
            return CompiledSources {
                cpp: self.by_language[0] | self.by_language[1],
                has_host_sources: true,
                has_cpp_or_cuda: true,
                ..sources
            };
        }
        sources
    }

    pub fn has_objects(
        &self,
        arguments: &[Argument<'a>],
        prerequisites: &[Argument<'a>],
        changes: &Changes<'_>,
    ) -> bool {
        list_inputs(arguments, prerequisites, changes).iter().any(|(_, files)| self.objects.are_subset_of(files))
    }

    /// For a command that names a C++ standard, which nvcc keeps from C files and clang rejects for them.
    pub fn guard_c_sources(
        &self,
        arguments: &[Argument<'a>],
        prerequisites: &[Argument<'a>],
        changes: &mut Changes<'_>,
    ) {
        let inputs = list_inputs(arguments, prerequisites, changes);
        let Some((c, _)) = inputs.iter().find(|(_, files)| self.c.are_subset_of(files)) else { return };
        if inputs.iter().any(|(_, files)| self.cpp.are_subset_of(files)) {
            let finding = changes.report(
                Code::BuildStepNotFollowed,
                c.span,
                "contains C files, for which hipcc rejects a C++ standard",
            );
            finding.set_next_step("compile the C files in a command of their own");
        } else {
            changes.insert(arguments[arguments.len() - 1].span.end, " -std=gnu17");
        }
    }

    /// hipcc puts `-x hip` before each source, and would read the objects that follow as source too.
    pub fn guard_objects(&self, arguments: &[Argument<'a>], prerequisites: &[Argument<'a>], changes: &mut Changes<'_>) {
        let (mut follows_source, mut is_shielded) = (false, false);
        for (argument, files) in list_inputs(arguments, prerequisites, changes) {
            let (has_cpp, has_objects) = (self.cpp.are_subset_of(files), self.objects.are_subset_of(files));
            let has_sources = has_cpp || self.c.are_subset_of(files);
            // After one -x, hipcc adds none of its own.
            if has_sources && is_shielded {
                changes.insert(argument.span.start, if has_cpp { "-x hip " } else { "-x c " });
            }
            if has_sources && has_objects {
                let objects = OBJECT_EXTENSIONS.map(|extension| format!("%{extension}")).join(" ");
                let segments =
                    [format!("$(filter-out {objects},"), format!(") -x none $(filter {objects},"), ")".into()];
                let [open, middle, close] = segments.map(Into::into);
                changes.rewrite(argument.span, vec![open, argument.span.into(), middle, argument.span.into(), close]);
            } else if has_objects && follows_source {
                changes.insert(argument.span.start, "-x none ");
            }
            is_shielded |= has_objects && (has_sources || follows_source);
            follows_source = !has_objects && (has_sources || follows_source);
        }
    }
}
