//! Rewrites an ECMAScript pattern (ECMA-262 §22.2 and Annex B) for our engines.
//!
//! The source comes from a RegExp object, so V8 has already found it well formed.

mod atoms;

use super::charset;
use super::cursor::{Cursor, MAX_NESTING, spell_repetition};
use super::engine::{Engine, Fold};
use super::exact::Exact;
use super::{Compiled, utf16};

/// Line ends that `(?m)` does not know, and letters that are word characters only under `/iu`.
const DISPUTED: &str = r"[\x{2028}\x{2029}\x{17f}\x{212a}]";

pub fn compile(source: &str, flags: &str) -> Result<Compiled, String> {
    let names =
        group_names(source, flags.contains('v')).into_iter().map(|name| name.map(String::from)).collect();
    let quick = Translator::run(source, flags, false)?;
    let exact = || Translator::run(source, flags, true).map(|exact| exact.pattern);
    if quick.backtracks {
        let fold = (!flags.contains(['u', 'v'])).then_some(atoms::canonical as Fold);
        return Ok((Engine::new(&exact()?, fold)?, None, names));
    }
    let exact = quick.approximates.then(exact).transpose()?;
    Ok((Engine::new(&quick.pattern, None)?, exact.map(|source| Exact::new(source, None, DISPUTED)), names))
}

#[derive(Default)]
struct Translation {
    pattern: String,
    backtracks: bool,
    /// It is wrong next to a `DISPUTED` character.
    approximates: bool,
}

#[derive(Clone, Copy)]
struct Flags {
    ignore_case: bool,
    multiline: bool,
    dot_all: bool,
}

struct Translator<'a> {
    cursor: Cursor<'a>,
    flags: Flags,
    unicode: bool,
    unicode_sets: bool,
    exact: bool,
    /// The name, if any, of every group in the pattern: a reference may come before its group.
    groups: Vec<Option<&'a str>>,
    opened: usize,
    closed: Vec<usize>,
    depth: usize,
    out: Translation,
}

impl<'a> Translator<'a> {
    fn run(source: &str, flags: &str, exact: bool) -> Result<Translation, String> {
        let unicode = flags.contains(['u', 'v']);
        let source = if unicode { source.into() } else { utf16::split(source) };
        let mut translator = Translator {
            cursor: Cursor { rest: &source },
            flags: Flags {
                ignore_case: flags.contains('i'),
                multiline: flags.contains('m'),
                dot_all: flags.contains('s'),
            },
            unicode,
            unicode_sets: flags.contains('v'),
            exact,
            groups: group_names(&source, flags.contains('v')),
            opened: 0,
            closed: Vec::new(),
            depth: 0,
            out: Translation::default(),
        };
        let body = translator.alternatives()?;
        let pattern = if flags.contains('y') { format!(r"\A(?:{body})") } else { body };
        Ok(Translation { pattern, ..translator.out })
    }

    fn alternatives(&mut self) -> Result<String, String> {
        let mut out = String::new();
        while !matches!(self.cursor.peek(), None | Some(')')) {
            if self.cursor.eat("|") {
                out.push('|');
                continue;
            }
            let term = self.term()?;
            out += &match self.cursor.repetition(false) {
                Some(bounds) => spell_repetition(&term, bounds) + self.cursor.eat_any(&["?"]).unwrap_or(""),
                None => term,
            };
        }
        Ok(out)
    }

    fn term(&mut self) -> Result<String, String> {
        Ok(match self.cursor.eat_any(&["^", "$", r"\b", r"\B", "("]) {
            Some("(") => self.group()?,
            Some("^") => self.anchor(r"\A", "(?m:^)", "(?<!"),
            Some("$") => self.anchor(r"\z", "(?m:$)", "(?!"),
            Some(boundary) if self.exact => {
                charset::word_boundary(&self.word_characters()?, boundary == r"\b")
            }
            Some(boundary) => {
                self.out.approximates |= self.unicode && self.flags.ignore_case;
                format!("(?-u:{boundary})")
            }
            None => match self.reference()? {
                Some(reference) => reference,
                None => charset::spell(&self.atom()?),
            },
        })
    }

    fn anchor(&mut self, of_text: &str, of_line: &str, look: &str) -> String {
        self.out.approximates |= self.flags.multiline;
        match (self.flags.multiline, self.exact) {
            (false, _) => of_text.into(),
            (true, false) => of_line.into(),
            (true, true) => format!(r"{look}[^\n\x{{2028}}\x{{2029}}])"),
        }
    }

    fn group(&mut self) -> Result<String, String> {
        let outer_flags = self.flags;
        let mut number = None;
        let opener = if let Some(look) = self.cursor.eat_any(&["?=", "?!", "?<=", "?<!"]) {
            self.out.backtracks = true;
            look
        } else if self.cursor.rest.starts_with("?<") || !self.cursor.eat("?") {
            if self.cursor.eat("?<") {
                self.cursor.until('>')?;
            }
            self.opened += 1;
            number = Some(self.opened);
            ""
        } else {
            let modifiers = self.cursor.until(':')?;
            let (on, off) = modifiers.split_once('-').unwrap_or((modifiers, ""));
            let Flags { ignore_case, multiline, dot_all } = &mut self.flags;
            for (flag, letter) in [(ignore_case, 'i'), (multiline, 'm'), (dot_all, 's')] {
                *flag = on.contains(letter) || (*flag && !off.contains(letter));
            }
            "?:"
        };
        let body = self.nested(Self::alternatives)?;
        self.cursor.until(')')?;
        self.flags = outer_flags;
        self.closed.extend(number);
        Ok(format!("({opener}{body})"))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("it nests deeper than {MAX_NESTING}"));
        }
        read(self).inspect(|_| self.depth -= 1)
    }

    /// A reference to a group that has not matched is the empty string, where our engine would fail.
    fn reference(&mut self) -> Result<Option<String>, String> {
        let mut ahead = self.cursor;
        let numbers: Vec<usize> = if self.groups.iter().any(Option::is_some) && ahead.eat(r"\k<") {
            let name = Some(ahead.until('>')?);
            (1..=self.groups.len()).filter(|number| self.groups[number - 1] == name).collect()
        } else if ahead.eat("\\")
            && ahead.peek() != Some('0')
            && let Some(number) = ahead.number(10, 1, usize::MAX).filter(|n| *n as usize <= self.groups.len())
        {
            vec![number as usize]
        } else {
            return Ok(None);
        };
        self.cursor = ahead;
        self.out.backtracks = true;
        let case = if self.flags.ignore_case { "i" } else { "" };
        let possible = numbers.iter().filter(|number| self.closed.contains(number));
        let references: String = possible.map(|n| format!(r"(?({n})(?{case}:\k<{n}>)|)")).collect();
        Ok(Some(format!("(?:{references})")))
    }
}

fn group_names(source: &str, classes_nest: bool) -> Vec<Option<&str>> {
    let mut cursor = Cursor { rest: source };
    let (mut names, mut class_depth) = (Vec::new(), 0usize);
    while let Ok(next) = cursor.take() {
        match next {
            '\\' => drop(cursor.take()),
            '[' if classes_nest || class_depth == 0 => class_depth += 1,
            ']' => class_depth = class_depth.saturating_sub(1),
            '(' if class_depth > 0 || cursor.eat_any(&["?<=", "?<!"]).is_some() => {}
            '(' if cursor.eat("?<") => names.push(cursor.until('>').ok()),
            '(' if !cursor.eat("?") => names.push(None),
            _ => {}
        }
    }
    names
}
