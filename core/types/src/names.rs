//! How scopes, actors, subjects and attributes are spelt, and when two spellings are the same.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::limits::{self, at_most};

pub const DEFAULT_SCOPE: &str = "default";
pub const HOST: &str = "host";
/// The actor under which a model's output is written, unless an agent asked for it.
pub const MODEL_AGENT: &str = "agent:model";
/// Shown in place of a name that was erased.
pub const ERASED_NAME: &str = "(erased)";

/// Text after NFKC, case folding and collapsing white space: the form in which subjects and texts are compared.
pub fn fold(text: &str) -> String {
    let folded: String =
        if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().default_case_fold().nfkc().collect() };
    // Most text has only single spaces. Without an early exit, this check is vectorised.
    let odd = |before: u8, byte: u8| !(b' '..=b'~').contains(&byte) | ((byte == b' ') & (before == b' '));
    let pairs = folded.bytes().zip(folded.as_bytes().iter().skip(1));
    if folded.trim().len() == folded.len() && !pairs.fold(false, |any, (before, &byte)| any | odd(before, byte)) {
        return folded;
    }
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// As [`fold`], with `_` and `-` counting as spaces.
pub fn fold_attribute(text: &str) -> String {
    fold(text).split([' ', '_', '-']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Whether `scope` is `above` itself or lies below it, by whole segments.
pub fn within(scope: &str, above: &str) -> bool {
    scope.strip_prefix(above).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The scope and those above it, nearest first.
pub fn upwards(scope: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(scope), |scope| scope.rsplit_once('/').map(|(parent, _)| parent))
}

/// The three sorts of actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Host,
    Person,
    Agent,
}

impl Role {
    /// The role of a well-formed actor. Anything else, an erased name too, gets the least trusted.
    pub fn of(actor: &str) -> Self {
        match actor.split(':').next() {
            Some("host") => Self::Host,
            Some("person") => Self::Person,
            _ => Self::Agent,
        }
    }
}

/// Refuses a name that is blank or too long.
pub fn check_name(path: &str, name: &str) -> Result<()> {
    at_most(path, name.len(), limits::NAME_BYTES, "bytes")?;
    if name.trim().is_empty() {
        return Err(Error::invalid(path, "it is empty").help("give a name, or leave the field out"));
    }
    Ok(())
}

pub fn check_scope(path: &str, scope: &str) -> Result<()> {
    check_name(path, scope)?;
    at_most(path, scope.split('/').count(), limits::SCOPE_SEGMENTS, "segments")?;
    if scope.split('/').any(|segment| segment.trim().is_empty()) || scope.contains(char::is_control) {
        return Err(Error::invalid(path, "a scope has no empty segments and no control characters")
            .help("write a path such as acme/payments, with no slash at either end"));
    }
    Ok(())
}

pub fn check_scopes(path: &str, scopes: &[String]) -> Result<()> {
    at_most(path, scopes.len(), limits::LINKS, "scopes")?;
    if scopes.is_empty() {
        return Err(Error::invalid(path, "the list of scopes is empty").help("name a scope, or leave the field out"));
    }
    scopes.iter().enumerate().try_for_each(|(index, scope)| check_scope(&format!("{path}[{index}]"), scope))
}

pub fn check_actor(path: &str, actor: &str) -> Result<()> {
    check_name(path, actor)?;
    let named = actor.split_once(':').is_some_and(|(role, name)| {
        matches!(role, "host" | "person" | "agent") && !name.trim().is_empty() && !name.contains(char::is_control)
    });
    if named || actor == HOST {
        return Ok(());
    }
    Err(Error::invalid(path, "not an actor").help("write host, host:NAME, person:NAME or agent:NAME"))
}

/// The length of the digest in an id that is derived from content.
pub const DIGEST_CHARS: usize = 12;

/// Whether it is a digest in base 32, alone or with a count after a hyphen.
pub fn is_digest_id(id: &str) -> bool {
    let Some((digest, count)) = id.split_at_checked(DIGEST_CHARS) else { return false };
    let is_count = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    digest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'v'))
        && (count.is_empty() || count.strip_prefix('-').is_some_and(is_count))
}

/// As [`is_digest_id`], but not for hexadecimal ids, which callers often make and only one digest in 4,096 is.
pub fn is_bare_digest_id(id: &str) -> bool {
    is_digest_id(id) && id.bytes().any(|byte| byte > b'f')
}
