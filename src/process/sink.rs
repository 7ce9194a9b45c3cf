//! Writes to our own stdout or stderr without ever blocking the thread that keeps the deadlines.

use std::io;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::platform::OwnStream;
use crate::stream::Stream;

pub struct Sink {
    stream: OwnStream,
    /// Shared when both streams lead to one place, so that pieces arrive whole and in the order read.
    turn: Arc<Mutex<()>>,
}

impl Sink {
    /// Indexed by [`Stream`].
    pub fn both() -> [Sink; 2] {
        let [stdout, stderr] = Stream::BOTH.map(OwnStream::new);
        let turn = Arc::<Mutex<()>>::default();
        let stderr_turn = if stdout.is_same_as(&stderr) { turn.clone() } else { Arc::default() };
        [Sink { stream: stdout, turn }, Sink { stream: stderr, turn: stderr_turn }]
    }

    /// Dropping the future gives up the wait; the write may still happen.
    pub async fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let _turn = self.turn.lock().await;
        let rest = &bytes[self.stream.write_without_waiting(bytes)?..];
        if rest.is_empty() {
            return Ok(());
        }
        let (stream, rest) = (self.stream, rest.to_vec());
        tokio::task::spawn_blocking(move || stream.write_all(&rest)).await?
    }
}

/// Which of our own streams leads to the same place as `path`.
pub fn own_stream_at(path: &std::path::Path) -> Option<Stream> {
    Stream::BOTH.into_iter().find(|stream| OwnStream::new(*stream).is_at(path))
}
