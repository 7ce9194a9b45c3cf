//! `cypress run`. The table at its end counts each spec, whatever reporter printed the tests.

use super::prelude::*;
use crate::formats::trace::MAX_NAME_BYTES;
use crate::parts::MAX_PARTS;

pub const RUNNER: Runner = Runner::new::<Cypress>("cypress", &["(Run"]);

#[derive(Default)]
struct Cypress {
    /// The rows so far, while the table is being read.
    specs: Option<Vec<(String, Option<Tally>)>>,
}

impl Grammar for Cypress {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let text = line.text.trim_ascii_end();
        let cells = text.strip_prefix('│').and_then(|text| text.strip_suffix('│')).map(str::trim_ascii);
        match (text, &mut self.specs, cells) {
            ("(Run Starting)", ..) => {
                self.specs = None;
                ledger.run_began(Clue::Sure);
            }
            ("(Run Finished)", ..) => self.specs = Some(Vec::new()),
            (_, Some(specs), Some(cells)) if specs.len() < MAX_PARTS => {
                match (row(cells), specs.last_mut()) {
                    (Some((name, tally)), _) => specs.push((name.into(), Some(tally))),
                    // A long name goes on in the next line.
                    (None, Some((name, _))) if name.len() < MAX_NAME_BYTES => name.push_str(cells),
                    _ => {}
                }
            }
            (_, Some(specs), None) => {
                if let Some((verdict, tally)) = row(text) {
                    let mut conclusion = Conclusion { parts: std::mem::take(specs), ..tally.into() };
                    match verdict {
                        "All specs passed!" => {}
                        "The run was canceled" => conclusion.cut_short = Some("the run was cancelled".into()),
                        _ => conclusion.fail(),
                    }
                    ledger.summary(Backing::Sure, conclusion);
                    self.specs = None;
                }
            }
            _ => {}
        }
        ledger.listen(self.specs.is_some());
    }
}

/// A symbol, a name, a time, and then the tests: all, passing, failing, pending and skipped. A dash is none.
fn row(text: &str) -> Option<(&str, Tally)> {
    let mut rest = text;
    let mut last_cell = || {
        let (before, cell) = split_last(rest, " ")?;
        rest = before.trim_ascii_end();
        Some(cell)
    };
    let mut count = || last_cell().and_then(|cell| if cell == "-" { Some([0]) } else { numbers(cell, "#") });
    let ([skipped], [pending], [failed], [passed], [_]) = (count()?, count()?, count()?, count()?, count()?);
    last_cell()?;
    let tally = Tally { passed, failed, skipped: skipped + pending, todo: 0 };
    Some((split_first(rest, " ")?.1.trim_ascii_start(), tally))
}
