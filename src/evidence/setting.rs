//! What the probes of one run share.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::paths::Listings;
use crate::pattern::OutOfTime;

#[derive(Clone, Default)]
pub struct Setting {
    /// Where relative paths start.
    pub directory: PathBuf,
    /// Its words, joined by spaces.
    pub command: String,
    /// Those that [`dry_run`](super::dry_run) reads.
    pub variables: BTreeMap<&'static str, String>,
    pub keep_cases: bool,
    pub listings: Listings,
    pub out_of_time: OutOfTime,
}
