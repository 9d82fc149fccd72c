//! The entries beside the records that an erasure takes: reasons, conditions, aliases and names.

use rustc_hash::FxHashSet;

use super::reach::{Reach, quotes};
use crate::log::{Act, Content, Event, Ref};
use crate::names::fold;
use crate::space::{Key, Log};

/// The record that an entry writes, acts on, or gives a reason about.
fn concerns(log: &Log, at: Ref) -> Option<Ref> {
    match &log.entry(at)?.act {
        Act::Assert(_) => Some(at),
        Act::Event { record, .. } => Some(*record),
        Act::Note { about } => concerns(log, *about),
        _ => None,
    }
}

/// Every other entry whose content goes with these records.
///
/// `eraser` stays named. With `scopes`, the name of a scope that is left empty goes too.
pub(super) fn traces(log: &Log, reach: &Reach, eraser: Ref, scopes: bool) -> Vec<Ref> {
    let is_gone = |record: Ref| reach.gone.contains(&record) || log.record(record).is_none();
    let subjects: FxHashSet<&str> = reach.said.values.iter().map(|(_, key, _)| key.subject.as_str()).collect();
    let (mut found, mut needed, mut freed) = (Vec::new(), FxHashSet::from_iter([eraser]), FxHashSet::default());
    let (mut aliases, mut versions) = (Vec::new(), Vec::new());
    for (at, entry) in (1..).zip(log.entries()) {
        let (has_content, record) = (log.content(at).is_some(), concerns(log, at));
        let goes = record.is_some_and(|record| {
            is_gone(record) || (matches!(entry.act, Act::Note { .. }) && repeats(log, reach, at, record))
        });
        let names = if goes { &mut freed } else { &mut needed };
        match &entry.act {
            Act::Assert(head) => {
                names.extend([entry.actor, head.source].into_iter().chain((scopes || !goes).then_some(head.scope)))
            }
            Act::Event { event, .. } => {
                names.extend([entry.actor].into_iter().chain(if let Event::Doubt(doubt) = &**event {
                    doubt.scope
                } else {
                    None
                }))
            }
            Act::Policy(change) => names.extend(
                [&change.owners, &change.trusted]
                    .into_iter()
                    .flatten()
                    .flatten()
                    .chain(&change.scope)
                    .chain([&entry.actor]),
            ),
            Act::Note { .. } | Act::Erase(_) => _ = names.insert(entry.actor),
            Act::Alias { scope, .. } if has_content => aliases.push((at, [*scope, entry.actor])),
            Act::Version { source, .. } if has_content => versions.push((at, *source)),
            _ => {}
        }
        found.extend((goes && has_content && record != Some(at)).then_some(at));
    }
    let survivors = log.records().filter(|record| !aliases.is_empty() && !reach.gone.contains(&record.at));
    let in_use: FxHashSet<String> = survivors.filter_map(|record| Some(fold(&record.key()?.subject))).collect();
    for (at, names) in aliases {
        let Some(Content::Alias(joined)) = log.content(at) else { continue };
        let unused = !joined.attribute && joined.names.iter().all(|name| !in_use.contains(name));
        match unused && joined.names.iter().any(|name| subjects.contains(name.as_str())) {
            true => found.push(at),
            false => needed.extend(names),
        }
    }
    let is_freed = |name: &Ref| freed.contains(name) && !needed.contains(name) && log.text(*name).is_some();
    found.extend(versions.iter().filter(|(_, source)| is_freed(source)).map(|&(at, _)| at));
    found.extend(freed.iter().copied().filter(is_freed));
    found
}

/// Whether a reason about a surviving record quotes an erased text of its scope, or an erased value of its key.
fn repeats(log: &Log, reach: &Reach, note: Ref, about: Ref) -> bool {
    let (Some(reason), Some(record)) = (log.text(note), log.record(about)) else { return false };
    if !reach.said.scopes.contains(&record.head.scope) {
        return false;
    }
    let (reason, own) = (fold(reason), Key::of(record));
    let texts = reach.said.texts.iter().filter(|(scope, _)| *scope == record.head.scope).map(|(_, text)| text);
    let values = reach.said.values.iter().filter(|(scope, key, _)| {
        *scope == record.head.scope && (Some(key) == own.as_ref() || quotes(&reason, &key.subject))
    });
    texts.chain(values.map(|(.., value)| value)).any(|words| quotes(&reason, words))
}
