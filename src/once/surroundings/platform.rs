//! The operating system, its release and the architecture.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use bstr::ByteSlice;

use crate::once::{CannotSkip, files};

const MAX_RELEASE_BYTES: u64 = 64 << 10;

/// Such as `linux debian 12 x86_64`.
pub fn platform() -> Result<String, CannotSkip> {
    let (file, before_each): (&str, &[&str]) = match OS {
        "windows" => return Ok(format!("{OS} {ARCH}")),
        "macos" => ("/System/Library/CoreServices/SystemVersion.plist", &["<key>ProductVersion</key>"]),
        _ => ("/etc/os-release", &["\nID=", "\nVERSION_ID="]),
    };
    let text =
        files::read(Path::new(file), MAX_RELEASE_BYTES).map_err(CannotSkip::unreadable(Path::new(file)))?;
    let text = format!("\n{}", text.unwrap_or_default().to_str_lossy());
    let release = before_each.iter().filter_map(|before| {
        let value = text.split_once(before)?.1.trim_start().trim_start_matches("<string>");
        value.split(['"', '\'', '<', '\n']).find(|part| !part.is_empty())
    });
    Ok([OS].into_iter().chain(release).chain([ARCH]).collect::<Vec<_>>().join(" "))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_release_as_a_shell_reads_it() {
        let script = format!(". /etc/os-release; echo linux $ID $VERSION_ID {ARCH}");
        let printed = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
        assert_eq!(platform().unwrap(), printed.to_str_lossy().trim());
    }
}
