//! TAP from any runner: Node's, tape, bats, and the TAP reporters of others.

use super::TAP;

use super::prelude::*;
use crate::formats::tap::{Document, Syntax};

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
}

impl Grammar for Tap {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) {
        let classified = match &mut self.document {
            Some(document) => document.classify(line.whole),
            None => Some((line.indent, Syntax::of(line.text))),
        };
        let Some((indent, syntax)) = classified else { return };
        let is_tap = match syntax {
            // Among other output, a bare `ok` is more often a word than a test.
            Syntax::Point(point) => point.number.is_some() || point.dashed,
            other => !matches!(other, Syntax::Other),
        };
        let is_ended = |document: &Document| is_tap && document.is_ended_by(indent, syntax);
        if self.document.as_ref().is_some_and(is_ended) || self.closed && !is_tap && indent == 0 {
            self.end(ledger);
        }
        if self.document.is_none() && indent == 0 {
            self.begin(syntax, ledger);
        }
        let Some(document) = self.document.as_mut().filter(|_| is_tap) else { return };
        document.read(indent, syntax);
        match (std::mem::replace(&mut self.closed, document.is_complete()), self.closed) {
            (false, true) => _ = ledger.finish(Tally::default()),
            (true, false) => ledger.reopen(),
            _ => {}
        }
        self.identify(syntax);
    }

    fn end(&mut self, ledger: &mut Ledger) {
        let Self { document, producer, planned, .. } = std::mem::take(self);
        ledger.listen(false);
        let Some((document, run)) = document.zip(ledger.latest()) else { return };
        let points = document.top_level_points();
        let result = document.finish();
        if points > 0 && run.standing == Standing::Hinted {
            run.standing = if planned { Standing::Started } else { Standing::Dangling };
        }
        run.name = producer.unwrap_or(TAP);
        (run.expected, run.seen, run.reported) = (Some(points), result.tally, result.tally);
        (run.errors, run.cut_short) = (result.errors, result.cut_short);
    }
}

impl Tap {
    fn begin(&mut self, syntax: Syntax, ledger: &mut Ledger) {
        let standing = match syntax {
            Syntax::Version => Standing::Started,
            Syntax::Plan(_) => {
                (self.producer, self.planned) = (Some("bats"), true);
                Standing::Hinted
            }
            Syntax::Point(point) if point.number.map_or(point.dashed, |number| number == 1) => {
                Standing::Hinted
            }
            Syntax::Subtest => Standing::Hinted,
            _ => return,
        };
        ledger.begin(None).standing = standing;
        ledger.listen(true);
        self.document = Some(Document::new(false));
    }

    fn identify(&mut self, syntax: Syntax) {
        match syntax {
            Syntax::Comment(comment) if self.closed && comment.starts_with("duration_ms ") => {
                self.producer = Some("node-test");
            }
            Syntax::Comment(comment) if self.closed && fits(comment, "pass  #") => {
                self.producer = Some("tape")
            }

            // bats puts its plan first, and no dash before a name.
            Syntax::Point(point) if point.dashed || point.name.is_empty() => self.producer = None,
            _ => {}
        }
    }
}
