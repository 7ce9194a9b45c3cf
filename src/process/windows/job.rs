//! The command and all that it started, held in a job object.
//!
//! process-wrap cannot say whether a job is empty, or let go of one that kills on close.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::{GetExitCodeProcess, INFINITE, WaitForSingleObject};

use crate::process::{Exit, Interrupt};

const KILLED_CODE: u32 = 137;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// std does not give out the main thread's handle, which ResumeThread would need.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// Until it is released, closing the job kills its members, also when we die.
pub struct Tree {
    job: OwnedHandle,
    leader: Child,
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Tree {
    /// Takes a suspended process into a new job, and lets it run.
    pub fn adopt(mut leader: Child) -> io::Result<Tree> {
        match Tree::enclose(&leader) {
            Ok(job) => Ok(Tree { job, leader }),
            Err(error) => {
                let _ = leader.kill();
                Err(error)
            }
        }
    }

    fn enclose(leader: &Child) -> io::Result<OwnedHandle> {
        // SAFETY: the new handle is checked before it is owned, and the process handle is alive.
        unsafe {
            let job = CreateJobObjectW(null(), null());
            check(i32::from(!job.is_null()))?;
            let job = OwnedHandle::from_raw_handle(job);
            // No BREAKAWAY_OK: where a job allows it, Cygwin, and so Git Bash, starts every child outside.
            set_limits(&job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
            check(AssignProcessToJobObject(job.as_raw_handle(), leader.as_raw_handle()))?;
            match NtResumeProcess(leader.as_raw_handle()) {
                0.. => Ok(job),
                status => Err(io::Error::other(format!("it could not be resumed ({status:#x})"))),
            }
        }
    }

    pub async fn exit(&self) -> io::Result<Exit> {
        let process = self.leader.as_handle().try_clone_to_owned()?;
        let wait = move || {
            let mut code = 0;
            // SAFETY: the handle is owned by this closure.
            check(unsafe {
                WaitForSingleObject(process.as_raw_handle(), INFINITE);
                GetExitCodeProcess(process.as_raw_handle(), &mut code)
            })?;
            Ok(Exit::Code(code.into()))
        };
        crate::blocking::on_thread(wait).await?
    }

    /// The console has already told every process about a Ctrl-C. There is no other polite request.
    pub fn signal(&self, interrupt: Interrupt) {
        if !interrupt.from_terminal {
            self.kill();
        }
    }

    pub fn kill(&self) {
        // SAFETY: the handle is alive.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), KILLED_CODE) };
    }

    pub fn is_alive(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (into, size) = ((&raw mut counts).cast(), size_of_val(&counts) as u32);
        let (job, class) = (self.job.as_raw_handle(), JobObjectBasicAccountingInformation);
        // SAFETY: the buffer is the struct that this class of information fills.
        unsafe { QueryInformationJobObject(job, class, into, size, null_mut()) };
        counts.ActiveProcesses > 0
    }

    /// The run is over, and whatever it left in the background may stay.
    pub fn release(&self) {
        let _ = set_limits(&self.job, JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    }
}

fn set_limits(job: &OwnedHandle, flags: JOB_OBJECT_LIMIT) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    let (from, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the buffer is the struct that this class of information takes.
    check(unsafe {
        SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, from, size)
    })
}
