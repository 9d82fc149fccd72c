//! `sync`: makes one source's keyed records match a table.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use stillso_space::log::{Act, Body, ClaimTerms, Details, Event, Keyed, Links, Ref, Runs};
use stillso_space::space::{Key, Lookup};
use stillso_types::api::{Json, Origin, Permit, Propose, Remember, RowAction, RowChange, SyncTable, Synced, WriteCall};
use stillso_types::conditions;
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::{Collecting, Sorting};
use stillso_types::time::{DAWN, Millis, NEVER, Time};

use super::sync_effects::note_effects;
use super::{Mode, Prepared, Writer, check_word};
use crate::claims::{Cause, Claim};
use crate::judge::Judge;
use crate::lens::Lens;

/// A scope, a key, its conditions, and the value too if the key has many.
type Slot = (String, Key, String, Option<String>);

/// The places of a slot's stored claims, by their `valid_from`.
type ByStart = BTreeMap<Millis, Vec<usize>>;

struct Row {
    /// Its place in the table.
    index: usize,
    new: Prepared,
    terms: ClaimTerms,
    /// The stored claim that says the same.
    stored: Option<usize>,
}

impl Row {
    fn start(&self) -> Millis {
        self.terms.valid_from.map_or(DAWN, |time| time.start)
    }

    fn until(&self) -> Millis {
        self.terms.valid_to.map_or(NEVER, Time::end)
    }
}

pub(crate) struct Step {
    pub change: RowChange,
    /// The row, unless it has left the table.
    index: Option<usize>,
    work: Work,
}

enum Work {
    Write(Box<Prepared>),
    Event(Ref, Event),
    /// All of these go in one entry.
    Confirm(Ref),
}

pub(crate) struct Plan {
    pub steps: Vec<Step>,
    scopes: BTreeSet<String>,
}

fn slot<'a>(judge: &Judge<'a>, scope: &str, body: &Body) -> Option<Slot> {
    let (terms, key) = (body.terms.as_ref()?, body.key()?);
    let mut name = Key::new(body.kind.is_directive(), &key.subject, &key.attribute);
    if let Some(at) = judge.lens.space.find_name(scope) {
        name = judge.canonical(&[judge.lens.log().name(at)], name);
    }
    Some((
        scope.to_owned(),
        name,
        conditions::canonical(terms.when.as_ref()),
        terms.many.then(|| format!("{:?}", key.value)),
    ))
}

fn read_row(judge: &Judge, request: &SyncTable, scope: &str, index: usize, row: &Remember) -> Result<(Slot, Row)> {
    if row.source.as_ref().is_some_and(|source| *source != request.source) {
        return Err(Error::invalid("source", "a row cannot name another source than its table"));
    }
    let mut given = Remember { source: Some(request.source.clone()), ..row.clone() };
    given.scope.get_or_insert_with(|| scope.to_owned());
    if given.origin == Some(Origin::Imported) {
        // A table speaks of the day on which it is synced.
        given.stated_at.get_or_insert(Time::exact(judge.lens.now));
    }
    let new = Prepared::new(&judge.lens, &judge.lens.handle.actor, &given, Links::default(), Details::default())?;
    let slot = slot(judge, &new.scope, &new.body)
        .ok_or_else(|| Error::invalid("subject", "each row needs `subject`, `attribute` and `value`"))?;
    Ok((slot, Row { index, terms: new.body.terms.as_deref().cloned().unwrap_or_default(), new, stored: None }))
}

/// What it would take to make the stored records match.
pub(crate) fn plan(lens: &Lens, request: &SyncTable) -> Result<Plan> {
    check_word("source", &request.source)?;
    at_most("records", request.records.len(), limits::BATCH_ITEMS, "rows")?;
    let (judge, home) = (Judge::new(lens.clone().readable_only()), lens.handle.scope(request.scope.as_deref())?);
    let mut slots: BTreeMap<Slot, (Vec<Row>, Vec<Rc<Claim>>)> = BTreeMap::new();
    for (index, row) in request.records.iter().enumerate() {
        let (slot, row) =
            read_row(&judge, request, home, index, row).map_err(|error| error.at(&format!("records[{index}]")))?;
        slots.entry(slot).or_default().0.push(row);
    }
    let named = request.scope.is_some() || slots.is_empty();
    let scopes: BTreeSet<String> =
        slots.keys().map(|slot| slot.0.clone()).chain(named.then(|| home.to_owned())).collect_set();
    let source = lens.space.find_name(&request.source);
    let space = lens.space;
    let of_source = source.map_or(&[][..], |source| space.lookup(Lookup::Using(source)));
    let in_scopes =
        scopes.iter().filter_map(|scope| lens.space.find_name(scope)).map(|scope| space.lookup(Lookup::Using(scope)));
    let lists = if in_scopes.clone().map(<[Ref]>::len).sum::<usize>() < of_source.len() {
        in_scopes.collect()
    } else {
        vec![of_source]
    };
    let positions: BTreeSet<Ref> = lists.into_iter().flatten().copied().collect_set();
    let claims = positions.into_iter().filter_map(|at| lens.shown(at)).filter(|record| scopes.contains(record.scope()));
    for record in claims.filter(|record| Some(record.head.source) == source && record.session().is_none()) {
        let Some(slot) = slot(&judge, record.scope(), record.body) else { continue };
        let claim_set = judge.beside(record).claim_set_of(&[record.scope()], record);
        let kept = claim_set.get(record.at).filter(|claim| claim.counts() || claim.acceptance.is_open());
        slots.entry(slot).or_default().1.extend(kept.cloned());
    }
    let mut steps = Vec::new();
    for (rows, stored) in slots.into_values() {
        steps.extend(reconcile(rows, &stored, lens.now)?);
    }
    steps.order_by_key(|step| (step.index.is_none(), step.index));
    Ok(Plan { steps, scopes })
}

/// Pairs a row with the stored claim that says the same.
fn pair(row: &mut Row, stored: &[Rc<Claim>], by_start: &ByStart, now: Millis) {
    let alike = |row: &Row| {
        let places = by_start.get(&row.start()).map_or(&[][..], Vec::as_slice);
        places.iter().filter_map(|&place| Some((place, stored.get(place)?)))
    };
    let says_same = |row: &Row, claim: &Claim| {
        let (terms, body) = (claim.record.terms(), claim.record.body);
        (terms.valid_from, terms.valid_to, terms.temporary, &body.text, body.kind)
            == (row.terms.valid_from, row.terms.valid_to, row.terms.temporary, &row.new.body.text, row.new.body.kind)
            && claim.record.key().map(|key| &key.value) == row.terms.key.as_ref().map(|key| &key.value)
    };
    let was_ended = |claim: &Claim| claim.times.ends.iter().any(|end| end.when.start <= now);
    if row.until() > now && alike(row).any(|(_, claim)| says_same(row, claim) && was_ended(claim)) {
        // The row has come back. Its old date no longer says since when it holds.
        row.terms.valid_from = None;
        row.new.body.terms = Some(Box::new(row.terms.clone()));
    }
    let is_past = |claim: &Claim| {
        (claim.times.has_valid_from || claim.stop.cause == Cause::Ended)
            && claim.start() < claim.stop.until
            && !was_ended(claim)
    };
    let stands = |claim: &Claim| claim.stop.until > now || is_past(claim) || row.until() <= now;
    row.stored = alike(row).rfind(|(_, claim)| says_same(row, claim) && stands(claim)).map(|(place, _)| place);
}

/// The steps for one slot. A table may give it several rows, for different periods.
fn reconcile(mut rows: Vec<Row>, stored: &[Rc<Claim>], now: Millis) -> Result<Vec<Step>> {
    rows.order_by_key(|row| (row.start(), row.until(), row.index));
    if let Some((first, second)) = rows
        .iter()
        .zip(rows.iter().skip(1))
        .find(|(one, other)| (one.start(), one.until()) == (other.start(), other.until()))
    {
        return Err(Error::invalid(
            &format!("records[{}]", second.index),
            format!("it has the same key as row {}", first.index),
        )
        .help("keep one of the two, give each its `valid_from` or `when`, or set `many` on both"));
    }
    let mut by_start = ByStart::new();
    for (place, claim) in stored.iter().enumerate() {
        by_start.entry(claim.record.terms().valid_from.map_or(DAWN, |time| time.start)).or_default().push(place);
    }
    rows.iter_mut().for_each(|row| pair(row, stored, &by_start, now));
    let new_starts: BTreeSet<Millis> = rows.iter().filter(|row| row.stored.is_none()).map(Row::start).collect_set();
    let paired: BTreeSet<usize> = rows.iter().filter_map(|row| row.stored).collect_set();
    let mut steps = Vec::new();
    let mut befores = BTreeMap::new();
    for (place, claim) in stored.iter().enumerate().filter(|(_, claim)| claim.counts() && claim.start() < claim.until())
    {
        let (key, is_live, listed) = (claim.record.key(), claim.until() > now, paired.contains(&place));
        // Only a new row with its very start can take over from a claim that is over.
        if !is_live && (listed || !new_starts.contains(&claim.start())) {
            continue;
        }
        let same_value = |row: &Row| row.terms.key.as_ref().map(|key| &key.value) == key.map(|key| &key.value);
        let same_start = |row: &Row| claim.times.has_valid_from && row.start() == claim.start();
        let takes_over = |row: &Row| match listed {
            true => {
                is_live
                    && claim.record.terms().valid_to.is_none()
                    && row.start() > claim.start()
                    && !same_value(row)
                    && !row.terms.temporary
            }
            false => same_start(row) || (is_live && row.until() > claim.start().min(now)),
        };
        let heirs = rows.iter_mut().filter(|row| row.stored.is_none() && takes_over(row));
        match heirs.min_by_key(|row| (!same_start(row), !same_value(row))) {
            Some(heir) => {
                heir.new.links.replaces.push(claim.at());
                befores.insert(heir.index, key.map(|key| key.value.clone()));
            }
            None if is_live && !listed => {
                // The table speaks for its own rows alone, so the end does not reach other sources' claims.
                let event =
                    if claim.start() > now { Event::Retract } else { Event::End { at: None, authority: false } };
                steps.extend(
                    key.map(|key| step(RowAction::End, key, Some(claim), None, Work::Event(claim.at(), event))),
                );
            }
            None => {}
        }
    }
    let present = rows.iter().rfind(|row| (row.start()..row.until()).contains(&now)).map(|row| row.index);
    for row in rows {
        let Some(key) = &row.terms.key else { continue };
        match row.stored.and_then(|place| stored.get(place)) {
            Some(claim) if present == Some(row.index) && claim.counts() && claim.until() > now => {
                steps.push(step(RowAction::Confirm, key, Some(claim), Some(row.index), Work::Confirm(claim.at())));
            }
            Some(_) => {}
            None => {
                let before = befores.remove(&row.index).flatten();
                let action = if before.is_some() { RowAction::Revise } else { RowAction::Add };
                let step = step(action, key, None, Some(row.index), Work::Write(Box::new(row.new)));
                steps.push(Step { change: RowChange { before, ..step.change }, ..step });
            }
        }
    }
    Ok(steps)
}

fn step(action: RowAction, key: &Keyed, stored: Option<&Rc<Claim>>, index: Option<usize>, work: Work) -> Step {
    let change = RowChange {
        action,
        id: stored.map(|claim| claim.record.id().to_owned()),
        subject: key.subject.to_string(),
        attribute: key.attribute.to_string(),
        before: stored.map(|_| key.value.clone()),
        after: index.map(|_| key.value.clone()),
        conflicts: Vec::new(),
    };
    Step { change, index, work }
}

impl Writer<'_> {
    pub fn sync(&mut self, request: &SyncTable) -> Result<Synced> {
        let Plan { mut steps, scopes } = plan(&self.lens(), request)?;
        let permitted = !matches!(self.mode, Mode::Direct) || scopes.iter().all(|scope| self.is_authority(scope));
        let (dry_run, start, mut id) = (request.dry_run == Some(true), self.space.position(), None);
        // A dry run stages the rows too, since only that shows what they would do.
        if permitted {
            scopes.iter().try_for_each(|scope| self.permit(Permit::Authority, "apply a table", scope, None))?;
            for step in &mut steps {
                let row = step.index.map(|index| format!("records[{index}]")).unwrap_or_default();
                self.take_step(step).map_err(|error| error.at(&row))?;
            }
            self.confirm_all(&steps);
        }
        let outcome = if dry_run {
            "Nothing was written: this was a dry run."
        } else if permitted {
            "The records now match the table."
        } else if steps.is_empty() {
            "There is nothing to propose."
        } else {
            let args =
                serde_json::json!({ "source": request.source, "scope": request.scope, "records": request.records });
            let calls = vec![WriteCall { op: "sync".to_owned(), args: Json(args) }];
            id = Some(
                self.propose(&Propose { calls, ..Propose::default() })
                    .map_err(|mut error| {
                        error.path = error.path.take().map(|path| path.replace("calls[0].args.", ""));
                        error
                    })?
                    .id,
            );
            "It is one proposal, which a person can approve from the inbox."
        };
        let mut diff: Vec<RowChange> = steps.into_iter().map(|step| step.change).collect();
        let warning = note_effects(self.lens(), &mut diff);
        let conflicts = diff.iter().filter(|row| !row.conflicts.is_empty()).count() as u32;
        if dry_run {
            self.space.truncate(start);
            for row in &mut diff {
                row.id.take_if(|id| self.space.find(id).is_none());
            }
        }
        let [added, revised, confirmed, ended] =
            [RowAction::Add, RowAction::Revise, RowAction::Confirm, RowAction::End]
                .map(|action| diff.iter().filter(|change| change.action == action).count() as u32);
        let mut message = format!("{added} added, {revised} revised, {confirmed} confirmed, {ended} ended. {outcome}");
        message.extend(warning.iter().map(|warning| format!(" In conflict: {conflicts}. {warning}")));
        let applied = permitted && !dry_run;
        Ok(Synced {
            diff,
            added,
            revised,
            confirmed,
            ended,
            conflicts,
            warning,
            applied,
            id,
            message,
            position: self.position(),
        })
    }

    fn confirm_all(&mut self, steps: &[Step]) {
        let confirmed = steps.iter().filter_map(|step| if let Work::Confirm(at) = step.work { Some(at) } else { None });
        let records = Runs::of(confirmed);
        if records.iter().next().is_some() {
            self.push(Act::ConfirmAll { records, at: None }, None);
        }
    }

    fn take_step(&mut self, step: &mut Step) -> Result<()> {
        match &step.work {
            Work::Confirm(_) => {}
            Work::Event(record, event) => _ = self.event(*record, event.clone()),
            Work::Write(new) => {
                self.earlier_try(new)?;
                let at = self.store(
                    Prepared { id: new.id.clone().filter(|id| self.space.find(id).is_none()), ..*new.clone() },
                    None,
                )?;
                let record = self.record(at)?;
                step.change.id = Some(record.id().to_owned());
                if matches!(self.mode, Mode::Applying { .. }) && !self.lens().acceptance(record).counts() {
                    self.grant(at, &self.handle.actor.clone(), None, None)?;
                }
            }
        }
        Ok(())
    }
}
