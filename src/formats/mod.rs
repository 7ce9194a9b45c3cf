//! Readers for what test runners print and write. Each gives a [`TestRun`].

mod cases;
pub mod coverage;
pub mod junit;
mod lines;
pub mod report_file;
pub mod runners;
mod scan;
mod stand_in;
pub mod tap;
mod test_run;
#[cfg(test)]
mod testing;
mod trace;
mod xml;

pub use cases::{Case, CaseStatus, Cases};
pub use test_run::TestRun;

pub use crate::parts::{PartName, Parts, Tally};
