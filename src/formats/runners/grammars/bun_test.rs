//! `bun test`: a banner on stdout, and everything else on stderr.

use super::prelude::*;
use crate::formats::stand_in::is_test_file;

const CUES: &[&str] = &[
    "bun test",
    "(pass)",
    "(fail)",
    "0 pass",
    "0 fail",
    "0 skip",
    "0 todo",
    "0 err",
    "Ran ",
    "error: ",
    "No tests",
    "The following",
    "*ms]",
    "+✓ ",
    "+✗ ",
    "*.js:",
    "*.ts:",
    "*sx:",
    "*mjs:",
    "*cjs:",
    "*mts:",
    "*cts:",
];

pub const RUNNER: Runner =
    Runner { aliases: &["bun"], home: Stream::Stderr, ..Runner::new::<BunTest>("bun-test", CUES) };

#[derive(Default)]
struct BunTest {
    saw_banner: bool,
    /// The counts since `N pass`, which starts the summary.
    summary: Option<Tally>,
    errors: u64,
    retried: u64,
}

impl Grammar for BunTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        let starts_with = |marks: [&str; 2]| marks.iter().any(|mark| text.starts_with(mark));
        // In colour, only its time tells a result from another program's tick.
        let clue = if text.starts_with('(') || text.ends_with("ms]") { Clue::Sure } else { Clue::None };
        if starts_with(["(pass) ", "✓ "]) {
            self.retried += u64::from(split_last(text, " (attempt ").is_some());
            ledger.tests_ended(clue, Passed);
        } else if starts_with(["(fail) ", "✗ "]) {
            ledger.tests_ended(clue, Failed);
        } else if let Some(file) = test_file(text) {
            ledger.progress(if self.saw_banner { Clue::None } else { Clue::Faint });
            ledger.part_began(file);
        } else if let Some((count, label)) = number(line.text).filter(|_| line.indent <= 1) {
            self.read_count(count, label);
        } else if fits(text, "bun test v#.#*") {
            self.saw_banner = true;
            // Banners are counted, since the rest of a run is on the other stream.
            ledger.retract(Retraction::Start);
            ledger.run_promised();
            ledger.progress(Clue::Faint);
        } else if fits(text, "Ran # test~ across # file*") {
            let seen = ledger.open().map(|run| run.seen).unwrap_or_default();
            // `--bail` prints no counts.
            let mut tally = self.summary.take().unwrap_or(seen);
            // A file that did not load is both a failure and an error.
            tally.failed = tally.failed.saturating_sub(self.errors).max(seen.failed.min(tally.failed));
            self.finish(tally, ledger);
        } else if let Some([_, skipped]) =
            numbers(text, "error: regex * matched 0 tests. Searched # * (skipping # *")
        {
            self.errors = 1;
            self.finish(Tally { skipped, ..Tally::default() }, ledger);
        } else if text == "No tests found!" || text.starts_with("The following filters did not match") {
            ledger.summary(Backing::Sure, Tally::default());
        }
    }
}

impl BunTest {
    fn read_count(&mut self, count: u64, label: &str) {
        match (label, &mut self.summary) {
            (" pass", _) => {
                (self.summary, self.errors) = (Some(Tally { passed: count, ..Tally::default() }), 0)
            }
            (" fail", Some(tally)) => tally.failed = count,
            (" skip", Some(tally)) => tally.skipped = count,
            (" todo", Some(tally)) => tally.todo = count,
            (" error" | " errors", Some(_)) => self.errors = count,
            _ => {}
        }
    }

    fn finish(&mut self, tally: Tally, ledger: &mut Ledger) {
        let (errors, retried) = (std::mem::take(&mut self.errors), std::mem::take(&mut self.retried));
        let backing = if self.saw_banner { Backing::Banner(tally.total()) } else { Backing::Sure };
        ledger.summary(backing, Conclusion { errors, retried, ..tally.into() });
    }
}

/// On GitHub, each file is a group in the log.
fn test_file(text: &str) -> Option<&str> {
    let file = text.strip_suffix(':')?;
    Some(file.strip_prefix("::group::").unwrap_or(file)).filter(|file| is_test_file(file))
}
