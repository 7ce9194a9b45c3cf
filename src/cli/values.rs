//! Parsers for the values of flags.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::spec::CountBy;

/// A bare number is seconds.
pub fn seconds(text: &str) -> Result<Duration, String> {
    duration(text, 1.0).ok_or_else(|| "give seconds, or a duration such as 500ms or 10m".into())
}

/// A bare number is milliseconds.
pub fn milliseconds(text: &str) -> Result<f64, String> {
    let duration = duration(text, 0.001).ok_or("give milliseconds, or a duration such as 2s")?;
    Ok((duration.as_secs_f64() * 1e6).round() / 1e3)
}

fn duration(text: &str, bare_unit_seconds: f64) -> Option<Duration> {
    match text.parse::<f64>() {
        Ok(number) => Duration::try_from_secs_f64(number * bare_unit_seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    }
}

pub fn whole_number(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| "give a whole number, 0 or more".into())
}

pub fn percent(text: &str) -> Result<f64, String> {
    text.strip_suffix('%').unwrap_or(text).parse().map_err(|_| "give a percentage, such as 10%".into())
}

pub fn count_by() -> impl TypedValueParser<Value = CountBy> {
    PossibleValuesParser::new(["max", "sum", "min", "matches"])
        .try_map(|name| serde_json::from_value(name.into()))
}

#[derive(Clone)]
pub struct ExitCodes(pub Vec<i64>);

pub fn exit_codes(text: &str) -> Result<ExitCodes, String> {
    let largest = if cfg!(windows) { u32::MAX } else { 255 };
    let code = |code: &str| code.trim().parse::<u32>().ok().filter(|code| *code <= largest).map(i64::from);
    let codes = text.split(',').map(code).collect::<Option<_>>();
    codes.map(ExitCodes).ok_or_else(|| format!("give exit codes from 0 to {largest}, such as 0,1"))
}
