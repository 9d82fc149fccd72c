//! How a new record bears on what was known, and the words for it.

use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, Origin, Similar, Standing, Status, WriteEffect};
use stillso_types::conditions::compatible;

use super::likeness::twins;
use crate::claims::{Cause, Claim, ClaimSet, replaced_by};
use crate::judge::Judge;
use crate::wording::{self, any_of};

/// Of the records with a new one's text, this many of the latest are judged.
const TWINS: usize = 8;

pub(super) struct Bearing {
    pub effect: WriteEffect,
    pub related: Vec<Ref>,
    /// The standing claim that this proposal only repeats.
    pub repeats: Option<Ref>,
    challenges: bool,
    /// A later claim has already taken over from it.
    late: bool,
}

impl Bearing {
    fn new(effect: WriteEffect, related: Vec<Ref>) -> Self {
        Self { effect, related, repeats: None, challenges: false, late: false }
    }
}

/// The claims that count and that this one conflicts with, at some time and in some context.
pub(crate) fn rivals<'f, 'a>(claim_set: &'f ClaimSet<'a>, claim: &Claim<'a>) -> Vec<&'f Claim<'a>> {
    let rival = |other: &&Claim<'a>| {
        let from = other.start().max(claim.start());
        let decided = |one: &Claim, two: &Claim| {
            one.layer.outranks(&two.layer) || one.stands_above(two) || (two.yields(from) && !one.yields(from))
        };
        // Inside the window of a change, the old value and the new are a gap, not a conflict.
        let is_change = |old: &Claim, new: &Claim| old.stop.sure <= new.start() && old.until() <= new.times.started_by;
        other.counts()
            && !other.hidden
            && other.disagrees(claim)
            && other.overlaps(claim)
            && compatible(other.layer.when, claim.layer.when)
            && !(decided(other, claim) || decided(claim, other) || is_change(other, claim) || is_change(claim, other))
    };
    claim_set.claims.iter().map(|other| &**other).filter(|_| claim.counts()).filter(rival).collect()
}

/// Judges a record that has just been staged.
pub(super) fn bearing<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> Bearing {
    let (scopes, now) = ([record.scope()], judge.lens.now);
    let acceptance = judge.lens.acceptance(record);
    let alone = || {
        Bearing::new(
            if acceptance.standing == Standing::Proposed { WriteEffect::Proposed } else { WriteEffect::Added },
            Vec::new(),
        )
    };
    if !record.kind().is_claim() && record.links().replaces.is_empty() {
        return alone();
    }
    let claim_set = judge.claim_set_of(&scopes, record);
    let Some(claim) = claim_set.holder(record).cloned() else { return alone() };
    if let Some(root) = record.links().echoes.filter(|_| claim.at() != record.at || record.key().is_none()) {
        return Bearing {
            repeats: Some(root).filter(|_| !acceptance.counts()),
            ..Bearing::new(WriteEffect::Supported, vec![root])
        };
    }
    let standing_twins = || -> Vec<Ref> {
        let stands = |twin: &StoredRecord<'a>| judge.assess(&scopes, *twin).is_admissible(false);
        let all = if record.key().is_none() && record.kind().is_claim() { twins(judge, record) } else { Vec::new() };
        all.into_iter().take(TWINS).filter(stands).map(|twin| twin.at).rev().collect()
    };
    if claim.is_proposal(now.max(claim.start())) {
        let verdict = judge.rule(claim_set.clone(), now.max(claim.start())).verdict;
        let positions = |claims: &[std::rc::Rc<Claim>]| claims.iter().map(|other| other.at()).collect::<Vec<_>>();
        let repeated = verdict
            .standing(claim.value)
            .filter(|side| side.claims.iter().any(|other| other.record.kind() == record.kind()));
        let repeated = repeated.map_or_else(standing_twins, |side| positions(&side.claims));
        if !repeated.is_empty() && record.terms().valid_to.is_none() && record.links().replaces.is_empty() {
            return Bearing { repeats: repeated.last().copied(), ..Bearing::new(WriteEffect::Supported, repeated) };
        }
        let challenges = verdict.challengers.iter().any(|side| side.value == claim.value);
        if challenges || !claim.counts() {
            let against = verdict.sides.iter().filter(|side| {
                side.status != Status::Ended && side.latest().is_some_and(|other| other.disagrees(&claim))
            });
            let related = against.flat_map(|side| positions(&side.claims)).collect();
            return Bearing { challenges, ..Bearing::new(WriteEffect::Proposed, related) };
        }
    }
    let supports = |other: &Claim| {
        other.value == claim.value
            && other.layer.number == claim.layer.number
            && (other.start()..other.until()).contains(&claim.start())
    };
    let others = claim_set.claims.iter().filter(|other| other.at() != record.at && other.counts());
    let mut supported: Vec<Ref> = others.filter(|other| supports(other)).map(|other| other.at()).collect();
    supported.extend(standing_twins());
    let found = [
        (WriteEffect::Conflict, rivals(&claim_set, &claim).iter().map(|other| other.at()).collect()),
        (WriteEffect::Revised, superseded(judge, &claim_set, &claim)),
        (WriteEffect::Supported, supported),
    ];
    let effect =
        found.iter().find(|(_, related)| !related.is_empty()).map_or(WriteEffect::Added, |&(effect, _)| effect);
    let mut related: Vec<Ref> = found.into_iter().flat_map(|(_, related)| related).collect();
    related.sort_unstable();
    related.dedup();
    Bearing { late: claim.successor(now).is_some(), ..Bearing::new(effect, related) }
}

pub(super) fn superseded<'a>(judge: &Judge<'a>, claim_set: &ClaimSet<'a>, claim: &Claim<'a>) -> Vec<Ref> {
    let taken = claim_set.claims.iter().filter(|other| {
        let by_revision = other.stop.cause == Cause::Superseded && other.stop.by == claim.at();
        let by_authority =
            other.first_vouched.1 == claim.at() && other.first_vouched.0 < other.stop.until && other.disagrees(claim);
        other.counts() && (by_revision || by_authority)
    });
    let named = claim.record.links().replaces.iter().filter_map(|&at| judge.lens.shown(at)).filter(|&old| {
        let replacements = replaced_by(&judge.lens, old, &judge.lens.acceptance(old));
        !claim.is_temporary() && replacements.iter().any(|replacement| replacement.by.at == claim.at())
    });
    taken.map(|other| other.at()).chain(named.map(|old| old.at)).collect()
}

/// What happened, and what to do next.
pub(super) fn message<'a>(judge: &Judge<'a>, record: StoredRecord<'a>, bearing: &Bearing) -> String {
    let policy = judge.policy(record.scope());
    let reviewer = any_of(&policy.owners, "a person");
    let standing = judge.lens.acceptance(record).standing;
    let what = match bearing.effect {
        WriteEffect::Proposed if bearing.challenges => {
            format!(
                "Proposed. It challenges the standing value, which stays until {reviewer} rules on it in the inbox."
            )
        }
        WriteEffect::Proposed
            if record.kind() == Kind::Fact && record.body.origin == Origin::Inferred && policy.owners.is_empty() =>
        {
            "Proposed. An inference has no effect until a person approves it from the inbox. \
             If it was seen or told, name its `source`, or store it as an `episode`."
                .to_owned()
        }
        WriteEffect::Proposed => format!("Proposed. It has no effect until {reviewer} approves it from the inbox."),
        WriteEffect::Conflict => {
            let values = bearing.related.iter().rev().filter_map(|&at| Some(&judge.lens.shown(at)?.key()?.value));
            let rival = { values }.find(|&value| record.key().is_some_and(|key| key.value != *value));
            format!(
                "Stored, but it conflicts with {}, so neither is taken as true. Settle it with `resolve`. Next time, \
                 say when the value changed with `valid_from` or `replaces`, or give both the same `source`.",
                rival.map_or_else(|| "another claim".to_owned(), wording::value)
            )
        }
        WriteEffect::Revised => {
            "Stored. It supersedes the earlier claim, which stays the answer for its own period.".to_owned()
        }
        WriteEffect::Supported if bearing.repeats.is_some() || record.links().echoes.is_some() => {
            "Noted. It repeats what stands, and does not make that fresher; an authority's `confirm` does.".to_owned()
        }
        WriteEffect::Supported => "Stored. It supports the value that stands.".to_owned(),
        WriteEffect::Added | WriteEffect::Duplicate => "Stored.".to_owned(),
    };
    let unreviewed = standing == Standing::Reported
        && record.kind().is_claim()
        && bearing.effect != WriteEffect::Proposed
        && bearing.repeats.is_none();
    let late = if bearing.late { " A later claim has already taken over from it." } else { "" };
    format!("{what}{late}{}", if unreviewed { " It is shown as an agent's unreviewed report." } else { "" })
}

/// The end of the message, which asks the writer to judge `may_change`. One who gave `replaces` has done so.
pub(super) fn how_to_settle(record: StoredRecord, may_change: &[Similar]) -> String {
    if may_change.is_empty() || !record.links().replaces.is_empty() {
        return String::new();
    }
    format!(
        " If it makes a record in `may_change` untrue, remember it again with that id and {} in `replaces`.",
        wording::quoted(record.id())
    )
}
