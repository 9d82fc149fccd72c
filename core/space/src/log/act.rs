//! The content-free part of an entry. Erasure leaves it, so whatever must outlast an erasure is here.

use serde::{Deserialize, Serialize};
use stillso_types::api::{Availability, Standing};
use stillso_types::time::{Millis, Time};

use super::{Ref, Runs};

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What an entry does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Act {
    /// Introduces the name of an actor, scope or source.
    Name,
    /// Writes a record.
    Assert(Header),
    /// Does something to a record.
    Event { record: Ref, event: Box<Event> },
    /// Confirms the rows of a table that have not changed, `at` a time; with none, at the entry's time.
    ConfirmAll {
        records: Runs,
        #[serde(default, skip_serializing_if = "is_default")]
        at: Option<Millis>,
    },
    /// Gives the reason for the entry `about`. It stands alone so that it can be erased alone.
    Note { about: Ref },
    /// Changes the policy of a scope, or of the whole space.
    Policy(Box<PolicyChange>),
    /// Joins two names in a scope, or parts them.
    Alias { scope: Ref, undo: bool },
    /// Closes a session that worked in `scope`, and expires its records.
    Close { scope: Ref, records: Box<[Ref]> },
    /// Announces a source's version to the facts in `scopes`; with none, to all.
    Version { source: Ref, scopes: Box<[Ref]> },
    /// Deletes payloads.
    Erase(Box<Deletion>),
    /// Holds the place of an entry that does nothing: one marked ignorable, or one lost to damage.
    Skip,
}

/// The envelope's part of a record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub id: Box<str>,
    pub scope: Ref,
    /// 0 if it names none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Ref,
    /// By the policy at the time of writing.
    pub standing: Standing,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sensitive: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Option<Box<Links>>,
}

/// The earlier records that a record refers to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Links {
    #[serde(skip_serializing_if = "is_default")]
    pub replaces: Vec<Ref>,
    #[serde(skip_serializing_if = "is_default")]
    pub based_on: Vec<Ref>,
    #[serde(skip_serializing_if = "is_default")]
    pub supported_by: Vec<Ref>,
    #[serde(skip_serializing_if = "is_default")]
    pub exceptions: Vec<Ref>,
    /// The record whose place it takes. A task's new state corrects its old one, under the same id.
    #[serde(skip_serializing_if = "is_default")]
    pub corrects: Option<Ref>,
    /// The first of its line of corrections.
    #[serde(skip_serializing_if = "is_default")]
    pub original: Option<Ref>,
    /// The claim that it repeats, and that its `based_on` chain leads to.
    #[serde(skip_serializing_if = "is_default")]
    pub echoes: Option<Ref>,
    /// The standing claim that this proposal only repeated.
    #[serde(skip_serializing_if = "is_default")]
    pub repeats: Option<Ref>,
}

impl Links {
    pub fn all(&self) -> impl Iterator<Item = Ref> {
        let lists = [&self.replaces, &self.based_on, &self.supported_by, &self.exceptions];
        lists
            .into_iter()
            .flatten()
            .copied()
            .chain([self.corrects, self.original, self.echoes, self.repeats].into_iter().flatten())
    }
}

/// What can be done to a record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Event {
    /// It was seen to hold at `at`; with none, at the entry's time.
    Confirm {
        at: Option<Millis>,
    },
    /// Its value stopped at `at`; with none, at the entry's time. Only an authority's end reaches other claims.
    End {
        at: Option<Time>,
        authority: bool,
    },
    Retract,
    /// It was ruled to replace these.
    Replace {
        others: Vec<Ref>,
    },
    /// A person approved it. If `conditional`, the content holds the contexts that the approval is limited to.
    Grant(Grant),
    Revoke,
    Reject,
    /// Its inbox item was closed by the approval of `by`.
    Settle {
        by: Ref,
    },
    Availability(Availability),
    /// That record goes against it.
    Exception(Ref),
    Doubt(Doubt),
}

/// An approval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// When it was given, if that was before the entry's time: it was merged in from another log.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Millis>,
    pub conditional: bool,
    pub expires_at: Option<Millis>,
    /// What stood on its key, and gives way while the grant lasts.
    pub replaces: Vec<Ref>,
    /// Its sources that were already superseded or ended, and that the approver accepted as such.
    pub outdated: Vec<Ref>,
    /// Its sources that were already withdrawn, likewise.
    pub withdrawn: Vec<Ref>,
}

/// What an erased claim leaves on one that it had displaced: that claim is stale for this period, until confirmed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Doubt {
    /// The erased claim.
    pub cause: Ref,
    pub from: Millis,
    pub until: Millis,
    /// It had lost to the cause, not merely conflicted with it, so it gives way to any other claim.
    pub yields: bool,
    /// It was displaced only for readers of this scope, below its own.
    pub scope: Option<Ref>,
}

/// The envelope's part of a policy change. The other fields are in its content.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicyChange {
    /// `None` is the whole space.
    pub scope: Option<Ref>,
    pub owners: Option<Vec<Ref>>,
    pub trusted: Option<Vec<Ref>>,
}

/// An erasure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deletion {
    /// The entries whose payloads go, ascending: records, and the notes and names that only they needed.
    pub entries: Vec<Ref>,
    /// They had expired, so what rests on them is not put up for review.
    pub expired: bool,
    /// The salt of the markers.
    pub salt: String,
    /// Salted hashes of the texts and values that may not come back.
    pub markers: Vec<String>,
}

impl Act {
    /// Whether an entry with this act is written with a payload.
    pub fn has_content(&self) -> bool {
        match self {
            Self::Name | Self::Assert(_) | Self::Note { .. } | Self::Policy(_) => true,
            Self::Alias { .. } | Self::Version { .. } => true,
            Self::Event { event, .. } => matches!(**event, Event::Grant(Grant { conditional: true, .. })),
            Self::ConfirmAll { .. } | Self::Close { .. } | Self::Erase(_) | Self::Skip => false,
        }
    }

    /// Visits every reference, for checking them or for renumbering entries that move to another log.
    pub fn map_refs(&mut self, visit: &mut dyn FnMut(&mut Ref)) {
        let mut each =
            |refs: &mut dyn Iterator<Item = &mut Ref>| refs.filter(|at| **at != Ref::NONE).for_each(&mut *visit);
        match self {
            Self::Name | Self::Skip => {}
            Self::Assert(Header { scope, source, links, .. }) => {
                each(&mut [scope, source].into_iter());
                if let Some(links) = links {
                    let Links { replaces, based_on, supported_by, exceptions, corrects, original, echoes, repeats } =
                        &mut **links;
                    each(&mut [replaces, based_on, supported_by, exceptions].into_iter().flatten());
                    each(&mut [corrects, original, echoes, repeats].into_iter().flatten());
                }
            }
            Self::Event { record, event } => {
                each(&mut [record].into_iter());
                match &mut **event {
                    Event::Replace { others } => each(&mut others.iter_mut()),
                    Event::Grant(Grant { replaces, outdated, withdrawn, .. }) => {
                        each(&mut [replaces, outdated, withdrawn].into_iter().flatten());
                    }
                    Event::Settle { by: other } | Event::Exception(other) => each(&mut [other].into_iter()),
                    Event::Doubt(Doubt { cause, scope, .. }) => each(&mut [cause].into_iter().chain(scope)),
                    Event::Confirm { .. } | Event::End { .. } | Event::Retract | Event::Revoke | Event::Reject => {}
                    Event::Availability(_) => {}
                }
            }
            Self::ConfirmAll { records, .. } => {
                let mut positions: Vec<Ref> = records.iter().collect();
                each(&mut positions.iter_mut());
                if !records.iter().eq(positions.iter().copied()) {
                    *records = Runs::of(positions);
                }
            }
            Self::Note { about: at } | Self::Alias { scope: at, .. } => each(&mut [at].into_iter()),
            Self::Policy(change) => {
                let PolicyChange { scope, owners, trusted } = &mut **change;
                each(&mut [owners, trusted].into_iter().flatten().flatten().chain(scope));
            }
            Self::Close { scope: at, records: list } | Self::Version { source: at, scopes: list } => {
                each(&mut list.iter_mut().chain([at]));
            }
            Self::Erase(deletion) => each(&mut deletion.entries.iter_mut()),
        }
    }
}
