//! didrun's own `each` report, and the line with which `once` skips a check.

use super::prelude::*;

pub const RUNNER: Runner = Runner::new::<Didrun>("didrun", &["0 file", "0 test", "[didrun] "]);

#[derive(Default)]
struct Didrun {
    /// The totals of files, which those of tests follow if any were counted.
    files_line: u64,
    has_unmet_check: bool,
}

impl Grammar for Didrun {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some([files, passed]) = numbers(text, "# file~: # passed*") {
            self.files_line = line.number;
            ledger.listen(false);
            let errors = files.saturating_sub(passed).max(std::mem::take(&mut self.has_unmet_check).into());
            ledger.summary(Backing::Sure, Conclusion { errors, ..Conclusion::default() });
        } else if fits(text, "# test~: # passed*") && line.follows(self.files_line) {
            let [passed, failed, skipped, todo] =
                ["# passed", "# failed", "# skipped", "# todo"].map(|piece| figure(text, piece).unwrap_or(0));
            ledger.revise(|run| {
                (run.tally, run.errors) =
                    (Tally { passed, failed, skipped, todo }, run.errors.saturating_sub(failed));
            });
        } else if text.starts_with("[didrun] ")
            && split_last(text, " on ").is_some_and(|(_, rest)| fits(rest, "# file~, # job~"))
        {
            ledger.run_began(Clue::Sure);
            ledger.listen(true);
        } else if let Some((file, _)) = text.strip_prefix("✓ ").and_then(|heading| split_last(heading, "  "))
        {
            ledger.part_named(file);
        } else if text.starts_with("  --  ") {
            // A check of the whole session, such as its baseline, did not hold.
            self.has_unmet_check = true;
        } else if let Some(check) = starred(text, "[didrun] * skipped: this exact code passed *")
            && let Some(passed) = figure(&text[check.len()..], ", # test")
        {
            let tally = Tally { passed, ..Tally::default() };
            ledger.summary(Backing::Alone, Conclusion { replayed: vec![check.into()], ..tally.into() });
        }
    }
}
