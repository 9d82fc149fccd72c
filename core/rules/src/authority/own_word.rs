//! Whose turn an episode is, and which records are a user's own: those that their word may change under `own_word`.

use stillso_space::log::Event;
use stillso_space::space::StoredRecord;
use stillso_text::statements::is_about;
use stillso_types::api::{Kind, Origin};
use stillso_types::names::{fold, is_digest_id};

use crate::lens::Lens;
use crate::policy::PolicyInForce;

/// The speaker of a user's turn that names nobody, and the subject that stands for them.
pub(crate) const USER: &str = "user";
/// Who writes what a helper's model found, after the helper has checked it.
const MODEL: &str = "agent:model";
/// The `derived_by` of a record that a model has compared with what was known.
pub const RECONCILED: &str = "stillso/reconcile";

/// The name of the user whose turn this is.
///
/// A turn that no person wrote counts only if `ingest` or `import` stored it, as its id shows. No tool of a model's can
/// write such an id, so a model cannot make up a turn in order to quote it.
pub(crate) fn speaker_of(turn: StoredRecord<'_>) -> Option<&str> {
    if turn.kind() != Kind::Episode {
        return None;
    }
    if let Some(person) = turn.writer().strip_prefix("person:").filter(|_| turn.body.origin != Origin::Imported) {
        return turn.source().is_none_or(|source| source == person).then_some(person);
    }
    let is_ingested =
        turn.id().split_once('.').is_some_and(|(mark, rest)| ["a", "c"].contains(&mark) && is_digest_id(rest));
    let name = turn.source().filter(|&name| {
        let agent = turn.writer().strip_prefix("agent:");
        !["assistant", "tool", "system", "model"].contains(&name) && agent != Some(name) && agent != Some("tool")
    })?;
    is_ingested.then_some(name)
}

/// As [`speaker_of`], for acting in their name. Whoever relays a turn could give any name, so it is never an owner's.
pub(crate) fn user_of<'a>(lens: &Lens, turn: StoredRecord<'a>) -> Option<&'a str> {
    let name = speaker_of(turn)?;
    let person = format!("person:{name}");
    let is_owner = PolicyInForce::now(lens.space, turn.scope()).owners.contains(&person.as_str());
    (turn.writer() == person || !is_owner).then_some(name)
}

/// Whether a record may be shown in place of the turn that it was drawn from.
///
/// One that an agent wrote by itself may not, or the agent could hide a user's words behind a note of its own.
pub(crate) fn may_stand_for_turn(record: StoredRecord) -> bool {
    let is_approved = || record.events(record.log.len()).any(|logged| matches!(logged.event, Event::Grant(_)));
    !record.is_by_agent() || record.writer() == MODEL || is_approved()
}

/// Whether a record is a fact about the user with this name or a preference of theirs, and no other person's word.
///
/// The signup form's "user, city: Paris" is. "orders, limit: 500" is not, nor is anything protected.
pub(crate) fn is_users_own(lens: &Lens, name: &str, record: StoredRecord) -> bool {
    if !matches!(record.kind(), Kind::Fact | Kind::Preference) || record.details().protected.is_some() {
        return false;
    }
    let approver = lens.best_acceptance(record).grant.map(|grant| lens.log().actor(grant.at));
    if let Some(person) = approver.unwrap_or(record.writer()).strip_prefix("person:") {
        return person == name;
    }
    let mut turns = record.links().based_on.iter().filter_map(|&at| lens.log().record(at));
    if let Some(speaker) = turns.find_map(|turn| user_of(lens, turn)) {
        return speaker == name;
    }
    match record.key() {
        Some(key) => fold(&key.subject) == fold(name),
        // With several users in a scope, "I" or "the user" could be any of them.
        None if name != USER => {
            fold(&record.text()).split(|letter: char| !letter.is_alphanumeric()).any(|word| word == fold(name))
        }
        None => is_about(&record.text(), name),
    }
}

/// Whether the lens's actor is a person whom the policy makes the authority on this record.
pub(crate) fn is_own_authority(lens: &Lens, policy: &PolicyInForce, record: StoredRecord) -> bool {
    policy.own_word && lens.handle.actor.strip_prefix("person:").is_some_and(|name| is_users_own(lens, name, record))
}
