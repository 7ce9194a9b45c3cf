//! The history as text.

use crate::once::clock::{ago, span};
use crate::once::{CheckHistory, History, JournalEntry, verb};
use crate::words::{counted, one_line};

/// `listed` is how many of each check's newest results to show.
pub fn text(history: &History, listed: usize) -> String {
    let checks = history.checks.iter().map(|check| check_text(check, listed));
    checks.chain([format!("Skipping has saved {}.\n", span(history.saved_ms))]).collect::<Vec<_>>().join("\n")
}

pub fn nothing_yet(name: Option<&str>) -> String {
    format!(
        "No check {}has run here yet.\n",
        name.map(|name| format!("called {} ", one_line(name))).unwrap_or_default()
    )
}

fn check_text(check: &CheckHistory, listed: usize) -> String {
    let (title, saved) = (title(&check.name, &check.directory), span(check.saved_ms));
    let flaky = if check.flaky { ", flaky" } else { "" };
    let mut text = format!("{title}: {}, {saved} saved{flaky}\n", totals(check));
    for entry in check.results.iter().rev().take(listed) {
        let count = entry.count.map(|count| format!("count {count}")).unwrap_or_default();
        let duration = format!("{}{}", if entry.skipped { "saved " } else { "" }, span(entry.duration_ms));
        text += &format!("  {:<16}{:<24}{count:<14}{duration}\n", ago(entry.at_ms), result_word(entry));
    }
    if let earlier @ 1.. = check.results.len().saturating_sub(listed) {
        text += &format!("  and {earlier} earlier\n");
    }
    text
}

/// They count runs of the whole check, and say so, since they could be taken for tests.
pub(super) fn totals(CheckHistory { passed, failed, skipped, .. }: &CheckHistory) -> String {
    let runs = counted(passed + failed + skipped, "run");
    format!("{passed} passed, {failed} failed, {skipped} skipped of {runs}")
}

pub(super) fn title(name: &str, directory: &str) -> String {
    one_line(&if directory.is_empty() { name.to_owned() } else { format!("{name} in {directory}") })
}

pub(super) fn result_word(entry: &JournalEntry) -> String {
    let word = match entry {
        JournalEntry { skipped: true, .. } => "skipped",
        JournalEntry { interrupted: true, .. } => "interrupted",
        _ => verb(entry.state),
    };
    format!("{word}{}", if entry.flaky { " (flaky)" } else { "" })
}
