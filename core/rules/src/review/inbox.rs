//! `inbox`: the questions for a person, most pressing first, each with its evidence and its diff.

use std::collections::BTreeSet;

use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{
    Candidate, Diff, DiffLine, Inbox, InboxItem, InboxPage, ItemType, Kind, KnownAt, Permit, Position, Status,
};
use stillso_types::error::Result;
use stillso_types::sorting::{Collecting, Sorting};
use stillso_types::time::{Millis, Timestamp, age_days};

use super::approve::item_version;
use super::diff::{about, change, joined, period};
use super::questions::{Question, questions};
use super::rule::gist;
use crate::authority::allows;
use crate::claims::Rank;
use crate::judge::Judge;
use crate::judge::Side;
use crate::lens::Lens;
use crate::reading::{candidate, cursor_parts, page_size, scopes_in};
use crate::wording::LISTED_IDS;
use crate::wording::latest;
use crate::wording::{self, capitalised, count};
use crate::writing::last_touch;

const PAGE: usize = 100;

pub(crate) fn inbox<'a>(lens: Lens<'a>, request: &'a Inbox) -> Result<InboxPage> {
    let (limit, after) = (page_size(request.limit, PAGE)?, cursor_parts::<3>(request.cursor.as_deref())?);
    let judge = Judge::new(lens.with_present_approvals());
    let scopes = scopes_in(&judge.lens, judge.lens.scopes(request.scopes.as_deref())?);
    let mut all: Vec<Question> = scopes.into_iter().flat_map(|scope| questions(&judge, scope)).collect();
    if let Some(types) = &request.types {
        all.retain(|question| types.contains(&question.kind));
    }
    if let Some(since) = request.since {
        let then = judge.lens.clone().at(Some(since), None).map_err(|error| error.renamed("since"))?.known_time;
        all.retain(|question| match (since, changed(&judge, question)) {
            (KnownAt::Position(position), (version, _)) => version > position || question.due > then,
            (KnownAt::Time(_), (_, time)) => time >= then,
        });
    }
    let order = |question: &Question| {
        [question.rank().into(), question.due, question.records.first().map_or(0, |record| record.at.position().into())]
    };
    all.order_by_key(order);
    let rest = all.get(all.partition_point(|question| Some(order(question)) <= after)..).unwrap_or_default();
    let next = rest
        .get(limit - 1)
        .filter(|_| rest.len() > limit)
        .map(|last| order(last).map(|part| part.to_string()).join("."));
    let items = rest.iter().take(limit).filter_map(|question| item(&judge, question)).collect();
    Ok(InboxPage { items, total: all.len() as u32, next, position: judge.lens.known })
}

/// A question's version, and when it arose or last changed.
fn changed<'a>(judge: &Judge<'a>, question: &Question<'a>) -> (Position, Millis) {
    let log = judge.lens.log();
    let mut records = question.records.clone();
    records.dedup_by(|one, other| one.key().is_some() && one.when() == other.when());
    let supports = question
        .records
        .iter()
        .filter(|_| question.kind == ItemType::SupportChanged)
        .filter_map(|&record| judge.support(record));
    let sources: BTreeSet<_> =
        supports.flat_map(|support| [support.withdrawn.clone(), support.outdated.clone()].concat()).collect_set();
    let causes = sources.into_iter().filter_map(|at| {
        log.erased_by(at).map(Ref::position).or_else(|| Some(last_touch(judge, judge.lens.shown(at)?)))
    });
    let own = records.into_iter().map(|record| {
        if record.kind() == Kind::Draft { item_version(judge, record) } else { last_touch(judge, record) }
    });
    let version = own.chain(causes).max().unwrap_or(0);
    (version, log.time_at(version).unwrap_or(question.due).max(question.due))
}

fn item<'a>(judge: &Judge<'a>, question: &Question<'a>) -> Option<InboxItem> {
    let (lens, &last) = (&judge.lens, question.records.last()?);
    let (policy, (version, updated_at)) = (judge.policy(last.scope()), changed(judge, question));
    let permit = if matches!(question.kind, ItemType::Proposal | ItemType::SupportChanged) {
        Permit::Approver
    } else {
        Permit::Authority
    };
    let scopes = last.details().scopes.iter().flatten().map(String::as_str).chain([last.scope()]);
    let cited = |record: &StoredRecord| {
        if record.kind() == Kind::Draft { record.links().supported_by.clone() } else { record.sources().collect() }
    };
    let evidence: BTreeSet<_> =
        question.records.iter().flat_map(cited).filter(|&at| lens.shown(at).is_some()).collect_set();
    let proposed = proposed(question);
    Some(InboxItem {
        r#type: question.kind,
        ids: lens.ids(latest(&question.records).iter().map(|record| record.at)),
        kind: last.kind(),
        scope: last.scope().to_owned(),
        subject: last.key().map(|key| key.subject.to_string()),
        attribute: last.key().map(|key| key.attribute.to_string()),
        when: last.when().cloned(),
        text: last.text().into_owned(),
        candidates: candidates(question, &proposed, lens.now),
        evidence: lens.ids(evidence.into_iter().take(LISTED_IDS)),
        diff: diff(judge, question, &proposed, last),
        owners: policy.owner_names(),
        actionable: { scopes }.all(|scope| allows(lens, permit, &judge.policy(scope), None)),
        updated_at: Timestamp(updated_at),
        version,
    })
}

/// The values that a question proposes for its key.
fn proposed<'a>(question: &Question<'a>) -> Vec<Side<'a>> {
    let case = question.case.as_ref().filter(|_| question.kind == ItemType::Proposal);
    let claims = case
        .into_iter()
        .flat_map(|case| question.records.iter().filter_map(|record| case.claim_set.get(record.at).cloned()));
    Side::group(claims, Status::Challenged)
}

fn candidates(question: &Question, proposed: &[Side], now: Millis) -> Vec<Candidate> {
    let standing =
        question.case.iter().flat_map(|case| &case.verdict.sides).filter(|side| side.status != Status::Ended);
    let sides = standing.map(|side| (side, true)).chain(proposed.iter().map(|side| (side, false)));
    sides.filter_map(|(side, standing)| candidate(side, standing, now)).take(LISTED_IDS).collect()
}

fn diff<'a>(judge: &Judge<'a>, question: &Question<'a>, proposed: &[Side<'a>], last: StoredRecord<'a>) -> Diff {
    let sides = question.case.iter().flat_map(|case| &case.verdict.sides);
    let lines = match question.kind {
        // A rehearsal gives a draft its lines, and puts the real result in place of a proposal's.
        ItemType::Proposal if last.kind() == Kind::Draft => Vec::new(),
        ItemType::Proposal if proposed.is_empty() => vec![proposal(judge, last, question.records.len(), None)],
        ItemType::Proposal => {
            let standing = { sides }.find(|side| side.status != Status::Ended).and_then(Side::latest);
            let line = |side: &Side<'a>| {
                let claim = side.latest()?;
                let rival = standing.filter(|standing| standing.disagrees(claim));
                let mut line = proposal(judge, claim.record, side.claims.len(), rival.map(|rival| rival.record));
                let named = rival.is_some_and(|rival| claim.record.links().replaces.contains(&rival.at()));
                if rival.is_some_and(|rival| matches!(rival.layer.rank, Rank::Declared | Rank::Constraint)) && !named {
                    line.sentence.push_str(" The declared rule stays in force until it is ended.");
                }
                Some(line)
            };
            proposed.iter().rev().take(LISTED_IDS).rev().filter_map(line).collect()
        }
        ItemType::Conflict => {
            let rivals: Vec<StoredRecord> = sides
                .filter(|side| side.status == Status::Conflicted)
                .filter_map(|side| Some(side.latest()?.record))
                .take(LISTED_IDS)
                .collect();
            let values: Vec<String> = rivals.iter().take(5).map(|&rival| wording::value(&gist(rival))).collect();
            let key = last.key().map(|key| wording::key(&key.subject, &key.attribute)).unwrap_or_default();
            let keep = |&rival: &StoredRecord| DiffLine {
                before: None,
                after: Some(gist(rival)),
                ..about("resolve", rival, format!("Keep {}.", wording::claim(rival)))
            };
            let sentence =
                format!("Sources disagree on {key}{}: {}.", wording::conditions(last.when()), values.join(" or "));
            return Diff { changes: rivals.iter().map(keep).collect(), sentence, problem: None };
        }
        ItemType::Revalidate => {
            let is_asked = |record: &StoredRecord| question.records.iter().any(|asked| asked.at == record.at);
            let each = sides.filter_map(|side| side.claims.iter().map(|claim| claim.record).rfind(is_asked));
            each.map(|record| revalidation(judge, record)).collect()
        }
        ItemType::SupportChanged => {
            latest(&question.records).iter().map(|&record| unsupported(judge, record)).collect()
        }
    };
    joined(lines)
}

fn proposal<'a>(
    judge: &Judge<'a>,
    record: StoredRecord<'a>,
    times: usize,
    standing: Option<StoredRecord<'a>>,
) -> DiffLine {
    let named = record.links().replaces.iter().find_map(|&at| judge.lens.shown(at));
    let (before, after, terms) = (named.or(standing).map(gist), gist(record), record.terms());
    let words = change(record.key().map(|key| (&*key.subject, &*key.attribute)), before.as_ref(), &after, terms.many);
    let seen = if times > 1 { format!(" (seen {times} times)") } else { String::new() };
    let sentence =
        format!("{words}{}{}{seen}.", wording::conditions(record.when()), period(terms.valid_from, terms.valid_to));
    DiffLine { before, after: Some(after), ..about("approve", record, sentence) }
}

fn revalidation<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> DiffLine {
    let question = match record.key() {
        Some(key) => format!(
            "is {}{} still {}?",
            wording::key(&key.subject, &key.attribute),
            wording::conditions(record.when()),
            wording::value(&key.value)
        ),
        None => format!("is this still so: {}?", wording::claim(record)),
    };
    let age = match judge.assess_alone(record).last_known.map(|last| age_days(last, judge.lens.now)) {
        Some(0) => "It was last confirmed today.".to_owned(),
        Some(days) => format!("It was last confirmed {} ago.", count(days as usize, "day")),
        None => "Nobody knows when it last held.".to_owned(),
    };
    DiffLine { after: Some(gist(record)), ..about("confirm", record, format!("{} {age}", capitalised(&question))) }
}

fn unsupported<'a>(judge: &Judge<'a>, record: StoredRecord<'a>) -> DiffLine {
    let cause = match judge.support(record) {
        Some(support) if !support.withdrawn.is_empty() => "Something that it rests on was withdrawn or erased.",
        Some(support) if !support.outdated.is_empty() => "Something that it rests on is no longer so.",
        _ => "An exception to it was noted.",
    };
    DiffLine {
        after: Some(gist(record)),
        ..about("approve", record, format!("Keep {}? {cause}", wording::claim(record)))
    }
}
