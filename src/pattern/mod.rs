//! A user's regex, compiled once and matched against output of any length in fixed memory.

mod charset;
mod cursor;
mod engine;
mod exact;
mod found;
mod framed;
mod javascript;
mod linear;
mod number;
mod python;
mod reach;
mod scanner;
mod search;
mod shape;
mod utf16;

use std::sync::{Arc, Mutex};

pub use engine::Goal;
pub use found::{Found, Reading};
pub use scanner::{OutOfTime, Scanner};

use crate::error::Error;
use crate::spec::{Dialect, PatternSource};
use engine::Engine;
use exact::Exact;

/// The longest match that is sure to be found, look-ahead included.
pub const MAX_MATCH_BYTES: usize = 1 << 20;
const MAX_SOURCE_BYTES: usize = 64 * 1024;
const CACHED_PATTERNS: usize = 32;

pub struct Pattern {
    source: PatternSource,
    engine: Engine,
    exact: Option<Exact>,
    /// Of each group, in order.
    group_names: Vec<Option<String>>,
    /// It sees a character outside the BMP as two, like a RegExp without the `u` flag.
    sees_utf16: bool,
}

impl Pattern {
    /// Recent patterns are kept, so that a loop of runs compiles each of them once.
    pub fn compile(source: &PatternSource) -> Result<Arc<Pattern>, Error> {
        // Only ever tried, never waited for: after a fork its holder may no longer exist.
        static RECENT: Mutex<Vec<Arc<Pattern>>> = Mutex::new(Vec::new());
        let known = RECENT.try_lock().ok().and_then(|all| all.iter().find(|p| p.source == *source).cloned());
        if let Some(pattern) = known {
            return Ok(pattern);
        }
        let pattern = Arc::new(Pattern::build(source)?);
        if let Ok(mut recent) = RECENT.try_lock() {
            recent.truncate(CACHED_PATTERNS - 1);
            recent.insert(0, pattern.clone());
        }
        Ok(pattern)
    }

    fn build(source: &PatternSource) -> Result<Pattern, Error> {
        if source.source.len() > MAX_SOURCE_BYTES {
            return Err(Error::invalid(format!("a pattern may be {MAX_SOURCE_BYTES} bytes long at most")));
        }
        let pattern = Pattern::translate(source)
            .map_err(|cause| Error::invalid(format!("bad regex {source}: {cause}")))?;
        if pattern.engine.shape.matches_empty_text {
            let instead = if source.source.is_empty() {
                "Is a variable unset? Name text that a real run prints"
            } else {
                "Name text that a real run prints, with + in place of * or ?"
            };
            return Err(Error::invalid(format!(
                "the pattern {source} matches empty output, so it is a check that cannot fail. \
                 {instead}, such as '\\d+ passed'; '.+' accepts any output at all"
            )));
        }
        Ok(pattern)
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.group_names.iter().flatten().map(String::as_str)
    }

    fn translate(pattern: &PatternSource) -> Result<Pattern, String> {
        let PatternSource { source, flags, dialect } = pattern;
        let (engine, exact, group_names) = match dialect {
            Dialect::Text => match Engine::new(&format!("(?m){source}"), None) {
                Ok(mut engine) => {
                    let names = std::mem::take(&mut engine.group_names);
                    (engine, None, names)
                }
                // Python's syntax is the last resort, for the likes of `[^[]` that worked in 0.1.6.
                Err(cause) => python::compile(source, "m").map_err(|_| cause)?,
            },
            Dialect::Python => python::compile(source, flags)?,
            Dialect::JavaScript => javascript::compile(source, flags)?,
        };
        let sees_utf16 = *dialect == Dialect::JavaScript && !flags.contains(['u', 'v']);
        Ok(Pattern { source: pattern.clone(), engine, exact, group_names, sees_utf16 })
    }

    /// `None` if the text needs the exact translation, and that cannot be compiled.
    fn engine_for(&self, text: &str) -> Option<&Engine> {
        match self.exact.as_ref().filter(|exact| exact.is_needed_for(text)) {
            Some(exact) => exact.engine(),
            None => Some(&self.engine),
        }
    }
}

/// What a translator gives: the quick engine, the exact one if it differs, and the name of each group.
type Compiled = (Engine, Option<Exact>, Vec<Option<String>>);

#[cfg(test)]
mod tests;
