//! Unity, for C, alone or with its fixtures. Only the fixtures print a banner.

use super::prelude::*;

const CUES: &[&str] = &["Unity test", "0 Tests", "TEST(", "IGNORE_TEST(", "*:PASS", "*:IGNORE"];

pub const RUNNER: Runner = Runner { aliases: &["throwtheswitch"], ..Runner::new::<Unity>("unity", CUES) };

#[derive(Default)]
struct Unity;

impl Grammar for Unity {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        if let Some([all, failed, skipped]) = numbers(text, "# Tests # Failures # Ignored") {
            ledger.listen(false);
            ledger.summary(Backing::Sure, Tally::out_of(all, failed, skipped));
        } else if fits(text, "Unity test run # of #") {
            ledger.run_began(Clue::Sure);
        } else if let Some((part, status)) = fixture_result(text).or_else(|| result(text)) {
            // A failure's line ends in its message, which no cue can pick out.
            ledger.listen(true);
            ledger.progress(Clue::Likely);
            ledger.part_began(part);
            ledger.tests_ended(Clue::Likely, status);
        }
    }
}

/// `test/test_shop.c:8:test_trims:FAIL: Expected 4 Was 3`
fn result(text: &str) -> Option<(&str, CaseStatus)> {
    let (file, rest) = memchr::memchr_iter(b':', text.as_bytes())
        .find_map(|at| Some((&text[..at], number(&text[at + 1..])?.1.strip_prefix(':')?)))?;
    let words = [(":PASS", Passed), (":FAIL", Failed), (":IGNORE", Skipped)];
    let found =
        words.into_iter().filter_map(|(word, status)| Some((split_first(rest, word)?.0.len(), status)));
    let is_source = [".c", ".cpp", ".cc"].iter().any(|extension| file.ends_with(extension));
    Some((file, found.min_by_key(|(at, _)| *at).filter(|_| is_source)?.1))
}

/// `TEST(shop, adds) PASS`
fn fixture_result(text: &str) -> Option<(&str, CaseStatus)> {
    let shapes = [("TEST(*, *) PASS*", Passed), ("TEST(*, *:FAIL*", Failed), ("IGNORE*TEST(*, *)", Skipped)];
    let (_, status) = shapes.into_iter().find(|(shape, _)| fits(text, shape))?;
    Some((split_first(split_first(text, "(")?.1, ",")?.0, status))
}
