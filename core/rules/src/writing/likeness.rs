//! When two records say the same thing or nearly so, and when a key was last changed.

use rustc_hash::FxHashSet;
use stillso_space::log::{Act, Body, Ref};
use stillso_space::space::{Key, Lookup, StoredRecord};
use stillso_text::search::Query;
use stillso_types::api::{Conditions, Position, Similar, Standing};
use stillso_types::conditions;
use stillso_types::names::fold;
use stillso_types::sorting::Sorting;

use super::Prepared;
use crate::judge::{Judge, LastTouches};
use crate::lens::Lens;
use crate::plain::{Comparer, Related};

/// A record with no key is compared with this many of its scope's latest.
const RECENT: usize = 256;
/// The records that the search for an echo's root passes through, beyond those that the record names.
const ECHO_REACH: usize = 1024;
/// A scope with more keys is searched for near ones through the index alone.
const SCANNED_KEYS: usize = 2000;
const SIMILAR: usize = 5;
const MAY_CHANGE: usize = 3;

fn same_text(one: &str, other: &str) -> bool {
    if !(one.is_ascii() && other.is_ascii()) {
        let first = |text: &str| fold(&text.trim_start().chars().take(4).collect::<String>()).chars().next();
        return one == other || (first(one) == first(other) && fold(one) == fold(other));
    }
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.split_whitespace().flat_map(|word| word.bytes().map(|byte| byte.to_ascii_lowercase()).chain([b' ']))
    }
    letters(one).eq(letters(other))
}

fn key_of(body: &Body) -> Option<Key> {
    body.key().map(|key| Key::new(body.kind.is_directive(), &key.subject, &key.attribute))
}

/// Whether two records give one value on one key, or have no key and the same text.
pub(crate) fn same_claim<'a>(judge: &Judge<'a>, one: StoredRecord<'a>, other: &Body) -> bool {
    let canonical = |body: &Body| key_of(body).map(|key| judge.canonical(&[one.scope()], key));
    match (one.key(), other.key()) {
        (Some(own), Some(theirs)) => own.value == theirs.value && canonical(one.body) == canonical(other),
        (None, None) => {
            (one.kind() == other.kind || (one.kind().is_directive() && other.kind.is_directive()))
                && one.body.text.as_deref().zip(other.text.as_deref()).is_some_and(|(one, other)| same_text(one, other))
        }
        _ => false,
    }
}

/// The claim that a new one repeats, and that its `based_on` chain leads to.
pub(super) fn echo_root(judge: &Judge, new: &Prepared) -> Option<Ref> {
    let (mut open, mut seen) = (new.links.based_on.clone(), FxHashSet::default());
    let mut next = 0;
    while let Some(&at) =
        open.get(next).filter(|_| new.body.kind.is_claim() && next < new.links.based_on.len() + ECHO_REACH)
    {
        next += 1;
        let Some(source) = judge.lens.log().record(at) else { continue };
        if source.kind() == new.body.kind && judge.lens.reads(source) && same_claim(judge, source, &new.body) {
            // To declare what was only reported is to vouch for it, which is more than to repeat it.
            let vouches = new.body.origin == stillso_types::api::Origin::Declared
                && !judge.lens.best_acceptance(source).is_vouched();
            return (!vouches && new.links.replaces.is_empty()).then(|| source.links().echoes.unwrap_or(at));
        }
        open.extend(source.links().based_on.iter().filter(|&&at| seen.insert(at)));
    }
    None
}

/// The recent claims of a record's scope that have no key either, and the same text.
pub(super) fn twins<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
    let lookup = if record.kind().is_directive() { Lookup::Directives } else { Lookup::FactWrites };
    let list = judge.lens.space.lookup(lookup(record.scope()));
    let (log, own) = (judge.lens.log(), judge.lens.log().fingerprint(record.at));
    let recent = list.iter().rev().take(RECENT).filter(|&&at| at != record.at && log.fingerprint(at) == own);
    let recent = recent.filter_map(|&at| log.record(at));
    let alike = recent.filter(|&other| other.kind() == record.kind() && same_claim(judge, other, record.body));
    alike.filter(|&other| judge.lens.reads(other) && conditions::same(other.when(), record.when())).collect()
}

fn last_touch_of(record: StoredRecord) -> Position {
    let log = record.log;
    let events = record.events(log.len()).next_back().map(|logged| logged.at);
    let replacements = record.linked_from(|links| &links.replaces).last().map(|other| other.at);
    [events, replacements, log.correction(record.at, log.len())]
        .into_iter()
        .flatten()
        .fold(record.at, Ref::max)
        .position()
}

/// The last entry that the handle can read about a key, in one scope and under the same conditions.
pub(super) fn last_touch_on<'a>(judge: &Judge<'a>, scope: &'a str, key: &Key, when: Option<&Conditions>) -> Position {
    let by_conditions = judge.last_touches(scope, key, || {
        let mut found = LastTouches::default();
        for record in judge.gather(&[scope], key, None) {
            if record.scope() == scope && judge.lens.reads(record) {
                let last = found.entry(conditions::canonical(record.when())).or_default();
                *last = last_touch_of(record).max(*last);
            }
        }
        found
    });
    by_conditions.get(&conditions::canonical(when)).copied().unwrap_or(0)
}

/// The last entry about a record's key, or about the record if it has none.
pub(crate) fn last_touch<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Position {
    Key::of(record)
        .map_or_else(|| last_touch_of(record), |key| last_touch_on(judge, record.scope(), &key, record.when()))
}

/// The last entry about the key that a new record would have. With no key, the last record of its scope.
pub(super) fn last_touch_before<'a>(judge: &Judge<'a>, new: &'a Prepared, since: Position) -> Position {
    let (lens, when) = (&judge.lens, new.body.terms.as_ref().and_then(|terms| terms.when.as_ref()));
    let Some(key) = key_of(&new.body) else {
        let mut later = Ref::between(since, lens.known).filter_map(|at| lens.shown(at));
        return later.find(|other| other.scope() == new.scope).map_or(0, |other| other.at.position());
    };
    // An erasure may have emptied the key, and nothing says which key it was.
    match last_touch_on(judge, &new.scope, &key, when) {
        0 => lens.space.lookup(Lookup::Erasures).last().map_or(0, |at| at.position()),
        touched => touched,
    }
}

/// Claims on near keys or with near texts, so that a caller can reuse a key.
pub(super) fn similar<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<Similar> {
    let (lens, own) = (&judge.lens, Key::of(record));
    let canonical = |key: Key| judge.canonical(&[record.scope()], key);
    let mut keys: Vec<Key> = own.iter().cloned().map(canonical).collect();
    let found = near_keys(lens, record, own.as_ref()).into_iter().chain(near_texts(lens, record));
    let fresh = found.filter(|&at| at != record.at).filter_map(|at| lens.shown(at)).filter(|&other| {
        let key = Key::of(other).map(canonical);
        let is_new = key.as_ref().is_none_or(|key| !keys.contains(key));
        let usable = is_new && lens.in_session(other) && lens.acceptance(other).excluded.is_none();
        keys.extend(key.filter(|_| usable));
        usable && lens.availability(other) != stillso_types::api::Availability::Suppressed
    });
    fresh.take(SIMILAR).map(describe).collect()
}

/// The standing statements that a new one may change, nearest first.
pub(super) fn may_change<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<Similar> {
    let near =
        Comparer::new(judge, None).earlier(record).into_iter().filter(Related::is_worth_asking).map(|near| near.record);
    let stands = |&other: &StoredRecord<'a>| {
        !other.is_expired(judge.lens.now)
            && !record.links().replaces.contains(&other.at)
            && !same_claim(judge, other, record.body)
            && judge.assess_alone(other).is_admissible(false)
    };
    near.filter(stands).take(MAY_CHANGE).map(describe).collect()
}

fn describe(record: StoredRecord) -> Similar {
    Similar {
        id: record.id().to_owned(),
        text: record.text().into_owned(),
        subject: record.key().map(|key| key.subject.to_string()),
        attribute: record.key().map(|key| key.attribute.to_string()),
    }
}

/// For a key that is new, the keys that share its subject or its attribute and nearly the other.
fn near_keys(lens: &Lens, record: StoredRecord, own: Option<&Key>) -> Vec<Ref> {
    let Some(own) = own else { return Vec::new() };
    let (space, scope) = (lens.space, record.scope());
    let is_new = space.claims_on(scope, own).is_none_or(|lists| lists.vouched.len() + lists.unvouched.len() <= 1);
    let near = |one: &str, other: &str| {
        let shares_word = one.split(' ').any(|word| word.len() > 2 && other.split(' ').any(|theirs| theirs == word));
        let digits = |name: &'_ str| name.chars().filter(char::is_ascii_digit).collect::<String>();
        // Names that differ in a number are different things, however alike they look.
        let close = || one.contains(other) || other.contains(one) || strsim::jaro_winkler(one, other) > 0.88;
        digits(one) == digits(other) && (shares_word || close())
    };
    let keys = space.keys_in(scope).filter(|(key, _)| {
        key.directive == own.directive
            && ((key.subject == own.subject && near(&key.attribute, &own.attribute))
                || (key.attribute == own.attribute && near(&key.subject, &own.subject)))
    });
    if !is_new || space.keys_in(scope).len() > SCANNED_KEYS {
        return Vec::new();
    }
    let mut found: Vec<Ref> =
        keys.filter_map(|(_, lists)| Some(lists.vouched.last().or(lists.unvouched.last())?.1)).collect();
    found.order_by(|one, other| other.cmp(one));
    found
}

fn near_texts(lens: &Lens, record: StoredRecord) -> Vec<Ref> {
    if record.kind().is_directive() {
        let recent = lens.space.lookup(Lookup::Directives(record.scope())).iter().rev().take(RECENT / 4);
        let text = |record: StoredRecord| fold(&record.text().chars().take(200).collect::<String>());
        let own = text(record);
        let others =
            recent.filter_map(|&at| lens.log().record(at)).filter(|other| other.head.standing != Standing::Proposed);
        return others.filter(|&other| strsim::sorensen_dice(&own, &text(other)) > 0.7).map(|other| other.at).collect();
    }
    let sees =
        lens.space.partitions_in(&[record.head.scope], |audience| audience.facts && lens.may_search(None, audience));
    let query = Query {
        text: &record.text(),
        vector: None,
        partitions: Some(&sees),
        before: lens.known,
        now_ms: lens.now,
        memo: None,
    };
    lens.space.similar(&query, SIMILAR).into_iter().map(|(at, _)| at).collect()
}

/// The records of a new one's scope that were rejected once, and that seem to say the same. In log order.
pub(crate) fn rejected_alike<'a>(judge: &Judge<'a>, new: &'a Prepared) -> Vec<StoredRecord<'a>> {
    let key = new.body.key().map(|key| Key::new(new.body.kind.is_directive(), &key.subject, &key.attribute));
    let spellings = match key {
        Some(key) => judge.aliases(&[&new.scope]).spellings(key).into_iter().map(Some).collect(),
        None => vec![None],
    };
    let (space, mut found) = (judge.lens.space, Vec::new());
    for key in spellings {
        for &at in space.lookup(Lookup::Rejections(&new.scope, key.as_ref(), &new.body)) {
            if let Some(Act::Event { record, .. }) = space.entry(at).map(|entry| &entry.act) {
                found.extend(judge.lens.shown(*record).filter(|old| old.scope() == new.scope));
            }
        }
    }
    found.order_by_key(|old| old.at);
    found
}
