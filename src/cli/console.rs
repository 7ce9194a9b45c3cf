//! didrun's own output. A reader that has stalled never keeps signals or deadlines waiting.

use std::cell::Cell;
use std::io::{self, IsTerminal, Read};

use tokio::time::sleep;

use crate::error::Error;
use crate::process::{Control, READER_PATIENCE, Sink};
use crate::render::palette::Palette;
use crate::stream::Stream;

const PIECE_BYTES: usize = 64 * 1024;

pub struct Console {
    sinks: [Sink; 2],
    control: Control,
    hurried: Cell<bool>,
}

impl Console {
    pub fn new(control: Control) -> Console {
        Console { sinks: Sink::both(), control, hurried: Cell::new(false) }
    }

    pub fn palette(&self, stream: Stream) -> Palette {
        let is_terminal = match stream {
            Stream::Stdout => io::stdout().is_terminal(),
            Stream::Stderr => io::stderr().is_terminal(),
        };
        let wanted = || !anstyle_query::no_color() && anstyle_query::term_supports_color();
        Palette {
            coloured: is_terminal && wanted() && anstyle_query::windows::enable_ansi_colors() != Some(false),
        }
    }

    pub async fn write(&self, stream: Stream, text: &str) -> Result<(), Error> {
        self.write_bytes(stream, text.as_bytes()).await
    }

    pub async fn write_all(&self, stream: Stream, texts: impl Iterator<Item = String>) -> Result<(), Error> {
        let mut piece = String::new();
        for text in texts {
            piece += &text;
            if piece.len() >= PIECE_BYTES {
                self.write(stream, &std::mem::take(&mut piece)).await?;
            }
        }
        self.write(stream, &piece).await
    }

    pub async fn copy(&self, stream: Stream, mut content: impl Read) -> Result<(), Error> {
        let mut piece = vec![0; PIECE_BYTES];
        while let length @ 1.. =
            content.read(&mut piece).map_err(Error::io("read back what is to be printed"))?
        {
            self.write_bytes(stream, &piece[..length]).await?;
        }
        Ok(())
    }

    async fn write_bytes(&self, stream: Stream, bytes: &[u8]) -> Result<(), Error> {
        self.unless_given_up(async {
            let written = self.sinks[stream as usize].write(bytes).await;
            written.map_err(|error| Error::io(format!("write to {}", stream.name()))(error))
        })
        .await
    }

    /// Waits for a reader, but not for long after a timeout or an interrupt.
    pub async fn unless_given_up(
        &self,
        writing: impl Future<Output = Result<(), Error>>,
    ) -> Result<(), Error> {
        let given_up = async {
            if !self.hurried.get() {
                self.control.interrupted().await;
            }
            sleep(READER_PATIENCE).await;
        };
        tokio::select! {
            biased;
            written = writing => written,
            () = given_up => Err(Error::Interrupted),
        }
    }

    /// For what a subcommand was asked to print. Returns the exit code.
    pub async fn result(&self, text: &str) -> Result<i64, Error> {
        match self.write(Stream::Stdout, text).await {
            // There is no verdict in it, and its reader has had enough.
            Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => Ok(0),
            written => written.map(|()| 0),
        }
    }

    /// The exit code carries the verdict, so a remark that cannot be written changes nothing.
    pub async fn stderr(&self, text: &str) {
        let _ = self.write(Stream::Stderr, text).await;
    }

    /// After a timeout, not even the report waits long for its reader.
    pub fn hurry(&self) {
        self.hurried.set(true);
    }

    pub async fn json(&self, value: &impl serde::Serialize) -> Result<(), Error> {
        let text =
            serde_json::to_string_pretty(value).map_err(|error| Error::io("write JSON")(error.into()))?;
        self.write(Stream::Stdout, &(text + "\n")).await
    }
}
