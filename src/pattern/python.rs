//! Rewrites a pattern of Python's `re` for our engines.

use super::Compiled;
use super::charset::{self, Set};
use super::cursor::{Cursor, MAX_NESTING, control_escape, spell_repetition};
use super::engine::Engine;
use super::exact::Exact;

/// Word characters to our engines' `\b` but not to Python's, such as combining marks, or the reverse.
const DISPUTED: &str = r"[\w~~[\pL\pN_]]";

pub fn compile(source: &str, flags: &str) -> Result<Compiled, String> {
    let has_boundary = source.contains(r"\b") || source.contains(r"\B");
    let exact = has_boundary.then(|| translate(source, flags, true)).transpose()?;
    let (quick, names) = translate(source, flags, false)?;
    let names = names.into_iter().map(|name| (!name.is_empty()).then(|| name.into())).collect();
    let exact = exact.map(|(source, _)| Exact::new(source, Some(lower_case), DISPUTED));
    Ok((Engine::new(&quick, Some(lower_case))?, exact, names))
}

fn translate<'a>(source: &'a str, flags: &str, exact: bool) -> Result<(String, Vec<&'a str>), String> {
    let mut translator =
        Translator { cursor: Cursor { rest: source }, flags: flags.into(), names: Vec::new(), exact };
    let pattern = translator.alternatives(0)?;
    if translator.cursor.rest.is_empty() {
        Ok((pattern, translator.names))
    } else {
        Err("a ) has no (".into())
    }
}

fn lower_case(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

struct Translator<'a> {
    cursor: Cursor<'a>,
    /// The letters of the flags in force.
    flags: String,
    /// Of the groups opened so far; empty for an unnamed one.
    names: Vec<&'a str>,
    exact: bool,
}

impl Translator<'_> {
    fn alternatives(&mut self, depth: usize) -> Result<String, String> {
        if depth > MAX_NESTING {
            return Err(format!("it nests deeper than {MAX_NESTING}"));
        }
        let mut out = String::new();
        while self.skip_comments()? && self.cursor.peek() != Some(')') {
            if self.cursor.eat("|") {
                out.push('|');
                continue;
            }
            if self.cursor.repetition(true).is_some() {
                return Err("there is nothing to repeat".into());
            }
            let term = self.term(depth)?;
            self.skip_comments()?;
            out += &match self.cursor.repetition(true).map(|bounds| spell_repetition(&term, bounds)) {
                None => term,
                Some(repeated) if self.cursor.eat("+") => format!("(?>{repeated})"),
                Some(repeated) => repeated + self.cursor.eat_any(&["?"]).unwrap_or(""),
            };
        }
        Ok(out)
    }

    /// Whether anything is left after them.
    fn skip_comments(&mut self) -> Result<bool, String> {
        loop {
            let verbose = self.flags.contains('x');
            if self.cursor.eat("(?#") {
                self.cursor.until(')')?;
            } else if verbose && self.cursor.eat("#") {
                self.cursor.rest = self.cursor.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else if !verbose || self.cursor.eat_any(&[" ", "\t", "\n", "\r", "\x0b", "\x0c"]).is_none() {
                return Ok(!self.cursor.rest.is_empty());
            }
        }
    }

    fn term(&mut self, depth: usize) -> Result<String, String> {
        let multiline = self.flags.contains('m');
        let simple = ["(", "[", ".", "^", "$", r"\A", r"\Z", r"\z", r"\b", r"\B"];
        Ok(match self.cursor.eat_any(&simple) {
            Some("(") => self.group(depth)?,
            Some("[") => charset::spell(&self.class()?),
            Some(".") => if self.flags.contains('s') { "(?s:.)" } else { "." }.into(),
            Some(anchor @ ("^" | "$")) if multiline => format!("(?m:{anchor})"),
            Some("^" | r"\A") => r"\A".into(),
            Some("$") => r"(?=\n?\z)".into(),
            Some(r"\Z" | r"\z") => r"\z".into(),
            Some(boundary) if self.exact || self.flags.contains('a') => {
                charset::word_boundary(&self.named_set('w')?, boundary == r"\b")
            }
            Some(boundary) => boundary.into(),
            None => match self.numbered_reference() {
                Some(number) => self.reference(number as usize),
                None => charset::spell(&self.item().map(|set| self.with_cases(set))?),
            },
        })
    }

    fn group(&mut self, depth: usize) -> Result<String, String> {
        let outer_flags = self.flags.clone();
        let opener = match self.cursor.eat_any(&["?=", "?!", "?<=", "?<!", "?>", "?P<", "?P=", "?(", "?"]) {
            named @ (None | Some("?P<")) => {
                self.names.push(if named.is_some() { self.cursor.until('>')? } else { "" });
                String::new()
            }
            Some("?P=") => return self.group_number().map(|number| self.reference(number)),
            Some("?(") => format!("?({})", self.group_number()?),
            Some("?") => {
                let mut on = true;
                loop {
                    match self.cursor.take()? {
                        ':' => break "?:".into(),
                        ')' => return Ok(String::new()),
                        '-' => on = false,
                        'u' => self.flags.retain(|flag| flag != 'a'),
                        letter @ ('a' | 'i' | 'm' | 's' | 'x') if on => self.flags.push(letter),
                        letter @ ('i' | 'm' | 's' | 'x') => self.flags.retain(|flag| flag != letter),
                        other => return Err(format!("(?{other} is not known")),
                    }
                }
            }
            Some(look) => look.into(),
        };
        let body = self.alternatives(depth + 1)?;
        self.cursor.until(')')?;
        self.flags = outer_flags;
        Ok(format!("({opener}{body})"))
    }

    fn group_number(&mut self) -> Result<usize, String> {
        let name = self.cursor.until(')')?;
        let named = self.names.iter().position(|known| *known == name).map(|index| index + 1);
        named.or(name.parse().ok()).ok_or_else(|| format!("no group is named {name}"))
    }

    /// `\1` to `\99`. Three octal digits, or a leading zero, make a character instead.
    fn numbered_reference(&mut self) -> Option<u32> {
        let mut ahead = self.cursor;
        let is_reference =
            ahead.eat("\\") && ahead.peek() != Some('0') && { ahead }.number(8, 3, 3).is_none();
        is_reference.then(|| ahead.number(10, 1, 2))?.inspect(|_| self.cursor = ahead)
    }

    fn reference(&self, number: usize) -> String {
        format!(r"(?{}:\k<{number}>)", if self.flags.contains('i') { "i" } else { "" })
    }

    fn class(&mut self) -> Result<Set, String> {
        let negated = self.cursor.eat("^");
        let mut set = Set::empty();
        loop {
            let mut member = self.item()?;
            if !self.cursor.rest.starts_with("-]") && self.cursor.eat("-") {
                let code = |set: &Set| set.literal().and(set.ranges().first()).map(|r| u32::from(r.start()));
                let ends = code(&member).zip(code(&self.item()?)).filter(|(first, last)| first <= last);
                let (first, last) = ends.ok_or("a character range is bad")?;
                member = charset::range(first, last);
            }
            set.union(&member);
            if self.cursor.eat("]") {
                let set = self.with_cases(set);
                return Ok(if negated { charset::negated(set) } else { set });
            }
        }
    }

    fn item(&mut self) -> Result<Set, String> {
        if !self.cursor.eat("\\") {
            return self.cursor.take().map(charset::single);
        }
        if let Some(code) = self.cursor.number(8, 1, 3) {
            return Ok(charset::range(code, code));
        }
        let letter = self.cursor.take()?;
        let code = match letter {
            'd' | 's' | 'w' => return self.named_set(letter),
            'D' | 'S' | 'W' => return self.named_set(letter.to_ascii_lowercase()).map(charset::negated),
            'a' => Some(7),
            'b' => Some(8),
            'x' => self.cursor.number(16, 2, 2),
            'u' => self.cursor.number(16, 4, 4),
            'U' => self.cursor.number(16, 8, 8),
            _ if letter.is_ascii_alphanumeric() => control_escape(letter),
            _ => Some(letter.into()),
        };
        code.map(|code| charset::range(code, code)).ok_or_else(|| format!("\\{letter} is not supported here"))
    }

    fn named_set(&self, letter: char) -> Result<Set, String> {
        charset::parse(match (letter, self.flags.contains('a')) {
            ('d', true) => "[0-9]",
            ('s', true) => r"[\t-\r ]",
            (_, true) => "[0-9A-Za-z_]",
            ('d', false) => r"\d",
            ('s', false) => r"[\s\x1c-\x1f]",
            (_, false) => r"[\pL\pN_]",
        })
    }

    fn with_cases(&self, set: Set) -> Set {
        match (self.flags.contains('i'), self.flags.contains('a')) {
            (false, _) => set,
            (true, true) => charset::with_cases_where(set, |a, b| a.is_ascii() && b.is_ascii()),
            (true, false) => {
                // To `re`, the dotted and dotless Turkish letters are cases of i too.
                let mut set = charset::with_all_cases(set);
                let letters = ['i', 'I', '\u{130}', '\u{131}'];
                if letters.iter().any(|letter| charset::contains(&set, *letter)) {
                    letters.into_iter().for_each(|letter| set.union(&charset::single(letter)));
                }
                set
            }
        }
    }
}
