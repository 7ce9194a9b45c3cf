//! Where a test is: the part that holds it, and the place in the text of its failure.

use super::PartName;
use super::scan::{fits, number};

/// The rest of a longer name of a part is dropped.
pub const MAX_NAME_BYTES: usize = 1024;

/// A file, class or suite as a part, spelt alike on every platform. The core, which knows the run's
/// directory, makes an absolute path relative.
pub fn part_named(name: &str) -> PartName {
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim().replace('\\', "/");
    let name = name.strip_prefix("file://").or(name.strip_prefix("./")).unwrap_or(&name);
    PartName { name: name.into(), ..PartName::default() }
}

/// The first `file:line` that is the project's own, from a stack frame or a diagnostic.
pub fn location_in(text: &str) -> Option<String> {
    let foreign = ["node:", "node_modules", "site-packages", "http:", "https:"];
    text.lines().filter(|line| !foreign.iter().any(|part| line.contains(part))).find_map(location_in_line)
}

fn location_in_line(line: &str) -> Option<String> {
    // Perl: `at t/a.t line 4.` bats: `(in test file a.bats, line 5)`.
    if let Some((before, after)) = line.rsplit_once(" line ")
        && let Some((row, "." | ")")) = number(after)
        && let Some((_, file)) = before.rsplit_once(" file ").or_else(|| before.rsplit_once("at "))
    {
        return Some(format!("{}:{row}", file.trim_end_matches(',')));
    }
    line.split([' ', '\t', '(', ')', '\'', '"']).find_map(|word| {
        let word = word.trim_start_matches("file://").trim_end_matches([':', ',']);
        let (stem, rest) = word.rsplit_once('.')?;
        let is_place = rest.starts_with(char::is_alphabetic) && (fits(rest, "*:#") || fits(rest, "*:#:#"));
        (is_place && !stem.is_empty()).then(|| word.to_owned())
    })
}
