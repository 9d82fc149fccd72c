//! Says in which lists each entry is filed. The catalog in RAM and the segments in the store are both built from this.

use serde::{Deserialize, Serialize};
use stillso_types::api::{Kind, Standing};
use stillso_types::names;
use stillso_types::time::Millis;

use super::Key;
use crate::log::{Act, Content, Event, Ref};
use crate::space::{Log, StoredRecord};

/// The name of one list of the catalog.
#[derive(Serialize, Deserialize)]
pub(in crate::space) enum Filing<'a> {
    Id(&'a str),
    /// The start is last, so that a segment can fetch all the lists of one key together.
    Claim {
        scope: &'a str,
        key: Key,
        list: ClaimList,
        start: [u8; 8],
    },
    Name(&'a str),
    InSpace(SpaceList),
    InScope(&'a str, ScopeList),
    Alias {
        scope: &'a str,
        name: &'a str,
    },
    Session(&'a str),
    Expiry(Millis),
    Marker {
        salt: &'a str,
        marker: &'a str,
    },
}

/// The bytes that `list` and `start` take at the end of an encoded [`Filing::Claim`].
pub(in crate::space) const CLAIM_SUFFIX_BYTES: usize = 9;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::space) enum ClaimList {
    Vouched,
    Unvouched,
    Approved,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::space) enum SpaceList {
    DigestIds,
    Policies,
    OwnPolicies,
    Closes,
    TableConfirmations,
    Erasures,
    Protected,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::space) enum ScopeList {
    Directives,
    Policies,
    FactWrites,
    Tasks,
    Rejections,
    Reviewable,
    PlainFacts,
}

/// Is given a list, and the entry that goes in it.
type Visit<'v, 'a> = &'v mut dyn FnMut(Filing<'a>, Ref);

/// All that the entry at `at` adds to the catalog, given what is erased by now.
pub(in crate::space) fn each_filing<'a>(log: &'a Log, at: Ref, visit: Visit<'_, 'a>) {
    match log.entry(at).map(|entry| &entry.act) {
        Some(Act::Assert(head)) => {
            visit(Filing::Id(&head.id), at);
            if names::is_bare_digest_id(&head.id) {
                visit(Filing::InSpace(SpaceList::DigestIds), at);
            }
        }
        Some(Act::Event { record, .. }) => {
            if let Some(record) = log.record(*record) {
                each_filing_on(record, at, visit);
            }
        }
        Some(Act::Close { records, .. }) => {
            visit(Filing::InSpace(SpaceList::Closes), at);
            for record in records.iter().filter_map(|&at| log.record(at)) {
                each_filing_on(record, at, visit);
            }
        }
        Some(Act::ConfirmAll { .. }) => visit(Filing::InSpace(SpaceList::TableConfirmations), at),
        Some(Act::Erase(deletion)) => {
            visit(Filing::InSpace(SpaceList::Erasures), at);
            for marker in &deletion.markers {
                visit(Filing::Marker { salt: &deletion.salt, marker }, at);
            }
        }
        _ => {}
    }
    each_content_filing(log, at, visit);
}

/// All that goes from the catalog when the content of the entry at `at` is erased.
pub(super) fn each_erasable_filing<'a>(log: &'a Log, at: Ref, visit: Visit<'_, 'a>) {
    each_content_filing(log, at, visit);
    if let Some(record) = log.record(at) {
        for &later in record.referrers() {
            each_filing_on(record, later, visit);
        }
    }
}

fn each_content_filing<'a>(log: &'a Log, at: Ref, visit: Visit<'_, 'a>) {
    let Some(content) = log.content(at) else { return };
    match (log.entry(at).map(|entry| &entry.act), content) {
        (Some(Act::Name), _) => visit(Filing::Name(log.name(at)), at),
        (Some(Act::Alias { scope, .. }), Content::Alias(joined)) => {
            for name in &joined.names {
                visit(Filing::Alias { scope: log.name(*scope), name }, at);
            }
        }
        (Some(Act::Policy(policy)), _) => {
            visit(Filing::InSpace(SpaceList::Policies), at);
            match policy.scope {
                Some(scope) => visit(Filing::InScope(log.name(scope), ScopeList::Policies), at),
                None => visit(Filing::InSpace(SpaceList::OwnPolicies), at),
            }
        }
        _ => {
            if let Some(record) = log.record(at) {
                each_record_filing(record, visit);
            }
        }
    }
}

fn each_record_filing<'a>(record: StoredRecord<'a>, visit: Visit<'_, 'a>) {
    let (at, kind) = (record.at, record.kind());
    if kind.is_claim() || kind == Kind::Task {
        let list = match kind {
            Kind::Fact => ScopeList::FactWrites,
            Kind::Task => ScopeList::Tasks,
            _ => ScopeList::Directives,
        };
        visit(Filing::InScope(record.scope(), list), at);
        if kind == Kind::Fact && record.key().is_none() {
            visit(Filing::InScope(record.scope(), ScopeList::PlainFacts), at);
        }
        let is_vouched = record.head.standing == Standing::Vouched;
        file_claim(record, if is_vouched { ClaimList::Vouched } else { ClaimList::Unvouched }, visit);
    }
    if record.key().is_none() && (record.head.standing == Standing::Proposed || record.sources().next().is_some()) {
        visit(Filing::InScope(record.scope(), ScopeList::Reviewable), at);
    }
    if record.body.details.is_some() && record.details().protected.is_some() && record.is_searchable() {
        visit(Filing::InSpace(SpaceList::Protected), at);
    }
    if let Some(session) = record.session() {
        visit(Filing::Session(session), at);
    }
    if let Some(time) = record.terms().expires_at {
        visit(Filing::Expiry(time), at);
    }
}

/// What the entry at `later` adds for a record, if it is an event on it or closes its session.
fn each_filing_on<'a>(record: StoredRecord<'a>, later: Ref, visit: Visit<'_, 'a>) {
    let Some(entry) = record.log.entry(later) else { return };
    let in_scope = |list| Filing::InScope(record.scope(), list);
    match &entry.act {
        Act::Event { record: target, event } if *target == record.at => match **event {
            Event::Confirm { .. } | Event::End { .. } if record.kind() == Kind::Fact => {
                visit(in_scope(ScopeList::FactWrites), later);
            }
            Event::Grant(_) => file_claim(record, ClaimList::Approved, visit),
            Event::Exception(_) | Event::Doubt(_) if record.key().is_none() => {
                visit(in_scope(ScopeList::Reviewable), record.at);
            }
            Event::Reject => visit(in_scope(ScopeList::Rejections), record.at),
            _ => {}
        },
        Act::Close { .. } if Some(entry.time) != record.terms().expires_at => {
            visit(Filing::Expiry(entry.time), record.at);
        }
        _ => {}
    }
}

fn file_claim<'a>(record: StoredRecord<'a>, list: ClaimList, visit: Visit<'_, 'a>) {
    if let Some(key) = Key::of(record) {
        let start = record.nominal_start().to_le_bytes();
        visit(Filing::Claim { scope: record.scope(), key, list, start }, record.at);
    }
}
