//! `accept_quoted`: a person's own words, quoted by an agent, count as that person's approval.

use crate::api::{Availability, Kind, Origin, Reason};
use crate::judge::Judge;
use crate::names::{Role, fold, within};
use crate::policy::InForce;
use crate::space::{Key, Stored};
use crate::writing::{Mode, Prepared, Writer, same_claim};

impl Writer<'_> {
    /// The person whose words let a new preference or instruction govern at once.
    pub fn quoted_person(&self, new: &Prepared) -> Option<String> {
        let quote = fold(new.body.details.as_ref()?.quote.as_ref()?);
        let eligible = matches!(self.mode, Mode::Direct)
            && matches!(new.body.kind, Kind::Instruction | Kind::Preference)
            && new.body.origin != Origin::Declared
            && quote.contains(char::is_alphanumeric)
            && InForce::now(self.space, &new.scope).accept_quoted;
        let judge = Judge::new(self.lens());
        let (lens, log) = (&judge.lens, &self.space.log);
        let is_protected = |old: Stored| old.kind() == Kind::Constraint || old.body.origin == Origin::Declared;
        if !eligible || new.links.replaces.iter().filter_map(|&at| log.record(at)).any(is_protected) {
            return None;
        }
        let episode = new.links.based_on.iter().filter_map(|&at| log.record(at)).find(|&episode| {
            episode.kind() == Kind::Episode
                && Role::of(episode.writer()) == Role::Person
                && (within(&new.scope, episode.scope()) || within(episode.scope(), &new.scope))
                && lens.footing(episode).counts()
                && lens.availability(episode) != Availability::Suppressed
                && fold(&episode.text()).contains(&quote)
        })?;
        // Words that a person has since taken back, or gone back on, approve nothing.
        let was_withdrawn = |earlier| {
            let footing = lens.best_footing(earlier);
            (footing.out.is_some() || footing.closed == Some(Reason::ApprovalEnded))
                && same_claim(&judge, earlier, &new.body)
        };
        let key = new.body.key().map(|key| Key::new(true, &key.subject, &key.attribute));
        let rivals = key.into_iter().flat_map(|key| judge.gather(&[&new.scope], &key, None));
        let is_later = |at| {
            let Some(rival) = log.record(at) else { return false };
            let said = rival
                .links()
                .based_on
                .iter()
                .filter_map(|&at| log.record(at))
                .map(|source| (source.stated_at(), source.at))
                .max();
            let beside = rival.terms().many && new.body.terms.as_ref().is_some_and(|terms| terms.many);
            rival.scope() == new.scope
                && rival.body.origin != Origin::Declared
                && !beside
                && lens.best_footing(rival).is_vouched()
                && !same_claim(&judge, rival, &new.body)
                && said.unwrap_or((rival.stated_at(), rival.at)) > (episode.stated_at(), episode.at)
        };
        let overtaken = episode.linked_from(|links| &links.based_on).any(was_withdrawn)
            || rivals.map(|rival| rival.at).any(is_later);
        (!overtaken).then(|| episode.writer().to_owned())
    }
}
