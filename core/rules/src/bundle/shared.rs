//! One bundle from several spaces. Each has its own selection, and they take turns to write on one page.

use std::cmp::Reverse;
use std::rc::Rc;

use stillso_types::api::{Bundle, Evidence, Explanation, Recall, WarningCode, Why};
use stillso_types::error::Result;
use stillso_types::sorting::Sorting;

use super::page::{Page, cost};
use super::{Item, LEFT_OUT, Selection, why};
use crate::aids::Aids;
use crate::quoting::quote;
use crate::sharing::{Member, OWN, Spaces, holder, own, shared_known_at, shared_scopes};
use crate::warnings::warning;

/// What a line takes beside its text, roughly, in tokens.
const LINE_TOKENS: u32 = 35;
const LEAN_LINE_TOKENS: u32 = 15;
/// Room is held for at most this many of a shared space's matches.
const HELD_ITEMS: usize = 64;

/// Where one selection stands among the spaces of its recall.
#[derive(Clone)]
pub(super) struct Among<'a> {
    pub spaces: Rc<Spaces<'a>>,
    pub place: usize,
    pub name: &'a str,
}

pub(crate) fn recall_shared(members: &[Member], request: &Recall, aids: &Aids) -> Result<Bundle> {
    let shared_request = for_shared(members, request)?;
    let (parts, page) = select(members, request, &shared_request, aids)?;
    Ok(join(members, parts, page))
}

pub(crate) fn why_shared(members: &[Member], request: &Why, aids: &Aids) -> Result<Explanation> {
    let (place, member) = holder(members, &request.id, request.space.as_deref())?;
    let recall = request.recall();
    let shared_request = for_shared(members, &recall)?;
    let asked = if place == OWN { &recall } else { &shared_request };
    let mut answer = why::explain_record(member.lens.clone(), request, asked, aids, &|| {
        select(members, &recall, &shared_request, aids).map(|(mut parts, _)| parts.swap_remove(place))
    })?;
    if place != OWN {
        answer.message += &format!(" It is in the shared space {}.", quote(member.name));
    }
    Ok(Explanation { space: Some(member.name.to_owned()), position: own(members)?.lens.known, ..answer })
}

/// The request as it is put to a shared space, where the names of a customer's session and thread mean nothing.
fn for_shared(members: &[Member], request: &Recall) -> Result<Recall> {
    let own = &own(members)?.lens;
    Ok(Recall {
        scopes: shared_scopes(own.scopes(request.scopes.as_deref())?),
        known_at: shared_known_at(own, request.known_at)?,
        session: None,
        exclude_thread: None,
        profile: None,
        ..request.clone()
    })
}

/// Lends the page to one selection for one step.
fn on_page<'a, T>(page: &mut Page, part: &mut Selection<'a>, step: impl FnOnce(&mut Selection<'a>) -> T) -> T {
    std::mem::swap(page, &mut part.page);
    let outcome = step(part);
    std::mem::swap(page, &mut part.page);
    outcome
}

/// Fills one page: every space's constraints and instructions, then their preferences, then their evidence.
fn select<'a>(
    members: &[Member<'a>],
    request: &'a Recall,
    shared_request: &'a Recall,
    aids: &Aids<'a>,
) -> Result<(Vec<Selection<'a>>, Page)> {
    let mut parts = Vec::new();
    for (place, member) in members.iter().enumerate() {
        let request = if place == OWN { request } else { shared_request };
        parts.push(Selection::new(member.lens.clone(), request, &Aids { memo: member.memo, ..*aids })?);
    }
    let spaces = Rc::new(Spaces {
        judges: parts.iter().map(|part| part.reader.judge.clone()).collect(),
        present: parts.iter().map(|part| part.reader.present.clone()).collect(),
        scopes: parts.iter().take(1).flat_map(|own| own.reader.governed.clone()).collect(),
    });
    let mut page = Selection::new(own(members)?.lens.clone(), request, aids)?.page;
    let mut waiting = Vec::new();
    for (place, (part, member)) in parts.iter_mut().zip(members).enumerate() {
        part.reader.among = Some(Among { spaces: spaces.clone(), place, name: member.name });
        waiting.push(on_page(&mut page, part, Selection::admit_required_directives)?);
    }
    for (part, waiting) in parts.iter_mut().zip(waiting) {
        on_page(&mut page, part, |part| part.admit_optional_directives(waiting));
        for item in &part.directives {
            part.reader.warning_across_spaces(item.found.record).into_iter().for_each(|warning| page.warn(warning));
        }
    }
    if let Some(own) = parts.get_mut(OWN) {
        on_page(&mut page, own, Selection::admit_profile);
    }
    admit_evidence(members, &mut parts, &mut page, aids);

    let is_empty =
        parts.iter().all(|part| part.evidence.is_empty() && part.upcoming.is_empty() && part.profile.is_empty());
    page.warnings.retain(|warning| warning.code != WarningCode::NothingFound);
    if is_empty {
        page.nothing_found(parts.iter().any(Selection::is_crowded_out));
    }
    for member in members.iter().skip(1).filter(|member| member.lens.log().is_empty()) {
        let message = format!("The shared space {} holds nothing. Check its name.", quote(member.name));
        page.warnings.push(warning(WarningCode::Degraded, [], message));
    }
    Ok((parts, page))
}

/// Scores from two indexes do not compare, so each space may claim an equal share of the room and of the `limit`. The
/// own space goes first, with all that the others have no use for, and what it leaves goes to them.
fn admit_evidence<'a>(members: &[Member<'a>], parts: &mut [Selection<'a>], page: &mut Page, aids: &Aids<'a>) {
    page.open_evidence();
    let mut free_places = parts.first().map_or(0, |own| own.limit);
    let (room_each, places_each) = (page.room / parts.len() as u32, free_places / parts.len());
    let claims: Vec<(u32, usize)> = parts.iter().skip(1).map(|part| claim(part, room_each, places_each)).collect();
    for (place, (part, member)) in parts.iter_mut().zip(members).enumerate() {
        let later = || claims.iter().skip(place);
        let held = later().map(|&(room, _)| room).sum::<u32>().min(page.room);
        part.limit = free_places.saturating_sub(later().map(|&(_, places)| places).sum());
        page.room -= held;
        on_page(page, part, |part| part.admit_the_rest(&Aids { degraded: member.degraded, ..*aids }));
        page.room += held;
        free_places = free_places.saturating_sub(part.evidence.len());
    }
}

/// The tokens and the places that a shared space's best matches would take, within its share.
fn claim(part: &Selection, room: u32, places: usize) -> (u32, usize) {
    let reader = &part.reader;
    let beside_text = if reader.lean { LEAN_LINE_TOKENS } else { LINE_TOKENS };
    let most = places.min(HELD_ITEMS).min((room / beside_text) as usize);
    let (mut tokens, mut items) = (0, 0);
    for record in reader.ranked(most).into_iter().filter_map(|(at, _)| reader.judge.lens.shown(at)) {
        if !reader.is_filtered(record) {
            tokens = room.min(tokens + beside_text + cost(&record.text()));
            items += 1;
        }
    }
    (tokens, items)
}

/// Puts the selections together, and names each item's space.
fn join<'a>(members: &[Member<'a>], mut parts: Vec<Selection<'a>>, page: Page) -> Bundle {
    let mut bundles: Vec<Bundle> =
        parts.iter().zip(members).map(|(part, member)| labelled(part, member.name)).collect();
    let mut directives = Vec::new();
    let (mut evidence, mut upcoming) = (Vec::new(), Vec::new());
    for (place, (part, bundle)) in parts.iter_mut().zip(&mut bundles).enumerate() {
        let words = words_matched(part);
        directives.extend(part.directives.drain(..).zip(bundle.directives.drain(..)).map(|pair| (place, pair)));
        evidence.extend(words.into_iter().zip(part.evidence.drain(..).zip(bundle.evidence.drain(..))));
        upcoming.extend(part.upcoming.drain(..).zip(bundle.upcoming.drain(..)));
    }
    // Both sorts are stable, so the order within each space holds.
    directives.order_by_key(|(place, (item, _))| (item.found.record.kind(), *place == OWN));
    evidence.order_by_key(|&(words, _)| Reverse(words));

    let (mut own, mut bundle) = (parts.swap_remove(OWN), bundles.remove(OWN));
    (own.directives, bundle.directives) = directives.into_iter().map(|(_, pair)| pair).unzip();
    (own.evidence, bundle.evidence) = evidence.into_iter().map(|(_, pair)| pair).unzip::<_, _, Vec<Item>, _>();
    (own.upcoming, bundle.upcoming) = upcoming.into_iter().unzip();
    lower_scores_into_order(&mut bundle.evidence);
    for other in bundles {
        bundle.left_out.truncate(LEFT_OUT - other.left_out.len().min(LEFT_OUT / members.len()));
        bundle.left_out.extend(other.left_out);
        bundle.trace.decisions.extend(other.trace.decisions);
        bundle.trace.lessons.extend(other.trace.lessons);
        bundle.trace.records.extend(other.trace.records);
    }
    bundle.left_out.truncate(LEFT_OUT);
    own.page = page;
    (bundle.text, bundle.tokens, bundle.stable_lines) = own.render();
    Bundle { warnings: own.page.warnings, ..bundle }
}

fn labelled(part: &Selection, space: &str) -> Bundle {
    let mut bundle = part.to_bundle();
    let directives = bundle.directives.iter_mut().map(|item| &mut item.record);
    let evidence =
        bundle.evidence.iter_mut().chain(&mut bundle.upcoming).chain(&mut bundle.profile).map(|item| &mut item.record);
    directives.chain(evidence).for_each(|record| record.space = Some(space.to_owned()));
    bundle
}

/// For each piece of evidence, how many of the query's words it holds, or any that its space ranks below it does.
/// Unlike a score, that means the same in every space.
fn words_matched(part: &Selection) -> Vec<usize> {
    let mut most = 0;
    let from_last = part.evidence.iter().rev().map(|item| {
        most = most.max(part.reader.matches(item.found.record).len());
        most
    });
    let mut counts: Vec<usize> = from_last.collect();
    counts.reverse();
    counts
}

/// No item scores above the one before it, as in any bundle.
fn lower_scores_into_order(evidence: &mut [Evidence]) {
    let mut ceiling = f64::INFINITY;
    for item in evidence {
        ceiling = ceiling.min(item.score);
        item.score = ceiling;
    }
}
