//! The summary of pytest-sugar and pytest-pretty: a heading, and a line for each kind of outcome.

use super::super::prelude::*;
use super::syntax::SummaryLine;

pub struct ListedSummary {
    /// As pytest itself would have put it.
    list: String,
    collected: Option<u64>,
}

impl ListedSummary {
    pub fn new(collected: Option<u64>) -> Self {
        Self { list: String::new(), collected }
    }

    /// False once the summary is over.
    pub fn read(&mut self, line: &Line, ledger: &mut Ledger) -> bool {
        if line.indent == 0 || !fits(line.text, "# *") || self.list.len() > MAX_LIST_BYTES {
            // Each failure is listed under their count.
            return line.indent > 0 && line.text.starts_with("- ");
        }
        self.list.extend([if self.list.is_empty() { "" } else { ", " }, line.text]);
        if let Some(totals) = SummaryLine::of_list(&self.list) {
            let is_whole = totals.tally.failed > 0
                || self.collected.is_none_or(|all| totals.covers(Some(all), false) == all);
            ledger.revise(|run| {
                (run.tally, run.errors, run.retried) =
                    (totals.tally, run.errors.max(totals.errors), totals.retried());
                run.cut_short = (!is_whole).then(|| "pytest reported fewer tests than it collected".into());
            });
        }
        true
    }
}

/// Far more than all the kinds of outcome need.
const MAX_LIST_BYTES: usize = 1024;
