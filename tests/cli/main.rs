//! Tests of the real binary on real processes. They are one crate, so that they are linked once.
#![cfg(unix)]

mod evidence;
mod files;
mod once;
mod pipes;
mod stopping;
mod support;
mod terminal;
mod test_evidence;
mod usage;
mod verdict;
