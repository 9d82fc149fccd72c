//! Admits the directives that govern. Constraints and instructions must all fit. Preferences may be cut, and so may
//! whatever governs by a quote alone, since an agent could otherwise make every recall fail.

use std::collections::BTreeSet;

use stillso_space::log::Ref;
use stillso_space::space::Lookup;
use stillso_types::api::{Kind, Reason, Status, WarningCode};
use stillso_types::conditions::misfit;
use stillso_types::error::{Code, Error, Result};
use stillso_types::names::upwards;
use stillso_types::sorting::{Collecting, Sorting};

use super::page::cost;
use super::{Item, Selection, lines};
use crate::judge::Assessment;
use crate::warnings::{self, warning};
use crate::wording::count;
use crate::wording::latest;

/// What is left once the directives that may not be cut are in.
pub(super) struct Waiting<'a> {
    optional: Vec<Item<'a>>,
    disputed: Vec<Assessment<'a>>,
}

impl<'a> Selection<'a> {
    pub(super) fn admit_required_directives(&mut self) -> Result<Waiting<'a>> {
        let (governing, disputed) = self.judge_directives();
        let lens = self.reader.present.lens.clone();
        let items = governing.into_iter().map(|found| Item {
            line: lines::directive(&self.reader, &found),
            found,
            score: 0.0,
            excerpt: None,
        });
        let (optional, required): (Vec<Item>, Vec<Item>) = items.partition(|item| {
            item.found.record.kind() == Kind::Preference
                || lens.governs_by_quote(item.found.record, &item.found.acceptance)
        });
        if !required.is_empty() {
            let needed =
                required.iter().map(|item| cost(&item.line)).fold(self.page.directives_frame(), u32::saturating_add);
            if !self.page.take(needed) {
                return Err(Error::new(
                    Code::BudgetTooSmall,
                    format!(
                        "the constraints and instructions alone take {} tokens, and the budget is {}",
                        needed.saturating_add(self.page.budget - self.page.room),
                        self.page.budget
                    ),
                )
                .at("budget")
                .help("raise the budget, read fewer scopes, or end some directives; none is ever cut silently"));
            }
            self.page.holds_directives = true;
        }
        self.directives = required;
        Ok(Waiting { optional, disputed })
    }

    pub(super) fn admit_optional_directives(&mut self, Waiting { mut optional, disputed }: Waiting<'a>) {
        let lens = self.reader.present.lens.clone();
        let is_quoted = |item: &Item<'a>| lens.governs_by_quote(item.found.record, &item.found.acceptance);
        if self.reader.lean {
            self.page.frame_only_preferences();
        }
        let mut frame = self.page.directives_frame();
        // What a person has read comes first, then instructions, then this session's, then the newest.
        optional.order_by_cached_key(|item| {
            std::cmp::Reverse((
                !is_quoted(item),
                item.found.record.kind() == Kind::Instruction,
                item.found.record.session().is_some(),
                item.found.record.stated_at(),
                item.found.record.at,
            ))
        });
        let fits = optional.iter().map(|item| cost(&item.line)).fold(frame, u32::saturating_add) <= self.page.room;
        let spared = if fits { 0 } else { ROOM_TO_SAY_SO.min(self.page.room / 3) };
        let (mut cut, mut room_for_quoted) = (Vec::new(), self.page.budget / 2);
        for item in optional {
            let needed = cost(&item.line) + frame;
            let share = if is_quoted(&item) { cost(&item.line) } else { 0 };
            if share <= room_for_quoted && needed + spared <= self.page.room && self.page.take(needed) {
                (frame, self.page.holds_directives) = (0, true);
                room_for_quoted -= share;
                self.directives.push(item);
            } else {
                self.leave_out(item.found.record.at, vec![Reason::OverBudget]);
                cut.push(item.found.record);
            }
        }
        if !cut.is_empty() {
            cut.reverse();
            let noun =
                if cut.iter().all(|record| record.kind() == Kind::Preference) { "preference" } else { "directive" };
            let message = format!("{} did not fit the budget.", count(cut.len(), noun));
            self.page.warn(warning(WarningCode::PreferencesCut, latest(&cut).iter().copied(), message));
        }
        self.directives.order_by_key(|item| (item.found.record.kind(), item.found.record.at));
        for Item { found, .. } in &self.directives {
            self.decided.insert(found.record.at, Vec::new());
            let conditions = [found.record.when(), found.acceptance.grant.and_then(|grant| grant.when)];
            self.unplaced.extend(
                conditions.into_iter().find_map(|when| misfit(when, lens.context.as_deref())).map(|_| found.record.at),
            );
        }
        disputed.iter().for_each(|found| self.warn_of_dispute(found));
        self.put_later_directives_first();
    }

    /// Returns those that govern, each value once, and one of each key that is in dispute.
    fn judge_directives(&mut self) -> (Vec<Assessment<'a>>, Vec<Assessment<'a>>) {
        let lens = self.reader.present.lens.clone();
        let scopes = self.reader.governed.iter().flat_map(|scope| upwards(scope));
        let positions: BTreeSet<Ref> =
            scopes.flat_map(|scope| lens.space.lookup(Lookup::Directives(scope))).copied().collect_set();
        let (mut governing, mut disputed, mut keys) = (Vec::new(), Vec::new(), BTreeSet::new());
        for record in positions.into_iter().filter_map(|at| lens.shown(at)).filter(|&record| lens.in_session(record)) {
            let found = self.reader.assess(record);
            let in_dispute = matches!(found.status, Status::Conflicted | Status::Challenged)
                && found.reasons.iter().all(|&reason| reason == Reason::Conflicted);
            let first = found.case.as_ref().and_then(|(case, _)| Some(case.claim_set.claims.first()?.at()));
            disputed.extend((in_dispute && keys.insert(first)).then(|| found.clone()));
            match found.reasons.is_empty() {
                true => governing.push(found),
                false => self.leave_out(record.at, found.reasons),
            }
        }
        // Of those that say the same, the strongest kind speaks, and then the latest.
        governing.order_by_key(|found| (found.record.kind(), found.is_echo(), std::cmp::Reverse(found.record.at)));
        let mut said = BTreeSet::new();
        governing.retain(|found| {
            let words = found
                .case
                .as_ref()
                .filter(|_| found.record.key().is_some())
                .and_then(|(case, claim)| Some((case.claim_set.claims.first()?.at(), claim.value)));
            let text = if words.is_some() { String::new() } else { stillso_types::names::fold(&found.record.text()) };
            let unsure = misfit(found.record.when(), lens.context.as_deref())
                .map(|_| stillso_types::conditions::canonical(found.record.when()));
            let is_first = said.insert((words, text, unsure));
            (!is_first).then(|| self.leave_out(found.record.at, vec![Reason::Echo]));
            is_first
        });
        (governing, disputed)
    }

    /// Warns of a conflict or a challenge, if the record is in one.
    pub(super) fn warn_of_dispute(&mut self, found: &Assessment<'a>) {
        if let Some(warning) = self.reader.warning_across_spaces(found.record) {
            self.page.warn(warning);
        }
        let (Some((case, _)), Some(side)) = (&found.case, found.side()) else { return };
        match side.status {
            Status::Conflicted => self.page.warn(warnings::conflict(
                &case.verdict.sides.iter().filter(|side| side.status == Status::Conflicted).collect::<Vec<_>>(),
            )),
            Status::Challenged => self.page.warn(warnings::challenged(side, &case.verdict.challengers)),
            _ => {}
        }
    }
}

/// When preferences must be cut, this many tokens are kept for the warning that says so.
const ROOM_TO_SAY_SO: u32 = 24;
