//! Drafts: a change that anyone may propose, tried out at once and applied on approval.

use serde_json::Value;
use stillso_space::log::{Act, Details, Event, Grant, Links, Ref};
use stillso_space::space::Lookup;
use stillso_text::secret;
use stillso_types::api::{
    Approve, Changed, Drafted, Json, Kind, Origin, Position, Propose, Remember, Write, WriteCall,
};
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::time::{Millis, Time};

use super::diff::of_call;
use super::difference::{Made, difference, version, was_overtaken};
use super::rehearsal::impossible;
use crate::policy::PolicyInForce;
use crate::wording::{any_of, latest};
use crate::writing::{Mode, Prepared, Touched, Writer, check_phrase};

/// Fills in what the proposer left to its own scope and moment, which are not the approver's. With no `time`, the
/// moment is still the same, and the order of the log decides between equal times.
fn pin(write: &mut Write, scope: &str, time: Option<Millis>, is_new: impl Fn(Option<&str>) -> bool) {
    let (place, then) =
        (|field: &mut Option<String>| _ = field.get_or_insert_with(|| scope.to_owned()), time.map(Time::exact));
    let record = |record: &mut Remember| {
        place(&mut record.scope);
        if record.origin != Some(Origin::Imported) {
            record.stated_at = record.stated_at.or(then);
        }
    };
    match write {
        Write::Remember(request) => record(request),
        Write::RememberMany(request) => request.records.iter_mut().for_each(record),
        Write::Confirm(request) => request.at = request.at.or(then),
        Write::End(request) => request.at = request.at.or(then),
        Write::SyncTable(request) if request.scope.is_none() && !request.records.is_empty() => {
            request.records.iter_mut().for_each(|row| place(&mut row.scope));
        }
        Write::SyncTable(request) => place(&mut request.scope),
        Write::Alias(request) => place(&mut request.scope),
        Write::EndSession(request) => place(&mut request.scope),
        Write::Decide(request) => place(&mut request.scope),
        Write::SetTask(request) if is_new(request.id.as_deref()) => place(&mut request.scope),
        _ => {}
    }
}

/// Holds a call's texts to the checks of a write. A draft stores all of them, even those that its rehearsal never came
/// to, such as the reason for retracting what is retracted already. The JSON reader bounds the depth.
fn check_stored(value: &Value, most_bytes: usize) -> Result<()> {
    match value {
        Value::String(text) => {
            at_most("", text.len(), most_bytes, "bytes")?;
            secret::check("", text)?;
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                check_stored(item, most_bytes).map_err(|error| error.at(&format!("[{index}]")))?;
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                secret::check("", name)?;
                let is_long = matches!(name.as_str(), "text" | "quote" | "metadata");
                let most_bytes = if is_long { limits::TEXT_BYTES } else { most_bytes };
                check_stored(field, most_bytes).map_err(|error| error.at(name))?;
            }
        }
        _ => {}
    }
    Ok(())
}

impl Writer<'_> {
    pub fn propose(&mut self, request: &Propose) -> Result<Drafted> {
        let start = self.space.position();
        let at = self.store_draft(request)?;
        let drafted = self.drafted(at, request.if_position)?;
        if request.dry_run != Some(true) {
            return Ok(drafted);
        }
        self.space.truncate(start);
        let message = "Nothing was written: this was a dry run.".to_owned();
        Ok(Drafted { id: String::new(), message, position: self.position(), ..drafted })
    }

    /// Stages the draft, or finds it if it is stored already.
    fn store_draft(&mut self, given: &Propose) -> Result<Ref> {
        let edits = given.edits.as_deref().unwrap_or_default();
        if given.calls.is_empty() && edits.is_empty() {
            return Err(
                Error::invalid("calls", "there is nothing to propose").help("give each write as `op` and `args`")
            );
        }
        given.reason.iter().try_for_each(|reason| check_phrase("reason", reason))?;
        let stored = given.id.as_deref().and_then(|id| self.lens().shown(self.space.find(id)?));
        // Edits give other calls once they are applied, so their retry is known by its id and its writer.
        let is_retry = |draft: &stillso_space::space::StoredRecord| match &draft.details().calls {
            Some(calls) if edits.is_empty() => *calls == given.calls,
            Some(calls) => calls.starts_with(&given.calls) && draft.writer() == self.handle.actor,
            None => false,
        };
        if let Some(draft) = stored.filter(is_retry) {
            return Ok(draft.at);
        }
        let (made, _) = self.trying(|writer| writer.calls_for(edits, given.reason.as_deref()))?;
        let request = &Propose { calls: [given.calls.clone(), made].concat(), ..given.clone() };
        let same_calls =
            |draft: &stillso_space::space::StoredRecord| draft.details().calls.as_ref() == Some(&request.calls);
        let touched = self.check_calls(&request.calls)?;
        for (index, call) in request.calls.iter().enumerate() {
            check_stored(&call.args.0, limits::PHRASE_BYTES)
                .map_err(|error| error.at(&format!("calls[{index}].args")))?;
        }
        let new = self.prepare_draft(request, touched)?;
        self.earlier_try(&new)?;
        let (lens, alike) = (self.lens(), self.space.lookup(Lookup::Unvouched(&new.scope, None, &new.body)));
        let waiting = alike.iter().filter(|_| request.id.is_none()).filter_map(|&at| lens.shown(at));
        let waiting = waiting.filter(|draft| draft.scope() == new.scope);
        let equal = waiting.filter(same_calls).find(|&draft| lens.acceptance(draft).is_open()).map(|draft| draft.at);
        equal.map_or_else(|| self.store(new, None), Ok)
    }

    /// Checks that the calls can be made, and finds what they touch.
    fn check_calls(&mut self, calls: &[WriteCall]) -> Result<Touched> {
        let make = |writer: &mut Self, call: &WriteCall| match call.parse()? {
            write @ (Write::Propose(_) | Write::Approve(_)) => {
                Err(Error::invalid("op", format!("`{}` cannot be drafted", write.name())))
            }
            write => writer.run(&write).map(drop).map_err(|error| error.at("args")),
        };
        self.trying(|writer| writer.each("calls", calls, make)).map(|(_, touched)| touched)
    }

    /// Does some work with every permit assumed, and takes it back.
    fn trying<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Touched)> {
        let (before, bulk) = (self.space.position(), std::mem::replace(&mut self.bulk, true));
        self.mode = Mode::Rehearsal(Touched::default());
        let tried = work(self);
        self.space.truncate(before);
        self.bulk = bulk;
        let mut touched = match std::mem::replace(&mut self.mode, Mode::Direct) {
            Mode::Rehearsal(touched) => touched,
            _ => Touched::default(),
        };
        touched.records.retain(|&at| at <= before);
        tried.map(|result| (result, touched))
    }

    /// A draft is based on the records that it names, so that it is erased with them.
    fn prepare_draft(&self, request: &Propose, mut touched: Touched) -> Result<Prepared> {
        let default = self.handle.scope(None)?;
        let scope = touched.scopes.take(default).or_else(|| touched.scopes.pop_first());
        let given = Remember {
            id: request.id.clone(),
            text: Some("A proposed change".to_owned()),
            scope,
            supported_by: request.supported_by.clone(),
            ..Remember::default()
        };
        let scopes = Some(Vec::from_iter(touched.scopes)).filter(|scopes| !scopes.is_empty());
        let details = Details { calls: Some(request.calls.clone()), scopes, ..Details::default() };
        let mut new = Prepared::new(&self.lens(), &self.handle.actor, &given, Links::default(), details)?;
        new.body.kind = Kind::Draft;
        new.body.text = request.reason.as_deref().filter(|reason| !reason.trim().is_empty()).map(Into::into);
        new.sensitive = touched.sensitive
            || touched.records.iter().filter_map(|&at| self.space.record(at)).any(|named| named.is_sensitive());
        new.links.based_on = touched.records.into_iter().collect();
        Ok(new)
    }

    fn drafted(&mut self, at: Ref, seen: Option<Position>) -> Result<Drafted> {
        let is_open = self.lens().acceptance(self.record(at)?).is_open();
        let (diff, version) = self.rehearse_approval(at).unwrap_or_else(|error| (impossible(&error), 0));
        if let Some(seen) = seen.filter(|_| is_open) {
            self.check_unchanged("if_position", seen, |_| version)?;
        }
        let draft = self.record(at)?;
        let policy = PolicyInForce::now(self.space, draft.scope());
        let message = match is_open {
            true => format!(
                "Drafted. Nothing changes until {} approves it from the inbox.",
                any_of(&policy.owners, "a person")
            ),
            false => "Nothing was written: this draft has been ruled on already.".to_owned(),
        };
        Ok(Drafted {
            id: draft.id().to_owned(),
            diff,
            owners: policy.owner_names(),
            message,
            position: self.position(),
        })
    }

    /// Applies a draft, if its diff is still the one that the approver saw: that of the `version` that they name, or
    /// else the one that it had when it was written. Also returns the version of what that diff depends on.
    pub(super) fn approve_draft(&mut self, at: Ref, request: &Approve) -> Result<(Changed, Position)> {
        let limits = [
            ("changes", request.changes.is_some()),
            ("when", request.when.is_some()),
            ("expires_at", request.expires_at.is_some()),
        ];
        if let Some((field, _)) = limits.into_iter().find(|&(_, given)| given) {
            return Err(Error::invalid(field, "a draft is approved whole, or not at all")
                .help("reject it, and make the change that you want"));
        }
        let draft = self.record(at)?;
        if self.lens().acceptance(draft).grant.is_some() {
            return Ok((self.changed(Some(at), &[], "Nothing was written: this draft is applied already."), 0));
        }
        let (id, scope, time) = (draft.id().to_owned(), draft.scope().to_owned(), draft.recorded_at());
        let (calls, named) = (draft.details().calls.clone().unwrap_or_default(), draft.links().based_on.clone());
        let scopes = draft.details().scopes.iter().flatten().chain([&scope]).cloned().collect();
        let mut related = self.lens().ids(named);
        let proposer = draft.writer().to_owned();
        let entry = self.event(at, Event::Grant(Grant::default()));
        self.explain(entry, request.reason.as_deref())?;
        self.mode = Mode::Applying { proposer, scopes };
        let applied = self.each("calls", &calls, |writer, call| {
            let mut write = call.parse()?;
            pin(&mut write, &scope, Some(time).filter(|&time| time != writer.now), |id| {
                id.and_then(|id| writer.space.find(id)).is_none()
            });
            let (from, described) = (writer.space.position(), of_call(&writer.comparing(), &write, &call.args.0));
            writer.run(&write).map_err(|error| error.at("args"))?;
            Ok(Made { op: write.name(), from, to: writer.space.position(), described })
        });
        self.mode = Mode::Direct;
        let made = applied.map_err(|mut error| {
            error.message = format!("the draft can no longer be applied: {}", error.message);
            error
        })?;
        let judge = self.comparing();
        let version = version(&judge, &made, self.base);
        if let Some(seen) = request.version {
            self.check_unchanged("version", seen, |_| version)?;
        } else if request.dry_run != Some(true) && at < version && was_overtaken(&judge, &made, at.position()) {
            return Err(Error::new(Code::Outdated, "a rule that the draft changes has changed since it was drafted")
                .at("version")
                .help("read its new diff in the `inbox`, and pass that item's `version`"));
        }
        related.extend(self.lens().ids(Ref::between(entry.position(), self.space.position())));
        let diff = difference(&judge, &made);
        let changed = Changed {
            id: Some(id),
            related: latest(&related).to_vec(),
            message: format!("Approved and applied: {}", diff.sentence),
            diff: Some(diff),
            undo: self.undoing(entry),
            position: self.position(),
        };
        Ok((changed, version))
    }

    /// The calls that take back what was staged after an entry, if all of that was new records.
    fn undoing(&self, after: Ref) -> Option<Vec<WriteCall>> {
        let mut calls = Vec::new();
        for at in Ref::between(after.position(), self.space.position()) {
            match &self.space.entry(at)?.act {
                Act::Name | Act::Note { .. } => {}
                Act::Assert(head) if self.space.log.links(at).corrects.is_none() => {
                    let args = serde_json::json!({"id": head.id, "if_position": self.position()});
                    calls.push(WriteCall { op: "retract".to_owned(), args: Json(args) });
                }
                Act::Event { record, event } => match &**event {
                    _ if *record > after => {}
                    Event::Settle { .. } => {}
                    Event::Replace { others } if !others.is_empty() && others.iter().all(|&other| other > after) => {}
                    _ => return None,
                },
                _ => return None,
            }
        }
        Some(calls).filter(|calls| !calls.is_empty())
    }
}
