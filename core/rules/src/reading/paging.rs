//! What the reads that come in pages share: their size, their cursor and their scopes.

use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::Sorting;

use crate::lens::Lens;

pub(crate) fn page_size(limit: Option<u32>, default: usize) -> Result<usize> {
    match limit.map_or(default, |limit| limit as usize) {
        0 => Err(Error::invalid("limit", "a page holds at least one item")),
        size => at_most("limit", size, limits::PAGE_ITEMS, "items")
            .map(|()| size)
            .map_err(|error| error.help("ask for fewer, and pass `next` as `cursor`")),
    }
}

/// A cursor is the place of the last item in its read's order, so it outlasts changes between pages.
pub(crate) fn cursor_parts<const N: usize>(cursor: Option<&str>) -> Result<Option<[i64; N]>> {
    let parts = |cursor: &str| {
        cursor.split('.').take(N + 1).map(|part| part.parse().ok()).collect::<Option<Vec<i64>>>()?.try_into().ok()
    };
    let refusal =
        || Error::invalid("cursor", "that is not a cursor of this read").help("pass the `next` of the page before");
    cursor.map(|cursor| parts(cursor).ok_or_else(refusal)).transpose()
}

/// The scopes in and below these that have claims, tasks or proposals, each once. With none, all of them.
pub(crate) fn scopes_in<'a>(lens: &Lens<'a>, scopes: Option<&[String]>) -> Vec<&'a str> {
    let Some(scopes) = scopes else { return lens.space.scopes_within(None) };
    let mut found: Vec<_> = scopes.iter().flat_map(|scope| lens.space.scopes_within(Some(scope))).collect();
    found.order();
    found.dedup();
    found
}
