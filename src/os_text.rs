//! Serde for arguments and paths: a string where it is UTF-8, else the list of its bytes.

use std::ffi::{OsStr, OsString};

use bstr::{ByteSlice, ByteVec};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OsText(pub OsString);

impl Serialize for OsText {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, to)
    }
}

impl<'de> Deserialize<'de> for OsText {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TextOrBytes).map(OsText)
    }
}

struct TextOrBytes;

impl<'de> Visitor<'de> for TextOrBytes {
    type Value = OsString;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<OsString, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<OsString, A::Error> {
        let bytes = Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(items))?;
        bytes.into_os_string().map_err(de::Error::custom)
    }
}

pub fn serialize<S: Serializer>(text: &impl AsRef<OsStr>, to: S) -> Result<S::Ok, S::Error> {
    let bytes = text.as_ref().as_encoded_bytes();
    match bytes.to_str() {
        Ok(text) => text.serialize(to),
        Err(_) => bytes.serialize(to),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>, T: From<OsString>>(from: D) -> Result<T, D::Error> {
    OsText::deserialize(from).map(|text| text.0.into())
}
