//! Finds the programs that a check may run, as the command would find them.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::runtimes::{RUNTIMES, RUSTC, Runtime};
use crate::once::Environment;
use crate::once::tree::{FileEntry, HashedFiles, WorkTree};

/// For more names than this, reading the directories of PATH is cheaper than trying each name in each.
const NAMES_WORTH_A_LISTING: usize = 48;
const SHEBANG_BYTES: u64 = 256;

/// A program that was found, under the name that it is shown by.
pub struct Located {
    pub label: String,
    pub path: PathBuf,
    /// For a runtime.
    pub arguments: Option<Vec<String>>,
}

pub fn languages(sources: &HashedFiles) -> BTreeSet<String> {
    // A source counts by its name if that is a marker, and else by its extension.
    let markers: FxHashSet<&[u8]> =
        RUNTIMES.iter().flat_map(|runtime| runtime.markers).map(|name| name.as_bytes()).collect();
    let signs = sources.entries.iter().map(FileEntry::name).filter_map(|name| match markers.contains(name) {
        true => Some(name),
        false => Some(&name[name.iter().rposition(|byte| *byte == b'.')? + 1..]),
    });
    let signs: FxHashSet<&[u8]> = signs.collect();
    let is_used = |runtime: &&Runtime| {
        runtime.extensions.iter().chain(runtime.markers).any(|sign| signs.contains(sign.as_bytes()))
    };
    RUNTIMES.iter().copied().filter(is_used).map(|runtime| runtime.programs[0].into()).collect()
}

pub fn locate(label: &str, path: Option<PathBuf>) -> Option<Located> {
    let path = path?;
    let arguments = Runtime::called(&program_name(&path)).map(|runtime| owned(runtime.arguments));
    Some(Located { label: label.into(), path, arguments })
}

pub fn locate_runtime(runtime: &'static Runtime, environment: &Environment) -> impl Iterator<Item = Located> {
    let at_home = runtime.home.and_then(|variable| {
        let program = Path::new(environment.var(variable)?).join("bin").join(runtime.programs[0]);
        locate(&format!("{} of ${variable}", runtime.programs[0]), environment.find_program(program))
    });
    runtime.usual_names().filter_map(|name| locate(name, environment.find_program(name))).chain(at_home)
}

pub fn locate_words(words: &BTreeSet<String>, tree: &WorkTree, environment: &Environment) -> Vec<Located> {
    let on_path = (words.len() > NAMES_WORTH_A_LISTING).then(|| names_on_path(environment)).flatten();
    let find = |word: &String| match word.strip_prefix('+') {
        // As in `cargo +nightly test`.
        Some(toolchain) if words.contains("cargo") && toolchain.starts_with(char::is_alphanumeric) => {
            let arguments = Some([word.clone()].into_iter().chain(owned(RUSTC.arguments)).collect());
            Some(Located {
                label: format!("rustc {word}"),
                path: environment.find_program("rustc")?,
                arguments,
            })
        }
        // A script is not always started where the command is, and a path may be data: nothing here is run.
        _ if word.contains('/') => {
            let path =
                environment.find_program(word).or_else(|| environment.find_program(tree.root.join(word)))?;
            Some(Located { label: word.clone(), path, arguments: None })
        }
        _ if on_path.as_ref().is_some_and(|names| !names.contains(&word.to_ascii_lowercase())) => None,
        _ => locate(word, environment.find_program(word)),
    };
    words.iter().filter_map(find).collect()
}

/// In lower case, with and without their extensions. `None` if some directory cannot be listed.
fn names_on_path(environment: &Environment) -> Option<HashSet<String>> {
    let mut names = HashSet::new();
    for directory in environment.search_path().into_iter().filter(|directory| directory.is_dir()) {
        for child in fs::read_dir(directory).ok()? {
            let name = child.ok()?.file_name().to_string_lossy().to_ascii_lowercase();
            names.extend(name.rsplit_once('.').map(|(stem, _)| stem.to_owned()));
            names.insert(name);
        }
    }
    Some(names)
}

/// The program of a `#!` line, or the one that it has `env` start.
pub fn interpreter(script: &Path) -> io::Result<Option<PathBuf>> {
    let mut start = Vec::new();
    match File::open(script) {
        // A script has to be readable.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
        file => file?.take(SHEBANG_BYTES).read_to_end(&mut start)?,
    };
    let line = start.strip_prefix(b"#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let mut words = line.fields_with(|c| c.is_ascii_whitespace());
    let program =
        words.find(|word| !word.ends_with(b"/env") && !word.starts_with(b"-") && !word.contains(&b'='));
    Ok(program.map(|program| program.to_path_lossy().into_owned()))
}

pub fn program_name(path: &Path) -> String {
    let name = if cfg!(windows) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

pub fn owned(arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(|argument| (*argument).into()).collect()
}
