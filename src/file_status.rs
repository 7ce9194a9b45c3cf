//! What the file system says of a file without reading it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

pub use platform::{for_each_child, is_link_cycle};

const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// FAT and exFAT stamp files in multiples of this. So do some tools that make a disk image.
const FAT_NANOS: i64 = 10_000_000;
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
    /// The permission bits, or 0 if they are those that git and installers give under the common umasks.
    pub unusual_mode: u16,
    pub size: u64,
    pub inode: u64,
    pub modified_ns: i64,
    pub changed_ns: i64,
}

impl Status {
    pub const BYTES: usize = 32;
    pub const ABSENT: Status =
        Status { kind: Kind::Absent, unusual_mode: 0, size: 0, inode: 0, modified_ns: 0, changed_ns: 0 };

    /// Describes what a symlink leads to.
    pub fn of_target(path: &Path) -> io::Result<Status> {
        platform::of_target(path)
    }

    /// Describes a symlink itself.
    pub fn of(path: &Path) -> io::Result<Status> {
        platform::of(path)
    }

    pub fn is_file(&self) -> bool {
        matches!(self.kind, Kind::File | Kind::Executable)
    }

    /// Without a change time that only the kernel sets, an edit can leave the status as it was. `path` is the file's.
    pub fn shows_every_edit(&self, path: impl FnOnce() -> PathBuf) -> bool {
        cfg!(unix) && (self.changed_ns % FAT_NANOS != 0 || platform::keeps_change_times(&path()))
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

    /// For what has content.
    pub fn from_bytes(kind: u8, bytes: &[u8; Status::BYTES]) -> Option<Status> {
        let kind =
            [Kind::File, Kind::Executable, Kind::Symlink].into_iter().find(|known| *known as u8 == kind)?;
        let [size, inode, modified, changed] =
            <[[u8; 8]; 4]>::try_from(bytes.as_chunks().0).ok()?.map(u64::from_le_bytes);
        Some(Status {
            kind,
            size,
            inode,
            modified_ns: modified.cast_signed(),
            changed_ns: changed.cast_signed(),
            ..Status::ABSENT
        })
    }

    /// The mode is left out, since a new one moves the change time.
    pub fn to_bytes(self) -> [u8; Status::BYTES] {
        let fields =
            [self.size, self.inode, self.modified_ns.cast_unsigned(), self.changed_ns.cast_unsigned()];
        fields.map(u64::to_le_bytes).as_flattened().try_into().expect("four fields of eight bytes")
    }
}

#[cfg(unix)]
mod platform {
    use nix::errno::Errno;
    use nix::fcntl::{AtFlags, OFlag, open};
    use nix::libc;
    use nix::sys::stat::{FileStat, Mode, fstat, fstatat, lstat, stat};
    use nix::sys::statfs::statfs;
    use rustix::fs::{Dir, FileType};

    use super::*;

    /// Tells a mode of 0 from a usual one.
    const UNUSUAL: u16 = 0o1000;

    /// Gives the name and status of each thing in `directory`. Of a directory, only the kind may be known.
    /// What is removed meanwhile is left out. It returns the directory's own status.
    pub fn for_each_child(directory: &Path, mut each: impl FnMut(&[u8], Status)) -> io::Result<Status> {
        // On Linux this reads the directory with half the system calls that the C library makes.
        let mut children = Dir::new(open(
            directory,
            OFlag::O_RDONLY | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC,
            Mode::empty(),
        )?)?;
        while let Some(child) = children.read().transpose()? {
            let name = child.file_name();
            match (name.to_bytes(), child.file_type()) {
                (b"." | b"..", _) => {}
                (name, FileType::Directory) => each(name, Status { kind: Kind::Directory, ..Status::ABSENT }),
                // Looking up one name in an open directory is much cheaper than resolving a whole path.
                _ => match fstatat(children.fd()?, name, AtFlags::AT_SYMLINK_NOFOLLOW) {
                    Err(Errno::ENOENT) => {}
                    found => each(name.to_bytes(), convert(&found?)),
                },
            }
        }
        Ok(convert(&fstat(children.fd()?)?))
    }

    pub fn of(path: &Path) -> io::Result<Status> {
        Ok(convert(&lstat(path)?))
    }

    pub fn of_target(path: &Path) -> io::Result<Status> {
        Ok(convert(&stat(path)?))
    }

    pub fn is_link_cycle(error: &io::Error) -> bool {
        error.raw_os_error() == Some(libc::ELOOP)
    }

    /// Whether the file system is one of those known to. FAT does not, and a network's server may not.
    pub fn keeps_change_times(path: &Path) -> bool {
        statfs(path.parent().unwrap_or(path)).is_ok_and(|found| {
            // See statfs(2): ext2 to ext4, XFS, Btrfs, ZFS, overlayfs, tmpfs, SquashFS and EROFS.
            #[cfg(target_os = "linux")]
            return [
                0xef53,
                0x5846_5342,
                0x9123_683e,
                0x2fc1_2fc1,
                0x794c_7630,
                0x0102_1994,
                0x7371_7368,
                0xe0f5_e1e2,
            ]
            .contains(&i128::from(found.filesystem_type().0));
            #[cfg(not(target_os = "linux"))]
            ["apfs", "hfs"].contains(&found.filesystem_type_name())
        })
    }

    fn convert(stat: &FileStat) -> Status {
        let nanos = |seconds: i64, nanos: i64| seconds.saturating_mul(NANOS_PER_SECOND).saturating_add(nanos);
        let (kind, usual_mode) = match stat.st_mode & libc::S_IFMT {
            libc::S_IFREG if stat.st_mode & libc::S_IXUSR != 0 => (Kind::Executable, Some(0o755)),
            libc::S_IFREG => (Kind::File, Some(0o644)),
            libc::S_IFLNK => (Kind::Symlink, None),
            libc::S_IFDIR => (Kind::Directory, Some(0o755)),
            _ => (Kind::Special, None),
        };
        // Whether others may write follows the umask, which differs between machines with one set-up.
        let mode = u16::try_from(i64::from(stat.st_mode & 0o755)).unwrap_or_default();
        Status {
            kind,
            unusual_mode: if usual_mode.is_none_or(|usual| usual == mode) { 0 } else { mode | UNUSUAL },
            size: stat.st_size.cast_unsigned(),
            inode: stat.st_ino,
            modified_ns: nanos(stat.st_mtime, stat.st_mtime_nsec),
            changed_ns: nanos(stat.st_ctime, stat.st_ctime_nsec),
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{self, Metadata};

    use super::*;

    /// Gives the name and status of each thing in `directory`. What is removed meanwhile is left out.
    /// It returns the directory's own status.
    pub fn for_each_child(directory: &Path, mut each: impl FnMut(&[u8], Status)) -> io::Result<Status> {
        for child in fs::read_dir(directory)? {
            let child = child?;
            // The directory's own copy of the status can be out of date.
            match of(&child.path()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                found => each(child.file_name().as_encoded_bytes(), found?),
            }
        }
        of_target(directory)
    }

    pub fn of(path: &Path) -> io::Result<Status> {
        convert(&fs::symlink_metadata(path)?)
    }

    pub fn of_target(path: &Path) -> io::Result<Status> {
        convert(&fs::metadata(path)?)
    }

    pub fn is_link_cycle(error: &io::Error) -> bool {
        const ERROR_CANT_RESOLVE_FILENAME: i32 = 1921;
        error.raw_os_error() == Some(ERROR_CANT_RESOLVE_FILENAME)
    }

    pub fn keeps_change_times(_: &Path) -> bool {
        false
    }

    fn convert(metadata: &Metadata) -> io::Result<Status> {
        let since_epoch = metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let modified_ns = since_epoch.as_nanos().try_into().unwrap_or(i64::MAX);
        let kind = match metadata.file_type() {
            kind if kind.is_symlink() => Kind::Symlink,
            kind if kind.is_dir() => Kind::Directory,
            kind if kind.is_file() => Kind::File,
            _ => Kind::Special,
        };
        // On a directory the attribute only marks a customised folder.
        let unusual_mode = if kind == Kind::File && metadata.permissions().readonly() { 0o444 } else { 0 };
        Ok(Status {
            kind,
            unusual_mode,
            size: metadata.len(),
            inode: 0,
            modified_ns,
            changed_ns: modified_ns,
        })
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
    #[cfg(target_os = "linux")]
    fn a_change_time_as_coarse_as_that_of_fat_is_trusted_only_on_a_known_file_system() {
        let shows = |(ms, path): (u64, &str)| {
            Status::stamped(Duration::ZERO, Duration::from_millis(ms)).shows_every_edit(|| path.into())
        };
        assert_eq!(
            [(2010, "/proc/a"), (2011, "/proc/a"), (2010, "/dev/shm/a")].map(shows),
            [false, true, true]
        );
    }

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
