//! Reads the variables that describe a remote store. No message repeats a value: it may hold a secret.

use url::Url;

use crate::once::{CannotSkip, Environment};

pub fn parse_url(text: &str, variable: &str) -> Result<Url, CannotSkip> {
    let url = Url::parse(text).map_err(|error| bad(format!("{variable} is not a URL: {error}")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(bad(format!(
            "{variable} holds a user or password; credentials have their own variables"
        )));
    }
    Ok(url)
}

pub fn credential(environment: &Environment, variable: &str) -> Result<Option<String>, CannotSkip> {
    match environment.text(variable).map(str::trim) {
        Some(value) if !value.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(bad(format!("{variable} has a character that no HTTP header can carry")))
        }
        value => Ok(value.map(String::from)),
    }
}

pub fn bad(problem: String) -> CannotSkip {
    CannotSkip::BadBackend(problem)
}
