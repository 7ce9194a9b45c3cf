//! Files that the run must write. The predicates that read reports build on this.

use std::fs::File;
use std::path::PathBuf;

use super::probe::{Facts, Finding, Probe};
use super::setting::Setting;
use super::snapshot::{Aftermath, Snapshot, Writing, Written};
use crate::error::Error;
use crate::words::{counted, listed};

struct Watching<Judge> {
    typed: PathBuf,
    setting: Setting,
    before: Snapshot,
    judge: Judge,
}

pub fn probe(
    typed: PathBuf,
    setting: &Setting,
    judge: impl FnOnce(Aftermath, Facts) -> Result<Finding, Error> + Send + 'static,
) -> Result<Box<dyn Probe>, Error> {
    if typed.as_os_str().is_empty() {
        return Err(Error::invalid("the path to be written is empty. Is a variable unset?"));
    }
    Ok(Box::new(Watching { typed, setting: setting.clone(), before: Snapshot::default(), judge }))
}

impl<Judge: FnOnce(Aftermath, Facts) -> Result<Finding, Error> + Send> Probe for Watching<Judge> {
    fn start(&mut self) -> Result<(), Error> {
        self.before = Snapshot::take(&self.typed, &self.setting)?;
        Ok(())
    }

    fn snapshot(&mut self) -> Option<&mut Snapshot> {
        Some(&mut self.before)
    }

    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error> {
        (self.judge)(self.before.aftermath(self.typed, self.setting)?, facts)
    }
}

pub fn any(path: PathBuf, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    probe(path, setting, |aftermath, _| {
        let aftermath = aftermath.without_our_own_output();
        let detail = match &aftermath.written[..] {
            [] => return Ok(Finding::new(false, nothing_written(&aftermath))),
            [only] => describe(only),
            several => {
                let names = listed(several.iter().map(|file| file.path.display()));
                format!("{} were written: {names}", counted(several.len() as u64, "file"))
            }
        };
        let is_empty = aftermath.written.iter().all(|file| file.size == 0);
        Ok(Finding::new(true, if is_empty { detail + ", but empty" } else { detail }).weak_if(is_empty))
    })
}

fn describe(Written { path, how, size, .. }: &Written) -> String {
    let path = path.display();
    match how {
        Writing::Created => format!("{path} was created ({size} bytes)"),
        Writing::Changed { old_size } => format!("{path} changed ({old_size} -> {size} bytes)"),
        Writing::RewrittenAlike => format!("{path} was rewritten with the same content"),
        Writing::Rewritten => format!("{path} was rewritten ({size} bytes)"),
    }
}

fn nothing_written(aftermath: &Aftermath) -> String {
    let typed = aftermath.typed.display();
    let warning = "a stale artefact from an earlier run looks exactly like this";
    match &aftermath.stale[..] {
        [] if aftermath.is_directory => format!("{typed} holds no file"),
        [] if aftermath.pattern.is_glob() => format!("{typed} matched no file"),
        [] if aftermath.existed => format!("{typed} existed before the run and is gone"),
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
    aftermath: &Aftermath,
    mut read: impl FnMut(&Written, File) -> Result<(), String>,
) -> Result<(), String> {
    if aftermath.written.is_empty() {
        return Err(nothing_written(aftermath));
    }
    aftermath.written.iter().try_for_each(|written @ Written { path, is_regular, .. }| {
        let opened = match is_regular {
            true => File::open(aftermath.directory.join(path)).map_err(|error| error.to_string()),
            false => Err("it is not a regular file".into()),
        };
        opened.and_then(|file| read(written, file)).map_err(|cause| format!("{}: {cause}", path.display()))
    })
}

/// Which reports a detail was drawn from, as the end of its sentence.
pub fn sources(Aftermath { pattern, is_directory, written, stale, .. }: &Aftermath) -> String {
    let mut words = String::new();
    if pattern.is_glob() || *is_directory {
        words += &format!(", in {}", counted(written.len() as u64, "report"));
    }
    if !stale.is_empty() {
        words += &format!("; stale and not counted: {}", listed(stale.iter().map(|path| path.display())));
    }
    words
}
