//! Who may do what: the meaning of each permit in the table of operations, and the words of a refusal.

use rustc_hash::FxHashSet;
use stillso_space::log::{Act, Event};
use stillso_space::space::StoredRecord;
use stillso_types::api::Permit;
use stillso_types::error::{Code, Error};
use stillso_types::names::{HOST, Role};

use super::own_word::is_own_authority;
use crate::lens::Lens;
use crate::policy::PolicyInForce;

/// Whether the lens's actor holds a permit under this policy, for the record that the call is about.
pub(crate) fn allows(lens: &Lens, permit: Permit, policy: &PolicyInForce, record: Option<StoredRecord>) -> bool {
    let (actor, role) = (lens.handle.actor.as_str(), lens.handle.role());
    let own = record.filter(|record| record.writer() == actor);
    let persons_own = role == Role::Person && own.is_some();
    match permit {
        Permit::Anyone => true,
        Permit::Authority => policy.is_authority(actor),
        Permit::AuthorityOrWriter => {
            policy.is_authority(actor)
                || own.is_some_and(|own| !is_relied_on(lens, own))
                || record.is_some_and(|record| is_own_authority(lens, policy, record))
        }
        Permit::Retractor => persons_own || allows(lens, Permit::AuthorityOrWriter, policy, record),
        Permit::Approver => role == Role::Person && (policy.owners.is_empty() || policy.owners.contains(&actor)),
        Permit::HostOrOwner => actor == HOST || policy.owners.contains(&actor),
        Permit::HostOrPerson => role != Role::Agent,
        Permit::Eraser => role == Role::Host || persons_own || (role == Role::Person && policy.is_authority(actor)),
        Permit::WholeSpaceHost | Permit::WholeSpaceHostOrPerson => lens.handle.check_whole_space(permit, "").is_ok(),
    }
}

/// Whether a record is vouched, or a vouched record replaces it or rests on it, directly or not.
fn is_relied_on(lens: &Lens, record: StoredRecord) -> bool {
    let log = lens.log();
    let vouched = |at| log.record(at).is_some_and(|other| lens.best_acceptance(other).is_vouched());
    let replaced_by_vouched = record.line().any(|version| {
        log.referrers(version).iter().any(|&at| match log.entry(at).map(|entry| &entry.act) {
            Some(Act::Event { record: holder, event }) => {
                *holder != version && matches!(**event, Event::Replace { .. } | Event::Grant(_)) && vouched(*holder)
            }
            _ => log.links(at).replaces.contains(&version) && vouched(at),
        })
    });
    let (mut open, mut seen) = (vec![record], FxHashSet::default());
    while let Some(next) = open.pop() {
        if vouched(next.at) {
            return true;
        }
        open.extend(next.dependents().filter(|dependent| seen.insert(dependent.at)));
    }
    replaced_by_vouched
}

/// Says who could do it, and how to propose it.
pub(crate) fn refusal(actor: &str, action: &str, permit: Permit, policy: &PolicyInForce) -> Error {
    let owners = policy.owners.join(", ");
    let listed = policy.owners.iter().chain(&policy.trusted).copied();
    let authorities = match policy.owners.is_empty() {
        true => ["a person", "the host"].into_iter().chain(listed).collect::<Vec<_>>().join(", or "),
        false => listed.collect::<Vec<_>>().join(", or "),
    };
    let who = match permit {
        Permit::Anyone | Permit::Authority | Permit::AuthorityOrWriter | Permit::Retractor => authorities,
        Permit::Approver if owners.is_empty() => "a person".to_owned(),
        Permit::Approver => format!("an owner ({owners})"),
        Permit::HostOrOwner if owners.is_empty() => "the host".to_owned(),
        Permit::HostOrOwner => format!("the host, or an owner ({owners})"),
        Permit::WholeSpaceHost => "the host".to_owned(),
        Permit::HostOrPerson | Permit::WholeSpaceHostOrPerson => "the host, or a person".to_owned(),
        Permit::Eraser if owners.is_empty() => "the host, or a person".to_owned(),
        Permit::Eraser => format!("the host, an owner ({owners}), or the person who wrote it"),
    };
    let help = match permit {
        Permit::Approver => format!("ask {who} to rule on it in the inbox; anyone can `propose` a change"),
        _ => format!("ask {who}, or draft the change with `propose` for a person to approve"),
    };
    Error::new(Code::Forbidden, format!("{actor} may not {action}; only {who} may")).help(help)
}
