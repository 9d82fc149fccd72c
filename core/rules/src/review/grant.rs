//! A grant: what an approval replaces, what it accepts, and which other proposals it settles.

use stillso_space::log::{Act, Content, Event, Grant, Ref};
use stillso_space::space::{Key, Lookup, StoredRecord};
use stillso_types::api::{Conditions, Kind, Standing};
use stillso_types::error::Result;
use stillso_types::sorting::Sorting;
use stillso_types::time::Millis;

use super::rule::side_by_side;
use crate::claims::{Claim, Rank};
use crate::judge::Judge;
use crate::writing::{Writer, rivals, same_claim};

/// A ruling on a sensitive record must not reach an open one by its content, or that one's fate would tell the content.
pub(super) fn may_match(ruled: StoredRecord, other: StoredRecord) -> bool {
    other.is_sensitive() || !ruled.is_sensitive()
}

/// What stands on a record's key, and would give way to it. Declared directives and constraints do so only
/// if `declared`.
pub(super) fn displaced_by<'a>(judge: &Judge<'a>, record: StoredRecord<'a>, declared: bool) -> Vec<StoredRecord<'a>> {
    let claim_set = judge.beside(record).claim_set_of(&[record.scope()], record);
    let Some(claim) = claim_set.get(record.at) else { return Vec::new() };
    let gives_way = |other: &Claim| {
        other.counts()
            && other.disagrees(claim)
            && side_by_side(other.record, record)
            && (declared || matches!(other.layer.rank, Rank::Evidence | Rank::Approved))
            && other.start() <= judge.lens.now.max(claim.start())
            && other.start().max(claim.start())
                < other.until().min(record.terms().valid_to.map_or(Millis::MAX, |end| end.end()))
    };
    claim_set.claims.iter().filter(|other| gives_way(other)).map(|other| other.record).collect()
}

/// The other proposals that share a record's inbox item, in log order.
pub(super) fn fellow_proposals<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
    let lens = &judge.lens;
    let mut found: Vec<StoredRecord> = if record.key().is_some() {
        let claim_set = judge.beside(record).claim_set_of(&[record.scope()], record);
        let open = claim_set
            .claims
            .iter()
            .filter(|claim| claim.acceptance.is_open() && claim.is_proposal(lens.now.max(claim.start())));
        open.map(|claim| claim.record).collect()
    } else {
        let listed = lens.space.lookup(Lookup::Unvouched(record.scope(), None, record.body));
        let alike = listed
            .iter()
            .filter_map(|&at| lens.log().record(at))
            .filter(|&other| other.kind() == record.kind() && same_claim(judge, other, record.body));
        alike
            .filter(|&other| {
                other.kind() != Kind::Draft && lens.acceptance(other).is_open() && !lens.acceptance(other).counts()
            })
            .collect()
    };
    found.retain(|&other| other.at != record.at && lens.reads(other) && side_by_side(other, record));
    found.dedup_by_key(|other| other.at);
    found
}

/// Those of [`fellow_proposals`] that give the same value, found without judging all of the key's claims.
pub(super) fn same_proposals<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
    let is_same = |other: &StoredRecord<'a>| same_claim(judge, *other, record.body);
    let by_claim_set = || fellow_proposals(judge, record).into_iter().filter(is_same).collect::<Vec<_>>();
    let Some(key) = Key::of(record) else { return by_claim_set() };
    let (lens, mut found) = (judge.beside(record).lens, Vec::new());
    for key in judge.aliases(&[record.scope()]).spellings(key) {
        let listed = lens.space.lookup(Lookup::Unvouched(record.scope(), Some(&key), record.body));
        found.extend(listed.iter().filter_map(|&at| lens.log().record(at)).filter(is_same));
    }
    found.retain(|&other| {
        other.at != record.at && lens.reads(other) && side_by_side(other, record) && lens.acceptance(other).is_open()
    });
    // Whether a report or an echo awaits review depends on the key's other claims.
    if found.iter().any(|other| other.head.standing != Standing::Proposed || other.links().echoes.is_some()) {
        return by_claim_set();
    }
    found.order_by_key(|other| other.at);
    found.dedup_by_key(|other| other.at);
    debug_assert_eq!(found.len(), by_claim_set().len());
    found
}

impl Writer<'_> {
    /// Makes a record that an approved draft wrote take effect. It replaces the rivals that have started, and gives way
    /// to those that start later: 6 from today replaces 5, and lasts until the 9 that was announced for March.
    pub fn put_in_force(&mut self, at: Ref) -> Result<()> {
        if self.record(at)?.head.standing != Standing::Vouched {
            self.grant_over(at, &self.handle.actor.clone(), None, None, true)?;
        }
        let (record, judge) = (self.record(at)?, Judge::new(self.lens()));
        let claim_set = judge.beside(record).claim_set_of(&[record.scope()], record);
        let Some(claim) = claim_set.get(at) else { return Ok(()) };
        let outranks = |other: &&Claim| {
            other.counts() && other.disagrees(claim) && other.overlaps(claim) && other.layer.outranks(&claim.layer)
        };
        let stronger = claim_set.claims.iter().map(|other| &**other).filter(outranks);
        let (mut started, mut later) = (Vec::new(), Vec::new());
        for rival in rivals(&claim_set, claim).into_iter().chain(stronger) {
            if side_by_side(rival.record, record) && !rival.hidden {
                let has_started = rival.start() <= self.now.max(claim.start());
                if has_started { &mut started } else { &mut later }.push(rival.at());
            }
        }
        drop((claim_set, judge));
        if !started.is_empty() {
            self.event(at, Event::Replace { others: started });
        }
        for rival in later {
            self.event(rival, Event::Replace { others: vec![at] });
        }
        Ok(())
    }

    /// Approves a record in a person's name. Returns the entry, and the records that it replaces.
    pub fn grant(
        &mut self,
        at: Ref,
        person: &str,
        when: Option<Conditions>,
        expires_at: Option<Millis>,
    ) -> Result<(Ref, Vec<Ref>)> {
        self.grant_over(at, person, when, expires_at, false)
    }

    /// As [`Self::grant`]. If `declared`, the declared directives and the constraints on its key give way too.
    pub(super) fn grant_over(
        &mut self,
        at: Ref,
        person: &str,
        when: Option<Conditions>,
        expires_at: Option<Millis>,
        declared: bool,
    ) -> Result<(Ref, Vec<Ref>)> {
        let (record, judge) = (self.record(at)?, Judge::new(self.lens()));
        let mut earlier = record.events(judge.lens.known).filter_map(|logged| match logged.event {
            Event::Grant(grant) => Some(grant.clone()),
            _ => None,
        });
        let mut grant =
            Grant { at: None, conditional: when.is_some(), expires_at, ..earlier.next_back().unwrap_or_default() };
        if judge.lens.best_acceptance(record).grant.is_none() {
            grant.replaces.clear();
        }
        // What stands only elsewhere or in the grant's own context gives way too.
        let everywhere = Judge::new(self.lens().in_every_context());
        grant.replaces.extend(
            [&judge, &everywhere]
                .into_iter()
                .flat_map(|judge| displaced_by(judge, record, declared))
                .map(|other| other.at),
        );
        grant.replaces.sort_unstable();
        grant.replaces.dedup();
        if let Some(support) = judge.support(record) {
            grant.outdated.extend(&support.outdated);
            grant.withdrawn.extend(&support.withdrawn);
        }
        let replaced = grant.replaces.iter().chain(&record.links().replaces).copied().collect();
        drop((judge, everywhere, earlier));
        let entry = self.push_as(
            person,
            Act::Event { record: at, event: Box::new(Event::Grant(grant)) },
            when.map(Content::Conditions),
        );
        let record = self.record(at)?;
        let shares_item = |other: &StoredRecord| match record.key().zip(other.key()) {
            Some((own, theirs)) if record.terms().many && other.terms().many => {
                own.value == theirs.value && may_match(record, *other)
            }
            Some(_) => true,
            None => may_match(record, *other),
        };
        let fellows = fellow_proposals(&Judge::new(self.lens()), record);
        for other in fellows.into_iter().filter(shares_item).map(|other| other.at).collect::<Vec<_>>() {
            self.push_as(person, Act::Event { record: other, event: Box::new(Event::Settle { by: at }) }, None);
        }
        Ok((entry, replaced))
    }
}
