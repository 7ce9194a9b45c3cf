//! Tests of the real binary on real processes. They are one crate, so that they are linked once.
#![cfg(unix)]

mod baseline;
mod completeness;
mod each;
mod evidence;
mod fail_closed;
mod files;
mod library;
mod once;
mod pipes;
#[cfg(target_os = "linux")]
mod reads;
mod reporters;
mod runners;
mod shortages;
mod stopping;
mod support;
mod terminal;
mod test_evidence;
mod usage;
mod verdict;
