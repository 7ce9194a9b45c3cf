//! XCTest, under `swift test` or `xcodebuild`. Its summary counts failed assertions, so the lines for single
//! tests say how many tests failed.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["xcodebuild"],
    ..Runner::new::<XcTest>("xctest", &["Test Suite '", "Test Case '", "\t Executed"])
};

#[derive(Default)]
struct XcTest {
    /// Each suite has a summary, and this one's is the run's.
    outermost: String,
    /// The line on which it ended, and whether it failed.
    ending: (u64, bool),
}

impl Grammar for XcTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text.trim_ascii();
        if let Some((suite, what)) = text.strip_prefix("Test Suite '").and_then(|rest| split_last(rest, "' "))
        {
            if !what.starts_with("started at ") {
                if suite == self.outermost {
                    self.ending = (line.number, !what.starts_with("passed at "));
                }
            } else if matches!(suite, "All tests" | "Selected tests") || ledger.open().is_none() {
                suite.clone_into(&mut self.outermost);
                ledger.run_began(Clue::Sure);
            }
        } else if let Some((class, status)) = result(text) {
            ledger.part_began(class);
            ledger.tests_ended(Clue::None, status);
        } else if let Some([all]) =
            numbers(text, "Executed # test~, with *").filter(|_| line.follows(self.ending.0))
        {
            let failed = ledger.open().map_or(0, |run| run.seen.failed);
            let skipped = figure(text, "# test~ skipped").unwrap_or(0);
            let mut conclusion = Conclusion::from(Tally::out_of(all, failed, skipped));
            if self.ending.1 {
                conclusion.fail();
            }
            ledger.summary(Backing::Sure, conclusion);
        }
    }
}

/// `Test Case 'Shop.testAdds' passed (0.1 seconds)`. On Apple's systems the name is `-[Module.Shop testAdds]`.
fn result(text: &str) -> Option<(&str, CaseStatus)> {
    let (name, what) = split_last(text.strip_prefix("Test Case '")?, "' ")?;
    let status = match split_first(what, " (")?.0 {
        "passed" => Passed,
        "failed" => Failed,
        "skipped" => Skipped,
        _ => return None,
    };
    let class = match name.strip_prefix("-[") {
        Some(name) => split_first(name, " ")?.0,
        None => split_last(name, ".")?.0,
    };
    Some((split_last(class, ".").map_or(class, |(_, class)| class), status))
}
