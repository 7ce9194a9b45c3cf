//! The probe of every predicate that searches the output for a pattern.

use super::probe::{Facts, Finding, Probe, Text};
use super::setting::Setting;
use crate::error::Error;
use crate::pattern::{Found, Goal, Pattern, Scanner};
use crate::spec::{PatternSource, Place};
use crate::stream::Stream;

/// What a search came to.
pub struct SearchResult {
    pub pattern: PatternSource,
    pub place: Place,
    pub found: Found,
    pub facts: Facts,
    hint: String,
}

impl SearchResult {
    /// `so` is put in before what may help.
    pub fn miss(&self, so: &str) -> String {
        format!("nothing in {} matched {}{so}{}", self.place, self.pattern, self.hint)
    }
}

/// What may help after a miss, as the end of a sentence.
pub fn hint_if_empty(place: Place, facts: Facts) -> String {
    let has_text =
        Stream::BOTH.into_iter().any(|stream| includes(place, stream) && facts.has_text[stream as usize]);
    if has_text { String::new() } else { format!(" — {place} was empty") }
}

fn includes(place: Place, stream: Stream) -> bool {
    !matches!((place, stream), (Place::Stdout, Stream::Stderr) | (Place::Stderr, Stream::Stdout))
}

struct Searching<Judge> {
    pattern: PatternSource,
    place: Place,
    /// By stream.
    scanners: [Scanner; 2],
    judge: Judge,
}

pub fn probe(
    (pattern, place): (PatternSource, Place),
    goal: Goal,
    setting: &Setting,
    judge: impl FnOnce(SearchResult) -> Finding + Send + 'static,
) -> Result<Box<dyn Probe>, Error> {
    let compiled = Pattern::compile(&pattern)?;
    let scanners = Stream::BOTH.map(|stream| {
        // The stream that was not asked for is searched too, so that a miss can point to it.
        let mut scanner =
            Scanner::new(compiled.clone(), if includes(place, stream) { goal } else { Goal::FirstMatch });
        scanner.out_of_time = setting.out_of_time.clone();
        scanner
    });
    Ok(Box::new(Searching { pattern, place, scanners, judge }))
}

impl<Judge: FnOnce(SearchResult) -> Finding + Send> Probe for Searching<Judge> {
    fn warm_up(&self) {
        // Both streams share their pattern.
        self.scanners[0].warm_up();
    }

    fn wants(&self, stream: Stream) -> bool {
        self.scanners[stream as usize].is_searching()
    }

    fn may_stall(&self) -> bool {
        self.scanners.iter().any(Scanner::may_stall)
    }

    fn feed(&mut self, Text { stream, text, is_ascii }: Text) {
        self.scanners[stream as usize].feed(text, is_ascii);
    }

    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error> {
        let Searching { pattern, place, scanners, judge } = *self;
        let (mut found, mut hint) = (Found::default(), hint_if_empty(place, facts));
        for (stream, there) in Stream::BOTH.into_iter().zip(scanners.map(Scanner::finish)) {
            if includes(place, stream) {
                found = found.merge(there);
            } else if there.matches > 0 {
                hint = format!(" — it matched on {}, not {place}", stream.name());
            }
        }
        let found = found.unless_given_up(&pattern)?;
        Ok(judge(SearchResult { pattern, place, found, facts, hint }))
    }
}
