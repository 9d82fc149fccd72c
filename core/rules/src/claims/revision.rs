//! Revision: when each claim on a key stops holding, given the others.
//!
//! Take three claims on where Ana lives:
//!
//! | | value | written by | given |
//! |---|---|---|---|
//! | A | Paris | the host | `valid_from` 1 January |
//! | B | Berlin | the host | `valid_from` 1 March, and later an `end` on 1 June |
//! | C | Rome | an agent, unreviewed | `valid_from` 1 December of the year before |
//!
//! [`revise`] goes through them three times, and each pass can only shorten a claim:
//!
//! 1. **Reports give way.** C counts until 1 January, when the first vouched claim starts. Then it is a proposal.
//! 2. **Ends.** B stops on 1 June.
//! 3. **Takeovers.** B supersedes A, so A stops on 1 March. It does not come back when B ends.
//!
//! Nothing is stored, and nothing here decides a status. Claims that still overlap afterwards are in conflict, which
//! `judge/verdict.rs` finds when it reads the claims at one time. The rules for when one claim takes over from another
//! are in `takeovers.rs`.

use std::collections::BTreeMap;

use stillso_space::log::Ref;
use stillso_types::api::Standing;
use stillso_types::names::within;
use stillso_types::sorting::Sorting;
use stillso_types::time::{Millis, NEVER, Time};

use super::claim::{Cause, Claim, Stop, ValueInLayer};
use super::takeovers::{Takeover, Takeovers};
use super::times::{Ending, Moment};
use crate::lens::Lens;

/// Sets `first_vouched`, `stop` and `paused_by` on each claim. They are in log order.
pub(super) fn revise<'a>(lens: &Lens<'a>, claims: &mut [Claim<'a>]) {
    debug_assert!(claims.is_sorted_by_key(Claim::at));
    limit_reports(claims);
    stop_at_ends(claims);
    let takeovers = Takeovers::find(lens, claims);
    stop_at_takeovers(claims, takeovers);
}

/// A report, which is an agent's unreviewed observation, counts only until the first vouched claim starts in its scope
/// or above. That holds even if the report is the later of the two.
///
/// The host vouches for "Paris" from 1 January. An agent's "Rome" from 1 May never counts: it is a proposal.
fn limit_reports(claims: &mut [Claim]) {
    let mut first_by_scope_and_session: BTreeMap<(&str, Option<&str>), (Millis, Ref)> = BTreeMap::new();
    for claim in claims.iter().filter(|claim| claim.is_vouched() && claim.approved_until().is_none()) {
        let setting = (claim.layer.scope, claim.layer.session);
        let first = first_by_scope_and_session.entry(setting).or_insert((NEVER, Ref::NONE));
        *first = (*first).min((claim.start(), claim.at()));
    }
    for report in claims.iter_mut().filter(|claim| claim.acceptance.standing == Standing::Reported) {
        for (&(scope, session), &first) in &first_by_scope_and_session {
            let is_same_session = session.is_none() || session == report.layer.session;
            if is_same_session && within(report.layer.scope, scope) {
                report.first_vouched = report.first_vouched.min(first);
            }
        }
    }
}

/// A `valid_to` stops only its own claim. An `end` says that the value itself is over, so it also stops the other
/// claims of that value, in the same layer, that had started by then. Only an authority's `end` stops another's
/// vouched claim.
///
/// Two sources say "Paris", from 1 January and 1 February. An `end` on the first, dated 1 June, stops both then. A
/// third "Paris" from 1 September is a return, and stands.
fn stop_at_ends(claims: &mut [Claim]) {
    let mut ends_by_value: BTreeMap<ValueInLayer, Vec<(Ending, Ref)>> = BTreeMap::new();
    for claim in claims.iter().filter(|claim| claim.counts()) {
        for &end in &claim.times.ends {
            ends_by_value.entry(claim.value_in_layer()).or_default().push((end, claim.at()));
        }
    }
    for ends in ends_by_value.values_mut() {
        ends.order_by_key(|(end, _)| (end.when.start, end.at));
    }

    for claim in claims {
        let own = claim.at();
        if let Some(valid_to) = claim.record.terms().valid_to {
            claim.stop.add(Stop::ended(valid_to, own, true));
        }
        if let Some(end) = claim.approved_until() {
            claim.stop.add(Stop::ended(Time::exact(end), own, true));
        }
        for end in &claim.times.ends {
            claim.stop.add(Stop::ended(end.when, own, end.authority));
        }
        if claim.counts()
            && let Some(ends) = ends_by_value.get(&claim.value_in_layer())
            && let Some(stop) = first_end_that_reaches(claim, ends)
        {
            claim.stop.add(stop);
        }
    }
}

/// `ends` are in order of time, each with the claim that it was made on.
fn first_end_that_reaches(claim: &Claim, ends: &[(Ending, Ref)]) -> Option<Stop> {
    let is_after_start = |end: &Ending| Moment { time: end.when.start, order: end.at }.is_after(claim.times.start);
    let too_early = ends.partition_point(|(end, _)| !is_after_start(end));
    let (end, made_on) = ends.iter().skip(too_early).find(|(end, _)| end.authority || !claim.is_vouched())?;
    Some(Stop::ended(end.when, *made_on, end.authority))
}

/// A claim stops when the first record that takes over from it starts. If nobody said when the change happened, it may
/// have been any time since the old value was last known to hold, and that gap is unknown.
///
/// Ana says "Paris" on 1 January, confirms it on 1 February, and says "Berlin" on 1 May with no `valid_from`. Paris is
/// the answer up to 1 February, Berlin from 1 May, and in between it is `unknown`. Had she said "Berlin from 1 April",
/// Paris would be the answer right up to 1 April.
fn stop_at_takeovers(claims: &mut [Claim], mut takeovers: Takeovers) {
    if takeovers.found.is_empty() {
        return;
    }
    let held =
        TimesHeld::of(claims.iter().filter(|claim| claim.counts() && !takeovers.never_held.contains(&claim.at())));

    // For each claim, dated takeovers go first: once one has said when the claim stopped, a later undated one opens no
    // gap before that. Between takeovers at one time the new value's text decides, so the order of writing does not.
    let order = |takeover: &Takeover| (takeover.old, takeover.has_no_date, takeover.started_by);
    let new_value = |takeover: &Takeover| {
        let index = claims.binary_search_by_key(&takeover.by, Claim::at).ok()?;
        claims.get(index).map(Claim::value_text)
    };
    takeovers
        .found
        .order_by(|one, other| order(one).cmp(&order(other)).then_with(|| new_value(one).cmp(&new_value(other))));

    for takeover in takeovers.found {
        let Some(old) = claims.get_mut(takeover.old) else { continue };
        let mut sure_until = takeover.start;
        if leaves_gap(&takeover, old)
            && let Some(last_held) = held.last_before(old.value_in_layer(), takeover.start)
        {
            // A period does not include its end, and the value did hold at `last_held`.
            sure_until = last_held + 1;
        }
        let Takeover { by, vouched, started_by, .. } = takeover;
        old.stop.add(Stop { sure: sure_until, until: started_by, cause: Cause::Superseded, by, vouched });
    }
}

/// Whether nothing says how long the old claim held before a takeover.
fn leaves_gap(takeover: &Takeover, old: &Claim) -> bool {
    let had_stopped_already = old.stop.until <= takeover.start;
    let gives_its_own_end = old.record.terms().valid_to.is_some();
    let was_seen_since = old.times.last_known(NEVER) >= Some(takeover.start);
    // A turn or a summary is not about a period, and a claim with no start has no time at which it held.
    let has_period = old.record.kind().is_claim() && !old.has_no_start;
    takeover.has_no_date && has_period && !had_stopped_already && !gives_its_own_end && !was_seen_since
}

/// The times at which each value is known to have held, by any claim of it: starts, sightings and statements. Sorted.
struct TimesHeld(Vec<(ValueInLayer, Millis)>);

impl TimesHeld {
    fn of<'c, 'a: 'c>(claims: impl Iterator<Item = &'c Claim<'a>>) -> Self {
        let mut held = Vec::new();
        for claim in claims {
            let sighted = claim.times.sighted.map(|moment| moment.time);
            for time in [Some(claim.start()), sighted, claim.last_known()].into_iter().flatten() {
                held.push((claim.value_in_layer(), time));
            }
        }
        held.order();
        Self(held)
    }

    fn last_before(&self, value: ValueInLayer, limit: Millis) -> Option<Millis> {
        let earlier = self.0.partition_point(|&entry| entry < (value, limit));
        let &(found, time) = self.0.get(earlier.checked_sub(1)?)?;
        (found == value).then_some(time)
    }
}
