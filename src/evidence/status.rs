//! The weak predicates: how long the command took, and how it exited.

use std::collections::BTreeSet;

use super::probe::{Facts, Finding, Probe};
use crate::error::Error;

pub fn took_at_least(floor_ms: f64) -> Result<Box<dyn Probe>, Error> {
    if !(floor_ms.is_finite() && floor_ms >= 0.0) {
        return Err(Error::invalid("a duration cannot be negative"));
    }
    Ok(Box::new(move |facts: Facts| match facts.duration_ms {
        ms if ms as f64 >= floor_ms => Finding::new(true, format!("{ms}ms")),
        ms => Finding::new(false, format!("finished in {ms}ms, under the {floor_ms}ms floor")),
    }))
}

pub fn exits(codes: Vec<i64>) -> Result<Box<dyn Probe>, Error> {
    if codes.is_empty() {
        return Err(Error::invalid("the list of exit codes is empty"));
    }
    Ok(Box::new(move |Facts { code, .. }| Finding::new(codes.contains(&code), format!("exited {code}"))))
}

pub fn list(codes: &[i64]) -> String {
    BTreeSet::from_iter(codes).iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
