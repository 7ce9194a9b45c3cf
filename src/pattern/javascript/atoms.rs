//! The parts of an ECMAScript pattern that match one character.

use super::Translator;
use crate::pattern::charset::{self, Set};
use crate::pattern::cursor::control_escape;
use crate::pattern::utf16::STAND_IN_OFFSET;

const SPACE: &str = r"[\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]";

enum ClassItem {
    /// A code point, or without the `u` flag a code unit.
    Code(u32),
    Set(Set),
}

impl Translator<'_> {
    pub(super) fn atom(&mut self) -> Result<Set, String> {
        if self.cursor.eat(".") {
            return charset::parse(if self.flags.dot_all { "(?s)." } else { r"[^\n\r\x{2028}\x{2029}]" });
        }
        if self.cursor.eat("[") {
            return self.class();
        }
        let item = self.item(false)?;
        Ok(self.with_cases(self.set_of(item)))
    }

    pub(super) fn word_characters(&self) -> Result<Set, String> {
        charset::parse("[0-9A-Za-z_]").map(|set| self.with_cases(set))
    }

    fn class(&mut self) -> Result<Set, String> {
        let negated = self.cursor.eat("^");
        let mut set = Set::empty();
        while !self.cursor.eat("]") {
            let operator = if self.unicode_sets { self.cursor.eat_any(&["&&", "--"]) } else { None };
            let member = self.class_member()?;
            let member = self.with_cases(member);
            match operator {
                Some("&&") => set.intersect(&member),
                Some(_) => set.difference(&member),
                None => set.union(&member),
            }
        }
        Ok(if negated { charset::negated(set) } else { set })
    }

    fn class_member(&mut self) -> Result<Set, String> {
        if self.unicode_sets && self.cursor.eat("[") {
            return self.nested(Self::class);
        }
        let first = self.item(true)?;
        let rest = self.cursor.rest;
        let no_range = rest.starts_with("-]") || (self.unicode_sets && rest.starts_with("--"));
        if no_range || !self.cursor.eat("-") {
            return Ok(self.set_of(first));
        }
        Ok(match (first, self.item(true)?) {
            (ClassItem::Code(first), ClassItem::Code(last)) => self.range(first, last),
            // In `[\w-.]` the dash is itself.
            (first, last) => {
                let mut set = charset::single('-');
                set.union(&self.set_of(first));
                set.union(&self.set_of(last));
                set
            }
        })
    }

    fn item(&mut self, in_class: bool) -> Result<ClassItem, String> {
        let next = self.cursor.take()?;
        if next != '\\' {
            return Ok(self.code(next));
        }
        let after_backslash = self.cursor;
        let letter = self.cursor.take()?;
        let set = match letter.to_ascii_lowercase() {
            'd' => charset::parse("[0-9]")?,
            'w' => self.word_characters()?,
            's' => charset::parse(SPACE)?,
            'p' if self.unicode => {
                let property = charset::parse(&format!(r"\p{}}}", self.cursor.until('}')?))?;
                if self.unicode_sets { self.with_cases(property) } else { property }
            }
            'q' if self.unicode_sets => return Err(r"\q{...} is not supported; use | instead".into()),
            '0'..='7' => {
                self.cursor = after_backslash;
                let most = if letter <= '3' { 3 } else { 2 };
                return Ok(ClassItem::Code(self.cursor.number(8, 1, most).unwrap_or_default()));
            }
            _ if letter == 'c' => {
                let controls =
                    |c: &char| c.is_ascii_alphabetic() || (in_class && matches!(c, '0'..='9' | '_'));
                let control = self.cursor.peek().filter(controls).and_then(|_| self.cursor.take().ok());
                if control.is_none() {
                    self.cursor = after_backslash;
                }
                return Ok(ClassItem::Code(control.map_or('\\'.into(), |c| u32::from(c) % 32)));
            }
            _ => return Ok(self.character_escape(letter).map_or_else(|| self.code(letter), ClassItem::Code)),
        };
        Ok(ClassItem::Set(if letter.is_ascii_uppercase() { charset::negated(set) } else { set }))
    }

    fn character_escape(&mut self, letter: char) -> Option<u32> {
        match letter {
            'b' => Some(8),
            'x' => self.cursor.number(16, 2, 2),
            'u' if self.unicode && self.cursor.eat("{") => {
                self.cursor.number(16, 1, usize::MAX).filter(|_| self.cursor.eat("}"))
            }
            'u' => {
                let unit = self.cursor.number(16, 4, 4)?;
                let mut ahead = self.cursor;
                if self.unicode
                    && (0xd800..0xdc00).contains(&unit)
                    && ahead.eat(r"\u")
                    && let Some(low @ 0xdc00..0xe000) = ahead.number(16, 4, 4)
                {
                    self.cursor = ahead;
                    return Some(0x1_0000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
                }
                Some(unit)
            }
            _ => control_escape(letter),
        }
    }

    fn code(&self, character: char) -> ClassItem {
        ClassItem::Code(if self.unicode { character.into() } else { u32::from(character as u16) })
    }

    fn set_of(&self, item: ClassItem) -> Set {
        match item {
            ClassItem::Code(code) => self.range(code, code),
            ClassItem::Set(set) => set,
        }
    }

    fn range(&self, first: u32, last: u32) -> Set {
        let mut set = charset::range(first, last);
        if !self.unicode {
            set.union(&charset::range(
                STAND_IN_OFFSET + first.max(0xd800),
                STAND_IN_OFFSET + last.min(0xdfff),
            ));
        }
        set
    }

    fn with_cases(&self, set: Set) -> Set {
        match (self.flags.ignore_case, self.unicode) {
            (false, _) => set,
            (true, true) => charset::with_all_cases(set),
            (true, false) => charset::with_cases_where(set, |a, b| canonical(a) == canonical(b)),
        }
    }
}

/// Canonicalize (ECMA-262 §22.2.2.7.3) without the `u` flag.
pub fn canonical(character: char) -> char {
    let mut upper = character.to_uppercase();
    match (upper.next(), upper.next()) {
        (Some(upper), None) if character.is_ascii() || !upper.is_ascii() => upper,
        _ => character,
    }
}
