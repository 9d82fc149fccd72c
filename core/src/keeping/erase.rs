//! `erase` and `sweep`: content leaves storage, and nothing that it had displaced comes back.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::reach::{Reach, select};
use super::traces::traces;
use crate::api::{Erase, Erasure, Kind, Permit, Sweep};
use crate::authority::{InForce, allows, refusal};
use crate::claims::{Claim, Family, displaced};
use crate::error::Result;
use crate::handle::Handle;
use crate::judge::Judge;
use crate::lens::Lens;
use crate::log::{Act, Deletion, Doubt, Event, Ref};
use crate::names::{Role, within};
use crate::space::{Key, Stored, markers_of};
use crate::time::NEVER;
use crate::wording::count;
use crate::writing::{Mode, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// The records had expired.
    Sweep,
    Named {
        marker: bool,
        by_id: bool,
    },
}

impl Writer<'_> {
    pub fn erase(&mut self, request: &Erase) -> Result<Erasure> {
        let mut records = select(&self.lens(), request)?;
        if let Mode::Applying { scopes, .. } = &self.mode {
            records.retain(|record| scopes.iter().any(|scope| within(record.scope(), scope)));
        }
        let named =
            records.iter().map(|record| (record.at, record.scope().to_owned(), record.writer() == self.handle.actor));
        let named: Vec<_> = named.collect();
        self.refuse_agents(
            "erase",
            named.first().map(|(_, scope, _)| scope).or(request.scope.as_ref()).map(String::as_str),
        )?;
        // One record speaks for all of its scope that the actor wrote, and one for all the rest.
        let mut checked = BTreeSet::new();
        for (at, scope, own) in &named {
            if request.ids.is_some() || checked.insert((scope, own)) {
                self.permit(Permit::Eraser, "erase this record", scope, Some(*at))?;
            }
        }
        let selected: Vec<Ref> = named.iter().map(|&(at, ..)| at).collect();
        let reach = Reach::of(&self.lens(), &selected, request.subject.as_deref().or(request.source.as_deref()));
        let manner = Manner::Named { marker: request.marker != Some(false), by_id: request.ids.is_some() };
        Ok(self.delete(&reach, manner, request.dry_run == Some(true)))
    }

    pub fn sweep(&mut self, request: &Sweep) -> Result<Erasure> {
        self.refuse_agents("sweep", None)?;
        let lens = self.lens();
        let due =
            self.space.catalog.expiries.range(..=(self.now, Ref::MAX)).filter_map(|&(_, at)| self.space.record(at));
        let (allowed, denied): (Vec<Stored>, Vec<Stored>) =
            due.filter(|&record| self.handle.covers(record.scope()) && lens.reads(record)).partition(|&record| {
                allows(&lens, Permit::Eraser, &InForce::now(self.space, record.scope()), Some(record))
            });
        let reach = Reach { gone: allowed.iter().map(|record| record.at).collect(), ..Reach::default() };
        if let Some(scope) = denied.first().filter(|_| allowed.is_empty()).map(|record| record.scope().to_owned()) {
            self.permit(Permit::Eraser, "sweep", &scope, None)?;
        }
        Ok(self.delete(&reach, Manner::Sweep, request.dry_run == Some(true)))
    }

    /// An agent is refused before anything is counted, so that it learns nothing from the attempt.
    fn refuse_agents(&self, action: &str, scope: Option<&str>) -> Result<()> {
        if self.handle.role() != Role::Agent || matches!(self.mode, Mode::Rehearsal(_)) {
            return Ok(());
        }
        let policy = InForce::now(self.space, scope.map_or_else(|| self.handle.scope(None), Ok)?);
        Err(refusal(&self.handle.actor, action, Permit::Eraser, &policy))
    }

    fn delete(&mut self, reach: &Reach, manner: Manner, dry_run: bool) -> Erasure {
        let (lens, log) = (self.lens(), &self.space.log);
        let mut gone: Vec<Stored> = reach.gone.iter().filter_map(|&at| log.record(at)).collect();
        gone.sort_by_key(|record| record.at);
        let listed = gone.iter().filter(|record| !record.is_past_state(lens.known));
        let erased = lens.ids(listed.map(|record| record.at));
        let near = gone
            .iter()
            .filter(|record| manner != Manner::Sweep && record.kind() != Kind::Draft)
            .flat_map(|record| record.sources().chain(record.dependents().map(|other| other.at)));
        let near: BTreeSet<Ref> = near.chain(reach.twins.iter().copied()).collect();
        let review = lens.ids(near.into_iter().filter(|at| !reach.gone.contains(at) && lens.shown(*at).is_some()));
        if !dry_run && !gone.is_empty() {
            let salt = self.space.catalog.markers.salt().map_or_else(|| hex::encode(self.seed), str::to_owned);
            let marked = gone
                .iter()
                .filter(|record| matches!(manner, Manner::Named { marker: true, .. }) && record.kind() != Kind::Draft);
            let markers: BTreeSet<String> =
                marked.flat_map(|record| markers_of(&salt, record.scope(), record.body)).collect();
            let mut entries: Vec<Ref> = gone.iter().map(|record| record.at).collect();
            for (survivor, doubt) in doubts(&lens, &gone, &reach.gone, manner) {
                self.event(survivor, Event::Doubt(doubt));
            }
            let eraser = self.name(&self.handle.actor.clone());
            entries.extend(traces(
                &self.space.log,
                reach,
                eraser,
                matches!(manner, Manner::Named { by_id: false, .. }),
            ));
            entries.sort_unstable();
            let salt = if markers.is_empty() { String::new() } else { salt };
            let deletion =
                Deletion { entries, expired: manner == Manner::Sweep, salt, markers: markers.into_iter().collect() };
            self.push(Act::Erase(Box::new(deletion)), None);
        }
        let verb = if dry_run { "Nothing was written: this was a dry run. It would erase" } else { "Erased" };
        let advice = if review.is_empty() {
            String::new()
        } else {
            format!(" Look at the {} in `review`, which may hold the same content.", count(review.len(), "record"))
        };
        let message = format!("{verb} {}.{advice}", count(erased.len(), "record"));
        Erasure { erased, review, dry_run, complete: true, message, position: self.position() }
    }
}

/// What the survivors must remember of the records that go, once nothing else says it.
fn doubts<'a>(lens: &Lens<'a>, gone: &[Stored<'a>], positions: &FxHashSet<Ref>, manner: Manner) -> Vec<(Ref, Doubt)> {
    let host = Handle::default();
    let whole = Lens { everywhere: true, revive: true, ..Lens::new(lens.space, &host, lens.now) };
    let (judge, after) = (Judge::new(whole.clone()), Lens { gone: Some(positions), ..whole.clone() });
    let mut found: BTreeMap<Ref, Vec<Doubt>> = BTreeMap::new();
    let mut note = |(at, doubt): (Ref, Doubt)| {
        let own = found.entry(at).or_default();
        own.extend((!own.contains(&doubt)).then_some(doubt));
    };
    for (scope, records) in families(&judge, gone) {
        if records.iter().all(|record| positions.contains(&record.at)) {
            continue;
        }
        // What has expired may have hidden a dispute that its survivors still have.
        let some_expired = records.iter().any(|record| record.is_expired(lens.now));
        for revive in [true, false].into_iter().filter(|&revive| revive || some_expired) {
            let [was, is] =
                [&whole, &after].map(|lens| Family::new(&Lens { revive, ..lens.clone() }, &[scope], &records));
            let [was, is] =
                [&was, &is].map(|family| family.claims.iter().map(|claim| &**claim).collect::<Vec<&Claim>>());
            displaced(&whole, &was, &is, &|at| positions.contains(&at)).into_iter().for_each(&mut note);
        }
    }
    // A sweep leaves what rests on a record, so it must not hide that the record had been withdrawn or superseded.
    let plain = Judge::new(Lens::new(lens.space, &host, lens.now));
    for source in gone.iter().filter(|_| manner == Manner::Sweep) {
        for dependent in source.dependents().filter(|other| !positions.contains(&other.at)) {
            let blames = |support: &std::rc::Rc<crate::judge::Support>| {
                support.out_from < NEVER
                    && [&support.withdrawn, &support.outdated].iter().any(|list| list.contains(&source.at))
            };
            if let Some(support) = plain.support(dependent).filter(blames) {
                note((
                    dependent.at,
                    Doubt { cause: source.at, from: support.out_from, until: NEVER, yields: false, scope: None },
                ));
            }
        }
    }
    found.into_iter().flat_map(|(at, doubts)| doubts.into_iter().map(move |doubt| (at, doubt))).collect()
}

/// The records of each family in which those that go had a say, with the scope that it is read from.
fn families<'a>(judge: &Judge<'a>, gone: &[Stored<'a>]) -> Vec<(&'a str, Vec<Stored<'a>>)> {
    let (space, log) = (judge.lens.space, judge.lens.log());
    let replaced = gone.iter().flat_map(|record| {
        let rulings = record.events(log.len()).flat_map(|happening| match happening.event {
            Event::Replace { others } => others.as_slice(),
            Event::Grant(grant) => &grant.replaces,
            _ => &[],
        });
        record.links().replaces.iter().chain(rulings).filter_map(|&at| log.record(at))
    });
    let (mut keys, mut loose): (BTreeMap<&str, BTreeSet<Key>>, BTreeMap<Ref, Stored>) = Default::default();
    for (record, is_gone) in gone.iter().map(|&record| (record, true)).chain(replaced.map(|record| (record, false))) {
        match Key::of(record) {
            Some(key) => _ = keys.entry(record.scope()).or_default().insert(key),
            None => loose.extend((!is_gone).then_some((record.at, record))),
        }
    }
    let mut places = BTreeSet::new();
    for (scope, keys) in keys {
        for (below, shelf) in space.catalog.shelves(Some(scope)) {
            let spellings = keys.iter().map(|key| judge.aliases(&[below]).spellings(key.clone()));
            let held = spellings.filter(|spellings| spellings.iter().any(|key| shelf.keys.contains_key(key)));
            places.extend(held.filter_map(|spellings| Some((below, spellings.into_iter().next()?))));
        }
    }
    let keyed = places.into_iter().map(|(scope, key)| (scope, judge.gather(&[scope], &key, None)));
    keyed.chain(loose.into_values().map(|record| (record.scope(), vec![record]))).collect()
}
