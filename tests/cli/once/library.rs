//! `once` as the bindings call it: with a directory and variables that are not this process's.

use didrun_core::error::Error;
use didrun_core::once::{Lookup, OnceOptions, OnceOutcome, Repository, once};
use didrun_core::process::{Control, Interrupt};
use didrun_core::spec::{Evidence, Input, Spec};

use super::Repo;

fn spec_in(repo: &Repo) -> Spec {
    let env = [("PATH", std::env::var_os("PATH").unwrap()), ("npm_lifecycle_event", "test:unit".into())];
    Spec {
        cwd: Some(repo.0.path("repo/lib")),
        env: Some(env.map(|(name, value)| (name.into(), value)).into()),
        ..Spec::new(vec!["cat".into()], vec![Evidence::Exits { codes: vec![0] }])
    }
}

/// Spawning proves that the future can move between threads.
fn call(spec: Spec, control: Control) -> Result<OnceOutcome, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let task = runtime.spawn(async move { once(&spec, &OnceOptions::default(), &control, |_| ()).await });
    runtime.block_on(task).unwrap()
}

#[test]
fn the_spec_gives_the_directory_the_variables_and_the_input() {
    let repo = Repo::new();
    let fed = |input: &[u8]| {
        call(Spec { input: Input::Bytes(input.into()), ..spec_in(&repo) }, Control::default()).unwrap()
    };
    let results = [fed(b"a"), fed(b"a"), fed(b"b")];
    assert_eq!(results.each_ref().map(|result| result.skipped), [false, true, false]);
    repo.skips("didrun history").prints("test-unit in lib: 2 passed");

    let through_json: OnceOutcome =
        serde_json::from_value(serde_json::to_value(&results[1]).unwrap()).unwrap();
    assert_eq!(through_json, results[1]);
}

#[test]
fn a_custom_predicate_cannot_be_keyed() {
    let repo = Repo::new();
    let result =
        call(Spec { evidence: vec![Evidence::Custom {}], ..spec_in(&repo) }, Control::default()).unwrap();
    assert!(result.reason.contains("custom predicate") && !result.recorded);
}

#[test]
fn an_interruption_is_not_answered_with_a_skip() {
    let (repo, control) = (Repo::new(), Control::default());
    assert!(call(spec_in(&repo), control.clone()).unwrap().recorded);
    control.interrupt(Interrupt::CANCEL);
    assert!(matches!(call(spec_in(&repo), control), Err(Error::Interrupted)));
}

#[test]
fn every_variable_that_the_caller_gave_counts() {
    let repo = Repo::new();
    let skips_with = |value: &str| {
        let mut spec = Spec { env_given: vec!["TERM".into()], ..spec_in(&repo) };
        spec.env.as_mut().unwrap().push(("TERM".into(), value.into()));
        call(spec, Control::default()).unwrap().skipped
    };
    assert_eq!(["a", "a", "b", "a"].map(skips_with), [false, true, false, true]);
}

#[test]
fn one_repository_looks_up_and_records_many_checks() {
    let (repo, control) = (Repo::new(), Control::default());
    let session = || async {
        let repository = Repository::open(&spec_in(&repo), Vec::new(), &control).await.unwrap();
        let mut skipped = Vec::new();
        for file in ["util.txt", "missing.txt", "../code.txt"] {
            let spec = Spec { command: vec!["cat".into(), file.into()], ..spec_in(&repo) };
            match repository.look_up(&spec, &OnceOptions::default(), Some(file)).await.unwrap() {
                Lookup::Skip(_) => skipped.push(file),
                Lookup::Run(due) => {
                    let verdict = didrun_core::run::run(&spec, &control).await.unwrap();
                    assert!(repository.record(*due, verdict).await.unwrap().recorded);
                }
            }
        }
        skipped
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    assert_eq!([(); 2].map(|()| runtime.block_on(session())), [vec![], vec!["util.txt", "../code.txt"]]);
}
