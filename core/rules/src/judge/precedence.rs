//! Of the claims that cover one time, finds those that lose to another. They are not superseded: when the winner stops, or
//! in another context, they stand again.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use stillso_space::log::Ref;
use stillso_types::names::within;
use stillso_types::sorting::Sorting;
use stillso_types::time::Millis;

use crate::claims::{Claim, Phase, Rank};

/// Each claim that loses, with the claim that it loses to. `live` cover the time, and `lapsed` is the last that stopped.
pub(super) fn outranked(live: &[&Rc<Claim>], lapsed: Option<&Rc<Claim>>, time: Millis) -> FxHashMap<Ref, Ref> {
    let mut lost = FxHashMap::default();
    if live.len() + usize::from(lapsed.is_some()) < 2 {
        return lost;
    }
    let live: Vec<&Claim> = live.iter().map(|claim| claim.as_ref()).collect();
    let rivals = Rivals::new(&live, lapsed.map(Rc::as_ref), time);
    for claim in live {
        let winner = (rivals.in_higher_layer(claim))
            .or_else(|| rivals.temporary_above(claim))
            .or_else(|| rivals.ended_in_nearer_scope(claim))
            .or_else(|| rivals.not_in_doubt(claim));
        if let Some(winner) = winner {
            lost.insert(claim.at(), winner.at());
        }
    }
    lost
}

/// The claims that could win, sorted once so that each claim need not be tried against all the others.
struct Rivals<'c, 'a> {
    time: Millis,
    /// The strongest claim of each layer: one without `many` if there is one, then one in no doubt, then the latest.
    best_of_each_layer: Vec<&'c Claim<'a>>,
    temporary: Vec<&'c Claim<'a>>,
    /// Those that give way to nothing, the ones without `many` first.
    undoubted: Vec<&'c Claim<'a>>,
    ended_fact: Option<&'c Claim<'a>>,
}

impl<'c, 'a> Rivals<'c, 'a> {
    fn new(live: &[&'c Claim<'a>], lapsed: Option<&'c Claim<'a>>, time: Millis) -> Self {
        let is_firm = |claim: &Claim| claim.phase(time) == Phase::Firm;
        let temporary: Vec<_> = live.iter().copied().filter(|claim| claim.is_temporary() && is_firm(claim)).collect();

        // A paused claim outranks nothing, not even a pause from a lower layer.
        let is_paused = |claim: &Claim| {
            !claim.paused_by.is_empty()
                && live.iter().any(|pause| is_firm(pause) && claim.paused_by.contains(&pause.at()))
        };
        let mut best_of_each_layer: Vec<_> = live.iter().copied().filter(|claim| !is_paused(claim)).collect();
        best_of_each_layer
            .order_by_key(|claim| (claim.layer.number, claim.is_many(), claim.yields(time), Reverse(claim.at())));
        best_of_each_layer.dedup_by_key(|claim| claim.layer.number);

        let mut undoubted: Vec<_> = live.iter().copied().filter(|claim| !claim.yields(time)).collect();
        undoubted.order_by_key(|claim| claim.is_many());
        let ended_fact =
            lapsed.filter(|last| last.layer.rank == Rank::Evidence && last.is_vouched() && !last.is_temporary());
        Self { time, best_of_each_layer, temporary, undoubted, ended_fact }
    }

    /// "Path B in staging" wins over "path A" there. Values that both say `many` stand side by side, unless a scope has
    /// its own list in place of one that is shared from above.
    fn in_higher_layer(&self, claim: &Claim) -> Option<&'c Claim<'a>> {
        self.best_of_each_layer.iter().copied().find(|other| {
            let stands_beside = other.is_many() && claim.is_many() && !is_fact_of_nearer_scope(other, claim);
            other.layer.outranks(&claim.layer) && !stands_beside
        })
    }

    /// A limit of 7 for the first week of March wins over the usual 5 during that week.
    fn temporary_above(&self, claim: &Claim) -> Option<&'c Claim<'a>> {
        self.temporary.iter().copied().find(|temporary| temporary.stands_above(claim))
    }

    /// `acme` shares "office: Ghent", and `acme/north` had "office: Leeds" until June. In July the office of `acme/north`
    /// has ended. It has not become Ghent.
    fn ended_in_nearer_scope(&self, claim: &Claim) -> Option<&'c Claim<'a>> {
        self.ended_fact.filter(|ended| claim.layer.session.is_none() && is_fact_of_nearer_scope(ended, claim))
    }

    /// An import with no date, or a claim whose successor was erased, gives way to any other value in place of
    /// conflicting with it.
    fn not_in_doubt(&self, claim: &Claim) -> Option<&'c Claim<'a>> {
        if !claim.yields(self.time) {
            return None;
        }
        self.undoubted.iter().copied().find(|other| other.disagrees(claim) && !claim.layer.outranks(&other.layer))
    }
}

fn is_fact_of_nearer_scope(near: &Claim, far: &Claim) -> bool {
    near.layer.rank == Rank::Evidence
        && near.layer.scope != far.layer.scope
        && within(near.layer.scope, far.layer.scope)
}
