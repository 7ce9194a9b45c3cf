//! Where there is no tracer.

use std::io;

use super::{Trace, Untraceable};

pub enum Tracer {}

impl Tracer {
    pub fn start(_is_required: bool) -> Result<Tracer, Untraceable> {
        Err(Untraceable("that takes Linux".into()))
    }

    pub fn refusal(&self) -> Option<Untraceable> {
        match *self {}
    }

    pub fn finish(self) -> io::Result<Trace> {
        match self {}
    }
}
