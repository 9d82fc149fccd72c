//! How far an erasure reaches: the records that it names, and every other record and reason that holds their content.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use stillso_space::log::{Act, Ref};
use stillso_space::space::{Log, Lookup, StoredRecord};
use stillso_types::api::{Erase, Kind, Standing};
use stillso_types::names::{fold, within};

use super::said::{Said, Suspects, text_of, value_of};
use crate::lens::Lens;

/// All that goes, and the surviving records that say the same.
#[derive(Default)]
pub(super) struct Reach {
    pub gone: FxHashSet<Ref>,
    /// The records on the way whose content had gone before.
    pub passed: BTreeSet<Ref>,
    /// The reasons about surviving records that quote what goes.
    pub notes: BTreeSet<Ref>,
    pub twins: BTreeSet<Ref>,
}

/// The record that an entry writes, acts on, or gives a reason about.
pub(super) fn concerns(log: &Log, at: Ref) -> Option<Ref> {
    let subject = if let Act::Note { about } = log.entry(at)?.act { about } else { at };
    match log.entry(subject)?.act {
        Act::Assert(_) => Some(subject),
        Act::Event { record, .. } => Some(record),
        _ => None,
    }
}

impl Reach {
    pub fn of(lens: &Lens, selected: &[Ref], request: &Erase) -> Self {
        let (space, log) = (lens.space, lens.log());
        let (mut reach, mut said, mut suspects) = (Self::default(), Said::default(), Suspects::default());
        // No draft may keep the subject, the source or the scope that the erasure was asked for.
        let named = request.subject.as_deref().or(request.source.as_deref()).map(fold);
        if let Some(name) = &named {
            suspects.add(space.lookup(Lookup::Argument(name)));
        }
        let mut open = selected.to_vec();
        if let Some(scope) = &request.scope {
            let drafts = space.lookup(Lookup::OfKind(Kind::Draft)).iter().filter_map(|&at| log.record(at));
            let touches = |draft: &StoredRecord| draft.details().scopes.iter().flatten().any(|own| within(own, scope));
            open.extend(drafts.filter(touches).filter(|&draft| lens.reads(draft)).map(|draft| draft.at));
        }
        let mut reasons = BTreeSet::new();
        loop {
            for record in reach.follow(log, std::mem::take(&mut open)) {
                said.add(space, record, &mut suspects);
            }
            for at in std::mem::take(&mut suspects).entries.into_iter().filter(|at| !reach.gone.contains(at)) {
                let Some(record) = log.record(at) else {
                    reasons.insert(at);
                    continue;
                };
                if record.kind() == Kind::Draft {
                    if lens.handle.covers(record.scope()) && said.is_held_by(space, record, named.as_deref()) {
                        open.push(at);
                    }
                } else if said.is_repeated_by(record) {
                    let acceptance = lens.best_acceptance(record);
                    if !acceptance.is_vouched()
                        && (acceptance.standing == Standing::Proposed || record.links().repeats.is_some())
                    {
                        open.push(at);
                    } else {
                        reach.twins.insert(at);
                    }
                }
            }
            if open.is_empty() {
                break;
            }
        }
        reasons.retain(|&at| {
            let about = concerns(log, at).and_then(|record| log.record(record));
            log.text(at).zip(about).is_some_and(|(reason, about)| said.is_quoted_by(reason, about))
        });
        Self { notes: reasons, ..reach }
    }

    /// Takes records with what they corrected, the corrections that still hold their content, and what is based on them,
    /// even by way of a record that was swept. Returns those that are new.
    fn follow<'a>(&mut self, log: &'a Log, mut open: Vec<Ref>) -> Vec<StoredRecord<'a>> {
        let mut taken = Vec::new();
        while let Some(at) = open.pop() {
            let record = log.record(at);
            let is_new = if record.is_some() { self.gone.insert(at) } else { self.passed.insert(at) };
            if !is_new {
                continue;
            }
            open.extend(log.links(at).corrects);
            open.extend(log.based_on(at));
            let Some(record) = record else { continue };
            let is_same = |own: Option<String>, other| own.is_some() && own == other;
            if let Some(copy) = log.correction(at, log.len()).and_then(|copy| log.record(copy))
                && (copy.kind() == Kind::Task
                    || is_same(text_of(record), text_of(copy))
                    || is_same(value_of(record), value_of(copy)))
            {
                open.push(copy.at);
            }
            taken.push(record);
        }
        taken
    }
}
