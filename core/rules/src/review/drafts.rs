//! Drafts: a change that anyone may propose, tried out at once and applied on approval.

use serde_json::Value;

use super::diff::of_calls;
use crate::api::{Approve, Changed, Drafted, Kind, Origin, Propose, Remember, Write, WriteCall};
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::limits::{self, at_most};
use crate::log::{Details, Event, Grant, Links, Ref};
use crate::policy::InForce;
use crate::secret;
use crate::space::Lookup;
use crate::time::{Millis, Time};
use crate::wording::any_of;
use crate::writing::{Mode, Prepared, Touched, Writer, check_phrase};

/// Fills in what the proposer left to its own scope and moment, which are not the approver's.
pub(super) fn pin(write: &mut Write, scope: &str, time: Millis, is_new: impl Fn(Option<&str>) -> bool) {
    let (place, then) =
        (|field: &mut Option<String>| _ = field.get_or_insert_with(|| scope.to_owned()), Time::exact(time));
    let record = |record: &mut Remember| {
        place(&mut record.scope);
        if record.origin != Some(Origin::Imported) {
            record.stated_at.get_or_insert(then);
        }
    };
    match write {
        Write::Remember(request) => record(request),
        Write::RememberMany(request) => request.records.iter_mut().for_each(record),
        Write::Confirm(request) => _ = request.at.get_or_insert(then),
        Write::End(request) => _ = request.at.get_or_insert(then),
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
        if request.calls.is_empty() {
            return Err(
                Error::invalid("calls", "there is nothing to propose").help("give each write as `op` and `args`")
            );
        }
        request.reason.iter().try_for_each(|reason| check_phrase("reason", reason))?;
        let stored = request.id.as_deref().and_then(|id| self.lens().shown(self.space.find(id)?));
        let same_calls = |draft: &crate::space::Stored| draft.details().calls.as_ref() == Some(&request.calls);
        if let Some(draft) = stored.filter(same_calls) {
            return self.drafted(draft.at);
        }
        let touched = self.rehearse(&request.calls)?;
        for (index, call) in request.calls.iter().enumerate() {
            check_stored(&call.args.0, limits::PHRASE_BYTES)
                .map_err(|error| error.at(&format!("calls[{index}].args")))?;
        }
        let new = self.prepare_draft(request, touched)?;
        self.earlier_try(&new)?;
        let (lens, alike) = (self.lens(), self.space.lookup(Lookup::Unvouched(&new.scope, None, &new.body)));
        let waiting = alike.iter().filter(|_| request.id.is_none()).filter_map(|&at| lens.shown(at));
        let waiting = waiting.filter(|draft| draft.scope() == new.scope);
        let equal = waiting.filter(same_calls).find(|&draft| lens.footing(draft).is_open()).map(|draft| draft.at);
        let at = equal.map_or_else(|| self.store(new, None), Ok)?;
        self.drafted(at)
    }

    /// Runs the calls as if they were approved, and takes them back.
    fn rehearse(&mut self, calls: &[WriteCall]) -> Result<Touched> {
        let (before, bulk) = (self.space.position(), std::mem::replace(&mut self.bulk, true));
        self.mode = Mode::Rehearsal(Touched::default());
        let tried = self.each("calls", calls, |writer, call| match call.parse()? {
            write @ (Write::Propose(_) | Write::Approve(_)) => {
                Err(Error::invalid("op", format!("`{}` cannot be drafted", write.name())))
            }
            write => writer.run(&write).map(drop).map_err(|error| error.at("args")),
        });
        self.space.truncate(before);
        self.bulk = bulk;
        let mut touched = match std::mem::replace(&mut self.mode, Mode::Direct) {
            Mode::Rehearsal(touched) => touched,
            _ => Touched::default(),
        };
        touched.records.retain(|&at| at <= before);
        tried.map(|_| touched)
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

    fn drafted(&self, at: Ref) -> Result<Drafted> {
        let draft = self.record(at)?;
        let policy = InForce::now(self.space, draft.scope());
        let message = match self.lens().footing(draft).is_open() {
            true => format!(
                "Drafted. Nothing changes until {} approves it from the inbox.",
                any_of(&policy.owners, "a person")
            ),
            false => "Nothing was written: this draft has been ruled on already.".to_owned(),
        };
        let diff = of_calls(&Judge::new(self.lens().readable_only()), draft);
        Ok(Drafted {
            id: draft.id().to_owned(),
            diff,
            owners: policy.owner_names(),
            message,
            position: self.position(),
        })
    }

    pub(super) fn approve_draft(&mut self, at: Ref, request: &Approve) -> Result<Changed> {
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
        if self.lens().footing(draft).grant.is_some() {
            return Ok(self.changed(Some(at), &[], "Nothing was written: this draft is applied already."));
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
            pin(&mut write, &scope, time, |id| id.and_then(|id| writer.space.find(id)).is_none());
            writer.run(&write).map(drop).map_err(|error| error.at("args"))
        });
        self.mode = Mode::Direct;
        applied.map_err(|error| Error {
            message: format!("the draft can no longer be applied: {}", error.message),
            ..error
        })?;
        related.extend(self.lens().ids(Ref::between(entry.position(), self.space.position())));
        let related = crate::wording::latest(&related).to_vec();
        Ok(Changed {
            id: Some(id),
            related,
            message: "Approved. The change is applied.".to_owned(),
            position: self.position(),
        })
    }
}
