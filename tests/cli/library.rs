//! What only the bindings can ask of a run: custom predicates, a capture limit, and results read back.

use std::sync::Arc;

use didrun_core::api;
use didrun_core::each::{FileOutcome, FileResult, Session};
use didrun_core::error::Error;
use didrun_core::outcome::{Check, Outcome, State};
use didrun_core::process::Control;
use didrun_core::spec::{Evidence, Host, Place, Reply, Spec};

use crate::each::{PASSING, each, with_files};

/// Gives these answers, one for each custom predicate.
struct Answers(&'static [bool]);

impl Host for Answers {
    fn before(&self) -> Reply<'_, u64> {
        Box::pin(async { Ok(0) })
    }

    fn check<'a>(&'a self, _: u64, _: &'a Outcome) -> Reply<'a, Vec<Check>> {
        let answer = |&satisfied: &bool| Check { name: "mine".into(), satisfied, ..Check::default() };
        Box::pin(async move { Ok(self.0.iter().map(answer).collect()) })
    }
}

fn echo(evidence: Vec<Evidence>) -> Spec {
    Spec::new(vec!["echo".into(), "a few words".into()], evidence)
}

fn run(spec: &Spec) -> Result<Outcome, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(didrun_core::run::run(spec, &Control::default())).map(|verdict| verdict.outcome)
}

fn held(outcome: &Outcome) -> Vec<bool> {
    outcome.checks.iter().map(|check| check.satisfied).collect()
}

#[test]
fn each_answer_goes_to_its_own_custom_predicate_and_silence_is_a_no() {
    let answered = |pattern: &str, answers| {
        let matches = Evidence::Matches { pattern: pattern.into(), place: Place::Output };
        let spec = echo(vec![Evidence::Custom {}, matches, Evidence::Custom {}]);
        run(&Spec { host: Some(Arc::new(Answers(answers))), ..spec }).unwrap()
    };
    assert_eq!(answered("words", &[true, true]).state, State::RanAndPassed);
    assert_eq!(held(&answered("absent", &[true, true])), [true, false, true]);
    assert_eq!(held(&answered("words", &[false, true])), [false, true, true]);
    assert_eq!(held(&answered("words", &[true])), [true, true, false]);
}

#[test]
fn a_custom_predicate_cannot_vouch_for_truncated_output() {
    let keeping = |bytes| {
        let host: Arc<dyn Host> = Arc::new(Answers(&[true]));
        run(&Spec { host: Some(host), capture: Some(bytes), ..echo(vec![Evidence::Custom {}]) }).unwrap()
    };
    let (whole, part) = (keeping(100), keeping(4));
    assert_eq!((whole.state, whole.truncated), (State::RanAndPassed, false));
    assert_eq!((part.state, part.truncated), (State::DidNotRun, true));
    assert!(part.checks[0].name == "mine" && part.checks[0].detail.contains("truncated"));
}

#[test]
fn a_predicate_that_makes_no_sense_is_refused() {
    for evidence in [
        Evidence::TookAtLeast { ms: -1.0 },
        Evidence::TookAtLeast { ms: f64::INFINITY },
        Evidence::Exits { codes: Vec::new() },
        Evidence::Wrote { path: "".into() },
    ] {
        let spec = echo(vec![evidence]);
        assert!(matches!(didrun_core::run::validate(&spec), Err(Error::Invalid(_))));
        assert!(matches!(run(&spec), Err(Error::Invalid(_))));
    }
}

#[test]
fn a_session_read_back_has_a_result_only_where_a_command_ran() {
    let json = each(&with_files(&[("a.sh", PASSING)]), &["a.sh", "typo.sh", "--tap", "--json"]).stdout;
    let session: Session = serde_json::from_str(&json).unwrap();
    let mut states: Vec<_> = session
        .files
        .iter()
        .map(|file| (&file.file[..], file.result.as_ref().map(|ran| ran.state)))
        .collect();
    states.sort_by_key(|(file, _)| *file);
    assert_eq!(states, [("a.sh", Some(State::RanAndPassed)), ("typo.sh", None)]);
    assert_eq!(api::exit_code(&json).unwrap(), 2);
}

#[test]
fn an_interrupted_session_exits_by_its_signal() {
    let session = r#"{ "files": [], "outcome": "interrupted", "interrupted": "SIGINT" }"#;
    assert_eq!(api::exit_code(session).unwrap(), 130);
}

#[test]
fn a_file_that_hits_a_limit_is_a_protocol_failure() {
    let result = FileResult::of_error("a.sh".into(), &Error::Limit("too much".into()));
    assert_eq!(
        (&result.file[..], result.outcome, result.message.as_deref()),
        ("a.sh", FileOutcome::ProtocolFailure, Some("too much"))
    );
}
