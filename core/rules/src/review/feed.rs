//! `changes`: the log as one handle may see it, with ids in place of content, and the questions that each change left.

use rustc_hash::FxHashMap;
use stillso_space::log::{Act, Event, Ref};
use stillso_space::space::{Key, Lookup, StoredRecord};
use stillso_types::api::{
    Availability, ChangesSince, Feed, FeedEntry, FeedType, ItemType, Kind, KnownAt, Position, Standing,
};
use stillso_types::error::Result;
use stillso_types::names::within;
use stillso_types::time::Timestamp;

use super::questions::{about_key, about_record};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::reading::page_size;

const PAGE: usize = 1000;
/// Of the records that rest on a changed one, this many are looked at for a question.
const DEPENDENTS: usize = 32;

pub(crate) fn changes<'a>(lens: Lens<'a>, request: &'a ChangesSince) -> Result<Feed> {
    let limit = page_size(request.limit, PAGE)?;
    let start = start(&lens, request.since)?;
    lens.scopes(request.scopes.as_deref())?;
    let lens = lens.in_setting(None, request.session.as_deref(), None)?;
    let end = lens.known;
    let mut reader = FeedReader {
        judge: Judge::new(Lens { session: None, ..lens.clone() }.with_present_approvals()),
        lens,
        scopes: request.scopes.as_deref(),
        questions: FxHashMap::default(),
    };
    let mut changes = Vec::new();
    for at in Ref::between(start, end) {
        let Some(change) = reader.change(at) else { continue };
        if changes.len() == limit {
            return Ok(Feed { changes, more: true, position: at.position_before() });
        }
        changes.push(change);
    }
    Ok(Feed { changes, more: false, position: end })
}

/// The last position that is left out.
fn start(lens: &Lens, since: Option<KnownAt>) -> Result<Position> {
    match since {
        None => Ok(0),
        Some(KnownAt::Time(time)) => Ok(lens.log().position_at(time.start.saturating_sub(1))),
        Some(position) => Ok(lens.clone().at(Some(position), None).map_err(|error| error.renamed("since"))?.known),
    }
}

struct FeedReader<'a> {
    lens: Lens<'a>,
    /// Judges as the inbox does.
    judge: Judge<'a>,
    /// The scopes that the request names.
    scopes: Option<&'a [String]>,
    /// For each key that was looked at, the question about each of its records that has one.
    questions: FxHashMap<(&'a str, Key), FxHashMap<Ref, ItemType>>,
}

impl<'a> FeedReader<'a> {
    /// What the entry at `at` did. `None` if it is bookkeeping, or is not for this reader.
    fn change(&mut self, at: Ref) -> Option<FeedEntry> {
        let log = self.lens.log();
        match &log.entry(at)?.act {
            Act::Assert(head) if log.links(at).corrects.is_some() && head.standing != Standing::Proposed => {
                self.of_record(at, FeedType::Corrected, at)
            }
            Act::Assert(head) if head.standing == Standing::Proposed => self.of_record(at, FeedType::Proposed, at),
            Act::Assert(_) => self.of_record(at, FeedType::Stated, at),
            Act::Event { record, event } => self.of_record(at, type_of(event), *record),
            Act::ConfirmAll { records, .. } => {
                let ids = self.lens.ids(records.iter().filter(|&record| self.sees(record)));
                let change = self.entry(at, FeedType::Confirmed, None)?;
                (!ids.is_empty()).then_some(FeedEntry { ids, ..change })
            }
            Act::Erase(deletion) => {
                let ids = self.lens.ids(deletion.entries.iter().copied().filter(|&record| self.sees(record)));
                let change = self.entry(at, FeedType::Erased, None)?;
                (!ids.is_empty()).then_some(FeedEntry { ids, ..change })
            }
            Act::Policy(change) => self.of_scope(at, FeedType::PolicyChanged, change.scope),
            Act::Alias { scope, .. } => self.of_scope(at, FeedType::AliasChanged, Some(*scope)),
            Act::Close { scope, .. } => self.of_scope(at, FeedType::SessionEnded, Some(*scope)),
            Act::Version { scopes, .. } if scopes.is_empty() => self.of_scope(at, FeedType::SourceChanged, None),
            Act::Version { scopes, .. } => {
                scopes.iter().find_map(|&scope| self.of_scope(at, FeedType::SourceChanged, Some(scope)))
            }
            Act::Name | Act::Note { .. } | Act::Skip => None,
        }
    }

    fn entry(&self, at: Ref, r#type: FeedType, scope: Option<Ref>) -> Option<FeedEntry> {
        let log = self.lens.log();
        let entry = log.entry(at)?;
        Some(FeedEntry {
            r#type,
            ids: Vec::new(),
            kind: None,
            scope: scope.and_then(|scope| log.text(scope)).map(Into::into),
            actor: log.text(entry.actor).map(Into::into),
            question: None,
            recorded_at: Timestamp(log.time(at)?),
            position: at.position(),
        })
    }

    /// A change to a scope concerns those who read in it, above it or below it.
    fn of_scope(&self, at: Ref, r#type: FeedType, scope: Option<Ref>) -> Option<FeedEntry> {
        if let (Some(scope), Some(read)) = (scope, self.scopes.or(self.lens.handle.scopes.as_deref())) {
            let scope = self.lens.log().text(scope)?;
            if !read.iter().any(|own| within(scope, own) || within(own, scope)) {
                return None;
            }
        }
        self.entry(at, r#type, scope)
    }

    fn of_record(&mut self, at: Ref, r#type: FeedType, record: Ref) -> Option<FeedEntry> {
        if !self.sees(record) {
            return None;
        }
        let stored = self.lens.shown(record);
        Some(FeedEntry {
            ids: self.lens.ids([record]),
            kind: stored.map(StoredRecord::kind),
            question: stored.and_then(|stored| self.question_after(stored)),
            ..self.entry(at, r#type, Some(self.lens.log().header(record)?.scope))?
        })
    }

    /// Whether the record at `at`, erased or not, is for this reader.
    fn sees(&self, at: Ref) -> bool {
        let log = self.lens.log();
        if self.lens.id(at).is_none() {
            return false;
        }
        if let Some(record) = log.record(at) {
            return self.lens.in_session(record) && self.scopes.is_none_or(|scopes| self.lens.reaches(scopes, record));
        }
        // Its scope may have lost its name. A reader who may hold a copy must still hear that it is gone.
        let home = log.header(at).and_then(|head| log.text(head.scope));
        let (Some(home), Some(scopes)) = (home, self.scopes) else { return true };
        scopes.iter().any(|scope| within(home, scope) || within(scope, home))
    }

    fn question_after(&mut self, record: StoredRecord<'a>) -> Option<ItemType> {
        if let Some(question) = self.question_about(record) {
            return Some(question);
        }
        record.dependents().take(DEPENDENTS).find_map(|other| {
            let other = self.lens.shown(other.at)?;
            self.question_about(other).filter(|&question| question == ItemType::SupportChanged)
        })
    }

    /// The type of the inbox item that holds a record.
    fn question_about(&mut self, record: StoredRecord<'a>) -> Option<ItemType> {
        let (judge, scope) = (&self.judge, record.scope());
        if record.session().is_some() || !self.lens.handle.covers(scope) {
            return None;
        }
        if let Some(key) = Key::of(record) {
            let key = judge.canonical(&[scope], key);
            let asked = self.questions.entry((scope, key.clone())).or_insert_with(|| {
                let mut asked = FxHashMap::default();
                for question in about_key(judge, scope, &key) {
                    asked.extend(question.records.iter().map(|record| (record.at, question.kind)));
                }
                asked
            });
            return asked.get(&record.at).copied();
        }
        let acceptance = judge.lens.acceptance(record);
        if acceptance.standing == Standing::Proposed && acceptance.closed.is_none() {
            return (acceptance.is_open() && record.links().repeats.is_none()).then_some(ItemType::Proposal);
        }
        let is_owned_fact = record.kind() == Kind::Fact && !judge.policy(scope).owners.is_empty();
        let is_reviewable = judge.lens.space.lookup(Lookup::Reviewable(scope)).binary_search(&record.at).is_ok();
        if is_owned_fact || is_reviewable { about_record(judge, record).map(|question| question.kind) } else { None }
    }
}

fn type_of(event: &Event) -> FeedType {
    match event {
        Event::Confirm { .. } => FeedType::Confirmed,
        Event::End { .. } => FeedType::Ended,
        Event::Retract => FeedType::Retracted,
        Event::Replace { .. } => FeedType::Resolved,
        Event::Grant(_) => FeedType::Approved,
        Event::Revoke => FeedType::Revoked,
        Event::Reject => FeedType::Rejected,
        Event::Settle { .. } => FeedType::Settled,
        Event::Availability(Availability::Available) => FeedType::Restored,
        Event::Availability(Availability::Archived) => FeedType::Archived,
        Event::Availability(Availability::Suppressed) => FeedType::Suppressed,
        Event::Exception(_) => FeedType::ExceptionAdded,
        Event::Doubt(_) => FeedType::Doubted,
    }
}
