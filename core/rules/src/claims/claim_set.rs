//! The claims on one subject and attribute that a reader of some scopes could meet.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::{Doubt, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::conditions;
use stillso_types::names::within;
use stillso_types::time::{Millis, NEVER};

use super::claim::{Claim, Layer, Stop};
use super::contexts::ByContext;
use super::doubts::displaced;
use super::replacing::lost_a_replacement;
use super::revision::revise;
use super::times::Times;
use crate::lens::Lens;

/// Low enough for the property tests' small claim sets to meet the index.
const FEW_CONDITIONS: usize = 2;

pub(crate) struct ClaimSet<'a> {
    /// Those that count or await review, in log order. An echo is kept with the claim that it repeats.
    pub claims: Vec<Rc<Claim<'a>>>,
    /// For each layer and value, the latest time at which it is known to have held.
    seen: FxHashMap<(u32, u32), Millis>,
    /// `None` for a claim set with few conditions, whose claims are as quickly tested one by one.
    by_context: Option<Box<ByContext<'a>>>,
}

impl<'a> ClaimSet<'a> {
    /// Builds the claim set of these records, which are in log order, as a reader of `scopes` sees it.
    pub fn new(lens: &Lens<'a>, scopes: &[&str], records: &[StoredRecord<'a>]) -> Self {
        let mut claims = claims_of(lens, records);
        let expired = |&record: &StoredRecord<'a>| {
            record.is_expired(lens.now) || (record.is_referred_to() && lost_a_replacement(lens, record))
        };
        if !lens.counts_expired() && records.iter().any(expired) {
            add_doubts_from_expiry(lens, records, &mut claims);
        }
        let reaches = |doubt: &Doubt| {
            doubt.scope.is_none_or(|below| scopes.iter().any(|scope| within(scope, lens.log().name(below))))
        };
        let mut seen = FxHashMap::default();
        for claim in &mut claims {
            claim.times.doubts.retain(reaches);
            let sound = claim.counts() && !claim.hidden && !claim.has_no_start && claim.start() < claim.until();
            if let Some(time) = claim.last_known().filter(|&time| sound && time <= lens.known_time) {
                let latest = seen.entry((claim.layer.number, claim.value)).or_insert(time);
                *latest = time.max(*latest);
            }
        }
        let claims: Vec<_> = claims.into_iter().map(Rc::new).collect();
        let has_many = claims.iter().filter(|claim| claim.layer.when.is_some()).count() > FEW_CONDITIONS;
        let by_context = has_many.then(|| Box::new(ByContext::new(&claims)));
        Self { claims, seen, by_context }
    }

    /// The claims whose conditions are met in the lens's context, in log order.
    pub fn applying(&self, lens: &Lens) -> Vec<&Rc<Claim<'a>>> {
        let applies = |claim: &&Rc<Claim>| lens.misfit(claim.record, claim.layer.when).is_none();
        let one_by_one = self.claims.iter().filter(applies);
        let Some(index) = &self.by_context else { return one_by_one.collect() };
        let places = index.places(lens.context.as_deref());
        let found: Vec<_> = places.into_iter().filter_map(|place| self.claims.get(place)).filter(applies).collect();
        debug_assert_eq!(found.len(), one_by_one.count());
        found
    }

    pub fn get(&self, at: Ref) -> Option<&Rc<Claim<'a>>> {
        self.claims.get(self.claims.binary_search_by_key(&at, |claim| claim.at()).ok()?)
    }

    /// The claim that a record is, or echoes.
    pub fn holder(&self, record: StoredRecord) -> Option<&Rc<Claim<'a>>> {
        self.get(record.at).or_else(|| {
            let root = self.get(record.log.latest_version(record.links().echoes?, record.log.len()));
            let echoed = |claim: &&Rc<Claim>| claim.echoes.binary_search_by_key(&record.at, |echo| echo.at).is_ok();
            root.filter(echoed).or_else(|| self.claims.iter().find(echoed))
        })
    }

    /// When any claim of this one's layer and value was last known to hold.
    pub fn last_seen(&self, claim: &Claim) -> Option<Millis> {
        self.seen.get(&(claim.layer.number, claim.value)).copied()
    }
}

/// An erasure writes its doubts to the log. Expiry writes nothing, so its doubts are worked out on each read.
fn add_doubts_from_expiry<'a>(lens: &Lens<'a>, records: &[StoredRecord<'a>], claims: &mut [Claim<'a>]) {
    let with_expired = claims_of(&lens.clone().with_expired(true), records);
    let before: Vec<&Claim> = with_expired.iter().collect();
    let after: Vec<&Claim> = claims.iter().collect();
    let is_gone = |at: Ref| lens.log().record(at).is_some_and(|record| record.is_expired(lens.now));
    for (at, doubt) in displaced(lens, &before, &after, &is_gone) {
        if let Ok(index) = claims.binary_search_by_key(&at, Claim::at)
            && let Some(claim) = claims.get_mut(index)
        {
            claim.times.doubts.push(doubt);
        }
    }
}

/// Makes claims of the records that count or await review, and revises them.
///
/// An echo is folded into the claim that it repeats. If an agent reads January's "Paris" and writes it back in June,
/// `based_on` it, Paris was still last known to hold in January.
pub(super) fn claims_of<'a>(lens: &Lens<'a>, records: &[StoredRecord<'a>]) -> Vec<Claim<'a>> {
    let mut claims: Vec<Claim> = Vec::with_capacity(records.len());
    for &record in records.iter().filter(|&&record| lens.in_session(record)) {
        let (acceptance, hidden) = (lens.acceptance(record), !lens.reads(record));
        if acceptance.excluded.is_some() || lens.ignores(record) {
            continue;
        }
        // An echo that a person has approved stands by itself.
        let is_echo = record.links().echoes.is_some() && acceptance.grant.is_none();
        let original = if is_echo { original_of(lens, record) } else { None };
        let index = original.and_then(|original| claims.binary_search_by_key(&original.at, Claim::at).ok());
        if let Some(claim) = index.and_then(|index| claims.get_mut(index))
            && claim.layer.scope == record.scope()
            && claim.counts()
        {
            if !hidden {
                claim.echoes.push(record);
            }
            continue;
        }
        // An echo in another scope is a claim, but brings no time of its own. It has its original's, or, once that has
        // gone, none that can be trusted.
        let mut times = Times::of(lens, record, &acceptance);
        let mut has_lost_its_original = is_echo && times.renewed == Ref::NONE;
        if let Some(original) = original
            && let original_acceptance = lens.acceptance(original)
            && original_acceptance.counts()
        {
            let own = std::mem::replace(&mut times, Times::of(lens, original, &original_acceptance));
            times.ends.extend(own.ends);
            times.doubts.extend(own.doubts);
            has_lost_its_original = false;
        }
        claims.push(Claim {
            record,
            acceptance,
            has_no_start: times.has_no_start || has_lost_its_original,
            times,
            layer: Layer::of(record),
            value: 0,
            hidden,
            stop: Stop::OPEN,
            first_vouched: (NEVER, Ref::NONE),
            paused_by: Vec::new(),
            echoes: Vec::new(),
        });
    }
    if claims.len() > 1 {
        number(&mut claims);
    }
    revise(lens, &mut claims);
    claims
}

/// The latest version of the claim that an echo repeats, unless that is erased or now gives another value.
fn original_of<'a>(lens: &Lens<'a>, echo: StoredRecord<'a>) -> Option<StoredRecord<'a>> {
    let original = lens.log().record(lens.log().latest_version(echo.links().echoes?, lens.known))?;
    (original.key().map(|key| &key.value) == echo.key().map(|key| &key.value)).then_some(original)
}

/// Numbers layers and values. A hidden value equals no other, unless a vouched claim shows it: otherwise a handle could
/// test a guess by writing it.
fn number(claims: &mut [Claim]) {
    let mut shown = FxHashSet::default();
    if claims.iter().any(|claim| claim.hidden) {
        let vouched = claims.iter().filter(|claim| claim.is_vouched() && !claim.hidden);
        shown.extend(vouched.map(|claim| claim.record.key().map(|key| &key.value)));
    }
    let (mut layers, mut values) = (FxHashMap::default(), FxHashMap::default());
    for claim in claims {
        let Layer { when, session, rank, .. } = claim.layer;
        let next = layers.len() as u32;
        claim.layer.number =
            *layers.entry((claim.record.head.scope, conditions::canonical(when), session, rank)).or_insert(next);
        let (value, next) = (claim.record.key().map(|key| &key.value), values.len() as u32);
        claim.value = *values.entry((value, claim.hidden && !shown.contains(&value))).or_insert(next);
    }
}
