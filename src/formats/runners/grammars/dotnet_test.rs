//! `dotnet test`, through VSTest or Microsoft.Testing.Platform. Projects run side by side, each with a summary.

use super::prelude::*;

const CUES: &[&str] = &["Passed", "Failed", "Skipped", "Total tests", "Test ", "No test ", "Starting test"];

pub const RUNNER: Runner =
    Runner { aliases: &["dotnet", "vstest"], ..Runner::new::<DotnetTest>("dotnet-test", CUES) };

#[derive(Default)]
struct DotnetTest {
    /// A summary with a line for each count is being read.
    in_summary: bool,
}

impl Grammar for DotnetTest {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        if self.in_summary {
            self.in_summary = read_count(line.text, ledger).is_some();
            ledger.listen(self.in_summary);
        }
        let text = line.whole;
        if let Some(tally) = one_line_summary(line.text) {
            ledger.record(tally);
        } else if fits(text, "Total tests: #")
            || text == "Total tests: Unknown"
            || text.starts_with("Test run summary: ")
        {
            self.in_summary = true;
            ledger.listen(true);
            let run = ledger.record(Tally::default());
            if text.starts_with("Test run summary: Aborted") || text.ends_with("Unknown") {
                run.cut_short = Some("the test run was aborted".into());
            }
        } else if text.starts_with("No test is available in") || text.starts_with("No test matches the given")
        {
            ledger.record(Tally::default());
        } else if text == "Starting test execution, please wait..." {
            ledger.remark().count = 1;
        } else if text.starts_with("Test Run Aborted") || text == "Test Run Failed." {
            ledger.remark().errors = 1;
        }
    }
}

/// From VSTest's console, or from MSBuild's terminal logger.
fn one_line_summary(text: &str) -> Option<Tally> {
    if let Some([_, failed, passed, skipped]) =
        numbers(text, "Test summary: total: #, failed: #, succeeded: #, skipped: #*")
    {
        return Some(Tally { passed, failed, skipped, todo: 0 });
    }
    let counts = ["Passed!", "Failed!", "Skipped!"].iter().find_map(|verdict| text.strip_prefix(verdict))?;
    let [failed, passed, skipped] = numbers(counts, "_- Failed:_#, Passed:_#, Skipped:_#, Total:*")?;
    Some(Tally { passed, failed, skipped, todo: 0 })
}

/// None once the summary is over.
fn read_count(text: &str, ledger: &mut Ledger) -> Option<()> {
    if text.contains(".dll (") {
        return Some(());
    }
    let (label, count) = text.split_once(": ")?;
    let ([count], run) = (numbers(count, "#*")?, ledger.latest()?);
    match label {
        "Passed" | "succeeded" => run.reported.passed = count,
        "Failed" | "failed" => run.reported.failed = count,
        "Skipped" | "skipped" => run.reported.skipped = count,
        "error" => run.errors = count,
        "total" => {}
        _ => return None,
    }
    Some(())
}
