//! How much the processes that work in a directory have written to files.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use super::table;
use crate::process::Writer;

/// Less this process and its descendants, and those that we may not look at.
pub fn other_writers_in(directory: &Path) -> Vec<Writer> {
    let mut ours = HashSet::from([std::process::id().cast_signed()]);
    let mut writers = Vec::new();
    for process in table::read(Instant::now()).iter() {
        if ours.contains(&process.parent) {
            ours.insert(process.pid);
        }
        if !ours.contains(&process.pid) {
            writers.extend(system::writer(process.pid, directory));
        }
    }
    writers
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::path::PathBuf;

    use super::*;

    /// A watcher may have been started further up. See proc_pid_io(5).
    /// The figure leaves out pipes and terminals, and includes the children that have ended.
    pub fn writer(pid: i32, directory: &Path) -> Option<Writer> {
        let read = |name| fs::read_to_string(format!("/proc/{pid}/{name}")).ok();
        let is_watcher = |words: String| words.split('\0').any(|word| word == "-w" || word.contains("watch"));
        let is_near = |cwd: &PathBuf| {
            cwd.starts_with(directory)
                || directory.starts_with(cwd) && read("cmdline").is_some_and(is_watcher)
        };
        fs::read_link(format!("/proc/{pid}/cwd")).ok().filter(is_near)?;
        let bytes = read("io")?.lines().find_map(|line| line.strip_prefix("write_bytes: ")?.parse().ok())?;
        Some(Writer { pid, name: read("comm")?.trim_end().into(), bytes })
    }
}

#[cfg(target_os = "macos")]
mod system {
    use bstr::ByteSlice;
    use nix::libc;

    use super::*;

    pub fn writer(pid: i32, directory: &Path) -> Option<Writer> {
        let size = size_of::<libc::proc_vnodepathinfo>() as i32;
        let mut name = [0u8; 64];
        // SAFETY: the structs are plain data, and each call fills no more than the one that it is given.
        let (paths, usage, length) = unsafe {
            let (mut paths, mut usage): (libc::proc_vnodepathinfo, libc::rusage_info_v4) = std::mem::zeroed();
            let is_filled =
                libc::proc_pidinfo(pid, libc::PROC_PIDVNODEPATHINFO, 0, (&raw mut paths).cast(), size)
                    == size
                    && libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V4, (&raw mut usage).cast()) == 0;
            let length = libc::proc_name(pid, name.as_mut_ptr().cast(), name.len() as u32);
            is_filled.then_some((paths, usage, length.max(0) as usize))?
        };
        let cwd = paths.pvi_cdir.vip_path.as_flattened().iter().map(|letter| *letter as u8);
        let cwd: Vec<u8> = cwd.take_while(|letter| *letter != 0).collect();
        let name = name[..length].to_str_lossy().into_owned();
        cwd.to_path_lossy().starts_with(directory).then_some(Writer {
            pid,
            name,
            bytes: usage.ri_logical_writes,
        })
    }
}
