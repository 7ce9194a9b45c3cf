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
    /// Its switches, such as `+strict`.
    Pragma(&'a str),
    /// A `{` on a line of its own, which comes after the YAML of the point that it belongs to.
    OpenBrace,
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
    /// A SKIP or TODO after an unknown directive or with no space before its `#`, which TAP 14 makes part of the name.
    pub late_directive: Option<CaseStatus>,
    pub opens_brace: bool,
    /// A dash came before the name.
    pub dashed: bool,
}

impl<'a> Syntax<'a> {
    /// `text` has no indentation.
    #[inline(always)]
    pub fn of(text: &'a str) -> Self {
        let text = text.trim_ascii_end();
        let parsed = match text.as_bytes().first() {
            Some(b'o' | b'n') => Point::parse(text).map(Self::Point),
            Some(b'1') => plan(text).map(Self::Plan),
            Some(b'#') if text == "# Subtest" || text.starts_with("# Subtest:") => Some(Self::Subtest),
            Some(b'#') => Some(Self::Comment(text[1..].strip_prefix(' ').unwrap_or(&text[1..]))),
            Some(b'T') if fits(text, "TAP version #") => Some(Self::Version),
            Some(b'B' | b'b') => after_word(text, "bail out!").map(|reason| Self::BailOut(reason.trim())),
            Some(b'p') => text.strip_prefix("pragma ").filter(|rest| is_switches(rest)).map(Self::Pragma),
            Some(b'{') if text == "{" => Some(Self::OpenBrace),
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

/// TAP 13 allows a list.
fn is_switches(text: &str) -> bool {
    let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    text.split(", ").all(|switch| switch.strip_prefix(['+', '-']).is_some_and(is_key))
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

impl<'a> Point<'a> {
    #[inline(always)]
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
        let (reason, time, late_directive, dashed) = Default::default();
        let mut point = Self { status, number, name, reason, time, late_directive, opens_brace, dashed };
        if memchr::memchr(b'#', name.as_bytes()).is_some() {
            point.read_directives();
        }
        let mut name = point.name.trim_ascii();
        // The brace may also come before the directive.
        if let Some(before) = name.strip_suffix(" {").filter(|_| !opens_brace) {
            (name, point.opens_brace) = (before, true);
        }
        point.dashed = name.starts_with("- ");
        point.name = name.strip_prefix("- ").unwrap_or(if name == "-" { "" } else { name });
        Some(point)
    }

    /// A directive's `#` follows a space or an escaped backslash, so an escaped `\#` is never one.
    #[inline(never)]
    fn read_directives(&mut self) {
        let text = self.name;
        let mut after_unknown = false;
        for at in memchr::memchr_iter(b'#', text.as_bytes()) {
            let before = &text[..at];
            let backslashes = before.bytes().rev().take_while(|&byte| byte == b'\\').count();
            if backslashes % 2 == 1 {
                continue;
            }
            let directive = text[at + 1..].trim_ascii_start();
            let spaced = text[at + 1..].starts_with([' ', '\t']);
            if !before.ends_with([' ', '\t', '\\']) {
                // Not `page.html#skip`.
                let excuse = excuse(directive, spaced).filter(|_| spaced);
                self.late_directive = self.late_directive.or(excuse.map(|(status, _)| status));
                continue;
            }
            let time = directive.strip_prefix("time=");
            let excuse = excuse(directive, spaced);
            if after_unknown {
                self.late_directive = self.late_directive.or(excuse.map(|(status, _)| status));
            } else if let Some((status, reason)) = excuse {
                (self.name, self.status, self.reason) = (&text[..at.min(self.name.len())], status, reason);
                return;
            }
            if time.is_some() && self.time.is_none() {
                (self.name, self.time) = (before, time);
            }
            after_unknown |= spaced && time.is_none();
        }
    }
}

/// SKIP or TODO, with its reason. More may follow the word, as in `Skipped:`, but `#todos` is only a tag.
fn excuse(directive: &str, spaced: bool) -> Option<(CaseStatus, &str)> {
    let todo =
        after_word(directive, "todo").filter(|rest| spaced || !rest.starts_with(char::is_alphanumeric));
    let status = if todo.is_some() { CaseStatus::Todo } else { CaseStatus::Skipped };
    let rest = todo.or_else(|| after_word(directive, "skip"))?;
    Some((status, rest.trim_start_matches(char::is_alphabetic).trim_start_matches([':', ' ', '-'])))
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
    /// The indentation of the latest point, while only comments and blank lines have followed it.
    after_point: Option<usize>,
    open_at: Option<usize>,
}

impl YamlBlock {
    pub fn may_follow(&mut self, point_indent: usize) {
        self.after_point = Some(point_indent);
    }

    /// Whether the line belongs to a block. A line further left ends a block that was never closed.
    #[inline(always)]
    pub fn takes(&mut self, indent: usize, text: &str) -> bool {
        let is = |marker| text.strip_prefix(marker).is_some_and(|rest: &str| rest.trim_ascii().is_empty());
        if let Some(open_at) = self.open_at {
            let inside = indent >= open_at || text.is_empty();
            if !inside || indent == open_at && is("...") {
                self.open_at = None;
            }
            return inside;
        }
        if text.is_empty() || text.starts_with('#') {
            return false;
        }
        self.open_at = self.after_point.take().filter(|&point| indent > point && is("---")).map(|_| indent);
        self.open_at.is_some()
    }
}
