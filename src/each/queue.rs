//! Results that wait for their turn. Behind one slow file there can be thousands, so they spill to disk.

use std::collections::HashMap;
use std::io;

use super::FileResult;
use crate::formats::Cases;
use crate::spill::{Spill, Spilled};

const MEMORY_BYTES: usize = 4 << 20;
/// Roughly what a result or a test case takes up, apart from captured output.
const OVERHEAD_BYTES: usize = 1024;

#[derive(Default)]
pub struct InOrder {
    next: usize,
    waiting: HashMap<usize, Waiting>,
    bytes_in_memory: usize,
    spill: Spill,
}

enum Waiting {
    InMemory(Box<FileResult>),
    OnDisk(Spilled, Cases),
}

fn weight(file: &FileResult) -> usize {
    let output = file.result.as_ref().map_or(0, |result| result.stdout.len() + result.stderr.len());
    output + OVERHEAD_BYTES * (1 + file.cases.len())
}

impl InOrder {
    /// With no room on disk either, it stays in memory, and the queue [is full](Self::is_full).
    pub fn push(&mut self, index: usize, mut result: FileResult) {
        let fits = index == self.next || self.bytes_in_memory + weight(&result) <= MEMORY_BYTES;
        let cases = std::mem::take(&mut result.cases);
        let waiting = match (!fits).then(|| self.spill.put(&result).ok()).flatten() {
            Some(rest) => Waiting::OnDisk(rest, cases.moved_to(&mut self.spill)),
            None => {
                result.cases = cases;
                self.bytes_in_memory += weight(&result);
                Waiting::InMemory(Box::new(result))
            }
        };
        self.waiting.insert(index, waiting);
    }

    /// No job should start until the file whose turn it is has finished.
    pub fn is_full(&self) -> bool {
        self.bytes_in_memory > MEMORY_BYTES
    }

    pub fn pop(&mut self) -> io::Result<Option<FileResult>> {
        let Some(waiting) = self.waiting.remove(&self.next) else { return Ok(None) };
        self.next += 1;
        Ok(Some(match waiting {
            Waiting::InMemory(result) => {
                self.bytes_in_memory -= weight(&result);
                *result
            }
            Waiting::OnDisk(rest, cases) => FileResult { cases, ..rest.read()? },
        }))
    }
}
