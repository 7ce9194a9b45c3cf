//! Finds paths in streaming text, in time that does not grow with their number.
//!
//! A fast search finds the few endings that the paths have, such as `.ts`. From each, the whole path is
//! read backwards, and looked up.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::{memchr, memrchr};
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::paths::{located, slashed, spellings};
use crate::stream::Stream;

/// The longest escape: a colour, in JSON.
const ESCAPE_BYTES: usize = 48;
/// Stands for a line end, a tab or a colour that was escaped inside a JSON string.
const GAP: char = '\u{1}';
/// A path that ends this close to the end of the text may yet go on.
const MARGIN_BYTES: usize = 512;
/// Room for the `./` and `../` of a path that is spelled the long way.
const DETOUR_BYTES: usize = 1024;
const BATCH_BYTES: usize = 16 * 1024;

pub struct Finder {
    index: PathIndex,
    /// By stream.
    windows: [Window; 2],
}

struct PathIndex {
    /// Each file's position, by its path from the directory, or its absolute path if it lies outside.
    positions: FxHashMap<Box<str>, usize>,
    /// The ways to spell the directory, each with a final slash.
    roots: Vec<String>,
    endings: AhoCorasick,
    /// The bytes that may be inside a path: the usual ones, and any other that one of ours has.
    is_inside: [bool; 256],
    longest: usize,
    is_named: Vec<bool>,
    unnamed: usize,
}

#[derive(Default)]
struct Window {
    /// Text that may end in half an escape.
    raw: String,
    /// With escapes undone, and `/` for every slash.
    text: String,
    searched: usize,
    dropped_any: bool,
}

/// Whether a path would go on through this character, so that ours would be only part of a longer one.
fn extends_path(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '/' | '.' | '_' | '-' | '@' | '+' | '~')
}

impl Finder {
    pub fn new(files: &[PathBuf], directory: &Path) -> Result<Finder, Error> {
        let (here, roots) = (located(directory, Path::new("")), spellings(directory));
        let names = files.iter().map(|file| located(&here, file));
        let names: Vec<_> = names.map(|path| slashed(path.strip_prefix(&here).unwrap_or(&path))).collect();

        let mut is_inside: [bool; 256] =
            std::array::from_fn(|byte| byte >= 0x80 || extends_path(byte as u8 as char));
        names
            .iter()
            .chain(&roots)
            .flat_map(|name| name.bytes())
            .for_each(|byte| is_inside[usize::from(byte)] = true);
        let endings = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(BTreeSet::from_iter(names.iter().map(|name| ending(name))))
            .map_err(|error| Error::Limit(format!("there are too many files to look for: {error}")))?;
        let longest = |texts: &mut dyn Iterator<Item = &String>| texts.map(String::len).max().unwrap_or(0);
        let index = PathIndex {
            longest: longest(&mut names.iter()) + longest(&mut roots.iter()) + DETOUR_BYTES,
            positions: names.into_iter().map(Box::from).zip(0..).collect(),
            roots,
            endings,
            is_inside,
            is_named: vec![false; files.len()],
            unnamed: files.len(),
        };
        Ok(Finder { index, windows: Default::default() })
    }

    pub fn is_searching(&self) -> bool {
        self.index.unnamed > 0
    }

    pub fn feed(&mut self, stream: Stream, text: &str) {
        let window = &mut self.windows[stream as usize];
        window.push(text, false);
        if window.text.len() - window.searched >= BATCH_BYTES {
            self.index.search(window, window.text.len() - MARGIN_BYTES);
            let spare = window.text.floor_char_boundary(window.searched.saturating_sub(self.index.longest));
            window.text.drain(..spare);
            window.searched -= spare;
            window.dropped_any |= spare > 0;
        }
    }

    /// For each file, whether it was named.
    pub fn finish(mut self) -> Vec<bool> {
        for window in &mut self.windows {
            window.push("", true);
            self.index.search(window, window.text.len());
        }
        self.index.is_named
    }
}

/// The end of the line that `text` ends in.
fn line_before(text: &str) -> &str {
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(DETOUR_BYTES))..];
    &near[memrchr(b'\n', near.as_bytes()).map_or(0, |end| end + 1)..]
}

/// Whether a path that follows `before` on its line was named by the tool, and whole.
fn is_a_mention(before: &str) -> bool {
    // npm, Yarn and pnpm echo a script, which names its files whether it reads them or not.
    let is_echo = before.starts_with("> ")
        || [": > ", "$ ", "npm notice run "].iter().any(|mark| before.contains(mark));
    let word = before.rsplit([' ', '\t', '"', '\'', ',', GAP]).next().unwrap_or(before);
    let is_longer =
        word.ends_with('$') || (word.contains('/') && word.ends_with([']', ')', '}', '%', '#', '&']));
    !is_echo && !is_longer
}

/// The extension, or the last few characters of a name that has none.
fn ending(path: &str) -> &str {
    // On Unix a name may end in a backslash, which is a slash by now. An empty ending would be found for ever.
    let name = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("/");
    let last_few = name.floor_char_boundary(name.len().saturating_sub(6));
    &name[name.rfind('.').filter(|dot| *dot >= last_few).unwrap_or(last_few)..]
}

impl PathIndex {
    /// Looks at the endings that start before `limit`.
    fn search(&mut self, window: &mut Window, limit: usize) {
        let text = &window.text[..];
        while let Some(hit) = self.endings.find(&text.as_bytes()[window.searched..])
            && window.searched + hit.start() < limit
        {
            let after = window.searched + hit.end();
            let rest = &text[after..];
            let word = &rest[..rest.find(|next| !extends_path(next)).unwrap_or(rest.len())];
            window.searched = after + word.len();
            // A full stop may end the sentence, and pytest's dots may follow.
            let end = after + word.trim_end_matches('.').len();
            let is_cut = window.searched == text.len() && limit < text.len();
            if let Some((position, start)) = self.ending_at(&text[..end], window.dropped_any)
                && !(self.is_named[position] || is_cut)
                && is_a_mention(line_before(&text[..start]))
            {
                (self.is_named[position], self.unnamed) = (true, self.unnamed - 1);
            }
        }
        window.searched = window.searched.max(limit);
    }

    /// The file whose path is the longest that `text` ends in, and where that starts.
    fn ending_at(&self, text: &str, follows_dropped_text: bool) -> Option<(usize, usize)> {
        let inside = text
            .bytes()
            .rev()
            .take(self.longest)
            .take_while(|byte| self.is_inside[usize::from(*byte)])
            .count();
        let is_cut = inside == self.longest || (inside == text.len() && follows_dropped_text);
        let stretch = &text[text.ceil_char_boundary(text.len() - inside)..];
        let find = |path: &str| Some((self.position_of(path)?, text.len() - path.len()));
        let whole = (!is_cut).then(|| find(stretch))?;
        whole.or_else(|| {
            let starts = stretch.char_indices().filter(|(_, before)| !extends_path(*before));
            starts.map(|(at, before)| &stretch[at + before.len_utf8()..]).find_map(find)
        })
    }

    fn position_of(&self, path: &str) -> Option<usize> {
        // A file: URL has three slashes.
        let path = if path.starts_with("//") {
            &path[path.len() - path.trim_start_matches('/').len() - 1..]
        } else {
            path
        };
        let from_here = self.roots.iter().find_map(|root| path.strip_prefix(root)).unwrap_or(path);
        let from_here = from_here.trim_start_matches("./");
        self.positions.get(from_here).copied().or_else(|| {
            let root = Path::new(self.roots.first().filter(|_| from_here.contains("./"))?);
            let path = located(root, Path::new(from_here));
            self.positions.get(&slashed(path.strip_prefix(root).unwrap_or(&path))[..]).copied()
        })
    }
}

impl Window {
    fn push(&mut self, text: &str, is_last: bool) {
        let held = std::mem::take(&mut self.raw);
        let joined = if held.is_empty() { held } else { held + text };
        let mut rest = if joined.is_empty() { text } else { &joined };
        while let Some(at) = memchr(b'\\', rest.as_bytes()) {
            self.text.push_str(&rest[..at]);
            rest = &rest[at..];
            if rest.len() < ESCAPE_BYTES && !is_last {
                return self.raw.push_str(rest);
            }
            let (character, length) = unescaped(rest, || {
                let line = line_before(&self.text);
                line.contains(GAP) || line.contains("\":")
            });
            self.text.push(character);
            rest = &rest[length..];
        }
        self.text.push_str(rest);
    }
}

/// What the backslash at the start of `text` stands for, in JSON or else in a Windows path, and its length.
fn unescaped(text: &str, is_in_json: impl Fn() -> bool) -> (char, usize) {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    match (text.as_bytes().get(1), char::decode_utf16([0, 6].into_iter().map_while(unit)).next()) {
        (_, Some(Ok('\x1b'))) => {
            (GAP, text.bytes().take(ESCAPE_BYTES).position(|byte| byte == b'm').map_or(6, |end| end + 1))
        }
        (Some(b'n' | b't' | b'r'), _) if is_in_json() => (GAP, 2),
        (_, Some(Ok(character))) => (character, 6 * character.len_utf16()),
        (Some(b'\\' | b'/'), _) => ('/', 2),
        (Some(b'"'), _) => ('"', 2),
        _ => ('/', 1),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FILES: [&str; 7] =
        ["a.ts", "src/a.ts", "src/a.tsx", "my a.ts", "app/(shop)/[id].ts", "src/é😀.ts", "Makefile"];

    fn named(text: &str, chunk: usize) -> Vec<&'static str> {
        let mut finder = Finder::new(&FILES.map(PathBuf::from), Path::new(".")).unwrap();
        let mut rest = text;
        while !rest.is_empty() {
            let (piece, later) = rest.split_at(rest.ceil_char_boundary(chunk));
            finder.feed(Stream::Stdout, piece);
            rest = later;
        }
        FILES
            .into_iter()
            .zip(finder.finish())
            .filter(|(_, is_named)| *is_named)
            .map(|(file, _)| file)
            .collect()
    }

    #[cfg(unix)]
    #[test]
    fn a_name_that_ends_in_a_backslash_is_found() {
        let mut finder = Finder::new(&["odd\\".into(), "other\\".into()], Path::new(".")).unwrap();
        finder.feed(Stream::Stdout, "read odd\\ and nothing else\n");
        assert_eq!(finder.finish(), [true, false]);
    }

    #[test]
    fn a_path_counts_however_it_is_spelled() {
        let here = std::env::current_dir().unwrap();
        let (root, name) = (slashed(&here), here.file_name().unwrap().display());
        for (text, file) in [
            ("src/a.ts", "src/a.ts"),
            (" ✓src/a.ts:3:1", "src/a.ts"),
            ("at (./src/a.ts).", "src/a.ts"),
            ("Checked src/a.ts.", "src/a.ts"),
            (r"src\a.ts", "src/a.ts"),
            (r#"{"f":"src\\a.tsx"}"#, "src/a.tsx"),
            (r#""in \"src\/a.ts\"""#, "src/a.ts"),
            (r#""src/\u00e9\ud83d\ude00.ts""#, "src/é😀.ts"),
            (&format!("{root}/src/a.ts"), "src/a.ts"),
            (&format!("file://{root}/a.ts"), "a.ts"),
            (&format!("../{name}/src/a.ts"), "src/a.ts"),
            ("PASS my a.ts", "my a.ts"),
            ("PASS app/(shop)/[id].ts (2)", "app/(shop)/[id].ts"),
            ("'Makefile'", "Makefile"),
            (r#"{"out":"ok\tsrc/a.ts\n"}"#, "src/a.ts"),
            (r#"{"out":"\u001b[32msrc/a.ts\u001b[0m"}"#, "src/a.ts"),
            ("> lint a.tsx\n[warn] src/a.ts", "src/a.ts"),
        ] {
            assert_eq!([named(text, 1), named(text, 999)], [[file], [file]], "{text}");
        }
    }

    #[test]
    fn a_longer_path_does_not_count() {
        for text in [
            "lib/src/a.ts",
            "/elsewhere/src/a.ts",
            "../src/a.ts",
            "xa.ts",
            "éa.ts",
            "a.ts.map",
            "a.tsv",
            "a.ts/b",
            "a.ts~",
            "b-a.ts",
            "b.a.ts",
            "(x)/a.ts",
            r"lib\a.ts",
            "Makefile.in",
            r"src\ta.ts",
            "routes/$a.ts",
            "routes/[id]a.ts",
            "> echo skipped # node a.ts",
            "npm notice run echo skipped # node a.ts",
            "p/web test$ true a.ts",
        ] {
            assert_eq!(named(text, 999), [""; 0], "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn the_edge_of_a_window_changes_nothing(
            lead in BATCH_BYTES - 600..BATCH_BYTES + 40,
            filler in prop::sample::select(vec!["x", "\n", "/", "é"]),
            path in prop::sample::select(vec!["\nsrc/a.ts", "\nlib/src/a.ts", r"
    src\\a.tsx", "\na.ts.map", "a.ts"]),
            chunk in prop::sample::select(vec![1usize, 7, 4096, BATCH_BYTES]),
        ) {
            let text = format!("{}{path}\n{}", filler.repeat(lead), "\n".repeat(BATCH_BYTES));
            prop_assert_eq!(named(&text, chunk), named(&format!("{filler}{path}"), 999));
        }
    }
}
