//! `own_word`: a fact or a preference that quotes a user's turn counts as that user's word on themselves.

use stillso_space::log::Ref;
use stillso_space::space::{Key, StoredRecord};
use stillso_text::search::terms_of;
use stillso_text::statements::is_about;
use stillso_types::api::{Availability, Kind, Origin};
use stillso_types::names::fold;

use super::prepare::Prepared;
use super::{Mode, Writer};
use crate::authority::{is_users_own, user_of};
use crate::judge::Judge;
use crate::policy::PolicyInForce;

impl Writer<'_> {
    /// The user's turn that a new record quotes, if the policy gives that any weight.
    pub(super) fn quoted_turn(&self, new: &Prepared) -> Option<Ref> {
        let quote = fold(new.body.details.as_ref()?.quote.as_ref()?);
        let is_eligible = matches!(self.mode, Mode::Direct)
            && matches!(new.body.kind, Kind::Fact | Kind::Preference)
            && quote.contains(char::is_alphanumeric)
            && PolicyInForce::now(self.space, &new.scope).own_word;
        let lens = self.lens();
        let mut sources = new.links.based_on.iter().filter(|_| is_eligible).filter_map(|&at| lens.log().record(at));
        let turn = sources.find(|&turn| {
            turn.scope() == new.scope
                && user_of(&lens, turn).is_some()
                && lens.acceptance(turn).counts()
                && lens.availability(turn) != Availability::Suppressed
                && fold(&turn.text()).contains(&quote)
        })?;
        // The helpers check a model's record against more than the quote: "yep" takes its meaning from the question.
        (self.derived_ids || follows_from(new, &quote)).then_some(turn.at)
    }

    /// The person in whose name a record that quotes this turn is approved. It may displace only what is their own.
    pub(super) fn own_word(&self, new: &Prepared, turn: Ref) -> Option<String> {
        let judge = Judge::new(self.lens());
        let (lens, turn) = (&judge.lens, self.space.record(turn)?);
        let name = user_of(lens, turn).filter(|_| turn.body.origin != Origin::Imported)?;
        let is_about_them = match new.body.key() {
            Some(key) => fold(&key.subject) == fold(name),
            None => new.body.kind == Kind::Preference || is_about(new.body.text.as_deref()?, name),
        };
        let has_owners = !PolicyInForce::now(self.space, &new.scope).owners.is_empty();
        if !is_about_them && (has_owners || (new.body.key().is_some() && new.links.replaces.is_empty())) {
            return None;
        }
        let key = new.body.key().map(|key| Key::new(new.body.kind.is_directive(), &key.subject, &key.attribute));
        let on_key = key.into_iter().flat_map(|key| judge.gather(&[&new.scope], &key, None));
        let mut rivals = on_key.chain(new.links.replaces.iter().filter_map(|&at| lens.log().record(at)));
        // Old words do not undo what was said since.
        let gives_way = |old: StoredRecord| {
            !lens.best_acceptance(old).counts()
                || (lens.reads(old) && is_users_own(lens, name, old) && said_at(old) <= (turn.stated_at(), turn.at))
        };
        let was_withdrawn =
            |earlier| lens.best_acceptance(earlier).excluded.is_some() && super::same_claim(&judge, earlier, &new.body);
        let is_settled = turn.linked_from(|links| &links.based_on).any(was_withdrawn);
        (!is_settled && rivals.all(gives_way)).then(|| format!("person:{name}"))
    }
}

/// When a record was said: with the turn that it was drawn from, if any.
fn said_at(record: StoredRecord) -> (stillso_types::time::Millis, Ref) {
    let turns = record.links().based_on.iter().filter_map(|&at| record.log.record(at));
    turns.map(|turn| (turn.stated_at(), turn.at)).max().unwrap_or((record.stated_at(), record.at))
}

/// Whether a record's value, or half the words of its text, are in its quote.
fn follows_from(new: &Prepared, quote: &str) -> bool {
    let quoted = terms_of(quote);
    let is_mostly_quoted = |text: &str| {
        let mut own = terms_of(text);
        own.remove("user");
        !own.is_empty() && 2 * own.intersection(&quoted).count() >= own.len()
    };
    new.body.key().is_none_or(|key| is_mostly_quoted(&key.value.to_string()))
        && new.body.text.as_deref().is_none_or(is_mostly_quoted)
}
