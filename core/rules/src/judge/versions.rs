//! Whether a fact was read from a version of its source that has since been replaced.
//!
//! Say `source_changed` announces v2 on 1 March. Every fact that was read from another version is stale from then on.
//! Of those written in April, one from v1 is stale too, and one from v3 is a fresh read of something newer. A version
//! with no order, such as a commit's hash, counts as newer if nobody had heard of it by 1 March.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use stillso_space::log::{Act, Entry, Ref};
use stillso_space::space::{Lookup, StoredRecord};
use stillso_types::api::Kind;
use stillso_types::time::Millis;

use super::Judge;
use crate::claims::Claim;

/// What stands before the numbers of a version such as `v1.10` or `2026-03-01T09:30Z`, and those numbers.
fn numbered(version: &str) -> Option<(&str, Vec<u64>)> {
    let (name, numbers) = version.split_at_checked(version.find(|letter: char| letter.is_ascii_digit())?)?;
    let numbers = numbers.trim_end_matches('Z').split(['.', '-', '_', ':', 'T', ' ']).map(|number| number.parse().ok());
    Some((name, numbers.collect::<Option<_>>()?))
}

impl<'a> Judge<'a> {
    pub fn source_moved_on(&self, claim: &Claim, time: Millis) -> bool {
        let (record, log) = (claim.record, self.lens.log());
        let Some(version) = record.details().source_version.as_deref().filter(|_| record.kind() == Kind::Fact) else {
            return false;
        };
        let is_known = |at: Ref| at <= self.lens.known && log.time(at).is_some_and(|since| since <= time);
        let mut announcements =
            log.referrers(record.head.source).iter().rev().filter(|&&at| is_known(at) && self.announces(at, record));
        let Some(&latest) = announcements.next() else { return false };
        if latest <= claim.times.renewed || log.text(latest) == Some(version) {
            return false;
        }
        if record.at < latest {
            return true;
        }
        if let (Some((own_name, own)), Some((name, announced))) =
            (numbered(version), log.text(latest).and_then(numbered))
            && own_name == name
        {
            return own < announced;
        }
        announcements.any(|&at| log.text(at) == Some(version))
            || self.versions_read_before(latest, record).contains(version)
    }

    /// Whether the entry at `at` gives the version of a record's source, for its scope.
    fn announces(&self, at: Ref, record: StoredRecord) -> bool {
        match self.lens.log().entry(at) {
            Some(Entry { act: Act::Version { scopes, .. }, .. }) => {
                scopes.is_empty() || scopes.contains(&record.head.scope)
            }
            _ => false,
        }
    }

    /// The versions of a record's source that other records had been read from, before an announcement.
    fn versions_read_before(&self, announcement: Ref, record: StoredRecord) -> Rc<FxHashSet<&'a str>> {
        let (lens, source) = (&self.lens, record.head.source);
        let versions = || {
            let earlier = lens.space.lookup(Lookup::Using(source)).iter().take_while(|&&at| at < announcement);
            let earlier = earlier.filter_map(|&at| lens.log().record(at));
            let earlier = earlier.filter(|&other| other.head.source == source && lens.reads(other));
            Rc::new(earlier.filter_map(|other| other.details().source_version.as_deref()).collect())
        };
        self.notes.borrow_mut().versions.entry(announcement).or_insert_with(versions).clone()
    }
}
