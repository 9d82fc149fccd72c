//! `correct`: writes a changed copy of a record in its place.

use serde_json::Value;
use stillso_space::log::{Event, Links, Ref};
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{Approve, Changes, Correct, Kind, Origin, Remember, Remembered, Standing, Status, parse};
use stillso_types::error::{Error, Result};
use stillso_types::names::Role;
use stillso_types::time::{Duration, Time};

use super::Writer;
use super::prepare::{Prepared, default_origin};
use crate::authority::allows;
use crate::judge::Judge;
use crate::plain::freshness_by_words;
use crate::policy::PolicyInForce;

/// What a drawn claim says of where it came from, which does not hold of its correction.
const DRAWN_FIELDS: [&str; 5] = ["quote", "source", "source_version", "derived_by", "confidence"];
const LINK_FIELDS: [&str; 4] = ["replaces", "based_on", "supported_by", "exceptions"];

/// The fields that a record was given, without its id, origin and links.
pub(crate) fn restate(record: StoredRecord) -> Remember {
    let (terms, details, key) = (record.terms(), record.details().clone(), record.key());
    Remember {
        text: record.body.text.as_deref().map(Into::into),
        subject: key.map(|key| key.subject.to_string()),
        attribute: key.map(|key| key.attribute.to_string()),
        value: key.map(|key| key.value.clone()),
        kind: Some(record.kind()),
        scope: Some(record.scope().to_owned()),
        source: record.source().map(Into::into),
        source_version: details.source_version,
        confidence: details.confidence,
        valid_from: terms.valid_from,
        valid_to: terms.valid_to,
        held_at: terms.held_at,
        stated_at: record.body.stated_at.map(Time::exact),
        temporary: Some(terms.temporary),
        fresh_for: given_freshness(record),
        many: Some(terms.many),
        when: terms.when.clone(),
        session: record.session().map(Into::into),
        quote: details.quote,
        derived_by: details.derived_by,
        thread: record.body.thread.as_deref().map(Into::into),
        protected: details.protected,
        sensitive: Some(record.is_sensitive()),
        keep_for: details.keep_for,
        metadata: details.metadata,
        ..Remember::default()
    }
}

/// A period that came from the record's words is chosen again from those of its correction.
fn given_freshness(record: StoredRecord) -> Option<Duration> {
    record.terms().fresh_for.filter(|&period| Some(period) != freshness_by_words(record.body))
}

/// A record's fields with changes made. A text that gave the old value is dropped with it.
fn changed_fields(record: StoredRecord, changes: &Changes) -> Result<Remember> {
    if let Some(field) = ["id", "if_position"].into_iter().find(|&field| changes.0.contains_key(field)) {
        return Err(
            Error::invalid(field, "it cannot be changed").help("pass `new_id` or `if_position` beside `changes`")
        );
    }
    let mut fields = serde_json::to_value(restate(record)).unwrap_or_default();
    for (name, value) in &changes.0 {
        let clears_links = value.is_null() && LINK_FIELDS.contains(&name.as_str());
        fields.as_object_mut().into_iter().for_each(|fields| {
            _ = fields.insert(name.clone(), if clears_links { Value::Array(Vec::new()) } else { value.clone() })
        });
    }
    let mut given: Remember = parse(&fields)?;
    let revalued = record.key().zip(given.value.as_ref()).is_some_and(|(key, value)| key.value != *value);
    if revalued && !changes.0.contains_key("text") {
        given.text = None;
    }
    if given.kind == Some(Kind::Task) {
        return Err(Error::invalid("kind", "a task is written by `set_task`"));
    }
    Ok(given)
}

impl Writer<'_> {
    pub fn correct(&mut self, request: &Correct) -> Result<Remembered> {
        let at = self.target_at(Correct::PERMIT, "correct", &request.id, None)?;
        let is_redrawn = self.restates_drawn_claim(at, &request.changes)?;
        let mut changes = request.changes.clone();
        for field in DRAWN_FIELDS.into_iter().filter(|_| is_redrawn) {
            changes.0.entry(field).or_insert(Value::Null);
        }
        let mut new = self.changed_copy(at, &changes, false)?;
        request.new_id.iter().try_for_each(|id| super::check_word("new_id", id))?;
        new.id.clone_from(&request.new_id);

        if let Some(earlier) = self.earlier_try(&new).map_err(|error| error.renamed("new_id"))? {
            return Ok(self.duplicate(earlier, "Nothing was written: this correction is stored already."));
        }
        self.require_kept(at)?;
        self.target_at(Correct::PERMIT, "correct", &request.id, request.if_position)?;
        // A correction must not widen an approval that was limited.
        let (record, lens) = (self.record(at)?, self.lens());
        let grant = lens.best_acceptance(record).grant.filter(|_| record.head.standing != Standing::Vouched);
        let limits =
            grant.map(|grant| (grant.when.cloned(), grant.terms.expires_at)).filter(|limits| *limits != (None, None));
        let approves = allows(&lens, Approve::PERMIT, &PolicyInForce::now(self.space, &new.scope), None);
        let copy = self.store(new, limits.as_ref().map(|_| Standing::Proposed))?;
        let mut answer = self.describe(copy)?;
        if let Some((when, expires_at)) = limits.filter(|_| approves) {
            self.grant(copy, &self.handle.actor.clone(), when, expires_at)?;
            answer = self.describe(copy)?;
        }
        self.explain(copy, request.reason.as_deref())?;
        if is_redrawn
            && matches!(
                Judge::new(self.lens()).assess_alone(self.record(copy)?).status,
                Status::Current | Status::Stale
            )
        {
            self.event(copy, Event::Confirm { at: None });
        }
        Ok(Remembered { message: format!("Corrected. {}", answer.message), position: self.position(), ..answer })
    }

    /// Whether a person is changing what an agent drew from someone's words. The copy is then that person's word, today.
    fn restates_drawn_claim(&self, at: Ref, changes: &Changes) -> Result<bool> {
        let record = self.record(at)?;
        let is_drawn = record.kind().is_claim() && record.is_by_agent() && !record.links().based_on.is_empty();
        let restates = changes.0.contains_key("value") || changes.0.contains_key("text");
        Ok(is_drawn && restates && self.handle.role() == Role::Person)
    }

    /// A copy of a record with changes, by this actor, linked so that it takes the record's place.
    pub fn changed_copy(&mut self, at: Ref, changes: &Changes, keeps_origin: bool) -> Result<Prepared> {
        if changes.0.is_empty() {
            return Err(
                Error::invalid("changes", "there are no changes").help("name a field of `remember`, such as `value`")
            );
        }
        let (record, lens, actor) = (self.record(at)?, self.lens(), &self.handle.actor);
        let mut given = changed_fields(record, changes).map_err(|error| error.at("changes"))?;
        let (acceptance, was) = (lens.best_acceptance(record), record.body.origin);
        let origin = match default_origin(actor, &given) {
            _ if keeps_origin
                || (Role::of(actor) != Role::Person && !acceptance.is_vouched() && was != Origin::Declared) =>
            {
                was
            }
            Origin::Inferred if was != Origin::Inferred => Origin::Observed,
            usual => usual,
        };
        given.origin.get_or_insert(origin);
        let same_scope = given.scope.as_deref() == Some(record.scope());
        let same_class = given.kind.is_some_and(Kind::is_directive) == record.kind().is_directive();
        let mut links =
            Links { corrects: Some(at), original: None, echoes: None, repeats: None, ..record.links().clone() };
        for logged in record.events(lens.known) {
            if let Event::Replace { others } = logged.event {
                links.replaces.extend(others);
            }
        }
        links.replaces.extend(acceptance.grant.iter().flat_map(|grant| &grant.terms.replaces));
        links.replaces.sort_unstable();
        links.replaces.dedup();
        let key = given.subject.as_deref().zip(given.attribute.as_deref());
        let key = key.map(|(subject, attribute)| Key::new(record.kind().is_directive(), subject, attribute));
        if same_scope && same_class && key == Key::of(record) {
            links.original = Some(record.original());
        } else {
            // It leaves its place, and so what it had replaced there, but it was still said when it was said.
            links.replaces.retain(|&old| {
                same_scope && same_class && lens.log().record(old).is_some_and(|old| old.key().is_none())
            });
            given.stated_at.get_or_insert(Time::exact(record.stated_at()));
        }
        let mut new = Prepared::new(&lens, actor, &given, links, record.details().clone())
            .map_err(|error| error.at("changes"))?;
        let same_lifetime = given.keep_for == record.details().keep_for
            && given.session.as_deref() == record.session()
            && given.protected == record.details().protected;
        if let Some(end) = record.terms().expires_at.filter(|_| same_lifetime) {
            new.body.terms.get_or_insert_default().expires_at = Some(end);
        }
        if super::same_claim(&Judge::new(lens), record, &new.body) {
            new.links.echoes = record.links().echoes;
        }
        let privileged = [
            ("protected", given.protected != record.details().protected),
            ("fresh_for", given.fresh_for != given_freshness(record)),
        ];
        self.permit_fields(&new.scope, privileged).map_err(|error| error.at("changes"))?;
        Ok(new)
    }
}
