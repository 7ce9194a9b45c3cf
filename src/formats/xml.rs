//! Streams the tags of an XML document in flat memory.
//!
//! quick-xml's reader holds each text and tag whole, and a report may carry gigabytes of captured output.
//! Declarations are skipped, so no custom entity is ever expanded.

use std::io::BufRead;

use memchr::{memchr, memchr3};

use super::report_file::unreadable;

/// The rest of a longer attribute value or text is dropped.
pub const MAX_VALUE_BYTES: usize = 16 * 1024;
/// A larger tag, after its values are shortened, is an error.
pub const MAX_TAG_BYTES: usize = 1024 * 1024;
/// Deeper nesting is an error.
pub const MAX_DEPTH: usize = 256;
/// A longer element name is an error.
pub const MAX_NAME_BYTES: usize = 1024;

const TRUNCATED: &str = "it is truncated";

pub enum Tag<'a> {
    /// Always followed by its `Close`, even when written `<a/>`.
    Open(Element<'a>),
    Close(&'a [u8]),
    Comment(&'a [u8]),
}

pub struct Element<'a> {
    /// Without its namespace prefix.
    pub name: &'a [u8],
    /// 0 for a root.
    pub depth: usize,
    source: &'a [u8],
    quotes: &'a [(usize, usize)],
}

impl<'a> Element<'a> {
    /// Names with their values, still escaped.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let source = self.source;
        self.quotes.iter().map(move |&(open, close)| {
            let before = source[..open].trim_ascii_end();
            let before = before.strip_suffix(b"=").unwrap_or(before).trim_ascii_end();
            let name = before.rsplit(|&byte| byte <= b' ' || byte == b'"').next().unwrap_or(before);
            (name, &source[open + 1..close])
        })
    }

    pub fn get(&self, wanted: &[u8]) -> Option<&'a [u8]> {
        self.attributes().find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }

    pub fn has(&self, wanted: &[u8]) -> bool {
        self.get(wanted).is_some()
    }
}

/// Resolves the standard entities. A value with any other stays as written.
pub fn unescaped(value: &[u8]) -> String {
    let text = String::from_utf8_lossy(value);
    quick_xml::escape::unescape(&text).map_or_else(|_| text.to_string(), String::from)
}

pub struct Tags<R> {
    input: R,
    /// The latest tag, without its angle brackets.
    source: Vec<u8>,
    /// Where each value's quotes are in `source`.
    quotes: Vec<(usize, usize)>,
    /// The open elements' names, end to end, and where each starts.
    names: Vec<u8>,
    starts: Vec<usize>,
    self_closed: bool,
    saw_root: bool,
    saw_content: bool,
}

impl<R: BufRead> Tags<R> {
    pub fn new(input: R) -> Self {
        let (source, quotes, names, starts) = Default::default();
        Self { input, source, quotes, names, starts, self_closed: false, saw_root: false, saw_content: false }
    }

    /// The next tag. The text before it, still escaped, is appended to `text`.
    pub fn next(&mut self, mut text: Option<&mut Vec<u8>>) -> Result<Option<Tag<'_>>, String> {
        if std::mem::take(&mut self.self_closed) {
            return self.close(0).map(Some);
        }
        loop {
            let (saw_content, text) = (&mut self.saw_content, &mut text);
            let found = read_until(&mut self.input, b'<', |bytes| {
                *saw_content = *saw_content || !bytes.trim_ascii().is_empty();
                if let Some(text) = text {
                    append_within(text, bytes, MAX_VALUE_BYTES);
                }
            })?;
            if !found {
                return self.end().map(|()| None);
            }
            self.saw_content = true;
            match self.peek()? {
                b'?' => _ = self.read_past(b'?', 1, 0)?,
                b'!' => {
                    if self.read_markup(text.as_deref_mut())? {
                        return Ok(Some(Tag::Comment(&self.source)));
                    }
                }
                b'/' => return self.read_tag().and_then(|()| self.close(1)).map(Some),
                _ => return self.read_tag().and_then(|()| self.open()).map(Some),
            }
        }
    }

    fn end(&self) -> Result<(), String> {
        match (self.saw_content, self.saw_root) {
            (false, _) => Err("it is empty".into()),
            (true, false) => Err("it holds no XML element".into()),
            _ if self.starts.is_empty() => Ok(()),
            _ => Err(TRUNCATED.into()),
        }
    }

    fn open(&mut self) -> Result<Tag<'_>, String> {
        let (name, depth) = (name_in(&self.source), self.starts.len());
        if depth == MAX_DEPTH {
            return Err(format!("its elements nest more than {MAX_DEPTH} deep"));
        }
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            return Err("it is not well-formed XML: a `<` starts no element".into());
        }
        self.saw_root = true;
        self.self_closed = self.source.ends_with(b"/");
        self.starts.push(self.names.len());
        self.names.extend_from_slice(name);
        Ok(Tag::Open(Element { name, depth, source: &self.source, quotes: &self.quotes }))
    }

    fn close(&mut self, name_at: usize) -> Result<Tag<'_>, String> {
        let name = name_in(&self.source[name_at..]);
        match self.starts.pop() {
            Some(start) if self.names[start..] == *name => self.names.truncate(start),
            _ => return Err(format!("it is not well-formed XML: </{}> is out of place", unescaped(name))),
        }
        Ok(Tag::Close(name))
    }

    fn peek(&mut self) -> Result<u8, String> {
        self.input.fill_buf().map_err(unreadable)?.first().copied().ok_or_else(|| TRUNCATED.into())
    }

    fn read_tag(&mut self) -> Result<(), String> {
        self.source.clear();
        self.quotes.clear();
        while self.source.len() <= MAX_TAG_BYTES {
            self.peek()?;
            let bytes = self.input.fill_buf().map_err(unreadable)?;
            let end = memchr3(b'>', b'"', b'\'', bytes).unwrap_or(bytes.len());
            let stop = bytes.get(end).copied();
            self.source.extend_from_slice(&bytes[..end]);
            self.input.consume(end + usize::from(stop.is_some()));
            match stop {
                Some(b'>') if self.source.len() <= MAX_TAG_BYTES => return Ok(()),
                Some(quote @ (b'"' | b'\'')) => self.read_value(quote)?,
                _ => {}
            }
        }
        Err(format!("it has a tag of more than {MAX_TAG_BYTES} bytes"))
    }

    fn read_value(&mut self, quote: u8) -> Result<(), String> {
        let (open, source) = (self.source.len(), &mut self.source);
        source.push(b'"');
        read_until(&mut self.input, quote, |bytes| append_within(source, bytes, open + 1 + MAX_VALUE_BYTES))?;
        self.quotes.push((open, source.len()));
        source.push(b'"');
        Ok(())
    }

    /// After `<`: a CDATA section, a declaration, or a comment, which gives true and is left in `source`.
    fn read_markup(&mut self, text: Option<&mut Vec<u8>>) -> Result<bool, String> {
        self.input.consume(1);
        match self.peek()? {
            b'-' => {
                self.source = self.read_past(b'-', 2, MAX_VALUE_BYTES)?;
                return Ok(true);
            }
            b'[' => {
                self.input.consume(1);
                read_until(&mut self.input, b'[', |_| {})?;
                let content = self.read_past(b']', 2, if text.is_some() { MAX_VALUE_BYTES } else { 0 })?;
                if let Some(text) = text {
                    let escaped = String::from_utf8_lossy(&content).replace('&', "&amp;");
                    append_within(text, escaped.as_bytes(), MAX_VALUE_BYTES);
                }
            }
            _ => self.skip_declaration()?,
        }
        Ok(false)
    }

    /// Stops at a DOCTYPE's `[` too: the declarations inside are then skipped one by one.
    fn skip_declaration(&mut self) -> Result<(), String> {
        loop {
            let byte = self.peek()?;
            self.input.consume(1);
            match byte {
                b'>' | b'[' => return Ok(()),
                b'"' | b'\'' => drop(read_until(&mut self.input, byte, |_| {})?),
                _ => {}
            }
        }
    }

    /// Consumes through the first `>` that follows `count` of `mark`, and gives up to `room` bytes of the rest.
    fn read_past(&mut self, mark: u8, count: usize, room: usize) -> Result<Vec<u8>, String> {
        let mut passed = Vec::new();

        loop {
            let mut marks = 0;
            let found = read_until(&mut self.input, b'>', |bytes| {
                let trailing = bytes.iter().rev().take(count).take_while(|&&byte| byte == mark).count();
                marks = trailing + if trailing == bytes.len() { marks } else { 0 };
                append_within(&mut passed, bytes, room);
            })?;
            if !found {
                return Err(TRUNCATED.into());
            }
            if marks >= count {
                break;
            }
            append_within(&mut passed, b">", room);
        }
        passed.truncate(passed.len().saturating_sub(count));
        Ok(passed)
    }
}

fn name_in(tag: &[u8]) -> &[u8] {
    let qualified = tag.split(|&byte| byte <= b' ' || byte == b'/').next().unwrap_or(tag);
    qualified.rsplit(|&byte| byte == b':').next().unwrap_or(qualified)
}

fn append_within(buffer: &mut Vec<u8>, bytes: &[u8], limit: usize) {
    buffer.extend_from_slice(&bytes[..bytes.len().min(limit.saturating_sub(buffer.len()))]);
}

/// Consumes through `stop`, showing what came before it. False if the input ended first.
fn read_until(input: &mut impl BufRead, stop: u8, mut on_bytes: impl FnMut(&[u8])) -> Result<bool, String> {
    loop {
        let bytes = input.fill_buf().map_err(unreadable)?;
        let (available, found) = (bytes.len(), memchr(stop, bytes));
        on_bytes(&bytes[..found.unwrap_or(available)]);
        input.consume(found.map_or(available, |at| at + 1));
        if found.is_some() || available == 0 {
            return Ok(found.is_some());
        }
    }
}
