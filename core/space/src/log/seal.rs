//! Entries as the bytes that a store keeps: an envelope that is chained to the one before, and a salted payload.
//!
//! Both are JSON. An envelope opens with the hash of the rest of itself, so damage can be pinned on one entry.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use stillso_types::api::Position;
use stillso_types::error::{Code, Error, Result};
use stillso_types::time::Millis;

use super::act::is_default;
use super::{Act, Content, Entry, Ref};

/// The format of envelopes, heads and exports.
pub const FORMAT: u32 = 1;

const HASH_OPENING: &[u8] = br#"{"hash":""#;
/// The length of `{"hash":"…",`.
const HASH_FIELD_BYTES: usize = HASH_OPENING.len() + 32 + 2;

/// The first half of a SHA-256. It is there to detect accidents, not forgery.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub struct Hash(#[serde(with = "hex")] pub [u8; 16]);

impl Hash {
    pub fn of(parts: &[&[u8]]) -> Self {
        let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
        Self(digest.first_chunk().copied().unwrap_or_default())
    }

    fn digits(self) -> [u8; 32] {
        let mut digits = [0; 32];
        _ = hex::encode_to_slice(self.0, &mut digits);
        digits
    }
}

impl Serialize for Hash {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(str::from_utf8(&self.digits()).unwrap_or_default())
    }
}

/// The end of a log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tip {
    pub position: Position,
    /// Of the last envelope; zeros for an empty log.
    pub hash: Hash,
}

/// A position, an envelope, and a payload unless the entry has none or it was erased.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row(
    pub Position,
    #[serde(with = "serde_bytes")] pub Vec<u8>,
    #[serde(with = "serde_bytes")] pub Option<Vec<u8>>,
);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<A> {
    #[serde(rename = "hash", skip_serializing)]
    _hash: IgnoredAny,
    format: u32,
    position: Position,
    time: Millis,
    actor: Ref,
    act: A,
    /// A reader that does not know this act may skip it.
    #[serde(default, skip_serializing_if = "is_default")]
    ignorable: bool,
    previous: Hash,
    #[serde(default, skip_serializing_if = "is_default")]
    payload: Option<Hash>,
}

/// The fields that an envelope has in every format.
#[derive(Deserialize)]
struct Outline {
    position: Position,
    time: Millis,
    #[serde(default)]
    ignorable: bool,
    previous: Hash,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Payload<C> {
    salt: Hash,
    content: C,
}

/// The acts that change no answer. They are written as ignorable, and read as [`Act::Skip`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remark {
    /// The log was rewritten from what could be salvaged. The entries at `lost` were not.
    Repair { lost: Vec<Ref> },
}

/// JSON for one of this crate's own types, none of which can fail to serialise.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).unwrap_or_default()
}

/// Puts the hash of a JSON object's fields in front of them.
pub fn stamp(object: &[u8]) -> (Hash, Vec<u8>) {
    let fields = object.get(1..).unwrap_or_default();
    let hash = Hash::of(&[fields]);
    (hash, [HASH_OPENING, &hash.digits(), b"\",", fields].concat())
}

/// The hash of a stamped object, if it is intact.
pub fn stamp_of(bytes: &[u8]) -> Option<Hash> {
    let (opening, fields) = bytes.split_at_checked(HASH_FIELD_BYTES)?;
    let hash = Hash::of(&[fields]);
    (opening.strip_prefix(HASH_OPENING)?.strip_suffix(b"\",")? == hash.digits()).then_some(hash)
}

pub fn newer_format(what: &str) -> Error {
    Error::new(Code::NewerFormat, format!("{what} was written by a newer release of stillso")).help("upgrade stillso")
}

impl Tip {
    /// The `head` token that `report` returns and `expect` takes.
    pub fn token(self) -> String {
        format!("{}-{}", self.position, hex::encode(self.hash.0))
    }

    pub fn from_token(token: &str) -> Option<Self> {
        let (position, hash) = token.trim().split_once('-')?;
        Some(Self { position: position.parse().ok()?, hash: Hash(hex::FromHex::from_hex(hash).ok()?) })
    }

    /// Seals the next entry, and moves past it. Its salt is drawn from `seed`.
    pub fn seal(&mut self, entry: &Entry, seed: Hash) -> Row {
        let salt = || Hash::of(&[&seed.0, &self.position.to_le_bytes()]);
        let payload = entry.content.as_ref().map(|content| to_json(&Payload { salt: salt(), content }));
        self.append(entry, &entry.act, false, payload)
    }

    /// Seals a remark in the place of the act of `entry`.
    pub fn seal_remark(&mut self, entry: &Entry, remark: &Remark) -> Row {
        self.append(entry, remark, true, None)
    }

    fn append(&mut self, entry: &Entry, act: impl Serialize, ignorable: bool, payload: Option<Vec<u8>>) -> Row {
        self.position += 1;
        let (hash, envelope) = stamp(&to_json(&Envelope {
            _hash: IgnoredAny,
            format: FORMAT,
            position: self.position,
            time: entry.time,
            actor: entry.actor,
            act,
            ignorable,
            previous: self.hash,
            payload: payload.as_ref().map(|payload| Hash::of(&[payload])),
        }));
        self.hash = hash;
        Row(self.position, envelope, payload)
    }
}

/// What became of an entry's payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    /// It is as it was written, or the entry never had one.
    Intact,
    Gone,
    Edited,
}

/// A row with an intact envelope.
#[derive(Debug)]
pub struct Unsealed {
    /// The log up to this entry.
    pub tip: Tip,
    pub previous: Hash,
    /// It has content only if its payload is intact.
    pub entry: Entry,
    pub payload: Kept,
}

impl Row {
    /// `None` if the envelope is damaged, or belongs at another position.
    pub fn unseal(&self) -> Result<Option<Unsealed>> {
        let Self(position, envelope, payload) = self;
        let Some(hash) = stamp_of(envelope) else { return Ok(None) };
        let tip = Tip { position: *position, hash };
        let unknown = || newer_format(&format!("entry {position}"));
        let Some(envelope) = parse::<Envelope<Act>>(envelope).filter(|envelope| envelope.format == FORMAT) else {
            let outline = parse::<Outline>(envelope).filter(|outline| outline.ignorable).ok_or_else(unknown)?;
            let entry = Entry { time: outline.time, actor: Ref::NONE, act: Act::Skip, content: None };
            let unsealed = Unsealed { tip, previous: outline.previous, entry, payload: Kept::Intact };
            return Ok((outline.position == *position).then_some(unsealed));
        };
        // A store may erase a payload by overwriting it with zeros.
        let (kept, content) = match payload.as_deref().filter(|bytes| bytes.iter().any(|&byte| byte != 0)) {
            None if envelope.act.has_content() => (Kept::Gone, None),
            None => (Kept::Intact, None),
            Some(bytes) if envelope.payload != Some(Hash::of(&[bytes])) => (Kept::Edited, None),
            Some(_) => (Kept::Intact, Some(self.content().ok_or_else(unknown)?)),
        };
        let entry = Entry { time: envelope.time, actor: envelope.actor, act: envelope.act, content };
        let unsealed = Unsealed { tip, previous: envelope.previous, entry, payload: kept };
        Ok((envelope.position == *position).then_some(unsealed))
    }

    /// What the payload says, whether or not it is intact.
    pub fn content(&self) -> Option<Content> {
        parse::<Payload<Content>>(self.2.as_ref()?).map(|payload| payload.content)
    }

    /// The row with its JSON spelt as this release writes it, which undoes a tool's reformatting of an export.
    pub fn respelt(&self) -> Option<Self> {
        let fields = parse::<Envelope<Act>>(&self.1).map(|envelope| to_json(&envelope));
        let fields = fields.or_else(|| parse::<Envelope<Remark>>(&self.1).map(|envelope| to_json(&envelope)))?;
        let payload = match &self.2 {
            Some(bytes) => Some(to_json(&parse::<Payload<Content>>(bytes)?)),
            None => None,
        };
        Some(Self(self.0, stamp(&fields).1, payload))
    }
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_str(str::from_utf8(bytes).ok()?).ok()
}
