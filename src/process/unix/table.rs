//! The system's list of living processes.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub struct Entry {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    /// In the system's own unit. With the pid, it names a process even after the pid is reused.
    pub started: u64,
    pub is_zombie: bool,
    pub is_stopped: bool,
    pub is_didrun: bool,
    #[cfg(target_os = "linux")]
    pipes: std::cell::OnceCell<Vec<u64>>,
}

impl Entry {
    pub fn birth(&self) -> (u64, i32) {
        (self.started, self.pid)
    }
}

/// Oldest first, so a parent comes before its children. It is sure to have been read after `since`.
///
/// A list is reused for a few times as long as it took to read. Otherwise hundreds of runs that time
/// out together would each read hundreds of entries, over and over.
pub fn read(since: Instant) -> Rc<[Entry]> {
    struct LastTable {
        began: Instant,
        cost: Duration,
        table: Rc<[Entry]>,
    }
    thread_local!(static LAST: RefCell<Option<LastTable>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| match last {
        Some(last) if last.began > since && last.began.elapsed() < last.cost * 4 => last.table.clone(),
        _ => {
            let began = Instant::now();
            let mut table = system::entries();
            table.sort_by_key(Entry::birth);
            last.insert(LastTable { began, cost: began.elapsed(), table: table.into() }).table.clone()
        }
    })
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use bstr::ByteSlice;

    use super::Entry;

    pub fn entries() -> Vec<Entry> {
        let listed = fs::read_dir("/proc").into_iter().flatten().flatten();
        listed.filter_map(|directory| entry(directory.file_name().to_str()?.parse().ok()?)).collect()
    }

    /// See proc_pid_stat(5). The name may hold anything, so the fields are found from its last bracket.
    fn entry(pid: i32) -> Option<Entry> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let (head, fields) = stat.rsplit_once_str(") ")?;
        let fields: Vec<_> = fields.to_str().ok()?.split(' ').collect();
        Some(Entry {
            pid,
            parent: fields.get(1)?.parse().ok()?,
            group: fields.get(2)?.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
            // A main thread that has exited reads as a zombie while the other threads run on.
            is_zombie: matches!(fields[0], "Z" | "X") && fields[17] == "1",
            // Under a tracer, a stop for job control shows as t.
            is_stopped: matches!(fields[0], "T" | "t"),
            is_didrun: head.ends_with(b"(didrun"),
            pipes: Default::default(),
        })
    }

    impl Entry {
        pub fn writes_to(&self, pipes: &[u64]) -> bool {
            let written = self.pipes.get_or_init(|| {
                let links = fs::read_dir(format!("/proc/{}/fd", self.pid)).into_iter().flatten().flatten();
                links.filter_map(|link| written_pipe(&link)).collect()
            });
            written.iter().any(|pipe| pipes.contains(pipe))
        }
    }

    /// The link's own mode says whether the descriptor is open for writing.
    fn written_pipe(link: &fs::DirEntry) -> Option<u64> {
        let target = fs::read_link(link.path()).ok()?;
        let inode = target.to_str()?.strip_prefix("pipe:[")?.strip_suffix(']')?.parse().ok()?;
        (link.metadata().ok()?.permissions().mode() & 0o200 != 0).then_some(inode)
    }
}

#[cfg(target_os = "macos")]
mod system {
    use nix::libc;

    use super::Entry;

    pub fn entries() -> Vec<Entry> {
        // SAFETY: with no buffer it returns how many pids there are; with one, it fills at most its size.
        let pids = unsafe {
            let mut pids = vec![0; libc::proc_listallpids(std::ptr::null_mut(), 0).max(0) as usize + 256];
            let count = libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as i32);
            pids.truncate(count.max(0) as usize);
            pids
        };
        pids.into_iter().filter_map(entry).collect()
    }

    fn entry(pid: i32) -> Option<Entry> {
        let size = size_of::<libc::proc_bsdinfo>() as i32;
        // SAFETY: the struct is plain data, and the call fills at most `size` bytes. The 1 includes zombies.
        let info = unsafe {
            let mut info: libc::proc_bsdinfo = std::mem::zeroed();
            let filled = libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 1, (&raw mut info).cast(), size);
            (filled == size).then_some(info)?
        };
        Some(Entry {
            pid,
            parent: info.pbi_ppid as i32,
            group: info.pbi_pgid as i32,
            started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
            is_zombie: info.pbi_status == libc::SZOMB,
            is_stopped: info.pbi_status == libc::SSTOP,
            is_didrun: info.pbi_comm.map(|letter| letter as u8).starts_with(b"didrun\0"),
        })
    }

    impl Entry {
        /// Pipes have no inode to find them by here.
        pub fn writes_to(&self, _: &[u64]) -> bool {
            false
        }
    }
}
