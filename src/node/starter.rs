//! The native command of a published platform package. It runs the command line that the addon beside it
//! holds, so that the package does not carry the core twice. Node is not involved.

use std::error::Error;
use std::ffi::OsString;
use std::process::ExitCode;

const EXIT_NO_VERDICT: u8 = 2;

fn main() -> ExitCode {
    let Err(error) = start();
    eprintln!("didrun: cannot load the .node file that belongs beside this executable: {error}");
    ExitCode::from(EXIT_NO_VERDICT)
}

fn start() -> Result<std::convert::Infallible, Box<dyn Error>> {
    let ourselves = std::env::current_exe()?.canonicalize()?;
    let is_addon = |name: &str| name.starts_with("didrun.") && name.ends_with(".node");
    let addon = (ourselves.with_file_name("").read_dir()?.flatten())
        .find(|entry| entry.file_name().to_str().is_some_and(is_addon))
        .ok_or("there is none")?;
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    // SAFETY: one run of one compiler builds both files, so they agree on this function and on its types.
    unsafe {
        let addon = libloading::Library::new(addon.path())?;
        addon.get::<fn(&[OsString]) -> !>("didrun_main")?(&arguments)
    }
}
