//! Files that the output must all name.

mod finder;

use std::path::PathBuf;

use self::finder::Finder;
use super::probe::{Facts, Finding, Probe, Text};
use super::searching::hint_if_empty;
use super::setting::Setting;
use crate::error::Error;
use crate::os_text::OsText;
use crate::paths::FileSet;
use crate::spec::Place;
use crate::stream::Stream;
use crate::words::counted;

struct MentionsProbe {
    globs: Vec<OsText>,
    directory: PathBuf,
    files: FileSet,
    finder: Option<Finder>,
}

pub fn probe(globs: Vec<OsText>, setting: &Setting) -> Result<Box<dyn Probe>, Error> {
    FileSet::check_globs(&globs)?;
    Ok(Box::new(MentionsProbe {
        globs,
        directory: setting.directory.clone(),
        files: FileSet::default(),
        finder: None,
    }))
}

impl Probe for MentionsProbe {
    fn start(&mut self) -> Result<(), Error> {
        self.files = FileSet::find(&self.globs, &self.directory)?;
        self.finder = Some(Finder::new(self.files.paths(), &self.directory)?);
        Ok(())
    }

    fn wants(&self, _: Stream) -> bool {
        self.finder.as_ref().is_none_or(Finder::is_searching)
    }

    fn feed(&mut self, Text { stream, text, .. }: Text) {
        self.finder.iter_mut().for_each(|finder| finder.feed(stream, text));
    }

    fn finish(self: Box<Self>, facts: Facts) -> Result<Finding, Error> {
        let is_named = self.finder.map(Finder::finish).unwrap_or_default();
        let (named, all) = (is_named.iter().filter(|named| **named).count(), self.files.paths().len());
        if named == all && all > 0 {
            return Ok(Finding::new(true, format!("named {}", counted(all as u64, "file"))));
        }
        let (missing, hint) = (self.files.describe(|at| !is_named[at]), hint_if_empty(Place::Output, facts));
        Ok(Finding::new(false, format!("named {named} of {all}; never named: {missing}{hint}")))
    }
}
