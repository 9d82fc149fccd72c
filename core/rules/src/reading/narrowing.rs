//! Narrows a listing to the records that may pass its filter, so that its cost does not grow with the rest of the log.

use std::borrow::Cow;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use stillso_space::log::Ref;
use stillso_space::space::{Key, Lookup};
use stillso_types::api::{List, Position};
use stillso_types::names::{fold, fold_attribute};
use stillso_types::sorting::Collecting;

use crate::lens::Lens;

/// So few candidates are tested in less time than a better list takes to find.
const FEW: usize = 32;

/// Ascending lists of positions, which between them hold every record that is wanted.
type Lists<'a> = Vec<Cow<'a, [Ref]>>;

/// The positions within `range` of all records that pass the filter and of some others, in the order that it asks for.
pub(super) fn candidates<'a>(lens: &Lens<'a>, filter: &List, range: Range<Ref>) -> Box<dyn Iterator<Item = Ref> + 'a> {
    let newest_first = filter.newest_first == Some(true);
    let every = Ref::between(range.start.position_before(), range.end.position_before());
    match narrowest(lens, filter) {
        Some(lists) => Box::new(merged(lists, range, newest_first)),
        None if newest_first => Box::new(every.rev()),
        None => Box::new(every),
    }
}

/// The shortest lists so far.
struct Best<'a> {
    lists: Option<Lists<'a>>,
    size: usize,
}

impl<'a> Best<'a> {
    /// Takes these lists if they are shorter, and reads no more of them than it takes to tell.
    fn offer(&mut self, lists: &mut dyn Iterator<Item = &'a [Ref]>) {
        let (mut kept, mut size) = (Vec::new(), 0);
        for list in lists {
            size += list.len();
            if size >= self.size {
                return;
            }
            kept.push(Cow::Borrowed(list));
        }
        *self = Self { lists: Some(kept), size };
    }
}

/// `None` if every entry must be tested.
fn narrowest<'a>(lens: &Lens<'a>, filter: &List) -> Option<Lists<'a>> {
    let space = lens.space;
    if let Some(ids) = &filter.ids {
        let named: BTreeSet<Ref> = ids.iter().filter_map(|id| space.find(id)).collect_set();
        return Some(vec![named.into_iter().collect()]);
    }
    let mut best = Best { lists: None, size: space.position() as usize };
    let subject = filter.subject.as_deref().map(fold);
    let subjects = subject.as_ref().map(|subject| space.ever_joined(false, subject));
    if let Some(subjects) = &subjects {
        best.offer(&mut subjects.iter().map(|subject| space.lookup(Lookup::Subject(subject))));
    }
    if let Some(thread) = &filter.thread {
        best.offer(&mut [space.lookup(Lookup::Thread(thread))].into_iter());
    }
    for name in [&filter.source, &filter.writer].into_iter().flatten() {
        best.offer(&mut space.find_name(name).map(|name| space.lookup(Lookup::Using(name))).into_iter());
    }
    for kinds in [filter.kind.as_ref().map(std::slice::from_ref), filter.kinds.as_deref()].into_iter().flatten() {
        best.offer(&mut kinds.iter().map(|&kind| space.lookup(Lookup::OfKind(kind))));
    }
    let named = filter.scope.as_ref().map(std::slice::from_ref).or(filter.scopes.as_deref());
    let Some(scopes) = named.or(lens.handle.scopes.as_deref()) else { return best.lists };
    let within = scopes.iter().flat_map(|scope| space.names_within(scope));
    // A bounded handle also reads what comes down from the scopes above its own.
    let above =
        scopes.iter().filter(|_| named.is_none()).flat_map(|scope| stillso_types::names::upwards(scope).skip(1));
    best.offer(
        &mut within
            .chain(above.filter_map(|scope| space.find_name(scope)))
            .map(|name| space.lookup(Lookup::Using(name))),
    );

    if let (Some(scopes), Some(subjects), Some(attribute)) = (named, subjects, &filter.attribute)
        && best.size > FEW
    {
        return Some(vec![on_key(lens, scopes, &subjects, &fold_attribute(attribute)).into()]);
    }
    best.lists
}

fn on_key(lens: &Lens, scopes: &[String], subjects: &BTreeSet<&str>, attribute: &str) -> Vec<Ref> {
    let attributes = lens.space.ever_joined(true, attribute);
    let mut found = Vec::new();
    for scope in super::scopes_in(lens, Some(scopes)) {
        for (subject, attribute) in subjects.iter().flat_map(|subject| attributes.iter().map(move |it| (subject, it))) {
            for lists in
                [false, true].map(|directive| lens.space.claims_on(scope, &Key::new(directive, subject, attribute)))
            {
                let claims = lists.into_iter().flat_map(|lists| lists.vouched.iter().chain(&lists.unvouched));
                found.extend(claims.map(|&(_, at)| at));
            }
        }
    }
    found.sort_unstable();
    found
}

/// The positions of all the lists within `range`, in order and each once.
fn merged(lists: Lists<'_>, range: Range<Ref>, newest_first: bool) -> impl Iterator<Item = Ref> {
    let rank = move |at: Ref| if newest_first { at.position() } else { Position::MAX - at.position() };
    // The next position of each list, with the list's number and the position's place in it.
    let mut heads = BinaryHeap::new();
    for (number, list) in lists.iter().enumerate() {
        let place = match newest_first {
            true => list.partition_point(|&at| at < range.end).wrapping_sub(1),
            false => list.partition_point(|&at| at < range.start),
        };
        heads.extend(list.get(place).map(|&at| (rank(at), at, number, place)));
    }
    let mut last = None;
    let all = std::iter::from_fn(move || {
        let (_, at, number, place) = heads.pop()?;
        let place = if newest_first { place.wrapping_sub(1) } else { place + 1 };
        heads.extend(lists.get(number)?.get(place).map(|&at| (rank(at), at, number, place)));
        Some(at)
    });
    all.take_while(move |at| range.contains(at)).filter(move |&at| last.replace(at) != Some(at))
}
