//! The ids that follow from content, by which a turn or an imported record is known when it comes again.
//!
//! Anyone can work such an id out from a guess, and ids are unique in a space. If a caller could choose one, it could
//! test guesses at what it may not read, or take the id of a turn that is yet to come. So these ids have a form that
//! callers may not use, and a handle that is not trusted with everything derives ids that no other actor does.

use sha2::{Digest, Sha256};
use stillso_space::log::Ref;
use stillso_space::space::{Lookup, Space};
use stillso_types::api::Kind;
use stillso_types::error::{Error, Result};
use stillso_types::handle::Handle;
use stillso_types::names::{DIGEST_CHARS, Role, is_digest_id};
use stillso_types::time::Millis;

use crate::lens::Lens;

/// Opens the ids that the host and people derive, on a handle that reads sensitive records.
const SHARED: &str = "c.";
/// Opens the ids that any other handle derives.
const PRIVATE: &str = "a.";

/// A short name for some content, the same in every store.
pub fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let bits = hasher.finalize().iter().take(8).fold(0, |bits, byte| bits << 8 | u64::from(*byte));
    (0..DIGEST_CHARS).filter_map(|place| char::from_digit((bits >> (5 * place) & 31) as u32, 32)).collect()
}

fn is_trusted(handle: &Handle) -> bool {
    handle.role() != Role::Agent && handle.sensitive
}

/// The records that were stored for one piece of content, and the id of the next.
pub struct Copies {
    /// In log order, erased ones too.
    pub stored: Vec<Ref>,
    stem: String,
    /// How many ids with that stem are taken.
    taken: usize,
}

impl Copies {
    /// Finds what `caller` may take for earlier copies of the content with this digest, in `scope`.
    ///
    /// Some stores have ids that are a bare digest, which any caller could have chosen. Such a record counts only if
    /// `is_genuine` accepts it.
    pub fn find(space: &Space, caller: &Handle, scope: &str, content: &str, is_genuine: &dyn Fn(Ref) -> bool) -> Self {
        let with_stem = |stem: &str| (0..).map_while(|earlier| space.find(&nth_id(stem, earlier))).collect::<Vec<_>>();
        let shared = format!("{SHARED}{content}");
        let mut stored = with_stem(content);
        stored.retain(|&at| is_genuine(at));
        let stem = if is_trusted(caller) {
            shared
        } else {
            stored.extend(with_stem(&shared));
            let sight = if caller.sensitive { "sensitive" } else { "" };
            format!("{PRIVATE}{}", digest(&[content, &caller.actor, sight]))
        };
        stored.retain(|&at| is_visible(space, caller, scope, at));
        let own = with_stem(&stem);
        let taken = own.len();
        stored.extend(own);
        stored.sort_unstable();
        Self { stored, stem, taken }
    }

    /// An id for one more copy.
    pub fn next_id(&mut self) -> String {
        self.taken += 1;
        nth_id(&self.stem, self.taken - 1)
    }
}

/// Whether a record, erased or not, lies in `scope` and is not kept from the caller.
fn is_visible(space: &Space, caller: &Handle, scope: &str, at: Ref) -> bool {
    let Some(head) = space.log.header(at) else { return false };
    let is_sensitive = space.record(at).map_or(head.sensitive, |record| record.is_sensitive());
    let is_own = space.log.actor(at) == caller.actor && head.sensitive;
    (caller.sensitive || !is_sensitive || is_own) && space.log.text(head.scope).is_none_or(|name| name == scope)
}

/// The id of the record that has this stem after `earlier` others had it.
fn nth_id(stem: &str, earlier: usize) -> String {
    if earlier == 0 { stem.to_owned() } else { format!("{stem}-{earlier}") }
}

/// Refuses an id of the caller's choosing that could be a derived one, whether or not it is taken.
pub fn refuse_reserved_id(space: &Space, handle: &Handle, now: Millis, id: &str) -> Result<()> {
    let lens = Lens::new(space, handle, now);
    if is_trusted(handle) && handle.scopes.is_none() {
        return Ok(());
    }
    let is_derived = [SHARED, PRIVATE].iter().any(|opening| id.strip_prefix(opening).is_some_and(is_digest_id));
    let could_probe = || {
        let is_known = lens.space.find(id).is_some_and(|at| lens.id(at).is_some());
        let is_hidden_copy = |&at: &Ref| {
            let is_derived = lens.log().record(at).is_none_or(|record| {
                record.kind() == Kind::Episode
                    || record.body.origin == stillso_types::api::Origin::Imported
                    || record.details().derived_by.is_some()
            });
            is_derived && lens.id(at).is_none()
        };
        !is_known && lens.space.lookup(Lookup::DigestIds).iter().any(is_hidden_copy)
    };
    if is_derived || (stillso_types::names::is_bare_digest_id(id) && could_probe()) {
        return Err(Error::invalid("id", "ids of this form are kept for the records that `ingest` and `import` write")
            .help("choose another id, or leave it out"));
    }
    Ok(())
}
