//! Results as JUnit XML: a `testsuite` for each file.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::session;
use crate::each::{FileOutcome, FileResult};
use crate::formats::CaseStatus;
use crate::stream::VisibleText;

/// Of each stream of a file that did not pass, from its end.
const OUTPUT_BYTES: usize = 64 * 1024;
pub const CLOSING: &str = "</testsuites>\n";

#[derive(Clone, Copy, Default)]
pub struct Counts {
    tests: u64,
    failures: u64,
    errors: u64,
    skipped: u64,
    seconds: f64,
}

struct Entry {
    name: String,
    /// `failure`, `error` or `skipped`; none for a pass.
    element: Option<&'static str>,
    kind: String,
    message: String,
    details: String,
    seconds: f64,
}

impl Counts {
    fn add(&mut self, entry: &Entry) {
        self.tests += 1;
        self.failures += u64::from(entry.element == Some("failure"));
        self.errors += u64::from(entry.element == Some("error"));
        self.skipped += u64::from(entry.element == Some("skipped"));
    }

    fn attributes(self) -> String {
        let Counts { tests, failures, errors, skipped, seconds } = self;
        format!(
            r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{seconds:.3}""#
        )
    }
}

pub fn opening(totals: Counts) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"didrun\" {}>\n",
        totals.attributes()
    )
}

/// Also adds the suite to `totals`.
pub fn suite(file: &FileResult, totals: &mut Counts) -> String {
    let seconds = file.result.as_ref().map_or(0.0, |result| result.duration_ms as f64 / 1000.0);
    let (mut counts, mut names, mut body) =
        (Counts { seconds, ..Counts::default() }, Names::default(), String::new());
    let class = escape(&file.file);
    totals.seconds += seconds;
    for entry in entries(file, seconds) {
        counts.add(&entry);
        totals.add(&entry);
        let (name, time) = (names.unique(escape(&entry.name)), entry.seconds);
        let _ = write!(body, r#"    <testcase classname="{class}" name="{name}" time="{time:.3}""#);
        let [kind, message, details] = [&entry.kind, &entry.message, &entry.details].map(|text| escape(text));
        let _ = match entry.element {
            None => writeln!(body, "/>"),
            Some("skipped") => writeln!(body, ">\n      <skipped message=\"{message}\"/>\n    </testcase>"),
            Some(tag) => writeln!(
                body,
                ">\n      <{tag} type=\"{kind}\" message=\"{message}\">{details}</{tag}>\n    </testcase>"
            ),
        };
    }
    if let Some(result) = file.result.as_ref().filter(|result| !result.ok) {
        for (tag, raw) in [("system-out", &result.stdout), ("system-err", &result.stderr)] {
            let tail = &raw[raw.ceil_char_boundary(raw.len().saturating_sub(OUTPUT_BYTES))..];
            if !tail.is_empty() {
                let _ = writeln!(body, "    <{tag}>{}</{tag}>", escape(&VisibleText::of(tail.as_bytes())));
            }
        }
    }
    format!("  <testsuite name=\"{class}\" {}>\n{body}  </testsuite>\n", counts.attributes())
}

/// The runner's cases, and one for the file itself unless those tell its whole story.
fn entries(file: &FileResult, seconds: f64) -> impl Iterator<Item = Entry> {
    let cases = file.cases.iter().map(|case| Entry {
        name: case.suites.iter().chain([&case.name]).cloned().collect::<Vec<_>>().join(" > "),
        element: match case.status {
            CaseStatus::Passed => None,
            CaseStatus::Failed => Some("failure"),
            CaseStatus::Skipped | CaseStatus::Todo => Some("skipped"),
        },
        kind: FileOutcome::Failed.to_string(),
        message: case
            .message
            .clone()
            .or((case.status == CaseStatus::Todo).then(|| "todo".into()))
            .unwrap_or_default(),
        details: case.location.as_ref().map(|location| format!("at {location}")).unwrap_or_default(),
        seconds: case.duration_ms.filter(|ms| ms.is_finite()).unwrap_or(0.0).max(0.0) / 1000.0,
    });
    let (element, is_told) = match file.outcome {
        FileOutcome::Passed => (None, !file.cases.is_empty()),
        FileOutcome::Failed => {
            (Some("failure"), file.cases.iter().any(|case| case.status == CaseStatus::Failed))
        }
        FileOutcome::FailedWrongly => (Some("failure"), false),
        FileOutcome::NotStarted => (Some("skipped"), false),
        _ => (Some("error"), false),
    };
    cases.chain((!is_told).then(|| {
        let (kind, reasons) = (file.outcome.to_string(), session::reasons(file));
        let message = reasons.first().map_or(kind.clone(), |reason| format!("{kind}: {reason}"));
        Entry { name: file.file.clone(), element, kind, message, details: reasons.join("\n"), seconds }
    }))
}

/// GitLab keeps only one of the cases that share a name.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, u64>,
}

impl Names {
    fn unique(&mut self, name: String) -> String {
        let name = if name.is_empty() { "(unnamed)".into() } else { name };
        let mut candidate = name.clone();
        while !self.taken.insert(candidate.clone()) {
            let repeat = self.repeats.entry(name.clone()).or_insert(1);
            *repeat += 1;
            candidate = format!("{name} ({repeat})");
        }
        candidate
    }
}

/// XML 1.0 has no way to write most control characters, and turns white space in attributes to spaces.
fn escape(text: &str) -> String {
    let is_illegal = |c: char| (c < ' ' && !"\t\n".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_illegal, "\u{fffd}"))
        .replace('\n', "&#10;")
        .replace('\t', "&#9;")
}
