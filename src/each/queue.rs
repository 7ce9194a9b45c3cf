//! Results that wait for their turn. Behind one slow file there can be thousands, so they spill to disk.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::FileResult;

const MEMORY_BYTES: usize = 4 << 20;
/// Roughly what a result or a test case takes up, apart from captured output.
const OVERHEAD_BYTES: usize = 1024;

#[derive(Default)]
pub struct InOrder {
    next: usize,
    waiting: HashMap<usize, Waiting>,
    bytes_in_memory: usize,
    spill: Option<File>,
}

enum Waiting {
    InMemory(Box<FileResult>),
    OnDisk { offset: u64, length: usize },
}

fn weight(file: &FileResult) -> usize {
    let output = file.result.as_ref().map_or(0, |result| result.stdout.len() + result.stderr.len());
    output + OVERHEAD_BYTES * (1 + file.cases.len())
}

impl InOrder {
    /// With no room on disk either, it stays in memory, and the queue [is full](Self::is_full).
    pub fn push(&mut self, index: usize, result: FileResult) {
        let fits = index == self.next || self.bytes_in_memory + weight(&result) <= MEMORY_BYTES;
        let waiting = (!fits).then(|| self.put_on_disk(&result).ok()).flatten().unwrap_or_else(|| {
            self.bytes_in_memory += weight(&result);
            Waiting::InMemory(Box::new(result))
        });
        self.waiting.insert(index, waiting);
    }

    /// No job should start until the file whose turn it is has finished.
    pub fn is_full(&self) -> bool {
        self.bytes_in_memory > MEMORY_BYTES
    }

    fn put_on_disk(&mut self, result: &FileResult) -> io::Result<Waiting> {
        let (bytes, spill) = (serde_json::to_vec(result)?, self.spill()?);
        let offset = spill.seek(SeekFrom::End(0))?;
        spill.write_all(&bytes)?;
        Ok(Waiting::OnDisk { offset, length: bytes.len() })
    }

    pub fn pop(&mut self) -> io::Result<Option<FileResult>> {
        let Some(waiting) = self.waiting.remove(&self.next) else { return Ok(None) };
        self.next += 1;
        Ok(Some(match waiting {
            Waiting::InMemory(result) => {
                self.bytes_in_memory -= weight(&result);
                *result
            }
            Waiting::OnDisk { offset, length } => {
                let (mut bytes, spill) = (vec![0; length], self.spill()?);
                spill.seek(SeekFrom::Start(offset))?;
                spill.read_exact(&mut bytes)?;
                serde_json::from_slice(&bytes)?
            }
        }))
    }

    fn spill(&mut self) -> io::Result<&mut File> {
        let spill = self.spill.take().map_or_else(tempfile::tempfile, Ok)?;
        Ok(self.spill.insert(spill))
    }
}
