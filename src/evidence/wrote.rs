//! A file that the run must write. The predicates that read reports build on it.

use std::fs::File;
use std::path::Path;

use super::Finding;
use super::snapshot::{Change, Changes, Written};
use crate::words::{counted, listed};

pub fn judge(typed: &Path, changes: &Changes) -> Finding {
    let detail = match &changes.written[..] {
        [] => return Finding::new(false, nothing_written(typed, changes)),
        [only] => describe(only),
        several => {
            let names = listed(several.iter().map(|file| file.path.display()));
            format!("{} were written: {names}", counted(several.len() as u64, "file"))
        }
    };
    let weak = changes.written.iter().all(|file| file.size == 0);
    Finding { weak, ..Finding::new(true, if weak { detail + ", but empty" } else { detail }) }
}

fn describe(Written { path, change, size, .. }: &Written) -> String {
    let path = path.display();
    match change {
        Change::Created => format!("{path} was created ({size} bytes)"),
        Change::Changed { old_size } => format!("{path} changed ({old_size} -> {size} bytes)"),
        Change::RewrittenAlike => format!("{path} was rewritten with the same content"),
        Change::Rewritten => format!("{path} was rewritten ({size} bytes)"),
    }
}

fn nothing_written(typed: &Path, changes: &Changes) -> String {
    let typed = typed.display();
    let warning = "a stale artefact from an earlier run looks exactly like this";
    match &changes.stale[..] {
        [] if changes.is_directory => format!("{typed} holds no file"),
        [] if changes.is_glob => format!("{typed} matched no file"),
        [] if changes.existed => format!("{typed} existed before the run and is gone"),
        [] => format!("{typed} was never created"),
        [only] => format!("{} is byte for byte what it was before the run — {warning}", only.display()),
        several => format!(
            "{} are as they were before the run — {warning}",
            listed(several.iter().map(|p| p.display()))
        ),
    }
}

/// Gives `read` each report that this run wrote. The error is a finding's detail.
pub fn read_each(
    typed: &Path,
    changes: &Changes,
    directory: &Path,
    mut read: impl FnMut(&Path, File) -> Result<(), String>,
) -> Result<(), String> {
    if changes.written.is_empty() {
        return Err(nothing_written(typed, changes));
    }
    changes.written.iter().try_for_each(|Written { path, is_regular, .. }| {
        let opened = match is_regular {
            true => File::open(directory.join(path)).map_err(|error| error.to_string()),
            false => Err("it is not a regular file".into()),
        };
        opened.and_then(|file| read(path, file)).map_err(|cause| format!("{}: {cause}", path.display()))
    })
}

/// Which reports a detail was drawn from, as the end of its sentence.
pub fn sources(changes: &Changes) -> String {
    let mut words = String::new();
    if changes.is_glob || changes.is_directory {
        words += &format!(", in {}", counted(changes.written.len() as u64, "report"));
    }
    if !changes.stale.is_empty() {
        words +=
            &format!("; stale and not counted: {}", listed(changes.stale.iter().map(|path| path.display())));
    }
    words
}
