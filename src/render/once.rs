//! What `once` and `why` say.

use super::history::title;
use crate::once::clock::span;
use crate::once::{ChangeKind, DueRun, Explanation, FileChange, OnceOutcome, Reason, verb};
use crate::words::one_line;

const LISTED_CHANGES: usize = 100;

pub fn running_line(due: &DueRun) -> String {
    let manner = if matches!(due.reason, Reason::CannotSkip(_)) { " without skipping" } else { "" };
    format!("[didrun] {} running{manner}: {}\n", due.name(), due.explained())
}

/// The skip, or what became of the run's result. `None` if there is nothing to add to the report.
pub fn closing_line(result: &OnceOutcome) -> Option<String> {
    let OnceOutcome { name, outcome, .. } = result;
    let flaky = if result.flaky { "; it is flaky, having both passed and failed on this code" } else { "" };
    if result.skipped {
        let warning =
            result.warning.as_ref().map(|warning| format!("; the pass was {warning}")).unwrap_or_default();
        return Some(format!("{name} skipped: {}{flaky}{warning}", result.reason));
    }
    let fall = result.fall.as_ref().map(|fall| format!(" with {fall}")).unwrap_or_default();
    let news = match &result.warning {
        Some(warning) => format!(", but was {warning}"),
        None if result.recorded && outcome.ok => match &result.untraced {
            Some(why) => format!("; it will run again after a change to any file, since {why}"),
            None => "; it will not run again on this code".to_owned(),
        },
        None if result.flaky || result.fall.is_some() => String::new(),
        None => return None,
    };
    Some(format!("{name} {} in {}{fall}{news}{flaky}", verb(outcome.state), span(outcome.duration_ms)))
}

pub fn explanation(Explanation { name, directory, would_skip, reason, difference }: &Explanation) -> String {
    let title = title(name, directory.as_deref().unwrap_or_default());
    let headline = format!("{title} would {}: {reason}", if *would_skip { "be skipped" } else { "run" });
    let Some(difference) = difference else { return headline + "\n" };
    let mut text = headline + ". Since its last pass:\n";
    for part in &difference.parts {
        text += &format!("  changed  {part}\n");
        if let Some((was, now)) = part.was.as_ref().zip(part.now.as_ref()).filter(|_| !part.is_brief) {
            text += &format!("    was  {}\n    now  {}\n", one_line(was), one_line(now));
        }
    }
    let Some(files) = &difference.files else {
        return text + "  changed  some files; that pass's list of them is no longer kept\n";
    };
    for FileChange { change, path } in files.iter().take(LISTED_CHANGES) {
        let change = match change {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
        };
        text += &format!("  {change:<9}{}\n", one_line(path));
    }
    if let rest @ 1.. = files.len().saturating_sub(LISTED_CHANGES) {
        text += &format!("  and {rest} more\n");
    }
    text
}
