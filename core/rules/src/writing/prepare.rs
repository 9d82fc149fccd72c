//! Turns the fields of a request into a record that is ready to be stored.

use std::collections::BTreeSet;

use stillso_space::log::{Body, ClaimTerms, Details, Keyed, Links, Ref};
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, Origin, Remember};
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::names::Role;
use stillso_types::sorting::Collecting;

use super::fields::check_record;
use crate::lens::Lens;
use crate::plain::freshness_by_words;

#[derive(Clone)]
pub(crate) struct Prepared {
    pub id: Option<String>,
    pub writer: String,
    pub scope: String,
    pub source: Option<String>,
    pub sensitive: bool,
    pub links: Links,
    pub body: Body,
}

/// The origin that a write gets if it names none.
pub(super) fn default_origin(writer: &str, given: &Remember) -> Origin {
    let kind = given.kind.unwrap_or(Kind::Fact);
    match Role::of(writer) {
        Role::Person => Origin::Declared,
        Role::Host if kind.is_directive() => Origin::Declared,
        Role::Host => Origin::Observed,
        Role::Agent if kind == Kind::Episode || given.source.is_some() => Origin::Observed,
        Role::Agent => Origin::Inferred,
    }
}

pub(super) fn boxed<T: Default + PartialEq>(part: T) -> Option<Box<T>> {
    (part != T::default()).then(|| Box::new(part))
}

impl Prepared {
    /// `links` and `details` are what it has beside the fields of `remember`.
    pub fn new(lens: &Lens, writer: &str, given: &Remember, mut links: Links, details: Details) -> Result<Self> {
        check_record(given, lens.now)?;
        let (kind, scope) = (given.kind.unwrap_or(Kind::Fact), lens.handle.scope(given.scope.as_deref())?);
        let origin = given.origin.unwrap_or_else(|| default_origin(writer, given));
        if origin == Origin::Declared && Role::of(writer) == Role::Agent {
            return Err(Error::new(Code::Forbidden, "an agent cannot declare anything")
                .at("origin")
                .help("leave `origin` out, and name the `source` that you observed"));
        }
        if kind == Kind::Draft {
            return Err(Error::invalid("kind", "a draft is written by `propose`"));
        }
        resolve(lens, "replaces", &given.replaces, &mut links.replaces)?;
        resolve(lens, "based_on", &given.based_on, &mut links.based_on)?;
        resolve(lens, "supported_by", &given.supported_by, &mut links.supported_by)?;
        resolve(lens, "exceptions", &given.exceptions, &mut links.exceptions)?;
        let records = |list: &[Ref]| list.iter().filter_map(|&at| lens.log().record(at)).collect::<Vec<_>>();
        records(&links.replaces).into_iter().try_for_each(|old| check_replaceable(kind, scope, old))?;
        let sources = records(&links.based_on);
        let sensitive = given.sensitive == Some(true) || sources.iter().any(|source| source.is_sensitive());
        if sensitive && kind == Kind::Constraint {
            return Err(Error::invalid("sensitive", "a constraint cannot be sensitive, nor based on what is")
                .help("every agent must read it: leave out the private part, and cite that with `supported_by`"));
        }
        let body = body(given, kind, origin, inherited_session(given, &sources)?, details);
        let (id, source) = (given.id.clone(), given.source.clone());
        Ok(Self { id, writer: writer.to_owned(), scope: scope.to_owned(), source, sensitive, links, body })
    }

    /// Whether a stored record is what an earlier try of this call wrote.
    pub fn is_retry_of(&self, stored: StoredRecord) -> bool {
        let lifeless = |body: &Body| {
            let given = |terms: &ClaimTerms| {
                let fresh_for = terms.fresh_for.filter(|&period| Some(period) != freshness_by_words(body));
                boxed(ClaimTerms { expires_at: None, fresh_for, ..terms.clone() })
            };
            let terms = body.terms.as_deref().and_then(given);
            Body { terms, ..body.clone() }
        };
        let given = |links: &Links| Links { echoes: None, repeats: None, ..links.clone() };
        (stored.writer(), stored.scope(), stored.source()) == (&self.writer, &self.scope, self.source.as_deref())
            && stored.head.sensitive == self.sensitive
            && given(stored.links()) == given(&self.links)
            && lifeless(stored.body) == lifeless(&self.body)
    }
}

/// Looks up a list of ids. A record that has expired may still be cited, but not drawn from.
fn resolve(lens: &Lens, field: &str, ids: &Option<Vec<String>>, list: &mut Vec<Ref>) -> Result<()> {
    let Some(ids) = ids else { return Ok(()) };
    at_most(field, ids.len(), limits::LINKS, "ids")?;
    let mut seen = BTreeSet::new();
    list.clear();
    for (index, id) in ids.iter().enumerate() {
        let path = format!("{field}[{index}]");
        let record = if field == "supported_by" { lens.find_kept(&path, id) } else { lens.find(&path, id) }?;
        if record.kind() == Kind::Draft {
            return Err(Error::invalid(&path, "that is a draft, which no record can link to"));
        }
        list.extend(seen.insert(record.at).then_some(record.at));
    }
    Ok(())
}

fn check_replaceable(kind: Kind, scope: &str, old: StoredRecord) -> Result<()> {
    if old.scope() != scope {
        return Err(Error::invalid("replaces", format!("`{}` lies in another scope", old.id())).help(
            "a record replaces only within its own scope; a scope's own record already stands above an inherited one",
        ));
    }
    if old.kind().is_directive() != kind.is_directive() || old.kind() == Kind::Task {
        return Err(Error::invalid(
            "replaces",
            format!("this {kind} cannot replace the {} `{}`", old.kind(), old.id()),
        )
        .help("directives replace directives, and evidence replaces evidence; otherwise `end` the old record"));
    }
    Ok(())
}

/// What holds a session's content belongs to that session.
fn inherited_session<'a>(given: &'a Remember, sources: &[StoredRecord<'a>]) -> Result<Option<&'a str>> {
    let sessions: BTreeSet<&str> =
        sources.iter().filter_map(|source| source.session()).chain(given.session.as_deref()).collect_set();
    if sessions.len() > 1 {
        return Err(Error::invalid("based_on", "a record cannot hold the content of another session")
            .help("cite it with `supported_by` instead"));
    }
    Ok(sessions.first().copied())
}

fn body(given: &Remember, kind: Kind, origin: Origin, session: Option<&str>, details: Details) -> Body {
    let key = given.subject.as_deref().zip(given.attribute.as_deref()).zip(given.value.clone());
    let terms = ClaimTerms {
        key: key.map(|((subject, attribute), value)| Keyed {
            subject: subject.into(),
            attribute: attribute.into(),
            value,
        }),
        valid_from: given.valid_from,
        valid_to: given.valid_to,
        held_at: given.held_at,
        temporary: given.temporary == Some(true),
        many: given.many == Some(true),
        fresh_for: given.fresh_for,
        when: given.when.clone().filter(|when| !when.is_empty()),
        session: session.map(Into::into),
        expires_at: None,
    };
    let details = Details {
        source_version: given.source_version.clone(),
        confidence: given.confidence,
        quote: given.quote.clone(),
        derived_by: given.derived_by.clone(),
        protected: given.protected.clone(),
        keep_for: given.keep_for,
        metadata: given.metadata.clone(),
        ..details
    };
    Body {
        kind,
        origin,
        text: given.text.as_deref().map(Into::into),
        stated_at: given.stated_at.map(|time| time.start),
        thread: given.thread.as_deref().map(Into::into),
        terms: boxed(terms),
        details: boxed(details),
    }
}
