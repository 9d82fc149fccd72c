//! The profile: what is protected, lasting, coming up or presently true of the user, whatever the query.
//!
//! Facts stand for themselves. Where no model has drawn any from a turn, the turn's own sentences are quoted: all that
//! last, and on each topic the latest, or the latest on each child, pet or medicine. Nothing here depends on the query
//! or counts from today, so the section stays the same, byte for byte, until a record in it changes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use stillso_space::log::{Event, Ref};
use stillso_space::space::{Lookup, StoredRecord};
use stillso_text::statements::{
    LASTING_TERMS, Members, PROFILE_TOPICS, Statement, Weight, bears_on, compare, tellings, weight_of_fact,
};
use stillso_text::words::Asks;
use stillso_types::api::{Kind, Reason, Status};
use stillso_types::sorting::{Collecting, Sorting};
use stillso_types::time::{Duration, Millis};

use super::fitting::Bounds;
use super::lean::{self, GAP};
use super::linked::place_of;
use super::page::{Page, cost};
use super::{Item, Selection, lines};
use crate::authority::{USER, may_stand_for_turn, speaker_of};
use crate::plain::is_statement;

/// The profile takes one part in this many of the budget at most.
const SHARE: u32 = 3;
/// This many of a scope's latest facts are looked at, and as many of those that last.
const FACTS: usize = 200;
/// Of the latest so many records on a topic, this many of the user's latest are read, and this many of their first.
const ON_TOPIC: usize = 2000;
const LATEST: usize = 24;
const FIRST: usize = 6;
/// People introduce themselves at the start, in words that have no topic.
const OPENING_TURNS: usize = 8;
/// This many of the things that are coming up go before the topics.
const SOONEST: usize = 2;
/// A longer fact is a document, and says too much else.
const FACT_BYTES: usize = 600;
/// The search for something that still fits gives up after this many misses.
const TRIES: usize = 8;
/// Dislikes are counted as one more topic, and rank with the diet.
const DISLIKES: usize = PROFILE_TOPICS.len();
const DIET: usize = 2;
/// From these log odds on, a later sentence is taken to correct a lasting one.
const CORRECTED: f32 = 0.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Protected,
    Vital,
    Lasting,
    /// Soonest first.
    Upcoming(Millis),
    /// Each topic gets its latest record before any gets a second. The user's other facts join the second round.
    Topic {
        round: usize,
        topic: usize,
    },
    Other,
}

pub(super) struct Candidate<'a> {
    record: StoredRecord<'a>,
    rank: Rank,
    /// For a turn, the sentences that are quoted.
    parts: Vec<String>,
}

impl<'a> Selection<'a> {
    pub(super) fn admit_profile(&mut self) {
        if self.reader.request.profile != Some(true) {
            return;
        }
        let frame = Page::profile_frame();
        let mut room = (self.page.budget / SHARE).min(self.page.room).saturating_sub(frame);
        let mut misses = 0;
        let mut candidates = self.profile_candidates().into_iter();
        while misses < TRIES
            && let Some(candidate) = candidates.next()
        {
            let Some(item) = self.profile_item(&candidate) else {
                self.beyond_profile.push(candidate);
                continue;
            };
            let Some(left) = room.checked_sub(cost(&item.line)) else {
                misses += 1;
                self.beyond_profile.push(candidate);
                continue;
            };
            room = left;
            if self.profile.is_empty() {
                self.page.open_profile();
            }
            self.page.take(cost(&item.line));
            if item.excerpt.is_none() {
                self.decided.insert(item.found.record.at, Vec::new());
                self.places.extend(place_of(&item.found).into_iter().map(|place| (place, usize::MAX)));
            }
            self.profile.push(item);
        }
        self.beyond_profile.extend(candidates);
    }

    /// Answers the questions that words alone do not: on the user as a whole, on what lies ahead, and on what once was.
    pub(super) fn admit_rest_of_profile(&mut self, bounds: Bounds) {
        let candidates = std::mem::take(&mut self.beyond_profile);
        if candidates.is_empty() {
            return;
        }
        let [on_user, on_upcoming] = [Asks::User, Asks::Upcoming].map(|what| self.reader.asks(what));
        let query = Statement::read(self.reader.request.query.as_deref().unwrap_or_default());
        // "Where did I work?" finds "User works at Kestrel", and so the earlier jobs, however those are worded.
        let answers = self.profile.iter().map(|item| item.found.record.text()).filter(|_| self.reader.history);
        let asked: Vec<Weight> =
            answers.filter(|text| bears_on(&query, text)).map(|text| weight_of_fact(&text, USER)).collect();
        for candidate in candidates {
            let record = candidate.record;
            if self.free_places(bounds) == 0 || self.is_in(record.at) || self.reader.is_filtered(record) {
                continue;
            }
            if on_user || (on_upcoming && upcoming(record, self.reader.judge.lens.valid_at).is_some()) {
                match self.profile_item(&candidate) {
                    Some(Item { found, excerpt: Some(passage), .. }) => {
                        self.admit_passage(&found, &passage, 0.0, bounds)
                    }
                    Some(Item { found, .. }) => self.admit(&[found], 0.0, bounds),
                    None => false,
                };
            } else if self.reader.history && record.kind() == Kind::Fact && candidate.rank != Rank::Other {
                let attribute = record.key().map_or("", |key| &key.attribute);
                let is_on_topic =
                    matches!(candidate.rank, Rank::Topic { topic, .. } if asked.contains(&Weight::Topic(topic)));
                let found = Some(record.at)
                    .filter(|_| is_on_topic || bears_on(&query, &format!("{attribute} {}", record.text())));
                let past = found.and_then(|at| self.reader.usable(at)).filter(|found| !found.reasons.is_empty());
                self.admit(past.as_slice(), 0.0, bounds);
            }
        }
    }

    /// `None` if the record does not hold now, or the profile says as much already.
    fn profile_item(&self, Candidate { record, rank, parts }: &Candidate<'a>) -> Option<Item<'a>> {
        let reader = &self.reader;
        let mut found = reader.assess(*record);
        if record.kind() != Kind::Episode {
            found = reader.unfocused_comparer.with_changes(found);
        }
        let is_upcoming = found.reasons == [Reason::NotYetValid] && *rank != Rank::Protected;
        let holds = found.reasons.is_empty()
            && match found.status {
                Status::Current | Status::Historical | Status::Challenged => true,
                Status::Stale => *rank <= Rank::Lasting && found.changed_by.is_empty(),
                _ => false,
            };
        let is_said = place_of(&found).iter().any(|place| self.places.contains_key(place));
        if !(holds || is_upcoming) || is_said || (lean::is_agents_note(&found) && *rank != Rank::Protected) {
            return None;
        }
        // An older statement does not travel alone, so one that may have changed is left to the evidence.
        let may_have_changed =
            record.kind() == Kind::Fact && *rank > Rank::Lasting && reader.unfocused_comparer.may_have_changed(*record);
        if may_have_changed {
            return None;
        }
        let excerpt = Some(parts.join(GAP)).filter(|_| !parts.is_empty()).filter(|passage| *passage != record.text());
        let line = lines::profile(&found, excerpt.as_deref());
        Some(Item { found, score: 0.0, line, excerpt })
    }

    /// Best first.
    fn profile_candidates(&self) -> Vec<Candidate<'a>> {
        let lens = &self.reader.judge.lens;
        let is_here = |record: &StoredRecord| record.at <= lens.known && self.reader.governed.contains(&record.scope());
        let protected = lens.space.lookup(Lookup::Protected).iter().filter_map(|&at| lens.shown(at)).filter(is_here);
        let mut records: BTreeMap<Ref, StoredRecord> =
            protected.rev().take(FACTS).map(|record| (record.at, record)).collect_map();
        for scope in &self.reader.governed {
            records.extend(self.records_on_user(scope).into_iter().filter(is_here).map(|record| (record.at, record)));
        }
        let mut records: Vec<StoredRecord> = records.into_values().filter(|record| lens.in_session(*record)).collect();
        records.retain(|record| record.stated_at() <= lens.valid_at || record.kind() != Kind::Episode);
        records.order_by_key(|record| Reverse((record.stated_at(), record.at)));

        // An agent's own note must not even take a topic's place from what the user said.
        let has_a_say = |fact: StoredRecord<'a>| {
            let acceptance = lens.acceptance(fact);
            acceptance.is_vouched() || (acceptance.counts() && may_stand_for_turn(fact))
        };
        let (mut candidates, mut said) = (Vec::new(), Said::default());
        for record in records {
            if record.details().protected.is_some() {
                candidates.push(Candidate { record, rank: Rank::Protected, parts: Vec::new() });
            } else if record.kind() == Kind::Episode {
                candidates.extend(said.read_turn(record, lens.acceptance(record).counts()));
            } else if record.text().len() <= FACT_BYTES && has_a_say(record) {
                let rank = said.read_fact(record, lens.valid_at);
                candidates.push(Candidate { record, rank, parts: Vec::new() });
            }
        }
        candidates.order_by_key(|candidate| candidate.rank);
        // A full diary must not crowd out where the user lives.
        let ahead = candidates.iter_mut().filter(|candidate| matches!(candidate.rank, Rank::Upcoming(_)));
        ahead.skip(SOONEST).for_each(|candidate| candidate.rank = Rank::Topic { round: 1, topic: 0 });
        candidates.order_by_key(|candidate| candidate.rank);
        candidates
    }

    /// The facts and users' turns of a scope that may say who its user is. Their number is bounded.
    fn records_on_user(&self, scope: &str) -> Vec<StoredRecord<'a>> {
        let lens = &self.reader.judge.lens;
        let Some(name) = lens.space.find_name(scope) else { return Vec::new() };
        let facts = lens.space.lookup(Lookup::FactWrites(scope)).iter().rev().filter_map(|&at| lens.shown(at));
        let outlasts = |fact: &StoredRecord| {
            fact.terms().fresh_for == Some(Duration::FOREVER) || upcoming(*fact, lens.valid_at).is_some()
        };
        let mut records: Vec<StoredRecord> =
            facts.clone().take(FACTS).chain(facts.filter(outlasts).take(FACTS)).collect();

        let all = lens.space.neighbourhood(name, lens.known, |audience| lens.may_search(None, audience));
        let is_users = |record: &StoredRecord| is_statement(*record) && !is_hearsay(*record);
        for term in LASTING_TERMS.iter().chain(&PROFILE_TOPICS) {
            let mut said = all.holding(term, ON_TOPIC).into_iter().filter_map(|at| lens.shown(at)).filter(is_users);
            records.extend(said.by_ref().rev().take(LATEST));
            records.extend(said.take(FIRST));
        }
        records.extend(all.earliest(OPENING_TURNS).into_iter().filter_map(|at| lens.shown(at)).filter(is_users));
        records
    }
}

/// What the records that were read so far, all of them later, have said.
#[derive(Default)]
struct Said<'a> {
    /// Each speaker with a topic that they have spoken on, and what they spoke of.
    topics: Vec<(&'a str, &'static str, Members)>,
    lasting: Vec<(&'a str, Statement)>,
    /// How many facts each topic has.
    facts: BTreeMap<usize, usize>,
}

impl<'a> Said<'a> {
    fn read_fact(&mut self, fact: StoredRecord<'a>, now: Millis) -> Rank {
        let (text, speaker) = (fact.text(), speaker(fact));
        let is_of_another =
            fact.key().is_some_and(|key| ![speaker, USER].iter().any(|name| key.subject.eq_ignore_ascii_case(name)));
        let weight = match weight_of_fact(&text, speaker) {
            Weight::Vital | Weight::Lasting | Weight::Trait | Weight::Dislike | Weight::Own if is_of_another => {
                Weight::Other
            }
            Weight::Other if fact.key().is_some() && !is_of_another => Weight::Own,
            weight => weight,
        };
        if let Some(time) = upcoming(fact, now).filter(|_| weight > Weight::Lasting && stands(fact, now)) {
            return Rank::Upcoming(time);
        }
        match weight {
            Weight::Vital | Weight::Lasting => {
                self.lasting.push((speaker, Statement::read(&text)));
                lasting_rank(weight)
            }
            // What has been replaced takes no turn from what stands.
            Weight::Topic(topic) => {
                self.topics.extend(PROFILE_TOPICS.get(topic).map(|&term| (speaker, term, Members::default())));
                let count = self.facts.entry(topic).or_default();
                let round = *count;
                *count += usize::from(stands(fact, now));
                Rank::Topic { round, topic }
            }
            Weight::Dislike => {
                let count = self.facts.entry(DISLIKES).or_default();
                *count += 1;
                Rank::Topic { round: *count - 1, topic: DIET }
            }
            Weight::Trait => Rank::Topic { round: 1, topic: 0 },
            Weight::Own => Rank::Topic { round: 1, topic: PROFILE_TOPICS.len() },
            Weight::Other => Rank::Other,
        }
    }

    /// A turn that is hidden, or that facts stand in for, still keeps older turns from being the last word.
    fn read_turn(&mut self, turn: StoredRecord<'a>, counts: bool) -> Option<Candidate<'a>> {
        let (text, speaker) = (turn.text(), speaker(turn));
        let (mut parts, mut rank, mut topics) = (Vec::new(), Rank::Other, Vec::new());
        for telling in tellings(&text).into_iter().filter(|_| counts) {
            let own = match telling.weight {
                Weight::Vital | Weight::Lasting => {
                    let statement = Statement::read(telling.text);
                    let corrects = |(name, later): &(&str, Statement)| {
                        *name == speaker
                            && compare(&statement, later, None).is_some_and(|it| it.clear_odds >= CORRECTED)
                    };
                    let is_corrected = self.lasting.iter().any(corrects);
                    self.lasting.push((speaker, statement));
                    Some(lasting_rank(telling.weight)).filter(|_| !is_corrected)
                }
                Weight::Topic(topic) => {
                    let later =
                        self.topics.iter().filter(|(name, term, _)| *name == speaker && telling.topics.contains(term));
                    let stands = later.clone().all(|(_, term, members)| telling.members.stand_beside(members, term));
                    Some(Rank::Topic { round: later.count(), topic }).filter(|_| stands)
                }
                _ => Some(Rank::Topic { round: 1, topic: 0 }),
            };
            if let Some(own) = own {
                parts.push(telling.text.to_owned());
                rank = rank.min(own);
            }
            topics.extend(telling.topics.iter().map(|&term| (speaker, term, telling.members.clone())));
        }
        self.topics.extend(topics);
        let has_facts = turn
            .linked_from(|links| &links.based_on)
            .any(|drawn| drawn.kind() == Kind::Fact && may_stand_for_turn(drawn));
        (!parts.is_empty() && !has_facts).then_some(Candidate { record: turn, rank, parts })
    }
}

fn lasting_rank(weight: Weight) -> Rank {
    if weight == Weight::Vital { Rank::Vital } else { Rank::Lasting }
}

/// A turn that an agent wrote by itself, and not through `ingest`, is only that agent's word for what a user said.
fn is_hearsay(record: StoredRecord) -> bool {
    record.kind() == Kind::Episode && record.is_by_agent() && speaker_of(record).is_none()
}

/// A quick look at whether a fact has been replaced, ended or hidden, or has run out.
fn stands(fact: StoredRecord, now: Millis) -> bool {
    let is_over = |event: &Event| matches!(event, Event::End { .. } | Event::Retract | Event::Availability(_));
    fact.linked_from(|links| &links.replaces).next().is_none()
        && !fact.events(fact.log.len()).any(|logged| is_over(logged.event))
        && fact.terms().valid_to.is_none_or(|end| end.start > now)
        && fact.terms().fresh_for.is_none_or(|period| fact.stated_at().saturating_add(period.0) > now)
}

/// When a fact starts or ends, if that is still to come.
fn upcoming(fact: StoredRecord, now: Millis) -> Option<Millis> {
    let terms = fact.terms();
    terms.valid_from.iter().chain(&terms.valid_to).map(|time| time.start).find(|&time| time > now)
}

/// The user whose word a record is. The source of a fact that the application wrote is no speaker.
fn speaker(record: StoredRecord<'_>) -> &str {
    let is_spoken = record.kind() == Kind::Episode || record.details().quote.is_some();
    record.source().filter(|_| is_spoken).or(record.writer().strip_prefix("person:")).unwrap_or(USER)
}
