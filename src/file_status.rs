//! What the file system says of a file without reading it.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

pub use platform::is_link_cycle;

/// Without a change time that only the kernel sets, an edit can leave the status as it was.
pub const SHOWS_EVERY_EDIT: bool = cfg!(unix);

const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// Kernels stamp files from a clock that ticks every 1 to 16 ms.
const FINE_TICK: Duration = Duration::from_millis(25);
/// FAT counts in two seconds; HFS+ and ext3 in one.
pub const COARSE_TICK: Duration = Duration::from_millis(2025);

/// The numbers are part of the digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    File = 1,
    Executable = 2,
    Symlink = 3,
    /// A FIFO, socket or device, which is never opened.
    Special = 4,
    Directory = 5,
    Absent = 6,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub kind: Kind,
    pub size: u64,
    pub inode: u64,
    pub modified_ns: i64,
    pub changed_ns: i64,
}

impl Status {
    pub const BYTES: usize = 32;
    pub const ABSENT: Status =
        Status { kind: Kind::Absent, size: 0, inode: 0, modified_ns: 0, changed_ns: 0 };

    /// Describes what a symlink leads to.
    pub fn of_target(path: &Path) -> io::Result<Status> {
        platform::convert(&fs::metadata(path)?)
    }

    /// Describes a symlink itself.
    pub fn of(path: &Path) -> io::Result<Status> {
        platform::convert(&fs::symlink_metadata(path)?)
    }

    /// On Unix this looks up one name in an open directory, which is much cheaper than a whole path.
    /// On Windows a directory's own copy of the status can be out of date.
    pub fn of_child(child: &DirEntry) -> io::Result<Status> {
        if cfg!(unix) { platform::convert(&child.metadata()?) } else { Status::of(&child.path()) }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.kind, Kind::File | Kind::Executable)
    }

    /// Until then a second edit could be stamped with the same time as the last one.
    pub fn settles_at(&self) -> SystemTime {
        let tick = if self.changed_ns % NANOS_PER_SECOND == 0 { COARSE_TICK } else { FINE_TICK };
        let latest = self.changed_ns.max(self.modified_ns);
        SystemTime::UNIX_EPOCH + Duration::from_nanos(latest.try_into().unwrap_or(0)) + tick
    }

    /// For a directory. Making or removing a file in it moves both times, and a rename only one.
    pub fn was_moved_since(&self, before: &Status) -> bool {
        self.changed_ns != before.changed_ns && self.modified_ns == before.modified_ns
    }

    pub fn to_bytes(self) -> [u8; Status::BYTES] {
        let fields =
            [self.size, self.inode, self.modified_ns.cast_unsigned(), self.changed_ns.cast_unsigned()];
        fields.map(u64::to_le_bytes).as_flattened().try_into().expect("four fields of eight bytes")
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::MetadataExt;

    use nix::libc;

    use super::*;

    pub fn is_link_cycle(error: &io::Error) -> bool {
        error.raw_os_error() == Some(libc::ELOOP)
    }

    pub fn convert(about: &Metadata) -> io::Result<Status> {
        let nanos = |seconds: i64, nanos: i64| seconds.saturating_mul(NANOS_PER_SECOND).saturating_add(nanos);
        Ok(Status {
            kind: kind(about, about.mode() & 0o100 != 0),
            size: about.len(),
            inode: about.ino(),
            modified_ns: nanos(about.mtime(), about.mtime_nsec()),
            changed_ns: nanos(about.ctime(), about.ctime_nsec()),
        })
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn is_link_cycle(error: &io::Error) -> bool {
        const ERROR_CANT_RESOLVE_FILENAME: i32 = 1921;
        error.raw_os_error() == Some(ERROR_CANT_RESOLVE_FILENAME)
    }

    pub fn convert(about: &Metadata) -> io::Result<Status> {
        let since_epoch = about.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let modified_ns = since_epoch.as_nanos().try_into().unwrap_or(i64::MAX);
        Ok(Status {
            kind: kind(about, false),
            size: about.len(),
            inode: 0,
            modified_ns,
            changed_ns: modified_ns,
        })
    }
}

fn kind(about: &Metadata, may_execute: bool) -> Kind {
    match about.file_type() {
        kind if kind.is_file() && may_execute => Kind::Executable,
        kind if kind.is_file() => Kind::File,
        kind if kind.is_symlink() => Kind::Symlink,
        kind if kind.is_dir() => Kind::Directory,
        _ => Kind::Special,
    }
}

#[cfg(test)]
impl Status {
    pub fn stamped(modified: Duration, changed: Duration) -> Status {
        let [modified_ns, changed_ns] = [modified, changed].map(|time| time.as_nanos() as i64);
        Status { modified_ns, changed_ns, ..Status::ABSENT }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_settles_one_tick_after_the_later_of_its_times() {
        let ms = Duration::from_millis;
        for (modified, changed, settled) in [
            (ms(1000), ms(5500), ms(5500) + FINE_TICK),
            (ms(9500), ms(5500), ms(9500) + FINE_TICK),
            (ms(1000), ms(5000), ms(5000) + COARSE_TICK),
        ] {
            assert_eq!(Status::stamped(modified, changed).settles_at(), SystemTime::UNIX_EPOCH + settled);
        }
    }
}
