//! The reads of one key, one record or one scope. Each asks the judge, and only words what it hears.

mod broken_citations;
mod check;
mod clock;
mod history;
mod inspect;
mod list;
mod lookup;
mod narrowing;
mod paging;
mod report;
mod shared;
mod show;
mod unwritten;

use std::rc::Rc;

pub(crate) use check::check;
pub(crate) use history::{history, periods};
pub(crate) use inspect::inspect;
pub(crate) use list::list;
pub(crate) use paging::{cursor_parts, page_size, scopes_in};
pub(crate) use report::report;
pub(crate) use shared::{check_shared, history_shared, inspect_shared, list_shared, needs_shared, report_shared};
pub(crate) use show::{candidate, changes, exceptions, show};
use stillso_types::api::NamedValues;
use stillso_types::error::Result;
use stillso_types::limits::{self, at_most};
use stillso_types::names::check_name;
use stillso_types::time::{Duration, NEVER};
pub(crate) use unwritten::unwritten_work;

use crate::lens::Lens;

impl<'a> Lens<'a> {
    /// Applies a read's `context`, `session` and `max_age`.
    pub fn in_setting(
        self,
        context: Option<&NamedValues>,
        session: Option<&'a str>,
        max_age: Option<Duration>,
    ) -> Result<Self> {
        at_most("context", context.map_or(0, NamedValues::len), limits::SMALL_ITEMS, "names")?;
        session.iter().try_for_each(|session| check_name("session", session))?;
        Ok(Self {
            context: context.cloned().map(Rc::new),
            session,
            max_age: max_age.map_or(NEVER, |age| age.0),
            ..self
        })
    }
}
