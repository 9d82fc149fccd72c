//! `accept_quoted`: a person's own words, quoted by an agent, count as that person's approval.

use stillso_space::log::{Body, Ref};
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{Availability, Kind, Origin, Reason};
use stillso_types::conditions::canonical;
use stillso_types::names::{Role, fold, within};

use crate::authority::Acceptance;
use crate::judge::Judge;
use crate::lens::Lens;
use crate::policy::PolicyInForce;
use crate::writing::{Mode, Prepared, Writer, same_claim};

/// A quote has at least this many letters, and two words. "Be brief" does.
const QUOTE_LETTERS: usize = 5;
/// A directive may be twice as long as its quote, and this much more: room to make a sentence of a few words.
const SPARE_BYTES: usize = 200;

/// Whether a letter is of a script that puts spaces between words. From Thai on, most do not.
fn is_spaced(letter: char) -> bool {
    letter.is_alphanumeric() && (letter < '\u{e00}' || ('\u{1e00}'..'\u{2000}').contains(&letter))
}

/// Whether a folded quote says enough to stand for a directive, and the directive not far more than it.
fn can_carry(quote: &str, directive: &Body) -> bool {
    let key = directive.key().map(|key| format!("{} {} {}", key.subject, key.attribute, key.value)).unwrap_or_default();
    let wording = fold(&format!("{} {key}", directive.text.as_deref().unwrap_or_default()));
    let when = canonical(directive.terms.as_ref().and_then(|terms| terms.when.as_ref()));
    let words: Vec<&str> = quote.split(|letter| !is_spaced(letter)).filter(|word| !word.is_empty()).collect();
    let signs = quote.chars().filter(|&letter| letter.is_alphanumeric() && !is_spaced(letter)).count();
    // A character of an unspaced script says about as much as two letters.
    let letters = words.iter().map(|word| word.chars().count()).sum::<usize>() + 2 * signs;
    let is_phrase = words.len() + signs >= 2 && letters >= QUOTE_LETTERS;
    // One word, as in the answer "German", will do for a directive that has it too.
    let is_its_own_word =
        letters >= QUOTE_LETTERS - 1 && holds_words(&wording, quote.trim_matches(|c: char| !c.is_alphanumeric()));
    (is_phrase || is_its_own_word) && wording.len() + when.len() <= 2 * quote.len() + SPARE_BYTES
}

/// Whether a text holds a quote without cutting into a word at either end.
fn holds_words(text: &str, quote: &str) -> bool {
    text.match_indices(quote).any(|(start, _)| {
        let (before, after) =
            (text.get(..start).unwrap_or_default(), text.get(start + quote.len()..).unwrap_or_default());
        let cuts_in = before.ends_with(is_spaced) && quote.starts_with(is_spaced);
        let cuts_off = after.starts_with(is_spaced) && quote.ends_with(is_spaced);
        !cuts_in && !cuts_off
    })
}

impl<'a> Lens<'a> {
    /// Whether a directive governs by a quote alone, so that no person has seen its wording. Such a grant is made with
    /// the record, as the very next entry.
    pub fn governs_by_quote(&self, record: StoredRecord<'a>, acceptance: &Acceptance) -> bool {
        let is_next = |at: Ref| at == record.at.next() && self.log().time(at) == self.log().time(record.at);
        acceptance.grant.is_some_and(|grant| is_next(grant.at))
            && record.details().quote.is_some()
            && record.kind() != Kind::Constraint
            && PolicyInForce::at(self.space, Some(record.scope()), record.at.position()).accept_quoted
    }
}

impl Writer<'_> {
    /// The person whose words let a new preference or instruction govern at once.
    pub fn quoted_person(&self, new: &Prepared) -> Option<String> {
        let quote = fold(new.body.details.as_ref()?.quote.as_ref()?);
        let eligible = matches!(self.mode, Mode::Direct)
            && matches!(new.body.kind, Kind::Instruction | Kind::Preference)
            && new.body.origin != Origin::Declared
            && can_carry(&quote, &new.body)
            && PolicyInForce::now(self.space, &new.scope).accept_quoted;
        let judge = Judge::new(self.lens());
        let (lens, log) = (&judge.lens, &self.space.log);
        let is_protected = |old: StoredRecord| old.kind() == Kind::Constraint || old.body.origin == Origin::Declared;
        if !eligible || new.links.replaces.iter().filter_map(|&at| log.record(at)).any(is_protected) {
            return None;
        }
        let episode = new.links.based_on.iter().filter_map(|&at| log.record(at)).find(|&episode| {
            episode.kind() == Kind::Episode
                && Role::of(episode.writer()) == Role::Person
                && (within(&new.scope, episode.scope()) || within(episode.scope(), &new.scope))
                && lens.acceptance(episode).counts()
                && lens.availability(episode) != Availability::Suppressed
                && holds_words(&fold(&episode.text()), &quote)
        })?;
        // Words that a person has since taken back, or gone back on, approve nothing.
        let was_withdrawn = |earlier| {
            let acceptance = lens.best_acceptance(earlier);
            (acceptance.excluded.is_some() || acceptance.closed == Some(Reason::ApprovalEnded))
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
                && lens.best_acceptance(rival).is_vouched()
                && !same_claim(&judge, rival, &new.body)
                && said.unwrap_or((rival.stated_at(), rival.at)) > (episode.stated_at(), episode.at)
        };
        let overtaken = episode.linked_from(|links| &links.based_on).any(was_withdrawn)
            || rivals.map(|rival| rival.at).any(is_later);
        (!overtaken).then(|| episode.writer().to_owned())
    }
}
