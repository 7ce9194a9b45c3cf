//! Whether another process that works in the repository has written anything. No system says who wrote a given
//! file, but Linux and macOS say how much each process has written.

use std::path::Path;

use crate::process::{Writer, other_writers_in};

/// They only keep a copy of the check's output.
const HARMLESS: &[&str] = &["tee", "script"];

#[derive(Default)]
pub struct OtherWriters(Vec<Writer>);

impl OtherWriters {
    pub fn now(root: &Path) -> OtherWriters {
        OtherWriters(other_writers_in(root))
    }

    /// The names of those that have written since.
    pub fn active_by_now(&self, root: &Path) -> Vec<String> {
        let is_active = |now: &Writer| {
            let before = self.0.iter().find(|before| before.pid == now.pid);
            now.bytes != before.map_or(0, |before| before.bytes) && !HARMLESS.contains(&&*now.name)
        };
        other_writers_in(root)
            .into_iter()
            .filter(is_active)
            .map(|writer| format!("{} with pid {}", writer.name, writer.pid))
            .collect()
    }
}
