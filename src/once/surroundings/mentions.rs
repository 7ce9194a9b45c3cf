//! Finds the variables and programs that files name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::variables::is_word_byte;
use crate::file_status::Status;
use crate::once::files::{READ_BYTES, read_chunks};
use crate::once::tree::{FileEntry, WorkTree, on_disk, unreadable};
use crate::once::{Cancel, CannotSkip};
use crate::scripts::{MAX_SCRIPT_BYTES, SourceKind, decoded, package_scripts};

/// Each chunk is searched together with this much of the one before.
const OVERLAP_BYTES: usize = 512;

/// Such as `execSync("jq .")`, `subprocess.run(["jq"])` and `Command::new("jq")`.
static STARTS_A_PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let call =
        r"(?:spawn|exec|system|[pP]open|run|call|check_output|which|Command|ProcessBuilder|LookPath)[\w:]*";
    Regex::new(&format!(r#"(?-u){call}\(\s*\[?\s*f?["'`]([a-zA-Z][\w.+-]*)"#)).expect("the pattern is valid")
});

/// Such as `"sample.log"`, `"cache/model.bin"` and `"target/debug/app"`. A coverage or test report that code names is
/// nearly always its output.
static NAMES_AN_INERT_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?:\.log|(?:cache|logs?|reports|target)/[\w./-]+)["'`]"#)
        .expect("the pattern is valid")
});

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mentions {
    /// Of those that were looked for.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub words: BTreeSet<String>,
    /// Words that may be a program's name or path. Most are not.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub programs: BTreeSet<String>,
    /// The ends of paths in code that look like those of logs and caches.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub inert_paths: BTreeSet<String>,
    /// What the sources' manifests depend on outside the repository, from the root.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub outside: BTreeSet<String>,
    /// The first program of each runtime that the sources' names call for.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub runtimes: BTreeSet<String>,
}

impl Mentions {
    /// For a few files, with no cache.
    pub fn in_files<'e>(
        tree: &WorkTree,
        files: impl Iterator<Item = &'e FileEntry>,
        wanted: &BTreeSet<String>,
    ) -> Result<Mentions, CannotSkip> {
        let (vocabulary, mut found) = (Vocabulary::new(wanted), Mentions::default());
        for entry in files.filter(|entry| entry.status.is_file() && entry.status.size <= MAX_SCRIPT_BYTES) {
            found.add(vocabulary.search(&tree.root, entry, &mut Vec::new(), tree.cancel())?);
        }
        Ok(found)
    }

    /// The command line is read as a script is.
    pub fn in_command(line: &[u8], wanted: &BTreeSet<String>) -> Mentions {
        let mut found = Mentions::default();
        Vocabulary::new(wanted).find_in(line, &mut found.words);
        found.programs.extend(command_words(line).map(String::from));
        found
    }

    pub fn add(&mut self, other: Mentions) {
        self.words.extend(other.words);
        self.programs.extend(other.programs);
        self.inert_paths.extend(other.inert_paths);
    }
}

/// What may be a program or a file in a shell line, less the options and the files that it redirects to.
pub fn command_words(line: &[u8]) -> impl Iterator<Item = &str> {
    let is_part = |byte: u8| is_word_byte(byte) || !byte.is_ascii() || b"./+-".contains(&byte);
    let mut is_written = false;
    let pieces = line.chunk_by(move |a, b| is_part(*a) == is_part(*b));
    let words = pieces.filter(move |piece| {
        let is_word = is_part(piece[0]);
        if !is_word {
            is_written = piece.trim_ascii_end().ends_with(b">");
        }
        is_word && !is_written && !piece.starts_with(b"--")
    });
    // make allows `-` before a command, and `${TOOL:-jq}` has one too.
    let words = words.filter_map(|word| Some(word.to_str().ok()?.trim_start_matches('-')));
    words.filter(|word| word.contains(char::is_alphabetic))
}

/// The words to look for, arranged so that most others are passed over at their first byte.
pub struct Vocabulary<'a> {
    by_start_and_length: BTreeMap<(u8, usize), Vec<&'a String>>,
    /// For each first byte, a bit for each length, modulo 64.
    lengths: [u64; 256],
}

impl<'a> Vocabulary<'a> {
    pub fn new(words: &'a BTreeSet<String>) -> Vocabulary<'a> {
        let mut vocabulary = Vocabulary { by_start_and_length: BTreeMap::new(), lengths: [0; 256] };
        for word in words {
            let Some(&first) = word.as_bytes().first() else { continue };
            for first in
                [first, if cfg!(windows) { first.to_ascii_lowercase() } else { first }].into_iter().dedup()
            {
                vocabulary.by_start_and_length.entry((first, word.len())).or_default().push(word);
                vocabulary.lengths[usize::from(first)] |= 1 << (word.len() % 64);
            }
        }
        vocabulary
    }

    fn find_in(&self, text: &[u8], found: &mut BTreeSet<String>) {
        for word in text.split(|byte| !WORD_BYTES[usize::from(*byte)]) {
            if let Some(&first) = word.first()
                && self.lengths[usize::from(first)] >> (word.len() % 64) & 1 == 1
            {
                let candidates = self.by_start_and_length.get(&(first, word.len())).into_iter().flatten();
                let is_it = |known: &[u8]| {
                    if cfg!(windows) { known.eq_ignore_ascii_case(word) } else { known == word }
                };
                found
                    .extend(candidates.filter(|known| is_it(known.as_bytes())).map(|known| (*known).clone()));
            }
        }
    }

    pub fn search(
        &self,
        root: &Path,
        entry: &FileEntry,
        buffer: &mut Vec<u8>,
        cancel: &Cancel,
    ) -> Result<Mentions, CannotSkip> {
        let path = on_disk(root, &entry.path);
        buffer.resize(READ_BYTES, 0);
        let mut search = || {
            let found = self.search_text(
                File::open(&path)?,
                SourceKind::of(entry.name(), &entry.status),
                buffer,
                cancel,
            )?;
            // Otherwise what was found would be cached under the hash of other content.
            match Status::of_target(&path)? == entry.status {
                true => Ok(found),
                false => Err(io::Error::other("it changed while it was being read")),
            }
        };
        search().map_err(unreadable(&entry.path))
    }

    fn search_text(
        &self,
        file: impl Read,
        syntax: SourceKind,
        buffer: &mut [u8],
        cancel: &Cancel,
    ) -> io::Result<Mentions> {
        let (mut found, mut text) = (Mentions::default(), Vec::new());
        let is_kept_whole = matches!(syntax, SourceKind::Script | SourceKind::PackageJson);
        let chunk_bytes = buffer.len();
        read_chunks(decoded(file), buffer, cancel, |chunk| {
            text.extend_from_slice(chunk);
            let is_last = chunk.len() < chunk_bytes;
            if is_last || !is_kept_whole {
                // The last word may go on in the next chunk, and the overlap starts between two words.
                let between_words = |end: usize| text[..end].iter().rposition(|byte| !is_word_byte(*byte));
                let end = if is_last { text.len() } else { between_words(text.len()).unwrap_or(0) };
                self.find_in(&text[..end], &mut found.words);
                found.programs.extend(programs_in(syntax, &text[..end]));
                if syntax == SourceKind::Code {
                    found.inert_paths.extend(inert_paths_in(&text[..end]));
                }
                let overlap = between_words(end.saturating_sub(OVERLAP_BYTES)).unwrap_or(0);
                text.drain(..overlap.max(text.len().saturating_sub(8 * OVERLAP_BYTES)));
            }
        })?;
        Ok(found)
    }
}

static WORD_BYTES: LazyLock<[bool; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| is_word_byte(byte as u8)));

fn inert_paths_in(code: &[u8]) -> impl Iterator<Item = String> {
    NAMES_AN_INERT_FILE.find_iter(code).map(|found| {
        // The pattern starts within a name, since only a literal start is quick to find.
        let before =
            code[..found.start()].iter().rposition(|byte| !is_word_byte(*byte) && !b".-".contains(byte));
        code[before.map_or(0, |before| before + 1)..found.end() - 1].to_str_lossy().into_owned()
    })
}

fn programs_in(kind: SourceKind, text: &[u8]) -> Vec<String> {
    match kind {
        SourceKind::Script if !text.contains(&0) => {
            let is_comment =
                |line: &&[u8]| line.trim_ascii_start().starts_with(b"#") && !line.starts_with(b"#!");
            text.lines().filter(|line| !is_comment(line)).flat_map(command_words).map(String::from).collect()
        }
        SourceKind::PackageJson => match package_scripts(text) {
            Some(scripts) => {
                scripts.values().flat_map(|line| command_words(line.as_bytes())).map(String::from).collect()
            }
            None => programs_in(SourceKind::Script, text),
        },
        SourceKind::Code => {
            STARTS_A_PROGRAM.captures_iter(text).map(|found| found[1].to_str_lossy().into_owned()).collect()
        }
        SourceKind::Script | SourceKind::Other => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn search(text: &[u8], syntax: SourceKind, chunk_bytes: usize) -> Mentions {
        let words = ["A", "AB", "A_"].map(String::from).into();
        Vocabulary::new(&words)
            .search_text(text, syntax, &mut vec![0; chunk_bytes], &Cancel::default())
            .unwrap()
    }

    #[test]
    fn programs_are_found_in_each_syntax() {
        let programs = |syntax, text: &str| search(text.as_bytes(), syntax, 16).programs.iter().join(" ");
        let script = "#!/bin/sh\n# not this\n\t@-lint --fix >out.log && ${TOOL:-jq} | target/app 2\r\n";
        assert_eq!(programs(SourceKind::Script, script), "/bin/sh TOOL jq lint target/app");
        assert_eq!(
            programs(SourceKind::PackageJson, "\u{feff}{\"name\":\"x\",\"scripts\":{\"a\":\"jq\\nyq\"}}"),
            "jq yq"
        );
        let code = "execSync('jq .'); subprocess.run(\n  [\"yq\"]); Command::new(\"xq\"); print('no')";
        assert_eq!(programs(SourceKind::Code, code), "jq xq yq");
    }

    #[test]
    fn code_names_a_log_or_a_cached_file_only_in_quotes() {
        let code = "console.log(a.log); read('data/a.log', `${b}/cache/c/d.bin`, \"target/app\", '.cache/e')";
        let found = search(code.as_bytes(), SourceKind::Code, 16).inert_paths;
        assert_eq!(found.iter().join(" "), ".cache/e a.log cache/c/d.bin target/app");
    }

    #[test]
    fn a_word_is_found_in_utf16() {
        let text: Vec<u8> = "\u{feff}$env:AB".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Vec::from_iter(search(&text, SourceKind::Script, 64).words), ["AB"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn whole_words_are_found_wherever_the_text_is_cut(text in "(xA |x{0,40}B\n| ){0,60}[AB_ $]{0,12}", chunk_bytes in 1..700usize) {
            let expected: BTreeSet<_> =
                text.split([' ', '$', '\n']).filter(|word| ["A", "AB", "A_"].contains(word)).map(String::from).collect();
            prop_assert_eq!(search(text.as_bytes(), SourceKind::Other, chunk_bytes).words, expected);
        }
    }
}
