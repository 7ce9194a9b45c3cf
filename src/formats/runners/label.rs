//! The labels that task runners put before each line.

use crate::formats::scan::{indented, number};

pub const MAX_LABEL_BYTES: usize = 200;

/// The label without its padding, and the rest of the line.
///
/// | label | from |
/// |---|---|
/// | `web:test: `, `web: ` | turbo; nx and lerna |
/// | `packages/web test: ` | pnpm and bun |
/// | `[web] `, `[web]: ` | concurrently and npm-run-all; Yarn |
/// | `web-1  \| ` | compose and foreman |
/// | `#12 0.532 ` | BuildKit |
#[inline(always)]
pub fn split_label(line: &str) -> Option<(&str, &str)> {
    match *line.as_bytes().first()? {
        b'[' => split_bracketed(line),
        b'#' if line.as_bytes().get(1)?.is_ascii_digit() => split_build_step(line),
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'@' | b'.' | b'/' | b'_' | 0xC2..=0xE1 | 0xE3.. => {
            split_words(line)
        }
        _ => None,
    }
}

/// pnpm, lerna and nx drop empty lines, though not those that hold only a colour.
pub fn may_drop_blank_lines(label: &str) -> bool {
    label
        .strip_suffix(':')
        .is_some_and(|name| !name.ends_with(']') && (name.contains(' ') || !name.contains(':')))
}

/// What a user calls the task.
pub fn task_name(label: &str) -> &str {
    let name = label.strip_suffix(':').unwrap_or(label);
    match name.as_bytes() {
        // The number of a build step changes from one build to the next.
        [b'#', ..] => "",
        [b'[', .., b']'] => name[1..name.len() - 1].trim_ascii(),
        _ => name.strip_suffix(" test").unwrap_or(name),
    }
}

#[inline]
fn split_words(line: &str) -> Option<(&str, &str)> {
    let bytes = line.as_bytes();
    let split = |label_end: usize, end: usize| Some((&line[..label_end], line.get(end + 1..).unwrap_or("")));
    let first_end = word_end(bytes, 0)?;
    if bytes[first_end - 1] == b':' {
        // CTest numbers the lines that it quotes.
        let is_label = !is_log_level(&bytes[..first_end - 1])
            && number(line).is_none_or(|(_, rest)| !rest.starts_with(':'));
        return split(first_end, first_end).filter(|_| is_label);
    }
    if matches!(bytes.get(first_end + 1)?, b' ' | b'|') {
        let bar = first_end + indented(&line[first_end..]).0;
        return split(first_end, bar + 1).filter(|_| matches!(bytes[bar..], [b'|'] | [b'|', b' ', ..]));
    }
    let second_end = word_end(bytes, first_end + 1)?;
    split(second_end, second_end).filter(|_| bytes[second_end - 1] == b':')
}

fn split_bracketed(line: &str) -> Option<(&str, &str)> {
    let bytes = line.as_bytes();
    // GoogleTest's own tags.
    bytes.get(1).filter(|second| !matches!(second, b' ' | b'=' | b'-' | b']'))?;
    let close = bytes.iter().take(MAX_LABEL_BYTES).position(|&byte| byte == b']')?;
    let end = close + 1 + usize::from(bytes.get(close + 1) == Some(&b':'));
    let is_label = matches!(bytes.get(end), None | Some(b' ')) && !is_log_level(&bytes[1..close]);
    is_label.then(|| (&line[..end], line.get(end + 1..).unwrap_or("")))
}

fn split_build_step(line: &str) -> Option<(&str, &str)> {
    let after_step = number(&line[1..])?.1;
    let rest = number(number(after_step.strip_prefix(' ')?)?.1.strip_prefix('.')?)?.1;
    let rest = rest.strip_prefix(' ').or(rest.is_empty().then_some(rest))?;
    Some((&line[..line.len() - after_step.len()], rest))
}

fn is_log_level(word: &[u8]) -> bool {
    matches!(word, b"TRACE" | b"DEBUG" | b"INFO" | b"WARN" | b"WARNING" | b"ERROR")
}

#[inline]
fn word_end(bytes: &[u8], from: usize) -> Option<usize> {
    let within = bytes.get(from..bytes.len().min(MAX_LABEL_BYTES))?;
    // Most words end before a vector search has started.
    let near = within.iter().take(8).position(|&byte| byte == b' ');
    let end = near.or_else(|| memchr::memchr(b' ', within));
    end.map(|end| from + end).or((bytes.len() < MAX_LABEL_BYTES).then_some(bytes.len()))
}
