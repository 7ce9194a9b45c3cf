//! A pattern that the output must match, or must not.

use super::{Finding, Seen};
use crate::error::Error;
use crate::spec::{PatternSource, Place};
use crate::words::quoted_excerpt;

pub fn expected(pattern: &PatternSource, place: Place, seen: Seen) -> Result<Finding, Error> {
    Ok(match seen.found_in(place).unless_given_up(pattern)?.first {
        Some(text) => Finding::new(true, format!("matched {}", quoted_excerpt(&text))),
        None => Finding::new(false, format!("nothing in {place} matched {pattern}{}", seen.hint(place))),
    })
}

pub fn rejected(pattern: &PatternSource, place: Place, seen: Seen) -> Result<Finding, Error> {
    Ok(match seen.found_in(place).unless_given_up(pattern)?.first {
        Some(text) => Finding::new(false, format!("matched {}, which is rejected", quoted_excerpt(&text))),
        None => Finding::new(true, format!("nothing in {place} matched")),
    })
}
