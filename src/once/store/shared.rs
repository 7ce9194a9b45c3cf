//! The store that `DIDRUN_BACKEND` names: one record for each key, which the last writer replaces.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};

use super::envelope::{open_envelope, to_envelope};
use super::record::{MAX_RECORD_BYTES, Record};
#[cfg(feature = "shared-store")]
use super::remote::Remote;
use crate::atomic_file;
use crate::blocking::on_thread;
use crate::once::traced::Footprint;
use crate::once::{CannotSkip, Environment, files};

/// For the look-up and the recording together.
pub const STORE_TIME_LIMIT: Duration = Duration::from_secs(10);
/// Leaves a store that was too slow to answer some time to be told of a failure.
pub const LOOK_UP_TIME_LIMIT: Duration = Duration::from_secs(8);

const MAX_FOOTPRINTS_BYTES: u64 = 32 << 20;

/// A directory of our own, so that its `.gitignore` hides nothing of the user's.
const RECORDS_DIRECTORY: &str = "didrun-v1";

pub struct SharedStore {
    backend: Backend,
    /// Tells this store from another without showing where it is.
    id: String,
    is_read_only: bool,
    /// Later look-ups do not wait for it again.
    was_too_slow: OnceLock<CannotSkip>,
}

enum Backend {
    Directory(PathBuf),
    #[cfg(feature = "shared-store")]
    Remote(Remote),
}

impl SharedStore {
    /// Blocks while it loads certificates, and sends nothing.
    pub fn open(backend: &OsStr, environment: &Environment) -> Result<SharedStore, CannotSkip> {
        let (backend, location) = match backend.to_str().filter(|backend| backend.contains("://")) {
            #[cfg(feature = "shared-store")]
            Some(url) => {
                let remote = Remote::open(url, environment)?;
                let location = remote.location().into();
                (Backend::Remote(remote), location)
            }
            #[cfg(not(feature = "shared-store"))]
            Some(_) => {
                return Err(CannotSkip::BadBackend("this build of didrun takes only a directory".into()));
            }
            None if ["0", "off", "no", "none", "false"]
                .iter()
                .any(|word| backend.eq_ignore_ascii_case(word)) =>
            {
                return Err(CannotSkip::BadBackend("to turn skipping off, set it to nothing".into()));
            }
            None => {
                let directory = environment.cwd.join(backend).join(RECORDS_DIRECTORY);
                (Backend::Directory(directory.clone()), directory.into_os_string())
            }
        };
        Ok(SharedStore {
            backend,
            id: blake3::hash(location.as_encoded_bytes()).to_string(),
            is_read_only: environment.is_on("DIDRUN_BACKEND_READONLY"),
            was_too_slow: OnceLock::new(),
        })
    }

    async fn get(&self, key: &str) -> Result<Option<Record>, CannotSkip> {
        let found = self.fetch(Record::file_name(key), MAX_RECORD_BYTES).await?;
        found.map(|bytes| Record::open_envelope(&bytes, key, "the shared store's record")).transpose()
    }

    /// Newest first. `terms` is the hash of all of a traced key but its files.
    pub async fn footprints(&self, terms: &str) -> Result<Vec<Footprint>, CannotSkip> {
        let found = self.fetch(footprints_name(terms), MAX_FOOTPRINTS_BYTES).await?;
        found.map_or(Ok(Vec::new()), |bytes| open_envelope(&bytes, "the shared store's list of paths"))
    }

    async fn fetch(&self, name: String, max_bytes: u64) -> Result<Option<Vec<u8>>, CannotSkip> {
        if let Some(problem) = self.was_too_slow.get() {
            return Err(problem.clone());
        }
        let answer = within(LOOK_UP_TIME_LIMIT, self.backend.get(&name, max_bytes)).await;
        if let Err(problem @ CannotSkip::SlowStore(_)) = &answer {
            self.was_too_slow.get_or_init(|| problem.clone());
        }
        answer
    }
}

fn footprints_name(terms: &str) -> String {
    format!("{terms}.paths.json")
}

/// What the shared store answered just now.
#[derive(Clone)]
pub struct SharedAnswer {
    pub store: String,
    pub record: Option<Record>,
}

impl SharedAnswer {
    pub fn sighting(&self) -> Sighting {
        Sighting { store: self.store.clone(), record: self.record.as_ref().map(Record::fingerprint) }
    }
}

/// What a shared store held for a key. It orders results without trusting two machines' clocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub store: String,
    /// The record's fingerprint, if there was one.
    pub record: Option<String>,
}

/// One check's dealings with the shared store, if there is one: a look-up, and later perhaps a result.
#[derive(Default)]
pub struct SharedLookup {
    /// With the time left for recording. Absent also when it is of no use to record there.
    store: Option<(Arc<SharedStore>, Duration)>,
    pub answer: Option<SharedAnswer>,
}

impl SharedLookup {
    pub async fn look_up(&mut self, store: Arc<SharedStore>, key: &str) -> Result<(), CannotSkip> {
        let started = Instant::now();
        let record = store.get(key).await;
        let waited = if store.was_too_slow.get().is_some() { LOOK_UP_TIME_LIMIT } else { started.elapsed() };
        if !store.is_read_only && !matches!(record, Err(CannotSkip::Refused(_))) {
            self.store = Some((store.clone(), STORE_TIME_LIMIT.saturating_sub(waited)));
        }
        self.answer = Some(SharedAnswer { store: store.id.clone(), record: record? });
        Ok(())
    }

    pub fn can_publish(&self) -> bool {
        self.store.is_some()
    }

    /// The oldest are left off until the rest fit.
    pub async fn publish_footprints(
        &self,
        terms: &str,
        mut footprints: Vec<Footprint>,
    ) -> Result<(), CannotSkip> {
        let Some((store, time_left)) = &self.store else { return Ok(()) };
        let mut content = to_envelope(&footprints);
        while content.len() as u64 > MAX_FOOTPRINTS_BYTES && footprints.pop().is_some() {
            content = to_envelope(&footprints);
        }
        within(*time_left, store.backend.put(footprints_name(terms), content)).await
    }

    pub async fn publish(&self, records: &[Record]) -> Result<(), CannotSkip> {
        let Some((store, time_left)) = &self.store else { return Ok(()) };
        let put_all = async {
            for record in records {
                store.backend.put(Record::file_name(&record.key), to_envelope(record)).await?;
            }
            Ok(())
        };
        within(*time_left, put_all).await
    }
}

impl Backend {
    async fn get(&self, name: &str, max_bytes: u64) -> Result<Option<Vec<u8>>, CannotSkip> {
        match self {
            Backend::Directory(directory) => {
                let path = directory.join(name);
                on_thread(move || files::read(&path, max_bytes))
                    .await
                    .flatten()
                    .map_err(CannotSkip::unreadable(directory))
            }
            #[cfg(feature = "shared-store")]
            Backend::Remote(remote) => remote.get(name, max_bytes).await,
        }
    }

    async fn put(&self, name: String, content: Vec<u8>) -> Result<(), CannotSkip> {
        match self {
            Backend::Directory(directory) => {
                let place = directory.clone();
                let written = on_thread(move || write_ignored(&place, &name, &content)).await;
                written.flatten().map_err(CannotSkip::unwritable(directory))
            }
            #[cfg(feature = "shared-store")]
            Backend::Remote(remote) => remote.put(&name, content).await,
        }
    }
}

/// A store inside the repository would otherwise change the key with every record.
fn write_ignored(directory: &Path, name: &str, content: &[u8]) -> std::io::Result<()> {
    if !directory.join(".gitignore").exists() {
        std::fs::create_dir_all(directory)?;
        atomic_file::replace(&directory.join(".gitignore"), b"*\n", None)?;
    }
    atomic_file::replace(&directory.join(name), content, None)
}

async fn within<T>(
    limit: Duration,
    request: impl Future<Output = Result<T, CannotSkip>>,
) -> Result<T, CannotSkip> {
    let too_slow = |_| CannotSkip::SlowStore(limit.as_secs_f64());
    timeout(limit, request).await.map_err(too_slow)?
}
