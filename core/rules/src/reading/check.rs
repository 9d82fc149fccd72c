//! `check`: whether one subject's attribute has a value that can be acted on.

use stillso_space::space::{Key, KeyLists, Lookup};
use stillso_types::api::{Candidate, Check, Checked, Reason, Status, Warning};
use stillso_types::error::Result;
use stillso_types::limits;
use stillso_types::names::check_name;

use super::show::{candidates, safe_value};
use crate::judge::Side;
use crate::judge::Verdict;
use crate::judge::{Case, Judge};
use crate::lens::Lens;
use crate::warnings;
use crate::wording::{self, capitalised, count};

/// Another scope that knows the key is looked for among this many of the latest records with its subject.
const HINT_RECORDS: usize = 1000;

pub(super) fn key_of(subject: &str, attribute: &str) -> Result<Key> {
    check_name("subject", subject).and_then(|()| check_name("attribute", attribute))?;
    Ok(Key::new(false, subject, attribute))
}

pub(crate) fn check<'a>(lens: Lens<'a>, request: &'a Check) -> Result<Checked> {
    let (key, scope) = (key_of(&request.subject, &request.attribute)?, lens.handle.scope(request.scope.as_deref())?);
    let lens = lens.at(request.known_at, request.valid_at)?;
    let judge = Judge::new(lens.in_setting(request.context.as_ref(), request.session.as_deref(), request.max_age)?);
    let case = judge.case(&[scope], key.clone());
    let candidates = candidates(&case.verdict, judge.lens.known_time, limits::PAGE_ITEMS);
    let warnings = warnings(&judge, &case);
    let topic = wording::key(&request.subject, &request.attribute);
    let hint = if candidates.is_empty() { hint(&judge, &case, &warnings, scope, &key) } else { String::new() };
    Ok(Checked {
        status: case.verdict.status,
        value: safe_value(&judge, &case.verdict),
        message: sentence(&case.verdict, &candidates, &topic) + &hint,
        candidates,
        warnings,
        position: judge.lens.log().len(),
        space: None,
    })
}

/// The warnings about a verdict's disputes.
pub(super) fn disputes(verdict: &Verdict) -> Vec<Warning> {
    let those = |status: Status| verdict.sides.iter().filter(move |side| side.status == status);
    let conflicted: Vec<&Side> = those(Status::Conflicted).collect();
    let challenged = those(Status::Challenged).map(|side| warnings::challenged(side, &verdict.challengers));
    (!conflicted.is_empty()).then(|| warnings::conflict(&conflicted)).into_iter().chain(challenged).collect()
}

fn warnings<'a>(judge: &Judge<'a>, case: &Case<'a>) -> Vec<Warning> {
    let (lens, sides) = (&judge.lens, case.verdict.sides.iter());
    let stale = sides
        .filter(|side| side.stale && matches!(side.status, Status::Stale | Status::Challenged))
        .filter_map(|side| Some(side.latest()?.record));
    let unplaced = case.claim_set.claims.iter().filter(|claim| {
        let own = lens.misfit(claim.record, claim.layer.when);
        let by_grant = claim.acceptance.closed == Some(Reason::ContextUnknown) && own != Some(Reason::ContextMismatch);
        !claim.hidden
            && (claim.start()..claim.until()).contains(&lens.valid_at)
            && (by_grant || (claim.counts() && own == Some(Reason::ContextUnknown)))
    });
    let unplaced: Vec<_> = unplaced.map(|claim| claim.record).collect();
    disputes(&case.verdict)
        .into_iter()
        .chain(warnings::stale(stale.collect()))
        .chain(warnings::context_unknown(lens, &unplaced))
        .collect()
}

/// Where to look when nothing is known.
fn hint(judge: &Judge, case: &Case, warnings: &[Warning], scope: &str, key: &Key) -> String {
    let lens = &judge.lens;
    if case.claim_set.claims.iter().any(|claim| !claim.hidden && !claim.counts() && claim.acceptance.is_open()) {
        return " A proposal awaits review.".to_owned();
    }
    if !warnings.is_empty() {
        return " It is known for some contexts: pass `context`.".to_owned();
    }
    let holds = |lists: &KeyLists| {
        lists.vouched.iter().chain(&lists.unvouched).any(|&(_, at)| at <= lens.known && lens.shown(at).is_some())
    };
    let (space, mut homes) = (lens.space, std::collections::BTreeSet::new());
    for record in
        space.lookup(Lookup::Subject(&key.subject)).iter().rev().take(HINT_RECORDS).filter_map(|&at| lens.shown(at))
    {
        homes.insert(record.scope());
    }
    let has_key = |name: &str| space.claims_on(name, key).is_some_and(holds);
    let other = homes.into_iter().find(|&name| name != scope && lens.handle.covers(name) && has_key(name));
    other
        .map(|name| format!(" The scope {} has records of it: pass `scope`.", wording::quoted(name)))
        .unwrap_or_default()
}

fn sentence(verdict: &Verdict, candidates: &[Candidate], topic: &str) -> String {
    let listed = |test: &dyn Fn(&Side) -> bool, joint: &str| {
        let chosen = verdict.sides.iter().zip(candidates).filter(|(side, _)| test(side));
        chosen.take(8).map(|(_, candidate)| wording::value(&candidate.value)).collect::<Vec<_>>().join(joint)
    };
    let values = listed(
        &|side| side.status == verdict.status,
        if matches!(verdict.status, Status::Conflicted | Status::Unknown) { " or " } else { ", " },
    );
    let leading = verdict
        .sides
        .iter()
        .zip(candidates)
        .find(|(side, _)| side.status == verdict.status)
        .map(|(_, candidate)| candidate);
    let age = match leading.and_then(|candidate| candidate.age_days) {
        Some(0) => "last confirmed today".to_owned(),
        Some(days) => format!("last confirmed {} ago", count(days as usize, "day")),
        None => "with no date".to_owned(),
    };
    let report =
        if leading.is_some_and(|candidate| !candidate.vouched) { ", by an agent's unreviewed report" } else { "" };
    let subject = capitalised(topic);
    match verdict.status {
        Status::Current => format!("{subject} is {values}{report}, {age}."),
        Status::Stale => {
            format!("{subject} was last known to be {values}{report}, {age}. Verify it before relying on it.")
        }
        Status::Challenged => {
            format!("{subject} was last known to be {values}, {age}, and a contrary report awaits a ruling.")
        }
        Status::Conflicted => format!("Sources disagree on {topic}: {values}. Someone must rule, with `resolve`."),
        Status::Ended => format!("{subject} was {values}, and that has ended."),
        _ if !values.is_empty() => format!("{subject} is not known for this time. It may be {values}."),

        _ => format!("Nothing is known of {topic} for this time."),
    }
}
