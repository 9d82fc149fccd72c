//! Finds the statements that come after or before one, and says how each bears on it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use stillso_space::log::Ref;
use stillso_space::space::{Lookup, StoredRecord};
use stillso_text::search::{Habits, day_of};
use stillso_text::statements::{CLEAR, Comparison, Focus, Statement, best_sentence, compare};
use stillso_types::api::{Kind, Status};
use stillso_types::conditions;
use stillso_types::names::fold;
use stillso_types::sorting::Sorting;
use stillso_types::time::Millis;

use super::speaker::{Authority, Speakers, authority, is_statement, speakers};
use crate::authority::{RECONCILED, may_stand_for_turn};
use crate::claims::Times;
use crate::judge::{Assessment, Judge};
use crate::lens::Lens;

/// This many of the index's candidates are read for each statement.
const SHORTLIST: usize = 8;
/// Directives are not in the index, so one is compared with this many of its scope's latest.
const DIRECTIVES: usize = 256;

// The thresholds are log odds. They were chosen on the histories that the weights were fitted to.

/// From here on two directives get a warning.
const WORTH_A_WARNING: f32 = -1.2;
/// From here on the later statement comes along even with a weak match.
const PROBABLE: f32 = -1.5;
/// From here on the later statement comes along in a bundle.
const LIKELY: f32 = -3.0;
/// From here on it goes first, if both are in the bundle anyway.
const POSSIBLE: f32 = -4.0;
/// From here on a write lists the earlier one in `may_change`.
const WORTH_ASKING: f32 = -5.5;
/// A later statement that fits this many earlier ones equally well is a row of a list, and changes none of them.
const LIST_ROWS: usize = 3;
/// In a scope with more statements than this, a change needs better odds to be clear, but by no more than this.
const FEW_STATEMENTS: f32 = 60.0;
const MOST_BY_CHANCE: f32 = 1.5;
/// Two odds within this of each other count as equal.
const EQUAL_ODDS: f32 = 0.5;

/// How a later statement bears on an earlier one, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// They have only words in common.
    Near,
    Possible,
    Likely,
    Probable,
    Clear,
}

/// The other statement of a pair.
#[derive(Clone)]
pub(crate) struct Related<'a> {
    pub record: StoredRecord<'a>,
    pub relation: Relation,
    /// The later of the two lacks the authority to change the earlier.
    pub is_dispute: bool,
    pub comparison: Comparison,
}

impl Related<'_> {
    /// Whether the writer of the later statement should be shown the earlier.
    pub fn is_worth_asking(&self) -> bool {
        self.comparison.odds >= WORTH_ASKING
    }

    /// A warning is in every prompt, so it takes more than coming along does.
    pub fn is_worth_a_warning(&self) -> bool {
        self.comparison.clear_odds >= WORTH_A_WARNING
    }
}

/// Where a shortlist comes from.
#[derive(Clone, Copy)]
enum Among<'t> {
    Directives,
    /// The facts and turns that share words or topics with this text.
    Evidence(&'t str),
}

impl<'t> Among<'t> {
    fn its_like(record: StoredRecord, text: &'t str) -> Self {
        if record.kind().is_directive() { Self::Directives } else { Self::Evidence(text) }
    }
}

/// Compares statements for one operation, and reads each text once.
pub(crate) struct Comparer<'a> {
    judge: Judge<'a>,
    /// The judge's lens, with expired records: a change does not come undone when its record expires.
    with_expired: Lens<'a>,
    query: Option<&'a str>,
    focus: OnceCell<Focus>,
    /// By scope.
    habits: RefCell<FxHashMap<Ref, Habits<'a>>>,
    statements: RefCell<FxHashMap<Ref, Rc<Statement>>>,
    later: RefCell<FxHashMap<Ref, Rc<[Related<'a>]>>>,
}

impl<'a> Comparer<'a> {
    pub fn new(judge: &Judge<'a>, query: Option<&'a str>) -> Self {
        Self {
            judge: judge.clone(),
            with_expired: judge.lens.clone().with_expired(true),
            query,
            focus: OnceCell::new(),
            habits: RefCell::default(),
            statements: RefCell::default(),
            later: RefCell::default(),
        }
    }

    /// Adds `changed_by` to an assessment. A fact that a later statement clearly changes is stale.
    pub fn with_changes(&self, mut found: Assessment<'a>) -> Assessment<'a> {
        if !matches!(found.status, Status::Current | Status::Stale | Status::Challenged | Status::Historical) {
            return found;
        }
        // The source itself is better evidence than the wording of a later note, which may be of another branch.
        if self.judge.lens.citation(found.record).is_some_and(|citation| citation.holds()) {
            return found;
        }
        let later = self.later(found.record);
        let mut clear: Vec<StoredRecord> =
            later.iter().filter(|other| other.relation == Relation::Clear).map(|other| other.record).collect();
        clear.order_by_key(|&record| std::cmp::Reverse(said_at(record)));
        if !clear.is_empty() && found.record.kind() == Kind::Fact {
            found.stale = true;
            if found.status == Status::Current {
                found.status = Status::Stale;
            }
        }
        found.changed_by =
            clear.iter().filter(|record| !record.is_expired(self.judge.lens.now)).map(|record| record.at).collect();
        found
    }

    /// The statements since a record was last known to hold that have something in common with it, likeliest first.
    pub fn later(&self, earlier: StoredRecord<'a>) -> Rc<[Related<'a>]> {
        if let Some(known) = self.later.borrow().get(&earlier.at) {
            return known.clone();
        }
        let mut found = Vec::new();
        if is_statement(earlier) {
            let text = earlier.text();
            let usual = self.later_shortlist(earlier, &text);
            found.extend(usual.iter().filter_map(|&later| self.judge_later(earlier, later, true)));
            // The clause that was asked about may be a small part of a long turn. A query never makes a change clear.
            let clause = self.query.filter(|_| earlier.is_searchable()).and_then(|query| best_sentence(&text, query));
            for later in clause.map(|clause| self.shortlist(earlier, Among::Evidence(clause), true)).unwrap_or_default()
            {
                if usual.iter().all(|other| other.at != later.at) {
                    found.extend(self.judge_later(earlier, later, false));
                }
            }
        }
        sort(&mut found);
        self.later.borrow_mut().entry(earlier.at).or_insert(found.into()).clone()
    }

    /// Whether a later statement is likely enough to change a record that the two should be read together.
    pub fn may_have_changed(&self, record: StoredRecord<'a>) -> bool {
        self.later(record).iter().any(|later| later.is_worth_a_warning() && !later.is_dispute)
    }

    /// The earlier statements that a record may change, likeliest first. None is judged clear.
    pub fn earlier(&self, later: StoredRecord<'a>) -> Vec<Related<'a>> {
        if !is_statement(later) {
            return Vec::new();
        }
        let shortlist = self.shortlist(later, Among::its_like(later, &later.text()), false).into_iter();
        let counted = shortlist.filter(|&earlier| self.judge.lens.acceptance(earlier).counts());
        let mut found: Vec<Related> =
            counted.filter_map(|earlier| Some(Related { record: earlier, ..self.relate(earlier, later)?.0 })).collect();
        sort(&mut found);
        found
    }

    /// The earlier statements that a record lacks the authority to change, and may dispute.
    pub fn disputed_by(&self, record: StoredRecord<'a>) -> Vec<Related<'a>> {
        if authority(&self.judge.lens, record) >= Authority::Vouched {
            return Vec::new();
        }
        self.earlier(record).into_iter().filter(|earlier| earlier.is_dispute).collect()
    }

    /// The later facts and turns that go clearly against a directive. They do not change it: only a directive can.
    pub fn said_against(&self, directive: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
        let said = self.shortlist(directive, Among::Evidence(&directive.text()), true).into_iter();
        let related = said.filter_map(|later| self.judge_later(directive, later, true));
        related.filter(|later| later.relation == Relation::Clear).map(|later| later.record).collect()
    }

    /// Of two statements that bear on one another, the greater goes first: by authority, and then by time.
    pub fn precedence(&self, record: StoredRecord<'a>) -> impl Ord + use<> {
        (authority(&self.judge.lens, record), said_at(record))
    }

    fn judge_later(
        &self,
        earlier: StoredRecord<'a>,
        later: StoredRecord<'a>,
        may_be_clear: bool,
    ) -> Option<Related<'a>> {
        let (mut related, speakers) = self.relate(earlier, later)?;
        let is_clear = may_be_clear
            && speakers == Speakers::Same
            && !related.is_dispute
            && related.comparison.clear_odds >= CLEAR
            && self.can_take_over(earlier, later)
            && self.is_what_changed(earlier, later, &related.comparison);
        if is_clear {
            related.relation = Relation::Clear;
        }
        Some(related)
    }

    /// How `later` bears on `earlier`, if it is later, and if the two can be about one thing.
    fn relate(&self, earlier: StoredRecord<'a>, later: StoredRecord<'a>) -> Option<(Related<'a>, Speakers)> {
        let lens = &self.with_expired;
        if said_at(later) <= said_at(earlier) || (is_reconciled(earlier) && is_reconciled(later)) {
            return None;
        }
        let (old, new) = (self.statement(earlier), self.statement(later));
        if !old.may_overlap(&new) || !self.is_news_of(later, earlier) || lens.acceptance(later).excluded.is_some() {
            return None;
        }
        let speakers = speakers((earlier, &old), (later, &new));
        let comparison = compare(&old, &new, self.query.map(|query| self.focus.get_or_init(|| Focus::of(query))))?;
        let relation = if comparison.odds_for_query >= PROBABLE {
            Relation::Probable
        } else if comparison.odds_for_query >= LIKELY {
            Relation::Likely
        } else if comparison.odds_for_query >= POSSIBLE {
            Relation::Possible
        } else {
            Relation::Near
        };
        let weight = authority(lens, later);
        let is_dispute = weight == Authority::Proposed || weight < authority(lens, earlier);
        (speakers != Speakers::Different)
            .then_some((Related { record: later, relation, is_dispute, comparison }, speakers))
    }

    /// What was said before a record was last confirmed is no news of it.
    fn is_news_of(&self, later: StoredRecord<'a>, earlier: StoredRecord<'a>) -> bool {
        let lens = &self.judge.lens;
        let times = Times::of(lens, earlier, &lens.acceptance(earlier));
        let sighted =
            times.sighted.map(|moment| (moment.time, moment.order.max(times.renewed).max(earlier.original())));
        let is_news = later.terms().valid_from.is_some() || later.stated_at() >= earlier.stated_at();
        is_news && !is_same_saying(earlier, later) && sighted.is_none_or(|sighted| said_at(later) > sighted)
    }

    /// Whether `later` holds by the time asked about, wherever `earlier` does.
    fn can_take_over(&self, earlier: StoredRecord<'a>, later: StoredRecord<'a>) -> bool {
        let valid_at = self.judge.lens.valid_at;
        said_at(later).0 <= valid_at
            && !later.terms().temporary
            && later.session() == earlier.session()
            && conditions::includes(earlier.when(), later.when())
            && self.judge.support(later).is_none_or(|support| valid_at < support.out_from)
    }

    /// "The rent went up to 720" shares words with the phone bill too. It changes what it fits best.
    fn is_what_changed(&self, earlier: StoredRecord<'a>, later: StoredRecord<'a>, comparison: &Comparison) -> bool {
        // A weaker statement is no rival, or an agent could write one to keep a person's from being marked.
        let least = authority(&self.judge.lens, earlier).min(Authority::Vouched);
        let mut rivals = self.earlier(later);
        rivals.retain(|rival| authority(&self.judge.lens, rival.record) >= least);
        // Nor is an earlier saying of either of the two.
        let sayings = [earlier, later].map(|record| fold(&record.text()));
        rivals.retain(|rival| !sayings.contains(&fold(&rival.record.text())));
        let odds = || rivals.iter().filter(|rival| rival.record.at != earlier.at).map(|rival| rival.comparison.odds);
        let shortfall = odds().fold(comparison.odds, f32::max) - comparison.odds;
        let equals = 1 + odds().filter(|&odds| odds >= comparison.odds - EQUAL_ODDS).count();
        // The more statements a scope has, the more of them are alike by chance.
        let statements = self.judge.lens.neighbourhood(earlier).count();
        let by_chance = libm::logf(statements as f32 / FEW_STATEMENTS).clamp(0.0, MOST_BY_CHANCE);
        comparison.clear_odds - shortfall - by_chance >= CLEAR && !(comparison.may_be_listed && equals >= LIST_ROWS)
    }

    /// However many statements dispute a record, they do not crowd out those that may change it.
    fn later_shortlist(&self, earlier: StoredRecord<'a>, text: &str) -> Vec<StoredRecord<'a>> {
        let (lens, among) = (&self.with_expired, Among::its_like(earlier, text));
        let mut found = self.shortlist(earlier, among, true);
        let least = authority(lens, earlier).max(Authority::AgentsReport);
        let may_change = |other: StoredRecord<'a>| authority(lens, other) >= least;
        if earlier.is_searchable() && found.len() >= SHORTLIST && !found.iter().all(|&other| may_change(other)) {
            found.retain(|&other| !may_change(other));
            found.extend(self.shortlist_where(earlier, among, true, &may_change));
        }
        found
    }

    /// The readable statements of a record's scope that may speak of its matter, on one side of it in time.
    fn shortlist(&self, record: StoredRecord<'a>, among: Among, later: bool) -> Vec<StoredRecord<'a>> {
        self.shortlist_where(record, among, later, &|_| true)
    }

    fn shortlist_where(
        &self,
        record: StoredRecord<'a>,
        among: Among,
        later: bool,
        is_wanted: &dyn Fn(StoredRecord<'a>) -> bool,
    ) -> Vec<StoredRecord<'a>> {
        let (lens, log) = (&self.judge.lens, self.judge.lens.log());
        let is_comparable = |other: StoredRecord<'a>| {
            other.at != record.at
                && is_statement(other)
                && !(record.key().is_some() && other.key().is_some())
                && lens.reads(other)
                && lens.in_session(other)
                && conditions::compatible(record.when(), other.when())
                && is_wanted(other)
        };
        let mut positions: Vec<Ref> = Vec::new();
        if let Among::Evidence(text) = among {
            // The log's order is that of saying, but for records that give their own times.
            let (own_day, gives_time) =
                (day_of(said_at(record).0), record.body.stated_at.is_some() || record.body.terms.is_some());
            let accepts = |at: Ref, day: i32| {
                let on_its_side = match later {
                    true => at > record.at || day > own_day || (gives_time && day == own_day),
                    false => at <= record.at || day <= own_day,
                };
                // One that is not in RAM is read only if it makes the shortlist.
                on_its_side && (!lens.space.is_in_ram(at) || log.record(at).is_some_and(is_comparable))
            };
            positions.extend(lens.neighbourhood(record).related(text, later, SHORTLIST, &accepts));
            // The records of this very write are not in the index yet.
            let staged = Ref::between(lens.space.indexed(), lens.known).rev().take(4 * SHORTLIST);
            let is_evidence_here = |other: StoredRecord| other.is_searchable() && other.head.scope == record.head.scope;
            positions.extend(staged.filter(|&at| log.record(at).is_some_and(is_evidence_here)));
        } else {
            let directives = lens.space.lookup(Lookup::Directives(record.scope())).iter();
            positions
                .extend(directives.rev().filter(|&&at| at <= lens.known && lens.shown(at).is_some()).take(DIRECTIVES));
        }
        positions.into_iter().filter_map(|at| log.record(at)).filter(|&other| is_comparable(other)).collect()
    }

    pub(super) fn statement(&self, record: StoredRecord<'a>) -> Rc<Statement> {
        let lens = &self.judge.lens;
        let read = || {
            let mut by_scope = self.habits.borrow_mut();
            let habits = by_scope.entry(record.head.scope).or_insert_with(|| lens.neighbourhood(record).habits());
            Rc::new(Statement::read_among(&record.text(), &|stem| habits.has(stem)))
        };
        self.statements.borrow_mut().entry(record.at).or_insert_with(read).clone()
    }
}

/// When a statement began to hold, and its place in the log to order those of one instant.
pub(super) fn said_at(record: StoredRecord) -> (Millis, Ref) {
    (Times::given(record).takeover().0.time, record.original())
}

/// Whether a model has said what this fact or turn changes. Its word then stands, and the word lists add none.
fn is_reconciled(record: StoredRecord) -> bool {
    let is_marked =
        |record: StoredRecord| record.details().derived_by.as_deref() == Some(RECONCILED) && may_stand_for_turn(record);
    is_marked(record) || (record.kind() == Kind::Episode && record.linked_from(|links| &links.based_on).any(is_marked))
}

/// A fact and the turn that it was drawn from do not change one another, nor do two facts from one turn.
fn is_same_saying(one: StoredRecord, other: StoredRecord) -> bool {
    let (own, theirs) = (&one.links().based_on, &other.links().based_on);
    own.contains(&other.at) || theirs.contains(&one.at) || own.first().is_some_and(|source| theirs.contains(source))
}

fn sort(found: &mut [Related]) {
    found.order_by(|one, other| {
        let by_odds = other.comparison.odds_for_query.total_cmp(&one.comparison.odds_for_query);
        other.relation.cmp(&one.relation).then(by_odds).then(other.record.at.cmp(&one.record.at))
    });
}
