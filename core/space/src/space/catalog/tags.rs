//! Finds entries by a name, a subject or their content, so that no call has to walk the log for them.
//!
//! A list may hold too much: entries that have been erased since, and those whose hash is the same by chance. Whoever
//! reads one tests each entry. In return, erasing costs nothing here, and no list holds a user's words.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stillso_types::api::{Kind, Standing};
use stillso_types::conditions::canonical;
use stillso_types::names::{fold, fold_attribute};
use xxhash_rust::xxh64::xxh64;

use super::{Catalog, Key, Lookup};
use crate::log::{Act, Body, Content, Event, Ref, seal};
use crate::space::segment::Table;
use crate::space::{Log, StoredRecord};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Tag {
    /// Any entry that uses this name.
    Name(Ref),
    Kind(Kind),
    Subject(u32),
    Thread(u32),
    /// An alias that has this name on either side.
    Alias(u32),
    /// A record that was not vouched when written, by all that it says.
    Unvouched(u32),
    /// The event that rejected a record, likewise.
    Rejection(u32),
    // Only erasure asks for the rest.
    Attribute(u32),
    /// A record, by its scope and its fingerprint.
    Text(Ref, u32),
    /// A reason that has this word, or a draft that has this text among its arguments.
    Word(u32),
    /// An erased record.
    Erased,
}

type Lists = FxHashMap<Tag, Vec<Ref>>;

#[derive(Default)]
pub(super) struct Tags {
    lists: Lists,
    /// Built by the first erasure, since it means folding every text.
    for_erasure: OnceLock<Lists>,
}

fn hash(parts: &[&str]) -> u32 {
    parts.iter().fold(0, |seed, part| xxh64(part.as_bytes(), seed)) as u32
}

/// A number that is the same for records of one scope that say the same under the same conditions.
fn statement(scope: &str, key: Option<&Key>, body: &Body) -> u32 {
    let when = canonical(body.terms.as_ref().and_then(|terms| terms.when.as_ref()));
    let calls = body.details.as_ref().and_then(|details| details.calls.as_ref());
    match (key.zip(body.key()), calls) {
        (Some((key, own)), _) => hash(&[scope, &when, &key.subject, &key.attribute, &own.value.to_string()]),
        (None, Some(calls)) => xxh64(&seal::to_json(calls), hash(&[scope]).into()) as u32,
        (None, None) => hash(&[scope, &when, &fold(body.text.as_deref().unwrap_or_default())]),
    }
}

fn statement_of(record: StoredRecord) -> u32 {
    statement(record.scope(), Key::of(record).as_ref(), record.body)
}

/// The pieces of a folded text that any text which quotes it has too: runs of ASCII letters and digits, and each
/// character beyond ASCII.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    runs.chain(text.matches(|letter: char| !letter.is_ascii()))
}

impl StoredRecord<'_> {
    /// Each text, number and boolean in a draft's calls.
    pub fn arguments(self) -> Vec<String> {
        let mut found = Vec::new();
        let mut open: Vec<&Value> = self.details().calls.iter().flatten().map(|call| &call.args.0).collect();
        while let Some(value) = open.pop() {
            match value {
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values()),
                Value::String(text) => found.push(text.clone()),
                Value::Null => {}
                other => found.push(other.to_string()),
            }
        }
        found
    }
}

pub(super) fn each_tag(log: &Log, at: Ref, visit: &mut dyn FnMut(Tag)) {
    let Some(entry) = log.entry(at) else { return };
    log.each_name(at, &mut |name| visit(Tag::Name(name)));
    if let Some(record) = log.record(at) {
        visit(Tag::Kind(record.kind()));
        if let Some(key) = record.key() {
            visit(Tag::Subject(hash(&[&fold(&key.subject)])));
        }
        if let Some(thread) = &record.body.thread {
            visit(Tag::Thread(hash(&[thread])));
        }
        if record.head.standing == Standing::Proposed
            || (record.head.standing == Standing::Reported && record.key().is_some())
        {
            visit(Tag::Unvouched(statement_of(record)));
        }
    }
    match (&entry.act, log.content(at)) {
        (Act::Event { record, event }, _) if **event == Event::Reject => {
            if let Some(record) = log.record(*record) {
                visit(Tag::Rejection(statement_of(record)));
            }
        }
        (Act::Alias { .. }, Some(Content::Alias(joined))) => {
            joined.names.iter().for_each(|name| visit(Tag::Alias(hash(&[name]))));
        }
        (Act::Note { .. }, _) => {
            if let Some((_, subject)) = log.swept_subject(at) {
                visit(Tag::Subject(hash(&[subject])));
            }
        }
        _ => {}
    }
}

pub(super) fn each_erasure_tag(log: &Log, at: Ref, visit: &mut dyn FnMut(Tag)) {
    let mut reason = None;
    match (log.entry(at).map(|entry| &entry.act), log.record(at)) {
        (_, Some(draft)) if draft.kind() == Kind::Draft => {
            reason = draft.body.text.as_deref();
            let scopes = draft.details().scopes.iter().flatten().cloned();
            draft.arguments().into_iter().chain(scopes).for_each(|text| visit(Tag::Word(hash(&[&fold(&text)]))));
        }
        (_, Some(record)) => {
            if let Some(key) = record.key() {
                visit(Tag::Attribute(hash(&[&fold_attribute(&key.attribute)])));
            }
            if record.body.text.is_some() {
                visit(Tag::Text(record.head.scope, log.fingerprint(at)));
            }
        }
        (Some(Act::Assert(_)), None) => visit(Tag::Erased),
        (Some(Act::Note { .. }), _) => reason = log.text(at),
        _ => {}
    }
    if let Some(reason) = reason.map(fold) {
        words(&reason).chain(["", &reason]).for_each(|word| visit(Tag::Word(hash(&[word]))));
    }
}

fn file(lists: &mut Lists, tag: Tag, at: Ref, add: bool) {
    let list = lists.entry(tag).or_default();
    let place = if list.last().is_none_or(|&last| last < at) { Err(list.len()) } else { list.binary_search(&at) };
    match (place, add) {
        (Err(place), true) => list.insert(place, at),
        (Ok(place), false) => _ = list.remove(place),
        _ => {}
    }
    if list.is_empty() {
        lists.remove(&tag);
    }
}

impl Tags {
    /// Files the last entry of the log, or unfiles it.
    pub(super) fn file(&mut self, log: &Log, at: Ref, add: bool) {
        each_tag(log, at, &mut |tag| file(&mut self.lists, tag, at, add));
        if let Some(lists) = self.for_erasure.get_mut() {
            each_erasure_tag(log, at, &mut |tag| file(lists, tag, at, add));
        }
    }

    /// For a paged space, whose segments hold these tags for the earlier entries.
    pub(super) fn file_erasure_tags_from_now_on(&mut self) {
        self.for_erasure = OnceLock::from(Lists::default());
    }

    /// Puts older entries in front of a list.
    pub(super) fn prepend(&mut self, table: Table, tag: Tag, mut older: Vec<Ref>) {
        let lists = if table == Table::Tags { Some(&mut self.lists) } else { self.for_erasure.get_mut() };
        if let Some(lists) = lists {
            older.extend(lists.remove(&tag).unwrap_or_default());
            lists.insert(tag, older);
        }
    }
}

impl Catalog {
    fn get(&self, tag: Tag) -> &[Ref] {
        self.need(Table::Tags, &tag);
        self.tags.lists.get(&tag).map_or(&[], Vec::as_slice)
    }

    fn get_for_erasure(&self, log: &Log, tag: Tag) -> &[Ref] {
        self.need(Table::ErasureTags, &tag);
        let lists = self.tags.for_erasure.get_or_init(|| {
            let mut lists = Lists::default();
            for at in Ref::between(0, log.len()) {
                each_erasure_tag(log, at, &mut |tag| file(&mut lists, tag, at, true));
            }
            lists
        });
        lists.get(&tag).map_or(&[], Vec::as_slice)
    }

    /// The list for a lookup that is answered by tags.
    pub(super) fn tagged(&self, log: &Log, lookup: Lookup) -> &[Ref] {
        match lookup {
            Lookup::Using(name) => self.get(Tag::Name(name)),
            Lookup::OfKind(kind) => self.get(Tag::Kind(kind)),
            Lookup::Subject(subject) => self.get(Tag::Subject(hash(&[subject]))),
            Lookup::Thread(thread) => self.get(Tag::Thread(hash(&[thread]))),
            Lookup::Aliases(name) => self.get(Tag::Alias(hash(&[name]))),
            Lookup::Unvouched(scope, key, body) => self.get(Tag::Unvouched(statement(scope, key, body))),
            Lookup::Rejections(scope, key, body) => self.get(Tag::Rejection(statement(scope, key, body))),
            Lookup::Attribute(attribute) => self.get_for_erasure(log, Tag::Attribute(hash(&[attribute]))),
            Lookup::SameText(record) => {
                self.get_for_erasure(log, Tag::Text(record.head.scope, log.fingerprint(record.at)))
            }
            Lookup::Argument(text) => self.get_for_erasure(log, Tag::Word(hash(&[text]))),
            Lookup::Quoting(text) => self.with_rarest_word(log, text),
            Lookup::Erased => self.get_for_erasure(log, Tag::Erased),
            _ => &[],
        }
    }

    fn with_rarest_word(&self, log: &Log, text: &str) -> &[Ref] {
        let mut rarest = self.tagged(log, Lookup::Argument(""));
        for word in words(text) {
            if rarest.is_empty() {
                break;
            }
            rarest = std::cmp::min_by_key(rarest, self.tagged(log, Lookup::Argument(word)), |list| list.len());
        }
        rarest
    }
}
