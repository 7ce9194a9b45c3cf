//! Swift Testing. Each line starts with a symbol, which differs between systems. Its summary gives only a total.

use super::prelude::*;

pub const RUNNER: Runner = Runner::new::<SwiftTesting>("swift-testing", &["*ted."]);

#[derive(Default)]
struct SwiftTesting;

impl Grammar for SwiftTesting {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let Some((_, text)) = split_first(line.text, " ").filter(|(symbol, _)| symbol.chars().count() <= 2)
        else {
            return;
        };
        let text = text.trim_ascii();
        if text == "Test run started." {
            ledger.run_began(Clue::Sure);
            ledger.listen(true);
        } else if let Some([all]) = numbers(text, "Test run with # test*") {
            let Some(seen) = ledger.open().map(|run| run.seen) else { return };
            let mut conclusion = Conclusion::from(Tally::out_of(all, seen.failed, seen.skipped));
            if !text.contains(" passed after ") {
                conclusion.fail();
            }
            if seen.total() < all {
                conclusion.weakness =
                    Some("Swift Testing counts skipped tests as passed when it does not list them");
            }
            ledger.summary(Backing::Sure, conclusion);
            ledger.listen(false);
        } else if let Some((suite, _)) =
            text.strip_prefix("Suite ").and_then(ending).filter(|(_, status)| *status != Skipped)
        {
            // Tests run side by side, so their lines do not say whose they are.
            ledger.part_named(suite.trim_matches('"'));
        } else if let Some((_, status)) =
            text.strip_prefix("Test ").filter(|rest| !rest.starts_with("case ")).and_then(ending)
        {
            ledger.tests_ended(Clue::None, status);
        }
    }
}

/// `adds() passed after 0.1 seconds.`, as the name and its status. A name in quotes may hold any words.
fn ending(text: &str) -> Option<(&str, CaseStatus)> {
    let length = match text.strip_prefix('"') {
        Some(quoted) => split_first(quoted, "\" ")?.0.len() + 2,
        None => split_first(text, " ")?.0.len(),
    };
    let (name, rest) = text.split_at(length);
    let rest = starred(rest, " (aka '*").and_then(|alias| Some(split_first(alias, "')")?.1)).unwrap_or(rest);
    let rest = starred(rest, " with # test case~*").unwrap_or(rest);
    let verbs = [
        (" passed after ", Passed),
        (" failed after ", Failed),
        (" skipped", Skipped),
        (" was cancelled", Skipped),
    ];
    verbs.into_iter().find(|(verb, _)| rest.starts_with(verb)).map(|(_, status)| (name, status))
}
