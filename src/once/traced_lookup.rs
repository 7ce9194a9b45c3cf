//! Finds a traced pass. A check's recent footprints, this clone's and then the shared store's, each give a key.

use std::sync::Arc;

use super::identity::Identity;
use super::recorded_pass::RecordedPass;
use super::store::{SharedLookup, SharedStore};
use super::traced::Footprint;
use super::working_copy::WorkingCopy;
use super::{CannotSkip, Reason};
use crate::blocking::blocking;

/// It bounds the requests of a look-up.
const SHARED_FOOTPRINTS: usize = 4;

pub struct TracedLookup {
    /// All of the key but the files.
    pub base: Arc<Identity>,
    /// The keys that were tried. If one has a pass, it is the last.
    pub tried: Vec<Attempt>,
    /// `None` until the shared store has been asked.
    shared_footprints: Option<Vec<Footprint>>,
}

pub struct Attempt {
    pub identity: Arc<Identity>,
    pub shared: SharedLookup,
    pub has_pass: bool,
}

impl TracedLookup {
    pub fn new(base: Identity) -> TracedLookup {
        TracedLookup { base: base.into(), tried: Vec::new(), shared_footprints: None }
    }

    /// With `try_all`, it goes on after a pass, to find every pass that a failure would contradict.
    pub async fn find_pass(
        &mut self,
        copy: &Arc<WorkingCopy>,
        store: Option<&Arc<SharedStore>>,
        mut identities: Vec<Identity>,
        try_all: bool,
    ) -> Result<Option<RecordedPass>, CannotSkip> {
        loop {
            for identity in identities.drain(..).map(Arc::new) {
                if self.tried.iter().any(|attempt| attempt.identity.hash == identity.hash) {
                    continue;
                }
                let mut shared = SharedLookup::default();
                if let Some(store) = store {
                    shared.look_up(store.clone(), &identity.shared_hash).await?;
                }
                let (copy, answer, here) = (copy.clone(), shared.answer.clone(), identity.clone());
                let found = blocking(move || copy.find_pass(&here, answer.as_ref())).await;
                self.tried.push(Attempt { identity, shared, has_pass: found.is_ok() });
                match found {
                    Ok(pass) if !try_all => return Ok(Some(pass)),
                    Err(Reason::CannotSkip(problem)) => return Err(problem),
                    _ => {}
                }
            }
            let Some(store) = store.filter(|_| self.shared_footprints.is_none()) else { return Ok(None) };
            let footprints = self.fetch(store).await?.to_vec();
            let (copy, base) = (copy.clone(), self.base.clone());
            identities = blocking(move || {
                footprints
                    .iter()
                    .map(|footprint| copy.identify_by(footprint, &base))
                    .collect::<Result<_, _>>()
            })
            .await?;
        }
    }

    /// Puts the footprint of `identity` first among those of the shared store, where others will find it.
    pub async fn share(
        &mut self,
        store: &Arc<SharedStore>,
        through: &SharedLookup,
        identity: &Identity,
    ) -> Result<(), CannotSkip> {
        if !through.can_publish() {
            return Ok(());
        }
        let footprint = Footprint::of(identity);
        let known = self.fetch(store).await?;
        if known.first() == Some(&footprint) {
            return Ok(());
        }
        let earlier = known.iter().filter(|other| **other != footprint).take(SHARED_FOOTPRINTS - 1);
        let all = [&footprint].into_iter().chain(earlier).cloned().collect();
        through.publish_footprints(&self.base.shared_hash, all).await
    }

    async fn fetch(&mut self, store: &SharedStore) -> Result<&[Footprint], CannotSkip> {
        if self.shared_footprints.is_none() {
            // Whatever the answer, it is not asked for again, and a damaged list is replaced.
            self.shared_footprints = Some(Vec::new());
            let mut fetched = store.footprints(&self.base.shared_hash).await?;
            fetched.truncate(SHARED_FOOTPRINTS);
            self.shared_footprints = Some(fetched);
        }
        Ok(self.shared_footprints.as_deref().unwrap_or_default())
    }
}
