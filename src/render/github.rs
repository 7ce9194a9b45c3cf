//! A bad verdict for GitHub Actions: an annotation, and a row of the step summary.

use std::path::Path;

use super::session;
use crate::each::FileResult;
use crate::words::{one_line, printable};

const REASONS_SHOWN: usize = 10;
const WORDS_SHOWN: usize = 20;
const CELL_BYTES: usize = 1000;
const MARKUP: [char; 12] = ['<', '>', '&', '\\', '|', '`', '*', '_', '[', ']', '~', '$'];
pub const TABLE_HEAD: &str = "\n### didrun\n\n| what | verdict | why |\n|---|---|---|\n";

/// `path` is the file from the repository's root, if `file.file` is one of its files.
pub fn annotation(file: &FileResult, verdict: &str, path: Option<&Path>) -> String {
    let mut properties = vec![format!("title={}", property(&format!("didrun: {verdict}")))];
    if let Some(path) = path {
        properties.push(format!(
            "file={}",
            property(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        ));
        properties.extend(failing_line(file).map(|line| format!("line={line}")));
    }
    let reasons = session::reasons(file).into_iter().take(REASONS_SHOWN);
    let message: Vec<_> = [format!("{}: {verdict}", file.file)].into_iter().chain(reasons).collect();
    format!("::error {}::{}\n", properties.join(","), data(&message.join("\n")))
}

fn failing_line(file: &FileResult) -> Option<u64> {
    let prefix = format!("{}:", file.file);
    let place =
        file.cases.failed().find_map(|case| Some(case.location?.split_once(&prefix)?.1.to_owned()))?;
    place.split(':').next()?.parse().ok()
}

/// As escapeData and escapeProperty of @actions/core, and with no other control character.
fn data(text: &str) -> String {
    text.replace('%', "%25").split('\n').map(printable).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// `command` is the arguments of a single run. Without it, the row is about `file.file`.
pub fn row(command: Option<&[String]>, file: &FileResult, verdict: &str) -> String {
    let what = match command {
        Some(words) => {
            let shown =
                words.iter().take(WORDS_SHOWN).map(|word| verbatim(word).unwrap_or_else(|| "…".into()));
            shown.chain((words.len() > WORDS_SHOWN).then(|| "…".into())).collect::<Vec<_>>().join(" ")
        }
        None => escaped(&file.file),
    };
    // A reason may quote an argument, after its line ends and tabs have become spaces.
    let mut arguments = file.result.iter().flat_map(|result| &result.command);
    let may_misquote = arguments.any(|word| word.contains(char::is_control) || word.contains("  "));
    // And what a pattern matched, which a check gives in quotes, may be any part of one.
    let quoting =
        file.result.iter().flat_map(|result| &result.checks).filter(|check| check.detail.contains('\''));
    let shown = |reason: &String| {
        let quoting = quoting.clone().find(|check| reason.ends_with(&printable(&check.detail)));
        let reason = quoting.map_or(reason.clone(), |check| format!("{}: see the log", check.name));
        verbatim(&reason).filter(|_| !may_misquote).unwrap_or_else(|| "see the log".into())
    };
    let mut reasons: Vec<_> = session::reasons(file).iter().take(3).map(shown).collect();
    reasons.dedup();
    format!("| {what} | {verdict} | {} |\n", reasons.join("<br>"))
}

/// Text that is neither Markdown nor HTML, and stays in its cell. It is never escaped or cut, since
/// Actions masks a secret only where it stands unchanged. `None` if that cannot be done.
fn verbatim(text: &str) -> Option<String> {
    if text.len() > CELL_BYTES || text.contains(|c: char| c == '|' || c.is_control()) {
        return None;
    }
    if !text.contains(MARKUP) {
        return Some(text.into());
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    Some(format!("{fence} {text} {fence}"))
}

/// For a file's name, which is no secret.
fn escaped(text: &str) -> String {
    let escape = |character| match character {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        _ if MARKUP.contains(&character) => format!("\\{character}"),
        _ => character.to_string(),
    };
    one_line(text).chars().map(escape).collect()
}
