//! Extracts the paths that each Rust file uses from its tokens, and resolves them to files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path, such as `["crate", "text", "Span"]`.
pub type ItemPath = Vec<String>;

#[derive(Default)]
pub struct SourceModule {
    /// The paths in imports, code and macro arguments, with `self`, `super` and imported names expanded.
    pub paths: Vec<ItemPath>,
    pub macros: BTreeSet<String>,
    pub methods: BTreeSet<String>,
    /// The path that each `use` or `mod` declaration binds a name to.
    bindings: BTreeMap<String, ItemPath>,
}

fn is_token(token: Option<&TokenTree>, text: &str) -> bool {
    match token {
        Some(TokenTree::Ident(identifier)) => identifier == text,
        Some(TokenTree::Punct(punctuation)) => text.chars().eq([punctuation.as_char()]),
        _ => false,
    }
}

/// Parses a path or a `use` tree at the start of `tokens`. Appends each path with the name that it binds to `paths`,
/// and returns the remaining tokens.
fn parse_paths<'a>(
    mut tokens: &'a [TokenTree],
    mut path: ItemPath,
    paths: &mut Vec<(String, ItemPath)>,
) -> &'a [TokenTree] {
    while let [TokenTree::Ident(segment), rest @ ..] = tokens {
        if segment != "self" || path.is_empty() {
            path.push(segment.to_string());
        }
        tokens = rest;
        if !(is_token(rest.first(), ":") && is_token(rest.get(1), ":")) {
            break;
        }
        tokens = &rest[2..];
        if let [TokenTree::Group(group), rest @ ..] = tokens {
            for subtree in Vec::from_iter(group.stream()).split(|token| is_token(Some(token), ",")) {
                if !subtree.is_empty() {
                    parse_paths(subtree, path.clone(), paths);
                }
            }
            return rest;
        }
    }
    let name = if is_token(tokens.first(), "as") { tokens[1].to_string() } else { path.last().unwrap().clone() };
    paths.push((name, path));
    tokens
}

/// Replaces a leading `self` or `super` in `path`, which occurs in the module `module_path`.
fn make_absolute(path: ItemPath, module_path: &[String]) -> ItemPath {
    let level_count = path.iter().take_while(|segment| *segment == "super").count();
    match path[0].as_str() {
        "self" => [module_path, &path[1..]].concat(),
        "super" => [&module_path[..module_path.len() - level_count], &path[level_count..]].concat(),
        _ => path,
    }
}

impl SourceModule {
    fn scan_tokens(&mut self, stream: TokenStream, module_path: &[String]) {
        let all_tokens = Vec::from_iter(stream);
        let mut tokens = &all_tokens[..];
        while let [first, rest @ ..] = tokens {
            tokens = match (first, rest) {
                (_, [TokenTree::Ident(name), body, rest @ ..]) if is_token(Some(first), "mod") => {
                    let child_path = [module_path, &[name.to_string()]].concat();
                    if let TokenTree::Group(body) = body
                        && name != "tests"
                    {
                        self.scan_tokens(body.stream(), &child_path);
                    }
                    self.bindings.insert(name.to_string(), child_path);
                    rest
                }
                (_, [TokenTree::Ident(name), TokenTree::Group(arguments), ..])
                    if is_token(Some(first), ".") && arguments.delimiter() == Delimiter::Parenthesis =>
                {
                    self.methods.insert(name.to_string());
                    &rest[1..]
                }
                (TokenTree::Ident(name), _) if is_token(rest.first(), "!") => {
                    self.macros.insert(name.to_string());
                    rest
                }
                (TokenTree::Ident(keyword), [TokenTree::Ident(_), ..]) if keyword == "use" => {
                    let mut imports = Vec::new();
                    let rest = parse_paths(rest, Vec::new(), &mut imports);
                    for (name, path) in imports {
                        let path = self.paths.push_mut(make_absolute(path, module_path));
                        self.bindings.insert(name, path.clone());
                    }
                    rest
                }
                (TokenTree::Ident(_), _) if is_token(rest.first(), ":") && is_token(rest.get(1), ":") => {
                    let mut paths = Vec::new();
                    let rest = parse_paths(tokens, Vec::new(), &mut paths);
                    self.paths.extend(paths.into_iter().map(|(_, path)| make_absolute(path, module_path)));
                    rest
                }
                (TokenTree::Group(group), _) => {
                    self.scan_tokens(group.stream(), module_path);
                    rest
                }
                _ => rest,
            };
        }
    }

    /// Replaces the first segment of `path` if this module binds it.
    fn expand_path(&self, path: &[String]) -> ItemPath {
        self.bindings.get(&path[0]).map_or(path.to_vec(), |prefix| [prefix, &path[1..]].concat())
    }
}

#[derive(Default)]
pub struct SourceTree {
    /// One module for each file.
    pub modules: BTreeMap<ItemPath, SourceModule>,
}

impl SourceTree {
    /// Adds the file at `path`, which is relative to `src`.
    pub fn add_file(&mut self, path: &Path, source: &str) {
        let mut module_path = vec!["crate".to_owned()];
        module_path.extend(path.with_extension("").iter().map(|segment| segment.display().to_string()));
        module_path.pop_if(|segment| segment == "mod");
        let mut module = SourceModule::default();
        module.scan_tokens(source.parse().unwrap(), &module_path);
        module.paths = module.paths.iter().map(|path| module.expand_path(path)).collect();
        self.modules.insert(module_path, module);
    }

    /// Returns the module of the file that defines `path`, following re-exports.
    fn find_defining_module(&self, path: &[String]) -> Option<&ItemPath> {
        let (module_path, module) = (1..=path.len()).rev().find_map(|end| self.modules.get_key_value(&path[..end]))?;
        let Some(import) = path.get(module_path.len()).and_then(|name| module.bindings.get(name)) else {
            return Some(module_path);
        };
        let target = module.expand_path(import);
        if path.starts_with(&target) { Some(module_path) } else { self.find_defining_module(&target) }
    }

    /// Returns the files that each file imports. A module contains its submodules, so those uses are not imports.
    pub fn build_import_graph(&self) -> BTreeMap<&ItemPath, BTreeSet<&ItemPath>> {
        let mut graph = BTreeMap::new();
        for (module_path, module) in &self.modules {
            let used_modules = module.paths.iter().filter_map(|path| self.find_defining_module(path));
            graph.insert(module_path, used_modules.filter(|used| !used.starts_with(module_path)).collect());
        }
        graph
    }
}
