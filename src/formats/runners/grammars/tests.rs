//! What holds between the grammars, and the parts that they name.

use super::RUNNERS;
use crate::formats::TestRun;
use crate::formats::runners::Reader;
use crate::formats::testing::{check_all, recorded};
use crate::stream::{Stream, VisibleText};

fn read(pinned: Option<&str>, stdout: &str) -> TestRun {
    let mut reader = Reader::new(pinned).unwrap();
    reader.feed(Stream::Stdout, &VisibleText::of(stdout.as_bytes()));
    reader.finish().unwrap_or_default()
}

fn stdout_of(id: &str) -> &'static str {
    &recorded("tests").into_iter().find(|case| case.id == id).unwrap().stdout
}

#[test]
fn no_runner_finds_a_finished_run_in_the_output_of_another() {
    check_all("tests", |case| {
        // TAP shows no producer, and some runners print another's output.
        let wraps = ["ctest", "cypress", "nextest"].contains(&&*case.runner) || case.id.contains("inner");
        if wraps || case.stdout.contains("1..") || !case.id.starts_with(&case.runner) {
            return Ok(());
        }
        // The last line of ExUnit is also that of bats.
        let is_alike = |name| (name, &*case.runner) == ("bats", "exunit");
        let others =
            RUNNERS.iter().filter(|runner| !case.runner.contains(runner.name) && !is_alike(runner.name));
        let mut runs = others.map(|runner| read(Some(runner.name), &case.stdout));
        let found = runs.find(|run| run.tally.executed() > 0 && run.cut_short.is_none());
        found.map_or(Ok(()), |run| Err(format!("was read by {}", run.runner)))
    });
}

#[test]
fn lines_that_only_resemble_a_runners_add_nothing_to_a_pass() {
    let log = "1/3 fetching OK\n2/3 linking    FAIL\nOk: 3\nSkipped: 1\n\nsrc/cart.js\nretrying  (2 / 3)\n\
        Finished in 0.1 seconds\n2 files, 1 failure\nSuites: all\n# time=3ms\nTOTAL: 3 SUCCESSFUL\n\
        5 steps (5 passed)\nFailures:\nPassed 3 checks\nFailed 2 test uploads\nNo tests ran\n    - item\n\
        \x20 total:     3\n  Total:     3\nserver started.\nlib.c:3:7: warning: FAIL\n(Running)\nSUMMARY:\n";
    let pass = stdout_of("minitest/all-pass");
    for text in [format!("{log}{pass}"), format!("{pass}{log}")] {
        assert_eq!(read(None, &text), read(None, pass));
    }
}

#[test]
fn a_run_that_is_repeated_counts_twice() {
    let runners = [
        "catch2",
        "cucumber",
        "cypress",
        "doctest",
        "exunit",
        "karma",
        "meson",
        "node-tap",
        "qunit",
        "swift-testing",
        "tap-spec",
        "unity",
        "uvu",
        "xctest",
    ];
    let passes = recorded("tests").into_iter().filter(|case| case.state == "ran-and-passed");
    for case in passes.filter(|case| runners.contains(&&*case.runner)) {
        // With no banner, a second summary is taken to correct the first.
        if !case.id.contains("fake") && case.id != "doctest/no-intro" {
            let [once, twice] =
                [1, 2].map(|times| read(None, &format!("\n> test\n\n{}", case.stdout).repeat(times)));
            assert_eq!((twice.tally.passed, twice.cut_short), (2 * once.tally.passed, None), "{}", case.id);
        }
    }
}

#[test]
fn parts_are_as_fine_as_the_output_shows() {
    let cases = [
        ("node-tap/two-suites", "test/cart.js 2, test/shop.js 3"),
        ("node-tap/in-ci", "test/cart.js 2, test/shop.js 3"),
        ("node-tap/piped-is-tap", "test/cart.js 2, test/shop.js 3"),
        ("node-tap/v16-terminal-pass", "test/cart.js 2, test/shop.js 3"),
        ("node-tap/terse", ""),
        ("qunit/two-suites", "cart 2, shop 3"),
        ("uvu/two-suites", "cart.js 2, shop.js 3"),
        ("uvu/named-suites", "shop.js 4"),
        ("cucumber/ruby-two-suites", "features/cart.feature, features/shop.feature"),
        ("unity/two-suites", "test/test_cart.c 2, test/test_shop.c 3"),
        ("unity/fixture-verbose", "cart 1, shop 3"),
        ("meson/two-suites", "store:cart 2, store:shop 3"),
        ("meson/old-two-suites", "store:cart 2, store:shop 3"),
        ("exunit/trace-pass", "test/cart_test.exs, test/shop_test.exs"),
        ("xctest/two-suites", "CartTests 2, ShopTests 3"),
        ("xctest/apple", "CartTests 2, ShopTests 3"),
        ("swift-testing/two-suites", "CartTests, ShopTests"),
        ("cypress/two-suites", "cart.cy.js 2, shop.cy.js 3"),
        ("cypress/long-name", "checkout/pays-with-a-stored-card-abroad.cy.js 2"),
        ("doctest/two-suites", ""),
    ];
    for (id, expected) in cases {
        let run = read(None, stdout_of(id));
        let parts = run.parts.iter().map(|(name, tally)| match tally {
            Some(tally) => format!("{name} {}", tally.executed()),
            None => name.to_string(),
        });
        assert_eq!(parts.collect::<Vec<_>>().join(", "), expected, "{id}");
        assert!(run.tasks_without_tests.is_empty(), "{id}");
    }
}

#[test]
fn a_scenario_that_passed_on_its_second_try_is_retried() {
    assert_eq!(read(None, stdout_of("cucumber/js-retry")).retried, 1);
}
