//! The reversible steps: `set_availability` and `add_exception`.

use stillso_space::log::Event;
use stillso_types::api::{AddException, Availability, Changed, Kind, SetAvailability};
use stillso_types::error::{Code, Error, Result};

use crate::writing::{Mode, Writer};

impl Writer<'_> {
    pub fn set_availability(&mut self, request: &SetAvailability) -> Result<Changed> {
        let at = self.target(SetAvailability::PERMIT, "change the availability of", &request.id)?;
        // Every version of a record shares one state, so the permit is needed for the one that stands.
        let log = &self.space.log;
        let latest = log.record(log.latest_version(at, log.len())).map(|latest| (latest.at, latest.scope().to_owned()));
        if let Some((latest, scope)) = latest.filter(|&(latest, _)| latest != at) {
            self.permit(SetAvailability::PERMIT, "change the availability of this record", &scope, Some(latest))?;
        }
        let (record, log) = (self.record(at)?, &self.space.log);
        if request.state == Availability::Archived && log.correction(at, log.len()).is_some() {
            let message = "Nothing was written: it was corrected, so it is out of use already. Its correction stays.";
            return Ok(self.changed(Some(at), &[], message));
        }
        let last = self.lens().last_availability_change(record);
        let was = last.map(|(_, state)| state).unwrap_or_default();
        if was == request.state {
            return Ok(self.changed(Some(at), &[], format!("Nothing was written: it is {was} already.")));
        }
        let setter = last.map(|(entry, _)| log.actor(entry));
        if was != Availability::Available && setter != Some(&self.handle.actor) && !self.is_authority(record.scope()) {
            return Err(Error::new(Code::Forbidden, format!("an authority has {was} this record"))
                .help("draft the change with `propose`"));
        }
        let entry = self.event(at, Event::Availability(request.state));
        self.explain(entry, request.reason.as_deref())?;
        let message = match request.state {
            Availability::Available => "It is available again.",
            Availability::Archived => "Archived. Only a recall with `include_history` admits it.",
            Availability::Suppressed => "Suppressed. No recall admits it; `check`, `inspect` and `list` still show it.",
        };
        Ok(self.changed(Some(at), &[], message))
    }

    pub fn add_exception(&mut self, request: &AddException) -> Result<Changed> {
        let at = self.target(AddException::PERMIT, "add an exception to", &request.id)?;
        self.require_kept(at)?;
        let (record, exception) = (self.record(at)?, self.lens().find("exception", &request.exception)?);
        if exception.at == at || [record, exception].iter().any(|one| one.kind() == Kind::Draft) {
            return Err(Error::invalid("exception", "an exception is another record, and neither is a draft"));
        }
        let mut noted = record.events(self.space.position()).map(|logged| logged.event);
        let is_new = !noted.any(|event| *event == Event::Exception(exception.at))
            && !record.links().exceptions.contains(&exception.at);
        let exception = exception.at;
        drop(noted);
        if let Mode::Rehearsal(touched) = &mut self.mode {
            touched.records.insert(exception);
        }
        if !is_new {
            return Ok(self.changed(Some(at), &[exception], "Nothing was written: that exception is noted already."));
        }
        self.event(at, Event::Exception(exception));
        Ok(self.changed(
            Some(at),
            &[exception],
            "Noted. The record is up for review; approving it again accepts the exception.",
        ))
    }
}
