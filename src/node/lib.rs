//! The Node addon. It carries JSON between lib/ and [`api`], and holds no rule.

mod calls;

use std::ffi::OsString;

use napi_derive::napi;
use serde_json::Value;

use didrun_core::api::{self, envelope, predicate};

#[napi]
pub fn constants() -> Value {
    api::constants()
}

/// The real environment of the process, as `Calls.start` takes one.
#[napi]
pub fn environment() -> String {
    let mut pairs = String::new();
    for (name, value) in std::env::vars_os() {
        pairs.extend([&name.to_string_lossy(), "\0", &value.to_string_lossy(), "\0"]);
    }
    pairs
}

#[napi]
pub fn exit_code(result: String) -> Value {
    envelope(api::exit_code(&result))
}

#[napi]
pub fn report(result: String) -> Value {
    envelope(api::report(&result))
}

#[napi]
pub fn describe(description: String) -> Value {
    envelope(predicate::describe(&description))
}

#[napi]
pub fn before(description: String) -> Value {
    envelope(predicate::before(&description))
}

#[napi]
pub fn check(description: String, result: String, before: Option<String>) -> Value {
    envelope(predicate::check(&description, &result, before.as_deref()))
}

/// Becomes the `didrun` command, and never returns.
#[napi(js_name = "main")]
pub fn command_line(arguments: Vec<String>) {
    // Node has replaced whatever was not UTF-8. The originals are known here, except under musl.
    let original: Vec<OsString> = std::env::args_os().collect();
    let original = &original[original.len().saturating_sub(arguments.len())..];
    let are_same =
        original.iter().map(|argument| argument.to_string_lossy()).eq(arguments.iter().map(String::as_str));
    didrun_core::cli::main(if are_same {
        original.to_vec()
    } else {
        arguments.into_iter().map(Into::into).collect()
    })
}

/// Where the command of a published package enters: see starter.rs.
#[unsafe(no_mangle)]
pub fn didrun_main(arguments: &[OsString]) -> ! {
    didrun_core::cli::main(arguments.to_vec())
}
