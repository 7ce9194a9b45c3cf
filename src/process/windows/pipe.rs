//! Our ends of the command's pipes. Anonymous pipes cannot be polled, so each has a thread.

use std::io::{self, Read, Write};
use std::process::ChildStdin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

const PIECE_BYTES: usize = 64 * 1024;
/// A thread that finds nothing in this long is waiting on an empty pipe.
const QUIET: Duration = Duration::from_millis(100);

pub struct Pipe {
    pieces: mpsc::Receiver<io::Result<Vec<u8>>>,
    current: io::Cursor<Vec<u8>>,
}

impl Pipe {
    /// The pipe's own buffer, and the three pieces that can be on their way.
    pub const MAX_BUFFERED_BYTES: usize = 4 * PIECE_BYTES + 1;

    pub fn new(mut end: impl Read + Send + 'static) -> io::Result<Pipe> {
        let (sender, pieces) = mpsc::channel(1);
        // It reads on when nobody listens any more, so that a daemon on the other end is not hurt.
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; PIECE_BYTES];
            while let Some(read) = Some(end.read(&mut buffer)).filter(|read| !matches!(read, Ok(0))) {
                let failed = read.is_err();
                let _ = sender.blocking_send(read.map(|length| buffer[..length].to_vec()));
                if failed {
                    break;
                }
            }
        })?;
        Ok(Pipe { pieces, current: io::Cursor::default() })
    }

    pub async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = io::Cursor::new(self.pieces.recv().await.transpose()?.unwrap_or_default());
        }
        self.current.read(buffer)
    }

    /// `None` when the pipe is empty but still open.
    pub async fn read_buffered(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        tokio::time::timeout(QUIET, self.read(buffer)).await.ok().transpose()
    }

    /// The size of an anonymous pipe is fixed when it is made.
    pub fn widen(&self) {}

    pub fn leave_to_holder(self) {}
}

pub struct InputPipe(pub ChildStdin);

impl InputPipe {
    /// A command is free not to read its input, so a failed write is no error.
    pub async fn send(mut self, bytes: Arc<[u8]>) {
        let _ = crate::blocking::on_thread(move || self.0.write_all(&bytes)).await;
    }
}
