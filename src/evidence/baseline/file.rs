//! The baseline's file. Version 1 holds a total, and version 2 a count for each part.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::atomic_file;
use crate::formats::report_file;

const NEWEST_VERSION: u64 = 2;
const MAX_BYTES: u64 = 64 << 20;
/// The name of the tests that belong to no named part.
pub const REST: &str = "(other tests)";
const MAKE: &str = "add --update-baseline to one good run to write it, and commit it";

/// The tests executed in each part, by its label. `None` for a part that is only known to be present.
#[derive(Debug, Default, PartialEq)]
pub struct Committed(pub BTreeMap<String, Option<f64>>);

impl Committed {
    pub fn total(&self) -> f64 {
        self.0.values().flatten().fold(0.0, |sum, count| sum + count)
    }

    pub fn has_parts(&self) -> bool {
        self.0.keys().any(|label| label != REST)
    }
}

#[derive(Deserialize)]
struct Stored {
    version: u64,
    count: Option<f64>,
    parts: Option<BTreeMap<String, Option<f64>>>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// With `to_replace`, `None` stands for a file that may be written although it holds no counts to keep.
/// The error completes "the baseline FILE ...".
pub fn read(path: &Path, to_replace: bool) -> Result<Option<Committed>, String> {
    let unless_replaced =
        |problem: &str| if to_replace { Ok(None) } else { Err(format!("{problem}; {MAKE}")) };
    let text = match text_of(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return unless_replaced("does not exist"),
        Err(error) => return Err(format!("cannot be read ({error}); remove it, {MAKE}")),
        Ok(text) if text.trim().is_empty() => return unless_replaced("is empty"),
        Ok(text) => text,
    };
    let not_ours = |why: &str| {
        format!("is some other file, or damaged ({why}); name a new one or remove it, then {MAKE}")
    };
    let ours = our_side_of_conflicts(&text);
    let stored: Stored =
        serde_json::from_str(ours.as_ref().unwrap_or(&text)).map_err(|error| not_ours(&error.to_string()))?;
    let committed = match stored {
        Stored { version, .. } if version > NEWEST_VERSION => {
            return Err(format!("has format version {version}; upgrade didrun to use it"));
        }
        Stored { others, .. } if to_replace && !others.is_empty() => {
            return Err(not_ours("it holds more than counts"));
        }
        Stored { version: 1, count: Some(count), parts: None, .. } => {
            Committed([(REST.into(), Some(count))].into())
        }
        Stored { version: 2, count: None, parts: Some(parts), .. } if !parts.is_empty() => Committed(parts),
        _ => return Err(not_ours("it holds no valid version and counts")),
    };
    if committed.0.values().flatten().any(|count| *count < 0.0) {
        return Err(not_ours("a count is negative"));
    }
    if ours.is_some() { unless_replaced("has a merge conflict") } else { Ok(Some(committed)) }
}

fn text_of(path: &Path) -> io::Result<String> {
    match path.metadata()? {
        status if !status.is_file() => Err(io::Error::other("it is not a regular file")),
        status if status.len() > MAX_BYTES => Err(io::Error::other("it is over 64 MiB")),
        _ => io::read_to_string(report_file::decoded(File::open(path)?.take(MAX_BYTES))),
    }
}

/// `None` if git has marked no conflict in it.
fn our_side_of_conflicts(text: &str) -> Option<String> {
    let mut is_ours = true;
    let ours = text.lines().filter(|line| match line.get(..7) {
        Some("<<<<<<<") => false,
        Some(marker @ ("|||||||" | "=======" | ">>>>>>>")) => {
            is_ours = marker == ">>>>>>>";
            false
        }
        _ => is_ours,
    });
    text.lines().any(|line| line.starts_with("<<<<<<<")).then(|| ours.collect::<Vec<_>>().join("\n"))
}

/// There is no total, and a blank line stands between parts: git then merges changes to different parts.
pub fn write(path: &Path, committed: &Committed) -> io::Result<()> {
    atomic_file::write(path, |file| {
        if !committed.has_parts() {
            return writeln!(file, "{{\n  \"version\": 1,\n  \"count\": {}\n}}", committed.total());
        }
        write!(file, "{{\n  \"version\": 2,\n  \"parts\": {{")?;
        for (at, (label, count)) in committed.0.iter().enumerate() {
            let (between, label) = (if at == 0 { "" } else { ",\n" }, serde_json::to_string(label)?);
            write!(
                file,
                "{between}\n    {label}: {}",
                count.map_or("null".into(), |count| count.to_string())
            )?;
        }
        writeln!(file, "\n  }}\n}}")
    })
}
