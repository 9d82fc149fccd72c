//! The policy in force in a scope, and the standing that it gives a write.

use std::collections::BTreeMap;

use stillso_space::log::{Act, Body, Content, Entry, Ref};
use stillso_space::space::{Lookup, Space};
use stillso_types::api::{ForgetRequests, Kind, Origin, Position, Standing, WhileChallenged};
use stillso_types::names::{Role, upwards};
use stillso_types::time::{DAY, Duration};

/// A scope's policy, with each field taken from the nearest scope that sets it.
pub(crate) struct PolicyInForce<'a> {
    pub owners: Vec<&'a str>,
    pub trusted: Vec<&'a str>,
    pub fresh_for: BTreeMap<Kind, Duration>,
    pub keep_for: BTreeMap<Kind, Duration>,
    pub while_challenged: WhileChallenged,
    pub challenge_after: u32,
    pub share: bool,
    pub accept_quoted: bool,
    pub write_through: bool,
    pub own_word: bool,
    pub forget_requests: ForgetRequests,
    pub fresh_by_words: bool,
}

impl<'a> PolicyInForce<'a> {
    pub fn now(space: &'a Space, scope: &str) -> Self {
        Self::at(space, Some(scope), space.position())
    }

    /// By the first `known` entries. With no scope, the policy of the whole space.
    pub fn at(space: &'a Space, scope: Option<&str>, known: Position) -> Self {
        let mut policy = Self {
            owners: Vec::new(),
            trusted: Vec::new(),
            fresh_for: BTreeMap::new(),
            keep_for: BTreeMap::new(),
            while_challenged: WhileChallenged::Warn,
            challenge_after: 1,
            share: false,
            accept_quoted: false,
            write_through: false,
            own_word: false,
            forget_requests: ForgetRequests::Ignore,
            fresh_by_words: false,
        };
        if space.lookup(Lookup::Policies).is_empty() {
            return policy;
        }
        let nearest_first: Vec<Option<&str>> = scope.into_iter().flat_map(upwards).map(Some).chain([None]).collect();
        for scope in nearest_first.into_iter().rev() {
            for &at in space.lookup(Lookup::PoliciesOf(scope)).iter().filter(|&&at| at <= known) {
                policy.change(space, at);
            }
        }
        policy
    }

    fn change(&mut self, space: &'a Space, at: Ref) {
        let (Some(Entry { act: Act::Policy(change), .. }), Some(Content::Settings(settings))) =
            (space.entry(at), space.log.content(at))
        else {
            return;
        };
        for (given, list) in [(&change.owners, &mut self.owners), (&change.trusted, &mut self.trusted)] {
            if let Some(given) = given {
                *list = given.iter().map(|&name| space.log.name(name)).collect();
            }
        }
        self.fresh_for.extend(settings.fresh_for.iter().flatten());
        self.keep_for.extend(settings.keep_for.iter().flatten());
        self.while_challenged = settings.while_challenged.unwrap_or(self.while_challenged);
        self.challenge_after = settings.challenge_after.unwrap_or(self.challenge_after);
        self.share = settings.share.unwrap_or(self.share);
        self.accept_quoted = settings.accept_quoted.unwrap_or(self.accept_quoted);
        self.write_through = settings.write_through.unwrap_or(self.write_through);
        self.own_word = settings.own_word.unwrap_or(self.own_word);
        self.forget_requests = settings.forget_requests.unwrap_or(self.forget_requests);
        self.fresh_by_words = settings.fresh_by_words.unwrap_or(self.fresh_by_words);
    }

    /// How many changes of policy the first `known` entries hold.
    pub fn version(space: &Space, known: Position) -> u32 {
        space.lookup(Lookup::Policies).partition_point(|&at| at <= known) as u32
    }

    pub fn owner_names(&self) -> Vec<String> {
        self.owners.iter().map(|&owner| owner.to_owned()).collect()
    }

    pub fn is_authority(&self, actor: &str) -> bool {
        self.owners.contains(&actor)
            || self.trusted.contains(&actor)
            || (self.owners.is_empty() && Role::of(actor) != Role::Agent)
    }

    pub fn freshness(&self, kind: Kind) -> Duration {
        match (kind, self.fresh_for.get(&kind)) {
            (Kind::Task, _) => Duration::FOREVER,
            (_, Some(&set)) => set,
            (Kind::Fact, None) => Duration(90 * DAY),
            (Kind::Lesson, None) => Duration(365 * DAY),
            _ => Duration::FOREVER,
        }
    }

    /// The standing of a new record. One that would replace a vouched record needs an authority behind it.
    pub fn standing(&self, writer: &str, body: &Body, replaces_vouched: bool) -> Standing {
        let Body { kind, origin, .. } = *body;
        let in_session = body.terms.as_ref().is_some_and(|terms| terms.session.is_some());
        let own_session = in_session
            && Role::of(writer) == Role::Person
            && matches!(kind, Kind::Instruction | Kind::Preference)
            && !replaces_vouched;
        let needs_review = matches!(kind, Kind::Lesson | Kind::Draft)
            || (kind == Kind::Fact && origin == Origin::Inferred)
            || (kind.is_directive() && origin != Origin::Declared);
        if needs_review {
            Standing::Proposed
        } else if self.is_authority(writer) || own_session {
            Standing::Vouched
        } else if kind.is_claim() && (replaces_vouched || !self.owners.is_empty()) {
            Standing::Proposed
        } else {
            Standing::Reported
        }
    }
}
