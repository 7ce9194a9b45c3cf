//! Finds what a manifest takes from outside the repository, as `path = "../lib"` does in Cargo.toml. npm and pip
//! install a link to such a directory, so theirs are found with the installed packages.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::once::CannotSkip;
use crate::once::tree::{FileEntry, on_disk};
use crate::scripts::text_of;
use crate::wildcard::is_listed;

#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "Cargo.toml", "go.mod", "go.work", "tsconfig*.json", "jsconfig.json", "deno.json*", "Gemfile", "settings.gradle*", "pom.xml",
    "*.csproj", "*.fsproj", "pubspec.yaml", "mix.exs", "Package.swift", "build.zig.zon", "CMakeLists.txt",
];

/// A path that starts with `..`, or an absolute one where a dependency's is expected.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let rest = r#"[^\s"'<>,;()*$]+"#;
    Regex::new(&format!(r#"(?-u)[\s"'(>](\.\.[/\\]{rest})|(?:\bpath\s*[=:]|=>)\s*["']?(/{rest})"#))
        .expect("the pattern is valid")
});

/// From the root, or absolute.
pub fn outside_dependencies(root: &Path, files: &[FileEntry]) -> Result<BTreeSet<String>, CannotSkip> {
    let mut found = BTreeSet::new();
    for manifest in files {
        // The paths in cargo's settings start at the directory above.
        let path = manifest.path.strip_suffix(b".cargo/config.toml");
        if path.is_none() && !is_listed(MANIFESTS, manifest.name()) {
            continue;
        }
        let (text, depth) =
            (text_of(&on_disk(root, &manifest.path))?, path.unwrap_or(&manifest.path).find_iter("/").count());
        found.extend(leaving(&text, depth));
        if manifest.name().ends_with(b".json") {
            found.extend(as_typescript_reads(&text, depth));
        }
    }
    Ok(found)
}

/// Its paths may start at `baseUrl`, and may lack their extension.
fn as_typescript_reads(text: &[u8], depth: usize) -> impl Iterator<Item = String> {
    let base = text
        .split_once_str("\"baseUrl\"")
        .and_then(|(_, rest)| rest.split_str("\"").nth(1))
        .unwrap_or_default();
    let step = |depth: usize, name: &[u8]| match name {
        b"" | b"." => depth,
        b".." => depth.saturating_sub(1),
        _ => depth + 1,
    };
    let paths = leaving(text, depth).chain(leaving(text, base.split_str("/").fold(depth, step)));
    paths.flat_map(|path| {
        ["", ".json", ".ts", ".tsx", ".d.ts", ".js"].map(|extension| format!("{path}{extension}"))
    })
}

/// The paths in `text` that climb more than `depth` directories and then name something.
fn leaving(text: &[u8], depth: usize) -> impl Iterator<Item = String> {
    PATH.captures_iter(text).filter_map(move |found| {
        let path = found.extract::<1>().1[0].to_str().ok()?.replace('\\', "/");
        let path = path.trim_end_matches('/');
        let from_root = if path.starts_with('/') { path } else { path.strip_prefix(&"../".repeat(depth))? };
        (!from_root.ends_with("..") && (from_root.starts_with('/') || from_root.starts_with("../")))
            .then(|| from_root.into())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_manifests_way_of_writing_a_path_is_read() {
        let text = r#"a = { path = "../../a" } replace b => /src/b
            "c/*": ["../../c/*"], <ProjectReference Include="..\..\d\d.csproj" /> "../inside" "../.." "x/../../e""#;
        assert_eq!(Vec::from_iter(leaving(text.as_bytes(), 1)), ["../a", "/src/b", "../c", "../d/d.csproj"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_path_leaves_if_it_climbs_above_the_root(ups in 1..5usize, depth in 0..5usize, name in r"\.?[a-z]{1,3}") {
            let text = format!("path = '{}{name}'", "../".repeat(ups));
            let expected = (ups > depth).then(|| format!("{}{name}", "../".repeat(ups - depth)));
            prop_assert_eq!(leaving(text.as_bytes(), depth).next(), expected);
        }
    }
}
