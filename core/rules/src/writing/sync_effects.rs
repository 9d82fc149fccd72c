//! What a table's rows do to the records of other sources, which shows only once all of them are staged.

use stillso_space::space::StoredRecord;
use stillso_types::api::{RowAction, RowChange};

use super::effect::{rivals, superseded};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::wording::{self, latest, quoted};

/// Completes the diff: a new row may supersede another source's value, or conflict with it. Returns the first
/// conflict in words.
pub(super) fn note_effects(lens: Lens, diff: &mut [RowChange]) -> Option<String> {
    let judge = Judge::nearby_only(lens.readable_only());
    let mut example = None;
    for row in diff.iter_mut().filter(|row| row.action != RowAction::End) {
        let Some(record) = row.id.as_deref().and_then(|id| judge.lens.find("id", id).ok()) else { continue };
        let judge = judge.beside(record);
        let claim_set = judge.claim_set_of(&[record.scope()], record);
        let Some(claim) = claim_set.holder(record) else { continue };
        let value = |other: StoredRecord| other.key().map(|key| key.value.clone());
        if row.action == RowAction::Add {
            let displaced = superseded(&judge, &claim_set, claim).into_iter().filter_map(|at| judge.lens.shown(at));
            let mut foreign = displaced.filter(|other| other.head.source != record.head.source);
            if let Some(other) = foreign.rfind(|&other| value(other) != row.after) {
                (row.action, row.before) = (RowAction::Revise, value(other));
            }
        }
        let rivals = rivals(&claim_set, claim);
        let Some(rival) = rivals.last().map(|rival| rival.record) else { continue };
        row.conflicts = judge.lens.ids(latest(&rivals).iter().map(|rival| rival.at()));
        row.before = row.before.take().or_else(|| value(rival));
        example.get_or_insert_with(|| describe(row, record, rival));
    }
    example
}

fn describe(row: &RowChange, record: StoredRecord, rival: StoredRecord) -> String {
    let value = |record: StoredRecord| record.key().map(|key| wording::value(&key.value)).unwrap_or_default();
    let mut sentence = format!(
        "The table gives {} as {}, and {} gives {}. Neither is taken as true until someone rules, with `resolve`.",
        wording::key(&row.subject, &row.attribute),
        value(record),
        quoted(rival.source().unwrap_or(rival.writer())),
        value(rival),
    );
    if let Some(other) = rival.source().filter(|&other| Some(other) != record.source()) {
        let other = quoted(other);
        sentence +=
            &format!(" A table that takes over from {other} needs that name as its `source`, or a `valid_from`.");
    }
    sentence
}
