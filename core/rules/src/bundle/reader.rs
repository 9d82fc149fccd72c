//! The reader: what one recall may see, how it judges a record, and what it finds relevant.

use std::{cell::OnceCell, cell::RefCell, collections::BTreeSet};

use rustc_hash::FxHashMap;
use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_text::search::{Memo, Query, terms_of};
use stillso_text::statements::is_about;
use stillso_text::words::Asks;
use stillso_types::api::{Kind, Reason, Recall, Status, Warning};
use stillso_types::error::Result;
use stillso_types::limits::{self, at_most};
use stillso_types::names::{DEFAULT_SCOPE, within};
use stillso_types::sorting::Sorting;

use super::shared::Among;
use crate::aids::Aids;
use crate::authority::USER;
use crate::judge::{Assessment, Judge};
use crate::lens::Lens;
use crate::metadata;
use crate::plain::{Comparer, is_statement};

const DEFAULT_BUDGET: u32 = 2000;

/// Whether it is a turn of the assistant's. A tool's result is not.
pub(super) fn is_reply(record: StoredRecord) -> bool {
    record.kind() == Kind::Episode
        && !is_statement(record)
        && record.writer() != "agent:tool"
        && record.source() != Some("tool")
}

pub(super) struct Reader<'a> {
    pub request: &'a Recall,
    /// Judges evidence, at the times asked about.
    pub judge: Judge<'a>,
    /// Judges directives, which is always done now.
    pub present: Judge<'a>,
    /// Compares plain statements as `judge` sees them.
    pub comparer: Comparer<'a>,
    /// Likewise, as `present` does.
    pub present_comparer: Comparer<'a>,
    /// As `comparer`, with no regard to the query.
    pub unfocused_comparer: Comparer<'a>,
    /// `None` is all of them.
    pub scopes: Option<&'a [String]>,
    /// The scopes whose directives govern.
    pub governed: Vec<&'a str>,
    pub budget: u32,
    pub history: bool,
    pub lean: bool,
    /// For each outdated record that was followed, what stands in its place.
    pub heirs: RefCell<FxHashMap<Ref, Option<Ref>>>,
    /// Set if the recall draws on several spaces.
    pub among: Option<Among<'a>>,
    /// Whether the assistant's own turns may come in.
    replies: bool,
    asks_of_user: OnceCell<bool>,
    vector: Option<&'a [f32]>,
    memo: Option<&'a Memo>,
    /// `None` if it sees them all.
    partitions: Option<Vec<bool>>,
    /// Under a `metadata` filter, all the relevant records that pass it, best first.
    passing: OnceCell<Vec<(Ref, f32)>>,
}

impl<'a> Reader<'a> {
    pub fn new(lens: Lens<'a>, request: &'a Recall, aids: &Aids<'a>) -> Result<Self> {
        let budget = request.budget.unwrap_or(DEFAULT_BUDGET);
        at_most("budget", budget as usize, limits::BUDGET_TOKENS, "tokens")
            .map_err(|error| error.help("ask for fewer"))?;
        at_most("query", request.query.as_ref().map_or(0, String::len), limits::TEXT_BYTES, "bytes")?;
        metadata::check_filter(request.metadata.as_ref())?;
        let scopes = lens.scopes(request.scopes.as_deref())?;
        let lens = lens.in_setting(request.context.as_ref(), request.session.as_deref(), request.max_age)?;
        let lens = lens.with_present_approvals();
        let partitions = lens.searched_partitions(scopes);
        let present = Judge::new(lens.clone());
        let judge = Judge::new(lens.at(request.known_at, request.valid_at)?);
        let asks = |what: Asks| request.query.as_deref().is_some_and(|query| what.is_in(query));
        Ok(Self {
            request,
            comparer: Comparer::new(&judge, request.query.as_deref()),
            present_comparer: Comparer::new(&present, None),
            unfocused_comparer: Comparer::new(&judge, None),
            present,
            judge,
            scopes,
            governed: scopes.map_or_else(|| vec![DEFAULT_SCOPE], |scopes| scopes.iter().map(String::as_str).collect()),
            budget,
            // A profile holds only the present, so "where did I live before?" must be answered by the evidence.
            history: request.include_history.unwrap_or_else(|| request.profile == Some(true) && asks(Asks::Past)),
            replies: request.replies != Some(false) || asks(Asks::Replies),
            lean: request.lean == Some(true),
            heirs: RefCell::default(),
            among: None,
            asks_of_user: OnceCell::new(),
            vector: aids.vector,
            memo: aids.memo,
            partitions,
            passing: OnceCell::new(),
        })
    }

    pub fn comparer_of(&self, record: StoredRecord) -> &Comparer<'a> {
        if record.kind().is_directive() { &self.present_comparer } else { &self.comparer }
    }

    pub fn reaches(&self, record: StoredRecord) -> bool {
        match record.kind().is_directive() {
            true => self.governed.iter().any(|scope| within(scope, record.scope())),
            false => self.scopes.is_none_or(|scopes| self.judge.lens.reaches(scopes, record)),
        }
    }

    /// Judges a record in its own space, and then beside any others that are read.
    pub fn assess(&self, record: StoredRecord<'a>) -> Assessment<'a> {
        let mut found = self.assess_in_its_space(record);
        if let Some(among) = &self.among {
            among.spaces.adjust(among.place, &mut found);
        }
        found
    }

    /// The warning that a record of another space goes against this one.
    pub fn warning_across_spaces(&self, record: StoredRecord<'a>) -> Option<Warning> {
        let among = self.among.as_ref().filter(|_| record.key().is_some())?;
        among.spaces.adjust(among.place, &mut self.assess_in_its_space(record))
    }

    /// Evidence is judged in its own scope. A fact that is shared from above is judged where it is lent.
    fn assess_in_its_space(&self, record: StoredRecord<'a>) -> Assessment<'a> {
        let home = record.scope();
        if record.kind().is_directive() {
            return self
                .present
                .assess(if self.reaches(record) { &self.governed } else { std::slice::from_ref(&home) }, record);
        }
        let lent = self.scopes.filter(|scopes| {
            record.kind() == Kind::Fact && !scopes.iter().any(|scope| within(home, scope)) && self.reaches(record)
        });
        let borrowers = lent.into_iter().flatten().filter(|scope| within(scope, home));
        let best = borrowers.map(|scope| self.judge.assess(&[scope], record)).min_by_key(|found| found.reasons.len());
        let mut found = best.unwrap_or_else(|| self.judge.assess(&[home], record));
        // What had not been said yet is no evidence of the time asked about.
        let happened = record.terms().valid_from.map_or(record.stated_at(), |from| from.start);
        if found.status == Status::Historical && happened > self.judge.lens.valid_at {
            found.reasons.push(Reason::NotYetValid);
        }
        found
    }

    /// The record at `at`, if a bundle may hold it, the request's filters aside.
    pub fn usable(&self, at: Ref) -> Option<Assessment<'a>> {
        let record = self.judge.lens.shown(at).filter(|&record| self.reaches(record) && record.is_searchable())?;
        Some(self.assess(record)).filter(|found| found.is_admissible(self.history))
    }

    pub fn is_filtered(&self, record: StoredRecord) -> bool {
        let Recall { kinds, since, until, exclude_thread, .. } = self.request;
        kinds.as_ref().is_some_and(|kinds| !kinds.contains(&record.kind()))
            || !metadata::passes(record, self.request.metadata.as_ref())
            || (!self.replies && is_reply(record) && !self.names_only(record))
            || since.is_some_and(|since| record.stated_at() < since.start)
            || until.is_some_and(|until| record.stated_at() >= until.start)
            || (exclude_thread.is_some() && exclude_thread.as_deref() == record.body.thread.as_deref())
    }

    /// Whether the query asks about a reply by its content, as "what is Ao 26?" does, and not about the user.
    fn names_only(&self, reply: StoredRecord) -> bool {
        let query = self.request.query.as_deref().unwrap_or_default();
        let asked = terms_of(query);
        asked.len() > 1 && !is_about(query, USER) && asked.is_subset(&terms_of(&reply.text()))
    }

    /// Whether the query has a phrase of this sort.
    pub fn asks(&self, what: Asks) -> bool {
        self.request.query.as_deref().is_some_and(|query| what.is_in(query))
    }

    /// Whether the query says "I" or "my", and does not ask what the assistant said.
    pub fn asks_of_user(&self) -> bool {
        let is_of_user = || self.request.query.as_deref().is_some_and(|query| is_about(query, USER));
        *self.asks_of_user.get_or_init(|| is_of_user() && !self.asks(Asks::Replies))
    }

    pub fn has_vector(&self) -> bool {
        self.vector.is_some()
    }

    /// What keeps a piece of evidence out of this bundle, whatever else is in it.
    pub fn bars(&self, found: &Assessment) -> Vec<Reason> {
        let mut reasons = if found.is_admissible(self.history) { Vec::new() } else { found.reasons.clone() };
        reasons.extend(self.is_filtered(found.record).then_some(Reason::Filtered));
        reasons
    }

    /// The words of the query that a record holds.
    pub fn matches(&self, record: StoredRecord) -> BTreeSet<String> {
        &terms_of(self.request.query.as_deref().unwrap_or_default()) & &terms_of(&record.text())
    }

    pub fn has_query(&self) -> bool {
        self.query().is_some()
    }

    fn query(&self) -> Option<Query<'_>> {
        let (text, lens) = (self.request.query.as_deref().filter(|text| !text.trim().is_empty())?, &self.judge.lens);
        Some(Query {
            text,
            vector: self.vector,
            partitions: self.partitions.as_deref(),
            before: lens.known,
            now_ms: lens.known_time,
            memo: self.memo,
        })
    }

    /// The `k` best records with their scores. With no query, the newest.
    pub fn ranked(&self, k: usize) -> Vec<(Ref, f32)> {
        let lens = &self.judge.lens;
        match self.query() {
            Some(query) if self.request.metadata.is_some() => self.passing(&query).iter().copied().take(k).collect(),
            Some(query) => lens.space.search(&query, k),
            None => self.newest(Ref::between(0, lens.known), k),
        }
    }

    /// Those of the ascending `positions` that are relevant, best first.
    pub fn ranked_among(&self, positions: &[Ref]) -> Vec<(Ref, f32)> {
        let Some(query) = self.query() else { return self.newest(positions.iter().copied(), usize::MAX) };
        if self.request.metadata.is_some() {
            return self
                .passing(&query)
                .iter()
                .copied()
                .filter(|(at, _)| positions.binary_search(at).is_ok())
                .collect();
        }
        let mut hits = self.judge.lens.space.score_among(&query, positions);
        hits.order_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
        hits
    }

    /// The filter comes before the ranking, so that the records which fail it crowd out none that pass.
    fn passing(&self, query: &Query) -> &[(Ref, f32)] {
        self.passing.get_or_init(|| {
            let lens = &self.judge.lens;
            let records = lens.log().records().filter(|&record| !self.is_filtered(record));
            lens.space.search_among(query, &records.map(|record| record.at).collect::<Vec<_>>())
        })
    }

    fn newest(&self, positions: impl Iterator<Item = Ref>, k: usize) -> Vec<(Ref, f32)> {
        let lens = &self.judge.lens;
        let records = positions.filter(|&at| at <= lens.known).filter_map(|at| lens.log().record(at));
        let wanted =
            records.filter(|&record| record.is_searchable() && !self.is_filtered(record) && self.reaches(record));
        let mut dated: Vec<_> = wanted.map(|record| std::cmp::Reverse((record.stated_at(), record.at))).collect();
        if k < dated.len() {
            dated.select_nth_unstable(k);
            dated.truncate(k);
        }
        dated.order();
        dated.into_iter().map(|entry| (entry.0.1, 0.0)).collect()
    }
}
