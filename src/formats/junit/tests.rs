use std::io::{Read, repeat};

use proptest::prelude::*;
use quick_xml::escape::escape;

use super::read;
use crate::formats::testing::{Trickle, check_all, recorded};
use crate::formats::xml::{MAX_NODE_BYTES, MAX_VALUE_BYTES};
use crate::formats::{CaseStatus, Tally};
use crate::testing::seeded;

fn report_of(id: &str) -> &'static str {
    recorded("junit").into_iter().find(|case| case.id == id).unwrap().junit.as_ref().unwrap()
}

#[test]
fn recorded_reports_get_their_verdict_and_counts() {
    for size in [1, 7, usize::MAX] {
        check_all("junit", |case| {
            let report = case.junit.as_deref().unwrap_or_default();
            case.check(read(Trickle(report.as_bytes(), size), size == 1).ok().as_ref())
        });
    }
}

#[test]
fn counts_elements_and_believes_only_claimed_failures_and_skips() {
    let cases = [
        ("<testsuite tests='9'><testcase/></testsuite>", [1, 0, 0, 0]),
        ("<testsuite tests='9' skipped='8'><testcase/></testsuite>", [1, 0, 8, 0]),
        (
            "<testsuites skipped='3'><testsuite disabled='2'><testcase><skipped/></testcase></testsuite></testsuites>",
            [0, 0, 3, 0],
        ),
        ("<testsuite tests='0'><testcase name='a' time='0.1'/></testsuite>", [1, 0, 0, 0]),
        (
            "<testsuites failures='2'><testsuite errors = '1'><testcase/></testsuite></testsuites>",
            [1, 0, 0, 1],
        ),
        ("<testsuite><testcase/><error>no database</error></testsuite>", [1, 0, 0, 1]),
        (
            "<testsuite><testcase><flakyFailure/></testcase><testcase><rerunError/></testcase></testsuite>",
            [1, 1, 0, 0],
        ),
        (
            "<testsuite><testcase status='notrun'/><testcase><skipped/><error/></testcase></testsuite>",
            [0, 1, 1, 0],
        ),
        (
            "<testsuite failures='1'><testcase><skipped type='todo'/><failure/></testcase></testsuite>",
            [0, 0, 0, 0],
        ),
        (
            "<testsuite><!-- > <testcase/> --><![CDATA[]>]]<testcase/>]]]><?a > <testcase/>?></testsuite>",
            [0, 0, 0, 0],
        ),
        ("<j:testsuite><j:testcase name='a > \"b\" status=\"notrun\"\0\x1b'/></j:testsuite>", [1, 0, 0, 0]),
        ("<!DOCTYPE a [<!ENTITY e '> <testcase/>'>]><testsuite>&e;</testsuite>", [0, 0, 0, 0]),
        ("<testsuite><testcase/></testsuite>\n<testsuite><testcase/></testsuite>", [2, 0, 0, 0]),
        ("<testsuite><testcase status='FAILED'/></testsuite>", [0, 1, 0, 0]),
        ("<testsuite><testcase/><testcase name='TestMain'><error/></testcase></testsuite>", [1, 0, 0, 1]),
        ("<testsuite><testcase><flakyError/></testcase><testsuite errors='1'/></testsuite>", [1, 0, 0, 1]),
        (
            "<testsuite><testcase/><testsuite tests='1'><testcase name='' time='0'/></testsuite></testsuite>",
            [2, 0, 0, 0],
        ),
        (
            "<testsuite><testcase name='' time='0'/><testsuite tests='0'><testcase/></testsuite></testsuite>",
            [2, 0, 0, 0],
        ),
        (
            "<testsuites><testcase/></testsuites><testsuites><testcase/><!-- pass 1 --></testsuites>",
            [2, 0, 0, 0],
        ),
    ];
    for (report, expected) in cases {
        let run = read(report.as_bytes(), true).unwrap();
        let Tally { passed, failed, skipped, .. } = run.tally;
        assert_eq!([passed, failed, skipped, run.errors], expected, "{report}");
    }
}

#[test]
fn only_an_instant_pass_can_be_the_todo_that_a_total_leaves_out() {
    let report = "<testsuite tests='2'>\
        <testcase name='a' time='0'/><testcase name='b' time='1'/>\
        <testcase name='c' time='0'><failure/></testcase></testsuite>";
    let run = read(report.as_bytes(), true).unwrap();
    let statuses: Vec<_> = run.cases.iter().map(|case| case.status).collect();
    assert_eq!(statuses, [CaseStatus::Todo, CaseStatus::Passed, CaseStatus::Failed]);
    assert_eq!((&*run.runner, run.tally), ("junit", Tally { passed: 1, failed: 1, skipped: 0, todo: 1 }));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let deep = "<testsuite>".repeat(300);
    let cases = [
        ("\u{feff} \n", "empty"),
        ("{\"tests\": 3}", "no XML element"),
        ("<html><testcase/></html>", "its root is <html>"),
        ("<testsuite><testcase></testsuite>", "</testsuite> is out of place"),
        ("<testsuite>< /></testsuite>", "starts no element"),
        (&format!("<testsuite><{}/></testsuite>", "a".repeat(2000)), "starts no element"),
        (&deep, "nest more than"),
        ("<testsuite failures=1><testcase/></testsuite>", "badly quoted"),
        ("<testsuite failures='1' failures='0'><testcase/></testsuite>", "given twice"),
        ("<testsuite><testcase/></testsuite><testsuite", "truncated"),
    ];
    for (report, cause) in cases {
        assert!(read(report.as_bytes(), false).is_err_and(|error| error.contains(cause)), "{cause}");
    }
}

#[test]
fn an_endless_text_or_tag_is_refused() {
    for start in ["<testsuite><system-out>", "<testsuite><!--"] {
        let error = read(start.as_bytes().chain(repeat(b'x')), false).unwrap_err();
        assert!(error.contains(&format!("more than {} MiB", MAX_NODE_BYTES >> 20)), "{error}");
    }
}

#[test]
fn careless_text_is_still_read() {
    let report = b"<testsuite><testcase name='caf\xe9'><failure>a & b &lt; &#x41;<![CDATA[&amp;]]></failure></testcase></testsuite>";
    let case = read(&report[..], true).unwrap().cases.iter().next().unwrap();
    assert_eq!((&*case.name, case.message.as_deref()), ("caf\u{fffd}", Some("a & b < A&amp;")));
}

#[test]
fn a_part_is_the_file_or_else_the_class_or_else_the_top_suite() {
    let recorded = [
        ("bun-test/junit-mixed", "shop.test.js 3"),
        ("deno-test/junit-pass-ignored", "shop_test.js 2"),
        ("pytest/junit-pass-skip", "test_shop 3"),
        ("nextest/junit-pass-ignored", "shop 2, shop::api 1"),
        ("prove/junit-pass-skip", "shop_t 3"),
        ("ctest/junit-pass-disabled", ""),
    ];
    let written = [
        (
            "<testsuites name='all'><testsuite name='a &amp; b'><testsuite name='inner'>\
             <testcase classname='test' name='c'/></testsuite></testsuite><testcase/></testsuites>",
            "a & b 1",
        ),
        (
            r"<testsuite file='.\test\a.js'><testcase classname='A'/><testcase file='./test/a.js'/></testsuite>",
            "test/a.js 2",
        ),
        // Which of the instant passes is the todo cannot be told, and must not depend on their times.
        (
            "<testsuite tests='1'><testcase classname='a' name='c' time='1'/>\
             <testcase classname='b' name='c' time='0'/></testsuite>",
            "a 0, b 1",
        ),
    ];
    for (report, expected) in recorded.map(|(id, parts)| (report_of(id), parts)).into_iter().chain(written) {
        let parts = read(report.as_bytes(), false).unwrap().parts;
        let parts: Vec<_> =
            parts.iter().map(|(name, tally)| format!("{name} {}", tally.unwrap().executed())).collect();
        assert_eq!(parts.join(", "), expected);
    }
}

#[test]
fn a_pass_after_failed_tries_is_counted_as_retried() {
    let run = read(report_of("maven-surefire/junit-flaky").as_bytes(), false).unwrap();
    assert_eq!((run.retried, run.shows_failure()), (1, false));
}

#[test]
fn a_claim_with_no_cases_is_shown() {
    let claim = |report: &str| read(report.as_bytes(), false).unwrap().cut_short;
    let expected = Some("the report claims 250 tests and lists none".to_owned());
    assert_eq!(claim("<testsuite tests='250' failures='0'/>"), expected);
    assert_eq!(claim("<testsuites><testsuite tests='200'/><testsuite tests='50'/></testsuites>"), expected);
    assert_eq!(claim("<testsuite tests='2' skipped='2'/>"), None);
    assert_eq!(read(&b"<testsuite errors='1,000'><testcase/></testsuite>"[..], false).unwrap().errors, 1);
}

#[test]
fn a_report_is_dated_as_late_as_its_timestamps_allow() {
    let date = |report: String| {
        let date = read(report.as_bytes(), false).unwrap().dated_no_later_than;
        date.map_or(String::new(), |date| humantime::format_rfc3339(date).to_string())
    };
    let cases = [
        ("2024-05-06T10:00:00.999Z", "2024-05-06T10:00:01Z"),
        ("2024-05-06T10:00:00.5-07:00", "2024-05-06T17:00:01Z"),
        ("2024-05-06T10:00:00+05:30", "2024-05-06T04:30:01Z"),
        ("2024-05-06T10:00:00", "2024-05-07T10:00:01Z"),
        ("2024-05-06 10:00:00 PST", "2024-05-07T10:00:01Z"),
        ("1970-01-01T00:00:00Z", ""),
        ("yesterday, at about noon", ""),
    ];
    for (timestamp, latest) in cases {
        assert_eq!(date(format!("<testsuite timestamp='{timestamp}'/>")), latest);
    }
    let gradle = "<testsuite name='A' tests='0' skipped='0' failures='0' errors='0' \
        timestamp='2024-05-06T10:00:00' hostname='host' time='0.1'/>";
    assert_eq!(date(gradle.into()), "2024-05-06T10:00:01Z");
    assert_eq!(
        date(format!("<testsuite timestamp='2025-01-01T00:00:00Z'/>{gradle}")),
        "2025-01-01T00:00:01Z"
    );
}

#[test]
fn no_prefix_of_a_report_is_accepted() {
    let report = report_of("googletest/junit-disabled-and-skipped").trim_end().as_bytes();
    assert!((0..report.len()).all(|end| read(&report[..end], false).is_err()));
}

#[test]
fn utf16_reads_like_utf8() {
    let report = report_of("bats/junit-mixed");
    let wide: Vec<u8> = format!("\u{feff}{report}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&wide[..], true).unwrap(), read(report.as_bytes(), true).unwrap());
}

#[test]
fn a_failure_keeps_its_message_and_place() {
    for (id, location) in
        [("bun-test/junit-mixed", "shop.test.js:4"), ("mocha/junit-mixed", "test/shop.js:4:27")]
    {
        let run = read(report_of(id).as_bytes(), true).unwrap();
        let case = run.cases.iter().find(|case| case.status == CaseStatus::Failed).unwrap();
        assert!(case.message.as_ref().unwrap().starts_with("got 3, want 4"));
        assert_eq!((&*case.name, case.location.as_deref()), ("trims", Some(location)));
    }
    let run = read(report_of("phpunit/junit-nested").as_bytes(), true).unwrap();
    assert_eq!(
        run.cases.iter().nth(2).unwrap().suites,
        ["/home/dev/project/tests", "ShopTest", "ShopTest::test_rows"]
    );
    assert!(run.duration_ms.is_some_and(|time| (time - 1.967).abs() < 1e-9));
}

#[test]
fn huge_values_are_shortened() {
    let filler = || repeat(b'x').take(4 << 20);
    let start = &b"<testsuite><testcase name='"[..];
    let report = start.chain(filler()).chain(&b"'><failure>"[..]).chain(filler());
    let run = read(report.chain(&b"</failure></testcase></testsuite>"[..]), true).unwrap();
    let case = run.cases.iter().next().unwrap();
    assert_eq!([case.name.len(), case.message.unwrap().len()], [MAX_VALUE_BYTES; 2]);
}

proptest! {
    #![proptest_config(seeded(512))]
    #[test]
    fn any_mix_of_markup_reads_the_same_in_any_chunks(
        parts in prop::collection::vec(prop::sample::select(&[
            "<testcase name='é' time='0'>", "</testcase>", "<testcase time='0' name=''/>", "<failure>", "</failure>",
            "<testsuite tests='0'>", "</testsuite>", "<![CDATA[", "]]>", "<!--", "-->", "<", ">", "'", "&", "/",
        ][..]), 0..14),
        size in 1..9usize,
    ) {
        let report = format!("<testsuites tests='0'>{}</testsuites>", parts.concat());
        let whole = read(report.as_bytes(), true);
        prop_assert!(whole.iter().all(|run| run.parts.sum().less(run.tally).total() == 0));
        prop_assert_eq!(read(Trickle(report.as_bytes(), size), true), whole);
    }

    #[test]
    fn written_names_are_read_back(names in prop::collection::vec("[a-c<>&'\"=/ é]{0,12}", 0..6)) {
        let cases: String = names.iter().map(|name| format!("<testcase name=\"{}\"/>", escape(name))).collect();
        let run = read(format!("<testsuite>{cases}</testsuite>").as_bytes(), true).unwrap();
        prop_assert_eq!(run.cases.iter().map(|case| case.name).collect::<Vec<_>>(), names);
    }
}
