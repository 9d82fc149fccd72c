//! `why`: runs a recall, or reads its receipt, and says what became of one record.

use stillso_space::space::StoredRecord;
use stillso_types::api::{Explanation, Kind, Reason, Recall, Receipt, Why};
use stillso_types::error::{Code, Error, Result};
use stillso_types::sorting::Sorting;

use super::Selection;
use super::reader::Reader;
use crate::aids::Aids;
use crate::lens::Lens;
use crate::plain::explain_change;
use crate::reasons::explain;

pub(crate) fn why(lens: Lens, request: &Why, aids: &Aids) -> Result<Explanation> {
    let recall = request.recall();
    explain_record(lens.clone(), request, &recall, aids, &|| Selection::run(lens.clone(), &recall, aids))
}

/// `select` runs the recall, and returns what it chose from this lens's space.
pub(super) fn explain_record<'a>(
    lens: Lens<'a>,
    request: &Why,
    recall: &Recall,
    aids: &Aids,
    select: &dyn Fn() -> Result<Selection<'a>>,
) -> Result<Explanation> {
    let (at, position) = (lens.locate("id", &request.id)?, lens.known);
    let (changed_by, change) = match lens.shown(at).filter(|_| request.receipt.is_none()) {
        Some(record) => changes(lens.clone(), recall, record)?,
        None => (Vec::new(), None),
    };
    let mut is_upcoming = false;
    let reasons = match (lens.log().record(at), &request.receipt) {
        (None, _) => vec![Reason::Erased],
        (Some(record), Some(receipt)) => by_receipt(&lens, record, receipt, aids.receipts)?,
        (Some(record), None) if record.is_expired(lens.now) => vec![Reason::Expired],
        (Some(record), None) => {
            let selection = select()?;
            is_upcoming = selection.upcoming.iter().any(|item| item.found.record.at == at);
            if is_upcoming { vec![Reason::NotYetValid] } else { by_recall(&selection, record) }
        }
    };
    let included = matches!(reasons.first(), Some(Reason::Governs | Reason::Relevant));
    let upcoming = is_upcoming.then(|| "It is shown apart from the evidence, as upcoming.".to_owned());
    let message = [explain(&reasons)].into_iter().chain(upcoming).chain(change).collect::<Vec<_>>().join(" ");
    Ok(Explanation { id: request.id.clone(), included, message, reasons, changed_by, position, space: None })
}

/// The ids of the later statements that change a record, and the words that decided it.
fn changes<'a>(lens: Lens<'a>, request: &'a Recall, record: StoredRecord<'a>) -> Result<(Vec<String>, Option<String>)> {
    let reader = Reader::new(lens, request, &Aids::default())?;
    let comparer = reader.comparer_of(record);
    let found = comparer.with_changes(reader.assess(record));
    Ok((reader.judge.lens.ids(found.changed_by.iter().copied()), explain_change(comparer, &found)))
}

/// A receipt lists only the closest misses. For any other record, it says no more than that it was not among them.
fn by_receipt(lens: &Lens, record: StoredRecord, id: &str, receipts: &[Receipt]) -> Result<Vec<Reason>> {
    let receipt = receipts.iter().find(|receipt| receipt.id == id).ok_or_else(|| {
        Error::new(Code::NotFound, "no logged recall has that receipt")
            .at("receipt")
            .help("pass the `receipt` of a recall made with `log`")
    })?;
    let lists = |ids: &[String]| ids.iter().any(|id| id == record.id());
    Ok(match receipt.left_out.iter().find(|miss| miss.id == record.id()) {
        _ if lists(&receipt.directives) => vec![Reason::Governs],
        _ if lists(&receipt.evidence) => vec![Reason::Relevant],
        Some(miss) => miss.reasons.clone(),
        None if record.recorded_at() > receipt.at => vec![Reason::NotYetRecorded],
        None if record.is_expired(lens.now) => vec![Reason::Expired],
        None if record.kind().is_directive() => vec![Reason::OutOfScope],
        None => vec![Reason::NotRelevant],
    })
}

fn by_recall<'a>(selection: &Selection<'a>, record: StoredRecord<'a>) -> Vec<Reason> {
    let (reader, is_directive) = (&selection.reader, record.kind().is_directive());
    if selection.is_quoted(record.at) {
        return vec![if is_directive { Reason::Governs } else { Reason::Relevant }];
    }
    let (found, decided) = (reader.assess(record), selection.decided.get(&record.at));
    let mut reasons = if is_directive { found.reasons.clone() } else { reader.bars(&found) };
    reasons.extend(decided.into_iter().flatten());
    if !reader.reaches(record) {
        reasons.push(Reason::OutOfScope);
    } else if record.kind() == Kind::Draft {
        reasons.extend(reasons.is_empty().then_some(Reason::Filtered));
    } else if decided.is_none()
        && !is_directive
        && !reasons.iter().any(|reason| matches!(reason, Reason::NotYetRecorded | Reason::Filtered))
    {
        let displaced = reasons.is_empty().then(|| selection.displacement(&found)).flatten();
        let is_relevant = !reader.ranked_among(&[record.at]).is_empty();
        reasons.extend(displaced.into_iter().chain((!is_relevant).then_some(Reason::NotRelevant)));
        reasons.extend(reasons.is_empty().then_some(Reason::OverBudget));
    }
    reasons.order();
    reasons.dedup();
    reasons
}
