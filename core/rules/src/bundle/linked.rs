//! How records bear on one another in a bundle: which stands in for which, and which come together.

use rustc_hash::{FxHashMap, FxHashSet};
use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, Reason, Scalar, Status, WarningCode};
use stillso_types::names::{MODEL_AGENT, Role, fold};

use super::Selection;
use super::reader::Reader;
use crate::judge::Assessment;
use crate::judge::Side;
use crate::learning::{deltas, outcomes};
use crate::quoting::{name, quote};
use crate::reading::exceptions;
use crate::warnings::{may_repeat, safe_id, warning};
use crate::wording::excerpt;

/// The most summaries that are climbed from an episode.
const REACH: usize = 1000;
/// Of a value's claims, this many of the latest may speak for it.
const SPOKESMEN: usize = 8;
/// The latest exceptions that come with a pattern, and the latest outcomes and lessons that come with a decision.
const COMPANIONS: usize = 5;

/// What takes one place in a bundle.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum SameMatter {
    /// A value that stands, by its first claim.
    Value(Ref),
    /// A folded text in a scope, as a standing claim or else in one status.
    Text(Ref, Option<Status>, String),
}

/// For each place that is taken, the index of its item.
pub(super) type BySameMatter = FxHashMap<SameMatter, usize>;

pub(super) fn place_of(found: &Assessment) -> Vec<SameMatter> {
    let record = found.record;
    if record.key().is_some() {
        return found
            .side()
            .and_then(|side| side.claims.first())
            .map(|first| SameMatter::Value(first.at()))
            .into_iter()
            .collect();
    }
    let status = Some(found.status).filter(|status| !matches!(status, Status::Current | Status::Stale));
    // Two tasks or outcomes with one text are still two.
    let is_own = matches!(record.kind(), Kind::Task | Kind::Decision | Kind::Outcome);
    (!is_own).then(|| SameMatter::Text(record.head.scope, status, fold(&record.text()))).into_iter().collect()
}

impl<'a> Reader<'a> {
    /// What stands now in the place of a record that was superseded, overridden or corrected.
    pub fn heir(&self, old: &Assessment<'a>) -> Option<Assessment<'a>> {
        old.successor?;
        let (mut last, mut passed) = (old.clone(), Vec::new());
        let heir = loop {
            // Noting each record as it is passed ends a circle, and keeps a long line from being walked twice.
            if let Some(&known) = self.heirs.borrow().get(&last.record.at) {
                break known;
            }
            self.heirs.borrow_mut().insert(last.record.at, None);
            passed.push(last.record.at);
            match self.next_in_line(&last) {
                Some(next) if next.is_admissible(false) => break Some(next.record.at),
                Some(next) => last = next,
                None => break None,
            }
        };
        self.heirs.borrow_mut().extend(passed.into_iter().map(|at| (at, heir)));
        Some(self.assess(self.judge.lens.shown(heir?)?))
    }

    /// A key's verdict leads straight to its end, however many versions lie between.
    fn next_in_line(&self, old: &Assessment<'a>) -> Option<Assessment<'a>> {
        let (next, single) = (old.successor?, old.case.as_ref().filter(|(_, claim)| !claim.is_many()));
        let standing = single.and_then(|(case, _)| Some(case.verdict.sides.last()?.latest()?.at()));
        let at = standing.filter(|&at| at != old.record.at).unwrap_or(next);
        Some(self.assess(self.judge.lens.shown(at).filter(|&record| self.reaches(record))?))
    }

    /// The claim that best speaks for a side: a vouched one if there is any, and then the latest.
    fn speaker(&self, side: &Side<'a>) -> Option<Assessment<'a>> {
        let (vouched, others) = (side.claims.iter().rev().filter(|claim| claim.is_vouched()), side.claims.iter().rev());
        vouched.take(SPOKESMEN).chain(others.take(SPOKESMEN)).find_map(|claim| self.usable(claim.at()))
    }
}

impl<'a> Selection<'a> {
    /// A query that matches an outdated record brings its successor, unless the record is out for another reason too.
    pub(super) fn heir(&self, old: &Assessment<'a>) -> Option<Assessment<'a>> {
        let is_outdated = |reason: &Reason| {
            matches!(
                reason,
                Reason::Superseded | Reason::Overridden | Reason::Retracted | Reason::AwaitingReview | Reason::Archived
            )
        };
        (old.successor.is_some() && old.reasons.iter().all(is_outdated)).then(|| self.reader.heir(old))?
    }

    /// The record that should take a hit's place: the claim that it echoes, or a vouched one of its value.
    pub(super) fn spokesman(&self, hit: Assessment<'a>) -> Assessment<'a> {
        let better = match hit.side() {
            _ if hit.record.key().is_none() => hit.record.links().echoes.and_then(|root| self.reader.usable(root)),
            Some(side) if hit.is_echo() || !hit.acceptance.is_vouched() => {
                self.reader.speaker(side).filter(|other| hit.is_echo() || other.acceptance.is_vouched())
            }
            _ => None,
        };
        better.filter(|other| !self.reader.is_filtered(other.record)).unwrap_or(hit)
    }

    /// Why a record is not needed, given what is in.
    pub(super) fn displacement(&self, found: &Assessment<'a>) -> Option<Reason> {
        if place_of(found).iter().any(|place| self.places.contains_key(place)) {
            return Some(Reason::Echo);
        }
        self.summaries(found.record).iter().any(|summary| self.is_in(summary.at)).then_some(Reason::Summarised)
    }

    /// The summaries that may stand in for an episode, nearest first.
    fn summaries(&self, record: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
        let gives_way = record.kind() == Kind::Episode && record.details().protected.is_none() && !self.reader.history;
        let (mut open, mut seen, mut found) =
            (Vec::from_iter(gives_way.then_some(record)), FxHashSet::default(), Vec::new());
        while let Some(next) = open.pop().filter(|_| seen.len() < REACH) {
            let above = next
                .linked_from(|links| &links.based_on)
                .filter(|other| other.kind() == Kind::Summary && seen.insert(other.at));
            above.for_each(|summary| [&mut open, &mut found].into_iter().for_each(|list| list.push(summary)));
        }
        found.retain(|&summary| self.may_speak_for(summary, record));
        found
    }

    /// An unreviewed summary does not take the place of a person's words, or of what an owner's side vouches for. Where
    /// there are no owners to review it, one that the host had a model write does.
    fn may_speak_for(&self, summary: StoredRecord<'a>, episode: StoredRecord<'a>) -> bool {
        let judge = &self.reader.judge;
        if judge.lens.acceptance(summary).is_vouched() {
            return true;
        }
        let is_persons = Role::of(episode.writer()) == Role::Person;
        if judge.policy(episode.scope()).owners.is_empty() {
            return !is_persons || summary.writer() == MODEL_AGENT;
        }
        !is_persons && !judge.lens.acceptance(episode).is_vouched()
    }

    /// The summary that competes in an episode's place: one that has every word of the query that the episode has.
    pub(super) fn stand_in(&self, episode: StoredRecord<'a>) -> Option<Assessment<'a>> {
        let summaries = Some(self.summaries(episode)).filter(|summaries| !summaries.is_empty())?;
        let words = Some(self.reader.matches(episode)).filter(|words| !words.is_empty())?;
        let open = summaries
            .into_iter()
            .filter(|&summary| !self.decided.contains_key(&summary.at) && !self.reader.is_filtered(summary));
        open.take(SPOKESMEN)
            .filter(|&summary| words.is_subset(&self.reader.matches(summary)))
            .find_map(|summary| self.reader.usable(summary.at))
    }

    /// A record with the other sides of its conflict or gap. `None` if they are more than `most`.
    pub(super) fn sides(&self, found: &Assessment<'a>, most: usize) -> Option<Vec<Assessment<'a>>> {
        let opponents = if found.status == Status::Challenged { Vec::new() } else { found.opponents() };
        if opponents.len() > most + SPOKESMEN {
            return None;
        }
        let others = opponents.into_iter().filter_map(|side| self.reader.speaker(side));
        Some([found.clone()].into_iter().chain(others.filter(|other| self.displacement(other).is_none())).collect())
    }

    /// The decision that a record is, or follows from.
    fn decision_of(&self, record: StoredRecord<'a>) -> Option<StoredRecord<'a>> {
        let sources = record.links().based_on.iter().filter(|_| matches!(record.kind(), Kind::Outcome | Kind::Lesson));
        [record]
            .into_iter()
            .chain(sources.filter_map(|&at| self.reader.judge.lens.shown(at)))
            .find(|other| other.kind() == Kind::Decision)
    }

    /// A pattern brings its exceptions, and a decision, its lessons and its outcomes come together, as far as they fit.
    pub(super) fn companions(&self, found: &Assessment<'a>) -> Vec<Assessment<'a>> {
        let Some(decision) = self.decision_of(found.record) else {
            let against =
                exceptions(&self.reader.judge.lens, found.record).into_iter().rev().filter(|&at| !self.is_in(at));
            let episodes =
                against.filter_map(|at| self.reader.usable(at)).filter(|other| other.status == Status::Historical);
            return episodes.filter(|other| !self.reader.is_filtered(other.record)).take(COMPANIONS).collect();
        };
        let later: Vec<StoredRecord> = decision.linked_from(|links| &links.based_on).collect();
        let wanted = |record: StoredRecord| {
            self.reader.usable(record.at).filter(|_| !self.is_in(record.at) && !self.reader.is_filtered(record))
        };
        let latest = |kind: Kind| {
            later
                .iter()
                .rev()
                .filter(move |other| other.kind() == kind)
                .filter_map(|&other| wanted(other))
                .take(COMPANIONS)
        };
        let mut places = FxHashSet::default();
        let all = latest(Kind::Lesson).chain(wanted(decision)).chain(latest(Kind::Outcome));
        all.filter(|other| {
            self.displacement(other).is_none() && place_of(other).into_iter().all(|place| places.insert(place))
        })
        .collect()
    }

    pub(super) fn warn_of_missed_prediction(&mut self, found: &Assessment<'a>) {
        let Some(decision) =
            self.decision_of(found.record).filter(|decision| self.reader.usable(decision.at).is_some())
        else {
            return;
        };
        let mut outcomes = outcomes(&self.reader.judge.lens, decision);
        outcomes.retain(|outcome| self.reader.usable(outcome.at).is_some());
        let may_repeat = |words: &str| outcomes.iter().chain([&decision]).all(|&record| may_repeat(record, words));
        let shown = |value: &Scalar| {
            Some(value.to_string()).filter(|value| may_repeat(value)).map(|value| name(&excerpt(&value)))
        };
        let missed =
            deltas(decision, &outcomes).into_iter().filter(|delta| delta.missed).take(COMPANIONS).filter_map(|delta| {
                let measure =
                    if may_repeat(&delta.name) { quote(&excerpt(&delta.name)) } else { "a measure".to_owned() };
                Some(match (shown(delta.observed.as_ref()?), shown(&delta.predicted)) {
                    (Some(observed), Some(predicted)) => format!("{measure} was {observed}, not {predicted}"),
                    _ => format!("{measure} was not as predicted"),
                })
            });
        let missed = missed.collect::<Vec<_>>().join("; ");
        if !missed.is_empty() {
            let records = [decision].into_iter().chain(outcomes.into_iter().rev().take(COMPANIONS));
            self.page.warn(warning(
                WarningCode::PredictionMissed,
                records,
                format!("The prediction of decision {} missed: {missed}.", name(safe_id(decision))),
            ));
        }
    }
}
