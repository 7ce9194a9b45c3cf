//! `bun test`: a banner on stdout, and everything else on stderr.

use super::prelude::*;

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
    "✓ ",
    "✗ ",
];

pub const RUNNER: Runner =
    Runner { aliases: &["bun"], home: Stream::Stderr, ..Runner::new::<BunTest>("bun-test", CUES) };

#[derive(Default)]
struct BunTest {
    saw_banner: bool,
    /// The counts since `N pass`, which starts the summary.
    summary: Option<Tally>,
    errors: u64,
}

impl Grammar for BunTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        let is_timed_with = |symbol| text.starts_with(symbol) && text.ends_with("ms]");
        if text.starts_with("(pass) ") || is_timed_with("✓ ") {
            ledger.progress().seen.passed += 1;
        } else if text.starts_with("(fail) ") || is_timed_with("✗ ") {
            ledger.progress().seen.failed += 1;
        } else if let Some((count, label)) = number(line.text).filter(|_| line.indent <= 1) {
            self.read_count(count, label);
        } else if fits(text, "bun test v#.#*") {
            self.saw_banner = true;
            // Banners are counted, since the rest of a run is on the other stream.
            ledger.withdraw();
            ledger.remark().count = 1;
            ledger.progress();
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
            ledger.finish(Tally::default());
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
        let errors = std::mem::take(&mut self.errors);
        let run =
            if self.saw_banner { ledger.conclude(tally, tally.total()) } else { Some(ledger.finish(tally)) };
        if let Some(run) = run {
            run.errors = errors;
        }
    }
}
