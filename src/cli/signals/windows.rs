//! The console tells every attached process about Ctrl-C, so didrun only has to outlive it and wait.

use std::io;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use crate::process::{Control, Interrupt};

const SIGINT: i32 = 2;
const SIGBREAK: i32 = 21;

static CONTROL: OnceLock<Control> = OnceLock::new();

/// Runs on a thread of its own. Any other event ends us, and the job takes the command along.
extern "system" fn on_event(event: u32) -> i32 {
    let (Some(control), CTRL_C_EVENT | CTRL_BREAK_EVENT) = (CONTROL.get(), event) else { return 0 };
    let signal = if event == CTRL_C_EVENT { SIGINT } else { SIGBREAK };
    match control.interruption() {
        None => control.interrupt(Interrupt { signal, from_terminal: true, impatient: false }),
        Some(_) => control.kill(),
    }
    1
}

pub struct Signals;

impl Signals {
    pub fn install() -> io::Result<Signals> {
        // SAFETY: the handler has the right signature and lives as long as the process.
        match unsafe { SetConsoleCtrlHandler(Some(on_event), 1) } {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(Signals),
        }
    }

    pub async fn steer<T>(self, control: &Control, work: impl Future<Output = T>) -> T {
        CONTROL.get_or_init(|| control.clone());
        work.await
    }
}

/// The status by which shells know a process that Ctrl-C ended.
pub fn end_by(_: i32) -> i64 {
    STATUS_CONTROL_C_EXIT.into()
}
