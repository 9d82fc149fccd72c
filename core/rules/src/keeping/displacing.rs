//! What an erasure leaves on the claims that the erased ones had displaced, so that none of them comes back.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use stillso_space::log::{Doubt, Event, Ref};
use stillso_space::space::{Key, StoredRecord};
use stillso_types::handle::Handle;
use stillso_types::time::NEVER;

use crate::claims::{Claim, ClaimSet, displaced};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::plain::doubts_from_changes;

/// What the survivors must remember of the records that go, once nothing else says it.
pub(super) fn doubts<'a>(
    lens: &Lens<'a>,
    gone: &[StoredRecord<'a>],
    positions: &FxHashSet<Ref>,
    is_sweep: bool,
) -> Vec<(Ref, Doubt)> {
    let host = Handle::default();
    let whole = Lens::new(lens.space, &host, lens.now).in_every_context().with_expired(true);
    let (judge, after) = (Judge::new(whole.clone()), whole.clone().after_erasing(positions));
    let mut found: BTreeMap<Ref, Vec<Doubt>> = BTreeMap::new();
    let mut note = |(at, doubt): (Ref, Doubt)| {
        let own = found.entry(at).or_default();
        own.extend((!own.contains(&doubt)).then_some(doubt));
    };
    for (scope, records) in claim_sets(&judge, gone) {
        if records.iter().all(|record| positions.contains(&record.at)) {
            continue;
        }
        // What has expired may have hidden a dispute that its survivors still have.
        let some_expired = records.iter().any(|record| record.is_expired(lens.now));
        for expired in [true, false].into_iter().filter(|&expired| expired || some_expired) {
            let [was, is] =
                [&whole, &after].map(|lens| ClaimSet::new(&lens.clone().with_expired(expired), &[scope], &records));
            let [was, is] =
                [&was, &is].map(|claim_set| claim_set.claims.iter().map(|claim| &**claim).collect::<Vec<&Claim>>());
            displaced(&whole, &was, &is, &|at| positions.contains(&at)).into_iter().for_each(&mut note);
        }
    }
    // A sweep leaves what rests on a record, so it must not hide that the record had been withdrawn or superseded.
    let plain = Judge::new(Lens::new(lens.space, &host, lens.now));
    for source in gone.iter().filter(|_| is_sweep) {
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
    doubts_from_changes(&plain, gone, positions).into_iter().for_each(&mut note);
    found.into_iter().flat_map(|(at, doubts)| doubts.into_iter().map(move |doubt| (at, doubt))).collect()
}

/// The records of each claim set in which those that go had a say, with the scope that it is read from.
fn claim_sets<'a>(judge: &Judge<'a>, gone: &[StoredRecord<'a>]) -> Vec<(&'a str, Vec<StoredRecord<'a>>)> {
    let (space, log) = (judge.lens.space, judge.lens.log());
    let replaced = gone.iter().flat_map(|record| {
        let rulings = record.events(log.len()).flat_map(|logged| match logged.event {
            Event::Replace { others } => others.as_slice(),
            Event::Grant(grant) => &grant.replaces,
            _ => &[],
        });
        record.links().replaces.iter().chain(rulings).filter_map(|&at| log.record(at))
    });
    let (mut keys, mut loose): (BTreeMap<&str, BTreeSet<Key>>, BTreeMap<Ref, StoredRecord>) = Default::default();
    for (record, is_gone) in gone.iter().map(|&record| (record, true)).chain(replaced.map(|record| (record, false))) {
        match Key::of(record) {
            Some(key) => _ = keys.entry(record.scope()).or_default().insert(key),
            None => loose.extend((!is_gone).then_some((record.at, record))),
        }
    }
    let mut places = BTreeSet::new();
    for (scope, keys) in keys {
        for below in space.scopes_within(Some(scope)) {
            let aliases = judge.aliases(&[below]);
            let mut add = |key: &Key, is_met: &dyn Fn(&Key) -> bool| {
                let spellings = aliases.spellings(key.clone());
                if spellings.iter().any(is_met) {
                    places.extend(spellings.into_iter().next().map(|key| (below, key)));
                }
            };
            if keys.len() <= space.keys_in(below).len() {
                keys.iter().for_each(|key| add(key, &|key| space.claims_on(below, key).is_some()));
            } else {
                space.keys_in(below).for_each(|(key, _)| add(key, &|key| keys.contains(key)));
            }
        }
    }
    let keyed = places.into_iter().map(|(scope, key)| (scope, judge.gather(&[scope], &key, None)));
    keyed.chain(loose.into_values().map(|record| (record.scope(), vec![record]))).collect()
}
