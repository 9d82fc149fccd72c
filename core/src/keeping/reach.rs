//! How far an erasure reaches: the records that it names, and every other record that holds their content.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::api::{Erase, Kind, Standing};
use crate::error::{Error, Result};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::limits::{self, at_most};
use crate::log::Ref;
use crate::names::{self, check_name, fold, within};
use crate::space::{Key, Stored};

/// The records that an erasure names, expired ones too. An id that is erased already names none.
pub(crate) fn select<'a>(lens: &Lens<'a>, request: &Erase) -> Result<Vec<Stored<'a>>> {
    let Erase { ids, scope, subject, source, actor, .. } = request;
    let those = |test: &dyn Fn(Stored<'a>) -> bool| {
        lens.log()
            .records()
            .filter(|&record| test(record) && lens.handle.covers(record.scope()) && lens.reads(record))
            .collect()
    };
    match (ids, scope, subject, source, actor) {
        (Some(ids), None, None, None, None) => {
            at_most("ids", ids.len(), limits::BATCH_ITEMS, "ids")?;
            let found = ids.iter().enumerate().map(|(index, id)| lens.locate(&format!("ids[{index}]"), id));
            Ok(found.collect::<Result<BTreeSet<Ref>>>()?.into_iter().filter_map(|at| lens.log().record(at)).collect())
        }
        (None, Some(scope), None, None, None) => {
            lens.handle.scope(Some(scope)).map(|_| those(&|record| within(record.scope(), scope)))
        }
        (None, None, Some(subject), None, None) => {
            let (judge, folded) = (Judge::new(lens.clone()), fold(subject));
            let is_about = |record: Stored<'a>| {
                record.key().is_some_and(|key| {
                    judge.aliases(&[record.scope()]).names(false, &folded).contains(fold(&key.subject).as_str())
                })
            };
            check_name("subject", subject).map(|()| those(&is_about))
        }
        (None, None, None, Some(source), None) => {
            check_name("source", source).map(|()| those(&|record| record.source() == Some(source)))
        }
        (None, None, None, None, Some(actor)) => {
            names::check_actor("actor", actor).map(|()| those(&|record| record.writer() == actor))
        }
        _ => Err(Error::invalid("", "give exactly one of `ids`, `scope`, `subject`, `source` and `actor`")
            .help("to see what would go, add `dry_run`")),
    }
}

/// What the erased records said, in the form in which a copy is recognised.
#[derive(Default)]
pub(super) struct Said {
    pub texts: FxHashSet<(Ref, String)>,
    pub values: FxHashSet<(Ref, Key, String)>,
    pub scopes: FxHashSet<Ref>,
}

impl Said {
    fn add(&mut self, record: Stored) {
        self.scopes.insert(record.head.scope);
        self.texts.extend(text_of(record));
        self.values.extend(value_of(record));
    }

    fn is_repeated_by(&self, record: Stored) -> bool {
        self.scopes.contains(&record.head.scope)
            && (value_of(record).is_some_and(|value| self.values.contains(&value))
                || text_of(record).is_some_and(|text| self.texts.contains(&text)))
    }

    /// Whether a draft's calls or reason give an erased text, or an erased value with its subject.
    fn is_held_by(&self, draft: Stored, named: Option<&str>) -> bool {
        let mut words: FxHashSet<String> = draft.body.text.as_deref().map(fold).into_iter().collect();
        let mut open: Vec<&Value> = draft.details().calls.iter().flatten().map(|call| &call.args.0).collect();
        while let Some(value) = open.pop() {
            match value {
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values()),
                Value::String(text) => _ = words.insert(fold(text)),
                other => _ = words.insert(other.to_string()),
            }
        }
        let others = draft.details().scopes.iter().flatten();
        let touches =
            |scope: Ref| scope == draft.head.scope || others.clone().any(|other| other == draft.log.name(scope));
        let reason = draft.body.text.as_deref().map(fold).unwrap_or_default();
        named.is_some_and(|name| words.contains(&fold(name)))
            || self.texts.iter().any(|(scope, text)| (words.contains(text) || quotes(&reason, text)) && touches(*scope))
            || self
                .values
                .iter()
                .any(|(scope, key, value)| words.contains(value) && words.contains(&key.subject) && touches(*scope))
    }
}

/// Whether a folded text holds another as whole words.
pub(super) fn quotes(text: &str, part: &str) -> bool {
    let joins = |side: Option<char>| side.is_some_and(|letter| letter.is_ascii_alphanumeric());
    text.match_indices(part).any(|(from, _)| {
        let (before, after) = (text.get(..from).unwrap_or_default(), text.get(from + part.len()..).unwrap_or_default());
        !joins(before.chars().next_back()) && !joins(after.chars().next())
    })
}

fn text_of(record: Stored) -> Option<(Ref, String)> {
    Some((record.head.scope, fold(record.body.text.as_deref().filter(|_| record.kind() != Kind::Draft)?)))
}

fn value_of(record: Stored) -> Option<(Ref, Key, String)> {
    Some((record.head.scope, Key::of(record)?, fold(&record.key()?.value.to_string())))
}

/// All that goes, what it said, and the surviving records that say the same.
#[derive(Default)]
pub(super) struct Reach {
    pub gone: FxHashSet<Ref>,
    pub said: Said,
    pub twins: Vec<Ref>,
}

impl Reach {
    /// `named` is the subject or source that the erasure was asked for, which no draft may keep.
    pub fn of(lens: &Lens, selected: &[Ref], named: Option<&str>) -> Self {
        let (mut reach, mut open) = (Self::default(), selected.to_vec());
        loop {
            reach.follow(lens, open);
            let (mut copies, mut twins) = (Vec::new(), Vec::new());
            for record in lens.log().records().filter(|record| !reach.gone.contains(&record.at)) {
                if record.kind() == Kind::Draft {
                    copies.extend(
                        (lens.handle.covers(record.scope()) && reach.said.is_held_by(record, named))
                            .then_some(record.at),
                    );
                } else if reach.said.is_repeated_by(record) {
                    let footing = lens.best_footing(record);
                    let is_proposal = footing.standing == Standing::Proposed || record.links().repeats.is_some();
                    if is_proposal && !footing.is_vouched() { &mut copies } else { &mut twins }.push(record.at);
                }
            }
            if copies.is_empty() {
                return Self { twins, ..reach };
            }
            open = copies;
        }
    }

    /// Takes records with what they corrected, the corrections that still hold their content, and what is based on them.
    fn follow(&mut self, lens: &Lens, mut open: Vec<Ref>) {
        let log = lens.log();
        while let Some(at) = open.pop() {
            let Some(record) = log.record(at).filter(|_| self.gone.insert(at)) else { continue };
            self.said.add(record);
            open.extend(log.versions(at).skip(1).find(|&at| log.record(at).is_some()));
            open.extend(record.linked_from(|links| &links.based_on).map(|other| other.at));
            let keeps_content = |copy: &Stored| {
                let (text, value) =
                    (|record| text_of(record).map(|text| text.1), |record| value_of(record).map(|value| value.2));
                copy.kind() == Kind::Task
                    || (text(record).is_some() && text(record) == text(*copy))
                    || (value(record).is_some() && value(record) == value(*copy))
            };
            open.extend(
                log.correction(at, log.len())
                    .and_then(|copy| log.record(copy))
                    .filter(keeps_content)
                    .map(|copy| copy.at),
            );
        }
    }
}
