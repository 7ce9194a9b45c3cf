//! A slower translation of a pattern, for the rare text on which the quick one would be wrong.

use std::sync::OnceLock;

use regex::Regex;

use super::engine::{Engine, Fold};

pub struct Exact {
    source: String,
    fold: Option<Fold>,
    /// The class of characters that our engines treat otherwise than the pattern's own language does.
    disputed: &'static str,
    finds_disputed: OnceLock<Option<Regex>>,
    engine: OnceLock<Option<Engine>>,
}

impl Exact {
    pub fn new(source: String, fold: Option<Fold>, disputed: &'static str) -> Exact {
        Exact { source, fold, disputed, finds_disputed: OnceLock::new(), engine: OnceLock::new() }
    }

    pub fn is_needed_for(&self, text: &str) -> bool {
        let finder = || self.finds_disputed.get_or_init(|| Regex::new(self.disputed).ok()).as_ref();
        !text.is_ascii() && finder().is_none_or(|finder| finder.is_match(text))
    }

    pub fn engine(&self) -> Option<&Engine> {
        self.engine.get_or_init(|| Engine::new(&self.source, self.fold).ok()).as_ref()
    }
}
