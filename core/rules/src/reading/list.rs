//! `list`: stored records, a page at a time, whether or not they still count.

use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_types::api::{Kind, List, Listed, Listing, Position, Reason, Status};
use stillso_types::error::Result;
use stillso_types::limits::{self, at_most};
use stillso_types::names::{fold, fold_attribute, within};

use super::lookup::Typed;
use super::paging::{cursor_parts, page_size};
use super::show::show;
use crate::judge::{Assessment, Judge};
use crate::lens::Lens;
use crate::metadata;
use crate::plain::Comparer;

const PAGE: usize = 100;

pub(crate) fn list<'a>(lens: Lens<'a>, request: &'a List) -> Result<Listing> {
    let (limit, cursor) = (page_size(request.limit, PAGE)?, cursor_parts::<1>(request.cursor.as_deref())?);
    at_most("ids", request.ids.as_ref().map_or(0, Vec::len), limits::PAGE_ITEMS, "ids")?;
    at_most("contains", request.contains.as_ref().map_or(0, String::len), limits::PHRASE_BYTES, "bytes")?;
    metadata::check_filter(request.metadata.as_ref())?;
    at_most("search", request.search.as_ref().map_or(0, String::len), limits::NAME_BYTES, "bytes")?;
    lens.scopes(request.scopes.as_deref())?;
    lens.handle.scope(request.scope.as_deref())?;
    let judge = Judge::new(lens.in_setting(None, request.session.as_deref(), None)?);
    let (lens, newest_first) = (&judge.lens, request.newest_first == Some(true));
    let end = Ref::new(lens.known).next();
    let typed = request.search.as_deref().map(Typed::new);
    let range =
        match cursor.filter(|_| typed.is_none()).map(|[at]| Ref::new(at.clamp(0, end.position().into()) as Position)) {
            None => Ref::new(1)..end,
            Some(last) if newest_first => Ref::new(1)..last,
            Some(last) => last.next()..end,
        };
    let positions = super::narrowing::candidates(lens, request, range);
    let filter = Filter::new(request);
    let records = positions.filter_map(|at| lens.log().record(at)).filter(|&record| filter.admits(&judge, record));
    let records: Box<dyn Iterator<Item = StoredRecord>> = match &typed {
        Some(typed) => Box::new(typed.best_first(records, cursor.map(|[place]| place))),
        None => Box::new(records),
    };
    let is_upcoming = |found: &Assessment| {
        request.include_upcoming == Some(true)
            && found.acceptance.counts()
            && found.reasons.contains(&Reason::NotYetValid)
    };
    let is_wanted = |status: Status| request.statuses.as_ref().is_none_or(|statuses| statuses.contains(&status));
    let assessed = records.map(|record| judge.assess_alone(record));
    // A later statement can only make a record stale.
    let assessed = assessed.filter(|found| is_wanted(found.status) || is_wanted(Status::Stale) || is_upcoming(found));
    let assessed = assessed.map(|found| Comparer::new(&judge.beside(found.record), None).with_changes(found));
    let mut wanted = assessed.filter(|found| is_wanted(found.status) || is_upcoming(found));
    let (mut records, mut last) = (Vec::new(), None);
    for found in wanted.by_ref().take(limit) {
        last = Some(found.record);
        let (record, age_days) = (show(lens, found.record), found.age_days(lens.now));
        records.push(Listed {
            record,
            status: found.status,
            standing: found.acceptance.standing,
            age_days,
            changed_by: lens.ids(found.changed_by),
            reasons: found.reasons,
            challenges: None,
        });
    }
    let next = wanted.next().and(last).and_then(|last| match &typed {
        Some(typed) => typed.place(last).map(|place| place.to_string()),
        None => Some(last.at.to_string()),
    });
    Ok(Listing { records, next, position: lens.known })
}

/// A request's filters, with its names folded once.
struct Filter<'r> {
    request: &'r List,
    subject: Option<String>,
    attribute: Option<String>,
    words: Option<String>,
}

impl<'r> Filter<'r> {
    fn new(request: &'r List) -> Self {
        let (subject, attribute) =
            (request.subject.as_deref().map(fold), request.attribute.as_deref().map(fold_attribute));
        Self { request, subject, attribute, words: request.contains.as_deref().map(fold) }
    }

    fn admits<'a>(&self, judge: &Judge<'a>, record: StoredRecord<'a>) -> bool {
        let (List { ids, scope, scopes, kind, kinds, source, writer, origin, thread, since, until, .. }, lens) =
            (self.request, &judge.lens);
        let is_named = |attribute: bool, wanted: &Option<String>| {
            wanted.as_deref().is_none_or(|wanted| {
                let own =
                    record.key().map(|key| if attribute { fold_attribute(&key.attribute) } else { fold(&key.subject) });
                own.is_some_and(|own| {
                    own == wanted || judge.aliases(&[record.scope()]).names(attribute, wanted).contains(own.as_str())
                })
            })
        };
        let holds_words = |words: &String| {
            let key =
                record.key().map(|key| format!("{} {} {}", key.subject, key.attribute, key.value)).unwrap_or_default();
            let text = fold(&format!("{} {key} {}", record.text(), record.arguments().join(" ")));
            words.split(' ').all(|word| text.contains(word))
        };
        let wants_drafts = kind.is_some() || ids.is_some() || self.words.is_some();
        kind.is_none_or(|kind| kind == record.kind())
            && kinds
                .as_ref()
                .map_or(record.kind() != Kind::Draft || wants_drafts, |kinds| kinds.contains(&record.kind()))
            && origin.is_none_or(|origin| origin == record.body.origin)
            && thread.as_deref().is_none_or(|thread| record.body.thread.as_deref() == Some(thread))
            && source.as_deref().is_none_or(|source| record.source() == Some(source))
            && writer.as_deref().is_none_or(|writer| record.writer() == writer)
            && scope.as_deref().is_none_or(|scope| within(record.scope(), scope))
            && scopes.as_ref().is_none_or(|scopes| scopes.iter().any(|scope| within(record.scope(), scope)))
            && since.is_none_or(|since| record.stated_at() >= since.start)
            && until.is_none_or(|until| record.stated_at() < until.start)
            && metadata::passes(record, self.request.metadata.as_ref())
            && (lens.in_session(record) || ids.is_some())
            && lens.shown(record.at).is_some()
            && !record.is_past_state(lens.known)
            && is_named(false, &self.subject)
            && is_named(true, &self.attribute)
            && self.words.as_ref().is_none_or(holds_words)
    }
}
