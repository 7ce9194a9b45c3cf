//! Which files are scripts, and what they say.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

use crate::file_status::{Kind, Status};
use crate::paths::Unreadable;
use crate::wildcard::is_listed;

pub const MAX_SCRIPT_BYTES: u64 = 1 << 20;
/// A file with no extension and no execute bit is taken for a script up to this size.
const MAX_UNMARKED_SCRIPT_BYTES: u64 = 8 << 10;

#[rustfmt::skip]
const SCRIPTS: &[&str] = &[
    "*.sh", "*.bash", "*.zsh", "*.fish", "*.bats", "*.bat", "*.cmd", "*.ps1", "*.mk", "*.just", "Makefile*", "makefile",
    "GNUmakefile", "justfile", "Justfile", "Taskfile.y*ml", "tox.ini", "pyproject.toml", "mise.toml", ".mise.toml",
    ".pre-commit-config.yaml", "lefthook.yml", "CMakeLists.txt", "meson.build", "deno.json*", "composer.json", "project.json",
];
const NOT_SCRIPTS: &[&str] = &["Dockerfile", "Containerfile"];
const CODE: &[&str] = &[
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "rb", "go", "rs", "php", "pl", "java", "kt",
    "exs",
];

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Script,
    PackageJson,
    Code,
    Other,
}

impl SourceKind {
    pub fn of(name: &[u8], status: &Status) -> SourceKind {
        let size = status.size;
        let is_script = || match name.contains(&b'.') {
            _ if is_listed(SCRIPTS, name) => true,
            true => false,
            // LICENSE and README are not.
            false if !name.iter().any(u8::is_ascii_lowercase) || is_listed(NOT_SCRIPTS, name) => false,
            false => status.kind == Kind::Executable || size <= MAX_UNMARKED_SCRIPT_BYTES,
        };
        match name.rsplit_once_str(".") {
            Some((_, extension)) if CODE.iter().any(|known| known.as_bytes() == extension) => {
                SourceKind::Code
            }
            _ if size > MAX_SCRIPT_BYTES => SourceKind::Other,
            _ if name == b"package.json" => SourceKind::PackageJson,
            _ if is_script() => SourceKind::Script,
            _ => SourceKind::Other,
        }
    }
}

/// `None` if `text` is no package.json.
pub fn package_scripts(text: &[u8]) -> Option<BTreeMap<String, String>> {
    #[derive(Deserialize)]
    struct PackageJson {
        #[serde(default)]
        scripts: BTreeMap<String, String>,
    }
    serde_json::from_slice(text).ok().map(|PackageJson { scripts }| scripts)
}

/// Nothing for a file that is too large to be a script or a manifest, or that the command could not read either.
pub fn text_of(path: &Path) -> Result<Vec<u8>, Unreadable> {
    let mut text = Vec::new();
    // To read one of these may never end, or may take the command's input.
    let is_systems = ["/proc", "/sys", "/dev/fd", "/dev/stdin"].iter().any(|place| path.starts_with(place));
    if !is_systems
        && Status::of_target(path).is_ok_and(|status| status.is_file() && status.size <= MAX_SCRIPT_BYTES)
        && let Err(cause) = File::open(path).and_then(|file| decoded(file).read_to_end(&mut text))
        && cause.kind() != ErrorKind::PermissionDenied
    {
        return Err(Unreadable { path: path.into(), cause });
    }
    Ok(text)
}

pub fn decoded(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn what_only_looks_like_a_file_is_never_read() {
        assert_eq!(text_of("/proc/self/status".as_ref()).unwrap(), b"");
    }
}
