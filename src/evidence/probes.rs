//! All the probes of one run. The output is decoded once for all of them.

use super::probe::{Facts, Finding, Probe, Text};
use super::setting::Setting;
use super::{Snapshot, is_weak, name, probe_for};
use crate::error::Error;
use crate::spec::{Evidence, PatternSource, Place};
use crate::stream::{Stream, VisibleText};
use crate::trace::{Trace, Untraceable};

#[derive(Default)]
pub struct Probes {
    visible: [VisibleText; 2],
    has_text: [bool; 2],
    predicates: Vec<Predicate>,
}

struct Predicate {
    name: String,
    is_weak: bool,
    /// It is the pattern that a failure must match, and no evidence.
    is_of_failure: bool,
    probe: Box<dyn Probe>,
}

pub struct Findings {
    pub of_evidence: Vec<Finding>,
    /// It matters, and so does its error, only if the command failed.
    pub of_failure: Option<Result<Finding, Error>>,
}

impl Probes {
    /// Refuses a predicate that makes no sense.
    pub fn new(
        evidence: &[Evidence],
        failure: Option<&PatternSource>,
        setting: &Setting,
    ) -> Result<Probes, Error> {
        let predicate = |evidence: &Evidence, is_of_failure| {
            let probe = probe_for(evidence, setting)?;
            Ok(Predicate { name: name(evidence), is_weak: is_weak(evidence), is_of_failure, probe })
        };
        let failure =
            failure.map(|pattern| Evidence::Matches { pattern: pattern.clone(), place: Place::Output });
        let predicates = (evidence.iter().map(|evidence| predicate(evidence, false)))
            .chain(failure.map(|failure| predicate(&failure, true)))
            .collect::<Result<_, Error>>()?;
        Ok(Probes { predicates, ..Probes::default() })
    }

    pub fn start(&mut self) -> Result<(), Error> {
        self.predicates.iter_mut().try_for_each(|predicate| predicate.probe.start())
    }

    /// Of the first predicate that has one.
    pub fn snapshot(&mut self) -> Option<&mut Snapshot> {
        self.predicates.iter_mut().find_map(|predicate| predicate.probe.snapshot())
    }

    pub fn warm_up(&self) {
        self.predicates.iter().for_each(|predicate| predicate.probe.warm_up());
    }

    pub fn wants(&self, stream: Stream) -> bool {
        self.predicates.iter().any(|predicate| predicate.probe.wants(stream))
    }

    pub fn may_stall(&self) -> bool {
        self.predicates.iter().any(|predicate| predicate.probe.may_stall())
    }

    pub fn feed(&mut self, stream: Stream, bytes: &[u8]) {
        if self.wants(stream) {
            let Probes { visible, has_text, predicates } = self;
            visible[stream as usize].feed(bytes, |text| show(predicates, has_text, stream, text));
        }
    }

    pub fn traced(&mut self, trace: &Result<Trace, Untraceable>) {
        self.predicates.iter_mut().for_each(|predicate| predicate.probe.traced(trace));
    }

    pub fn finish(self, facts: Facts) -> Result<Findings, Error> {
        let Probes { visible, mut has_text, mut predicates } = self;
        for (stream, visible) in Stream::BOTH.into_iter().zip(visible) {
            visible.finish(|text| show(&mut predicates, &mut has_text, stream, text));
        }
        let mut findings = Findings { of_evidence: Vec::new(), of_failure: None };
        for Predicate { name, is_weak, is_of_failure, probe } in predicates {
            let finding = match probe.finish(Facts { has_text, ..facts }) {
                // That it was stopped is the news, and it is no pass either way.
                Err(Error::Limit(why)) if facts.was_stopped => Ok(Finding::new(false, why)),
                finding => finding,
            };
            let finding = finding.map(|mut finding| {
                finding.check.name = name;
                finding.weak_if(is_weak)
            });
            if is_of_failure {
                findings.of_failure = Some(finding)
            } else {
                findings.of_evidence.push(finding?)
            }
        }
        Ok(findings)
    }
}

fn show(predicates: &mut [Predicate], has_text: &mut [bool; 2], stream: Stream, text: &str) {
    let has_text = &mut has_text[stream as usize];
    *has_text = *has_text || !text.trim_start().is_empty();
    let text = Text { stream, text, is_ascii: text.is_ascii() };
    predicates.iter_mut().filter(|each| each.probe.wants(stream)).for_each(|each| each.probe.feed(text));
}
