//! The envelope around every stored JSON value: `{"version":1,"checksum":"…","body":…}` on one line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::once::CannotSkip;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    version: u64,
    /// The BLAKE3 hash of the body's text.
    checksum: &'a str,
    #[serde(borrow)]
    body: &'a RawValue,
}

/// All that a newer format is trusted to have in common with this one.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

pub fn to_envelope(value: &impl Serialize) -> Vec<u8> {
    let body = serde_json::value::to_raw_value(value).expect("stored values are plain data");
    let envelope = Envelope { version: VERSION, checksum: &checksum(&body), body: &body };
    let mut line = serde_json::to_vec(&envelope).expect("an envelope is plain data");
    line.push(b'\n');
    line
}

/// `what` names the value in an error.
pub fn open_envelope<T: DeserializeOwned>(bytes: &[u8], what: &'static str) -> Result<T, CannotSkip> {
    let corrupt = |_| CannotSkip::Corrupt(what);
    let Versioned { version } = serde_json::from_slice(bytes).map_err(corrupt)?;
    if version > VERSION {
        return Err(CannotSkip::NewerFormat { what, version });
    }
    let envelope: Envelope = serde_json::from_slice(bytes).map_err(corrupt)?;
    if version != VERSION || envelope.checksum != checksum(envelope.body) {
        return Err(CannotSkip::Corrupt(what));
    }
    serde_json::from_str(envelope.body.get()).map_err(corrupt)
}

fn checksum(body: &RawValue) -> String {
    blake3::hash(body.get().as_bytes()).to_string()
}
