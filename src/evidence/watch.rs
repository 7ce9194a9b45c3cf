//! Shows the output, as it streams, to the predicates that read it. It is decoded once for all of them.

use crate::error::Error;
use crate::formats::{TestRun, runners, tap};
use crate::pattern::{Found, Goal, Pattern, Scanner};
use crate::spec::{Evidence, Place};
use crate::stream::{Stream, VisibleText};

pub struct Watch {
    /// By stream, like `scanners` and `has_text`.
    visible: [VisibleText; 2],
    readers: Readers,
}

struct Readers {
    scanners: [Scanner; 2],
    has_text: [bool; 2],
    /// One for each predicate, in order.
    each: Vec<Reader>,
}

enum Reader {
    Nothing,
    /// It is the next entry in both scanners.
    Pattern,
    Runner(Box<runners::Reader>),
    Tap(Box<tap::Reader>),
}

/// What one predicate saw of the output.
#[derive(Default)]
pub struct Seen {
    found: [Found; 2],
    has_text: [bool; 2],
    pub(super) tests: Option<TestRun>,
}

fn includes(place: Place, stream: Stream) -> bool {
    !matches!((place, stream), (Place::Stdout, Stream::Stderr) | (Place::Stderr, Stream::Stdout))
}

impl Watch {
    pub fn new<'a>(
        evidence: impl IntoIterator<Item = &'a Evidence>,
        keep_cases: bool,
    ) -> Result<Watch, Error> {
        let (mut each, mut patterns) = (Vec::new(), Vec::new());
        for evidence in evidence {
            each.push(match evidence {
                Evidence::Matches { pattern, .. } | Evidence::Rejects { pattern, .. } => {
                    patterns.push((Pattern::compile(pattern)?, None));
                    Reader::Pattern
                }
                Evidence::Count { pattern, place, .. } => {
                    patterns.push((Pattern::compile(pattern)?, Some(*place)));
                    Reader::Pattern
                }
                Evidence::Tests { runner, .. } => {
                    Reader::Runner(Box::new(runners::Reader::new(runner.as_deref()).map_err(Error::Invalid)?))
                }
                Evidence::Tap { .. } => Reader::Tap(Box::new(tap::Reader::new(keep_cases))),
                _ => Reader::Nothing,
            });
        }
        // The stream that was not asked for is searched too, so that a miss can point to it.
        let scanners = Stream::BOTH.map(|stream| {
            Scanner::new(patterns.iter().map(|(pattern, counted_in)| {
                let counts = counted_in.is_some_and(|place| includes(place, stream));
                (pattern.clone(), if counts { Goal::EveryCount } else { Goal::FirstMatch })
            }))
        });
        Ok(Watch { visible: Default::default(), readers: Readers { scanners, has_text: [false; 2], each } })
    }

    pub fn warm_up(&self) {
        // Both streams share their patterns.
        self.readers.scanners[0].warm_up();
    }

    pub fn feed(&mut self, stream: Stream, bytes: &[u8]) {
        if self.readers.want(stream) {
            self.visible[stream as usize].feed(bytes, |text| self.readers.feed(stream, text));
        }
    }

    /// One for each predicate, in order.
    pub fn finish(self) -> Vec<Seen> {
        let Watch { visible, mut readers } = self;
        for (stream, visible) in Stream::BOTH.into_iter().zip(visible) {
            visible.finish(|text| readers.feed(stream, text));
        }
        let mut found = readers.scanners.map(|scanner| scanner.finish().into_iter());
        let blank = || Seen { has_text: readers.has_text, ..Seen::default() };
        (readers.each.into_iter())
            .map(|reader| match reader {
                Reader::Nothing => blank(),
                Reader::Pattern => {
                    Seen { found: found.each_mut().map(|f| f.next().unwrap_or_default()), ..blank() }
                }
                Reader::Runner(reader) => Seen { tests: reader.finish(), ..blank() },
                Reader::Tap(reader) => Seen { tests: reader.finish(), ..blank() },
            })
            .collect()
    }
}

impl Readers {
    fn want(&self, stream: Stream) -> bool {
        self.scanners[stream as usize].is_searching()
            || self.each.iter().any(|reader| matches!(reader, Reader::Runner(_) | Reader::Tap(_)))
    }

    fn feed(&mut self, stream: Stream, text: &str) {
        let has_text = &mut self.has_text[stream as usize];
        *has_text = *has_text || !text.trim_start().is_empty();
        self.scanners[stream as usize].feed(text);
        for reader in &mut self.each {
            match reader {
                Reader::Runner(reader) => reader.feed(stream, text),
                Reader::Tap(reader) if stream == Stream::Stdout => reader.feed(text),
                _ => {}
            }
        }
    }
}

impl Seen {
    pub(super) fn found_in(&self, place: Place) -> Found {
        let streams = Stream::BOTH.into_iter().filter(|stream| includes(place, *stream));
        streams.map(|stream| self.found[stream as usize].clone()).fold(Found::default(), Found::merge)
    }

    /// What may help after a miss, as the end of a sentence.
    pub(super) fn hint(&self, place: Place) -> String {
        let mut streams = Stream::BOTH.into_iter();
        if let Some(other) = streams.clone().find(|stream| self.found[*stream as usize].matches > 0) {
            format!(" — it matched on {}, not {place}", other.name())
        } else if streams.any(|stream| includes(place, stream) && self.has_text[stream as usize]) {
            String::new()
        } else {
            format!(" — {place} was empty")
        }
    }
}
