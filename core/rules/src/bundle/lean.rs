//! The lean form of a line: an id, the quoted text, and only what departs from the ordinary.
//!
//! The ordinary is a fact that holds now, on the word of the user or the application. It needs no note at all.

use stillso_space::space::StoredRecord;
use stillso_text::search::terms_of;
use stillso_text::statements::is_about;
use stillso_types::api::{Kind, Reason, Standing, Status};
use stillso_types::time::{Duration, NEVER, Timestamp};

use crate::authority::{RECONCILED, USER, speaker_of};
use crate::judge::Assessment;
use crate::plain::is_statement;
use crate::quoting::{name, quote};
use crate::warnings::{shown_id, shown_source};

/// What stands between two parts of a text.
pub(super) const GAP: &str = " … ";

/// `notes` are those that a line has in either form.
pub(super) fn line(found: &Assessment, text: &str, notes: Vec<String>) -> String {
    let record = found.record;
    let notes: Vec<String> = status(found).into_iter().chain(times(found)).chain(origin(found)).chain(notes).collect();
    let unsaid = record.key().filter(|key| !has_each_word(text, &key.value.to_string()));
    let key = unsaid.map(|key| format!(" {}", quote(&format!("{} {}: {}", key.subject, key.attribute, key.value))));
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    format!("[{}] {}{}{}{notes}", name(shown_id(record)), label(record), quote(text), key.unwrap_or_default())
}

/// Whether a text has a value's words in their order, as "14 March, in 1991" has those of "14 March 1991".
fn has_each_word(text: &str, value: &str) -> bool {
    if text.to_lowercase().contains(&value.to_lowercase()) {
        return true;
    }
    let words = |text: &str| -> Vec<String> {
        let words = text.split_whitespace().map(|word| word.trim_matches([',', '.', ';', '!', '?', '(', ')', '"']));
        words.map(str::to_lowercase).collect()
    };
    let mut held = words(text).into_iter();
    words(value).iter().all(|word| held.any(|own| own == *word))
}

/// A passage, with a mark wherever the whole text goes on.
pub(super) fn marked(passage: &str, whole: &str) -> String {
    let before = if whole.starts_with(passage.split(GAP).next().unwrap_or_default()) { "" } else { "…" };
    let after = if whole.ends_with(passage.rsplit(GAP).next().unwrap_or_default()) { "" } else { "…" };
    format!("{before}{passage}{after}")
}

/// What stands before the text: the day and the speaker of a turn, or the kind of anything but a fact.
fn label(record: StoredRecord) -> String {
    match (record.kind(), record.details().state) {
        (Kind::Fact, _) => String::new(),
        (Kind::Episode, _) => {
            // An agent may write any `source`, so its word for who spoke is not taken.
            let spoken = record.source().filter(|_| !record.is_by_agent() || speaker_of(record).is_some());
            let speaker = spoken.or(record.source().filter(|_| !is_statement(record))).unwrap_or(record.writer());
            format!("{} {}: ", Timestamp(record.stated_at()).day(), name(speaker))
        }
        (kind, Some(state)) => format!("{state} {kind}: "),
        (kind, None) => format!("{kind}: "),
    }
}

fn status(found: &Assessment) -> Option<String> {
    let words = match found.status {
        _ if found.reasons == [Reason::NotYetValid] => "not yet",
        Status::Current | Status::Historical => return None,
        Status::Stale if found.record.kind().is_directive() => "old, but still in force",
        Status::Stale => "may be out of date",
        Status::Challenged if found.stale => "disputed, and may be out of date",
        Status::Challenged => "disputed",
        Status::Conflicted => "contradicted",
        Status::Ended | Status::Superseded => "no longer so",
        Status::Unknown => "may or may not hold",
    };
    Some(words.to_owned())
}

/// None of these counts from today, so a line stays the same while its record does.
fn times(found: &Assessment) -> Vec<String> {
    let (record, terms) = (found.record, found.record.terms());
    let is_upcoming = found.reasons == [Reason::NotYetValid];
    // A model that draws a fact from a turn writes its dates out, where the user's own words may say "last week".
    let is_drawn = record.is_by_agent() && record.details().derived_by.as_deref() == Some(RECONCILED);
    let mut times = Vec::new();
    if is_drawn && found.status == Status::Current {
        return times;
    }
    if let Some(from) = terms.valid_from {
        times.push(format!("{} {}", if is_upcoming { "starts" } else { "from" }, from.brief()));
    }
    let stands_alone = terms.fresh_for == Some(Duration::FOREVER) || !times.is_empty();
    let is_timeless = record.kind().is_directive() || (record.kind() == Kind::Fact && stands_alone);
    let is_dated = record.kind() == Kind::Episode || (is_timeless && found.status == Status::Current) || is_upcoming;
    if !is_dated && (times.is_empty() || found.stale) {
        times.push(found.last_known.map_or("undated".to_owned(), |time| format!("as of {}", Timestamp(time).day())));
    }
    let until = found.case.as_ref().map(|(_, claim)| claim.until()).filter(|&until| until < NEVER);
    if let Some(until) = until.filter(|_| is_upcoming || found.status != Status::Unknown) {
        times.push(format!("until {}", Timestamp(until).day()));
    }
    times
}

fn origin(found: &Assessment) -> Vec<String> {
    let record = found.record;
    if record.kind() == Kind::Episode {
        return Vec::new();
    }
    let mut notes = Vec::new();
    if is_agents_note(found) {
        notes.push("an agent's note".to_owned());
    }
    let person = record.writer().strip_prefix("person:").filter(|_| record.kind() == Kind::Fact);
    if let Some(source) = shown_source(record).or(person) {
        // What a user says of themselves is the ordinary. What they say of anything else is only their account.
        let is_own = record.kind().is_directive() || is_about(&record.text(), source);
        notes.extend((source != USER || !is_own).then(|| format!("per {}", name(source))));
    }
    notes
}

/// Whether it is a claim that rests on an agent's word alone.
pub(super) fn is_agents_note(found: &Assessment) -> bool {
    let record = found.record;
    record.kind().is_claim() && found.acceptance.standing == Standing::Reported && !is_users_word(record)
}

/// Whether it quotes a user's turn that it is based on.
fn is_users_word(record: StoredRecord) -> bool {
    let Some(words) = record.details().quote.as_deref() else { return false };
    if record.details().derived_by.is_none() && terms_of(words).is_disjoint(&terms_of(&record.text())) {
        return false;
    }
    let mut sources = record.links().based_on.iter().filter_map(|&at| record.log.record(at));
    sources.any(|turn| speaker_of(turn).is_some() && turn.text().contains(words))
}
