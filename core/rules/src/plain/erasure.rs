//! What an erasure leaves on the plain facts that the erased statements had clearly changed.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use stillso_space::log::{Doubt, Ref};
use stillso_space::space::{Lookup, StoredRecord};
use stillso_text::statements::CLEAR;
use stillso_types::api::Kind;
use stillso_types::sorting::Collecting;
use stillso_types::time::NEVER;

use super::comparer::said_at;
use super::speaker::is_statement;
use super::{Comparer, Relation};
use crate::judge::Judge;

/// So few facts are all looked at, however few statements go.
const FEW_FACTS: usize = 64;

/// Erasing "I moved to Berlin" must not make "I live in Paris" current again, so that fact keeps a doubt.
///
/// A keyed fact gets none, since `check` would see it. Nor does a fact that a sensitive record changed, unless it is
/// sensitive too: the doubt would show to those who could not read its cause.
pub(crate) fn doubts_from_changes<'a>(
    judge: &Judge<'a>,
    gone: &[StoredRecord<'a>],
    positions: &FxHashSet<Ref>,
) -> Vec<(Ref, Doubt)> {
    let statements: Vec<StoredRecord> =
        gone.iter().copied().filter(|&record| is_statement(record) && !record.kind().is_directive()).collect();
    let survives =
        |fact: StoredRecord| fact.kind() == Kind::Fact && fact.key().is_none() && !positions.contains(&fact.at);
    let mut doubts = Vec::new();
    for fact in candidates(judge, &statements, &survives).into_iter().filter_map(|at| judge.lens.log().record(at)) {
        let later = Comparer::new(&judge.beside(fact), None).later(fact);
        let changes = later.iter().filter(|other| other.relation == Relation::Clear).map(|other| other.record);
        let causes = changes.filter(|change| positions.contains(&change.at));
        let first =
            causes.filter(|cause| fact.is_sensitive() || !cause.is_sensitive()).min_by_key(|&cause| said_at(cause));
        if let Some(cause) = first {
            doubts.push((
                fact.at,
                Doubt { cause: cause.at, from: said_at(cause).0, until: NEVER, yields: false, scope: None },
            ));
        }
    }
    doubts
}

/// The surviving facts that these statements may have changed, found from whichever side has fewer records.
fn candidates<'a>(
    judge: &Judge<'a>,
    statements: &[StoredRecord<'a>],
    survives: &dyn Fn(StoredRecord) -> bool,
) -> BTreeSet<Ref> {
    let (space, latest) = (judge.lens.space, statements.iter().map(|&record| said_at(record)).max());
    let scopes: BTreeSet<&str> = statements.iter().map(|record| record.scope()).collect_set();
    let facts = scopes.into_iter().flat_map(|scope| space.lookup(Lookup::PlainFacts(scope)));
    let earlier =
        facts.filter_map(|&at| space.record(at)).filter(|&fact| survives(fact) && Some(said_at(fact)) < latest);
    let enough = statements.len().max(FEW_FACTS);
    let all: BTreeSet<Ref> = earlier.map(|fact| fact.at).take(enough + 1).collect_set();
    if all.len() <= enough {
        return all;
    }
    let near = statements.iter().flat_map(|&record| Comparer::new(&judge.beside(record), None).earlier(record));
    near.filter(|near| near.comparison.clear_odds >= CLEAR && survives(near.record))
        .map(|near| near.record.at)
        .collect()
}
