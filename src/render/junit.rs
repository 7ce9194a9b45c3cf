//! Results as JUnit XML: a `testsuite` for each file, or for each part of a run.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::io::{self, Write};

use super::session;
use crate::each::{FileOutcome, FileResult};
use crate::formats::{Case, CaseStatus, Cases};
use crate::outcome::Outcome;
use crate::parts::{PartName, Tally};
use crate::stream::VisibleText;

/// Of each stream of a file that did not pass, from its end.
pub const OUTPUT_BYTES: usize = 64 * 1024;
/// A count is only a number in the output, and must not be able to fill the disk.
const MAX_UNNAMED_CASES: u64 = 1_000_000;
/// How every report of ours begins.
pub const START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"didrun\" ";
pub const CLOSING: &str = "</testsuites>\n";

#[derive(Clone, Copy, Default)]
pub struct CaseCounts {
    tests: u64,
    failures: u64,
    errors: u64,
    skipped: u64,
    seconds: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum CaseMark {
    Pass,
    Failure,
    Error,
    Skipped,
}

struct CaseElement {
    name: String,
    mark: CaseMark,
    kind: String,
    message: String,
    details: String,
    seconds: f64,
}

impl CaseCounts {
    fn add(&mut self, mark: CaseMark, cases: u64) {
        let of = |wanted| if mark == wanted { cases } else { 0 };
        self.tests = self.tests.saturating_add(cases);
        self.failures = self.failures.saturating_add(of(CaseMark::Failure));
        self.errors = self.errors.saturating_add(of(CaseMark::Error));
        self.skipped = self.skipped.saturating_add(of(CaseMark::Skipped));
    }

    fn attributes(self) -> String {
        let CaseCounts { tests, failures, errors, skipped, seconds } = self;
        format!(
            r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{seconds:.3}""#
        )
    }
}

pub fn opening(totals: CaseCounts) -> String {
    format!("{START}{}>\n", totals.attributes())
}

/// Writes the suites of one result, and adds them to `totals`.
pub fn suites(file: &FileResult, totals: &mut CaseCounts, out: &mut impl Write) -> io::Result<()> {
    let seconds = file.result.as_ref().map_or(0.0, |result| result.duration_ms as f64 / 1000.0);
    totals.seconds += seconds;
    // Where the runner gave counts and no names, the counts stand in for its cases.
    let parts = file.result.iter().filter(|_| file.cases.is_empty()).flat_map(|result| result.parts.iter());
    let parts = parts.filter_map(|(name, tally)| Some((name, tally?))).filter(|(_, tally)| tally.total() > 0);
    let (mut rest, mut all) = (Tally::default(), Tally::default());
    for (name, tally) in parts {
        all += tally;
        match *name == PartName::default() {
            true => rest = tally,
            false => SuiteElement { name: &name.to_string(), unnamed: tally, ..SuiteElement::default() }
                .write(totals, out)?,
        }
    }
    let is_told = match file.outcome {
        FileOutcome::Passed => all.total() > 0 || !file.cases.is_empty(),
        FileOutcome::Failed => all.failed > 0 || file.cases.failed().next().is_some(),
        _ => false,
    };
    let own = (!is_told).then(|| own_case(file, seconds));
    let failed = file.result.as_ref().filter(|result| !result.ok);
    if own.is_none() && failed.is_none() && rest.total() == 0 && file.cases.is_empty() {
        return Ok(());
    }
    SuiteElement { name: &file.file, cases: Some(&file.cases), unnamed: rest, own, failed, seconds }
        .write(totals, out)
}

/// The file or the command itself, as a case.
fn own_case(file: &FileResult, seconds: f64) -> CaseElement {
    let mark = match file.outcome {
        FileOutcome::Passed => CaseMark::Pass,
        FileOutcome::Failed | FileOutcome::FailedWrongly => CaseMark::Failure,
        FileOutcome::NotStarted => CaseMark::Skipped,
        _ => CaseMark::Error,
    };
    let (kind, reasons) = (file.outcome.to_string(), session::reasons(file));
    let message = reasons.first().map_or(kind.clone(), |reason| format!("{kind}: {reason}"));
    CaseElement { name: file.file.clone(), mark, kind, message, details: reasons.join("\n"), seconds }
}

#[derive(Default)]
struct SuiteElement<'a> {
    name: &'a str,
    cases: Option<&'a Cases>,
    unnamed: Tally,
    own: Option<CaseElement>,
    /// The run, if it did not pass.
    failed: Option<&'a Outcome>,
    seconds: f64,
}

impl SuiteElement<'_> {
    fn write(self, totals: &mut CaseCounts, out: &mut impl Write) -> io::Result<()> {
        let Tally { passed, failed, todo, skipped } = self.unnamed;
        let unnamed = [
            (CaseStatus::Failed, failed),
            (CaseStatus::Skipped, skipped),
            (CaseStatus::Todo, todo),
            (CaseStatus::Passed, passed),
        ];
        let room = MAX_UNNAMED_CASES.saturating_sub(totals.tests);
        let mut counts = CaseCounts { seconds: self.seconds, ..CaseCounts::default() };
        let cases = || self.cases.into_iter().flat_map(Cases::iter);
        let named = cases().map(|case| (case.status, 1));
        let marks = named.chain(unnamed).map(|(status, cases)| (mark_of(status), cases));
        for (mark, cases) in marks.chain(self.own.as_ref().map(|own| (own.mark, 1))) {
            counts.add(mark, cases);
            totals.add(mark, cases);
        }
        let class = escape(self.name);
        writeln!(out, "  <testsuite name=\"{class}\" {}>", counts.attributes())?;
        if let Some(Outcome { state, cause, .. }) = self.failed {
            let properties = format!(
                r#"<property name="state" value="{state}"/><property name="cause" value="{cause}"/>"#
            );
            writeln!(out, "    <properties>{properties}</properties>")?;
        }
        let mut names = Names::with_room(self.cases.map_or(0, Cases::len) + 1);
        for case in cases().map(|case| CaseElement::of(&case)).chain(self.own) {
            CaseElement { name: names.unique(&case.name), ..case }.write(&class, out)?;
        }
        let statuses = unnamed.into_iter().flat_map(|(status, cases)| (0..cases).map(move |_| status));
        for (number, status) in (1..=room).zip(statuses) {
            let name = format!("test {number}");
            let case =
                Case { suites: Vec::new(), name, status, message: None, location: None, duration_ms: None };
            CaseElement::of(&case).write(&class, out)?;
        }
        for (tag, raw) in
            self.failed.iter().flat_map(|run| [("system-out", &run.stdout), ("system-err", &run.stderr)])
        {
            let tail = &raw[raw.ceil_char_boundary(raw.len().saturating_sub(OUTPUT_BYTES))..];
            if !tail.is_empty() {
                writeln!(out, "    <{tag}>{}</{tag}>", escape(&VisibleText::of(tail.as_bytes())))?;
            }
        }
        writeln!(out, "  </testsuite>")
    }
}

fn mark_of(status: CaseStatus) -> CaseMark {
    match status {
        CaseStatus::Passed => CaseMark::Pass,
        CaseStatus::Failed => CaseMark::Failure,
        CaseStatus::Skipped | CaseStatus::Todo => CaseMark::Skipped,
    }
}

impl CaseElement {
    fn of(case: &Case) -> CaseElement {
        CaseElement {
            name: case.suites.iter().chain([&case.name]).cloned().collect::<Vec<_>>().join(" > "),
            mark: mark_of(case.status),
            kind: FileOutcome::Failed.to_string(),
            message: (case.message.clone())
                .or((case.status == CaseStatus::Todo).then(|| "todo".into()))
                .unwrap_or_default(),
            details: case.location.as_ref().map(|location| format!("at {location}")).unwrap_or_default(),
            seconds: case.duration_ms.filter(|ms| ms.is_finite()).unwrap_or(0.0).max(0.0) / 1000.0,
        }
    }

    fn write(&self, class: &str, out: &mut impl Write) -> io::Result<()> {
        let [name, kind, message, details] =
            [&self.name, &self.kind, &self.message, &self.details].map(|text| escape(text));
        write!(out, r#"    <testcase classname="{class}" name="{name}" time="{:.3}""#, self.seconds)?;
        let tag = match self.mark {
            CaseMark::Pass => return writeln!(out, "/>"),
            CaseMark::Skipped => {
                return writeln!(out, ">\n      <skipped message=\"{message}\"/>\n    </testcase>");
            }
            CaseMark::Failure => "failure",
            CaseMark::Error => "error",
        };
        writeln!(
            out,
            ">\n      <{tag} type=\"{kind}\" message=\"{message}\">{details}</{tag}>\n    </testcase>"
        )
    }
}

/// GitLab keeps only one of the cases that share a name. Only hashes are held, as there can be millions.
struct Names {
    taken: HashSet<u64>,
    repeats: HashMap<u64, u64>,
}

impl Names {
    fn with_room(names: usize) -> Names {
        Names { taken: HashSet::with_capacity(names), repeats: HashMap::new() }
    }

    fn unique(&mut self, name: &str) -> String {
        let name = if name.is_empty() { "(unnamed)".into() } else { legal(name) };
        let mut candidate = name.clone();
        while !self.taken.insert(self.taken.hasher().hash_one(&candidate)) {
            let repeat = self.repeats.entry(self.taken.hasher().hash_one(&name)).or_insert(1);
            *repeat += 1;
            candidate = format!("{name} ({repeat})");
        }
        candidate
    }
}

/// XML 1.0 has no way to write most control characters.
fn legal(text: &str) -> String {
    text.replace(
        |c: char| (c < ' ' && !"\t\n".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

/// A parser turns white space in attributes to spaces.
fn escape(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"<>&'\"".contains(&byte)) {
        return text.into();
    }
    quick_xml::escape::escape(legal(text)).replace('\n', "&#10;").replace('\t', "&#9;")
}
