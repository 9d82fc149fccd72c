//! `set_task`: work state, where the last write wins.

use stillso_space::log::{Details, Links};
use stillso_types::api::{Changed, Kind, Remember, SetTask, TaskState};
use stillso_types::error::{Code, Error, Result};

use super::{Prepared, Writer, check_word, last_touch};

impl Writer<'_> {
    pub fn set_task(&mut self, request: &SetTask) -> Result<Changed> {
        request.id.iter().try_for_each(|id| check_word("id", id))?;
        let lens = self.lens();
        let stored = request.id.as_deref().and_then(|id| self.space.find(id));
        let old = stored.and_then(|at| lens.shown(at)).filter(|old| old.kind() == Kind::Task);
        if request.text.is_none() && old.is_none() {
            request.id.iter().try_for_each(|id| lens.find("id", id).map(drop))?;
            return Err(match stored {
                Some(_) => Error::new(Code::IdTaken, "that record is not a task").at("id"),
                None => Error::invalid("text", "a new task needs `text`"),
            });
        }
        if let Some((old, seen)) = old.zip(request.if_position) {
            self.check_unchanged("if_position", seen, |judge| last_touch(judge, old))?;
        }
        let was = old.map(|old| old.details().clone()).unwrap_or_default();
        let state = request
            .state
            .or(request.not_before.map(|_| TaskState::Deferred))
            .or(was.state)
            .unwrap_or(TaskState::Pending);
        if request.not_before.is_some() && state != TaskState::Deferred {
            return Err(Error::invalid("not_before", format!("a task that is {state} does not wait"))
                .help("set `state` to `deferred`"));
        }
        let not_before =
            request.not_before.map(|time| time.start).or(was.not_before).filter(|_| state == TaskState::Deferred);
        let given = Remember {
            id: request.id.clone(),
            kind: Some(Kind::Task),
            text: request.text.clone().or(old.map(|old| old.text().into_owned())),
            scope: request.scope.clone().or(old.map(|old| old.scope().to_owned())),
            source: old.and_then(|old| old.source()).map(Into::into),
            session: old.and_then(|old| old.session()).map(Into::into),
            sensitive: old.map(|old| old.is_sensitive()),
            metadata: was.metadata.clone(),
            protected: was.protected.clone(),
            keep_for: was.keep_for,
            ..Remember::default()
        };
        let links = Links { corrects: old.map(|old| old.at), ..old.map(|old| old.links().clone()).unwrap_or_default() };
        let new = Prepared::new(
            &lens,
            &self.handle.actor,
            &given,
            links,
            Details { state: Some(state), not_before, ..Details::default() },
        )?;
        let unchanged = match old {
            Some(old) => ((was.state, was.not_before) == (Some(state), not_before)
                && old.body.text == new.body.text
                && old.scope() == new.scope
                && lens.acceptance(old).excluded.is_none())
            .then_some(old.at),
            None => self.earlier_try(&new)?,
        };
        let at = unchanged.map_or_else(|| self.store(new, None), Ok)?;
        Ok(self.changed(Some(at), &[], format!("The task is {state}.")))
    }
}
