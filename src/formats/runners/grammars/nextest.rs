//! cargo-nextest.

use super::prelude::*;

pub const RUNNER: Runner = Runner {
    aliases: &["cargo-nextest"],
    home: Stream::Stderr,
    ..Runner::new::<Nextest>(
        "nextest",
        &["Starting ", "START ", "PASS [", "FAIL [", "Summary ", "──", "error: test run"],
    )
};

#[derive(Default)]
struct Nextest;

impl Grammar for Nextest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        // Its first words end at column 12, which the output that it quotes does not.
        let Some((word, rest)) = line.whole.split_at_checked(13) else { return };
        match (word, ledger.open()) {
            ("        PASS ", Some(run)) => run.seen.passed += 1,
            ("        FAIL ", Some(run)) => run.seen.failed += 1,
            // With --no-capture, each test's libtest lines go to stdout.
            ("       START ", Some(run)) => run.wraps = Some("cargo-test"),
            ("    Starting ", _) => {
                if let Some([count]) = numbers(rest, "# test~ across # binar*") {
                    ledger.begin(Some(count));
                }
            }
            ("     Summary ", _) => _ = read_summary(rest, ledger),
            _ if line.whole == "error: test run failed" => ledger.latest().into_iter().for_each(Run::fail),
            // In a terminal, rows are padded to its width and not ended.
            _ => {
                if let Some((before, rest)) = split_first(line.whole, "     Summary ")
                    && before.trim_ascii_end().ends_with('─')
                {
                    read_summary(rest, ledger);
                }
            }
        }
    }
}

fn read_summary(text: &str, ledger: &mut Ledger) -> Option<()> {
    let (heading, list) = text.split_once("] ")?.1.split_once(": ")?;
    if heading.contains("stress run") {
        let seen = ledger.open()?.seen;
        ledger.finish(seen);
    } else if heading.ends_with(" run") {
        let counts = Counts::parse(list.split("  ").next()?, ", ")?;
        let failed = counts.of(&["failed", "exec failed", "timed out"]);
        let tally =
            Tally { passed: counts.of(&["passed"]), failed, skipped: counts.of(&["skipped"]), todo: 0 };
        ledger.conclude(tally, number(heading)?.0);
    }
    Some(())
}
