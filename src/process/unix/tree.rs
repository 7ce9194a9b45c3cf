//! The command and all that it started, wherever they have moved to.

use std::collections::{HashMap, HashSet};
use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use nix::libc;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::stat::fstat;
use nix::unistd::{Pid, getpgrp, getpid};

use super::lifeline::Lifeline;
use super::mark::Mark;
use super::wait::{self, reap};
use super::{table, terminal};
use crate::process::control::lock;
use crate::process::{Exit, Interrupt};
use crate::spec::{Input, Spec};

#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    /// In a terminal the command stays in our process group, as it would be bare. Handing the terminal
    /// to a group of its own would hide Ctrl-C from us and from the script or pager around us.
    Shared,
    OwnGroup,
    /// A command that gets no stdin fails to open the terminal, instead of freezing on it for good.
    OwnSession,
}

impl Grouping {
    pub fn for_input(input: &Input) -> Grouping {
        match (terminal::controlling(), input) {
            (None, _) => Grouping::OwnGroup,
            (Some(_), Input::Inherit) => Grouping::Shared,
            (Some(_), _) => Grouping::OwnSession,
        }
    }

    /// What kill(2) takes to reach the command that has this pid: it alone, or its whole group.
    pub fn target(self, pid: i32) -> i32 {
        if self == Grouping::Shared { pid } else { -pid }
    }
}

/// All of a tree that can fail to be made, and so comes before the spawn.
pub struct Seed {
    pub grouping: Grouping,
    pub lifeline: Lifeline,
    /// `None` where we adopt the orphans instead.
    pub mark: Option<Mark>,
    pipe_inodes: Vec<u64>,
    ptys: Vec<OwnedFd>,
}

impl Seed {
    pub fn new(grouping: Grouping, spec: &Spec, outputs: [&OwnedFd; 2]) -> io::Result<Seed> {
        let (mut pipe_inodes, mut ptys) = (Vec::new(), Vec::new());
        for output in outputs {
            if spec.tty { ptys.push(output.try_clone()?) } else { pipe_inodes.push(fstat(output)?.st_ino) }
        }
        #[cfg(target_os = "linux")]
        if spec.sole_child {
            let _ = nix::sys::prctl::set_child_subreaper(true);
        }
        let mark = (!spec.sole_child).then(Mark::new);
        Ok(Seed { grouping, lifeline: Lifeline::new()?, mark, pipe_inodes, ptys })
    }

    pub fn grow(self, leader: Pid) -> Tree {
        Tree {
            leader,
            own_group: self.grouping != Grouping::Shared,
            spawned_at: Instant::now(),
            known: Mutex::default(),
            released: AtomicBool::new(false),
            seed: self,
        }
    }
}

/// The leader is reaped only when this is dropped, so until then its pid and group cannot be reused.
pub struct Tree {
    leader: Pid,
    own_group: bool,
    spawned_at: Instant,
    /// Everything ever found in the tree, since a parent's death cuts the trail to its children.
    known: Mutex<HashSet<(u64, i32)>>,
    released: AtomicBool,
    seed: Seed,
}

struct Member {
    pid: Pid,
    group: i32,
    is_stopped: bool,
    /// A didrun further down passes signals to this one itself.
    is_delegated: bool,
}

impl Tree {
    pub async fn exit(&self) -> io::Result<Exit> {
        wait::exit_of(self.leader, self.seed.mark.is_none()).await
    }

    /// Reaches each member once.
    pub fn signal(&self, interrupt: Interrupt) {
        let Ok(signal) = Signal::try_from(interrupt.signal) else { return };
        let members = self.members();
        self.send(&members, signal, |member| member.is_delegated || has_had(member, interrupt));
        for member in members.iter().filter(|member| member.is_stopped) {
            let _ = kill(member.pid, Signal::SIGCONT);
        }
    }

    pub fn kill(&self) {
        self.send(&self.members(), Signal::SIGKILL, |_| false);
    }

    pub fn suspend(&self, interrupt: Interrupt) {
        // A group with no terminal takes no notice of SIGTSTP.
        let signal = if self.own_group { Signal::SIGSTOP } else { Signal::SIGTSTP };
        self.send(&self.members(), signal, |member| has_had(member, interrupt));
    }

    pub fn resume(&self) {
        self.send(&self.members(), Signal::SIGCONT, |_| false);
    }

    pub fn resize(&self) {
        if !self.seed.ptys.is_empty() {
            self.seed.ptys.iter().for_each(terminal::copy_size_to);
            self.send(&self.members(), Signal::SIGWINCH, |_| false);
        }
    }

    pub fn is_alive(&self) -> bool {
        !self.members().is_empty()
    }

    /// The run is over, and whatever it left in the background may stay.
    pub fn release(&self) {
        self.released.store(true, Ordering::Relaxed);
    }

    fn send(&self, members: &[Member], signal: Signal, spared: impl Fn(&Member) -> bool) {
        // The group first: that is atomic, so nothing forked meanwhile is missed.
        if self.own_group {
            let _ = killpg(self.leader, signal);
        }
        for member in members {
            let was_in_group = self.own_group && member.group == self.leader.as_raw();
            if !was_in_group && !spared(member) {
                let _ = kill(member.pid, signal);
            }
        }
    }

    /// The living members, parents first.
    fn members(&self) -> Vec<Member> {
        let table = table::read(self.spawned_at);
        let (leader, ourselves) = (self.leader.as_raw(), getpid().as_raw());
        let Some(first) = table.iter().position(|entry| entry.pid == leader) else {
            // Without /proc, the leader and its group are all that can be reached.
            let leader = Member { pid: self.leader, group: leader, is_stopped: false, is_delegated: false };
            return kill(self.leader, None).map(|()| leader).into_iter().collect();
        };
        let mut known = lock(&self.known);
        // For each member, whether its children are delegated.
        let mut delegates = HashMap::new();
        let mut members = Vec::new();
        // Nothing older than the leader is ever ours, whatever descriptors it has been handed.
        for entry in &table[first..] {
            let belongs = entry.pid == leader
                || entry.group == leader
                || delegates.contains_key(&entry.parent)
                || known.contains(&entry.birth())
                || self.seed.mark.map_or(entry.parent == ourselves, |mark| mark.is_on(entry.pid))
                || (entry.parent != ourselves && entry.writes_to(&self.seed.pipe_inodes));
            if belongs {
                let is_delegated = delegates.get(&entry.parent) == Some(&true);
                delegates.insert(entry.pid, is_delegated || entry.is_didrun);
                known.insert(entry.birth());
                let (pid, group, is_stopped) = (Pid::from_raw(entry.pid), entry.group, entry.is_stopped);
                members.extend((!entry.is_zombie).then_some(Member { pid, group, is_stopped, is_delegated }));
            }
        }
        members
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !*self.released.get_mut() {
            self.kill();
        }
        let leader = self.leader;
        if !reap(leader, libc::WNOHANG) {
            let _ = std::thread::Builder::new().spawn(move || reap(leader, 0));
        }
    }
}

fn has_had(member: &Member, interrupt: Interrupt) -> bool {
    interrupt.from_terminal && member.group == getpgrp().as_raw()
}

/// Reaps the dead that were left to us. Our own helpers, such as git, stay in our group and are not touched.
pub fn reap_orphans(trees: &[Arc<Tree>]) {
    for entry in table::read(Instant::now()).iter().filter(|entry| entry.is_zombie) {
        let pid = Pid::from_raw(entry.pid);
        let is_ours = entry.group == getpgrp().as_raw() || trees.iter().any(|tree| tree.leader == pid);
        if entry.parent == getpid().as_raw() && !is_ours {
            reap(pid, libc::WNOHANG);
        }
    }
}
