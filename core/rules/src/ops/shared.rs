//! The reads that also draw on shared spaces. Every other read, and every write, concerns the handle's own space alone.

use stillso_space::space::Space;
use stillso_types::api::{Answer, Read};
use stillso_types::error::Result;

use super::Call;
use crate::aids::Aids;
use crate::lens::Lens;
use crate::sharing::{Member, holder, shared_handle};
use crate::{bundle, reading};

/// Whether a read looks into the spaces that its handle shares.
pub fn reads_shared_spaces(request: &Read) -> bool {
    use Read::{Check, History, Inspect, List, Recall, Report, Why};
    matches!(request, Check(_) | Recall(_) | Why(_) | History(_) | Inspect(_) | List(_) | Report(_))
}

/// `None` if the handle's own space answers alone.
pub(super) fn read(space: &Space, call: &Call, request: &Read, aids: &Aids) -> Result<Option<Answer>> {
    let lens = Lens { citations: call.citations, ..Lens::new(space, call.handle, call.now) };
    let own = Member { name: call.space, lens, memo: aids.memo, degraded: aids.degraded };
    if aids.shared.is_empty() {
        match request {
            Read::List(list) if list.challenges == Some(true) => return Err(reading::needs_shared("challenges")),
            Read::Why(why) => _ = holder(&[own], &why.id, why.space.as_deref())?,
            Read::Inspect(inspect) => _ = holder(&[own], &inspect.id, inspect.space.as_deref())?,
            _ => {}
        }
        return Ok(None);
    }
    let (handle, mut members) = (shared_handle(call.handle), vec![own]);
    for shared in aids.shared {
        let lens = Lens { citations: call.citations, ..Lens::new(shared.space, &handle, call.now) };
        members.push(Member { name: shared.name, lens, memo: shared.memo, degraded: shared.degraded });
    }
    Ok(Some(match request {
        Read::Check(request) => reading::check_shared(&members, request)?.into(),
        Read::Recall(request) => bundle::recall_shared(&members, request, aids)?.into(),
        Read::Why(request) => bundle::why_shared(&members, request, aids)?.into(),
        Read::History(request) => reading::history_shared(&members, request)?.into(),
        Read::Inspect(request) => reading::inspect_shared(&members, request, aids.receipts)?.into(),
        Read::List(request) => reading::list_shared(&members, request)?.into(),
        Read::Report(request) => reading::report_shared(&members, request, aids.head)?.into(),
        _ => return Ok(None),
    }))
}
