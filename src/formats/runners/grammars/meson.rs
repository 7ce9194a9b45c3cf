//! `meson test`. One Meson test is one test, whatever runs inside it.

use super::prelude::*;

const CUES: &[&str] = &[
    "0/",
    "Ok: ",
    "Expected Fail",
    "Fail: ",
    "Unexpected",
    "Skipped: ",
    "Ignored: ",
    "Timeout: ",
    "No tests",
    "No suitable",
];

const FIGURES: [(&str, CaseStatus); 7] = [
    ("Ok:_#", Passed),
    ("Expected Fail:_#", Todo),
    ("Fail:_#", Failed),
    ("Unexpected Pass:_#", Failed),
    ("Skipped:_#", Skipped),
    ("Ignored:_#", Skipped),
    ("Timeout:_#", Failed),
];

pub const RUNNER: Runner = Runner::new::<Meson>("meson", CUES);

#[derive(Default)]
struct Meson {
    /// With `-v`, a test's own output comes between the line that says it is running and its result.
    is_running: bool,
    /// The latest line of the summary, and its figures until the ledger has them.
    summary_line: u64,
    figures: Option<Tally>,
}

impl Grammar for Meson {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text.trim_ascii_end();
        if let Some(rest) = starred(text, "#/# *") {
            if rest.ends_with(" RUNNING") {
                self.is_running = true;
                ledger.progress(Clue::Sure);
            } else if let Some((name, status)) = result(rest) {
                self.is_running = false;
                ledger.progress(Clue::Sure);
                ledger.part_began(&suite_of(name));
                ledger.tests_ended(Clue::Sure, status);
            }
        } else if line.indent > 0 || self.is_running {
        } else if matches!(text, "No tests defined." | "No suitable tests defined.") {
            ledger.summary(Backing::Alone, Tally::default());
        } else if let Some(([count], status)) =
            FIGURES.iter().find_map(|&(shape, status)| Some((numbers(text, shape)?, status)))
        {
            self.read_figure(line, count, status, ledger);
        }
    }
}

impl Meson {
    /// Only `Ok` and `Fail` are always there.
    fn read_figure(&mut self, line: &Line, count: u64, status: CaseStatus, ledger: &mut Ledger) {
        if status == Passed {
            self.figures = Some(Tally::default());
        } else if !line.follows(self.summary_line) {
            return;
        }
        self.summary_line = line.number;
        let Some(figures) = &mut self.figures else {
            return ledger.revise(|run| run.tally.add(status, count));
        };
        figures.add(status, count);
        if let Some(figures) = self.figures.take_if(|_| status == Failed) {
            // `-q` prints nothing before the summary of a run that passes.
            let backing = if ledger.open().is_some() { Backing::Sure } else { Backing::BareSeries };
            ledger.summary(backing, figures);
        }
    }
}

/// `shop - store:trims  FAIL  0.01s   exit status 1`, as the name and its status.
fn result(text: &str) -> Option<(&str, CaseStatus)> {
    let is_time = |rest: &str| ["_#.#s", "_#.#s *", "_#.# s*"].iter().any(|shape| fits(rest, shape));
    memchr::memchr_iter(b' ', text.as_bytes()).find_map(|at| {
        let rest = &text[at + 1..];
        let (word, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_uppercase).count());
        let status = match word {
            "OK" => Passed,
            "SKIP" | "IGNORED" => Skipped,
            "EXPECTEDFAIL" => Todo,
            "FAIL" | "ERROR" | "TIMEOUT" | "INTERRUPT" | "UNEXPECTEDPASS" => Failed,
            _ => return None,
        };
        is_time(rest).then_some((&text[..at], status))
    })
}

/// `project:suite`, whether the name is `project:suite / test` or, in later versions, `suite - project:test`.
fn suite_of(name: &str) -> String {
    if let Some((suite, _)) = split_first(name, " / ") {
        return suite.into();
    }
    let Some((before, _)) = split_first(name, ":") else { return String::new() };
    split_first(before, " - ").map_or(before.into(), |(suite, project)| format!("{project}:{suite}"))
}
