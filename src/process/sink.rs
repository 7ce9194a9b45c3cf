//! Writes to our own stdout or stderr without ever blocking the thread that keeps the deadlines.

use std::io;
use std::path::Path;
use std::sync::{Arc, mpsc};

use tokio::sync::{Mutex, oneshot};

use super::platform::OwnStream;
use crate::blocking::start_thread;
use crate::stream::Stream;

pub struct Sink {
    stream: OwnStream,
    /// Shared when both streams lead to one place, so that pieces arrive whole and in the order read.
    turn: Arc<Mutex<Option<Writer>>>,
}

/// Leads to a thread, started by the first write that has to wait.
type Writer = mpsc::Sender<(OwnStream, Vec<u8>, oneshot::Sender<io::Result<()>>)>;

impl Sink {
    /// Indexed by [`Stream`].
    pub fn both() -> [Sink; 2] {
        let [stdout, stderr] = Stream::BOTH.map(OwnStream::new);
        let turn = Arc::<Mutex<_>>::default();
        let stderr_turn = if stdout.is_same_as(&stderr) { turn.clone() } else { Arc::default() };
        [Sink { stream: stdout, turn }, Sink { stream: stderr, turn: stderr_turn }]
    }

    /// Dropping the future gives up the wait; the write may still happen.
    pub async fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut writer = self.turn.lock().await;
        let rest = &bytes[self.stream.write_without_waiting(bytes)?..];
        if rest.is_empty() {
            return Ok(());
        }
        if writer.is_none() {
            *writer = start_writer().ok();
        }
        // Short of threads, it is better to wait here than to lose the output, or the message that says so.
        let Some(writer) = &*writer else { return self.stream.write_all(rest) };
        let (reply, written) = oneshot::channel();
        let _ = writer.send((self.stream, rest.to_vec(), reply));
        written.await.map_err(io::Error::other)?
    }
}

fn start_writer() -> io::Result<Writer> {
    let (writer, pieces): (Writer, _) = mpsc::channel();
    let serve =
        move || pieces.iter().for_each(|(stream, bytes, reply)| drop(reply.send(stream.write_all(&bytes))));
    start_thread(serve).map(|_| writer)
}

/// Which of our own streams leads to the same place as `path`.
pub fn own_stream_at(path: &Path) -> Option<Stream> {
    Stream::BOTH.into_iter().find(|stream| OwnStream::new(*stream).is_at(path))
}
