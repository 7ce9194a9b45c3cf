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
