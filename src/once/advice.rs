//! Notices an ignored path that keeps costing runs.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Difference;
use super::tree::HashedFiles;
use crate::words::one_line;

/// The ignored file or directory that alone kept the last runs from being skipped.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
    path: String,
    is_repeated: bool,
}

impl Culprit {
    pub fn after(
        earlier: Option<&Culprit>,
        difference: Option<&Difference>,
        sources: &HashedFiles,
    ) -> Option<Culprit> {
        let files = difference.filter(|difference| difference.is_only_ignored)?.files.as_ref()?;
        let has_no_source = |path: &&str| !path.is_empty() && !sources.covers(path.as_bytes());
        let path = files.iter().map(|file| file.path.as_str()).reduce(common_path).filter(has_no_source)?;
        let both = earlier.map(|earlier| common_path(path, &earlier.path)).filter(has_no_source);
        Some(Culprit { path: both.unwrap_or(path).into(), is_repeated: both.is_some() })
    }

    pub fn advice(&self) -> Option<String> {
        let (path, glob) = (&self.path, serde_json::Value::from(globset::escape(&self.path)));
        let line = format!("ignored: {{exclude: [{glob}]}}");
        self.is_repeated.then(|| {
            one_line(&format!("{path} keeps costing runs; if no check reads it, add `{line}` to didrun.yaml"))
        })
    }
}

fn common_path<'p>(a: &'p str, b: &str) -> &'p str {
    let same = a.as_bytes().split_str("/").zip(b.as_bytes().split_str("/")).take_while(|(a, b)| a == b);
    &a[..same.map(|(name, _)| name.len() + 1).sum::<usize>().saturating_sub(1)]
}
