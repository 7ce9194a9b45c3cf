//! The lines of pytest that carry numbers.

use super::super::prelude::*;

/// `E` is an error in a fixture, `R` a rerun, and the rest are subtests.
const MARKS: Marks = Marks { failed: "F", skipped: "sx", other: "ERXu,-y" };

pub struct ProgressLine<'a> {
    /// The file that the line names, if it does.
    pub file: Option<&'a str>,
    pub tally: Tally,
    pub errors: u64,
    /// It ends in `[ 50%]` or `[2/4]`.
    pub has_counter: bool,
    pub is_last: bool,
}

impl<'a> ProgressLine<'a> {
    /// Under a banner, marks may follow a file's name, and `-v` prints a word for each test.
    pub fn parse(text: &'a str, under_banner: bool) -> Option<Self> {
        let counter = counter(text);
        let body = counter.map_or(text, |(body, _)| without_padding(body));
        let is_last = counter.is_some_and(|(_, is_last)| is_last);
        let progress =
            |file, tally, errors| Self { file, tally, errors, has_counter: counter.is_some(), is_last };
        if let Some((file, tally)) = under_banner.then(|| verbose_result(body)).flatten() {
            return Some(progress(file, tally, 0));
        }
        let is_file = |file: &str| {
            file.ends_with(".py") || counter.is_some() && file.contains('.') && !file.contains(' ')
        };
        let after_file = || split_last(body, " ").filter(|(file, _)| is_file(file));
        let (file, marks) =
            under_banner.then(after_file).flatten().map_or((None, body), |(file, marks)| (Some(file), marks));
        let Some(mut tally) = MARKS.in_all_of(marks).filter(|_| !marks.starts_with('-')) else {
            // A test's own output, or its log, comes between its name and its result.
            let file = under_banner
                .then(|| file_of_test(body).or(body.strip_suffix(' ').filter(|file| file.ends_with(".py"))))
                .flatten();
            return (under_banner && counter.is_some() || file.is_some())
                .then(|| progress(file, Tally::default(), 0));
        };
        let only_dots = tally.passed == marks.len() as u64;
        let count =
            |mark| if only_dots { 0 } else { memchr::memchr_iter(mark, marks.as_bytes()).count() as u64 };
        tally.passed += count(b'X');
        Some(progress(file, tally, count(b'E')))
    }
}

/// `a.py::adds PASSED`, or from xdist `[gw0] [ 50%] PASSED a.py::adds`.
#[inline]
fn verbose_result(text: &str) -> Option<(Option<&str>, Tally)> {
    let status = |word: &str| match word {
        "PASSED" | "XPASS" => Some(Passed),
        "FAILED" => Some(Failed),
        "SKIPPED" => Some(Skipped),
        "XFAIL" => Some(Todo),
        _ => None,
    };
    if text.ends_with("PASSED") {
        return Some((file_of_test(text), Passed.into()));
    } else if text.starts_with("[gw") {
        let (word, test) = split_first(split_first(text, "%] ")?.1, " ")?;
        return Some((file_of_test(test), status(word)?.into()));
    }
    let before_reason =
        text.strip_suffix(')').and_then(|text| split_first(text, " (")).map_or(text, |(test, _)| test);
    let word = before_reason.rsplit(' ').next()?;
    Some((file_of_test(text), status(word)?.into()))
}

#[inline]
fn file_of_test(text: &str) -> Option<&str> {
    let end = memchr::memchr2(b':', b' ', text.as_bytes())?;
    Some(&text[..end]).filter(|file| text[end..].starts_with("::") && !file.is_empty())
}

fn without_padding(mut text: &str) -> &str {
    while let Some(rest) = text.strip_suffix("        ") {
        text = rest;
    }
    text.trim_ascii_end()
}

/// What comes before the counter, and whether it has reached its end.
fn counter(text: &str) -> Option<(&str, bool)> {
    let inside = text.strip_suffix(']')?;
    let open = inside.bytes().rev().take(20).position(|byte| byte == b'[')?;
    let (body, figure) =
        (&inside[..inside.len() - open - 1], inside[inside.len() - open..].trim_ascii_start());
    let (done, rest) = number(figure)?;
    let all = if rest == "%" { 100 } else { number(rest.strip_prefix('/')?)?.0 };
    Some((body, done == all))
}

pub fn collected(text: &str) -> Option<u64> {
    if let Some([_, items]) = numbers(text, "# worker~ [# item~]") {
        return Some(items);
    }
    let list = text.strip_prefix("collecting ... ").unwrap_or(text).strip_prefix("collected ")?;
    let counts = Counts::parse(list, " / ")?;
    Some(counts.of(&["item~"]).saturating_sub(counts.of(&["deselected"])))
}

#[derive(Default)]
pub struct SummaryLine {
    pub tally: Tally,
    pub errors: u64,
    reruns: u64,
    /// From `--collect-only`.
    only_collected: bool,
}

impl SummaryLine {
    pub fn parse(text: &str) -> Option<Self> {
        if !text.starts_with(|c: char| c.is_ascii_digit() || c == 'n') || !text.ends_with(['s', ')']) {
            return None;
        }
        let (list, time) = split_last(text, " in ")?;
        if !fits(time, "#.#s*") && !fits(time, "#.# seconds") {
            return None;
        }
        let only_collected = list.contains(" collected");
        if only_collected || list == "no tests ran" {
            return Some(Self { tally: Tally::default(), errors: 0, reruns: 0, only_collected });
        }
        Self::of_list(list)
    }

    pub fn of_list(list: &str) -> Option<Self> {
        let counts = Counts::parse(list, ", ")?;
        let tally = Tally {
            passed: counts.of(&["passed", "xpassed"]),
            failed: counts.of(&["failed"]),
            skipped: counts.of(&["skipped", "deselected"]),
            todo: counts.of(&["xfailed"]),
        };
        let errors = counts.of(&["error~", "subtests failed"]);
        (tally.total() + errors + counts.of(&["warning~"]) > 0).then_some(Self {
            tally,
            errors,
            reruns: counts.of(&["rerun"]),
            only_collected: false,
        })
    }

    /// pytest counts the further tries, also of tests that failed in the end.
    pub fn retried(&self) -> u64 {
        if self.tally.failed == 0 { self.reruns } else { 0 }
    }

    /// How many of the collected tests it accounts for. Skipped modules and errors in teardown add to its
    /// numbers, and a plugin may drop tests unannounced, so only a clear mismatch gives another figure.
    pub fn covers(&self, collected: Option<u64>, complete: bool) -> u64 {
        let all = self.tally.total() + self.errors;
        let agrees = |&collected: &u64| {
            self.only_collected || complete || self.tally.passed <= collected && collected <= all
        };
        collected.filter(agrees).unwrap_or(all)
    }
}
