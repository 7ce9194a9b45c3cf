//! The kinds of line in TAP.

use crate::formats::CaseStatus;
use crate::formats::scan::{fits, number};

#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    Version,
    Plan(u64),
    Point(Point<'a>),
    BailOut(&'a str),
    /// `# Subtest: name`
    Subtest,
    Comment(&'a str),
    /// The `}` after subtests in braces.
    CloseBrace,
    Other,
}

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub status: CaseStatus,
    pub number: Option<u64>,
    /// Still escaped.
    pub name: &'a str,
    /// What follows SKIP or TODO.
    pub reason: &'a str,
    /// The value of `# time=`.
    pub time: Option<&'a str>,
    pub opens_brace: bool,
    /// A dash came before the name.
    pub dashed: bool,
}

impl<'a> Syntax<'a> {
    /// `text` has no indentation.
    pub fn of(text: &'a str) -> Self {
        let text = text.trim_ascii_end();
        let parsed = match text.as_bytes().first() {
            Some(b'o' | b'n') => Point::parse(text).map(Self::Point),
            Some(b'1') => plan(text).map(Self::Plan),
            Some(b'#') if text == "# Subtest" || text.starts_with("# Subtest:") => Some(Self::Subtest),
            Some(b'#') => Some(Self::Comment(text[1..].strip_prefix(' ').unwrap_or(&text[1..]))),
            Some(b'T') if fits(text, "TAP version #") => Some(Self::Version),
            Some(b'B' | b'b') => after_word(text, "bail out!").map(|reason| Self::BailOut(reason.trim())),
            Some(b'}') if text == "}" => Some(Self::CloseBrace),
            _ => None,
        };
        parsed.unwrap_or(Self::Other)
    }
}

fn plan(text: &str) -> Option<u64> {
    let (count, rest) = number(text.strip_prefix("1..")?)?;
    (rest.is_empty() || rest.trim_start().starts_with('#')).then_some(count)
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

impl<'a> Point<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (status, rest) = match text.strip_prefix("not ok") {
            Some(rest) => (CaseStatus::Failed, rest),
            None => (CaseStatus::Passed, text.strip_prefix("ok")?),
        };
        let ends_word = |rest: &str| matches!(rest.as_bytes().first(), None | Some(b' ' | b'\t'));
        // `ok  \t` is how `go test` reports a package.
        if !ends_word(rest) || rest.starts_with("  \t") {
            return None;
        }
        let numbered = number(rest.trim_ascii_start()).filter(|(_, rest)| ends_word(rest));
        let rest = numbered.map_or(rest, |(_, rest)| rest);
        let (name, opens_brace) = rest.strip_suffix(" {").map_or((rest, false), |name| (name, true));
        let number = numbered.map(|(number, _)| number);
        let mut point = Self { status, number, name, reason: "", time: None, opens_brace, dashed: false };
        point.read_directives();
        let name = point.name.trim_ascii();
        point.dashed = name.starts_with("- ");
        point.name = name.strip_prefix("- ").unwrap_or(if name == "-" { "" } else { name });
        Some(point)
    }

    /// A directive's `#` follows a space, so an escaped `\#` is never one.
    fn read_directives(&mut self) {
        let text = self.name;
        for at in memchr::memchr_iter(b'#', text.as_bytes()) {
            if !text[..at].ends_with([' ', '\t']) {
                continue;
            }
            let directive = text[at + 1..].trim_ascii_start();
            let todo = after_word(directive, "todo").filter(|rest| !rest.starts_with(char::is_alphanumeric));
            let skip = after_word(directive, "skip").map(|rest| rest.trim_start_matches(char::is_alphabetic));
            let time = directive.strip_prefix("time=");
            if todo.or(skip).or(time).is_some() {
                self.name = &self.name[..at.min(self.name.len())];
            }
            self.time = self.time.or(time);
            if let Some(reason) = todo.or(skip) {
                self.status = if todo.is_some() { CaseStatus::Todo } else { CaseStatus::Skipped };
                self.reason = reason.trim_start_matches([':', ' ', '-']);
                return;
            }
        }
    }
}

/// Node says so only in a comment, in either of its forms.
pub fn is_missed_threshold(comment: &str) -> bool {
    fits(comment, "Error: * coverage does not meet threshold*")
}

pub fn unescape(text: &str) -> String {
    text.split("\\\\").map(|part| part.replace("\\#", "#")).collect::<Vec<_>>().join("\\")
}

/// Follows the YAML block that may come right after a test point. Nothing in it is TAP.
#[derive(Default)]
pub struct YamlBlock {
    /// The indentation of the point on the line before.
    after_point: Option<usize>,
    open_at: Option<usize>,
}

impl YamlBlock {
    pub fn may_follow(&mut self, point_indent: usize) {
        self.after_point = Some(point_indent);
    }

    /// Whether the line belongs to a block. A line further left ends a block that was never closed.
    pub fn takes(&mut self, indent: usize, text: &str) -> bool {
        if self.after_point.take().is_some_and(|point| indent > point) && text.trim_ascii_end() == "---" {
            self.open_at = Some(indent);
            return true;
        }
        let Some(open_at) = self.open_at else { return false };
        let inside = indent >= open_at || text.is_empty();
        if !inside || indent == open_at && text.trim_ascii_end() == "..." {
            self.open_at = None;
        }
        inside
    }
}
