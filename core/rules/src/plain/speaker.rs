//! Which records are statements, who "I" is in one, and whose word outweighs whose.

use stillso_space::space::StoredRecord;
use stillso_text::statements::Statement;
use stillso_types::api::Kind;
use stillso_types::names::{HOST, Role};

use crate::lens::Lens;

/// The sources of turns that no user spoke.
const NOT_USERS: [&str; 4] = ["assistant", "tool", "system", "model"];
/// The speaker of a user's turn that names nobody.
const USER: &str = "user";

/// Facts, directives and users' turns. An assistant's turn may only repeat what it recalled.
pub(crate) fn is_statement(record: StoredRecord) -> bool {
    if record.kind() != Kind::Episode {
        return record.kind().is_claim();
    }
    let agent = record.writer().strip_prefix("agent:");
    let is_agents_own = |source: &str| NOT_USERS.contains(&source) || agent == Some(source);
    agent != Some("tool") && !record.source().is_some_and(is_agents_own)
}

/// A statement can change only one of its own authority or below.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Authority {
    Proposed,
    AgentsReport,
    /// A person who is no authority in the scope.
    PersonsWord,
    Vouched,
    Constraint,
}

pub(super) fn authority<'a>(lens: &Lens<'a>, record: StoredRecord<'a>) -> Authority {
    let acceptance = lens.acceptance(record);
    if !acceptance.counts() {
        Authority::Proposed
    } else if record.kind() == Kind::Constraint {
        Authority::Constraint
    } else if acceptance.is_vouched() {
        Authority::Vouched
    } else if Role::of(record.writer()) == Role::Person {
        Authority::PersonsWord
    } else {
        Authority::AgentsReport
    }
}

/// Whether two statements can be about the same person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Speakers {
    Same,
    Unsure,
    Different,
}

/// Ann's "I live in Paris" and Bob's "I moved to Berlin" are about two people. Their words on "the office" are not.
pub(super) fn speakers(one: (StoredRecord, &Statement), other: (StoredRecord, &Statement)) -> Speakers {
    let names = [speaker(one.0), speaker(other.0)];
    if names[0] == names[1] || !(one.1.is_about_its_speaker() || other.1.is_about_its_speaker()) {
        return Speakers::Same;
    }
    let are_two_people = is_own_voice(one.0) && is_own_voice(other.0);
    let names_the_other = one.1.mentions(names[1]) || other.1.mentions(names[0]);
    if are_two_people && !names_the_other { Speakers::Different } else { Speakers::Unsure }
}

/// Who "I" is: the speaker of a turn, the person who wrote the record, or else its source.
fn speaker(record: StoredRecord<'_>) -> &str {
    let person = record.writer().strip_prefix("person:");
    let name = if record.kind() == Kind::Episode { record.source().or(person) } else { person.or(record.source()) };
    name.map(|name| name.strip_prefix("person:").unwrap_or(name)).filter(|&name| name != HOST).unwrap_or(USER)
}

/// Whether the speaker is surely a person. The source of a fact may as well be "chat" or "email".
fn is_own_voice(record: StoredRecord) -> bool {
    Role::of(record.writer()) == Role::Person || (record.kind() == Kind::Episode && record.source().is_some())
}
