//! The judge: the one place that says whether a record stands. Every read, and every write's answer, asks it.

mod assessment;
mod precedence;
mod support;
mod verdict;
mod versions;

use std::{cell::RefCell, rc::Rc};

pub(crate) use assessment::Assessment;
use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::Ref;
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{Conditions, NamedValues, Position, Reason};
use stillso_types::conditions::{canonical, example};
use stillso_types::names::upwards;
use stillso_types::time::Millis;
pub(crate) use support::Support;
pub(crate) use verdict::{ClaimsAtTime, Side, Verdict};

use crate::claims::{Aliases, Claim, ClaimSet};
use crate::lens::Lens;
use crate::policy::PolicyInForce;

/// A judge that is `nearby_only` takes in this many claims on either side of a record, so that a write to a busy key stays quick.
const NEARBY_CLAIMS: usize = 32;
/// A smaller claim set is cheaper to build again than to keep.
const WORTH_KEEPING: usize = 4;

/// A claim set, with its verdict at the time asked about.
pub(crate) struct Case<'a> {
    pub claim_set: Rc<ClaimSet<'a>>,
    pub verdict: Verdict<'a>,
}

/// A key as a reader of some scopes meets it, in some session, with or without expired records.
type KeyInSetting<'a> = (Vec<&'a str>, Key, Option<&'a str>, bool);

/// For each set of conditions on a key, in canonical form, the last entry about it.
pub(crate) type LastTouches = FxHashMap<String, Position>;

/// What one operation has worked out so far.
#[derive(Default)]
struct Notes<'a> {
    policies: FxHashMap<&'a str, Rc<PolicyInForce<'a>>>,
    aliases: FxHashMap<Vec<&'a str>, Rc<Aliases<'a>>>,
    /// A claim set depends on the context only by which of its approvals' conditions are met there.
    claim_sets: FxHashMap<(KeyInSetting<'a>, Vec<Option<Reason>>), Rc<ClaimSet<'a>>>,
    /// For each place that has a claim set here, its approvals that have conditions.
    limited_grants: FxHashMap<KeyInSetting<'a>, Vec<(StoredRecord<'a>, &'a Conditions)>>,
    cases: FxHashMap<(KeyInSetting<'a>, Option<Rc<NamedValues>>), Rc<Case<'a>>>,
    last_touches: FxHashMap<(&'a str, Key), Rc<LastTouches>>,
    support: FxHashMap<Ref, Rc<Support>>,
    versions: FxHashMap<Ref, Rc<FxHashSet<&'a str>>>,
    source_states: FxHashMap<Ref, support::SourceState>,
}

#[derive(Clone)]
pub(crate) struct Judge<'a> {
    pub lens: Lens<'a>,
    nearby_only: bool,
    notes: Rc<RefCell<Notes<'a>>>,
}

impl<'a> Judge<'a> {
    pub fn new(lens: Lens<'a>) -> Self {
        Self { lens, nearby_only: false, notes: Rc::default() }
    }

    /// A judge that looks only at a record's neighbours in time. It words answers, and decides nothing that lasts.
    pub fn nearby_only(lens: Lens<'a>) -> Self {
        Self { nearby_only: true, ..Self::new(lens) }
    }

    /// The same judge in the session and context where a record applies.
    pub fn beside(&self, record: StoredRecord<'a>) -> Self {
        let granted = record.has_conditional_grant().then(|| self.lens.best_acceptance(record).grant?.when).flatten();
        let mut judge = self.in_context(example([record.when(), granted]));
        judge.lens.session = record.session();
        judge
    }

    /// The same judge in a context that meets these conditions.
    pub fn within(&self, when: Option<&Conditions>) -> Self {
        self.in_context(example([when, None]))
    }

    pub fn in_context(&self, context: NamedValues) -> Self {
        let context = Some(context).filter(|context| !context.is_empty()).map(Rc::new);
        Self { lens: Lens { context, ..self.lens.clone() }, ..self.clone() }
    }

    pub fn policy(&self, scope: &'a str) -> Rc<PolicyInForce<'a>> {
        let in_force = || Rc::new(PolicyInForce::at(self.lens.space, Some(scope), self.lens.known));
        self.notes.borrow_mut().policies.entry(scope).or_insert_with(in_force).clone()
    }

    pub fn aliases(&self, scopes: &[&'a str]) -> Rc<Aliases<'a>> {
        let joined = || Rc::new(Aliases::of(self.lens.space, scopes, self.lens.known));
        self.notes.borrow_mut().aliases.entry(scopes.to_vec()).or_insert_with(joined).clone()
    }

    /// Keeps what `find` returns for a key, since an inbox asks once for each of the key's sets of conditions.
    pub fn last_touches(&self, scope: &'a str, key: &Key, find: impl FnOnce() -> LastTouches) -> Rc<LastTouches> {
        let key_in_setting = (scope, key.clone());
        if let Some(kept) = self.notes.borrow().last_touches.get(&key_in_setting) {
            return kept.clone();
        }
        let found = Rc::new(find());
        if found.len() > 1 {
            self.notes.borrow_mut().last_touches.insert(key_in_setting, found.clone());
        }
        found
    }

    /// The spelling that stands for all of a key's aliases.
    pub fn canonical(&self, scopes: &[&'a str], key: Key) -> Key {
        self.aliases(scopes).spellings(key.clone()).into_iter().next().unwrap_or(key)
    }

    /// The records on a key that a reader of `scopes` could meet, in log order.
    pub fn gather(&self, scopes: &[&'a str], key: &Key, around: Option<StoredRecord<'a>>) -> Vec<StoredRecord<'a>> {
        let (space, around) = (self.lens.space, around.filter(|_| self.nearby_only));
        let spellings = self.aliases(scopes).spellings(key.clone());
        let reaches = |home: &&'a str| key.directive || scopes.contains(home) || self.policy(home).share;
        let homes = scopes.iter().flat_map(|scope| upwards(scope)).filter(reaches);
        let mut found: Vec<Ref> = Vec::new();
        for lists in homes.flat_map(|home| spellings.iter().filter_map(|spelling| space.claims_on(home, spelling))) {
            for list in [&lists.vouched, &lists.unvouched, &lists.approved] {
                let middle =
                    around.map(|record| list.partition_point(|&entry| entry < (record.nominal_start(), record.at)));
                let (from, count) =
                    middle.map_or((0, usize::MAX), |middle| (middle.saturating_sub(NEARBY_CLAIMS), 2 * NEARBY_CLAIMS));
                found.extend(list.first().into_iter().chain(list.iter().skip(from).take(count)).map(|&(_, at)| at));
            }
        }
        if let Some(record) = around {
            let named = record.links().replaces.iter().copied().chain(record.links().echoes);
            let named = named.filter_map(|at| space.record(at)).filter(|other| other.head.scope == record.head.scope);
            found.extend(
                named.filter(|&other| Key::of(other).is_some_and(|key| spellings.contains(&key))).map(|other| other.at),
            );
            found.push(record.at);
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().take_while(|&at| at <= self.lens.known).filter_map(|at| space.record(at)).collect()
    }

    fn key_in_setting(&self, scopes: &[&'a str], key: Key) -> KeyInSetting<'a> {
        (scopes.to_vec(), self.canonical(scopes, key), self.lens.session, self.lens.counts_expired())
    }

    fn claim_set_at(&self, key_in_setting: &KeyInSetting<'a>, around: Option<StoredRecord<'a>>) -> Rc<ClaimSet<'a>> {
        let misfits = |grants: &[(StoredRecord<'a>, &'a Conditions)]| -> Vec<Option<Reason>> {
            grants.iter().map(|&(record, when)| self.lens.misfit(record, Some(when))).collect()
        };
        let notes = self.notes.borrow();
        if let Some(grants) = notes.limited_grants.get(key_in_setting)
            && let Some(claim_set) = notes.claim_sets.get(&(key_in_setting.clone(), misfits(grants)))
        {
            return claim_set.clone();
        }
        drop(notes);
        let records = self.gather(&key_in_setting.0, &key_in_setting.1, around);
        let claim_set = Rc::new(ClaimSet::new(&self.lens, &key_in_setting.0, &records));
        if records.len() > WORTH_KEEPING && !self.nearby_only {
            let mut grants: Vec<_> =
                records.iter().flat_map(|&record| record.grant_conditions().map(move |when| (record, when))).collect();
            let mut seen = FxHashSet::default();
            grants.retain(|&(record, when)| seen.insert((record.kind(), canonical(Some(when)))));
            let mut notes = self.notes.borrow_mut();
            notes.claim_sets.insert((key_in_setting.clone(), misfits(&grants)), claim_set.clone());
            notes.limited_grants.insert(key_in_setting.clone(), grants);
        }
        claim_set
    }

    pub fn claim_set(&self, scopes: &[&'a str], key: Key) -> Rc<ClaimSet<'a>> {
        self.claim_set_at(&self.key_in_setting(scopes, key), None)
    }

    pub fn claim_set_of(&self, scopes: &[&'a str], record: StoredRecord<'a>) -> Rc<ClaimSet<'a>> {
        match Key::of(record) {
            Some(key) => self.claim_set_at(&self.key_in_setting(scopes, key), Some(record)),
            None => Rc::new(ClaimSet::new(&self.lens, scopes, &[record])),
        }
    }

    /// Reads a claim set at one time.
    pub fn rule(&self, claim_set: Rc<ClaimSet<'a>>, time: Millis) -> Case<'a> {
        Case { verdict: Verdict::new(self, &claim_set, &ClaimsAtTime::at(self, &claim_set, time), time), claim_set }
    }

    fn case_at(&self, key_in_setting: KeyInSetting<'a>, around: Option<StoredRecord<'a>>) -> Rc<Case<'a>> {
        let setting = (key_in_setting, self.lens.context.clone());
        if let Some(case) = self.notes.borrow().cases.get(&setting) {
            return case.clone();
        }
        let case = Rc::new(self.rule(self.claim_set_at(&setting.0, around), self.lens.valid_at));
        if case.claim_set.claims.len() > WORTH_KEEPING && !self.nearby_only {
            self.notes.borrow_mut().cases.insert(setting, case.clone());
        }
        case
    }

    pub fn case(&self, scopes: &[&'a str], key: Key) -> Rc<Case<'a>> {
        self.case_at(self.key_in_setting(scopes, key), None)
    }

    pub fn case_of(&self, scopes: &[&'a str], record: StoredRecord<'a>) -> Rc<Case<'a>> {
        match Key::of(record) {
            Some(key) => self.case_at(self.key_in_setting(scopes, key), Some(record)),
            None => Rc::new(self.rule(self.claim_set_of(scopes, record), self.lens.valid_at)),
        }
    }

    /// Whether a claim's conditions are met here.
    pub fn applies(&self, claim: &Claim) -> bool {
        self.lens.misfit(claim.record, claim.layer.when).is_none()
    }

    /// Whether nothing but age can be held against a claim.
    pub fn is_sound(&self, claim: &Claim<'a>, time: Millis) -> bool {
        !claim.has_no_start
            && claim.doubts(time).next().is_none()
            && !self.source_moved_on(claim, time)
            && self.support(claim.record).is_none_or(|support| time < support.out_from)
    }

    pub fn fresh_for(&self, record: StoredRecord<'a>) -> Millis {
        record.terms().fresh_for.unwrap_or_else(|| self.policy(record.scope()).freshness(record.kind())).0
    }
}
