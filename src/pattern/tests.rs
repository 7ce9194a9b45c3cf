use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn with_engine(engine: Engine) -> Arc<Pattern> {
    Arc::new(Pattern { source: "".into(), engine, exact: None, group_names: Vec::new(), sees_utf16: false })
}

fn both_engines(source: &str) -> [Arc<Pattern>; 2] {
    let forced = Engine::backtracking(&format!("(?m)(?:{source})(?!\0)"), None).unwrap();
    [Pattern::compile(&source.into()).unwrap(), with_engine(forced)]
}

fn scan(pattern: &Arc<Pattern>, goal: Goal, mut text: &str, chunk: usize) -> Found {
    let mut scanner = Scanner::new(pattern.clone(), goal);
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(chunk));
        scanner.feed(piece, piece.is_ascii());
        text = rest;
    }
    scanner.finish()
}

fn refusal(source: &str) -> String {
    Pattern::compile(&source.into()).err().expect(source).to_string()
}

#[test]
fn a_count_is_read_as_a_person_reads_it() {
    let cases = [
        (r"(\d+) passed", "12 passed", Some(12.0)),
        (r"(\d+) passed", "1,000 passed", Some(1000.0)),
        (r"(\d+) passed", "1,234,567 passed", Some(1_234_567.0)),
        (r"(\d+) passed", "1\u{202f}000 passed", Some(1000.0)),
        (r"(\d+) passed", "3 failed,0 passed", Some(0.0)),
        (r"(\d+) passed", "7,0 passed", Some(0.0)),
        (r"(\d+) passed", "1234,000 passed", Some(0.0)),
        (r"(\d+) passed", "shard-3 passed", Some(3.0)),
        (r"(\d+) passed", "done.4 passed", Some(4.0)),
        (r"(\d+)%", "0.5%", Some(0.5)),
        (r"(\d+)%", "1,000.25%", Some(1000.25)),
        (r"([\d.]+)%", "12.5%", Some(12.5)),
        (r"([\d,]+) tests", "1,024 tests", Some(1024.0)),
        (r"Ran (\d+)", "Ran 1,024 tests", Some(1024.0)),
        (r"Ran (\d+)", "Ran 0,500", Some(0.0)),
        (r"Ran (\d+)", "Ran 12,3456", Some(12.0)),
        (r"Ran (\d+)", "Ran 5.", Some(5.0)),
        (r"(\d+),\d+", "2,100", Some(2.0)),
        (r"\d+,(\d+)", "2,000", Some(0.0)),
        (r"delta (\S+)", "delta -3", Some(-3.0)),
        (r"delta \S+", "delta -3", Some(-3.0)),
        (r"job-\d+", "job-3", Some(3.0)),
        (r"Ran \d+ tests in 0.1s", "Ran 7 tests in 0.1s", Some(7.0)),
        (r"(\d+) passed|Ran (\d+)", "Ran 9", Some(9.0)),
        (r"(\w+) passed", "all passed", None),
        (r"(\d+)? passed in 3s", "x passed in 3s", None),
    ];
    for (source, text, expected) in cases {
        for pattern in both_engines(source) {
            let found = scan(&pattern, Goal::EveryCount, text, 1);
            assert_eq!(found.largest.map(|reading| reading.value), expected, "{source} on {text}");
            assert_eq!(found.unreadable.is_some(), expected.is_none());
        }
    }
}

#[test]
fn a_string_pattern_has_the_syntax_that_people_bring() {
    let cases = [
        ("^ok ", "? a\nok b\n", true),
        ("b$", "ab\nc", true),
        (r"\Aok", "? a\nok b\n", false),
        (r"(?<=ran )\d+", "it ran 5", true),
        (r"(?<=ran )\d+", "it had 5", false),
        (r"\d+(?= ok)", "x\n5 ok", true),
        (r"(?<=a\n)b", "a\nb", true),
        (r"ok(?!ay)", "okay", false),
        (r"(\d+)/\1\b", "12/12 ok", true),
        (r"(?P<n>\d+)/(?P=n)\b", "12/13", false),
        (r"(?<n>\d+)/\k<n>\b", "13/13", true),
        ("(?i)PASSED", "passed", true),
        ("(?s)a.b", "a\nb", true),
        ("(?i)\u{17f}\\b", "a S.", true),
        (r"^\w+\b \d$", "größe ٣", true),
        (r"^(?:a+)?b", "b", true),
        (r#"{"passed": \d+}"#, r#"{"passed": 3}"#, true),
        (r"[^[]+\]", "[ok]", true),
        (r"done\Z", "done\n", true),
    ];
    for (source, text, expected) in cases {
        let pattern = Pattern::compile(&source.into()).unwrap();
        assert_eq!(scan(&pattern, Goal::FirstMatch, text, 1).matches > 0, expected, "{source} on {text:?}");
    }
}

#[test]
fn bad_and_empty_patterns_are_refused_with_their_cause() {
    assert!(refusal("(a").ends_with("unclosed group"));
    for source in
        ["[z-a]", "*a", "a{2,1}", r"\p{Nonsense}", r"(a)\2", "(?<=a", r"(\w{999}){999}", &"(".repeat(9999)]
    {
        assert!(refusal(source).starts_with("bad regex"), "{source}");
    }
    for source in ["", ".*", "^", "a|", r"(\d*)", r"\B", r"(?:[^\s\S]a)*", "(?!x)", "^$"] {
        assert!(refusal(source).contains("cannot fail"), "{source}");
    }
    assert!(refusal(&"a".repeat(MAX_SOURCE_BYTES + 1)).contains("at most"));
}

#[test]
fn a_match_of_the_longest_length_is_found_wherever_it_lies() {
    let body = format!("<{}>7", "y\n".repeat(MAX_MATCH_BYTES / 2 - 2));
    let pattern = Pattern::compile(&r"<[y\n]*>(\d)".into()).unwrap();
    for lead in [0, 700_001, MAX_MATCH_BYTES, 2 * MAX_MATCH_BYTES + 5] {
        let text = format!("{}{body}{}", "é".repeat(lead / 2), "z".repeat(2 * MAX_MATCH_BYTES));
        let found = scan(&pattern, Goal::EveryCount, &text, 50_000);
        assert_eq!((found.matches, found.sum), (1, 7.0), "after {lead} bytes");
    }
}

#[test]
fn the_edge_of_a_window_is_never_taken_for_the_edge_of_the_text() {
    let line = format!("a{}b", "x".repeat(5 * MAX_MATCH_BYTES));
    for source in ["^x", r"\Ax", "x$", r"x\z", r"\bx"] {
        let found = scan(&Pattern::compile(&source.into()).unwrap(), Goal::FirstMatch, &line, 60_000);
        assert_eq!((found.matches, found.gave_up), (0, None), "{source}");
    }
    let lines = format!("ok\n{}FAIL\n", "fine\n".repeat(MAX_MATCH_BYTES));
    for (source, text) in [("ax+$", &line), ("(?s)ok(?!.*FAIL)", &lines)] {
        let found = scan(&Pattern::compile(&source.into()).unwrap(), Goal::FirstMatch, text, 60_000);
        assert!(found.unless_given_up(&source).is_err(), "{source}");
    }
}

#[test]
fn what_the_window_cannot_decide_is_given_up() {
    let line = format!("BEGIN 5{}FAIL 0 END\n", "x".repeat(3 * MAX_MATCH_BYTES));
    let lines = line.replace("xxxx", "xxx\n");
    for (source, goal, text) in [
        (r"^BEGIN(?!.*FAIL)", Goal::FirstMatch, &line),
        (r"BEGIN(?=.*FAIL)", Goal::FirstMatch, &line),
        (r"(?<!BEGIN.*)END", Goal::FirstMatch, &line),
        (r"BEGIN.*END", Goal::AnyMatch, &line),
        (r"BEGIN[\s\S]*?END", Goal::AnyMatch, &lines),
        (r"(B)EGIN[^B]*END(?!\1)", Goal::AnyMatch, &lines),
        (r"(?s)BEGIN.* (\d)", Goal::EveryCount, &lines),
    ] {
        let found = scan(&Pattern::compile(&source.into()).unwrap(), goal, text, 60_000);
        assert!(found.gave_up.is_some(), "{source}");
    }
}

#[test]
fn long_output_is_no_reason_to_give_up() {
    let lines = format!("Total:\n 5 passed\n{}done: 7\n", "ok fine\n".repeat(MAX_MATCH_BYTES / 2));
    for (source, goal, matches) in [
        (r"BEGIN[\s\S]*?END", Goal::AnyMatch, 0),
        (r"no\s+tests", Goal::AnyMatch, 0),
        (r"(n)o\s+\1", Goal::AnyMatch, 0),
        (r"(?s)Total.*?(\d+) passed", Goal::EveryCount, 1),
        (r"done(?!\s*FAIL)", Goal::FirstMatch, 1),
        (r"(?<=done:\s+)\d", Goal::EveryCount, 1),
        (r"(?s)Total.*?(?=passed)", Goal::FirstMatch, 1),
    ] {
        let found = scan(&Pattern::compile(&source.into()).unwrap(), goal, &lines, 60_000);
        assert_eq!((found.matches, found.gave_up), (matches, None), "{source}");
    }
}

#[test]
fn a_translation_that_fails_is_never_replaced_by_a_looser_one() {
    let python = |source: String| PatternSource { source, dialect: Dialect::Python, flags: String::new() };
    let pattern = Pattern::compile(&python(format!(r"(?:\bx|{})e\b", r"\by|".repeat(999)))).unwrap();
    let found = scan(&pattern, Goal::AnyMatch, "xe\u{301}", 99);
    assert!(found.matches == 1 || found.gave_up.is_some(), "{found:?}");
}

#[test]
fn no_pattern_panics_a_translator() {
    let pieces =
        r"( ) (? (?P< (?<= > [ ] [^ \ \1 \k< \u \x \c \p{ { } , 1 - -- && a é 😀 * + ? | ^ $ # : i x";
    let source = prop::collection::vec(prop::sample::select(pieces.split(' ').collect::<Vec<_>>()), 0..10);
    let flags = prop::sample::select(vec!["", "i", "u", "iv", "x", "am"]);
    let dialect = prop::sample::select(vec![Dialect::Text, Dialect::JavaScript, Dialect::Python]);
    proptest!(seeded(1500), |(source in source, flags in flags, dialect in dialect)| {
        let source = PatternSource { source: source.concat(), dialect, flags: flags.into() };
        if let Ok(pattern) = Pattern::build(&source).map(Arc::new) {
            let text = "a1 é😀\n-{a}";
            prop_assert_eq!(scan(&pattern, Goal::EveryCount, text, 1), scan(&pattern, Goal::EveryCount, text, 99));
        }
    });
}

proptest! {
    #![proptest_config(seeded(48))]
    #[test]
    fn streaming_finds_what_one_search_of_the_whole_text_finds(
        source in prop::sample::select(vec![
            r"(\d+) ok", r"^(\d+)$", r"(\d)\s+ok", r"\b(\d+)\b", r"é(\d)\z", r"ok\n(\d)", r"(\d)é?",
        ]),
        words in prop::collection::vec(prop::sample::select(vec!["1", "23", " ", "ok", "\n", "é", " ok\n"]), 1..40),
        chunk in prop::sample::select(vec![7usize, 4096, 40_000, usize::MAX]),
    ) {
        let text = words.concat().repeat(100_000 / words.concat().len());
        let expected = regex::Regex::new(&format!("(?m){source}")).unwrap().find_iter(&text).count() as u64;
        let [linear, backtracking] = both_engines(source).map(|p| scan(&p, Goal::EveryCount, &text, chunk));
        prop_assert_eq!(linear.matches, expected);
        if backtracking.gave_up.is_none() {
            prop_assert_eq!(backtracking, linear);
        }
    }
}
