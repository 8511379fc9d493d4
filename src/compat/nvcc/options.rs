//! Splits nvcc's command line into options and input files, as nvcc does.

use std::collections::VecDeque;
use std::path::Path;

use bstr::ByteSlice;

use crate::config::read_text;
use crate::mappings::builds::{FLAGS, Flag, Role};
use crate::project::Error;

/// Bounds the expansion of options files that include each other.
const MAX_OPTIONS_FILES: usize = 256;

pub enum Item {
    /// An option as it was spelled, with one element of its value. The value is empty if the option takes none.
    Option {
        entry: &'static Flag,
        name: String,
        value: String,
    },
    /// An argument that starts with `-` and is no option of nvcc.
    Unknown(String),
    Input(String),
}

fn find_entry(name: &str) -> Option<&'static Flag> {
    FLAGS.flags.iter().find(|entry| entry.names.iter().chain(&entry.portable).any(|spelling| spelling == name))
}

/// Returns the entry and name of `argument`, and its value if that is attached.
fn match_option(argument: &str) -> Option<(&'static Flag, &str, Option<&str>)> {
    if let Some(entry) = find_entry(argument) {
        return Some((entry, argument, None));
    }
    if let Some((name, value)) = argument.split_once('=')
        && let Some(entry) = find_entry(name).filter(|entry| entry.has_value())
    {
        return Some((entry, name, Some(value)));
    }
    let (name, value) = argument.split_at_checked(2)?;
    let accepts_attached_value = match name {
        "-D" | "-U" | "-I" | "-L" | "-l" | "-O" => true,
        "-t" | "-m" => value.bytes().all(|byte| byte.is_ascii_digit()),
        _ => false,
    };
    if accepts_attached_value { Some((find_entry(name)?, name, Some(value))) } else { None }
}

/// Splits at the commas outside double quotes. The quotes stay, and a backslash escapes the next character.
fn split_list(value: &str) -> Vec<String> {
    let (mut elements, mut element, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => element.extend(characters.next()),
            ',' if !is_quoted => elements.push(std::mem::take(&mut element)),
            _ => {
                is_quoted ^= character == '"';
                element.push(character);
            }
        }
    }
    elements.push(element);
    elements.retain(|element| !element.is_empty());
    elements
}

/// Splits `text` as a shell does. `source_name` is the option or file that the text comes from.
pub fn split_words(text: &str, source_name: &str) -> Result<Vec<String>, Error> {
    shlex::split(text).ok_or_else(|| Error::new(source_name, format!("unclosed quote in `{}`", text.trim())))
}

fn read_options_file(directory: &Path, path: &str) -> Result<Vec<String>, Error> {
    let text = read_text(&directory.join(path))?;
    split_words(&text.as_bytes().replace("\r\n", "\n").to_str_lossy(), path)
}

/// The paths of options files are relative to `directory`.
pub fn parse_arguments(arguments: Vec<String>, directory: &Path) -> Result<Vec<Item>, Error> {
    let (mut arguments, mut items, mut options_file_count) = (VecDeque::from(arguments), Vec::new(), 0);
    while let Some(argument) = arguments.pop_front() {
        let Some((entry, name, attached_value)) = match_option(&argument) else {
            match argument.as_str() {
                "" => {}
                text if text.len() > 1 && text.starts_with('-') => items.push(Item::Unknown(argument)),
                _ => items.push(Item::Input(argument)),
            }
            continue;
        };
        let value = match attached_value {
            Some(value) => value.to_owned(),
            None if entry.has_value() => arguments.pop_front().ok_or_else(|| Error::new(name, "requires a value"))?,
            None => String::new(),
        };
        for element in if entry.list { split_list(&value) } else { vec![value] } {
            if entry.role != Role::OptionsFile {
                items.push(Item::Option { entry, name: name.to_owned(), value: element });
                continue;
            }
            options_file_count += 1;
            if options_file_count > MAX_OPTIONS_FILES {
                return Err(Error::new(element, "options files include each other in a cycle"));
            }
            arguments = read_options_file(directory, element.trim_matches('"'))?.into_iter().chain(arguments).collect();
        }
    }
    Ok(items)
}
