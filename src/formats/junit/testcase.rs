//! What one `testcase` element means, in the dialects that runners write.

use crate::formats::stand_in::{is_broken_setup, is_test_file};
use crate::formats::trace::location_in;
use crate::formats::xml::{Element, unescaped};
use crate::formats::{Case, CaseStatus};

#[derive(Default)]
pub struct Testcase {
    pub has_failure: bool,
    /// Failed tries of a test that then passed. Surefire 2 counts them in the suite's `failures`.
    pub flaky_tries: u64,
    pub instant: bool,
    /// pytest leaves a nameless entry for the test in which it was stopped.
    pub interrupted: bool,
    /// Skipped or todo.
    not_run: Option<CaseStatus>,
    /// It stands for a file or a fixture.
    stand_in: bool,
    /// Surefire leaves the name empty when a class fails as a whole.
    stands_for_class: bool,
    /// Kept to be looked at if the entry fails.
    name: Name,
    details: Option<Box<Details>>,
}

/// The start of a name, held without allocating.
struct Name([u8; 96], usize);

impl Default for Name {
    fn default() -> Self {
        Self([0; 96], 0)
    }
}

impl Name {
    fn new(full: &[u8]) -> Self {
        let mut name = Self::default();
        name.1 = full.len().min(name.0.len());
        name.0[..name.1].copy_from_slice(&full[..name.1]);
        name
    }
}

#[derive(Default)]
struct Details {
    name: String,
    class: Option<String>,
    location: Option<String>,
    duration_ms: Option<f64>,
    message: Option<String>,
    /// The text of the failure or skip, and whether it is being read.
    body: Vec<u8>,
    in_body: bool,
}

pub fn milliseconds(seconds: &[u8]) -> Option<f64> {
    let seconds = str::from_utf8(seconds).ok()?.trim().parse::<f64>().ok();
    seconds.map(|seconds| seconds * 1000.0).filter(|time| time.is_finite() && *time >= 0.0)
}

impl Testcase {
    pub fn new(element: &Element, keep_details: bool) -> Self {
        let mut case = Self::default();
        let (mut name, mut class, mut time) = (None, None, None);
        for (attribute, value) in element.attributes() {
            match attribute {
                b"name" => name = Some(value),
                b"classname" => class = Some(value),
                b"time" => time = Some(value),
                b"status" | b"result" => case.read_status(value),
                _ => {}
            }
        }
        case.instant = time == Some(b"0");
        case.interrupted = name.is_none() && class.is_none() && time.is_some();
        let name = name.unwrap_or_default();
        // Node gives every entry the class `test`; vitest repeats the file's name.
        let names_file =
            (class == Some(b"test") || class == Some(name)) && is_test_file(&String::from_utf8_lossy(name));
        case.stand_in = names_file || class.is_some_and(|class| class.ends_with(b"loader._FailedTest"));
        case.stands_for_class = name.is_empty() && class.is_some();
        case.name = Name::new(name);
        case.details = keep_details.then(|| {
            let location = element.get(b"file").map(|file| match element.get(b"line") {
                Some(line) => format!("{}:{}", unescaped(file), unescaped(line)),
                None => unescaped(file),
            });
            let (name, class) = (unescaped(name), class.map(unescaped));
            let duration_ms = time.and_then(milliseconds);
            Box::new(Details { name, class, location, duration_ms, ..Details::default() })
        });
        case
    }

    fn read_status(&mut self, status: &[u8]) {
        let is_any = |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(status));
        if is_any(&["notrun", "disabled", "skipped", "skip", "suppressed", "ignored", "pending"]) {
            self.not_run = Some(CaseStatus::Skipped);
        }
        self.has_failure |= is_any(&["fail", "failed", "failure", "error"]);
    }

    pub fn open_child(&mut self, child: &Element) {
        let message = || child.get(b"message").unwrap_or_default();
        match child.name {
            b"flakyFailure" | b"flakyError" => return self.flaky_tries += 1,
            b"failure" | b"error" | b"rerunFailure" | b"rerunError" => {
                let before_body = [&b"collection failure"[..], b"failed on setup with"];
                self.stand_in |= before_body.iter().any(|start| message().starts_with(start))
                    || self.stands_for_class
                    || is_broken_setup(&unescaped(&self.name.0[..self.name.1]));
                self.has_failure = true;
            }
            b"skipped" => {
                let todo = child.get(b"type") == Some(b"todo") || message() == b"TODO";
                self.not_run = Some(if todo { CaseStatus::Todo } else { CaseStatus::Skipped });
            }
            // PHPUnit's entry for a class without tests.
            b"warning" => return self.stand_in |= self.name.0[..self.name.1] == *b"Warning",
            _ => return,
        }
        if let Some(details) = self.details.as_mut().filter(|d| d.message.is_none() && d.body.is_empty()) {
            details.message = Some(unescaped(message())).filter(|text| !text.is_empty() && text != "true");
            details.in_body = true;
        }
    }

    pub fn close_child(&mut self) {
        if let Some(details) = &mut self.details {
            details.in_body = false;
        }
    }

    pub fn wanted_text(&mut self) -> Option<&mut Vec<u8>> {
        self.details.as_mut().filter(|details| details.in_body).map(|details| &mut details.body)
    }

    pub fn is_test(&self) -> bool {
        !self.stand_in && !self.interrupted
    }

    pub fn status(&self) -> CaseStatus {
        match self.not_run {
            // A todo is allowed to fail.
            Some(CaseStatus::Todo) => CaseStatus::Todo,
            _ if self.has_failure => CaseStatus::Failed,
            not_run => not_run.unwrap_or(CaseStatus::Passed),
        }
    }

    /// None unless details were kept.
    pub fn into_case(self, suites: impl Iterator<Item = String>) -> Option<Case> {
        let status = self.status();
        let Details { name, class, location, duration_ms, message, body, .. } = *self.details?;
        let mut suites: Vec<String> = suites.collect();
        let adds_nothing = |class: &String| {
            class.trim().is_empty() || class == "test" || *class == name || suites.contains(class)
        };
        let class = class.filter(|class| !adds_nothing(class));
        suites.extend(class);
        let body = unescaped(&body);
        let message = message.or_else(|| Some(body.trim().to_owned()).filter(|body| !body.is_empty()));
        let has_line = location.as_ref().is_some_and(|location| location.contains(':'));
        let traced = location_in(&body).filter(|_| !has_line);
        Some(Case { suites, name, status, message, location: traced.or(location), duration_ms })
    }
}
