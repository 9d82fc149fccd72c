//! The bundle: a bounded working set for a prompt. Directives come first, then the evidence that fits.

mod directives;
mod evidence;
mod fitting;
mod later;
mod lean;
mod lines;
mod linked;
mod notes;
mod page;
mod profile;
mod reader;
mod shared;
mod turns;
mod upcoming;
mod waiting;
mod why;

use std::collections::VecDeque;

use page::Page;
use reader::Reader;
use rustc_hash::FxHashMap;
pub(crate) use shared::{recall_shared, why_shared};
use stillso_space::log::Ref;
use stillso_types::api::{Bundle, Directive, Evidence, Kind, LeftOut, Reason, Recall, Trace, WarningCode};
use stillso_types::error::Result;
pub(crate) use why::why;

use crate::aids::Aids;
use crate::judge::Assessment;
use crate::lens::Lens;
use crate::policy::PolicyInForce;
use crate::reading::{show, unwritten_work};
use crate::warnings::{self, warning};

/// The closest misses that a bundle lists.
const LEFT_OUT: usize = 20;

/// A record that is in.
struct Item<'a> {
    found: Assessment<'a>,
    score: f32,
    line: String,
    /// The passage that its line quotes, if not its whole text.
    excerpt: Option<String>,
}

/// A recall in progress.
struct Selection<'a> {
    reader: Reader<'a>,
    page: Page,
    /// The most items of evidence.
    limit: usize,
    directives: Vec<Item<'a>>,
    profile: Vec<Item<'a>>,
    /// What the profile had no room for, or holds no longer, best first.
    beyond_profile: Vec<profile::Candidate<'a>>,
    evidence: Vec<Item<'a>>,
    upcoming: Vec<Item<'a>>,
    /// The long records that were passed over, and get the room that is left at the end.
    postponed: Vec<(Ref, f32)>,
    /// The matches that have given way, and wait for their turn, best first.
    waiting: VecDeque<(Ref, f32)>,
    /// What was decided for each record that was looked at. No reasons means that it is in.
    decided: FxHashMap<Ref, Vec<Reason>>,
    /// The misses that may be listed, closest first.
    misses: Vec<Ref>,
    /// The records that may or may not apply, for want of a context.
    unplaced: Vec<Ref>,
    places: linked::BySameMatter,
}

impl<'a> Selection<'a> {
    fn run(lens: Lens<'a>, request: &'a Recall, aids: &Aids<'a>) -> Result<Self> {
        let mut selection = Self::new(lens, request, aids)?;
        let optional = selection.admit_required_directives()?;
        selection.admit_optional_directives(optional);
        selection.admit_profile();
        selection.admit_the_rest(aids);
        Ok(selection)
    }

    fn new(lens: Lens<'a>, request: &'a Recall, aids: &Aids<'a>) -> Result<Self> {
        let reader = Reader::new(lens, request, aids)?;
        let page = Page::new(reader.budget, &reader.judge.lens, reader.lean);
        let (directives, evidence, upcoming, postponed, waiting, decided, misses, unplaced, places) =
            Default::default();
        Ok(Self {
            reader,
            page,
            limit: request.limit.map_or(usize::MAX, |limit| limit as usize),
            directives,
            profile: Vec::new(),
            beyond_profile: Vec::new(),
            evidence,
            upcoming,
            postponed,
            waiting,
            decided,
            misses,
            unplaced,
            places,
        })
    }

    /// All that comes after the directives.
    fn admit_the_rest(&mut self, aids: &Aids) {
        let warned = unwritten_work(&self.reader.present, self.reader.scopes);
        warned.into_iter().for_each(|warning| self.page.warn(warning));
        if aids.degraded {
            let message = "Search by meaning was not fully available, so some relevant records may be missing.";
            self.page.warn(warning(WarningCode::Degraded, [], message.to_owned()));
        }
        let missed_directives = std::mem::take(&mut self.misses);
        self.admit_evidence();
        self.misses.truncate(LEFT_OUT - missed_directives.len().min(LEFT_OUT / 4));
        self.misses.extend(missed_directives.into_iter().rev());
        self.warn_last();
    }

    fn is_in(&self, at: Ref) -> bool {
        self.decided.get(&at).is_some_and(Vec::is_empty)
    }

    /// As [`Self::is_in`], but also true of a turn of which the profile has only some sentences.
    fn is_quoted(&self, at: Ref) -> bool {
        self.is_in(at) || self.profile.iter().any(|item| item.found.record.at == at)
    }

    /// Notes why a record stays out. One that has expired or is another session's is not even listed.
    fn leave_out(&mut self, at: Ref, reasons: Vec<Reason>) {
        let is_secret = reasons.iter().any(|reason| matches!(reason, Reason::Expired | Reason::OtherSession));
        let only_unplaced = reasons == [Reason::ContextUnknown];
        if self.decided.insert(at, reasons).is_none() && !is_secret {
            self.misses.push(at);
            self.unplaced.extend(only_unplaced.then_some(at));
        }
    }

    /// The warnings that sum up what was admitted.
    fn warn_last(&mut self) {
        let lens = &self.reader.judge.lens;
        let unplaced: Vec<_> = self.unplaced.iter().filter_map(|&at| lens.log().record(at)).collect();
        warnings::context_unknown(lens, &unplaced).into_iter().for_each(|warning| self.page.warn(warning));
        let stale =
            self.directives.iter().chain(&self.evidence).filter(|item| item.found.stale).map(|item| item.found.record);
        // Each item's own line says that it is stale, and an empty section says that it is empty.
        self.page.warnings.extend(warnings::stale(stale.collect()));
        if self.evidence.is_empty() && self.upcoming.is_empty() && self.profile.is_empty() {
            self.page.nothing_found(self.is_crowded_out());
        }
    }

    /// Whether some evidence was left out for want of room.
    fn is_crowded_out(&self) -> bool {
        let log = self.reader.judge.lens.log();
        self.decided.iter().any(|(&at, reasons)| {
            *reasons == [Reason::OverBudget] && log.record(at).is_some_and(|record| record.is_searchable())
        })
    }

    /// The text and its size.
    fn render(&self) -> (String, u32, u32) {
        let lines = |items: &'_ [Item]| items.iter().map(|item| item.line.clone()).collect::<Vec<_>>();
        self.page.render(&[&self.directives, &self.profile, &self.evidence, &self.upcoming].map(|items| lines(items)))
    }

    fn to_bundle(&self) -> Bundle {
        let (lens, log) = (&self.reader.judge.lens, self.reader.judge.lens.log());
        let (text, tokens, stable_lines) = self.render();
        let ids = |test: &dyn Fn(Kind) -> bool| {
            let records = self
                .directives
                .iter()
                .chain(&self.profile)
                .chain(&self.evidence)
                .chain(&self.upcoming)
                .map(|item| item.found.record);
            records.filter(|record| test(record.kind())).map(|record| record.id().to_owned()).collect()
        };
        let trace = Trace {
            decisions: ids(&|kind| kind == Kind::Decision),
            lessons: ids(&|kind| kind == Kind::Lesson),
            records: ids(&|_| true),
            policy_version: PolicyInForce::version(lens.space, log.len()),
        };
        let missed = |&at: &Ref| {
            Some(LeftOut {
                id: lens.id(at)?.to_owned(),
                reasons: self.decided.get(&at).filter(|reasons| !reasons.is_empty())?.clone(),
            })
        };
        let directive = |Item { found, .. }: &Item| Directive {
            record: show(&self.reader.present.lens, found.record),
            authorised_by: lines::authoriser(found).to_owned(),
            status: found.status,
            citation: self.reader.present.lens.citation(found.record),
        };
        let evidence = |Item { found, score, excerpt, .. }: &Item| Evidence {
            record: show(lens, found.record),
            status: found.status,
            score: (f64::from(*score) * 1e4).round() / 1e4,
            standing: found.acceptance.standing,
            age_days: found.age_days(lens.known_time),
            changed_by: lens.ids(found.changed_by.iter().copied()),
            excerpt: excerpt.clone(),
            citation: lens.citation(found.record),
        };
        Bundle {
            text,
            tokens,
            stable_lines,
            profile: self.profile.iter().map(evidence).collect(),
            directives: self.directives.iter().map(directive).collect(),
            evidence: self.evidence.iter().map(evidence).collect(),
            upcoming: self.upcoming.iter().map(evidence).collect(),
            left_out: self.misses.iter().filter_map(missed).take(LEFT_OUT).collect(),
            warnings: self.page.warnings.clone(),
            trace,
            receipt: None,
            position: log.len(),
        }
    }
}

pub(crate) fn recall<'a>(lens: Lens<'a>, request: &'a Recall, aids: &Aids<'a>) -> Result<Bundle> {
    Selection::run(lens, request, aids).map(|selection| selection.to_bundle())
}
