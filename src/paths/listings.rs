//! The names in a directory.
//!
//! Under `each`, thousands of jobs may each look for their own few reports in one directory. Reading it
//! for every job would be quadratic, so on Linux a large one is read once, and inotify keeps that current.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::Path;

use super::Unreadable;

/// Clones share what they have read. The default one remembers nothing.
#[derive(Clone, Default)]
pub struct Listings(
    #[cfg(target_os = "linux")] Option<std::sync::Arc<std::sync::Mutex<watched::WatchedDirectories>>>,
);

impl Listings {
    pub fn remembering() -> Listings {
        Listings(
            #[cfg(target_os = "linux")]
            Some(Default::default()),
        )
    }

    /// Empty if there is no such directory.
    pub(super) fn read(directory: &Path, path: &Path) -> Result<Vec<(OsString, FileType)>, Unreadable> {
        let shown = if path == Path::new("") { Path::new(".") } else { path };
        let mut names = Vec::new();
        for entry in
            Unreadable::unless_missing(shown, fs::read_dir(directory.join(path)))?.into_iter().flatten()
        {
            let described = entry.and_then(|entry| io::Result::Ok((entry.file_name(), entry.file_type()?)));
            names.extend(Unreadable::unless_missing(shown, described)?);
        }
        Ok(names)
    }

    /// At least those that start with `prefix`, each with its type where that is known.
    pub(super) fn names(
        &self,
        directory: &Path,
        path: &Path,
        prefix: &str,
    ) -> Result<Vec<(OsString, Option<FileType>)>, Unreadable> {
        #[cfg(target_os = "linux")]
        if let Some(Ok(mut known)) = self.0.as_ref().map(|known| known.lock())
            && let Some(names) = known.names(directory, path, prefix)?
        {
            return Ok(names.into_iter().map(|name| (name, None)).collect());
        }
        let mut names = Listings::read(directory, path)?;
        names.retain(|(name, _)| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
        Ok(names.into_iter().map(|(name, kind)| (name, Some(kind))).collect())
    }
}

#[cfg(target_os = "linux")]
mod watched {
    use std::collections::{BTreeSet, HashMap};

    use nix::errno::Errno;
    use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify, WatchDescriptor};
    use nix::sys::statfs::statfs;

    use super::*;

    /// ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS. On others, inotify may miss another machine's writes.
    const LOCAL_FILE_SYSTEMS: [u32; 7] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];
    /// Closing an inotify descriptor takes milliseconds, so a short session is better off without one.
    const UNWATCHED_READS: usize = 200;
    /// Watches count against a per-user allowance.
    const MAX_WATCHES: usize = 256;

    #[derive(Default)]
    pub struct WatchedDirectories {
        reads: HashMap<std::path::PathBuf, usize>,
        inotify: Option<Inotify>,
        /// Every name that has been there since the watch began. One that has gone costs a failed stat.
        names: HashMap<WatchDescriptor, BTreeSet<OsString>>,
    }

    impl WatchedDirectories {
        /// `None` where the directory has to be read.
        pub fn names(
            &mut self,
            directory: &Path,
            path: &Path,
            prefix: &str,
        ) -> Result<Option<Vec<OsString>>, Unreadable> {
            let Some(watch) = self.watch(&directory.join(path)) else { return Ok(None) };
            let names = match self.names.entry(watch) {
                std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                unknown => unknown
                    .or_insert(Listings::read(directory, path)?.into_iter().map(|(name, _)| name).collect()),
            };
            let starts = |name: &&OsString| name.as_encoded_bytes().starts_with(prefix.as_bytes());
            Ok(Some(names.range(OsString::from(prefix)..).take_while(starts).cloned().collect()))
        }

        /// Asking again gives the same watch only while the path leads to the same, readable directory.
        fn watch(&mut self, path: &Path) -> Option<WatchDescriptor> {
            let reads = self.reads.entry(path.to_owned()).or_default();
            *reads += 1;
            if *reads <= UNWATCHED_READS
                || self.names.len() >= MAX_WATCHES
                || !LOCAL_FILE_SYSTEMS.contains(&(statfs(path).ok()?.filesystem_type().0 as u32))
            {
                return None;
            }
            if self.inotify.is_none() {
                self.inotify = Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK).ok();
            }
            let inotify = self.inotify.as_ref()?;
            // Without IN_MASK_ADD the kernel clears the mask for a moment, and an event could be lost.
            let add = AddWatchFlags::from_bits_retain(nix::libc::IN_MASK_ADD);
            let watch =
                inotify.add_watch(path, AddWatchFlags::IN_CREATE | AddWatchFlags::IN_MOVED_TO | add).ok()?;
            loop {
                let events = match inotify.read_events() {
                    Err(Errno::EAGAIN) => return Some(watch),
                    events => events.inspect_err(|_| self.names.clear()).ok()?,
                };
                for event in events {
                    match (event.name, self.names.get_mut(&event.wd)) {
                        (Some(name), Some(names)) => _ = names.insert(name),
                        (Some(_), None) => {}
                        // The queue overflowed, or a directory is gone.
                        (None, _) => self.names.clear(),
                    }
                }
            }
        }
    }
}
