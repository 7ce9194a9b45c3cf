//! Steps through a pattern's source, for the translators.

use super::charset::{self, Set};

/// Deeper than any pattern that a person writes, and shallow enough for the stack and both engines.
pub const MAX_NESTING: usize = 50;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn take(&mut self) -> Result<char, String> {
        let next = self.peek().ok_or("it ends too early")?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn eat_any(&mut self, prefixes: &[&'static str]) -> Option<&'static str> {
        prefixes.iter().copied().find(|prefix| self.eat(prefix))
    }

    /// The text up to `end`, which is skipped.
    pub fn until(&mut self, end: char) -> Result<&'a str, String> {
        let (text, rest) = self.rest.split_once(end).ok_or_else(|| format!("a {end} is missing"))?;
        self.rest = rest;
        Ok(text)
    }

    /// A number of `least` to `most` digits. With fewer, nothing is taken.
    pub fn number(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let length = self.rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (digits, rest) = (length >= least).then(|| self.rest.split_at(length))?;
        self.rest = rest;
        Some(u32::from_str_radix(digits, radix).unwrap_or(u32::MAX))
    }

    /// `*`, `+`, `?` or `{n,m}` as its bounds. A brace that opens anything else is left in place.
    pub fn repetition(&mut self, least_is_optional: bool) -> Option<(u32, Option<u32>)> {
        let mut ahead = *self;
        let bounds = match ahead.take().ok()? {
            '*' => (0, None),
            '+' => (1, None),
            '?' => (0, Some(1)),
            '{' => {
                let least = ahead.number(10, 1, usize::MAX);
                let bounds = match ahead.eat(",") {
                    true => (least.or(least_is_optional.then_some(0))?, ahead.number(10, 1, usize::MAX)),
                    false => (least?, least),
                };
                ahead.eat("}").then_some(bounds)?
            }
            _ => return None,
        };
        *self = ahead;
        Some(bounds)
    }
}

pub fn spell_repetition(term: &str, (least, most): (u32, Option<u32>)) -> String {
    // The backtracking engine refuses to repeat a look-around or nothing, unless it is one of two choices.
    let inside = term.trim_start_matches("(?:");
    let may_be_bare = [")", "(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| inside.starts_with(start));
    let never = if may_be_bare { format!("|{}", charset::spell(&Set::empty())) } else { String::new() };
    format!("(?:{term}{never}){{{least},{}}}", most.map(|most| most.to_string()).unwrap_or_default())
}

/// The character that `\f`, `\n`, `\r`, `\t` or `\v` stands for.
pub fn control_escape(letter: char) -> Option<u32> {
    "tnvfr".find(letter).map(|offset| 9 + offset as u32)
}
