//! Turns a test point, and the YAML or comments after it, into a [`Case`].

use super::syntax::{Point, unescape};
use crate::formats::scan::indented;
use crate::formats::trace::location_in;
use crate::formats::{Case, CaseStatus};

/// The rest of a point's YAML or comments is dropped.
pub const MAX_DETAIL_BYTES: usize = 64 * 1024;

pub struct PointDetails {
    case: Case,
    yaml: String,
    comments: String,
}

impl PointDetails {
    pub fn new(point: &Point) -> Self {
        let name = match (point.name, point.number) {
            ("", Some(number)) => format!("test {number}"),
            (name, _) => unescape(name),
        };
        let message = Some(unescape(point.reason)).filter(|reason| !reason.is_empty());
        let duration_ms = point.time.and_then(|time| duration(time.split_once("ms")?.0));
        let case =
            Case { suites: Vec::new(), name, status: point.status, message, location: None, duration_ms };
        Self { case, yaml: String::new(), comments: String::new() }
    }

    pub fn add_yaml(&mut self, line: &str) {
        append_line(&mut self.yaml, line);
    }

    pub fn add_comment(&mut self, comment: &str) {
        append_line(&mut self.comments, comment);
    }

    pub fn into_case(self) -> Case {
        let Self { mut case, yaml, comments } = self;
        let field = |key| value_of(&yaml, key);
        case.duration_ms = case.duration_ms.or_else(|| duration(&field("duration_ms")?));
        if case.status == CaseStatus::Failed {
            let compared = || {
                let expected = field("expected").or_else(|| field("wanted"))?;
                Some(format!("expected {expected}, got {}", field("actual").or_else(|| field("found"))?))
            };
            let commented = || Some(comments.trim().to_owned()).filter(|text| !text.is_empty());
            case.message = field("message").or_else(|| field("error")).or_else(compared).or_else(commented);
            let spelled_out = || {
                let file = field("file").or_else(|| field("fileName"))?;
                Some(format!("{file}:{}", field("line").or_else(|| field("lineNumber"))?))
            };
            case.location = field("location")
                .or_else(spelled_out)
                .or_else(|| location_in(&field("at").or_else(|| field("stack"))?))
                .or_else(|| location_in(&comments));
        }
        case
    }
}

pub fn duration(milliseconds: &str) -> Option<f64> {
    milliseconds.parse().ok().filter(|time: &f64| time.is_finite())
}

fn append_line(text: &mut String, line: &str) {
    if text.len() + line.len() < MAX_DETAIL_BYTES {
        text.push_str(line);
        text.push('\n');
    }
}

/// The first scalar under `key`, at any depth. Runners write YAML too loose for a real parser.
fn value_of(yaml: &str, key: &str) -> Option<String> {
    let mut lines = yaml.lines().map(indented);
    let (indent, value) =
        lines.find_map(|(indent, text)| Some((indent, text.strip_prefix(key)?.strip_prefix(':')?.trim())))?;
    let value = match value.as_bytes() {
        [b'|' | b'>'] | [b'|' | b'>', b'-' | b'+'] => {
            let block: Vec<_> =
                lines.take_while(|(inner, text)| *inner > indent || text.is_empty()).collect();
            let margin = block.first()?.0;
            let unindent = |(inner, text): &(usize, &str)| " ".repeat(inner.saturating_sub(margin)) + text;
            block.iter().map(unindent).collect::<Vec<_>>().join("\n").trim().to_owned()
        }
        [b'"', .., b'"'] => serde_json::from_str(value).unwrap_or_else(|_| value[1..value.len() - 1].into()),
        [b'\'', .., b'\''] => value[1..value.len() - 1].replace("''", "'"),
        _ => value.to_owned(),
    };
    Some(value).filter(|value| !value.is_empty())
}
