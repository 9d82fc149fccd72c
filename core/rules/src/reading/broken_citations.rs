//! The warnings of `report` about records whose quotes are no longer in their sources.

use stillso_space::space::StoredRecord;
use stillso_types::api::{Warning, WarningCode};

use crate::citations::describe;
use crate::judge::Judge;
use crate::quoting::name;
use crate::warnings::{quoted_from, warning};

/// One warning for each of these records that still counts, and whose citation is broken.
pub(super) fn broken_citations<'a>(judge: &Judge<'a>, records: impl Iterator<Item = StoredRecord<'a>>) -> Vec<Warning> {
    let lens = &judge.lens;
    let mut warnings = Vec::new();
    for record in records {
        let is_read = |source: &str| lens.citations.is_some_and(|citations| citations.reader_of(source).is_some());
        let Some(source) = record.source().filter(|source| is_read(source) && record.session().is_none()) else {
            continue;
        };
        if !judge.assess_alone(record).is_admissible(false) {
            continue;
        }
        let Some(citation) = lens.citation(record).filter(|citation| !citation.holds()) else { continue };
        let subject = quoted_from(record, &record.text()).unwrap_or_else(|| format!("An agent's {}", record.kind()));
        let message = format!("{subject} is stale: {}.", describe(&name(source), &citation));
        warnings.push(warning(WarningCode::CitationBroken, [record], message));
    }
    warnings
}
