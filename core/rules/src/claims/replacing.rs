//! The records that explicitly replace one: by `replaces`, by a ruling, or by an approval.

use stillso_space::log::{Act, Event, Ref};
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::Reason;

use super::Times;
use crate::authority::Acceptance;
use crate::lens::Lens;

pub(crate) struct Replacement<'a> {
    pub by: StoredRecord<'a>,
    pub vouched: bool,
    /// It stands above the record for a while, and does not end it.
    pub temporary: bool,
    pub times: Times,
}

/// The records that name this one, or a version that it corrects, each with the entry that does so.
fn links<'a>(
    lens: &Lens<'a>,
    record: StoredRecord<'a>,
) -> impl Iterator<Item = (StoredRecord<'a>, Acceptance<'a>, Ref)> {
    let log = lens.log();
    let entries = record.line().flat_map(move |version| log.referrers(version).iter().map(move |&at| (version, at)));
    entries.filter(|&(_, at)| at <= lens.known).filter_map(move |(version, at)| {
        let (holder, needs_grant) = match &log.entry(at)?.act {
            Act::Event { record: holder, event } if *holder != version => match **event {
                Event::Replace { .. } => (*holder, false),
                Event::Grant(_) => (*holder, true),
                _ => return None,
            },
            _ => (log.links(at).replaces.contains(&version).then_some(at)?, false),
        };
        let holder = log.record(holder).filter(|holder| holder.at != record.at)?;
        let acceptance = lens.acceptance(holder);
        (!needs_grant || acceptance.grant.is_some_and(|grant| grant.at == at)).then_some((holder, acceptance, at))
    })
}

/// What replaces this record.
///
/// A report never replaces a vouched record, nor an agent's report a person's words. Of two records that name each
/// other, the later word holds: if B replaced A in March, and a conflict was resolved for A in April, A stands.
pub(crate) fn replaced_by<'a>(
    lens: &Lens<'a>,
    record: StoredRecord<'a>,
    acceptance: &Acceptance,
) -> Vec<Replacement<'a>> {
    let mut found = Vec::new();
    for (by, theirs, link) in links(lens, record) {
        let is_agent_over_other = by.is_by_agent() && !record.is_by_agent();
        let has_authority = theirs.is_vouched() || (!acceptance.is_vouched() && !is_agent_over_other);
        let is_in_session = by.session().is_none() || by.session() == record.session() || by.session() == lens.session;
        if !theirs.counts() || !has_authority || !is_in_session || lens.ignores(by) {
            continue;
        }
        let was_answered = links(lens, by).any(|(other, own, at)| other.at == record.at && at > link && own.counts());
        if !was_answered {
            // An exception stands only above its own key. A record elsewhere is replaced until the approval lapses.
            let approved_until = theirs.grant.and_then(|grant| grant.end_of(by));
            let temporary = by.terms().temporary
                || approved_until.is_some_and(|end| Key::of(by) == Key::of(record) || end <= lens.known_time);
            found.push(Replacement {
                by,
                vouched: theirs.is_vouched(),
                temporary,
                times: Times::of(lens, by, &theirs),
            });
        }
    }
    found
}

/// Whether something that named this record has expired.
pub(super) fn lost_a_replacement<'a>(lens: &Lens<'a>, record: StoredRecord<'a>) -> bool {
    links(lens, record).any(|(_, acceptance, _)| acceptance.excluded == Some(Reason::Expired))
}
