//! The store that `DIDRUN_BACKEND` names: one record for each key, which the last writer replaces.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::record::{MAX_RECORD_BYTES, Record};
#[cfg(feature = "shared-store")]
use super::remote::Remote;
use super::sealed::seal;
use crate::once::{Doubt, Environment, blocking, files};

/// For the look-up and the recording together.
pub const STORE_TIME_LIMIT: Duration = Duration::from_secs(10);
/// Leaves a store that was too slow to answer some time to be told of a failure.
pub const LOOK_UP_TIME_LIMIT: Duration = Duration::from_secs(8);

/// A directory of our own, so that its `.gitignore` hides nothing of the user's.
const RECORDS_DIRECTORY: &str = "didrun-v1";

pub struct SharedStore {
    place: Place,
    /// Tells this store from another without showing where it is.
    pub id: String,
    pub is_read_only: bool,
    time_left: Duration,
}

enum Place {
    Directory(PathBuf),
    #[cfg(feature = "shared-store")]
    Remote(Remote),
}

impl SharedStore {
    /// Blocks while it loads certificates, and sends nothing.
    pub fn open(backend: &OsStr, environment: &Environment) -> Result<SharedStore, Doubt> {
        let (place, location) = match backend.to_str().filter(|backend| backend.contains("://")) {
            #[cfg(feature = "shared-store")]
            Some(url) => {
                let remote = Remote::open(url, environment)?;
                let location = remote.location().into();
                (Place::Remote(remote), location)
            }
            #[cfg(not(feature = "shared-store"))]
            Some(_) => return Err(Doubt::BadBackend("this build of didrun takes only a directory".into())),
            None if ["0", "off", "no", "none", "false"]
                .iter()
                .any(|word| backend.eq_ignore_ascii_case(word)) =>
            {
                return Err(Doubt::BadBackend("to turn skipping off, set it to nothing".into()));
            }
            None => {
                let directory = environment.cwd.join(backend).join(RECORDS_DIRECTORY);
                (Place::Directory(directory.clone()), directory.into_os_string())
            }
        };
        Ok(SharedStore {
            place,
            id: blake3::hash(location.as_encoded_bytes()).to_string(),
            is_read_only: environment.is_on("DIDRUN_BACKEND_READONLY"),
            time_left: STORE_TIME_LIMIT,
        })
    }

    pub async fn get(&mut self, key: &str) -> Result<Option<Record>, Doubt> {
        let started = Instant::now();
        let answer = within(LOOK_UP_TIME_LIMIT, self.place.get(&Record::file_name(key))).await;
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        answer?.map(|bytes| Record::unseal(&bytes, key, "the shared store's record")).transpose()
    }

    pub async fn put(&self, record: &Record) -> Result<(), Doubt> {
        within(self.time_left, self.place.put(Record::file_name(&record.key), seal(record))).await
    }
}

impl Place {
    async fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Doubt> {
        match self {
            Place::Directory(directory) => {
                let path = directory.join(name);
                blocking(move || files::read(&path, MAX_RECORD_BYTES).map_err(Doubt::unreadable(&path))).await
            }
            #[cfg(feature = "shared-store")]
            Place::Remote(remote) => remote.get(name).await,
        }
    }

    async fn put(&self, name: String, content: Vec<u8>) -> Result<(), Doubt> {
        match self {
            Place::Directory(directory) => {
                let directory = directory.clone();
                blocking(move || {
                    write_ignored(&directory, &name, &content).map_err(Doubt::unwritable(&directory))
                })
                .await
            }
            #[cfg(feature = "shared-store")]
            Place::Remote(remote) => remote.put(&name, content).await,
        }
    }
}

/// A store inside the repository would otherwise change the key with every record.
fn write_ignored(directory: &Path, name: &str, content: &[u8]) -> std::io::Result<()> {
    if !directory.join(".gitignore").exists() {
        files::replace(directory, ".gitignore", b"*\n")?;
    }
    files::replace(directory, name, content)
}

async fn within<T>(limit: Duration, request: impl Future<Output = Result<T, Doubt>>) -> Result<T, Doubt> {
    let too_slow = |_| Doubt::Store(format!("is too slow: no answer in {:.0}s", limit.as_secs_f64()));
    timeout(limit, request).await.map_err(too_slow)?
}
