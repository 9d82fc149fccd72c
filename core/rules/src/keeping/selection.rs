//! What an erasure names: records, and swept records from which others may have been drawn.

use std::collections::BTreeSet;

use stillso_space::log::Ref;
use stillso_space::space::Lookup;
use stillso_types::api::Erase;
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::names::{self, check_name, fold, within};

use crate::judge::Judge;
use crate::lens::Lens;

/// The positions of the records that an erasure names, ascending: those that are stored, expired or not, and those
/// that a sweep has taken.
pub(crate) fn select(lens: &Lens, request: &Erase) -> Result<Vec<Ref>> {
    let (space, log) = (lens.space, lens.log());
    let scope_of = |at: Ref| log.header(at).and_then(|head| log.text(head.scope));
    let users =
        |name: &str| lens.space.find_name(name).into_iter().flat_map(|name| space.lookup(Lookup::Using(name))).copied();
    let Erase { ids, scope, subject, source, actor, .. } = request;
    let mut found = BTreeSet::new();
    match (ids, scope, subject, source, actor) {
        (Some(ids), None, None, None, None) => {
            at_most("ids", ids.len(), limits::BATCH_ITEMS, "ids")?;
            for (index, id) in ids.iter().enumerate() {
                found.insert(lens.locate(&format!("ids[{index}]"), id)?);
            }
        }
        (None, Some(scope), None, None, None) => {
            lens.handle.scope(Some(scope))?;
            let entries = space.names_within(scope).flat_map(|name| space.lookup(Lookup::Using(name))).copied();
            found.extend(entries.filter(|&at| scope_of(at).is_some_and(|own| within(own, scope))));
        }
        (None, None, Some(subject), None, None) => {
            check_name("subject", subject)?;
            let (judge, wanted) = (Judge::new(lens.clone()), fold(subject));
            for &entry in
                space.ever_joined(false, &wanted).into_iter().flat_map(|name| space.lookup(Lookup::Subject(name)))
            {
                let kept = log.record(entry).and_then(|record| Some((entry, fold(&record.key()?.subject))));
                let swept = log.swept_subject(entry).map(|(at, subject)| (at, subject.to_owned()));
                if let Some((at, own)) = kept.or(swept)
                    && judge.aliases(scope_of(at).as_slice()).names(false, &wanted).contains(own.as_str())
                {
                    found.insert(at);
                }
            }
        }
        (None, None, None, Some(source), None) => {
            check_name("source", source)?;
            let name = lens.space.find_name(source);
            found.extend(users(source).filter(|&at| log.header(at).map(|head| head.source) == name));
        }
        (None, None, None, None, Some(actor)) => {
            names::check_actor("actor", actor)?;
            found.extend(users(actor).filter(|&at| log.actor(at) == actor));
        }
        _ => {
            return Err(Error::invalid("", "give exactly one of `ids`, `scope`, `subject`, `source` and `actor`")
                .help("to see what would go, add `dry_run`"));
        }
    }
    let is_there = |at: Ref| log.record(at).is_some() || log.is_swept(at);
    let is_readable = |at: Ref| lens.id(at).is_some() && scope_of(at).is_none_or(|scope| lens.handle.covers(scope));
    Ok(found.into_iter().filter(|&at| is_there(at) && (ids.is_some() || is_readable(at))).collect())
}
