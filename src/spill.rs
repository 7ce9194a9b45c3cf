//! Values that wait in a temporary file, so that their number costs no memory.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The file is made when it is first needed, and goes with the last of its values.
#[derive(Clone, Debug, Default)]
pub struct Spill(Option<Arc<Mutex<File>>>);

#[derive(Clone, Debug)]
pub struct Spilled {
    file: Arc<Mutex<File>>,
    bytes: Range<u64>,
}

impl Spill {
    pub fn put(&mut self, value: &impl Serialize) -> io::Result<Spilled> {
        let shared = match &self.0 {
            Some(file) => file,
            None => self.0.insert(Arc::new(tempfile::tempfile()?.into())),
        };
        let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        let mut writer = BufWriter::new(&mut *file);
        serde_json::to_writer(&mut writer, value)?;
        writer.flush()?;
        Ok(Spilled { file: shared.clone(), bytes: start..writer.stream_position()? })
    }
}

impl Spilled {
    pub fn read<T: DeserializeOwned>(&self) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.bytes.start))?;
        let mut json = vec![0; (self.bytes.end - self.bytes.start) as usize];
        file.read_exact(&mut json)?;
        Ok(serde_json::from_slice(&json)?)
    }
}
