//! Cuts a Makefile or a justfile into its rules and variables.

use std::path::Path;

use bstr::ByteSlice;

use super::{Script, Task, words};

/// A line that is not indented starts a rule or sets a variable, and the indented lines after it belong to it.
pub(super) fn read(text: &[u8], directory: &Path) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    let mut has_default = false;
    let text = Script::shell(text.into(), directory).text;
    for line in text.lines_with_terminator().filter(|line| !line.starts_with(b"#")) {
        match (line.find_byteset(":="), tasks.last_mut()) {
            (Some(end), _) if !line[0].is_ascii_whitespace() => {
                let is_rule =
                    line[end] == b':' && !line[end..].trim_start_with(|c| c == ':').starts_with(b"=");
                let is_default = is_rule && !has_default && !line.starts_with(b".");
                has_default |= is_default;
                let names = words(line[..end].trim_end_with(|c| "?+!".contains(c))).collect();
                let script = Script { is_rule, ..Script::shell(line[end + 1..].into(), directory) };
                tasks.push(Task { names, script, is_variable: !is_rule, is_default });
            }
            (_, Some(task)) => task.script.text.extend_from_slice(line),
            (_, None) => {}
        }
    }
    tasks
}

/// The names, or globs, of the files that it takes in.
pub fn included(text: &[u8]) -> impl Iterator<Item = String> {
    let lines = text.lines().filter_map(|line| {
        ["include ", "-include ", "import "].iter().find_map(|start| line.strip_prefix(start.as_bytes()))
    });
    lines.flat_map(words)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_makefile_is_cut_into_its_rules_and_variables() {
        let text = "# a: b\nFILES := $(shell ls)\r\n.PHONY: all\nall lint: deps\n\tone: 1\n\n\ttwo\nV?=1\n";
        let shown = |task: Task| {
            format!("{} {} {:?}", task.names.join("+"), task.is_default, task.script.text.as_bstr())
        };
        let tasks: Vec<_> = read(text.as_bytes(), Path::new("")).into_iter().map(shown).collect();
        let expected = [
            r#"FILES false "= $(shell ls)\r\n""#,
            r#".PHONY false " all\n""#,
            r#"all+lint true " deps\n\tone: 1\n\n\ttwo\n""#,
            r#"V false "1\n""#,
        ];
        assert_eq!(tasks, expected);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn no_line_of_a_recipe_is_lost(lines in prop::collection::vec("[a:=. ]{0,6}|\t[a:=]{0,4}", 0..8)) {
            let text = format!("first:\n{}\n\tlast", lines.join("\n"));
            let tasks = read(text.as_bytes(), Path::new(""));
            prop_assert!(tasks[0].is_default && tasks[1..].iter().all(|task| !task.is_default));
            let tabs = |text: &[u8]| text.iter().filter(|byte| **byte == b'\t').count();
            prop_assert_eq!(tasks.iter().map(|task| tabs(&task.script.text)).sum::<usize>(), tabs(text.as_bytes()));
        }
    }
}
