//! Fills `{}` and its relatives in, argument by argument, with no shell in between.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::paths::{PathPattern, located};
use crate::spec::{Evidence, Spec};

/// `{{}}` is a literal `{}`. Other braces stand for themselves, since arguments are often code.
const ESCAPED: &str = "{{}}";
const PLACEHOLDERS: [&str; 5] = ["{}", "{.}", "{/}", "{//}", "{/.}"];
/// An option whose name has one of these says where something is written.
const OUTPUT_WORDS: [&str; 9] = ["out", "log", "report", "junit", "xml", "html", "cov", "result", "cache"];

fn value(placeholder: &str, file: &Path) -> OsString {
    let whole = file.as_os_str();
    match placeholder {
        "{.}" => file.with_extension("").into(),
        "{/}" => file.file_name().unwrap_or(whole).into(),
        "{//}" => file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")).into(),
        "{/.}" => file.file_stem().unwrap_or(whole).into(),
        _ => whole.into(),
    }
}

fn replace(template: &OsStr, mut value_of: impl FnMut(&str) -> OsString) -> OsString {
    let mut filled = Vec::new();
    let mut rest = template.as_encoded_bytes();
    while let Some((&byte, after)) = rest.split_first() {
        rest = if let Some(after) = rest.strip_prefix(ESCAPED.as_bytes()) {
            filled.extend(b"{}");
            after
        } else if let Some(placeholder) = PLACEHOLDERS.iter().find(|known| rest.starts_with_str(known)) {
            filled.extend(value_of(placeholder).as_encoded_bytes());
            &rest[placeholder.len()..]
        } else {
            filled.push(byte);
            after
        };
    }
    // SAFETY: whole OS strings were cut and joined, and only next to ASCII.
    unsafe { OsString::from_encoded_bytes_unchecked(filled) }
}

pub fn occur_in(template: &OsStr) -> bool {
    let mut found = false;
    replace(template, |_| {
        found = true;
        OsString::new()
    });
    found
}

fn is_option(argument: &OsStr) -> bool {
    argument.as_encoded_bytes().starts_with(b"-")
}

/// Whether the command names the file, and not only where that file's report or log goes, as
/// `--junitxml=out/{/.}.xml` does. Left at that, the runner would run its whole suite for every file, and
/// each of them would pass.
fn names_the_file(spec: &Spec, file: &Path) -> bool {
    let directory = spec.directory();
    let filled = |template: &OsStr| located(directory, &fill_text(template, file));
    let reports = spec.evidence.iter().filter_map(Evidence::written_path).map(Path::as_os_str);
    let reports: Vec<_> = reports.filter(|report| occur_in(report)).map(filled).collect();
    let is_input = |value: &[u8], option: &[u8]| {
        let value = filled(value.to_path_lossy().as_os_str());
        // It may be the reports' directory, or a file that a glob of theirs matches.
        let leads_to = |report: &PathBuf| {
            report.starts_with(&value) || PathPattern::new(report, directory).covers(&value)
        };
        let option = option.to_ascii_lowercase();
        located(directory, file).starts_with(&value)
            || !(reports.iter().any(leads_to) || OUTPUT_WORDS.iter().any(|word| option.contains_str(word)))
    };
    spec.command.iter().enumerate().any(|(position, argument)| {
        let text = argument.as_encoded_bytes();
        let option = match position.checked_sub(1).map(|before| spec.command[before].as_encoded_bytes()) {
            _ if is_option(argument) => text.split(|byte| b"={".contains(byte)).next().unwrap_or(text),
            // A bare placeholder after a flag, as in `--no-cache {/.}`, is an argument of its own.
            Some(before @ [b'-', ..])
                if !before.contains(&b'=') && !PLACEHOLDERS.iter().any(|it| argument == *it) =>
            {
                before
            }
            _ => b"",
        };
        // As in `--out=FILE`, `--format junit:FILE`, `junit;Path=FILE` and `-oFILE`.
        let text = if matches!(text, [b'-', letter, ..] if *letter != b'-') { &text[2..] } else { text };
        let mut values = text.split(|byte| b"=:,;".contains(byte));
        values.any(|value| occur_in(value.to_path_lossy().as_os_str()) && is_input(value, option))
    })
}

fn fill_text(template: &OsStr, file: &Path) -> PathBuf {
    replace(template, |placeholder| value(placeholder, file)).into()
}

/// The spec of one file's run.
pub fn fill(template: &Spec, file: &Path) -> Spec {
    let mut spec = template.clone();
    if !names_the_file(template, file) {
        spec.command.push("{}".into());
    }
    for (position, argument) in spec.command.iter_mut().enumerate() {
        let filled = replace(argument, |placeholder| value(placeholder, file));
        let becomes_option = is_option(&filled) && !is_option(argument);
        let would_search_path = position == 0 && argument == "{}" && file.is_relative();
        *argument =
            if becomes_option || would_search_path { Path::new(".").join(filled).into() } else { filled };
    }
    for path in spec.evidence.iter_mut().filter_map(|evidence| evidence.written_path_mut()) {
        *path = fill_path(path, file);
    }
    for glob in spec.evidence.iter_mut().flat_map(Evidence::globs_mut) {
        glob.0 = fill_path(glob.0.as_ref(), file).into();
    }
    spec
}

/// The file's name is never read as a glob, so that `[id].js` cannot claim another job's report.
pub fn fill_path(template: &Path, file: &Path) -> PathBuf {
    let literal = |value: OsString| value.to_str().map(globset::escape).map_or(value, OsString::from);
    replace(template.as_os_str(), |placeholder| literal(value(placeholder, file))).into()
}
