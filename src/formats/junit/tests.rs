use std::io::{Read, repeat};

use proptest::prelude::*;
use quick_xml::escape::escape;

use super::read;
use crate::formats::testing::{Trickle, check_all, recorded};
use crate::formats::xml::MAX_VALUE_BYTES;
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
fn counts_elements_and_believes_only_a_claimed_failure() {
    let cases = [
        ("<testsuite tests='9'><testcase/></testsuite>", [1, 0, 0, 0]),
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
    let (deep, wide) = ("<testsuite>".repeat(300), format!("<testsuite {}/>", "a='' ".repeat(300_000)));
    let cases = [
        ("\u{feff} \n", "empty"),
        ("{\"tests\": 3}", "no XML element"),
        ("<html><testcase/></html>", "its root is <html>"),
        ("<testsuite><testcase></testsuite>", "</testsuite> is out of place"),
        ("<testsuite>< /></testsuite>", "starts no element"),
        (&format!("<testsuite><{}/></testsuite>", "a".repeat(2000)), "starts no element"),
        (&deep, "nest more than"),
        (&wide, "a tag of more than"),
    ];
    for (report, cause) in cases {
        assert!(read(report.as_bytes(), false).is_err_and(|error| error.contains(cause)), "{cause}");
    }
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
    assert_eq!(run.cases[2].suites, ["/home/dev/project/tests", "ShopTest", "ShopTest::test_rows"]);
    assert!(run.duration_ms.is_some_and(|time| (time - 1.967).abs() < 1e-9));
}

#[test]
fn huge_values_are_shortened() {
    let filler = || repeat(b'x').take(4 << 20);
    let start = &b"<testsuite><testcase name='"[..];
    let report = start.chain(filler()).chain(&b"'><failure>"[..]).chain(filler());
    let run = read(report.chain(&b"</failure></testcase></testsuite>"[..]), true).unwrap();
    assert_eq!([run.cases[0].name.len(), run.cases[0].message.as_ref().unwrap().len()], [MAX_VALUE_BYTES; 2]);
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
        prop_assert_eq!(read(Trickle(report.as_bytes(), size), true), read(report.as_bytes(), true));
    }

    #[test]
    fn written_names_are_read_back(names in prop::collection::vec("[a-c<>&'\"=/ é]{0,12}", 0..6)) {
        let cases: String = names.iter().map(|name| format!("<testcase name=\"{}\"/>", escape(name))).collect();
        let run = read(format!("<testsuite>{cases}</testsuite>").as_bytes(), true).unwrap();
        prop_assert_eq!(run.cases.into_iter().map(|case| case.name).collect::<Vec<_>>(), names);
    }
}
