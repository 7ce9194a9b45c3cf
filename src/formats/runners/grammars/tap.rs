//! TAP from any runner: Node's, tape, bats, and the TAP reporters of others.

use super::prelude::*;
use crate::formats::TestRun;
use crate::formats::tap::{Document, Syntax};

/// The name of TAP from a producer that does not give itself away.
pub const TAP: &str = "tap";

pub const RUNNER: Runner =
    Runner::new::<Tap>(TAP, &["TAP version", "0..", "ok 1", "ok -", "not ok", "# Subtest"]);

/// tape prints nothing but TAP.
pub const TAPE: Runner = Runner { speaks_tap: true, ..Runner::new::<Tap>("tape", &[]) };

#[derive(Default)]
struct Tap {
    document: Option<Document>,
    producer: Option<&'static str>,

    /// It began with its plan.
    planned: bool,
    /// The document met its plan, so later runs are not inside it.
    closed: bool,
    is_versioned: bool,
    has_failed: bool,
    /// The latest comment counted skips.
    after_skips: bool,
}

impl Grammar for Tap {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let classified = match &mut self.document {
            Some(document) => document.classify(line.whole),
            None => Some((line.indent, Syntax::of(line.text))),
        };
        let Some((indent, syntax)) = classified else { return ledger.claim_line() };
        let is_tap = match syntax {
            // Among other output, a bare `ok` is more often a word than a test.
            Syntax::Point(point) => point.number.is_some() || point.dashed,
            Syntax::OpenBrace => !self.closed,
            other => !matches!(other, Syntax::Other),
        };
        let is_ended = |document: &Document| is_tap && document.is_ended_by(indent, syntax);
        if self.document.as_ref().is_some_and(is_ended) || self.closed && !is_tap && indent == 0 {
            self.end(ledger);
        }
        if self.document.is_none() && indent == 0 {
            self.begin(syntax, ledger);
        }
        let Some(document) = self.document.as_mut() else { return };
        if !is_tap {
            if matches!(syntax, Syntax::Other) && !self.closed {
                document.read_other(line.whole);
            }
            return;
        }
        document.read(indent, syntax);
        if self.is_versioned && matches!(syntax, Syntax::Point(_) | Syntax::Subtest) {
            ledger.claim_line();
        }
        if let Syntax::Point(point) = syntax
            && indent == 0
            && !self.closed
        {
            self.has_failed |= point.status == Failed;
            ledger.progress(if self.planned || self.has_failed { Clue::Sure } else { Clue::Likely });
        }
        match (std::mem::replace(&mut self.closed, document.is_complete()), self.closed) {
            (false, true) => {
                ledger.planned(document.top_level_points());
                // The counts come at the end, since YAML after the last point may change them.
                ledger.summary(
                    Backing::Sure,
                    Conclusion { errors: self.has_failed.into(), ..Conclusion::default() },
                );
            }
            (true, false) => ledger.retract(Retraction::Summary),
            _ => {}
        }
        self.identify(syntax);
    }

    fn end(&mut self, ledger: &mut Ledger) {
        let Self { document, producer, closed, .. } = std::mem::take(self);
        ledger.listen(false);
        let Some(TestRun { tally, errors, cut_short, parts, .. }) = document.map(Document::finish) else {
            return;
        };
        if !closed {
            ledger.tests_ended(Clue::Faint, tally);
        }
        let parts = parts.into_iter().map(|(part, tally)| (part.name, tally)).collect();
        ledger.revise(|run| *run = Conclusion { errors, cut_short, parts, producer, ..tally.into() });
    }
}

impl Tap {
    fn begin(&mut self, syntax: Syntax, ledger: &mut Ledger) {
        let clue = match syntax {
            Syntax::Version => Clue::Sure,
            Syntax::Plan(_) => {
                (self.producer, self.planned) = (Some("bats"), true);
                Clue::Faint
            }
            Syntax::Point(point) if point.number.map_or(point.dashed, |number| number == 1) => Clue::Faint,
            Syntax::Subtest => Clue::Faint,
            _ => return,
        };
        self.is_versioned = clue == Clue::Sure;
        ledger.run_began(clue);
        ledger.listen(true);
        self.document = Some(Document::new(false));
    }

    fn identify(&mut self, syntax: Syntax) {
        match syntax {
            Syntax::Comment(comment) if self.closed && comment.starts_with("duration_ms ") => {
                self.producer = Some("node-test");
            }
            Syntax::Comment(comment) if self.closed && fits(comment, "pass  #") => {
                self.producer = Some("tape");
            }
            Syntax::Comment(comment) if self.closed && fits(comment, "{ total: #, pass: *") => {
                self.producer = Some("node-tap");
            }
            Syntax::Comment(comment) if self.closed => {
                let after_skips = std::mem::replace(&mut self.after_skips, fits(comment, "skip #"));
                if after_skips && fits(comment, "todo #") {
                    self.producer = Some("qunit");
                }
            }
            // bats puts its plan first, and no dash before a name.
            Syntax::Point(point) if point.dashed || point.name.is_empty() => self.producer = None,
            _ => {}
        }
    }
}
