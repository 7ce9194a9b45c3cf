//! Counts the lines that a coverage report says were hit: LCOV, Cobertura or a Go profile.

use std::io::{BufRead, Read};

use super::lines::Lines;
use super::report_file::{decoded, unreadable};
use super::scan::{fits, number, numbers};
use super::xml::{self, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// `lcov`, `cobertura` or `go`. A Go profile counts statements, not lines.
    pub format: &'static str,
    pub lines_hit: u64,
    pub lines_total: u64,
}

const UNKNOWN: &str = "it is not an LCOV, Cobertura or Go coverage report";

impl Coverage {
    fn empty(format: &'static str) -> Self {
        Self { format, lines_hit: 0, lines_total: 0 }
    }

    fn add(&mut self, lines: u64, hit: bool) {
        self.lines_total = self.lines_total.saturating_add(lines);
        self.lines_hit = self.lines_hit.saturating_add(if hit { lines } else { 0 });
    }
}

/// The error gives the cause in plain words.
pub fn read(input: impl Read) -> Result<Coverage, String> {
    let mut input = decoded(input);
    loop {
        match input.fill_buf().map_err(unreadable)?.first() {
            None => return Err("it is empty".into()),
            Some(byte) if byte.is_ascii_whitespace() => input.consume(1),
            Some(b'<') => return read_cobertura(input),
            Some(_) => return read_profile(input),
        }
    }
}

fn read_cobertura(input: impl BufRead) -> Result<Coverage, String> {
    let mut coverage = Coverage::empty("cobertura");
    // A method repeats lines that its class also lists.
    let mut in_method = false;
    xml::walk(input, false, |node| {
        match node {
            // Clover has the same root, and stamps it `generated`.
            Node::Open(root)
                if root.depth == 0 && (root.name != "coverage" || root.get(["generated"])? != [None]) =>
            {
                return Err(UNKNOWN.into());
            }
            Node::Open(element) if element.name == "method" => in_method = true,
            Node::Close("method") => in_method = false,
            Node::Open(element) if element.name == "line" && !in_method => {
                let [hits] = element.get(["hits"])?;
                coverage.add(1, hits.is_some_and(is_positive));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(coverage)
}

fn is_positive(count: &str) -> bool {
    count.bytes().take_while(u8::is_ascii_digit).any(|digit| digit != b'0')
}

fn read_profile(mut input: impl BufRead) -> Result<Coverage, String> {
    let (mut lines, mut profile) = (Lines::default(), Profile::default());
    loop {
        let bytes = input.fill_buf().map_err(unreadable)?;
        if bytes.is_empty() {
            break;
        }
        lines.feed(&String::from_utf8_lossy(bytes), |line| profile.read(line.trim_ascii()));
        let taken = bytes.len();
        input.consume(taken);
    }
    profile.read(lines.finish().unwrap_or_default().trim_ascii());
    match profile.coverage {
        None => Err(UNKNOWN.into()),
        Some(_) if profile.mid_record => Err("it is truncated".into()),
        Some(coverage) => Ok(coverage),
    }
}

/// The two formats that have one entry a line.
#[derive(Default)]
struct Profile {
    coverage: Option<Coverage>,
    mid_record: bool,
}

impl Profile {
    fn read(&mut self, line: &str) {
        match &mut self.coverage {
            _ if line.is_empty() => {}
            None | Some(Coverage { format: "go", .. })
                if matches!(line, "mode: set" | "mode: count" | "mode: atomic") =>
            {
                self.coverage.get_or_insert(Coverage::empty("go"));
            }
            Some(coverage @ Coverage { format: "go", .. }) => {
                let block = line.rsplit_once(':').map(|(_, block)| block).filter(|b| fits(b, "#.#,#.# # *"));
                self.mid_record = block.is_none();
                if let Some((block, hits)) = block.and_then(|block| block.rsplit_once(' '))
                    && let Some([statements]) = numbers(block, "* #")
                {
                    coverage.add(statements, is_positive(hits));
                }
            }
            _ if line.starts_with("SF:") => {
                self.coverage.get_or_insert(Coverage::empty("lcov"));
                self.mid_record = true;
            }
            _ if line == "end_of_record" => self.mid_record = false,
            Some(coverage) => {
                if let Some((_, rest)) = line.strip_prefix("DA:").and_then(number)
                    && let Some(hits) = rest.strip_prefix(',')
                {
                    coverage.add(1, is_positive(hits));
                }
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::testing::Trickle;
    use crate::testing::seeded;

    const COBERTURA: &str = "<?xml version='1.0'?><!DOCTYPE coverage SYSTEM 'coverage-04.dtd'>\
        <coverage lines-covered='9'><class><methods><method><lines><line hits='1'/></lines></method></methods>\
        <lines><line number='1' hits='1'/><line number='2' hits='0'/></lines></class></coverage>";

    #[test]
    fn counts_lines_and_not_the_totals() {
        let cases = [
            (
                "TN:\r\nSF:a.js\r\nFNDA:3,f\r\nDA:1,10\r\nDA:2,0,ab12\r\nLH:9\r\nend_of_record\r\n",
                "lcov",
                1,
                2,
            ),
            ("\u{feff}SF:a.js\nDA:1,-1\nend_of_record", "lcov", 0, 1),
            ("mode: set\nC:/my shop/a.go:3.14,5.2 2 1\nmode: set\nb.go:7.1,9.2 3 0\n", "go", 2, 5),
            ("mode: atomic\n", "go", 0, 0),
            (COBERTURA, "cobertura", 1, 2),
        ];
        for (report, format, lines_hit, lines_total) in cases {
            assert_eq!(read(report.as_bytes()), Ok(Coverage { format, lines_hit, lines_total }), "{report}");
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let cases = [
            (" \n", "empty"),
            ("SF:a.js\nDA:1,1\n", "truncated"),
            ("mode: set\na.go:3.14,5.2 2 1\na.go:7.1", "truncated"),
            (&COBERTURA[..COBERTURA.len() - 4], "truncated"),
            ("<coverage generated='1'><line count='1'/></coverage>", "not an LCOV"),
            ("<report/>", "not an LCOV"),
            ("DA:1,1\n{}", "not an LCOV"),
        ];
        for (report, cause) in cases {
            assert!(read(report.as_bytes()).is_err_and(|error| error.contains(cause)), "{report}");
        }
    }

    proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn any_mix_of_entries_reads_the_same_in_any_chunks(
            parts in prop::collection::vec(prop::sample::select(&[
                "\n", "SF:é\n", "DA:1,", "1", "0", "end_of_record\n", "mode: set\n", "é.go:1.1,2.2 3 ", "<coverage>",
                "<line hits='1'/>", "</coverage>",
            ][..]), 0..12),
            size in 1..9usize,
        ) {
            let report = parts.concat();
            let whole = read(report.as_bytes());
            prop_assert!(whole.iter().all(|coverage| coverage.lines_hit <= coverage.lines_total));
            prop_assert_eq!(read(Trickle(report.as_bytes(), size)), whole);
        }
    }
}
