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
            ledger.summary(Backing::Alone, Conclusion::of_part(assembly(text), tally));
        } else if fits(text, "Total tests: #")
            || text == "Total tests: Unknown"
            || text.starts_with("Test run summary: ")
        {
            self.in_summary = true;
            ledger.listen(true);
            let is_aborted = text.starts_with("Test run summary: Aborted") || text.ends_with("Unknown");
            let cut_short = is_aborted.then(|| "the test run was aborted".into());
            ledger.summary(Backing::Alone, Conclusion { cut_short, ..Conclusion::default() });
        } else if text.starts_with("No test is available in") || text.starts_with("No test matches the given")
        {
            ledger.summary(Backing::Alone, Tally::default());
        } else if text == "Starting test execution, please wait..." {
            ledger.run_promised();
        } else if text.starts_with("Test Run Aborted") || text == "Test Run Failed." {
            ledger.failure();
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

/// From the end of a summary: `- Shop.Tests.dll (net8.0)`.
fn assembly(summary: &str) -> &str {
    let name = split_last(summary, " - ").map_or("", |(_, name)| name);
    if is_assembly(name) { name.rsplit(['/', '\\']).next().unwrap_or(name) } else { "" }
}

fn is_assembly(text: &str) -> bool {
    text.contains(".dll (") || text.contains(".exe (")
}

/// None once the summary is over.
fn read_count(text: &str, ledger: &mut Ledger) -> Option<()> {
    if is_assembly(text) {
        return Some(());
    }
    let (label, count) = text.split_once(": ")?;
    let [count] = numbers(count, "#*")?;
    match label {
        "Passed" | "succeeded" => ledger.revise(|run| run.tally.passed = count),
        "Failed" | "failed" => ledger.revise(|run| run.tally.failed = count),
        "Skipped" | "skipped" => ledger.revise(|run| run.tally.skipped = count),
        "error" => ledger.revise(|run| run.errors = count),
        "total" => {}
        _ => return None,
    }
    Some(())
}
