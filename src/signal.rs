//! A signal, which results give by its name.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub i32);

impl Signal {
    /// What a shell gives as the status of a command that this signal ended.
    pub fn exit_code(self) -> i64 {
        128 + i64::from(self.0)
    }

    #[cfg(unix)]
    fn name(self) -> Option<&'static str> {
        nix::sys::signal::Signal::try_from(self.0).ok().map(|known| known.as_str())
    }

    #[cfg(windows)]
    fn name(self) -> Option<&'static str> {
        let known = [(2, "SIGINT"), (9, "SIGKILL"), (15, "SIGTERM"), (21, "SIGBREAK")];
        known.into_iter().find(|(number, _)| *number == self.0).map(|(_, name)| name)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => out.write_str(name),
            None => write!(out, "SIG{}", self.0),
        }
    }
}

impl Serialize for Signal {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Signal {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Signal, D::Error> {
        let name = String::deserialize(from)?;
        let known = (1..128).map(Signal).find(|signal| signal.to_string() == name);
        known.ok_or_else(|| de::Error::custom(format!("{name} is no signal")))
    }
}
