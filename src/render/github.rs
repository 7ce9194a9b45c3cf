//! A bad verdict for GitHub Actions: an annotation, and a row of the step summary.

use super::session;
use crate::each::FileResult;
use crate::formats::CaseStatus;
use crate::words::one_line;

const REASONS_SHOWN: usize = 10;
const CELL_CHARS: usize = 300;
pub const TABLE_HEAD: &str = "\n### didrun\n\n| what | verdict | why |\n|---|---|---|\n";

/// `is_path` says that `file.file` is a file of the repository, and not a command line.
pub fn annotation(file: &FileResult, verdict: &str, is_path: bool) -> String {
    let mut properties = vec![format!("title={}", property(&format!("didrun: {verdict}")))];
    if is_path {
        properties.push(format!("file={}", property(&file.file)));
        properties.extend(failing_line(file).map(|line| format!("line={line}")));
    }
    let reasons = session::reasons(file).into_iter().take(REASONS_SHOWN);
    let message: Vec<_> = [format!("{}: {verdict}", file.file)].into_iter().chain(reasons).collect();
    format!("::error {}::{}\n", properties.join(","), data(&message.join("\n")))
}

fn failing_line(file: &FileResult) -> Option<u64> {
    let failed = file.cases.iter().filter(|case| case.status == CaseStatus::Failed);
    let mut places = failed.filter_map(|case| case.location.as_ref()?.split_once(&format!("{}:", file.file)));
    places.next()?.1.split(':').next()?.parse().ok()
}

/// As escapeData and escapeProperty of @actions/core.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn row(file: &FileResult, verdict: &str) -> String {
    let reasons: Vec<_> = session::reasons(file).iter().take(3).map(|reason| cell(reason)).collect();
    format!("| {} | {} | {} |\n", cell(&file.file), cell(verdict), reasons.join("<br>"))
}

/// Text that is neither Markdown nor HTML, and stays in its cell.
pub fn cell(text: &str) -> String {
    let mut cell = String::new();
    for character in one_line(text).chars().take(CELL_CHARS) {
        match character {
            '<' => cell += "&lt;",
            '>' => cell += "&gt;",
            '&' => cell += "&amp;",
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => cell.extend(['\\', character]),
            _ => cell.push(character),
        }
    }
    cell
}
