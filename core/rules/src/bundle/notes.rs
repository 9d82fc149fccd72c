//! What a line says, in either form, of a record's citation and of a request to remove it.

use stillso_space::space::StoredRecord;
use stillso_types::api::{Citation, Kind, WriteCall};

use crate::citations::describe;
use crate::lens::Lens;

pub(super) fn notes(lens: &Lens, record: StoredRecord) -> impl Iterator<Item = String> + use<> {
    let is_directive = record.kind().is_directive();
    let citation = lens.citation(record).and_then(|citation| match citation.holds() {
        // Every bundle has all the directives, so nothing is said of one that is in order.
        true => (!is_directive).then(|| describe("the source", &citation)),
        false => {
            // Nobody has approved what the file says now, so it stays out of the section that is to be followed.
            let now = citation.now.filter(|_| !is_directive);
            Some(format!("stale, as {}", describe("the source", &Citation { now, ..citation })))
        }
    });
    let removal = awaits_removal(lens, record).then(|| "its removal awaits a person's approval".to_owned());
    citation.into_iter().chain(removal)
}

/// A draft is based on each record that it names.
fn awaits_removal(lens: &Lens, record: StoredRecord) -> bool {
    let removes = |call: &WriteCall| {
        let args = &call.args.0;
        let ids = args.get("ids").and_then(|ids| ids.as_array()).into_iter().flatten().chain(args.get("id"));
        matches!(call.op.as_str(), "erase" | "retract" | "end") && { ids }.any(|id| id == record.id())
    };
    record.linked_from(|links| &links.based_on).any(|draft| {
        draft.kind() == Kind::Draft
            && lens.shown(draft.at).is_some()
            && lens.acceptance(draft).is_open()
            && draft.details().calls.iter().flatten().any(removes)
    })
}
