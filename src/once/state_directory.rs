//! `didrun/` in a git directory. It holds arguments and the hashes of private files, so it is its owner's
//! alone, unless git shares the repository with a group.

use std::fs::{self, File, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use crate::atomic_file;

const NAME: &str = "didrun";
/// Each format has its own directory, so that versions can share a clone.
const FORMAT: &str = "v1";

#[derive(Clone)]
pub struct StateDirectory {
    pub path: PathBuf,
    git_directory: PathBuf,
    is_for_group: bool,
}

impl StateDirectory {
    pub fn new(git_directory: &Path, is_for_group: bool) -> StateDirectory {
        StateDirectory {
            path: git_directory.join(NAME).join(FORMAT),
            git_directory: git_directory.into(),
            is_for_group,
        }
    }

    pub fn below(&self, name: &str) -> StateDirectory {
        StateDirectory { path: self.path.join(name), ..self.clone() }
    }

    /// Readers see the old content or the new, never a part. Nothing is synced: every format has a checksum.
    pub fn replace(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.create()?;
        atomic_file::replace(&self.path.join(name), content, self.permissions(false))
    }

    pub fn open_to_append(&self, name: &str) -> io::Result<File> {
        self.create()?;
        let file = File::options().append(true).create(true).open(self.path.join(name))?;
        self.correct(&self.path.join(name))?;
        Ok(file)
    }

    pub fn create(&self) -> io::Result<()> {
        self.create_up_to(&self.path)
    }

    fn create_up_to(&self, directory: &Path) -> io::Result<()> {
        let Some(parent) = directory.parent().filter(|_| directory != self.git_directory) else {
            return Ok(());
        };
        self.create_up_to(parent)?;
        match fs::create_dir(directory) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => self.correct(directory),
        }
    }

    fn correct(&self, path: &Path) -> io::Result<()> {
        let about = path.metadata()?;
        if let Some(wanted) = self.permissions(about.is_dir()).filter(|wanted| *wanted != about.permissions())
        {
            // Only its owner can, and some file systems have no permissions.
            let _ = fs::set_permissions(path, wanted);
        }
        Ok(())
    }

    /// With the file's type, as the system reports them.
    #[cfg(unix)]
    fn permissions(&self, is_directory: bool) -> Option<Permissions> {
        Some(std::os::unix::fs::PermissionsExt::from_mode(match (is_directory, self.is_for_group) {
            (true, true) => 0o42770,
            (true, false) => 0o40700,
            (false, true) => 0o100660,
            (false, false) => 0o100600,
        }))
    }

    /// Files inherit the git directory's access list.
    #[cfg(not(unix))]
    fn permissions(&self, _: bool) -> Option<Permissions> {
        let _ = self.is_for_group;
        None
    }
}
