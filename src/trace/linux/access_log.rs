//! Works out what each call does to the file system, and keeps that by real path.
//!
//! Results are not awaited, which would double the stops. The tracer resolves each path itself instead. It
//! sees what the caller sees, because it has noted every earlier call before it lets a write go ahead.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bstr::ByteSlice;
use nix::libc::{
    self, O_ACCMODE, O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_PATH, O_RDONLY, O_TMPFILE, O_TRUNC, O_WRONLY,
};
use nix::unistd::{AccessFlags, access};
use rustc_hash::FxHashMap;

use super::calls::Action;
use super::peers::{self, Address, OwnSockets};
use super::tracee::Tracee;
use crate::file_status::{Kind, Status};
use crate::os_text::OsText;
use crate::trace::{Access, Trace};

const MAX_PATHS: usize = 2_000_000;
const MAX_REMARKS: usize = 20;
/// The kernel's own limits.
const MAX_LINKS: u32 = 40;
const MAX_INTERPRETERS: u32 = 5;

/// A call, with all that had to be read from its thread.
pub enum Touch {
    Open(Vec<u8>, i32),
    On(Vec<u8>, Action),
    Rename { from: Vec<u8>, to: Vec<u8>, flags: u32 },
    Link { from: Vec<u8>, to: Vec<u8>, follows: bool },
    Bound(Address),
    Connected(Address),
    BlindSpot(String),
    Hindrance(String),
}

impl Touch {
    /// Whether it must be noted before the call goes ahead.
    pub fn is_urgent(&self) -> bool {
        match self {
            // It may lead through a descriptor that is about to be closed.
            Touch::Open(path, _) | Touch::On(path, _) if is_pseudo(path) => true,
            Touch::Open(_, flags) => flags & (O_ACCMODE | O_CREAT | O_TRUNC) != O_RDONLY,
            Touch::On(_, action) => !matches!(action, Action::Look { .. }),
            _ => true,
        }
    }
}

struct Known {
    access: Access,
    /// The tree has put its own in the place of what it found.
    is_replaced: bool,
}

/// A path with no link among its parents, and what is there now.
struct Resolved {
    path: Vec<u8>,
    status: Status,
}

#[derive(Default)]
pub struct AccessLog {
    known: FxHashMap<Vec<u8>, Known>,
    /// Directories, from their paths as given to their real ones.
    directories: FxHashMap<Vec<u8>, Vec<u8>>,
    sockets: OwnSockets,
    blind_spots: BTreeSet<String>,
    hindrances: BTreeSet<String>,
    moved_directories: BTreeSet<Vec<u8>>,
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// What these hold describes the moment, and is no input.
fn is_pseudo(path: &[u8]) -> bool {
    let path = as_path(path);
    ["/proc", "/sys", "/dev"].iter().any(|top| path.starts_with(top)) && !path.starts_with("/dev/shm")
}

fn remark(remarks: &mut BTreeSet<String>, clause: String) {
    remarks.extend((remarks.len() < MAX_REMARKS).then_some(clause));
}

impl AccessLog {
    pub fn note(&mut self, tracee: Tracee, touch: &Touch) {
        if self.known.len() >= MAX_PATHS {
            return remark(&mut self.blind_spots, format!("it touched more than {MAX_PATHS} paths"));
        }
        // `None` means that the path led nowhere, so that the call fails.
        let _: Option<()> = match touch {
            Touch::Open(path, flags) => self.open(tracee, path, *flags),
            Touch::On(path, Action::Execute) => self.execute(tracee, path, 0),
            Touch::On(path, action) => self.act(tracee, path, *action),
            Touch::Rename { from, to, flags } => self.rename(tracee, from, to, *flags),
            Touch::Link { from, to, follows } => {
                self.act(tracee, from, Action::Change { follows: *follows });
                self.act(tracee, to, Action::Create)
            }
            Touch::Bound(address) => self.bind(tracee, address),
            Touch::Connected(address) => self.connect(tracee, address),
            Touch::BlindSpot(clause) => return remark(&mut self.blind_spots, clause.clone()),
            Touch::Hindrance(clause) => return remark(&mut self.hindrances, clause.clone()),
        };
    }

    pub fn finish(self) -> Trace {
        let real = self.known.into_iter().filter(|(path, _)| !is_pseudo(path));
        let mut accesses: Vec<_> = real.map(|(_, known)| known.access).collect();
        accesses.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Trace {
            accesses,
            blind_spots: Vec::from_iter(self.blind_spots),
            hindrances: Vec::from_iter(self.hindrances),
            moved_directories: self
                .moved_directories
                .iter()
                .map(|path| OsText(as_path(path).into()))
                .collect(),
        }
    }

    fn open(&mut self, tracee: Tracee, path: &[u8], flags: i32) -> Option<()> {
        let has = |wanted| flags & wanted == wanted;
        let is_exclusive = has(O_CREAT | O_EXCL);
        let file = self.resolve(tracee, path, !has(O_NOFOLLOW) && !is_exclusive, 0)?;
        if has(O_PATH) || has(O_TMPFILE) {
            self.look(&file);
            return Some(());
        }
        let (mode, is_new) = (flags & O_ACCMODE, has(O_CREAT) && file.status.kind == Kind::Absent);
        let is_indifferent = has(O_CREAT) && !is_exclusive && (has(O_TRUNC) || mode == O_WRONLY);
        let known = if is_indifferent { self.entry(&file) } else { self.look(&file) };
        if mode != O_RDONLY || has(O_TRUNC) || is_new {
            known.access.was_written = true;
            known.is_replaced |= is_new || has(O_TRUNC);
        }
        let reads = mode != O_WRONLY && !has(O_TRUNC) && !is_exclusive;
        match file.status.kind {
            Kind::File | Kind::Executable if reads && !has(O_DIRECTORY) && !known.access.was_opened => {
                // A didrun inside the tree opens every file to hash it, which is not the command's doing.
                known.access.was_opened =
                    access(as_path(&file.path), AccessFlags::R_OK).is_ok() && !tracee.is_didrun();
            }
            Kind::Directory if reads && known.access.listing.is_none() && !is_pseudo(&file.path) => {
                match names_in(&file.path) {
                    Ok(names) => known.access.listing = Some(names),
                    Err(error) => self.cannot_see(&file.path, &error),
                }
            }
            Kind::Special if !known.is_replaced && !is_pseudo(&file.path) => {
                self.talked_to(&file.path.to_str_lossy())
            }
            _ => {}
        }
        Some(())
    }

    fn act(&mut self, tracee: Tracee, path: &[u8], action: Action) -> Option<()> {
        let follows = matches!(action, Action::Look { follows: true } | Action::Change { follows: true });
        let file = self.resolve(tracee, path, follows, 0)?;
        let (known, is_absent) = (self.look(&file), file.status.kind == Kind::Absent);
        match action {
            Action::Create if is_absent => (known.access.was_written, known.is_replaced) = (true, true),
            Action::Change { .. } if !is_absent => known.access.was_written = true,
            Action::Remove if !is_absent => self.displace(&file),
            _ => {}
        }
        Some(())
    }

    /// The kernel opens a script's interpreter itself.
    fn execute(&mut self, tracee: Tracee, path: &[u8], depth: u32) -> Option<()> {
        let file = self.resolve(tracee, path, true, 0)?;
        let known = self.look(&file);
        known.access.was_opened |=
            file.status.is_file() && access(as_path(&file.path), AccessFlags::X_OK).is_ok();
        let program = File::open(file.status.is_file().then(|| as_path(&file.path))?);
        let set_id = as_path(&file.path).metadata().ok()?.mode() & (libc::S_ISUID | libc::S_ISGID) != 0;
        // SAFETY: the call has no arguments, and cannot fail.
        if set_id && unsafe { libc::geteuid() } != 0 {
            let clause =
                format!("{} is a set-id program, and gains no rights under a tracer", file.path.as_bstr());
            remark(&mut self.hindrances, clause);
        }
        let mut start = Vec::new();
        program.ok()?.take(256).read_to_end(&mut start).ok()?;
        let interpreter =
            start.strip_prefix(b"#!")?.split(|byte| b" \t\n".contains(byte)).find(|word| !word.is_empty())?;
        let interpreter = tracee.absolute(libc::AT_FDCWD, interpreter.into()).ok()?;
        (depth < MAX_INTERPRETERS).then(|| self.execute(tracee, &interpreter, depth + 1))?
    }

    fn rename(&mut self, tracee: Tracee, from: &[u8], to: &[u8], flags: u32) -> Option<()> {
        let (from, to) = (self.resolve(tracee, from, false, 0)?, self.resolve(tracee, to, false, 0)?);
        let is_own = self.look(&from).is_replaced;
        if flags != 0 {
            self.look(&to);
        }
        let moves_a_directory = from.status.kind == Kind::Directory;
        if (moves_a_directory && !is_own)
            || (flags & libc::RENAME_EXCHANGE != 0 && to.status.kind == Kind::Directory)
        {
            self.moved_directories.extend([from.path.clone(), to.path.clone()]);
        } else if moves_a_directory {
            self.adopt_below(&from.path, &to.path);
        }
        (from.status.kind != Kind::Absent).then(|| [from, to].iter().for_each(|end| self.displace(end)))
    }

    /// What the tree made in a directory is still its own after it has renamed that.
    fn adopt_below(&mut self, from: &[u8], to: &[u8]) {
        let mut waiting = vec![Vec::new()];
        while let Some(below) = waiting.pop() {
            for name in names_in(&[from, &below].concat()).unwrap_or_default() {
                let below = [&below, &b"/"[..], name.0.as_bytes()].concat();
                if self.known.get(&[from, &below].concat()).is_some_and(|known| known.is_replaced) {
                    self.displace(&Resolved { path: [to, &below].concat(), status: Status::ABSENT });
                    let is_directory = Status::of(as_path(&[from, &below].concat()))
                        .is_ok_and(|it| it.kind == Kind::Directory);
                    waiting.extend(is_directory.then_some(below));
                }
            }
        }
    }

    /// Something else, or nothing, is about to be there.
    fn displace(&mut self, file: &Resolved) {
        let known = self.entry(file);
        (known.access.was_written, known.is_replaced) = (true, true);
        if matches!(file.status.kind, Kind::Directory | Kind::Symlink) {
            self.directories.clear();
        }
    }

    /// The call has succeeded by now, so nothing was there before.
    fn bind(&mut self, tracee: Tracee, address: &Address) -> Option<()> {
        self.sockets.add(address);
        let Address::Path(path) = address else { return None };
        let socket = self.resolve(tracee, path, false, 0)?;
        self.displace(&Resolved { status: Status::ABSENT, ..socket });
        Some(())
    }

    fn connect(&mut self, tracee: Tracee, address: &Address) -> Option<()> {
        let is_harmless = match address {
            Address::Path(path) if peers::is_system_service(path) => true,
            Address::Path(path) => {
                self.resolve(tracee, path, true, 0).is_some_and(|socket| self.entry(&socket).is_replaced)
            }
            _ => self.sockets.has(address),
        };
        (!is_harmless).then(|| self.talked_to(&address.shown()))
    }

    fn talked_to(&mut self, place: &str) {
        remark(
            &mut self.blind_spots,
            format!("it talked to a daemon or a server outside its own processes, at {place}"),
        );
    }

    /// What we may not see, the tree may not either.
    fn cannot_see(&mut self, path: &[u8], error: &io::Error) {
        if !matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound)
            && !is_pseudo(path)
        {
            remark(
                &mut self.blind_spots,
                format!("the tracer could not look at {} ({error})", path.as_bstr()),
            );
        }
    }

    fn entry(&mut self, Resolved { path, status }: &Resolved) -> &mut Known {
        self.known.entry(path.clone()).or_insert_with(|| {
            let (path, found) = (as_path(path).to_owned(), *status);
            let access =
                Access { path, found, is_input: false, was_opened: false, was_written: false, listing: None };
            Known { access, is_replaced: false }
        })
    }

    fn look(&mut self, file: &Resolved) -> &mut Known {
        let known = self.entry(file);
        // If it is as it was found, the call that was to replace it failed.
        known.access.is_input |= !known.is_replaced || file.status == known.access.found;
        known
    }

    /// Follows `path` as the kernel does, and notes each directory and link on the way.
    fn resolve(&mut self, tracee: Tracee, path: &[u8], follows: bool, links: u32) -> Option<Resolved> {
        let trimmed = path.trim_end_with(|last| last == '/');
        let (parent, name) = trimmed.rsplit_once_str("/").unwrap_or_default();
        let directory = self.directory(tracee, parent, links)?;
        let real = match (&directory[..], name) {
            (_, b"" | b".") => directory.clone(),
            (_, b"..") => directory[..directory.rfind_byte(b'/').unwrap_or(0)].into(),
            (b"/proc", b"self" | b"thread-self") => format!("/proc/{}", tracee.0).into(),
            _ => [&directory[..], name].join(&b'/'),
        };
        let real = if real.is_empty() { b"/".into() } else { real };
        let status = match Status::of(as_path(&real)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Status::ABSENT,
            // The kernel refuses such a name too.
            Err(_) if name.len() > 255 => return None,
            status => status.inspect_err(|error| self.cannot_see(&real, error)).ok()?,
        };
        let file = Resolved { path: real, status };
        let must_be_directory = trimmed.len() < path.len();
        if must_be_directory && status.is_file() {
            self.look(&file);
            return None;
        }
        if status.kind != Kind::Symlink || !(follows || must_be_directory) {
            return Some(file);
        }
        self.look(&file);
        let target = fs::read_link(as_path(&file.path)).ok()?.into_os_string().into_vec();
        let target = if target.starts_with(b"/") { target } else { [directory, target].join(&b'/') };
        (links < MAX_LINKS).then(|| self.resolve(tracee, &target, true, links + 1))?
    }

    /// The root is empty here, so that a slash and a name can follow any directory.
    fn directory(&mut self, tracee: Tracee, path: &[u8], links: u32) -> Option<Vec<u8>> {
        if let Some(real) = path.is_empty().then(Vec::new).or_else(|| self.directories.get(path).cloned()) {
            return Some(real);
        }
        let mut found = self.resolve(tracee, path, true, links)?;
        self.look(&found);
        if found.path == b"/" {
            found.path.clear();
        }
        // Where `/proc/self` leads depends on who asks.
        if found.status.kind == Kind::Directory && !is_pseudo(path) && !is_pseudo(&found.path) {
            self.directories.insert(path.into(), found.path.clone());
        }
        (found.status.kind == Kind::Directory).then_some(found.path)
    }
}

fn names_in(directory: &[u8]) -> io::Result<Vec<OsText>> {
    let names = fs::read_dir(as_path(directory))?.map(|entry| entry.map(|entry| OsText(entry.file_name())));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}
