//! Entries that runners list among the tests, but that stand for a file or a hook.

use super::scan::fits;

pub const SCRIPT_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

const BROKEN_SETUP: [&str; 17] = [
    // mocha
    "*\"before all\" hook*",
    "*\"before each\" hook*",
    "*\"after all\" hook*",
    "*\"after each\" hook*",
    "*Uncaught error outside test suite",
    // ava
    "* exited with a non-zero exit code: #",
    "No tests found in *",
    "Couldn’t find any *",
    // bats
    "setup_file failed",
    "setup_suite",
    "teardown_file failed",
    "bats-gather-tests",
    // jest-junit
    "*Test suite failed to run*",
    // JUnit 4
    "initializationError",
    // go-junit-report and gotestsum
    "[build failed]",
    "[setup failed]",
    "TestMain",
];

/// Node's runner and vitest report a file that held no tests, or did not load, under its path.
pub fn is_test_file(name: &str) -> bool {
    if !name.ends_with(['s', 'x']) {
        return false;
    }
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let absolute = stem.starts_with('/') || stem.get(1..3) == Some(":\\");
    SCRIPT_EXTENSIONS.contains(&extension)
        && (absolute
            || stem.ends_with(".test") && stem.contains('/')
            || !stem.contains(' ')
                && (["test", "spec", "/"].iter().any(|part| stem.contains(part))
                    || !stem.starts_with(char::is_uppercase)))
}

/// Whether a failure under this name means that a file did not load or a hook broke.
pub fn is_broken_setup(name: &str) -> bool {
    BROKEN_SETUP.iter().any(|shape| name == *shape || fits(name, shape))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_a_test_file_and_a_sentence_is_not() {
        for path in
            ["/my shop/a.js", r"C:\my shop\a.js", "my shop/a.test.js", "a.spec.tsx", "lib/a.mjs", "checks.js"]
        {
            assert!(is_test_file(path), "{path}");
        }
        for title in ["loads a.test.js", "serves lib/a.js", "Node.js", "test/a.css"] {
            assert!(!is_test_file(title), "{title}");
        }
    }
}
