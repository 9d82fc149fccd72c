//! An older statement does not travel alone: what was said later on its matter comes too, and comes first.

use rustc_hash::FxHashMap;
use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, Reason, WarningCode};
use stillso_types::sorting::Sorting;

use super::fitting::Bounds;
use super::{Item, Selection};
use crate::judge::Assessment;
use crate::plain::{Comparer, Related, Relation};
use crate::quoting::{name, quote};
use crate::warnings::{quoted_from, safe_id, warning};
use crate::wording::excerpt;

/// A statement brings this many later ones, and its line points to as many.
const BROUGHT: usize = 2;
/// Once a bundle has this many items, a match is so weak that it brings only what probably changes it.
const BEST_ITEMS: usize = 5;
/// A line of changes is followed this far.
const STEPS: usize = 8;
/// This many of a bundle's directives are compared with later facts and turns.
const DIRECTIVES_WATCHED: usize = 16;

impl<'a> Selection<'a> {
    /// Admits the statements that must come before this one. False if there was no room for the foremost.
    pub(super) fn admit_what_goes_first(&mut self, found: &Assessment<'a>, score: f32, bounds: Bounds) -> bool {
        if self.free_places(bounds) == 0 || !self.reader.has_query() {
            return true;
        }
        let least = if self.evidence.len() < BEST_ITEMS { Relation::Likely } else { Relation::Probable };
        let mut first: Vec<Assessment> = self.later_statements(found.record, least).take(BROUGHT).collect();
        let disputed = self.reader.comparer.disputed_by(found.record).into_iter();
        let mut disputed = disputed.filter(|earlier| earlier.relation >= Relation::Likely);
        first.extend(disputed.find_map(|earlier| self.reader.usable(earlier.record.at)));

        for (place, other) in first.into_iter().enumerate() {
            // Only the foremost may take the record's own place.
            let bounds = Bounds { items: bounds.items - usize::from(place > 0), is_last_round: true, ..bounds };
            for step in self.line_of_changes(other).iter().rev() {
                if !self.admit_once(step, score, bounds) && place == 0 {
                    return false;
                }
            }
        }
        true
    }

    /// A statement that could not change this one goes after it.
    pub(super) fn admit_dispute(&mut self, found: &Assessment<'a>, score: f32, bounds: Bounds) {
        let later = self.reader.comparer.later(found.record);
        let mut disputes = later.iter().filter(|other| other.is_dispute && other.relation >= Relation::Likely);
        if let Some(dispute) = disputes.find_map(|other| self.reader.usable(other.record.at)) {
            self.admit_once(&dispute, score, bounds);
        }
    }

    /// True also if the record need not come in.
    fn admit_once(&mut self, found: &Assessment<'a>, score: f32, bounds: Bounds) -> bool {
        if self.is_in(found.record.at) || self.reader.is_filtered(found.record) || self.displacement(found).is_some() {
            return true;
        }
        if found.reasons == [Reason::NotYetValid] {
            self.admit_upcoming(found.clone(), score);
            return true;
        }
        self.admit_with_its_company(found, score, bounds)
    }

    /// The later statements that bear on a record at least so strongly, or what has since replaced them.
    fn later_statements(&self, record: StoredRecord<'a>, least: Relation) -> impl Iterator<Item = Assessment<'a>> {
        let later = self.reader.comparer.later(record);
        let bearing: Vec<Ref> = later.iter().filter(|other| bears(other, least)).map(|other| other.record.at).collect();
        bearing.into_iter().filter_map(|at| {
            let later = self.reader.assess(self.reader.judge.lens.shown(at)?);
            let is_usable = later.is_admissible(self.reader.history) || later.reasons == [Reason::NotYetValid];
            if is_usable { Some(later) } else { self.heir(&later) }
        })
    }

    /// A statement and those that bear on it in turn, oldest first, without those that were clearly changed again.
    fn line_of_changes(&self, first: Assessment<'a>) -> Vec<Assessment<'a>> {
        let mut line = vec![first];
        for _ in 0..STEPS {
            let Some(last) = line.last().map(|last| last.record) else { break };
            let is_usable =
                |next: &Assessment| next.is_admissible(self.reader.history) && !self.reader.is_filtered(next.record);
            let clear = self.later_statements(last, Relation::Clear).filter(is_usable);
            if let Some(next) = clear.max_by_key(|next| self.reader.comparer.precedence(next.record)) {
                line.pop();
                line.push(next);
            } else if let Some(next) =
                self.later_statements(last, Relation::Likely).find(is_usable).filter(|_| line.len() == 1)
            {
                line.push(next);
            } else {
                break;
            }
        }
        line
    }

    /// What a record's line says of other statements. One that is not in the bundle is quoted.
    pub(super) fn relations(&self, found: &Assessment<'a>) -> Vec<String> {
        let comparer = &self.reader.comparer;
        let mut notes = Vec::new();
        for later in comparer.later(found.record).iter().filter(|other| bears(other, Relation::Likely)) {
            let (at, id) = (later.record.at, name(later.record.id()));
            let verb = if found.changed_by.contains(&at) { "changed by" } else { "see the later" };
            if self.is_quoted(at) {
                notes.push(format!("{verb} [{id}]"));
            } else if later.relation == Relation::Clear && self.reader.usable(at).is_some() {
                notes.push(format!("{verb} [{id}] {}", quote(&excerpt(&later.record.text()))));
            }
        }
        notes.truncate(BROUGHT);
        let disputed = comparer.disputed_by(found.record).into_iter();
        let mut disputed =
            disputed.filter(|earlier| earlier.relation >= Relation::Likely && self.is_in(earlier.record.at));
        notes.extend(
            disputed.next().map(|earlier| format!("may dispute [{}], which stands", name(earlier.record.id()))),
        );
        notes
    }

    /// Wording never stops a directive. Both are shown, the later first, with a warning.
    pub(super) fn put_later_directives_first(&mut self) {
        let comparer = &self.reader.present_comparer;
        let mut warnings = Vec::new();
        for (place, item) in self.directives.iter().rev().enumerate() {
            let earlier = item.found.record;
            let directives = comparer.later(earlier);
            let governs = |later: &&Related| later.is_worth_a_warning() && self.is_in(later.record.at);
            let id = name(safe_id(earlier));
            if let Some(later) = directives.iter().find(governs) {
                let advice = if later.is_dispute { "keep to the earlier" } else { "prefer the later" };
                let message = format!(
                    "The later [{}] seems to change [{id}]. Both are in force; where they differ, {advice}.",
                    name(safe_id(later.record))
                );
                warnings.push(warning(WarningCode::MayHaveChanged, [later.record, earlier], message));
            } else if place < DIRECTIVES_WATCHED && earlier.kind() != Kind::Constraint {
                let mut said = comparer.said_against(earlier).into_iter();
                let Some(later) = said.find(|later| self.reader.usable(later.at).is_some()) else { continue };
                let Some(words) = quoted_from(later, &later.text()) else { continue };
                let later_id = name(safe_id(later));
                let message = format!("[{id}] is still in force, but [{later_id}] was said since: {words}");
                warnings.push(warning(WarningCode::MayHaveChanged, [later, earlier], message));
            }
        }
        put_in_order(comparer, &mut self.directives, Relation::Likely);
        for warning in warnings.into_iter().rev() {
            self.page.warn(warning);
        }
    }
}

fn bears(later: &Related, least: Relation) -> bool {
    later.relation >= least && !later.is_dispute
}

/// Moves each item up to just before the first one that it bears on, and gives it that one's score.
pub(super) fn put_in_order<'a>(comparer: &Comparer<'a>, items: &mut Vec<Item<'a>>, least: Relation) {
    let places: FxHashMap<Ref, usize> =
        items.iter().enumerate().map(|(place, item)| (item.found.record.at, place)).collect();
    // Each pair is the place of an item, and that of one which must come before it.
    let mut pairs = Vec::new();
    for (place, item) in items.iter().enumerate() {
        for later in comparer.later(item.found.record).iter().filter(|later| later.relation >= least) {
            let Some(&other) = places.get(&later.record.at) else { continue };
            pairs.push(if later.is_dispute { (other, place) } else { (place, other) });
        }
    }
    if pairs.is_empty() {
        return;
    }
    // What must come first always has the greater precedence, so one pass from the least carries a place along a line.
    let precedence = |item: &Item<'a>| comparer.precedence(item.found.record);
    pairs.order_by_cached_key(|&(place, _)| items.get(place).map(precedence));
    let mut targets: Vec<(usize, f32)> = items.iter().map(|item| item.score).enumerate().collect();
    for (place, first) in pairs {
        let target = targets.get(place).copied();
        if let Some((own, target)) = targets.get_mut(first).zip(target).filter(|(own, target)| target.0 < own.0) {
            *own = target;
        }
    }
    let mut moved: Vec<_> = targets.into_iter().zip(std::mem::take(items)).collect();
    moved.order_by_cached_key(|((place, _), item)| (*place, std::cmp::Reverse(precedence(item))));
    items.extend(moved.into_iter().map(|((_, score), item)| Item { score, ..item }));
}
