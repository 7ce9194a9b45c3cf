//! `deno test`. Steps are subtests, so the leaves count where they are shown.

use super::prelude::*;
use crate::formats::stand_in::is_test_file;

pub const RUNNER: Runner = Runner {
    aliases: &["deno"],
    speaks_tap: true,
    ..Runner::new::<DenoTest>("deno-test", &["running ", "ok |", "FAILED |", "Uncaught error", "./", "../"])
};

#[derive(Default)]
struct DenoTest {
    in_test_output: bool,
    /// Of the latest result. A result further left is its parent's.
    indent: usize,
    top_level_passes: u64,
    uncaught: u64,
}

impl Grammar for DenoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if text.starts_with("-----") && text.contains(" output ") {
            self.in_test_output = !text.contains(" end ");
        }
        if self.in_test_output {
            return;
        }
        if let Some(status) = status(text) {
            let is_parent = line.indent < std::mem::replace(&mut self.indent, line.indent);
            self.top_level_passes += u64::from(line.indent == 0 && status == Passed);
            // With `--parallel`, each result names its file.
            if let Some((file, _)) = split_first(text, " => ").filter(|(file, _)| is_test_file(file)) {
                ledger.progress(Clue::Sure);
                ledger.part_named(file);
            } else if !is_parent && ledger.open().is_some() {
                ledger.tests_ended(Clue::None, status);
            }
        } else if let Some(file) = starred(text, "running # test~ from *") {
            ledger.progress(Clue::Sure);
            ledger.part_began(file);
            ledger.listen(true);
        } else if fits(text, "Uncaught error from * FAILED") {
            self.uncaught += 1;
        } else if let Some(summary) = text.strip_prefix("ok | ").or_else(|| text.strip_prefix("FAILED | "))
            && let Some(counts) =
                Counts::parse(summary, " | ").filter(|_| fits(summary, "# passed * failed*"))
        {
            self.finish(&counts, text.starts_with("FAILED"), ledger);
        }
    }
}

impl DenoTest {
    fn finish(&mut self, counts: &Counts, is_failure: bool, ledger: &mut Ledger) {
        let Self { top_level_passes, uncaught, .. } = std::mem::take(self);
        let failed = counts.of(&["failed"]).saturating_sub(uncaught);
        let mut tally =
            Tally { passed: counts.of(&["passed"]), failed, skipped: counts.of(&["ignored"]), todo: 0 };
        if let Some(run) =
            ledger.open().filter(|run| top_level_passes == tally.passed && run.seen.total() > 0)
        {
            tally = Tally { failed: run.seen.failed.max(failed), ..run.seen };
        }
        tally.skipped += counts.of(&["filtered out"]);
        ledger.listen(false);
        let mut conclusion = Conclusion { errors: uncaught, ..tally.into() };
        if is_failure {
            conclusion.fail();
        }
        ledger.summary(Backing::Sure, conclusion);
    }
}

fn status(text: &str) -> Option<CaseStatus> {
    let result = split_last(text.strip_suffix("s)")?, "(")?.0;
    let words = [(" ... ok ", Passed), (" ... FAILED ", Failed), (" ... ignored ", Skipped)];
    words.into_iter().find(|(word, _)| result.ends_with(word)).map(|(_, status)| status)
}
