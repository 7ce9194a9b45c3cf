//! What a check is called.

use std::ffi::OsStr;
use std::path::Path;

pub const MAX_NAME_LENGTH: usize = 63;

/// Package runners put these where a script's name would be.
const NOT_SCRIPTS: [&str; 2] = ["npx", "bunx"];
const WINDOWS_SUFFIXES: [&str; 3] = [".exe", ".cmd", ".bat"];

pub fn validate(name: &str) -> Result<(), String> {
    let is_valid = name.len() <= MAX_NAME_LENGTH
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.chars().all(is_name_char);
    if is_valid {
        return Ok(());
    }
    Err(format!(
        "{name:?} cannot name a check: start with a lowercase letter, then use lowercase letters, digits, \
         _ and -, {MAX_NAME_LENGTH} characters at most (such as {:?})",
        make_from(name)
    ))
}

pub fn default_for(script: Option<&str>, program: &OsStr) -> String {
    if let Some(script) = script.filter(|script| !NOT_SCRIPTS.contains(script)) {
        return make_from(script);
    }
    let file = Path::new(program).file_name().unwrap_or(program).to_string_lossy().to_ascii_lowercase();
    make_from(WINDOWS_SUFFIXES.iter().find_map(|suffix| file.strip_suffix(suffix)).unwrap_or(&file))
}

pub fn make_from(text: &str) -> String {
    let lowercase = text.to_ascii_lowercase();
    let from_first_letter = lowercase.trim_start_matches(|c: char| !c.is_ascii_lowercase());
    let words: Vec<&str> =
        from_first_letter.split(|c| !is_name_char(c)).filter(|word| !word.is_empty()).collect();
    let mut name = if words.is_empty() { "check".to_owned() } else { words.join("-") };
    name.truncate(MAX_NAME_LENGTH);
    name
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '-'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_script_names_the_check_before_the_program_does() {
        let name = |script, program: &str| default_for(script, program.as_ref());
        assert_eq!(name(Some("test:unit"), "vitest"), "test-unit");
        assert_eq!(name(Some("npx"), "node_modules/.bin/vitest"), "vitest");
        assert_eq!(name(None, "ESLint.CMD"), "eslint");
        assert_eq!(name(None, "./01 run.sh"), "run-sh");
        assert_eq!(name(None, "["), "check");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn every_made_name_is_valid_and_stays_as_it_is(text in ".{0,90}") {
            let name = make_from(&text);
            prop_assert_eq!(validate(&name), Ok(()));
            prop_assert_eq!(make_from(&name), name);
        }
    }
}
