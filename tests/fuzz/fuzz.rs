//! One libFuzzer target for all our parsers; PARSER picks one. None may panic or hang, and each must give
//! the same answer however its input is cut into chunks.
#![no_main]

// The library keeps it private. It finds `error`, `paths` and `stream` among the imports below.
#[expect(dead_code)]
#[path = "../../src/evidence/mentions/finder.rs"]
mod finder;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use didrun_core::evidence::baseline::{Floor, Measured};
use didrun_core::formats::{coverage, junit, runners, tap};
use didrun_core::once::Record;
use didrun_core::pattern::{Goal, Pattern, Scanner};
use didrun_core::spec::{Baseline, Dialect, PatternSource};
use didrun_core::stream::{Stream, VisibleText};
use didrun_core::{error, paths, stream};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER is not set"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let chunk = 1 + input.len() % 13;
    assert_eq!(parse(input, chunk), parse(input, usize::MAX));
});

fn parse(input: &[u8], chunk: usize) -> String {
    let file = Chunked { rest: input, chunk };
    match &PARSER[..] {
        "text" => {
            let mut text = String::new();
            visible(input, chunk, |piece| text.push_str(piece));
            assert!(!text.contains(['\x1b', '\r']));
            text
        }
        "tap" => {
            let mut reader = tap::TapReader::new(true);
            visible(input, chunk, |piece| reader.feed(piece));
            format!("{:?} {}", reader.finish(), tap::user_logs(input))
        }
        "runners" => {
            let mut reader = runners::Reader::new(None).unwrap();
            for (stream, bytes) in Stream::BOTH.into_iter().zip(input.splitn(2, |byte| *byte == 0)) {
                visible(bytes, chunk, |piece| reader.feed(stream, piece));
            }
            format!("{:?}", reader.finish())
        }
        // Which of two faults in a file is named first may depend on the chunks.
        "junit" => format!("{:?}", junit::read(file, true).ok()),
        "coverage" => format!("{:?}", coverage::read(file).ok()),
        "pattern" => pattern(input, chunk).unwrap_or_default(),
        "mentions" => mentions(input, chunk).unwrap_or_default(),
        "baseline" => baseline(input),
        "record" => record(input),
        other => panic!("there is no parser {other}"),
    }
}

fn visible(input: &[u8], chunk: usize, mut on_text: impl FnMut(&str)) {
    let mut stream = VisibleText::default();
    input.chunks(chunk).for_each(|piece| stream.feed(piece, &mut on_text));
    stream.finish(on_text);
}

/// The input is flags, a source and a text, a line each.
fn pattern(input: &[u8], chunk: usize) -> Option<String> {
    let mut lines = str::from_utf8(input).ok()?.splitn(3, '\n');
    let (flags, source, text) = (lines.next()?, lines.next()?, lines.next()?);
    let dialect = [Dialect::Text, Dialect::JavaScript, Dialect::Python][flags.len() % 3];
    let pattern =
        Pattern::compile(&PatternSource { source: source.into(), dialect, flags: flags.into() }).ok()?;
    let found = [Goal::AnyMatch, Goal::EveryCount, Goal::EveryGroup].map(|goal| {
        let mut scanner = Scanner::new(pattern.clone(), goal);
        visible(text.as_bytes(), chunk, |piece| scanner.feed(piece, piece.is_ascii()));
        scanner.finish()
    });
    Some(format!("{found:?}"))
}

/// The input is a line of paths, parted by commas, and then a text.
fn mentions(input: &[u8], chunk: usize) -> Option<String> {
    let (files, text) = str::from_utf8(input).ok()?.split_once('\n')?;
    let files: Vec<PathBuf> = files.split(',').map(PathBuf::from).collect();
    // A glob gives only files.
    files.iter().all(|file| file.file_name().is_some()).then_some(())?;
    let mut finder = finder::Finder::new(&files, Path::new("/shop")).ok()?;
    // Repeated, so that it is searched in more than one batch.
    let text = text.repeat(1 + 20_000 / (1 + text.len()));
    visible(text.as_bytes(), chunk, |piece| finder.feed(Stream::Stdout, piece));
    Some(format!("{:?}", finder.finish()))
}

/// A run with no tests is held to it.
fn baseline(input: &[u8]) -> String {
    let path = PathBuf::from(format!("target/fuzz/baseline-{}.json", std::process::id()));
    std::fs::write(&path, input).unwrap();
    let baseline = Baseline { path: path.clone(), tolerance_percent: 0.0, update: false, off: false };
    let floor = Floor::load(Some(&baseline), Path::new("."));
    std::fs::remove_file(path).unwrap();
    let measured = Measured::of(Some(0.0), &Default::default());
    format!(
        "{:?}",
        floor.ok().flatten().and_then(|floor| floor.check(&measured)).map(|finding| finding.check.detail)
    )
}

/// As it is, and as the body of a sound envelope, so that the checksum does not hide the rest.
fn record(input: &[u8]) -> String {
    let head = format!(r#"{{"version":1,"checksum":"{}","body":"#, blake3::hash(input));
    let sealed = [head.as_bytes(), input, b"}"].concat();
    format!(
        "{:?}",
        [input, &sealed].map(|bytes| Record::open_envelope(bytes, "key", "it").ok().map(|r| r.fingerprint()))
    )
}

struct Chunked<'a> {
    rest: &'a [u8],
    chunk: usize,
}

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.chunk);
        self.rest.read(&mut buffer[..length])
    }
}
