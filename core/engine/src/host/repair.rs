//! Checks a whole log against its hashes, and rewrites a damaged one from what can be salvaged.

use std::collections::{BTreeMap, BTreeSet};

use stillso_space::log::chain::Chain;
use stillso_space::log::seal::{Remark, Row};
use stillso_space::log::{Act, Content, Doubt, Entry, Event, Keyed, Ref};
use stillso_space::space::Space;
use stillso_types::api::{Position, Problem, ProblemCode, Repaired, Verification};
use stillso_types::error::Result;
use stillso_types::names::{fold, fold_attribute};
use stillso_types::sorting::Collecting;
use stillso_types::time;

use super::Session;
use super::catch_up::PAGE_ROWS;
use super::commit::PendingCommit;
use super::head::{Head, LONGEST_LOG, replaced};
use super::scratch::Scratch;
use super::turns::Contest;

/// What a pass over the store found.
struct Survey {
    /// A blank one, if the store's is damaged.
    head: Head,
    problems: Vec<Problem>,
    /// The length of the log, counting what is missing.
    length: Position,
    /// The entries whose envelopes are intact, if they were asked for.
    entries: BTreeMap<Ref, Entry>,
    /// What the edited payloads now say. It is not trusted, but shows which key they spoke of.
    hints: BTreeMap<Ref, Content>,
    /// The log in memory is the start of the store's, so it can fill the gaps.
    remembered: bool,
}

impl Session {
    async fn survey(&self, keep_entries: bool) -> Result<Survey> {
        loop {
            if let Some(survey) = self.try_survey(keep_entries).await? {
                return Ok(survey);
            }
        }
    }

    /// `None` if something was erased meanwhile, which makes the pages disagree.
    async fn try_survey(&self, keep_entries: bool) -> Result<Option<Survey>> {
        let known = self.engine.head();
        let (mut chain, mut entries, mut hints) = (Chain::strict(), BTreeMap::new(), BTreeMap::new());
        let (mut first, mut after, mut diverged) = (None, 0, false);
        let (bytes, head) = loop {
            let (bytes, rows) = self.rows(after, PAGE_ROWS).await?;
            let head = Head::salvage(&bytes)?;
            if head.as_ref().is_some_and(|head| !head.keeps(first.get_or_insert_with(|| head.clone()))) {
                return Ok(None);
            }
            for row @ Row(at, ..) in &rows {
                let entry = chain.take(row)?;
                diverged |= *at == known.tip.position && entry.is_some() && chain.tip() != known.tip;
                if keep_entries {
                    let lacks_content = entry.as_ref().is_none_or(|entry| entry.content.is_none());
                    hints
                        .extend(lacks_content.then(|| row.content()).flatten().map(|content| (Ref::new(*at), content)));
                    entries.extend(entry.map(|entry| (Ref::new(*at), entry)));
                }
            }
            after += PAGE_ROWS;
            let ended = head.as_ref().map_or(rows.is_empty(), |head| head.tip.position < after);
            if ended || after > LONGEST_LOG {
                break (bytes, head);
            }
        };
        chain.finish(head.as_ref().map(|head| head.tip));
        let (length, mut problems) = (chain.position(), chain.problems);
        let generation = head.as_ref().map_or(known.generation, |head| head.generation);
        let went_back = generation < known.generation || diverged || length < known.tip.position;
        if known.tip.position > 0 && generation <= known.generation && went_back {
            problems.push(replaced(known.tip));
        }
        problems.extend(head.is_none().then(Head::damage));
        let remembered = generation == known.generation && problems.iter().all(|p| p.code != ProblemCode::Replaced);
        let head = head.unwrap_or_default();
        let head = Head { bytes, generation: generation.max(known.generation), ..head };
        Ok(Some(Survey { head, problems, length, entries, hints, remembered }))
    }

    pub(crate) async fn verify_store(&self) -> Result<Verification> {
        let Survey { problems, length, .. } = self.survey(false).await?;
        let message = match problems.first() {
            None => format!("The log is as it was written. Entries checked: {length}."),
            Some(first) => format!("The store is damaged: {}. `repair` salvages what it can.", first.message),
        };
        Ok(Verification { ok: problems.is_empty(), problems, message, position: length })
    }

    pub(crate) async fn repair(&self) -> Result<Repaired> {
        // If the space still loads, as it may from a snapshot, it has what the log has lost.
        _ = self.catch_up().await;
        let repaired = self.in_turn(Box::pin(self.rewrite())).await?;
        self.catch_up().await?;
        self.after_write(0, true).await;
        Ok(repaired)
    }

    async fn rewrite(&self) -> Result<Repaired> {
        let mut survey = self.survey(true).await?;
        let mut contest = Contest::default();
        loop {
            let problems = std::mem::take(&mut survey.problems);
            if problems.is_empty() {
                let message = "The log is as it was written, so nothing was changed.".to_owned();
                return Ok(Repaired { problems, lost: 0, doubted: vec![], message, position: survey.length });
            }
            let (scratch, lost, doubted) = self.salvage(&mut survey)?;
            let mut pending = PendingCommit::replacing(survey.head.clone(), self.now);
            pending.next_expiry = scratch.space.next_expiry();
            let mut entries = scratch.added;
            let remark = entries.pop();
            pending.seal(entries, self.draw());
            let lost_count = lost.len() as u32;
            pending
                .change
                .rows
                .extend(remark.map(|entry| pending.head.tip.seal_remark(&entry, &Remark::Repair { lost })));
            let position = pending.head.tip.position;
            if self.append(pending).await? {
                let message = match lost_count {
                    0 => "The log was rewritten from all that the store holds.".to_owned(),
                    _ => format!(
                        "The log was rewritten. Entries lost: {lost_count}. They may have changed or ended facts that \
                         now stand again, so review those."
                    ),
                };
                return Ok(Repaired { problems, lost: lost_count, doubted, message, position });
            }
            let beaten = survey.head;
            // A space that no longer loads can claim no turn, and is written to by few.
            _ = self.claim_turn(&mut contest).await;
            survey = self.survey(true).await?;
            beaten.expect_moved(&survey.head.bytes)?;
        }
    }

    /// A sound log in which every survivor keeps its position, ending in a place for the remark. Also returns the
    /// positions that were lost, and the ids of the claims that this puts in doubt.
    fn salvage(&self, survey: &mut Survey) -> Result<(Scratch, Vec<Ref>, Vec<String>)> {
        if survey.remembered && self.engine.peek().opened_on.is_none() {
            for (at, entry) in Ref::between(0, survey.length).zip(self.engine.peek().space.entries()) {
                survey.entries.insert(at, entry.clone());
            }
        }
        let erased: BTreeSet<Ref> = survey.entries.values().flat_map(|entry| entry.act.erases()).copied().collect_set();
        let scopes: BTreeSet<Ref> = survey.entries.values().filter_map(scope_of).collect_set();
        let (mut scratch, mut lost) = (Scratch::default(), Vec::new());
        for at in Ref::between(0, survey.length) {
            let found = survey.entries.remove(&at);
            let whole = found.as_ref().is_some_and(|entry| entry.content.is_some() || !entry.act.has_content());
            let mut entry =
                found.unwrap_or(Entry { time: scratch.time(), actor: Ref::NONE, act: Act::Skip, content: None });
            if erased.contains(&at) {
                entry.content = None;
            } else if !whole {
                lost.push(at);
                if scopes.contains(&at) {
                    // Records need a scope to be found in.
                    (entry.act, entry.content) = (Act::Name, Some(Content::Text(format!("recovered/{at}").into())));
                }
            }
            scratch.push_as_dated(entry)?;
        }

        let mut doubted = BTreeSet::new();
        let actor = scratch.name(&self.handle.actor, self.now)?;
        for &cause in &lost {
            for (record, id) in displaced(&scratch.space, cause, survey.hints.get(&cause)) {
                let from = scratch.space.entry(cause).map_or(self.now, |entry| entry.time);
                let doubt = Doubt { cause, from, until: time::NEVER, yields: true, scope: None };
                let act = Act::Event { record, event: Box::new(Event::Doubt(doubt)) };
                scratch.push(Entry { time: self.now, actor, act, content: None })?;
                doubted.insert(id);
            }
        }
        scratch.close_gaps(&self.handle.actor, self.now)?;
        scratch.push(Entry { time: self.now, actor, act: Act::Skip, content: None })?;
        Ok((scratch, lost, doubted.into_iter().collect()))
    }
}

fn scope_of(entry: &Entry) -> Option<Ref> {
    match &entry.act {
        Act::Assert(header) => Some(header.scope),
        _ => None,
    }
}

/// The earlier claims that the lost record at `cause` replaced, or whose key it seems to have had.
fn displaced(space: &Space, cause: Ref, hint: Option<&Content>) -> Vec<(Ref, String)> {
    let folded = |key: &Keyed| (fold(&key.subject), fold_attribute(&key.attribute));
    let lost = space.entry(cause);
    let mut claims = match lost.map(|entry| &entry.act) {
        Some(Act::Assert(header)) => header.links.iter().flat_map(|links| links.replaces.clone()).collect(),
        _ => BTreeSet::new(),
    };
    if let Some(Content::Record(body)) = hint
        && let Some(key) = body.key().map(folded)
    {
        let scope = lost.and_then(scope_of);
        let earlier = Ref::between(0, cause.position_before()).filter_map(|at| space.record(at));
        let near = earlier.filter(|record| scope.is_none_or(|scope| scope == record.head.scope));
        claims.extend(near.filter(|record| record.key().map(folded).as_ref() == Some(&key)).map(|record| record.at));
    }
    claims.into_iter().filter_map(|at| Some((at, space.record(at)?.id().to_owned()))).collect()
}
