//! One check's dealings with the shared store, if there is one: a look-up, and later perhaps a result.

use super::decision::SharedAnswer;
use super::store::{Record, SharedStore};
use super::{BACKEND_VAR, Doubt, Environment, blocking};

#[derive(Default)]
pub struct Consultation {
    /// Absent also when it is of no use to record there.
    store: Option<SharedStore>,
    pub answer: Option<SharedAnswer>,
}

impl Consultation {
    pub async fn look_up(&mut self, environment: &Environment, key: &str) -> Result<(), Doubt> {
        let Some(backend) = environment.var(BACKEND_VAR) else { return Ok(()) };
        let (backend, environment) = (backend.to_owned(), environment.clone());
        let mut store = blocking(move || SharedStore::open(&backend, &environment)).await?;
        let record = store.get(key).await;
        let id = store.id.clone();
        if !store.is_read_only && !matches!(record, Err(Doubt::Refused(_))) {
            self.store = Some(store);
        }
        self.answer = Some(SharedAnswer { store: id, record: record? });
        Ok(())
    }

    pub async fn publish(&self, record: &Record) -> Result<(), Doubt> {
        match &self.store {
            Some(store) => store.put(record).await,
            None => Ok(()),
        }
    }
}
