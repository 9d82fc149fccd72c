//! `check`, `history`, `inspect`, `list` and `report`, on a handle that shares other spaces.

use std::collections::BTreeSet;

use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{
    ChallengedFact, Check, Checked, Counts, History, Inspect, Inspection, List, Listing, Reason, Receipt, Report,
    Situation, Status, Timeline, Values, WhileChallenged,
};
use stillso_types::conditions::example;
use stillso_types::error::{Error, Result};
use stillso_types::limits;
use stillso_types::names::DEFAULT_SCOPE;
use stillso_types::sorting::Collecting;

use super::check::key_of;
use super::{candidate, check, history, inspect, list, report, scopes_in};
use crate::judge::Judge;
use crate::sharing::{Member, OWN, SharedFact, Spaces, holder, own, shared_known_at, standing};
use crate::wording::quoted;

pub(crate) fn check_shared<'a>(members: &[Member<'a>], request: &'a Check) -> Result<Checked> {
    let own = own(members)?;
    let own_answer = Checked { space: Some(own.name.to_owned()), ..check(own.lens.clone(), request)? };
    let (key, scope) =
        (key_of(&request.subject, &request.attribute)?, own.lens.handle.scope(request.scope.as_deref())?);
    let known_at = shared_known_at(&own.lens, request.known_at)?;
    let ask = |member: &Member, scope: &str| -> Result<Checked> {
        let request = Check { scope: Some(scope.to_owned()), known_at, session: None, ..request.clone() };
        let answer = check(member.lens.clone(), &request)?;
        let message = format!("{} That is from the shared space {}.", answer.message, quoted(member.name));
        Ok(Checked { space: Some(member.name.to_owned()), message, position: own_answer.position, ..answer })
    };

    let mut judges = Vec::new();
    for (place, member) in members.iter().enumerate() {
        let (known_at, session) =
            if place == OWN { (request.known_at, request.session.as_deref()) } else { (known_at, None) };
        let lens = member.lens.clone().at(known_at, request.valid_at)?;
        judges.push(Judge::new(lens.in_setting(request.context.as_ref(), session, request.max_age)?));
    }
    let spaces = Spaces::new(judges, vec![scope]);
    match spaces.fact(scope, &key) {
        Some(fact) if fact.is_excepted => Ok(own_answer),
        Some(fact) => {
            let Some((member, judge)) = members.get(fact.member).zip(spaces.judges.get(fact.member)) else {
                return Ok(own_answer);
            };
            Ok(with_own_word(ask(member, fact.scope)?, &own_answer, &fact, judge))
        }
        None if says_something(&own_answer) => Ok(own_answer),
        // Nothing stands anywhere, but a shared value may have ended, or may want a context.
        None => {
            for member in members.iter().skip(1) {
                for home in [scope, DEFAULT_SCOPE] {
                    if let Some(answer) = Some(ask(member, home)?).filter(says_something) {
                        return Ok(answer);
                    }
                }
            }
            Ok(own_answer)
        }
    }
}

fn says_something(answer: &Checked) -> bool {
    !answer.candidates.is_empty() || !answer.warnings.is_empty()
}

/// Adds the own space's challengers to a shared space's answer, or its further values if the key has many.
fn with_own_word<'a>(mut answer: Checked, own: &Checked, fact: &SharedFact<'a>, judge: &Judge<'a>) -> Checked {
    if let Some(warning) = fact.warning() {
        let challengers = fact.challengers.iter().filter_map(|side| candidate(side, false, judge.lens.known_time));
        answer.candidates.extend(challengers);
        answer.status = Status::Challenged;
        answer.value.take_if(|_| judge.policy(fact.scope).while_challenged == WhileChallenged::Withhold);
        answer.message += " A report in this space contradicts it, and awaits a ruling.";
        answer.warnings.push(warning);
    } else if let (Some(Values::Many(values)), Some(Values::Many(further))) = (&mut answer.value, &own.value) {
        let further: Vec<_> = further.iter().filter(|value| !values.contains(value)).cloned().collect();
        answer.candidates.extend(own.candidates.iter().filter(|own| further.contains(&own.value)).cloned());
        values.extend(further);
        answer.message += &format!(" In this space: {}", own.message);
    }
    answer
}

/// The timeline of the space whose value `check` gives today, or else of the first that has one.
pub(crate) fn history_shared<'a>(members: &[Member<'a>], request: &'a History) -> Result<Timeline> {
    let own = own(members)?;
    let own_answer = history(own.lens.clone(), request)?;
    let History { subject, attribute, scope, context, known_at } = request.clone();
    let checked = check_shared(members, &Check { subject, attribute, scope, context, known_at, ..Check::default() })?;
    let Some(member) = members.iter().skip(1).find(|member| Some(member.name) == checked.space.as_deref()) else {
        return Ok(own_answer);
    };
    let known_at = shared_known_at(&own.lens, request.known_at)?;
    for scope in [own.lens.handle.scope(request.scope.as_deref())?, DEFAULT_SCOPE] {
        let request = History { scope: Some(scope.to_owned()), known_at, ..request.clone() };
        let timeline = history(member.lens.clone(), &request)?;
        if !timeline.periods.is_empty() {
            return Ok(Timeline { position: own_answer.position, ..timeline });
        }
    }
    Ok(own_answer)
}

/// The spaces as they are judged where a record applies.
fn beside<'a>(members: &[Member<'a>], place: usize, record: StoredRecord<'a>) -> Spaces<'a> {
    let judge = |(each, member): (usize, &Member<'a>)| {
        let judge = Judge::new(member.lens.clone());
        if each == OWN && place == OWN { judge.beside(record) } else { judge.within(record.when()) }
    };
    let own_default = own(members).and_then(|own| own.lens.handle.scope(None)).unwrap_or(DEFAULT_SCOPE);
    let scope = if place != OWN && record.scope() == DEFAULT_SCOPE { own_default } else { record.scope() };
    Spaces::new(members.iter().enumerate().map(judge).collect(), vec![scope])
}

pub(crate) fn inspect_shared(members: &[Member], request: &Inspect, receipts: &[Receipt]) -> Result<Inspection> {
    let (place, member) = holder(members, &request.id, request.space.as_deref())?;
    let mut answer = inspect(member.lens.clone(), request, receipts)?;
    for record in answer.evidence.iter_mut().chain([&mut answer.record]) {
        record.space = Some(member.name.to_owned());
    }
    if place != OWN {
        answer.allowed.clear();
        answer.position = own(members)?.lens.known;
        answer.message +=
            &format!(" It is in the shared space {}, and cannot be changed from here.", quoted(member.name));
    }
    let record = member.lens.find("id", &request.id)?;
    let alone = Judge::new(member.lens.clone()).assess_alone(record);
    let mut found = alone.clone();
    if let Some(warning) = beside(members, place, record).adjust(place, &mut found) {
        answer.conflicts.extend(warning.ids.into_iter().filter(|id| *id != request.id));
        answer.message += &format!(" {}", warning.message);
    } else if found.reasons == alone.reasons {
        return Ok(answer);
    } else if found.reasons == [Reason::AwaitingReview] {
        answer.message += " But it challenges a shared fact, and is left out until someone rules.";
    } else {
        answer.message += " But a record of another space outranks it here, so it is left out.";
    }
    Ok(Inspection { status: found.status, reasons: found.reasons, ..answer })
}

/// Lists the own space's records, and says which of them challenge a shared fact.
pub(crate) fn list_shared(members: &[Member], request: &List) -> Result<Listing> {
    let own = own(members)?;
    let mut request = request.clone();
    if request.challenges.take() == Some(true) {
        let named: Option<BTreeSet<&String>> = request.ids.as_ref().map(|ids| ids.iter().collect_set());
        let is_named = |id: &String| named.as_ref().is_none_or(|named| named.contains(id));
        let ids = challenging(members, own).into_iter().filter(is_named).take(limits::PAGE_ITEMS).collect();
        request.ids = Some(ids);
    }
    let mut listing = list(own.lens.clone(), &request)?;
    for listed in &mut listing.records {
        listed.record.space = Some(own.name.to_owned());
        let Ok(record) = own.lens.find("id", &listed.record.id) else { continue };
        listed.challenges = challenged_by(members, record);
        if record.key().is_some() && listed.reasons.is_empty() {
            let mut found = Judge::new(own.lens.clone()).assess_alone(record);
            beside(members, OWN, record).adjust(OWN, &mut found);
            (listed.status, listed.reasons) = (found.status, found.reasons);
        }
    }
    listing.records.retain(|listed| request.statuses.as_ref().is_none_or(|wanted| wanted.contains(&listed.status)));
    Ok(listing)
}

/// Reports on the own space. Where a shared value stands on one of its keys, the row gives what `check` does.
pub(crate) fn report_shared(members: &[Member], request: &Report, head: &str) -> Result<Situation> {
    let own = own(members)?;
    let mut situation = report(own.lens.clone(), request, head)?;
    for fact in &mut situation.facts {
        let Some((subject, attribute)) = fact.subject.clone().zip(fact.attribute.clone()) else { continue };
        let (scope, context) = (Some(fact.scope.clone()), Some(example([fact.when.as_ref(), None])));
        let checked = check_shared(members, &Check { subject, attribute, scope, context, ..Check::default() })?;
        if checked.space.as_deref() == Some(own.name) {
            continue;
        }
        if let Some(count) = count_of(&mut situation.counts, fact.status) {
            *count = count.saturating_sub(1);
        }
        if let Some(count) = count_of(&mut situation.counts, checked.status) {
            *count += 1;
        }
        (fact.status, fact.value) = (checked.status, checked.value);
        situation.warnings.extend(checked.warnings);
    }
    Ok(situation)
}

fn count_of(counts: &mut Counts, status: Status) -> Option<&mut u32> {
    match status {
        Status::Current => Some(&mut counts.current),
        Status::Stale => Some(&mut counts.stale),
        Status::Conflicted => Some(&mut counts.conflicted),
        Status::Challenged => Some(&mut counts.challenged),
        _ => None,
    }
}

/// The ids of the own space's records that challenge a shared fact, oldest first.
fn challenging<'a>(members: &[Member<'a>], own: &Member<'a>) -> Vec<String> {
    let mut found = BTreeSet::new();
    for scope in scopes_in(&own.lens, own.lens.handle.scopes.as_deref()) {
        for (_, lists) in own.lens.space.keys_in(scope) {
            let records = lists.vouched.iter().chain(&lists.unvouched).filter_map(|&(_, at)| own.lens.shown(at));
            found.extend(records.filter(|&record| challenged_by(members, record).is_some()).map(|record| record.at));
        }
    }
    own.lens.ids(found)
}

fn challenged_by<'a>(members: &[Member<'a>], record: StoredRecord<'a>) -> Option<ChallengedFact> {
    let key = Key::of(record).filter(|key| !key.directive)?;
    let fact = beside(members, OWN, record).fact(record.scope(), &key).filter(|fact| fact.is_challenged_by(record))?;
    let shared = standing(&fact.case).next()?.latest()?.record;
    Some(ChallengedFact {
        space: members.get(fact.member)?.name.to_owned(),
        id: shared.id().to_owned(),
        value: shared.key()?.value.clone(),
    })
}

/// Refuses an argument that has a meaning only beside shared spaces, so that its answer is not empty by mistake.
pub(crate) fn needs_shared(path: &str) -> Error {
    Error::invalid(path, "this handle shares no other space").help("take the handle with `space(id, shared=[…])`")
}
