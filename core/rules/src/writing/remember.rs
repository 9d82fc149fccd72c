//! `remember`: stores one record with the standing that the policy gives it.

use sha2::{Digest, Sha256};
use stillso_space::log::{Act, Content, Details, Header, Links, Ref};
use stillso_space::space::{Lookup, StoredRecord};
use stillso_text::statements::without_bundles;
use stillso_types::api::{
    Kind, Origin, Permit, Position, Reason, Remember, Remembered, Standing, TaskState, WriteEffect,
};
use stillso_types::conditions;
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::names::Role;
use stillso_types::time::{HOUR, Millis, NEVER};

use super::effect::{bearing, how_to_settle, message};
use super::likeness::{echo_root, last_touch_before, may_change, same_claim, similar};
use super::prepare::{Prepared, boxed};
use super::{Mode, Writer};
use crate::judge::Judge;
use crate::lens::Lens;
use crate::plain::freshness_by_words;
use crate::policy::PolicyInForce;
use crate::wording::latest;

const SESSION_LIFETIME: Millis = 24 * HOUR;
/// A longer request gets no `similar`.
const SIMILAR_ITEMS: usize = 20;

impl Writer<'_> {
    pub fn remember(&mut self, given: &Remember) -> Result<Remembered> {
        // An import's ids are derived from its texts, which must therefore stay as they are.
        let text = given.text.as_deref().filter(|text| !self.derived_ids && text.len() <= limits::TEXT_BYTES);
        match text.and_then(without_bundles) {
            Some(rest) => self.remember_beside_bundle(given, &rest),
            None => self.remember_as_given(given),
        }
    }

    pub(super) fn remember_as_given(&mut self, given: &Remember) -> Result<Remembered> {
        let state = (given.kind == Some(Kind::Task)).then_some(TaskState::Pending);
        self.remember_with(given, Links::default(), Details { state, ..Details::default() })
    }

    /// Runs one step for each item of a list, and puts the item's place in the path of any error.
    pub fn each<T, A>(
        &mut self,
        field: &str,
        items: &[T],
        mut step: impl FnMut(&mut Self, &T) -> Result<A>,
    ) -> Result<Vec<A>> {
        at_most(field, items.len(), limits::BATCH_ITEMS, "items")?;
        self.bulk |= items.len() > SIMILAR_ITEMS;
        let run = |(index, item)| step(self, item).map_err(|error: Error| error.at(&format!("{field}[{index}]")));
        items.iter().enumerate().map(run).collect()
    }

    pub fn remember_with(&mut self, given: &Remember, links: Links, details: Details) -> Result<Remembered> {
        let writer = match &self.mode {
            Mode::Applying { proposer, .. } => proposer,
            _ => &self.handle.actor,
        };
        let new = Prepared::new(&self.lens(), writer, given, links, details)?;
        let turn = self.quoted_turn(&new);
        let privileged =
            [("protected", given.protected.is_some()), ("fresh_for", given.fresh_for.is_some() && turn.is_none())];
        self.permit_fields(&new.scope, privileged)?;
        if let Some(earlier) = self.earlier_try(&new)? {
            return Ok(self.duplicate(earlier, "Nothing was written: this record is stored already."));
        }
        if let Some(seen) = given.if_position {
            self.check_unchanged("if_position", seen, |judge| last_touch_before(judge, &new, seen))?;
        }
        let quoted = turn.and_then(|turn| self.own_word(&new, turn)).or_else(|| self.quoted_person(&new));
        if let Some(rejected) = self.rejected_before(&new).filter(|_| quoted.is_none()) {
            return Ok(self.duplicate(
                rejected,
                "Nothing was written: a person has rejected this inference. Only a new observation can reopen it.",
            ));
        }
        let at = self.store(new, None)?;
        if matches!(self.mode, Mode::Applying { .. }) {
            self.put_in_force(at)?;
        } else if let Some(person) = quoted {
            self.grant(at, &person, None, None)?;
        }
        self.describe(at)
    }

    /// Only an authority may shield a record from displacement or from ageing.
    pub(super) fn permit_fields(&mut self, scope: &str, fields: [(&str, bool); 2]) -> Result<()> {
        for (field, _) in fields.into_iter().filter(|&(_, given)| given) {
            self.permit(Permit::Authority, &format!("set `{field}`"), scope, None).map_err(|error| error.at(field))?;
        }
        Ok(())
    }

    /// Fails if something was touched after the position that the caller saw. This request's own writes do not count.
    pub fn check_unchanged<'s>(
        &'s self,
        path: &str,
        seen: Position,
        touched: impl FnOnce(&Judge<'s>) -> Position,
    ) -> Result<()> {
        let touched = touched(&Judge::new(Lens { known: self.base, ..self.lens() }));
        if seen <= self.space.position() && (touched <= seen || touched > self.base) {
            return Ok(());
        }
        let cause = if touched > seen {
            format!("it changed at position {touched}, after {seen}")
        } else {
            format!("the log has no position {seen}")
        };
        Err(Error::new(Code::Outdated, cause).at(path).help("read it again, and decide on what you find"))
    }

    /// The record that an earlier try of this call wrote under the same id.
    pub fn earlier_try(&self, new: &Prepared) -> Result<Option<Ref>> {
        if let Some(id) = new.id.as_deref().filter(|_| !self.derived_ids && !matches!(self.mode, Mode::Applying { .. }))
        {
            crate::derived_ids::refuse_reserved_id(self.space, &self.handle, self.now, id)?;
        }
        let Some(at) = new.id.as_deref().and_then(|id| self.space.find(id)) else { return Ok(None) };
        match self.space.record(at) {
            Some(stored) if new.is_retry_of(stored) => Ok(Some(at)),
            None => Err(Error::new(Code::Erased, "the record with this id was erased")
                .at("id")
                .help("an id is never used again; a person may state it anew under another")),
            Some(_) => Err(Error::new(Code::IdTaken, "this id holds other content")
                .at("id")
                .help("use another id, or `correct` the stored record")),
        }
    }

    fn rejected_before(&self, new: &Prepared) -> Option<Ref> {
        let is_inference = new.body.origin == Origin::Inferred && matches!(self.mode, Mode::Direct);
        if !is_inference || self.space.lookup(Lookup::Rejected(&new.scope)).is_empty() {
            return None;
        }
        let (judge, when) = (Judge::new(self.lens()), new.body.terms.as_ref().and_then(|terms| terms.when.as_ref()));
        let mut rejected = super::rejected_alike(&judge, new).into_iter().rev();
        let again = rejected.find(|&old| {
            same_claim(&judge, old, &new.body)
                && conditions::same(old.when(), when)
                && judge.lens.acceptance(old).excluded == Some(Reason::Rejected)
        });
        again.map(|old| old.at)
    }

    /// Stages a record. By default the policy decides its standing.
    pub fn store(&mut self, mut new: Prepared, standing: Option<Standing>) -> Result<Ref> {
        let stated_anew = Role::of(&new.writer) == Role::Person && new.body.origin == Origin::Declared;
        if !stated_anew && new.body.kind != Kind::Draft && self.space.is_marked(&new.scope, &new.body) {
            return Err(Error::new(Code::Erased, "the same content was erased from this scope")
                .help("only a person can state it anew"));
        }
        self.require_quote(&new)?;
        let (policy, lens) = (PolicyInForce::now(self.space, &new.scope), self.lens());
        let replaces_vouched = new
            .links
            .replaces
            .iter()
            .filter_map(|&at| self.space.record(at))
            .any(|old| lens.best_acceptance(old).is_vouched());
        let standing = standing.unwrap_or_else(|| policy.standing(&new.writer, &new.body, replaces_vouched));
        if let Some(lifetime) = lifetime(&policy, &new) {
            new.body.terms.get_or_insert_default().expires_at.get_or_insert(self.now + lifetime);
        }
        let words_decide = policy.fresh_by_words || !policy.fresh_for.contains_key(&Kind::Fact);
        if let Some(period) = freshness_by_words(&new.body).filter(|_| words_decide) {
            new.body.terms.get_or_insert_default().fresh_for.get_or_insert(period);
        }
        if !new.links.based_on.is_empty() && new.links.corrects.is_none() {
            new.links.echoes = echo_root(&Judge::new(lens), &new);
        }
        if let Mode::Rehearsal(touched) = &mut self.mode {
            touched.scopes.insert(new.scope.clone());
            touched.records.extend(&new.links.based_on);
            touched.sensitive |= new.sensitive;
        }
        let (scope, source) =
            (self.name(&new.scope), new.source.as_deref().map_or(Ref::NONE, |source| self.name(source)));
        self.name(&new.writer);
        let id = new.id.unwrap_or_else(|| self.fresh_id()).into();
        let head = Header { id, scope, source, standing, sensitive: new.sensitive, links: boxed(new.links) };
        Ok(self.push_as(&new.writer, Act::Assert(head), Some(Content::Record(new.body))))
    }

    /// Refuses a quote that is not in its source. A correction may keep the citation that it had, broken or not.
    fn require_quote(&self, new: &Prepared) -> Result<()> {
        let quote = new.body.details.as_ref().and_then(|details| details.quote.as_deref());
        let (Some(citations), Some(source), Some(quote)) = (self.citations, new.source.as_deref(), quote) else {
            return Ok(());
        };
        let corrected = new.links.corrects.and_then(|at| self.space.record(at));
        if corrected.is_some_and(|old| old.source() == Some(source) && old.details().quote.as_deref() == Some(quote)) {
            return Ok(());
        }
        citations.check(source, quote).map_or(Ok(()), |citation| crate::citations::require(source, &citation))
    }

    /// Says so if a record seems meant to cite a file, and its quote will not be looked for there.
    fn unchecked_quote(&self, record: StoredRecord) -> String {
        let Some(source) = record.source().filter(|_| record.details().quote.is_some() && !self.derived_ids) else {
            return String::new();
        };
        let is_read = |source: &str| self.citations.is_some_and(|citations| citations.reader_of(source).is_some());
        let looks_like_path = source.contains(['.', '/']) && !source.contains([':', ' ', '@']);
        if source.starts_with("file:") && !is_read(source) {
            " Its quote was not checked, since the memory was opened with no `sources` for files.".to_owned()
        } else if looks_like_path && !is_read(source) && is_read("file:") {
            " Its quote will not be checked: to cite a file, start the source with `file:`.".to_owned()
        } else {
            String::new()
        }
    }

    /// Eight characters that follow from the space, the place and the time alone, so that every binding picks the same,
    /// and two spaces that are read together do not.
    fn fresh_id(&self) -> String {
        const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
        const LETTERS: usize = 23;
        let space = if self.space_name == "default" { "" } else { &self.space_name };
        let candidates = (0u32..).map(|attempt| {
            let digest = Sha256::digest(format!("{} {} {attempt}{space}", self.space.position(), self.now));
            let pick = |(place, &byte): (usize, &u8)| {
                ALPHABET.get(usize::from(byte) % if place == 0 { LETTERS } else { ALPHABET.len() })
            };
            digest.iter().take(8).enumerate().filter_map(pick).map(|&byte| char::from(byte)).collect::<String>()
        });
        { candidates }.find(|id| self.space.find(id).is_none()).unwrap_or_default()
    }

    /// The answer for a record that has just been staged. A proposal that only repeats what stands is marked as such.
    pub fn describe(&mut self, at: Ref) -> Result<Remembered> {
        let (record, lens) = (self.record(at)?, self.lens().readable_only());
        let judge = Judge::nearby_only(lens).beside(record);
        let bearing = bearing(&judge, record);
        let wants_similar = !self.bulk && record.kind().is_claim();
        // Nobody reads the answer for each turn of a conversation, or for each record of an import.
        let may_change = if self.bulk || self.derived_ids { Vec::new() } else { may_change(&judge, record) };
        let answer = Remembered {
            id: record.id().to_owned(),
            effect: bearing.effect,
            related: judge.lens.ids(latest(&bearing.related).iter().copied()),
            similar: if wants_similar { similar(&judge, record) } else { Vec::new() },
            message: message(&judge, record, &bearing)
                + &self.unchecked_quote(record)
                + &how_to_settle(record, &may_change),
            may_change,
            position: self.position(),
        };
        drop(judge);
        if bearing.repeats.is_some() && at == self.space.position() {
            for mut entry in self.space.truncate(at.position_before()) {
                if let Act::Assert(head) = &mut entry.act {
                    head.links.get_or_insert_default().repeats = bearing.repeats;
                }
                self.space.stage(entry);
            }
        }
        Ok(answer)
    }

    pub(super) fn duplicate(&self, at: Ref, message: &str) -> Remembered {
        Remembered {
            id: self.space.log.header(at).map(|head| head.id.to_string()).unwrap_or_default(),
            effect: WriteEffect::Duplicate,
            related: Vec::new(),
            similar: Vec::new(),
            may_change: Vec::new(),
            message: message.to_owned(),
            position: self.position(),
        }
    }
}

/// How long a new record is kept, if not for ever. A policy gives no lifetime to a protected one.
fn lifetime(policy: &PolicyInForce, new: &Prepared) -> Option<Millis> {
    let details = new.body.details.as_deref();
    let by_policy =
        policy.keep_for.get(&new.body.kind).filter(|_| details.is_none_or(|details| details.protected.is_none()));
    let kept = details.and_then(|details| details.keep_for).or(by_policy.copied()).map_or(NEVER, |duration| duration.0);
    let in_session = new.body.terms.as_ref().is_some_and(|terms| terms.session.is_some());
    Some(if in_session { kept.min(SESSION_LIFETIME) } else { kept }).filter(|&lifetime| lifetime < NEVER)
}
