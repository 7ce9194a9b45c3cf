//! Separates a command's own output from the TAP around it.

use super::syntax::{Syntax, YamlBlock, unescape};
use crate::formats::CaseStatus;
use crate::formats::scan::{fits, indented};
use crate::stream::VisibleText;

const TOTALS: [&str; 9] =
    ["tests", "suites", "pass", "fail", "cancelled", "skip", "skipped", "todo", "duration_ms"];

/// The visible lines of `output` that are not TAP. Comments count, since Node turns `console.log` into them,
/// but not a runner's totals, nor the comments that explain a failure.
pub fn user_logs(output: &[u8]) -> String {
    let mut logs = String::new();
    let (mut yaml, mut in_yaml) = (YamlBlock::default(), false);
    let (mut explains_failure, mut open_braces) = (false, 0_usize);
    for line in VisibleText::lines(output) {
        let (indent, text) = indented(&line);
        let after_yaml = std::mem::replace(&mut in_yaml, yaml.takes(indent, text));
        if in_yaml {
            explains_failure = false;
            continue;
        }
        let log = match Syntax::of(text) {
            Syntax::Point(point) => {
                yaml.may_follow(indent);
                explains_failure = point.status == CaseStatus::Failed;
                open_braces += usize::from(point.opens_brace);
                continue;
            }
            Syntax::OpenBrace if after_yaml => {
                open_braces += 1;
                continue;
            }
            Syntax::CloseBrace if open_braces > 0 => {
                open_braces -= 1;
                continue;
            }
            Syntax::Comment(comment) if !explains_failure && !is_total(comment) => unescape(comment),
            Syntax::Other | Syntax::OpenBrace | Syntax::CloseBrace => line.clone(),
            _ => continue,
        };
        logs += &log;
        logs.push('\n');
    }
    let logs = logs.trim_matches('\n');
    if logs.is_empty() { String::new() } else { format!("{logs}\n") }
}

fn is_total(comment: &str) -> bool {
    let mut figures = TOTALS.iter().filter_map(|label| comment.strip_prefix(label));
    comment == "ok" || figures.any(|figure| fits(figure, "_#") || fits(figure, "_#.#"))
}
