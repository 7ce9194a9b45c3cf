//! Readers for what test runners print and write. Each gives a [`TestRun`].

mod test_run;

pub use test_run::{Case, CaseStatus, Tally, TestRun};
