//! Parts, tasks, replays and retries.

use super::{CARGO, JEST, read, stdout, whole};
use crate::formats::runners::ledger::MAX_REMEMBERED;
use crate::formats::testing::{check_all, recorded};
use crate::formats::{Tally, TestRun};

/// Each part with the tests that it executed, if they are counted.
fn listed(run: &TestRun) -> String {
    let parts = run.parts.iter().map(|(name, tally)| match tally {
        Some(tally) => format!("{name}={}", tally.executed()),
        None => name.to_string(),
    });
    let untested = run.tasks_without_tests.iter().map(|task| format!("no tests in {task}"));
    let replayed = run.replayed.iter().map(|name| format!("replayed {name}"));
    let retried = (run.retried > 0).then(|| format!("{} retried", run.retried));
    parts.chain(untested).chain(replayed).chain(retried).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let all = recorded("tests");
    for (id, expected) in cases {
        let case = all.iter().find(|case| case.id == *id).unwrap();
        assert_eq!(listed(&read(None, &whole(case)).unwrap()), *expected, "{id}");
    }
}

#[test]
fn each_runner_names_its_parts() {
    check(&[
        ("bun-test/colour", "shop.test.js=4"),
        ("cargo-test/first-binary-empty", "doc-tests of shop=0, shop src/lib.rs=0, tests/api.rs=4"),
        ("cargo-test/doc-tests-only", "doc-tests in src/lib.rs=1, shop src/lib.rs=0"),
        ("cargo-test/terminal", "doc-tests of shop=0, shop src/lib.rs=3"),
        ("ctest/all-pass", "adds=1, parses=1, trims=1"),
        ("deno-test/two-files", "b_test.js=1, shop_test.js=2"),
        ("deno-test/parallel-pass", "shop_test.js"),
        ("dotnet-test/three-pass", "Shop.Tests.dll (netcoreapp1.0)=3"),
        ("go-test/plain-all-pass", "example.com/shop=1"),
        ("go-test/v-parallel", "example.com/shop=4"),
        ("go-test/json-parallel", "example.com/shop=4"),
        ("googletest/colour", "Pass=1, Skip=0"),
        ("jest/colour", "shop.test.js"),
        ("jest/terminal-files", "b.test.js, c.test.js, shop.test.js"),
        ("maven-surefire/three-pass", "ShopTest=3"),
        ("mocha/colour-npm-test", "shop=4"),
        ("nextest/three-pass", "shop=3"),
        ("node-test/spec-colour-nested", "cart=3"),
        ("playwright/line-pass", "shop.spec.js"),
        ("playwright/three-pass", "shop.spec.js"),
        ("prove/timer", "t/shop.t"),
        ("prove/verbose-files", "t/b.t=1, t/shop.t=2"),
        ("pytest/three-pass", "test_shop.py=3"),
        ("pytest/v-pass", "test_shop.py=3"),
        ("unittest/v-pass", "test_shop=3"),
        ("vitest/three-pass", "shop.test.js=3"),
        ("vitest/verbose-pass", "shop.test.js=3"),
    ]);
}

#[test]
fn counts_that_do_not_add_up_to_the_summary_are_left_out() {
    check(&[("pytest/inner-cargo", "test_shop.py"), ("mocha/inner-mocha", "inner, shop")]);
    check_all("tests", |case| {
        let TestRun { parts, tally, .. } = read(None, &whole(case)).unwrap_or_default();
        let excess = parts.sum().less(tally);
        if excess == Tally::default() { Ok(()) } else { Err(format!("its parts have {excess:?} too many")) }
    });
}

/// The workspace of wrappers.jsonl, with the name that a task runner gives each package's task.
fn workspace(task: impl Fn(&str) -> String) -> String {
    let mut parts = [
        ("2fa", "T › a=2, T › b=1"),
        ("@shop/cart", "T=3, T › test/a.test.js, T › test/b.test.js"),
        ("api", "T › test/a.test.js=2, T › test/b.test.js=1"),
        ("web", "T › test/a.test.js=2, T › test/b.test.js=1"),
    ]
    .map(|(package, parts)| parts.replace('T', &task(package)));
    parts.sort();
    format!("{}, no tests in {}", parts.join(", "), task("docs"))
}

#[test]
fn a_workspace_has_the_same_parts_however_its_task_runner_prints_them() {
    let by_package = workspace(str::to_owned);
    for id in ["npm", "npm-root-script", "bun", "pnpm9-serial", "yarn-vv", "yarn1"] {
        check(&[(&format!("wrappers/{id}"), &by_package)]);
    }
    let by_task = workspace(|package| format!("{package}:test"));
    for id in ["turbo", "turbo-github", "nx", "nx-stream", "nx-github", "lerna", "lerna-stream"] {
        check(&[(&format!("wrappers/{id}"), &by_task)]);
    }
    let replayed =
        by_task + ", replayed 2fa:test, replayed @shop/cart:test, replayed api:test, replayed web:test";
    for id in ["turbo", "turbo-github", "nx", "nx-stream", "nx-github"] {
        check(&[(&format!("wrappers/{id}-cached"), &replayed)]);
    }
    check(&[("wrappers/pnpm", &workspace(|package| format!("packages/{}", package.replace("@shop/", ""))))]);
}

#[test]
fn tox_and_nox_name_their_environments_on_either_stream() {
    let tox =
        "py311 › tests/test_a.py=2, py311 › tests/test_b.py=1, unit=2, no tests in lint, no tests in py36";
    let nox = "tests-3.11 › tests/test_a.py=2, tests-3.11 › tests/test_b.py=1, unit=2, \
               no tests in later, no tests in lint, no tests in tests-3.6";
    check(&[
        ("wrappers/tox", tox),
        ("wrappers/tox-parallel", tox),
        ("wrappers/nox", nox),
        ("wrappers/nox-merged", nox),
    ]);
}

#[test]
fn a_task_whose_runner_found_nothing_is_a_part_with_no_tests() {
    check(&[
        ("vitest/workspaces-first-empty", "a=0, b › b.test.js=3"),
        (
            "wrappers/npm-empty",
            "@shop/cart=3, @shop/cart › test/a.test.js, @shop/cart › test/b.test.js, web=0",
        ),
    ]);
}

#[test]
fn the_scripts_of_one_package_are_no_tasks() {
    let scripts = format!("\n> shop@1.0.0 pretest\n> tsc\n\n> shop@1.0.0 test\n> jest\n\nPASS a.js\n{JEST}");
    assert_eq!(listed(&stdout(&scripts).unwrap()), "a.js");
}

#[test]
fn npm_12_names_its_packages_on_stderr_and_repeats_no_command() {
    let parts = |said: &[&str], runs: usize| {
        let said: String = said.iter().map(|line| format!("npm notice run {line}\n")).collect();
        let printed =
            "TAP version 13\nok 1 - adds\n1..1\n# tests 1\n# suites 0\n# pass 1\n# fail 0\n# cancelled 0\n\
                       # skipped 0\n# todo 0\n# duration_ms 1\n"
                .repeat(runs);
        let streams = [
            (crate::stream::Stream::Stdout, printed.as_bytes()),
            (crate::stream::Stream::Stderr, said.as_bytes()),
        ];
        listed(&read(None, &streams).unwrap())
    };
    let same = ["a@1.0.0 test", "node --test", "b@1.0.0 test", "@shop/c@1.0.0 test"];
    assert_eq!(parts(&same, 3), "@shop/c=1, a=1, b=1");
    let mixed = [
        "a@1.0.0 pretest",
        "tsc",
        "a@1.0.0 test",
        "node --test",
        "b@1.0.0 test",
        "echo",
        "c@1.0.0 pretest",
        "c@1.0.0 test",
    ];
    assert_eq!(parts(&mixed, 2), "a=1, c=1, no tests in b");
    assert_eq!(parts(&mixed, 1), "");
}

#[test]
fn only_a_cached_task_that_may_have_run_tests_is_a_replay() {
    let beside_a_run = |line: &str| listed(&stdout(&format!("{line} 0d486ca70e5678cd\n{CARGO}")).unwrap());
    assert_eq!(beside_a_run("web:build: cache hit, replaying logs"), "no tests in web:build");
    assert_eq!(beside_a_run("web:test: cache hit, suppressing logs"), "replayed web:test");
    assert_eq!(beside_a_run("cache hit, replaying logs"), "replayed turbo");
    let inner: String = JEST.lines().map(|line| format!("web:test: [unit] {line}\n")).collect();
    let nested = stdout(&format!("web:test: cache hit, replaying logs 0d486ca70e5678cd\n{inner}")).unwrap();
    assert_eq!(listed(&nested), "web:test › unit=2, replayed web:test");
    check(&[
        ("go-test/plain-cached", "example.com/shop=1, replayed example.com/shop"),
        ("go-test/v-cached", "example.com/shop=2, replayed example.com/shop"),
        ("go-test/json-twice", "example.com/shop=4, replayed example.com/shop"),
    ]);
}

#[test]
fn passes_that_took_a_retry_are_counted() {
    check(&[
        ("jest/retry", "shop.test.js, 1 retried"),
        ("maven-surefire/flaky", "ShopTest, 1 retried"),
        ("nextest/flaky", "shop=2, 1 retried"),
        ("playwright/flaky", "shop.spec.js, 1 retried"),
        ("pytest/rerun", "1 retried"),
    ]);
}

#[test]
fn past_the_limit_parts_lose_their_names_and_tests_still_count() {
    let packages = |count: usize| {
        let package = |n| format!("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tp{n}\t0.1s\n");
        let run = stdout(&(0..count).map(package).collect::<String>()).unwrap();
        (run.tally.passed as usize, run.parts.iter().count(), run.cut_short)
    };
    assert_eq!(packages(10_000), (10_000, 10_000, None));
    assert_eq!(packages(MAX_REMEMBERED + 1), (MAX_REMEMBERED + 1, 0, None));
}
