//! Moves one output stream from the command to the evidence, and on to our own stream.

use std::io;

use tokio::sync::{Mutex, Notify, watch};

use super::Sink;
use super::platform::Pipe;
use crate::stream::Stream;

const SMALL_BUFFER_BYTES: usize = 4 * 1024;
const LARGE_BUFFER_BYTES: usize = 128 * 1024;

pub trait Observer: Send {
    /// The command is starting up, and has printed nothing yet.
    fn spawned(&mut self);
    /// It must not block, since the same task keeps the deadline. While it waits, so does the command.
    fn output(&mut self, stream: Stream, bytes: &[u8]) -> impl Future<Output = ()> + Send;
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Phase {
    Running,
    /// The command is over. Read what is in the pipe, and wait for no more.
    Draining,
    /// A run that we stopped no longer waits for our reader either.
    Abandoning,
}

#[derive(Default)]
pub struct PumpEnd {
    /// Some other process still has the pipe open.
    pub held: bool,
    pub undelivered: Option<io::Error>,
}

pub struct Pump<'a> {
    pub pipe: Pipe,
    pub sink: Option<Sink>,
    pub phase: watch::Receiver<Phase>,
    /// Told when our own stream takes no more.
    pub broken: &'a Notify,
}

impl Pump<'_> {
    pub async fn run(mut self, stream: Stream, observer: &Mutex<&mut impl Observer>) -> io::Result<PumpEnd> {
        let mut buffer = vec![0; SMALL_BUFFER_BYTES];
        let mut end = PumpEnd::default();
        // All that the command wrote fits in the pipe. Past that, we would be reading a daemon for ever.
        let mut left_to_drain = Pipe::MAX_BUFFERED_BYTES;
        loop {
            let read = tokio::select! {
                biased;
                () = reach(&mut self.phase, Phase::Draining) => None,
                read = self.pipe.read(&mut buffer) => Some(read?),
            };
            let read = match read {
                None if left_to_drain > 0 => {
                    let read = self.pipe.read_buffered(&mut buffer).await?;
                    left_to_drain = left_to_drain.saturating_sub(read.unwrap_or(0));
                    read
                }
                read => read,
            };
            let Some(length) = read else {
                self.pipe.leave_to_holder();
                return Ok(PumpEnd { held: true, ..end });
            };
            if length == 0 {
                return Ok(end);
            }
            observer.lock().await.output(stream, &buffer[..length]).await;
            if let Some(sink) = &self.sink {
                tokio::select! {
                    biased;
                    written = sink.write(&buffer[..length]) => if let Err(error) = written {
                        // Closing the pipe gives the command the SIGPIPE that it would get bare.
                        self.broken.notify_one();
                        return Ok(PumpEnd { held: false, undelivered: Some(error) });
                    },
                    () = reach(&mut self.phase, Phase::Abandoning) => {
                        end.undelivered = Some(io::Error::other("its reader had stalled"));
                        self.sink = None;
                    }
                }
            }
            if length == buffer.len() {
                buffer.resize((length * 8).min(LARGE_BUFFER_BYTES), 0);
                if length < LARGE_BUFFER_BYTES && buffer.len() == LARGE_BUFFER_BYTES {
                    self.pipe.widen();
                }
                // A flood never makes us wait, and the deadline is kept by this same task.
                tokio::task::yield_now().await;
            }
        }
    }
}

async fn reach(phase: &mut watch::Receiver<Phase>, wanted: Phase) {
    let _ = phase.wait_for(|phase| *phase >= wanted).await;
}
