//! Finds what a request to forget reaches. That is only ever the user's own: their turns, the replies, and their facts.

use std::collections::{BTreeMap, BTreeSet};

use stillso_space::log::Ref;
use stillso_space::space::{Lookup, StoredRecord};
use stillso_text::search::terms_of;
use stillso_text::statements::{
    Matter, Telling, clauses, forget_request, marks_of, matter_of, may_ask_to_forget, only_in_compound, sentences,
    tellings,
};
use stillso_types::api::{Availability, Kind, Origin, Reason};
use stillso_types::time::Millis;

use super::Forget;
use crate::authority::{is_users_own, user_of};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::plain::{Comparer, Relation, is_statement};

/// A turn's neighbours are looked for this far along its thread, or along the log if it has none.
const NEIGHBOURS: usize = 64;
/// The topics on which an older statement would pass for the present one, once the newer is gone.
const SINGLE_TOPICS: [&str; 5] = ["#home", "#job", "#partner", "#car", "#diet"];

#[derive(Default)]
pub(super) struct Plan {
    /// What is to be suppressed or erased.
    pub gone: BTreeSet<Ref>,
    /// What the matter had taken over from, each with the time at which it did.
    pub outdated: Vec<(Ref, Millis)>,
    pub cuts: Vec<Cut>,
}

/// What is kept of a turn that goes or is ended.
pub(super) struct Cut {
    pub turn: Ref,
    /// Its other clauses.
    pub rest: String,
    /// The facts and preferences on other matters that were drawn from it, and still stand.
    pub facts: Vec<Ref>,
}

struct Finder<'a> {
    judge: Judge<'a>,
    request: StoredRecord<'a>,
    name: &'a str,
    /// The records that go whole.
    gone: BTreeSet<Ref>,
    /// The user's turns that go, each with its clauses on the matter.
    turns: BTreeMap<Ref, BTreeSet<String>>,
}

impl Plan {
    /// `None` if the turn asks for no such thing.
    pub fn find<'a>(lens: &Lens<'a>, turn: StoredRecord<'a>, name: &'a str, request: &Forget) -> Option<Self> {
        let (gone, turns) = Default::default();
        let mut finder = Finder { judge: Judge::new(lens.clone()), request: turn, name, gone, turns };
        let text = turn.text();
        if request.records.is_empty() && request.words.is_empty() {
            let asked = forget_request(&text)?;
            finder.follow_wording(asked.matter);
            finder.cut_sentences(turn, &|sentence| sentence == asked.sentence);
        } else if may_ask_to_forget(&text) {
            finder.follow_model(request);
            finder.cut_sentences(turn, &|sentence| overlaps(sentence, request.quote));
        } else {
            return None;
        }
        finder.follow_repeats();
        Some(finder.into_plan())
    }
}

impl<'a> Finder<'a> {
    fn lens(&self) -> &Lens<'a> {
        &self.judge.lens
    }

    fn follow_wording(&mut self, matter: Matter) {
        if matter.is_empty() {
            let last = self.neighbours(self.request, false).into_iter().find(|&turn| self.is_own_turn(turn));
            last.into_iter().for_each(|turn| self.cut(turn, &|_| true));
        } else {
            self.take_matter(&matter, false);
            self.take_by_topic(&matter);
        }
        // No model has said which of a clause's facts are on the matter, so all of them go.
        for (&turn, cut) in &self.turns {
            let drawn = self.lens().log().record(turn).into_iter().flat_map(drawn_from);
            let quotes = |fact: &StoredRecord| {
                fact.details()
                    .quote
                    .iter()
                    .any(|quote| cut.iter().any(|own| overlaps(own, quote) || quote.contains(own)))
            };
            self.gone.extend(drawn.filter(quotes).map(|fact| fact.at));
        }
    }

    /// "Forget my address" also means "I live at 7 Larch Grove", if nothing of the user's has the word itself.
    fn take_by_topic(&mut self, matter: &Matter) {
        let named = Vec::from_iter(matter.iter().map(String::as_str)).join(" ");
        let asked = format!("my {named} changed");
        let topic = tellings(&asked).first().and_then(|telling| telling.topics.first().copied());
        let has_found =
            self.turns.keys().any(|&turn| turn != self.request.at) || self.gone.iter().any(|&at| self.is_claim(at));
        // "Where I live" finds "I live in Leeds" by its word, and must still reach the later "I moved to Bristol".
        let is_unreached = |topic: &&str| !has_found || SINGLE_TOPICS.contains(topic);
        let Some(topic) = topic.filter(|topic| matter.len() == 1 && is_unreached(topic)) else { return };
        for record in self.holding(topic).into_iter().rev().filter(|record| record.at != self.request.at) {
            let text = record.text();
            let told = told_on(&text, topic);
            if !told.is_empty() && self.is_within_reach(record) && is_statement(record) {
                return self
                    .take(record, &|clause| told.iter().any(|own| clause.contains(own) || own.contains(clause)));
            }
        }
    }

    /// A model's words count only if they are in the request, or in a record that it names.
    fn follow_model(&mut self, request: &Forget) {
        let named = request.records.iter().filter_map(|id| self.lens().shown(self.lens().space.find(id)?));
        let named: Vec<StoredRecord> =
            named.filter(|&record| record.kind().is_claim() && self.is_within_reach(record)).collect();
        let mut grounds = terms_of(request.quote);
        for record in named {
            grounds.extend(terms_of(&whole_text(record)));
            self.gone.insert(record.at);
            let Some(quote) = record.details().quote.as_deref() else { continue };
            for turn in record.links().based_on.iter().filter_map(|&at| record.log.record(at)) {
                if self.is_own_turn(turn) {
                    self.cut_sentences(turn, &|sentence| overlaps(sentence, quote));
                }
            }
        }
        for matter in request.words.iter().map(|words| matter_of(words)).filter(|matter| matter.is_subset(&grounds)) {
            self.take_matter(&matter, false);
        }
    }

    /// Takes what repeats the numbers and names of what goes, and the replies to it.
    fn follow_repeats(&mut self) {
        let log = self.lens().log();
        let facts = self.gone.iter().filter_map(|&at| log.record(at)).filter(|record| record.kind().is_claim());
        let mut texts: Vec<String> = facts.map(|fact| fact.text().into_owned()).collect();
        texts.extend(self.turns.iter().filter(|(turn, _)| **turn != self.request.at).flat_map(|(_, cut)| cut.clone()));
        for text in texts {
            marks_of(&text, false).iter().for_each(|mark| self.take_matter(mark, false));
            marks_of(&text, true).iter().for_each(|mark| self.take_matter(mark, true));
        }
        for turn in Vec::from_iter(self.turns.keys().filter_map(|&at| log.record(at))) {
            let replies = self.neighbours(turn, true).into_iter().take_while(|&next| !is_statement(next));
            self.gone.extend(replies.map(|reply| reply.at));
        }
        let mut open: Vec<Ref> = self.gone.iter().chain(self.turns.keys()).copied().collect();
        while let Some(at) = open.pop() {
            let summaries =
                log.based_on(at).filter(|&other| log.record(other).is_some_and(|one| one.kind() == Kind::Summary));
            open.extend(summaries.filter(|&summary| self.gone.insert(summary)));
        }
    }

    /// Takes the records within reach that hold all of a matter's words.
    fn take_matter(&mut self, matter: &Matter, only_replies: bool) {
        let Some(term) = matter.iter().max_by_key(|term| term.len()) else { return };
        let directives = self.lens().space.lookup(Lookup::Directives(self.request.scope()));
        let mut records = self.holding(term);
        records.extend(directives.iter().filter_map(|&at| self.lens().shown(at)));
        for record in records.into_iter().filter(|&record| !(only_replies && is_statement(record))) {
            let text = said_text(record);
            if matter.is_subset(&terms_of(&text)) && !only_in_compound(&text, matter) && self.is_within_reach(record) {
                self.take(record, &|clause| {
                    !matter.is_disjoint(&terms_of(clause)) && !only_in_compound(clause, matter)
                });
            }
        }
    }

    fn take(&mut self, record: StoredRecord<'a>, is_on_matter: &dyn Fn(&str) -> bool) {
        if self.is_own_turn(record) {
            self.cut(record, is_on_matter);
        } else {
            self.gone.insert(record.at);
        }
    }

    fn cut(&mut self, turn: StoredRecord, is_on_matter: &dyn Fn(&str) -> bool) {
        let text = turn.text();
        let cut = clauses(&text).into_iter().filter(|clause| is_on_matter(clause));
        self.turns.entry(turn.at).or_default().extend(cut.map(str::to_owned));
    }

    fn cut_sentences(&mut self, turn: StoredRecord, is_on_matter: &dyn Fn(&str) -> bool) {
        let text = turn.text();
        let cut = sentences(&text).filter(|sentence| is_on_matter(sentence)).flat_map(clauses);
        self.turns.entry(turn.at).or_default().extend(cut.map(str::to_owned));
    }

    fn holding(&self, term: &str) -> Vec<StoredRecord<'a>> {
        let positions = self.lens().neighbourhood(self.request).holding(term, usize::MAX).into_iter();
        // What this very commit has written is not in the index yet.
        let staged =
            Ref::between(self.lens().space.indexed(), self.lens().known).filter_map(|at| self.lens().shown(at));
        positions.filter_map(|at| self.lens().shown(at)).chain(staged.filter(|record| record.is_searchable())).collect()
    }

    fn is_claim(&self, at: Ref) -> bool {
        self.lens().log().record(at).is_some_and(|record| record.kind().is_claim())
    }

    fn is_own_turn(&self, record: StoredRecord) -> bool {
        user_of(self.lens(), record) == Some(self.name) && self.is_in_place(record)
    }

    /// A request in an imported log reaches only what was imported, and none reaches what the user said after it.
    fn is_in_place(&self, record: StoredRecord) -> bool {
        let is_imported = |record: StoredRecord| record.body.origin == Origin::Imported;
        record.head.scope == self.request.head.scope
            && (is_imported(record) || !is_imported(self.request))
            && (record.stated_at() <= self.request.stated_at() || !is_statement(record))
            && self.lens().availability(record) != Availability::Suppressed
    }

    fn is_within_reach(&self, record: StoredRecord<'a>) -> bool {
        let is_own = match record.kind() {
            Kind::Episode if is_statement(record) => self.is_own_turn(record),
            Kind::Episode => {
                let asker = self.neighbours(record, false).into_iter().find(|&turn| is_statement(turn));
                asker.is_none_or(|turn| user_of(self.lens(), turn) == Some(self.name))
            }
            Kind::Summary => record.is_by_agent(),
            _ => is_users_own(self.lens(), self.name, record) || self.is_loose_note(record),
        };
        is_own && record.details().protected.is_none() && self.is_in_place(record)
    }

    /// A fact that an agent noted or a file brought, and that is no other user's.
    fn is_loose_note(&self, record: StoredRecord<'a>) -> bool {
        let is_loose = record.body.origin == Origin::Imported || !self.lens().best_acceptance(record).is_vouched();
        record.kind() == Kind::Fact
            && is_loose
            && record.key().is_none()
            && record.links().based_on.is_empty()
            && !record.writer().starts_with("person:")
    }

    /// The turns of a turn's thread on one side of it, nearest first.
    fn neighbours(&self, turn: StoredRecord<'a>, later: bool) -> Vec<StoredRecord<'a>> {
        let list = match &turn.body.thread {
            Some(thread) => self.lens().space.lookup(Lookup::Thread(thread)),
            None => self.lens().space.lookup(Lookup::OfKind(Kind::Episode)),
        };
        let (before, after) = list.split_at(list.partition_point(|&at| at < turn.at));
        let near: Vec<&Ref> = match later {
            true => after.iter().take(NEIGHBOURS).collect(),
            false => before.iter().rev().take(NEIGHBOURS).collect(),
        };
        let is_neighbour = |other: &StoredRecord| {
            other.at != turn.at
                && other.kind() == Kind::Episode
                && (other.head.scope, &other.body.thread) == (turn.head.scope, &turn.body.thread)
        };
        near.into_iter().filter_map(|&at| self.lens().shown(at)).filter(is_neighbour).collect()
    }

    fn into_plan(self) -> Plan {
        let log = self.lens().log();
        let mut plan = Plan { gone: self.gone.clone(), ..Plan::default() };
        for (turn, cut) in self.turns.iter().filter_map(|(&at, cut)| Some((log.record(at)?, cut))) {
            let others: Vec<StoredRecord> = drawn_from(turn).filter(|fact| !self.gone.contains(&fact.at)).collect();
            let stands = |fact: &&StoredRecord<'a>| {
                self.judge.assess_alone(**fact).reasons.iter().all(|reason| *reason == Reason::NotYetValid)
            };
            let facts = others.iter().filter(stands).map(|fact| fact.at).collect();
            plan.gone.extend(others.iter().map(|fact| fact.at).chain([turn.at]));
            plan.cuts.push(Cut { turn: turn.at, rest: rest_of(turn, &|clause| cut.contains(clause)), facts });
        }
        for fact in self.gone.iter().filter_map(|&at| log.record(at)).filter(|record| record.kind().is_claim()) {
            self.end_what_it_replaced(fact, &mut plan);
        }
        for (turn, cut) in self.turns.iter().filter_map(|(&at, cut)| Some((log.record(at)?, cut))) {
            let told = cut.iter().filter(|_| turn.at != self.request.at).flat_map(|clause| tellings(clause));
            for topic in told.flat_map(|telling| telling.topics).filter(|topic| SINGLE_TOPICS.contains(topic)) {
                self.end_older_turns(turn, topic, &mut plan);
            }
        }
        plan.gone.retain(|&at| {
            self.lens().shown(at).is_some_and(|one| self.lens().availability(one) != Availability::Suppressed)
        });
        plan
    }

    /// Without this, erasing the new address would leave the old one as the last that is known.
    fn end_what_it_replaced(&self, fact: StoredRecord<'a>, plan: &mut Plan) {
        let comparer = Comparer::new(&self.judge, None);
        let is_changed = |old: StoredRecord<'a>| {
            comparer.later(old).iter().any(|later| later.record.at == fact.at && later.relation == Relation::Clear)
        };
        let mut older: Vec<StoredRecord> =
            comparer.earlier(fact).iter().map(|old| old.record).filter(|&old| is_changed(old)).collect();
        let claim_set = self.judge.claim_set_of(&[fact.scope()], fact);
        older.extend(claim_set.claims.iter().filter(|claim| claim.stop.by == fact.at).map(|claim| claim.record));
        older.extend(fact.links().replaces.iter().filter_map(|&at| self.lens().shown(at)));
        for old in older.into_iter().filter(|&old| old.kind().is_claim() && is_users_own(self.lens(), self.name, old)) {
            if !plan.gone.contains(&old.at) && plan.outdated.iter().all(|(at, _)| *at != old.at) {
                let start = fact.terms().valid_from.map(|from| from.start).filter(|&start| start > old.stated_at());
                plan.outdated.push((old.at, start.unwrap_or(fact.stated_at())));
            }
        }
    }

    /// Likewise where no model drew facts, and "I live in Paris" would be the user's last word on their home.
    fn end_older_turns(&self, newer: StoredRecord<'a>, topic: &str, plan: &mut Plan) {
        for turn in self.holding(topic) {
            let is_open = !plan.gone.contains(&turn.at) && plan.outdated.iter().all(|(at, _)| *at != turn.at);
            let is_older = (turn.stated_at(), turn.at) < (newer.stated_at(), newer.at);
            if !is_open || !is_older || !self.is_own_turn(turn) || drawn_from(turn).next().is_some() {
                continue;
            }
            let text = turn.text();
            let mut rest = text.to_string();
            for told in told_on(&text, topic) {
                rest = rest.replace(told, "");
            }
            if rest != text && self.judge.assess_alone(turn).reasons.is_empty() {
                plan.outdated.push((turn.at, newer.stated_at()));
                let rest =
                    if matter_of(&rest).is_empty() { String::new() } else { rest.trim_matches([' ', ',']).to_owned() };
                plan.cuts.push(Cut { turn: turn.at, rest, facts: Vec::new() });
            }
        }
    }
}

fn drawn_from(turn: StoredRecord<'_>) -> impl Iterator<Item = StoredRecord<'_>> {
    turn.linked_from(|links| &links.based_on).filter(|record| record.kind().is_claim())
}

/// What a text tells on a topic: of each such sentence, the clauses that do so alone, or else all of it.
fn told_on<'t>(text: &'t str, topic: &str) -> Vec<&'t str> {
    let is_on_topic = |telling: &Telling| telling.topics.contains(&topic);
    let mut told = Vec::new();
    for whole in tellings(text).into_iter().filter(is_on_topic) {
        let mut parts = clauses(whole.text);
        parts.retain(|clause| tellings(clause).iter().any(is_on_topic));
        told.extend(if parts.is_empty() { vec![whole.text] } else { parts });
    }
    told
}

/// A turn without some clauses. Empty if no more than a "yes" or a "thanks" would be left.
fn rest_of(turn: StoredRecord, is_cut: &dyn Fn(&str) -> bool) -> String {
    let text = turn.text();
    let rest_of_sentence = |sentence: &str| {
        let (cut, kept): (Vec<&str>, Vec<&str>) = clauses(sentence).into_iter().partition(|clause| is_cut(clause));
        if cut.is_empty() {
            return Some(sentence.to_owned());
        }
        (!kept.is_empty()).then(|| format!("{}.", kept.join(", ").trim_end_matches('.')))
    };
    let rest = Vec::from_iter(sentences(&text).filter_map(rest_of_sentence)).join(" ");
    if matter_of(&rest).is_empty() { String::new() } else { rest }
}

fn overlaps(sentence: &str, quote: &str) -> bool {
    sentences(quote).any(|part| sentence.contains(part))
}

/// What a bundle could show of a record.
fn said_text(record: StoredRecord) -> String {
    let key = record.key().map(|key| format!("{} {}", key.attribute, key.value));
    format!("{} {}", record.text(), key.unwrap_or_default())
}

fn whole_text(record: StoredRecord) -> String {
    format!("{} {}", said_text(record), record.details().quote.as_deref().unwrap_or_default())
}
