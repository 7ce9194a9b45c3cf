//! Reads an options object key by key, so that an error names the option, what it wants and what came.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::Error;

pub struct Options {
    given: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Options {
    pub fn new(options: Value) -> Result<Options, Error> {
        match options {
            Value::Object(given) => Ok(Options { given, known: Vec::new() }),
            Value::Null => Options::new(Map::new().into()),
            other => Err(Error::invalid(format!("the options must be an object, not {}", shown(&other)))),
        }
    }

    /// Null is the same as absent.
    pub fn take<T: DeserializeOwned>(
        &mut self,
        name: &'static str,
        wanted: &str,
    ) -> Result<Option<T>, Error> {
        self.take_as(name, wanted, Some)
    }

    pub fn take_as<T: DeserializeOwned, U>(
        &mut self,
        name: &'static str,
        wanted: &str,
        convert: impl FnOnce(T) -> Option<U>,
    ) -> Result<Option<U>, Error> {
        self.known.push(name);
        let Some(value) = self.given.remove(name).filter(|value| !value.is_null()) else { return Ok(None) };
        // The values of `env` may be secrets.
        let came = || if name == "env" { String::new() } else { format!(", not {}", shown(&value)) };
        let converted = T::deserialize(&value).ok().and_then(convert);
        converted.map(Some).ok_or_else(|| Error::invalid(format!("{name} must be {wanted}{}", came())))
    }

    pub fn require<T: DeserializeOwned>(&mut self, name: &'static str, wanted: &str) -> Result<T, Error> {
        self.take(name, wanted)?
            .ok_or_else(|| Error::invalid(format!("{name} must be {wanted}, and is missing")))
    }

    pub fn flag(&mut self, name: &'static str) -> Result<bool, Error> {
        self.take(name, "true or false").map(Option::unwrap_or_default)
    }

    pub fn milliseconds(&mut self, name: &'static str) -> Result<Option<Duration>, Error> {
        self.take_as(name, "a number of milliseconds, 0 or more", |ms: f64| {
            Duration::try_from_secs_f64(ms / 1e3).ok()
        })
    }

    pub fn into_rest(self) -> Map<String, Value> {
        self.given
    }

    /// Refuses whatever has not been taken.
    pub fn finish(self) -> Result<(), Error> {
        match self.given.keys().next() {
            Some(name) => {
                Err(Error::invalid(format!("unknown option {name}; there are {}", self.known.join(", "))))
            }
            None => Ok(()),
        }
    }
}

/// The bindings send what JSON cannot hold, such as NaN or a function, as `{ "unfit": description }`.
pub fn shown(value: &Value) -> String {
    value["unfit"].as_str().map_or_else(|| format!("{:.80}", value.to_string()), str::to_owned)
}
