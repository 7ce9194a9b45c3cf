//! uvu. Each suite's line ends in its passes and its total.

use super::prelude::*;
use crate::formats::stand_in::SCRIPT_EXTENSIONS;

const CUES: &[&str] = &[
    "Total: ",
    "Passed: ",
    "Skipped: ",
    "Duration: ",
    "Exiting early",
    "*js",
    "*ts",
    "*sx",
    "*0)",
    "*1)",
    "*2)",
    "*3)",
    "*4)",
    "*5)",
    "*6)",
    "*7)",
    "*8)",
    "*9)",
];

pub const RUNNER: Runner = Runner::new::<Uvu>("uvu", CUES);

#[derive(Default)]
struct Uvu {
    /// The latest line that could name a file, until a suite shows that it does.
    file: String,
    /// The latest line of the summary, and its total, passes and skips so far.
    summary_line: u64,
    figures: Vec<u64>,
}

impl Grammar for Uvu {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some([passed, all]) = suite(text) {
            ledger.progress(Clue::Likely);
            if !self.file.is_empty() {
                ledger.part_began(&std::mem::take(&mut self.file));
            }
            ledger.tests_ended(Clue::Likely, Tally::out_of(all, all.saturating_sub(passed), 0));
        } else if text == "Exiting early before testing is finished." {
            ledger.failure();
        } else if line.indent == 2 {
            self.read_summary(line, ledger);
        } else if is_file(text) && (line.is_after_blank() || ledger.open().is_none()) {
            text.clone_into(&mut self.file);
        }
    }
}

impl Uvu {
    fn read_summary(&mut self, line: &Line, ledger: &mut Ledger) {
        if !line.follows(self.summary_line) {
            self.figures.clear();
        }
        if let [all, passed, skipped] = self.figures[..] {
            if fits(line.text, "Duration:  *ms") {
                let tally = Tally { passed, failed: all.saturating_sub(passed), skipped, todo: 0 };
                let listed = ledger.open().map_or(0, |run| run.seen.total());
                ledger.summary(if all <= listed { Backing::Sure } else { Backing::Bare }, tally);
            }
        } else if let Some([count]) =
            numbers(line.text, ["Total:_#", "Passed:_#", "Skipped:_#"][self.figures.len()])
        {
            self.figures.push(count);
            self.summary_line = line.number;
        }
    }
}

/// `• • ✘   (2 / 3)`. What a test logs may push the counts onto a line of their own.
fn suite(text: &str) -> Option<[u64; 2]> {
    let (marks, counts) = split_last(text.strip_suffix(')')?, "  (")?;
    numbers(counts, "# / #")
        .filter(|&[_, all]| marks.ends_with("• ") || marks.ends_with("✘ ") || marks.is_empty() || all == 0)
}

fn is_file(text: &str) -> bool {
    !text.contains(' ')
        && split_last(text, ".").is_some_and(|(_, extension)| SCRIPT_EXTENSIONS.contains(&extension))
}
