//! Files that the command's own processes must all open.

use std::path::PathBuf;

use super::probe::{Facts, Finding, Probe};
use super::setting::Setting;
use crate::error::Error;
use crate::os_text::OsText;
use crate::paths::{FileSet, Unreadable};
use crate::trace::{Trace, Untraceable};
use crate::words::counted;

struct Reads {
    globs: Vec<OsText>,
    allow_untraced: bool,
    directory: PathBuf,
    files: FileSet,
    /// Of each file, as the trace gives it.
    real_paths: Vec<PathBuf>,
    finding: Result<Finding, Untraceable>,
}

pub fn probe(globs: Vec<OsText>, allow_untraced: bool, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    FileSet::check_globs(&globs)?;
    Ok(Box::new(Reads {
        globs,
        allow_untraced,
        directory: setting.directory.clone(),
        files: FileSet::default(),
        real_paths: Vec::new(),
        finding: Err(Untraceable(
            "a predicate can only do that as evidence of a run, not when it is called".into(),
        )),
    }))
}

impl Probe for Reads {
    fn start(&mut self) -> Result<(), Error> {
        self.files = FileSet::find(&self.globs, &self.directory)?;
        let real = |path: &PathBuf| {
            self.directory.join(path).canonicalize().map_err(|cause| Unreadable { path: path.clone(), cause })
        };
        self.real_paths = self.files.paths().iter().map(real).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn traced(&mut self, trace: &Result<Trace, Untraceable>) {
        self.finding = trace.as_ref().map(|trace| self.judge(trace)).map_err(Clone::clone);
    }

    fn finish(self: Box<Self>, _: Facts) -> Result<Finding, Error> {
        match self.finding {
            Err(why) if self.allow_untraced => {
                Ok(Finding::new(true, format!("not checked: {why}")).weak_if(true))
            }
            finding => Ok(finding?),
        }
    }
}

impl Reads {
    fn judge(&self, trace: &Trace) -> Finding {
        let accesses: Vec<_> = self.real_paths.iter().map(|path| trace.access(path)).collect();
        let is_opened = |at: usize| accesses[at].is_some_and(|access| access.was_opened);
        let (opened, all) = ((0..accesses.len()).filter(|at| is_opened(*at)).count(), accesses.len());
        if opened == all {
            return Finding::new(true, format!("opened {}", counted(all as u64, "file")));
        }
        let only_statted =
            accesses.iter().flatten().filter(|it| it.is_input && !it.was_opened && !it.was_written).count();
        let mut notes = Vec::from_iter((only_statted > 0).then(|| {
            format!(
                "It only stat-ed {only_statted} of those files. A tool does that when its cache is warm, or when it \
                 finds a file and then ignores it. If it has a cache, turn that off."
            )
        }));
        notes.extend(trace.blind_spots.iter().map(|spot| format!("Some reads may be unseen: {spot}.")));
        let missing = self.files.describe(|at| !is_opened(at));
        Finding { notes, ..Finding::new(false, format!("opened {opened} of {all}; never opened: {missing}")) }
    }
}
