//! A committed count that a run must keep up with, so that 400 tests cannot quietly become 40.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::atomic_file;
use crate::error::Error;
use crate::formats::report_file;
use crate::outcome::Check;
use crate::spec::{Baseline, Evidence};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 64 * 1024;
/// No longer than a baseline, so too short to be anyone's work.
const SCRAP_BYTES: usize = 40;

pub struct Floor {
    settings: Baseline,
    file: PathBuf,
    /// `None` when there is none yet, and the file is about to be written.
    committed: Option<f64>,
}

#[derive(Deserialize)]
struct Stored {
    version: u64,
    count: Option<f64>,
}

pub fn validate(baseline: &Baseline, evidence: &[Evidence]) -> Result<(), Error> {
    let counts = evidence.iter().filter(|evidence| matches!(evidence, Evidence::Count { .. })).count();
    if counts != 1 && !evidence.iter().any(Evidence::counts_tests) {
        return Err(Error::invalid(
            "a baseline needs one number to hold: give test evidence, or exactly one --expect-count",
        ));
    }
    if !(0.0..100.0).contains(&baseline.tolerance_percent) {
        return Err(Error::invalid("the tolerance is a percentage from 0 up to, but not including, 100"));
    }
    Ok(())
}

/// What is looked for.
pub fn name(baseline: &Baseline) -> String {
    format!("the count keeps up with {}", baseline.path.display())
}

impl Floor {
    pub fn load(baseline: &Baseline, directory: &Path) -> Result<Floor, Error> {
        let file = directory.join(&baseline.path);
        let refuse = |problem: &str, cure: &str| {
            Err(Error::invalid(format!("the baseline {} {problem}; {cure}", baseline.path.display())))
        };
        let make = "add --update-baseline to one good run to write it, and commit it";
        let text = read(&file);
        let stored = text.as_ref().map(|text| serde_json::from_str::<Stored>(text));
        let committed = match stored {
            Ok(Ok(Stored { version, .. })) if version > VERSION => {
                return refuse(&format!("has format version {version}"), "upgrade didrun to use it");
            }
            Ok(Ok(Stored { version: VERSION, count: Some(count) })) if count >= 0.0 => Some(count),
            Ok(_) if text.as_ref().is_ok_and(|text| is_something_else(text)) => {
                return refuse(
                    "is some other file",
                    "name a new one, and add --update-baseline to one good run",
                );
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return refuse(&format!("cannot be read ({error})"), &format!("remove it, {make}"));
            }
            _ if baseline.update => None,
            Ok(Err(error)) => return refuse(&format!("is not valid ({error})"), make),
            Ok(_) => return refuse("holds no valid version and count", make),
            Err(_) => return refuse("does not exist", make),
        };
        Ok(Floor { settings: baseline.clone(), file, committed })
    }

    /// `None` when the baseline is being updated.
    pub fn check(&self, count: Option<f64>) -> Option<Check> {
        let (committed, tolerance) =
            (self.committed.filter(|_| !self.settings.update)?, self.settings.tolerance_percent);
        let floor = committed * (100.0 - tolerance) / 100.0;
        let satisfied = count.is_some_and(|count| count >= floor);
        let counted = count.map_or("no count".into(), |count| count.to_string());
        let needed = if committed.fract() == 0.0 { floor.ceil() } else { floor };
        Some(Check {
            name: name(&self.settings),
            satisfied,
            detail: format!(
                "{counted} against a baseline of {committed} (needed {needed}, with {tolerance}% tolerance)"
            ),
            weak: false,
        })
    }

    /// Call only after a pass. Returns a note for the report, if it wrote the file.
    pub fn update(&self, count: Option<f64>) -> Result<Option<String>, Error> {
        let Some(count) = count.filter(|_| self.settings.update) else { return Ok(None) };
        let shown = self.settings.path.display();
        atomic_file::write(&self.file, |file| {
            writeln!(file, "{{\n  \"version\": {VERSION},\n  \"count\": {count}\n}}")
        })
        .map_err(Error::io(format!("write the baseline {shown}")))?;
        let before = self.committed.map(|committed| format!(" It was {committed}.")).unwrap_or_default();
        Ok(Some(format!("The baseline {shown} is now {count}.{before}")))
    }
}

/// A damaged baseline may be replaced, but not a file that was named by mistake.
fn is_something_else(text: &str) -> bool {
    !text.contains("\"count\"") && text.len() > SCRAP_BYTES
}

fn read(file: &Path) -> io::Result<String> {
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    io::read_to_string(report_file::decoded(File::open(file)?.take(MAX_BYTES)))
}
