//! A check that asks git what is staged or tracked depends on the index. For any other, staging and
//! committing change nothing.

use std::path::Path;

use bstr::ByteSlice;
use bytes::Bytes;

use crate::once::files;

const SIGNS: [&str; 8] =
    ["--cached", "--staged", "ls-files", "git diff", "git status", "lint-staged", "pre-commit", "lefthook"];
/// What is in the index, and how that differs from the last commit.
const QUESTIONS: [&str; 2] = ["git ls-files --stage", "git diff --cached --raw --no-abbrev"];
/// A command line that names more files than this is listing its inputs, and a longer file is no script.
const SCRIPTS_READ: usize = 8;
const MAX_SCRIPT_BYTES: u64 = 256 << 10;

/// The commands whose output counts, given a command line and the repository's files that it names.
pub fn index_questions<'a>(line: &[u8], named: impl Iterator<Item = &'a Bytes>, root: &Path) -> Vec<String> {
    let has_sign = |text: &[u8]| SIGNS.iter().any(|sign| text.contains_str(sign));
    let read = |path: &Bytes| files::read(&root.join(path.to_path_lossy()), MAX_SCRIPT_BYTES).ok().flatten();
    let asks = has_sign(line) || named.take(SCRIPTS_READ).filter_map(read).any(|script| has_sign(&script));
    QUESTIONS.into_iter().filter(|_| asks).map(String::from).collect()
}
