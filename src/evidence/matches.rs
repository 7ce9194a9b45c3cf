//! A pattern that the output must match, or must not.

use super::probe::{Finding, Probe};
use super::searching;
use super::setting::Setting;
use crate::error::Error;
use crate::pattern::Goal;
use crate::spec::{PatternSource, Place};
use crate::words::quoted_excerpt;

pub fn expected(pattern: PatternSource, place: Place, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    searching::probe((pattern, place), Goal::FirstMatch, setting, |seen| match &seen.found.first {
        Some(text) => Finding::new(true, format!("matched {}", quoted_excerpt(text))),
        None => Finding::new(false, seen.miss("")),
    })
}

pub fn rejected(pattern: PatternSource, place: Place, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    searching::probe((pattern, place), Goal::AnyMatch, setting, move |seen| match &seen.found.first {
        Some(text) => Finding::new(false, format!("matched {}, which is rejected", quoted_excerpt(text))),
        None => Finding::new(true, format!("nothing in {place} matched")),
    })
}
