//! Edits: what an owner means by "change", "pause" or "end", turned into the calls that bring it about.
//!
//! Say that a limit is 5, is paused at 7 until 10 January, and becomes 9 in March. To end it on 5 January takes three
//! calls: one withdraws the 9, and two end the 7 and the 5.

use std::rc::Rc;

use serde_json::{Value, json};
use stillso_space::log::Ref;
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{Edit, EditAction, Json, Kind, Position, Remember, Scalar, WriteCall};
use stillso_types::error::{Error, Result};
use stillso_types::names::fold;
use stillso_types::time::{Millis, NEVER, Time};

use super::rule::{self, succession};
use crate::claims::Claim;
use crate::judge::Judge;
use crate::writing::{Writer, restate};

/// The calls so far. Each is made at once, in a rehearsal, so that the next is chosen by what it left.
struct Plan<'p, 'w> {
    writer: &'p mut Writer<'w>,
    /// The records after this position will get other ids when the draft is applied, so no call may name them.
    stored: Position,
    reason: Option<&'p str>,
    calls: Vec<WriteCall>,
}

/// What is needed of a claim once the log has moved on.
struct Span {
    at: Ref,
    id: String,
    start: Millis,
    until: Millis,
    /// The end that it was given, if any.
    end: Option<Time>,
    is_pause: bool,
    /// An `end` would also stop a lasting claim of the same value.
    shares_value: bool,
}

impl Writer<'_> {
    /// The calls that make these edits. They are staged, and the caller takes them back.
    pub(super) fn calls_for(&mut self, edits: &[Edit], reason: Option<&str>) -> Result<Vec<WriteCall>> {
        let stored = self.space.position();
        let each = self.each("edits", edits, |writer, edit| {
            let mut plan = Plan { writer, stored, reason, calls: Vec::new() };
            plan.edit(edit).map(|()| plan.calls)
        })?;
        Ok(each.into_iter().flatten().collect())
    }
}

impl Plan<'_, '_> {
    fn edit(&mut self, edit: &Edit) -> Result<()> {
        if edit.action == EditAction::Add {
            return self.add(edit);
        }
        let id = edit.id.as_deref().ok_or_else(|| Error::invalid("id", "name a record of the rule to edit"))?;
        let record = self.writer.lens().find("id", id)?;
        let (at, kind, now) = (record.at, record.kind(), self.writer.now);
        if !kind.is_claim() {
            return Err(Error::invalid("id", format!("a {kind} is not a rule")).help("edit a fact or a directive"));
        }
        let own = self.spans(at)?.into_iter().find(|span| span.at == at).ok_or_else(|| {
            Error::invalid("id", "that record does not count").help("name one that stands, or that starts later")
        })?;
        let from = edit.valid_from.map_or(now, |time| time.start);
        match edit.action {
            EditAction::End => self.end(at, edit.valid_from),
            EditAction::Cancel if own.start > now || own.is_pause => self.cut_short(&own, now),
            EditAction::Cancel => {
                Err(Error::invalid("id", "that record is neither a pause nor a coming change").help("`end` the rule"))
            }
            // A new value for a pause lasts as long as the pause would have.
            EditAction::Change if own.is_pause && own.until > from => {
                let valid_from = edit.valid_from.or((own.start > now).then_some(Time::exact(own.start)));
                let valid_to = edit.valid_to.or(Some(Time::exact(own.until)));
                self.pause(&own, &Edit { valid_from, valid_to, ..edit.clone() })
            }
            EditAction::Pause => self.pause(&own, edit),
            _ => self.change(&own, edit),
        }
    }

    /// Adds a rule. If its key is taken, the value joins a list or takes the place of a single value.
    fn add(&mut self, edit: &Edit) -> Result<()> {
        let new = Remember {
            kind: edit.kind,
            scope: Some(self.writer.handle.scope(edit.scope.as_deref())?.to_owned()),
            subject: edit.subject.clone(),
            attribute: edit.attribute.clone(),
            value: edit.value.clone(),
            text: edit.text.clone(),
            valid_from: edit.valid_from,
            valid_to: edit.valid_to,
            ..Remember::default()
        };
        let Some(at) = self.on_key_of(&new) else { return self.call("remember", json!(new)) };
        let old = self.writer.record(at)?;
        if old.terms().many {
            let value = edit.value.clone().zip(old.key()).map(|(value, key)| typed_like(&key.value, value));
            let Remember { kind, many, fresh_for, sensitive, .. } = restate(old);
            return self.call("remember", json!(Remember { kind, many, fresh_for, sensitive, value, ..new }));
        }
        let from = edit.valid_from.map_or(self.writer.now, |time| time.start);
        self.end_pauses_at(at, from)?;
        match self.spans(at)?.into_iter().rfind(|span| !span.is_pause && (span.start..span.until).contains(&from)) {
            Some(own) => self.change(&own, edit),
            None => self.call("remember", json!(Remember { kind: Some(self.writer.record(at)?.kind()), ..new })),
        }
    }

    /// A record on the key that a new one would have: one that holds now or later, or that was part of a list.
    fn on_key_of(&self, new: &Remember) -> Option<Ref> {
        let (judge, scope) = (Judge::new(self.writer.lens()), new.scope.as_deref()?);
        let (subject, attribute) = new.subject.as_deref().zip(new.attribute.as_deref())?;
        let lasts = |claim: &&Rc<Claim>| {
            let is_own = claim.layer.scope == scope && claim.layer.when.is_none() && claim.at() <= self.stored;
            is_own && claim.counts() && !claim.hidden && (claim.until() > judge.lens.now || claim.is_many())
        };
        let classes =
            [false, true].into_iter().filter(|&class| new.kind.is_none_or(|kind| kind.is_directive() == class));
        let claim_sets = classes.map(|class| judge.claim_set(&[scope], Key::new(class, subject, attribute)));
        { claim_sets }.find_map(|claim_set| Some(claim_set.claims.iter().rfind(lasts)?.at()))
    }

    /// A lasting value. Pauses and later changes stay as they are.
    fn change(&mut self, own: &Span, edit: &Edit) -> Result<()> {
        let (now, mut valid_from) = (self.writer.now, edit.valid_from);
        if own.start > now {
            valid_from.get_or_insert(Time::exact(own.start));
            self.retract(own)?;
        }
        let spans = self.spans(own.at)?;
        let mut from = valid_from.map_or(now, |time| time.start);
        while let Some(pause) = spans.iter().find(|span| span.is_pause && (span.start..span.until).contains(&from)) {
            from = pause.until;
            valid_from = Some(Time::exact(from));
        }
        let lasting = || spans.iter().filter(|span| !span.is_pause && span.until > from);
        let mut replaces: Vec<String> =
            lasting().filter(|span| span.start <= from.max(now)).map(|span| span.id.clone()).collect();
        let old = self.writer.record(own.at)?;
        // With no key, this link alone says that the two are one rule.
        if own.start > now && old.key().is_none() {
            replaces.push(own.id.clone());
        }
        let mut valid_to = edit.valid_to.or(own.end.filter(|end| end.start > from && !own.is_pause));
        // Only a single value on a key gives way by itself to a change that is coming.
        if old.key().is_none() || old.terms().many {
            let next = lasting().map(|span| span.start).filter(|&start| start > from.max(now)).min();
            valid_to = valid_to.into_iter().chain(next.map(Time::exact)).min_by_key(|end| end.start);
        }
        let new = Remember { valid_from, valid_to, replaces: Some(replaces), ..successor(old, edit)? };
        self.call("remember", json!(new))
    }

    /// A value for a while, after which the rule is back to normal.
    fn pause(&mut self, own: &Span, edit: &Edit) -> Result<()> {
        let old = self.writer.record(own.at)?;
        if old.key().is_none() {
            return Err(Error::invalid("id", "a rule with no key cannot be paused").help("`change` or `end` it"));
        }
        let new = successor(old, edit)?;
        let valid_to = edit.valid_to.ok_or_else(|| Error::invalid("valid_to", "say when the pause ends"))?;
        let valid_from = edit.valid_from.unwrap_or(Time::exact(self.writer.now));
        if own.is_pause && own.start > self.writer.now {
            self.retract(own)?;
        }
        self.end_pauses_at(own.at, valid_from.start)?;
        let under = |span: &Span| !span.is_pause && span.start < valid_to.end() && span.until > valid_from.start;
        let replaces = Some(self.spans(own.at)?.into_iter().filter(under).map(|span| span.id).collect());
        let (valid_from, valid_to) = (Some(valid_from), Some(valid_to));
        self.call("remember", json!(Remember { valid_from, valid_to, temporary: Some(true), replaces, ..new }))
    }

    /// Stops the whole rule, with its pauses and its coming changes.
    fn end(&mut self, at: Ref, when: Option<Time>) -> Result<()> {
        let now = self.writer.now;
        let from = when.map_or(now, |time| time.start);
        for coming in self.spans(at)?.iter().filter(|span| span.start > now && span.start >= from) {
            self.retract(coming)?;
        }
        for span in self.spans(at)?.iter().filter(|span| span.until > from) {
            let when = if span.start > from { Some(Time::exact(span.start)) } else { when };
            self.call("end", json!({"id": span.id, "at": when, "reason": self.reason}))?;
        }
        if self.calls.is_empty() {
            return Err(Error::invalid("id", "the rule has ended by then already"));
        }
        Ok(())
    }

    /// Ends the pauses that run at a time, or that have begun since.
    fn end_pauses_at(&mut self, at: Ref, time: Millis) -> Result<()> {
        let latest_start = time.max(self.writer.now);
        for span in self.spans(at)?.iter().filter(|span| span.is_pause) {
            if span.start <= latest_start && span.until > time {
                self.cut_short(span, time)?;
            }
        }
        Ok(())
    }

    fn cut_short(&mut self, span: &Span, time: Millis) -> Result<()> {
        if span.start >= time {
            self.retract(span)
        } else if span.shares_value {
            self.call("correct", json!({"id": span.id, "changes": {"valid_to": Time::exact(time)}}))
        } else {
            self.call("end", json!({"id": span.id, "at": Time::exact(time), "reason": self.reason}))
        }
    }

    fn retract(&mut self, span: &Span) -> Result<()> {
        self.call("retract", json!({"id": span.id, "reason": self.reason}))
    }

    fn call(&mut self, op: &str, mut args: Value) -> Result<()> {
        if let Some(fields) = args.as_object_mut() {
            fields.retain(|_, field| !field.is_null());
        }
        let call = WriteCall { op: op.to_owned(), args: Json(args) };
        self.writer.run(&call.parse()?)?;
        self.calls.push(call);
        Ok(())
    }

    /// The claims of a record's rule. In a list of values, each value is a rule of its own.
    fn spans(&self, at: Ref) -> Result<Vec<Span>> {
        let (record, judge) = (self.writer.record(at)?, Judge::new(self.writer.lens()));
        let mut claims = rule::claims(&judge, record);
        claims.retain(|claim| claim.at() <= self.stored);
        if record.terms().many {
            let line = succession(&judge.lens, record);
            claims.retain(|claim| {
                let is_same = rule::gist(claim.record) == rule::gist(record);
                is_same || !claim.is_many() || line.iter().any(|other| other.at == claim.at())
            });
        }
        let span = |claim: &Rc<Claim>| Span {
            at: claim.at(),
            id: claim.record.id().to_owned(),
            start: claim.start(),
            until: claim.until(),
            end: (claim.times.ends.iter().map(|end| end.when))
                .chain(claim.record.terms().valid_to)
                .min_by_key(|end| end.start),
            is_pause: claim.is_temporary() && claim.until() < NEVER,
            shares_value: claim.is_temporary()
                && claims.iter().any(|other| !other.is_temporary() && other.value == claim.value),
        };
        Ok(claims.iter().map(span).collect())
    }
}

/// A record with the edit's content, and all else that belongs to the rule rather than to one statement of it.
fn successor(old: StoredRecord, edit: &Edit) -> Result<Remember> {
    let Remember { subject, attribute, kind, scope, when, many, session, text, value, .. } = restate(old);
    let Remember { fresh_for, protected, sensitive, keep_for, metadata, .. } = restate(old);
    let (value, text) = match (value, &edit.value) {
        (Some(was), Some(given)) => {
            let value = typed_like(&was, given.clone());
            let text = edit.text.clone().or(text.map(|text| reworded(&text, &was, &value)));
            (Some(value), text.filter(|text| !text.trim().is_empty()))
        }
        (None, None) if edit.text.is_some() => (None, edit.text.clone()),
        (Some(_), None) => return Err(Error::invalid("value", "give the rule's new value")),
        (None, _) => return Err(Error::invalid("text", "this rule has no key, so give its new text alone")),
    };
    let (many, sensitive) = (many.filter(|&set| set), sensitive.filter(|&set| set));
    let key = Remember { subject, attribute, kind, scope, when, many, session, text, value, ..Remember::default() };
    debug_assert!(key.kind.is_some_and(Kind::is_claim));
    Ok(Remember { fresh_for, protected, sensitive, keep_for, metadata, ..key })
}

/// A value in the type of the one that it replaces, if it can be read as that: to `check`, 5 and "5" differ.
fn typed_like(old: &Scalar, new: Scalar) -> Scalar {
    match (old, &new) {
        (Scalar::Bool(_), Scalar::Text(text)) => match fold(text).as_str() {
            "yes" | "true" | "on" => Scalar::Bool(true),
            "no" | "false" | "off" => Scalar::Bool(false),
            _ => new,
        },
        (Scalar::Number(_), Scalar::Text(text)) => {
            serde_json::from_str(text).ok().filter(|read| matches!(read, Scalar::Number(_))).unwrap_or(new)
        }
        (Scalar::Text(_), Scalar::Number(_) | Scalar::Bool(_)) => Scalar::Text(new.to_string()),
        _ => new,
    }
}

/// A rule's wording with the new value wherever it gave the old one, as a whole word or number.
fn reworded(text: &str, old: &Scalar, new: &Scalar) -> String {
    let (old, new) = (old.to_string(), new.to_string());
    // The 5 of "1.5" or "5,000" is part of another number.
    let joins = |neighbours: &mut dyn Iterator<Item = char>| match neighbours.next() {
        Some('.' | ',' | ':') => neighbours.next().is_some_and(|next| next.is_ascii_digit()),
        next => next.is_some_and(char::is_alphanumeric),
    };
    let (mut result, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(&old).filter(|_| !old.is_empty()) {
        let end = start + old.len();
        let (Some(left), Some(right)) = (text.get(..start), text.get(end..)) else { continue };
        if !joins(&mut left.chars().rev()) && !joins(&mut right.chars()) {
            result.extend([text.get(done..start).unwrap_or_default(), &new]);
            done = end;
        }
    }
    result + text.get(done..).unwrap_or_default()
}
