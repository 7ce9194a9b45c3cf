//! Walks a whole XML document with quick-xml, within limits. No custom entity is ever expanded.

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::errors::{Error, IllFormedError, SyntaxError};
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};

use super::report_file::unreadable;

/// The parser holds each text and each tag whole, so a larger one is an error.
pub const MAX_NODE_BYTES: u64 = 256 * 1024 * 1024;
/// The rest of a longer attribute value or text is not kept.
pub const MAX_VALUE_BYTES: usize = 16 * 1024;
/// Deeper nesting is an error.
pub const MAX_DEPTH: usize = 256;
/// A longer element name is an error, since the parser keeps the name of each open element.
const MAX_NAME_BYTES: usize = 1024;

const TRUNCATED: &str = "it is truncated";

pub enum Node<'a> {
    /// Always followed by its `Close`, even when written `<a/>`.
    Open(Element<'a>),
    Close(&'a str),
    /// A piece of text, with nothing left to unescape.
    Text(&'a str),
    Comment(&'a str),
}

pub struct Element<'a> {
    /// Without its namespace prefix.
    pub name: &'a str,
    /// 0 for a root.
    pub depth: usize,
    /// It was written `<a/>`.
    pub is_empty: bool,
    tag: &'a BytesStart<'a>,
}

impl<'a> Element<'a> {
    /// The values of these attributes, still escaped.
    #[inline(always)]
    pub fn get<const N: usize>(&self, names: [&str; N]) -> Result<[Option<&'a str>; N], String> {
        let mut values = [None; N];
        for attribute in self.tag.attributes().with_checks(false) {
            let Ok(Attribute { key, value: Cow::Borrowed(value) }) = attribute else {
                return Err(self.bad_attribute());
            };
            if let Some(at) = names.iter().position(|name| *name == key.0)
                && values[at].replace(value).is_some()
            {
                return Err(self.bad_attribute());
            }
        }
        Ok(values)
    }

    /// Whether the element has exactly these attributes, in this order.
    pub fn has_exactly(&self, names: &[&str]) -> bool {
        let found = self.tag.attributes().map(|attribute| attribute.map(|attribute| attribute.key.0));
        found.eq(names.iter().copied().map(Ok))
    }

    #[cold]
    fn bad_attribute(&self) -> String {
        malformed(format!("a <{}> has an attribute that is badly quoted or given twice", self.name))
    }
}

/// The start of a value, with the standard entities resolved. A value with any other stays as written.
pub fn unescaped(value: &str) -> String {
    let value = &value[..value.floor_char_boundary(MAX_VALUE_BYTES)];
    quick_xml::escape::unescape(value).unwrap_or(value.into()).into_owned()
}

/// Shows `visit` each node. Blanks between tags are passed over sooner unless `whole_text` is set.
/// An error gives the cause in plain words.
#[inline]
pub fn walk(
    input: impl BufRead,
    whole_text: bool,
    mut visit: impl FnMut(Node) -> Result<(), String>,
) -> Result<(), String> {
    let mut reader = Reader::from_reader(input.take(0));
    // Runners copy a test's output into their reports with little care.
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().trim_text_start = !whole_text;
    let (mut buffer, mut depth) = (Vec::new(), 0);
    let mut lack = Some("it is empty");
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_NODE_BYTES + 1);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(format!("it has a text or a tag of more than {} MiB", MAX_NODE_BYTES >> 20));
        }
        match event.as_ref().map_err(cause)? {
            event @ (Event::Start(tag) | Event::Empty(tag)) => {
                let name = local_name(tag.name().0);
                if name.is_empty() || tag.name().0.len() > MAX_NAME_BYTES {
                    return Err(malformed("a `<` starts no element"));
                }
                if depth == MAX_DEPTH {
                    return Err(format!("its elements nest more than {MAX_DEPTH} deep"));
                }
                lack = None;
                let is_empty = matches!(event, Event::Empty(_));
                visit(Node::Open(Element { name, depth, is_empty, tag }))?;
                match is_empty {
                    true => visit(Node::Close(name))?,
                    false => depth += 1,
                }
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Node::Close(local_name(tag.name().0)))?;
            }
            Event::Eof if depth > 0 => return Err(TRUNCATED.into()),
            Event::Eof => return lack.map_or(Ok(()), |lack| Err(lack.into())),
            Event::Text(text) if depth == 0 && text.trim_ascii().is_empty() => {}
            _ if lack.is_some() => lack = Some("it holds no XML element"),
            Event::Text(text) => visit(Node::Text(text))?,
            Event::CData(text) => visit(Node::Text(text))?,
            Event::GeneralRef(name) => {
                let mut character = [0; 4];
                visit(Node::Text(match name.resolve_char_ref() {
                    Ok(Some(resolved)) => resolved.encode_utf8(&mut character),
                    _ => quick_xml::escape::resolve_predefined_entity(name).unwrap_or("\u{fffd}"),
                }))?;
            }
            Event::Comment(text) => visit(Node::Comment(text))?,
            Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
        }
    }
}

/// quick-xml's own sets up a search, which costs more than a short name does.
fn local_name(name: &str) -> &str {
    name.bytes().rposition(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

fn cause(error: &Error) -> String {
    use IllFormedError::{MismatchedEndTag, UnmatchedEndTag};
    match error {
        Error::Io(error) => unreadable(error),
        Error::Syntax(SyntaxError::InvalidBangMarkup) => malformed("a `<!` starts no comment or declaration"),
        // Every other syntax error is something that the input ends inside.
        Error::Syntax(_) => TRUNCATED.into(),
        Error::IllFormed(MismatchedEndTag { found: name, .. } | UnmatchedEndTag(name)) => {
            malformed(format!("</{name:.80}> is out of place"))
        }
        other => malformed(other),
    }
}

fn malformed(how: impl std::fmt::Display) -> String {
    format!("it is not well-formed XML: {how}")
}
