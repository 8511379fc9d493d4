//! Adds the includes that the translated code needs: the runtime, the C library and support headers.

use std::collections::BTreeSet;

use crate::edit::{Description, Detail, SourceChange};
use crate::mappings::SupportHeader;
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::{Language, Property, RUNTIME_HEADER, RequiredInclude};
use crate::syntax::{Branch, Directive, DirectiveKind, Include, Token};
use crate::text::{Span, find_line, find_next_line_start, get_content_start};

/// Precompiled headers have to stay first.
const PRECOMPILED: [&[u8]; 3] = [b"stdafx.h", b"pch.h", b"precomp.h"];

/// The support headers that hold only macros.
const HOST_SAFE: [&str; 3] = ["arch", "own_overloads", "toolkit_version"];

pub fn run<'a>(file: &SourceFile<'a>, earlier_changes: &[SourceChange<'a>], changes: &mut ChangeSet<'a>) {
    let mut is_translated = earlier_changes.iter().any(SourceChange::is_translation);
    let (mut change, mut lines) = (changes.create(Span::default(), RUNTIME_HEADER), Vec::new());
    // The summary could not tell that a host file's CUDA names are all declared in its headers.
    let uses_api = || file.api_uses.iter().any(|api_use| !api_use.mapping.entry.in_hip);
    if file.context.adds_runtime && (file.context.gpu_compiled || uses_api()) {
        lines.push(format!("#include <{RUNTIME_HEADER}>"));
        let kernel = file.active_occurrences("__global__").chain(file.active_occurrences("threadIdx")).next();
        if let Some(kernel) = kernel.filter(|_| !is_translated) {
            (change.span, change.description, is_translated) =
                (kernel.span(), Some(Description::MissingRuntimeHeader), true);
        }
    }
    let switch_lines =
        if is_translated || file.context.defines_switches { make_switch_lines(file) } else { Vec::new() };
    let has_switch = !switch_lines.is_empty();
    lines.extend(switch_lines);

    let get_replaced_include = |change: &SourceChange<'a>| match change.detail {
        Detail::ReplacedInclude(header) => Some((header, file.source.token_at(change.span.start))),
        _ => None,
    };
    let replaced_includes: Vec<_> = earlier_changes.iter().filter_map(get_replaced_include).collect();
    let requirers = || earlier_changes.iter().filter(|change| !change.required_includes.is_empty());
    // Whether an include that `header` replaces precedes every use.
    let is_replaced_in_time = |header: &'static SupportHeader| {
        let required = RequiredInclude::Support(header);
        let first_use = requirers().filter(|it| it.required_includes.contains(&required)).map(|it| it.span.start).min();
        let is_in_time =
            |token: Token<'a>| token.is_unconditional() && first_use.is_none_or(|it| token.span().start < it);
        !file.context.propagated_includes.contains(&required)
            && replaced_includes.iter().any(|&(it, token)| it == header && is_in_time(token))
    };
    let mut included_headers: Vec<&'static SupportHeader> = Vec::new();
    let mut all_headers = Vec::new();
    if !file.context.propagates_includes {
        // A host build may not find HIP's headers, and skips the GPU code that needs them.
        let is_usable = |required: &&RequiredInclude| {
            file.context.sees_toolkit
                || matches!(required, RequiredInclude::Support(header) if HOST_SAFE.contains(&header.name))
        };
        let propagated = file.context.propagated_includes.iter().filter(is_usable);
        for required in
            requirers().flat_map(|change| &change.required_includes).chain(propagated).collect::<BTreeSet<_>>()
        {
            match required {
                RequiredInclude::System(header) if header == RUNTIME_HEADER && file.context.adds_runtime => {}
                RequiredInclude::System(header) => lines.push(format!("#include <{header}>")),
                RequiredInclude::Support(header)
                    if file.context.includes(&header.path()) || is_replaced_in_time(header) => {}
                RequiredInclude::Support(header) => {
                    let uses = requirers().filter(|it| it.required_includes.contains(required)).map(|it| it.span.start);
                    let Some(option) = find_build_option(file, required, uses) else {
                        lines.extend(make_support_lines(file, header, &mut included_headers));
                        continue;
                    };
                    header.add_with_dependencies(&mut all_headers);
                    lines.push(format!("#ifdef {option}"));
                    lines.extend(make_support_lines(file, header, &mut included_headers.clone()));
                    lines.push("#endif".to_owned());
                }
            }
        }
    }
    if !lines.is_empty() {
        let offsets: Vec<usize> = requirers().map(|change| change.span.start).collect();
        let offset = if has_switch { find_file_start(file) } else { find_insertion_offset(file, &offsets) };
        change.replace_with_lines(file.source, Span::at(offset), &lines);
    }

    for (header, token) in replaced_includes {
        let Some(directive) = token.directive() else { continue };
        let mut headers = included_headers.clone();
        change.replace_with_lines(file.source, directive.lines(), &make_support_lines(file, header, &mut headers));
        headers.iter().for_each(|header| header.add_with_dependencies(&mut all_headers));
        if token.is_unconditional() {
            included_headers = headers;
        }
    }
    included_headers.iter().for_each(|header| header.add_with_dependencies(&mut all_headers));
    if file.context.path_to_root.is_some() {
        change.detail = Detail::IncludedSupport(all_headers);
    }
    changes.push(change);
}

/// In a host file, returns the macro from a compiler flag that an `#ifdef` around every use of `required` tests.
/// Builds without that option may lack the library. A branch at file scope gets the include itself instead.
fn find_build_option<'a>(
    file: &SourceFile<'a>,
    required: &RequiredInclude,
    use_offsets: impl Iterator<Item = usize>,
) -> Option<String> {
    if file.context.gpu_compiled || file.context.propagated_includes.contains(required) {
        return None;
    }
    let list_options = |offset: usize| {
        let directives =
            std::iter::successors(file.source.token_at(offset).branch(), |it| it.parent()).map(Branch::directive);
        let names = directives.filter(|it| it.keyword().is("ifdef")).map(|it| it.operands().first);
        names.filter(|name| !name.text().starts_with(b"_") && file.model.find_macro_definitions(*name).is_empty())
    };
    let use_offsets: Vec<usize> = use_offsets.collect();
    let is_around_every_use =
        |name: &Token<'a>| use_offsets.iter().all(|&it| list_options(it).any(|other| other.text() == name.text()));
    let option = list_options(*use_offsets.first()?).find(is_around_every_use)?;
    (find_common_branch(file, &use_offsets) != option.branch()).then(|| option.display().into_owned())
}

/// A translated unit enables the HIP back end of its headers, whose CUDA branches are not translated.
fn make_switch_lines(file: &SourceFile<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for property in file.context.iter() {
        if let Property::RequiresSwitch(name) = property
            && file.context.language != Language::Header
            && (!file.context.written_for_hip || file.context.defines_switches)
            && !file.context.has(&Property::DefinesSwitch(name.clone()))
        {
            lines.extend([format!("#ifndef {name}"), format!("#define {name} 1"), "#endif".to_owned()]);
        }
    }
    lines
}

/// Returns an `#include` for a file in a tree, and the header's text for a single file.
fn make_support_lines(
    file: &SourceFile<'_>,
    header: &'static SupportHeader,
    included_headers: &mut Vec<&'static SupportHeader>,
) -> Vec<String> {
    let known = included_headers.len();
    header.add_with_dependencies(included_headers);
    match &file.context.path_to_root {
        _ if included_headers.len() == known => Vec::new(),
        Some(root) => vec![format!("#include \"{root}{}\"", header.path())],
        None => {
            let text = included_headers[known..].iter().flat_map(|header| header.own_lines());
            ["// hipify: off"].into_iter().chain(text).chain(["// hipify: on"]).map(str::to_owned).collect()
        }
    }
}

/// The start of the line at which the added includes go.
fn find_insertion_offset(file: &SourceFile<'_>, use_offsets: &[usize]) -> usize {
    let is_everywhere = file.context.adds_runtime
        || file.context.language == Language::Cuda
        || !file.context.propagated_includes.is_empty();
    let start = match find_common_branch(file, use_offsets).filter(|_| !is_everywhere) {
        Some(branch) => branch.directive().lines().end,
        None => find_file_start(file),
    };
    // Added lines read best after the runtime's own include, if only system headers come before that.
    let first_code =
        file.source.token_at(start).to(file.source.tokens().last).iter().find(|token| !token.in_directive());
    let is_system_include = |directive: &Directive<'_>| {
        let path = directive.operands().first;
        let is_project_header = file.context.is_project_include(path);
        directive.kind == DirectiveKind::Include && !is_project_header && first_code.is_none_or(|code| path < code)
    };
    let leading = file
        .source
        .directives()
        .skip_while(|directive| directive.hash.span().start < start)
        .take_while(is_system_include);
    let is_runtime = |directive: &Directive<'_>| {
        let path = directive.operands().first.text();
        path.len() > 2
            && file
                .options
                .mappings
                .find_header(&path[1..path.len() - 1])
                .is_some_and(|api_use| api_use.entry.hip == Some(RUNTIME_HEADER))
    };
    leading.filter(|_| !file.context.adds_runtime).find(is_runtime).map_or(start, |runtime| runtime.lines().end)
}

/// The innermost branch at file scope that contains every use, so that builds without the GPU code stay as they are.
fn find_common_branch<'a>(file: &SourceFile<'a>, use_offsets: &[usize]) -> Option<Branch<'a>> {
    let [first, last] =
        [use_offsets.iter().min()?, use_offsets.iter().max()?].map(|offset| file.source.token_at(*offset));
    std::iter::successors(first.branch(), |branch| branch.parent()).find(|branch| {
        let contains_all = branch.body().contains(first) && branch.body().contains(last);
        !branch.is_unconditional() && !branch.directive().hash.parent().exists() && contains_all
    })
}

/// After the opening comments, the include guard, `#pragma once` and feature macros such as `_GNU_SOURCE`.
fn find_file_start(file: &SourceFile<'_>) -> usize {
    let source = file.source;
    let mut offset = get_content_start(&source.text);
    while let Some(directive) = source.token_at(offset).directive().filter(|directive| must_stay_first(*directive)) {
        offset = directive.lines().end;
    }
    let next = source.token_at(offset);
    let Some(next) = next.to_option() else { return source.text.len() };
    let mut line = find_line(&source.text, next.span().start).start;
    // A comment that touches code describes it, unless it opens the file; one that ends on this line cannot be split.
    let earlier =
        &source.comments[..source.comments.iter().take_while(|comment| comment.start < next.span().start).count()];
    for comment in earlier.iter().rev() {
        let touches = find_next_line_start(&source.text, comment.end) == line && !next.in_directive();
        if comment.start < offset || !(comment.end > line || touches) {
            return line.max(offset);
        }
        line = find_line(&source.text, comment.start).start;
    }
    let code_line = find_line(&source.text, next.span().start).start;
    let splits_comment =
        earlier.iter().any(|comment| comment.covers(Span::new(code_line.saturating_sub(1), code_line)));
    if line == get_content_start(&source.text) && !splits_comment { code_line } else { line }
}

fn must_stay_first(directive: Directive<'_>) -> bool {
    let first = directive.operands().first;
    let guard = directive.hash.branch().filter(|branch| branch.is_unconditional());
    match directive.kind {
        DirectiveKind::If => guard.is_some(),
        DirectiveKind::Define => {
            let is_guard = guard.is_some_and(|guard| guard.body().first == directive.hash);
            let is_setting = first.is("NDEBUG")
                || first.text().ends_with(b"_DEFAULT_STREAM")
                || first.text().starts_with(b"__CUDA_NO_");
            is_guard
                || is_setting
                || (first.text().starts_with(b"_") && first.text().get(1).is_some_and(u8::is_ascii_uppercase))
        }
        DirectiveKind::Include => {
            first.text().len() > 2 && PRECOMPILED.contains(&Include { directive, token: first }.path())
        }
        _ => first.is("once"),
    }
}
