//! Says which words made a change clear.

use super::{Comparer, Relation};
use crate::judge::Assessment;
use crate::wording::quoted;

/// A sentence on the clearest of the records in `changed_by`.
pub(crate) fn explain_change<'a>(comparer: &Comparer<'a>, found: &Assessment<'a>) -> Option<String> {
    let (earlier, changed_by) = (found.record, Some(&found.changed_by).filter(|all| !all.is_empty())?);
    let later = comparer.later(earlier);
    let later =
        later.iter().find(|other| other.relation == Relation::Clear && changed_by.contains(&other.record.at))?;
    let (old, new) = (comparer.statement(earlier), comparer.statement(later.record));
    let words = later.comparison.decisive_words(&old, &new)?;
    let list = |words: &[&str]| words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(", ");

    let mut grounds = Vec::new();
    if !words.common.is_empty() {
        grounds.push(format!("speaks of the same matter ({})", list(&words.common)));
    }
    if !words.signs.is_empty() {
        grounds.push(format!("tells of a change ({})", list(&words.signs)));
    }
    if !words.new.is_empty() && !words.old.is_empty() {
        grounds.push(format!("has {} in place of {}", list(&words.new), list(&words.old)));
    }
    Some(format!("The later record {} seems to change it: it {}.", quoted(later.record.id()), grounds.join(", and ")))
}
