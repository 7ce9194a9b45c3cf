//! What one `testcase` element means, in the dialects that runners write.

use super::part_counts::{PartCounts, UNNAMED};
use crate::formats::stand_in::{is_broken_setup, is_test_file};
use crate::formats::trace::{MAX_NAME_BYTES, location_in};
use crate::formats::xml::{Element, MAX_VALUE_BYTES, unescaped};
use crate::formats::{Case, CaseStatus};

/// The part that the suites around a test give it. A file comes before the test's class, and a suite after.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    File(usize),
    Suite(usize),
}

#[derive(Default)]
pub struct Testcase {
    pub part: usize,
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
    /// Still escaped. Kept to be looked at if a child says that the entry failed.
    name: String,
    details: Option<Box<EntryDetails>>,
}

#[derive(Default)]
struct EntryDetails {
    name: String,
    class: Option<String>,
    location: Option<String>,
    duration_ms: Option<f64>,
    message: Option<String>,
    /// The text of the failure or skip, and whether it is being read.
    body: String,
    in_body: bool,
}

pub fn milliseconds(seconds: &str) -> Option<f64> {
    let seconds = seconds.trim().parse::<f64>().ok();
    seconds.map(|seconds| seconds * 1000.0).filter(|time| time.is_finite() && *time >= 0.0)
}

impl Testcase {
    pub fn new(element: &Element, home: Home, parts: &mut PartCounts, keep: bool) -> Result<Self, String> {
        let [name, class, time, file, line, status, result] =
            element.get(["name", "classname", "time", "file", "line", "status", "result"])?;
        let mut case = Self::default();
        status.into_iter().chain(result).for_each(|status| case.read_status(status));
        case.instant = time == Some("0");
        case.interrupted = name.is_none() && class.is_none() && time.is_some();
        let name = name.unwrap_or_default();
        // Node gives every entry the class `test`; vitest, jest-junit and CTest repeat the name.
        let own_class = class.filter(|&class| class != "test" && class != name);
        let names_file = class.is_some() && own_class.is_none() && is_test_file(name);
        case.stand_in = names_file || class.is_some_and(|class| class.ends_with("loader._FailedTest"));
        case.stands_for_class = name.is_empty() && class.is_some();
        if !element.is_empty {
            case.name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].into();
        }
        let given = |text: &&str| !text.trim_ascii().is_empty();
        case.part = match (file.filter(given), home, own_class.filter(given)) {
            (Some(file), ..) => parts.number_of(file),
            (_, Home::File(part), _) => part,
            (.., Some(class)) => parts.number_of(class),
            // CTest names its one suite after the machine.
            _ if class == Some(name) && status.is_some() => UNNAMED,
            (_, Home::Suite(part), _) => part,
        };
        case.details = keep.then(|| {
            let location = file.map(|file| match line {
                Some(line) => format!("{}:{}", unescaped(file), unescaped(line)),
                None => unescaped(file),
            });
            let (name, class) = (unescaped(name), class.map(unescaped));
            let duration_ms = time.and_then(milliseconds);
            Box::new(EntryDetails { name, class, location, duration_ms, ..EntryDetails::default() })
        });
        Ok(case)
    }

    fn read_status(&mut self, status: &str) {
        let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(status));
        if is_any(&["notrun", "disabled", "skipped", "skip", "suppressed", "ignored", "pending"]) {
            self.not_run = Some(CaseStatus::Skipped);
        }
        self.has_failure |= is_any(&["fail", "failed", "failure", "error"]);
    }

    pub fn open_child(&mut self, child: &Element) -> Result<(), String> {
        match child.name {
            "flakyFailure" | "flakyError" => self.flaky_tries += 1,
            "failure" | "error" | "rerunFailure" | "rerunError" => {
                let [message] = child.get(["message"])?.map(Option::unwrap_or_default);
                let before_body = ["collection failure", "failed on setup with"];
                self.stand_in |= before_body.iter().any(|start| message.starts_with(start))
                    || self.stands_for_class
                    || is_broken_setup(&unescaped(&self.name));
                self.has_failure = true;
                self.open_body(message);
            }
            "skipped" => {
                let [message, kind] = child.get(["message", "type"])?.map(Option::unwrap_or_default);
                let todo = kind == "todo" || message == "TODO";
                self.not_run = Some(if todo { CaseStatus::Todo } else { CaseStatus::Skipped });
                self.open_body(message);
            }
            // PHPUnit's entry for a class without tests.
            "warning" => self.stand_in |= self.name == "Warning",
            _ => {}
        }
        Ok(())
    }

    fn open_body(&mut self, message: &str) {
        if let Some(details) = self.details.as_mut().filter(|d| d.message.is_none() && d.body.is_empty()) {
            details.message = Some(unescaped(message)).filter(|text| !text.is_empty() && text != "true");
            details.in_body = true;
        }
    }

    pub fn close_child(&mut self) {
        if let Some(details) = &mut self.details {
            details.in_body = false;
        }
    }

    pub fn add_text(&mut self, text: &str) {
        if let Some(details) = self.details.as_mut().filter(|details| details.in_body) {
            let kept = text.floor_char_boundary(MAX_VALUE_BYTES - details.body.len());
            details.body.push_str(&text[..kept]);
        }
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
        let EntryDetails { name, class, location, duration_ms, message, body, .. } = *self.details?;
        let mut suites: Vec<String> = suites.collect();
        let adds_nothing = |class: &String| {
            class.trim().is_empty() || class == "test" || *class == name || suites.contains(class)
        };
        let class = class.filter(|class| !adds_nothing(class));
        suites.extend(class);
        let message = message.or_else(|| Some(body.trim().to_owned()).filter(|body| !body.is_empty()));
        let has_line = location.as_ref().is_some_and(|location| location.contains(':'));
        let traced = location_in(&body).filter(|_| !has_line);
        Some(Case { suites, name, status, message, location: traced.or(location), duration_ms })
    }
}
