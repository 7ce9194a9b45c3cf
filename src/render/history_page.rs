//! The history as one page that loads nothing and runs no script.

use askama::Template;

use super::history::{result_word, title, totals};
use crate::once::clock::{span, utc};
use crate::once::{CheckHistory, History, JournalEntry};
use crate::outcome::State;

const CHARTED_RUNS: usize = 120;
/// The plot's size in the units of the template's `viewBox`.
const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 100.0;
const WIDEST_STEP: f64 = 25.0;
const BAR_SHARE: f64 = 0.75;
/// A count of zero is what matters most, so it still gets a mark.
const SHORTEST_BAR: f64 = 3.0;

#[derive(Template)]
#[template(path = "history_page.html", config = "src/render/askama.toml")]
struct Page<'a> {
    history: &'a History,
}

struct Chart {
    title: &'static str,
    highest: String,
    first: String,
    last: String,
    bars: Vec<Bar>,
}

struct Bar {
    x: f64,
    width: f64,
    height: f64,
    class: &'static str,
    label: String,
}

pub fn page(history: &History) -> String {
    Page { history }.to_string()
}

fn charts(check: &CheckHistory) -> Vec<Chart> {
    let count = chart("Count", check, |run| run.count, |count| count.to_string());
    let duration = chart("Duration", check, |run| Some(run.duration_ms as f64), |ms| span(ms as u64));
    count.into_iter().chain(duration).collect()
}

/// One bar for each run, in order.
fn chart(
    title: &'static str,
    check: &CheckHistory,
    measure: fn(&JournalEntry) -> Option<f64>,
    show: fn(f64) -> String,
) -> Option<Chart> {
    let runs: Vec<&JournalEntry> =
        check.results.iter().filter(|entry| !entry.skipped && !entry.interrupted).collect();
    let runs = &runs[runs.len().saturating_sub(CHARTED_RUNS)..];
    let highest = runs.iter().filter_map(|run| measure(run)).reduce(f64::max)?;
    let step = WIDTH / runs.len() as f64;
    let width = step.min(WIDEST_STEP) * BAR_SHARE;
    let bar = |(index, run): (usize, &&JournalEntry)| {
        let value = measure(run).unwrap_or(0.0);
        Bar {
            x: (index as f64 + 0.5) * step - width / 2.0,
            width,
            height: (value / highest.max(f64::MIN_POSITIVE) * HEIGHT).max(SHORTEST_BAR),
            class: class(run),
            label: format!("{}: {}, {}", utc(run.at_ms), result_word(run), show(value)),
        }
    };
    Some(Chart {
        title,
        highest: show(highest),
        first: utc(runs.first()?.at_ms),
        last: utc(runs.last()?.at_ms),
        bars: runs.iter().enumerate().map(bar).collect(),
    })
}

fn class(entry: &JournalEntry) -> &'static str {
    match entry.state {
        _ if entry.skipped || entry.interrupted => "idle",
        State::RanAndPassed => "passed",
        State::DidNotRun => "absent",
        State::RanAndFailed | State::RanAndFailedWrongly => "failed",
    }
}
