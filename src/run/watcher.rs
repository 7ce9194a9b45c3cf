//! Hands the command's output to the probes and the captures.
//!
//! The task that reads the output also keeps the deadline. So once a probe may stall, all of them move
//! to a thread, and the command waits for them as it would for any slow reader. They also move there in a
//! flood, so that one piece is searched while the next is being read.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc;

use crate::blocking::start_thread;
use crate::evidence::Probes;
use crate::process::Observer;
use crate::stream::{Capture, Stream};

/// No probe searches before it has this much, and tiny writes are gathered up to it.
const PIECE_BYTES: usize = 8 * 1024;

const FLOOD_BYTES: usize = 2 << 20;

type Piece = (Stream, Vec<u8>);

pub struct Watcher {
    probes: Arc<Mutex<Probes>>,
    captures: Option<[Capture; 2]>,
    bytes_seen: usize,
    thread: Option<ProbeThread>,
}

struct ProbeThread {
    gathered: Piece,
    pieces: mpsc::Sender<Piece>,
    done: Pin<Box<dyn Future<Output = ()> + Send>>,
}

fn lock(probes: &Mutex<Probes>) -> MutexGuard<'_, Probes> {
    probes.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watcher {
    pub fn new(probes: Probes, capture: Option<usize>) -> Watcher {
        let captures = capture.map(|limit| Stream::BOTH.map(|_| Capture::new(limit)));
        Watcher { probes: Arc::new(Mutex::new(probes)), captures, bytes_seen: 0, thread: None }
    }

    /// Once the probes have had all of the output.
    pub async fn finish(self) -> (Probes, Option<[Capture; 2]>) {
        if let Some(ProbeThread { gathered, pieces, done }) = self.thread {
            let _ = pieces.send(gathered).await;
            drop(pieces);
            done.await;
        }
        (std::mem::take(&mut lock(&self.probes)), self.captures)
    }
}

impl Observer for Watcher {
    fn spawned(&mut self) {
        lock(&self.probes).warm_up();
    }

    async fn output(&mut self, stream: Stream, bytes: &[u8]) {
        if let Some(captures) = &mut self.captures {
            captures[stream as usize].push(bytes);
        }
        self.bytes_seen = self.bytes_seen.saturating_add(bytes.len());
        let may_stall = || self.bytes_seen > PIECE_BYTES / 2 && lock(&self.probes).may_stall();
        if self.thread.is_none() && (self.bytes_seen > FLOOD_BYTES || may_stall()) {
            self.thread = ProbeThread::start(self.probes.clone());
        }
        match &mut self.thread {
            Some(thread) => thread.feed(stream, bytes).await,
            None => lock(&self.probes).feed(stream, bytes),
        }
    }
}

impl ProbeThread {
    /// Without a thread, a search that may stall cannot start one either, and gives up at once.
    fn start(probes: Arc<Mutex<Probes>>) -> Option<ProbeThread> {
        let (pieces, mut inbox) = mpsc::channel::<Piece>(2);
        let done = start_thread(move || {
            while let Some((stream, bytes)) = inbox.blocking_recv() {
                lock(&probes).feed(stream, &bytes);
            }
        });
        Some(ProbeThread { gathered: (Stream::Stdout, Vec::new()), pieces, done: Box::pin(done.ok()?) })
    }

    async fn feed(&mut self, stream: Stream, bytes: &[u8]) {
        if self.gathered.0 != stream || self.gathered.1.len() >= PIECE_BYTES {
            // It fails only after a panic, which `done` passes on.
            let _ = self.pieces.send(std::mem::replace(&mut self.gathered, (stream, Vec::new()))).await;
        }
        self.gathered.1.extend_from_slice(bytes);
    }
}
