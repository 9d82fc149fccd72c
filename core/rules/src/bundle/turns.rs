//! In a lean bundle, a turn does not repeat the facts that were drawn from it, nor its sentences in the profile.

use stillso_text::search::terms_of;
use stillso_text::statements::{Statement, bears_on, matter_of, sentences};
use stillso_types::api::{Kind, Reason, Standing};

use super::Selection;
use super::fitting::Bounds;
use super::lean::GAP;
use crate::authority::may_stand_for_turn;
use crate::judge::Assessment;

/// This many of the records drawn from a turn are looked at.
const DRAWN: usize = 64;

/// What a bundle shows in a turn's place.
pub(super) struct Parts<'a> {
    facts: Vec<Assessment<'a>>,
    /// Its sentences that nothing else says.
    passage: String,
}

impl<'a> Selection<'a> {
    /// `None` if the record is no turn, or nothing else says any of it.
    pub(super) fn parts_of(&self, found: &Assessment<'a>) -> Option<Parts<'a>> {
        let (reader, turn) = (&self.reader, found.record);
        if !reader.lean
            || turn.kind() != Kind::Episode
            || reader.request.kinds.as_ref().is_some_and(|kinds| !kinds.contains(&Kind::Fact))
        {
            return None;
        }
        let drawn = turn.linked_from(|links| &links.based_on).filter(|fact| {
            fact.kind() == Kind::Fact
                && may_stand_for_turn(*fact)
                && fact.details().quote.is_some()
                && reader.judge.lens.shown(fact.at).is_some()
        });
        let mut drawn: Vec<Assessment> = drawn.take(DRAWN).map(|fact| reader.assess(fact)).collect();
        drawn.retain(|fact| {
            fact.acceptance.standing != Standing::Proposed && !fact.reasons.contains(&Reason::NotYetRecorded)
        });
        let in_profile = self.profile.iter().find(|item| item.found.record.at == turn.at);
        let mut said: Vec<&str> =
            in_profile.iter().flat_map(|item| &item.excerpt).flat_map(|it| it.split(GAP)).collect();
        said.extend(drawn.iter().filter_map(|fact| fact.record.details().quote.as_deref()).flat_map(sentences));
        if said.is_empty() {
            return None;
        }

        let asked = reader.request.query.as_deref().unwrap_or_default();
        let (query, text) = (Statement::read(asked), turn.text());
        // "I'm Maya, I live in Manchester" may be quoted for the name alone.
        let unsaid = |sentence: &str| said.iter().fold(sentence.to_owned(), |rest, part| rest.replace(part, " "));
        let is_asked_for = |fact: &Assessment| {
            bears_on(&query, &fact.record.text()) || fact.record.details().quote.iter().any(|it| bears_on(&query, it))
        };
        let mut open: Vec<&str> = sentences(&text).collect();
        let is_found_by_words = bears_on(&query, &text) || drawn.iter().any(is_asked_for);
        if !is_found_by_words && (!reader.has_query() || reader.has_vector() || drawn.is_empty()) {
            open.retain(|&sentence| unsaid(sentence) == sentence);
        } else if drawn.is_empty() {
            open.retain(|&sentence| bears_on(&query, &unsaid(sentence)));
        } else {
            // A model has kept what it thought lasting. The rest is quoted only for a word that no fact answers.
            let mut wanted = matter_of(asked);
            let shown = self.profile.iter().chain(&self.evidence).map(|item| &item.found).chain(&drawn);
            for fact in shown.filter(|found| found.record.kind() != Kind::Episode) {
                wanted = &wanted - &terms_of(&fact.record.text());
            }
            wanted = &wanted - &terms_of(&said.join(" "));
            let clauses = |sentence| {
                if unsaid(sentence) == sentence { vec![sentence] } else { str::split(sentence, ", ").collect() }
            };
            open = open.into_iter().flat_map(clauses).collect();
            open.retain(|&sentence| !wanted.is_disjoint(&terms_of(&unsaid(sentence))));
            drawn.retain(is_asked_for);
        }
        let passage = open.join(GAP);
        Some(Parts { facts: drawn.into_iter().filter_map(|fact| self.as_it_stands(fact)).collect(), passage })
    }

    /// A fact that was replaced gives way to its heir. One that simply ended is shown as such: that it did is the answer.
    fn as_it_stands(&self, fact: Assessment<'a>) -> Option<Assessment<'a>> {
        if fact.is_admissible(self.reader.history) {
            return Some(fact);
        }
        self.heir(&fact).or(Some(fact).filter(|fact| fact.reasons == [Reason::Ended]))
    }

    /// False if something did not fit.
    pub(super) fn admit_parts(&mut self, turn: &Assessment<'a>, parts: Parts<'a>, score: f32, bounds: Bounds) -> bool {
        self.decided.insert(turn.record.at, vec![Reason::Echo]);
        let mut fitted = true;
        for fact in parts.facts {
            if !self.is_in(fact.record.at)
                && !self.reader.is_filtered(fact.record)
                && self.displacement(&fact).is_none()
            {
                fitted &= self.admit_with_its_company(&fact, score, bounds);
            }
        }
        if !parts.passage.is_empty() {
            fitted &= self.admit_passage(turn, &parts.passage, score, bounds);
        }
        fitted
    }
}
