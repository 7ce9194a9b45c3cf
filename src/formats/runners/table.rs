//! The grammar of a runner that is described by a table of rows.

use super::grammar::{Cues, Figure, Grammar, Line, Means, Row, Runner};
use super::ledger::{Backing, Clue, Conclusion, Ledger};
use crate::formats::Tally;
use crate::formats::scan::{figure, numbers, starred};

impl Runner {
    /// A line means what the first row that it fits says. A shape covers the indentation, but no trailing space.
    pub const fn table(name: &'static str, rows: &'static [Row]) -> Self {
        let grammar = |cues| -> Box<dyn Grammar> {
            let rows = if let Cues::OfRows(rows) = cues { rows } else { &[] };
            Box::new(TableGrammar { rows, ..TableGrammar::default() })
        };
        Self { cues: Cues::OfRows(rows), grammar, ..Self::new::<TableGrammar>(name, &[]) }
    }
}

#[derive(Default)]
struct TableGrammar {
    rows: &'static [Row],
    awaits_epilogue: bool,
    /// The latest line of the summary, and its figures so far.
    summary_line: u64,
    figures: Vec<(Figure, u64)>,
}

impl Grammar for TableGrammar {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.whole.trim_ascii_end();
        for &(shape, means) in self.rows {
            if let Means::Marks(marks) = means {
                match marks.in_first_word(line.text).filter(|_| ledger.open().is_some()) {
                    Some(tally) => return ledger.tests_ended(Clue::None, tally),
                    None => continue,
                }
            }
            let Some([first]) = numbers(text, shape) else { continue };
            match means {
                Means::Banner | Means::BannerWithPlan => {
                    self.awaits_epilogue = self.has(|means| matches!(means, Means::Epilogue));
                    ledger.run_began(Clue::Sure);
                    if matches!(means, Means::BannerWithPlan) {
                        ledger.planned(first);
                    }
                }
                Means::Part => {
                    ledger.progress(self.clue());
                    ledger.part_began(starred(text, shape).unwrap_or_default());
                }
                Means::Test(status) => ledger.tests_ended(self.clue(), status),
                Means::Epilogue => self.awaits_epilogue = false,
                Means::Summary(_) if self.awaits_epilogue && ledger.open().is_some() => {}
                Means::Summary(pieces) => self.read_summary(line, pieces, ledger),
                Means::MoreSummary(pieces) if line.follows(self.summary_line) => {
                    let (Conclusion { tally, errors, retried, .. }, _) = self.add_figures(line, pieces);
                    ledger.revise(|run| (run.tally, run.errors, run.retried) = (tally, errors, retried));
                }
                Means::Failure => ledger.failure(),
                Means::MoreSummary(_) | Means::Marks(_) => continue,
            }
            return;
        }
    }
}

impl TableGrammar {
    fn has(&self, wanted: impl Fn(Means) -> bool) -> bool {
        self.rows.iter().any(|(_, means)| wanted(*means))
    }

    fn has_banner(&self) -> bool {
        self.has(|means| matches!(means, Means::Banner | Means::BannerWithPlan))
    }

    fn clue(&self) -> Clue {
        if self.has_banner() { Clue::None } else { Clue::Faint }
    }

    fn read_summary(&mut self, line: &Line, pieces: &[(&str, Figure)], ledger: &mut Ledger) {
        self.figures.clear();
        let (conclusion, total) = self.add_figures(line, pieces);
        // A runner with no banner has only its summary to be known by.
        ledger.summary(if self.has_banner() { Backing::Banner(total) } else { Backing::Sure }, conclusion);
    }

    fn add_figures(&mut self, line: &Line, pieces: &[(&str, Figure)]) -> (Conclusion, u64) {
        self.summary_line = line.number;
        for &(piece, kind) in pieces {
            let Some(number) = figure(line.text, piece) else { continue };
            match self.figures.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, sum)) => *sum = sum.saturating_add(number),
                None => self.figures.push((kind, number)),
            }
        }
        let given = |kind| self.figures.iter().find(|(known, _)| *known == kind).map(|(_, sum)| *sum);
        let [total, failed, skipped, todo, errors, retried] =
            [Figure::Total, Figure::Failed, Figure::Skipped, Figure::Todo, Figure::Errors, Figure::Retried]
                .map(|kind| given(kind).unwrap_or(0));
        let mut tally = Tally { passed: 0, failed, skipped, todo };
        tally.passed = given(Figure::Passed).unwrap_or(total.saturating_sub(tally.total()));
        (Conclusion { errors, retried, ..tally.into() }, total.max(tally.total()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::CaseStatus;
    use crate::formats::runners::ledger::{PartBudget, SeenRun};
    use crate::formats::scan::indented;

    const ROWS: &[Row] = &[
        ("Running # test~", Means::BannerWithPlan),
        ("Suite *:", Means::Part),
        ("_* is good", Means::Test(CaseStatus::Passed)),
        ("# test~ ran*", Means::Summary(&[("# test", Figure::Total), ("# flaky", Figure::Retried)])),
        ("_# left out", Means::MoreSummary(&[("# left", Figure::Skipped)])),
        ("A hook broke", Means::Failure),
    ];

    fn runs(text: &str) -> Vec<SeenRun> {
        let mut grammar = TableGrammar { rows: ROWS, ..TableGrammar::default() };
        let mut ledger = Ledger::new(PartBudget::default());
        for (number, whole) in (1..).zip(text.lines()) {
            let (indent, text) = indented(whole);
            ledger.turn_to(0, &"shop", number, false);
            grammar
                .read(&Line { whole, indent, text, number, blanks_before: None, latest_gap: 0 }, &mut ledger);
        }
        ledger.finish().0
    }

    #[test]
    fn each_kind_of_row_tells_the_ledger_what_it_means() {
        let run =
            runs("Running 3 tests\nSuite cart:\n a is good\n b is good\n3 tests ran, 1 flaky\n 1 left out")
                .remove(0);
        let passed = Tally { passed: 2, ..Tally::default() };
        assert_eq!((run.tally(), run.conclusion.retried), (Tally { skipped: 1, ..passed }, 1));
        assert_eq!(Vec::from_iter(run.parts.into_parts()), [("cart".into(), Some(passed))]);
        assert!(runs("Running 3 tests\n2 tests ran")[0].conclusion.cut_short.is_some());
        assert_eq!(runs("Running 1 test\n1 test ran\nbye\n 1 left out")[0].tally().passed, 1);
        assert!(runs("A hook broke")[0].shows_failure());
    }
}
