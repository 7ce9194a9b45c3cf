//! `cargo test`: libtest prints a banner and a summary for each binary.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["cargo", "libtest", "rust"],
    ..Runner::new::<CargoTest>(
        "cargo-test",
        &["running ", "test ", "error: ", "ok\n", "FAILED", "ignored", "Running ", "Doc-tests ", MARKS_CUE],
    )
};

const QUIET: Marks = Marks { failed: "F", skipped: "i", other: "" };

#[derive(Default)]
struct CargoTest {
    saw_banner: bool,
    /// With one thread, a test's own output comes between its name and its result.
    awaits_result: bool,
}

impl Grammar for CargoTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole;
        if let Some(summary) = text.strip_prefix("test result: ") {
            self.read_summary(summary, ledger);
        } else if let Some(test) = text.strip_prefix("test ") {
            let result =
                if test.ends_with(" ... ok") { Some("ok") } else { split_first(test, " ... ").map(|t| t.1) };
            if let Some(result) = result {
                if let Some(file) = doc_test_file(test) {
                    ledger.part_began(&format!("doc-tests in {file}"));
                }
                self.read_result(result, ledger);
            }
        } else if let Some([count]) = numbers(text, "running # test~").filter(|_| line.is_after_blank()) {
            (self.saw_banner, self.awaits_result) = (true, false);
            ledger.run_began(Clue::Sure);
            ledger.planned(count);
        } else if let Some(binary) = binary(line) {
            ledger.part_announced(&binary);
        } else if text.starts_with("error: test failed, to rerun")
            || text.starts_with("error: doctest failed")
        {
            // The only sign of a failed binary that has its own harness.
            ledger.failure();
        } else if self.awaits_result {
            self.read_result(text, ledger);
        } else if let Some(seen) = QUIET.in_first_word(text).filter(|_| ledger.open().is_some()) {
            ledger.tests_ended(Clue::None, seen);
        }
    }
}

impl CargoTest {
    fn read_result(&mut self, result: &str, ledger: &mut Ledger) {
        let status = match result {
            "ok" => Some(Passed),
            "FAILED" => Some(Failed),
            _ => result.starts_with("ignored").then_some(Skipped),
        };
        if self.awaits_result && status.is_some() && ledger.open().is_none() {
            // The summary came in the middle of this test.
            ledger.retract(Retraction::Summary);
        }
        self.awaits_result = status.is_none();
        if let Some(status) = status {
            ledger.tests_ended(Clue::None, status);
        }
    }

    fn read_summary(&mut self, summary: &str, ledger: &mut Ledger) {
        let shape = "*. # passed; # failed; # ignored; # measured; # filtered out*";
        let Some([passed, failed, ignored, measured, filtered]) = numbers(summary, shape) else { return };
        let passed = passed + measured;
        let tally = Tally { passed, failed, skipped: ignored + filtered, todo: 0 };
        if self.saw_banner {
            ledger.summary(Backing::Banner(passed + failed + ignored), tally);
        } else {
            // Filtered down to its summaries, as by `| grep 'test result'`.
            ledger.summary(Backing::BareSeries, tally);
        }
    }
}

/// From `src/lib.rs - add (line 3) ... ok`. No other test has a space in its name.
fn doc_test_file(test: &str) -> Option<&str> {
    let space = memchr::memchr(b' ', test.as_bytes())?;
    (test[space..].starts_with(" - ") && test.contains("(line ")).then(|| &test[..space])
}

/// From `Running tests/cart.rs (target/debug/deps/cart-5079992)`, which cargo prints on stderr.
fn binary(line: &Line) -> Option<String> {
    if let Some(package) = line.whole.strip_prefix("   Doc-tests ") {
        return Some(format!("doc-tests of {package}"));
    }
    let target = line.whole.strip_prefix("     Running ")?;
    let (source, path) =
        target.strip_suffix(')').and_then(|text| split_last(text, " (")).unwrap_or(("", target));
    let (name, hash) = path.rsplit(['/', '\\']).next()?.trim_end_matches(".exe").rsplit_once('-')?;
    hash.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| match source.strip_prefix("unittests") {
        _ if source.is_empty() => name.into(),
        Some(source) => format!("{name}{source}"),
        None => source.into(),
    })
}
