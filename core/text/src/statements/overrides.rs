//! The wordings that overrule the odds: those that are never a clear change, and one that always is.

use super::grammar::{opens_role, thing_meant};
use super::pair::{Pair, has, weight};
use super::sentence::{Class, Sentence, Word};
use crate::words::Sign;

/// A value has at most this many words: "Kestrel Freight Ltd".
const VALUE_WORDS: usize = 3;

impl Pair<'_> {
    /// Whether the wording rules out a clear change, whatever the odds.
    pub fn is_doubtful(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let tells_change = later.signs.has_any(&[Sign::Change, Sign::Ending]);
        let only_adds = later.signs.has_any(&[Sign::Addition, Sign::Still, Sign::Past, Sign::Passing, Sign::Future]);
        let is_unreal = later.signs.has(Sign::Wish) && !earlier.signs.has(Sign::Wish);
        later.asks
            || earlier.asks
            || is_unreal
            || self.is_about_another_person()
            || self.says_nothing_new()
            || self.both_only_end()
            || self.only_recalls()
            || self.are_of_other_matters()
            || self.name_different_things()
            || self.have_other_subjects()
            || self.repeats_the_name()
            || self.adds_one_now()
            || (!tells_change && (only_adds || self.tell_of_events() || self.contrasts() || self.give_other_measures()))
    }

    /// "I drove to Ghent" changes nothing, and "The inspector came on Monday" stays true when she comes again.
    fn tell_of_events(&self) -> bool {
        let is_event = |sentence: &Sentence| {
            sentence.is_in_past_tense && !sentence.signs.has_any(&[Sign::Change, Sign::Ending, Sign::News])
        };
        self.are_occasions() || is_event(self.earlier.sentence) || is_event(self.later.sentence)
    }

    /// "I live in Lisbon", then "The office moved to Leeds".
    fn have_other_subjects(&self) -> bool {
        let differ = |one: &Sentence, other: &Sentence| {
            let mut thing = thing_meant(&other.words).peekable();
            one.words.first().is_some_and(|word| word.is_spelt(&["i", "i'm", "i’m"]))
                && thing.peek().is_some()
                && thing.all(|word| !one.holds_or_shares_topic(word))
        };
        differ(self.earlier.sentence, self.later.sentence) || differ(self.later.sentence, self.earlier.sentence)
    }

    /// "Lives in Glasgow", then "Calls Glasgow home" or "Moved back to Glasgow".
    fn repeats_the_name(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let Some(name) = earlier.words.last().filter(|word| word.class == Class::Name) else { return false };
        let is_kept = if self.tells_change() {
            later.words.last().is_some_and(|word| word.is_same(name)) && !self.has_new_name()
        } else {
            later.holds(name) && !later.signs.has(Sign::News)
        };
        is_kept
            && !later.signs.has_any(&[Sign::Ending, Sign::Disliking])
            && !self.negation_differs()
            && !self.has_other_value()
            && !self.reverses_taste()
            && !self.swaps_one_value()
    }

    fn has_new_name(&self) -> bool {
        self.later.sentence.words.iter().any(|word| word.class == Class::Name && !self.earlier.sentence.holds(word))
    }

    /// "I now also use Rust".
    fn adds_one_now(&self) -> bool {
        let words = &self.later.sentence.words;
        let tells_more = |word: &Word| word.signs.has_any(&[Sign::Change, Sign::Ending]) && !word.only_tells_news();
        words.iter().any(|word| word.signs.has(Sign::Addition) && word.meaning.is_stop)
            && !words.iter().any(tells_more)
            && !self.has_other_value()
    }

    /// "I moved to Berlin", then "My sister moved to Madrid". "My sister moved in with me" is news of the speaker too.
    pub fn is_only_of_a_relative(&self) -> bool {
        let later = self.later.sentence;
        let is_relative =
            later.about.and_then(|place| later.words.get(place)).is_some_and(|word| word.meaning.person.is_some());
        let speaks_of_self =
            later.words.iter().skip(1).any(|word| word.signs.has(Sign::Speaker) || word.is_spelt(&["we", "us", "our"]));
        is_relative && !speaks_of_self && self.is_about_another_person() && self.later.whole.sentences.len() == 1
    }

    /// "How long do I have to return it?", then "When do I get my money back?": neither tells anything.
    pub fn only_ask(&self) -> bool {
        let only_asks = |sentence: &Sentence| {
            let opens_so = |word: &Word| {
                word.signs.has(Sign::Question)
                    || word.is_spelt(&["can", "when", "what", "what's", "where", "why", "how"]) && sentence.asks
            };
            sentence.words.first().is_some_and(opens_so)
                && !sentence.words.iter().any(|word| word.is_value() || word.class == Class::Name)
                && !sentence.signs.has_any(&[Sign::Change, Sign::Ending])
        };
        only_asks(self.earlier.sentence) && only_asks(self.later.sentence)
    }

    /// "I used to live in Berlin" is no news to "I live in Paris". It is to "I live in Berlin".
    fn only_recalls(&self) -> bool {
        let later = self.later.sentence;
        later.signs.has(Sign::Past) && !later.signs.has(Sign::Change) && !self.shares_name()
    }

    /// "I live in Paris", then "I work in Paris now", or "We moved to Postgres".
    fn are_of_other_matters(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let has_own_matter = |one: &Sentence, other: &Sentence, class: Class| {
            let mut of_class =
                one.words.iter().filter(|word| word.class == class && !word.topics.is_empty()).peekable();
            of_class.peek().is_some() && of_class.all(|word| !other.holds_or_shares_topic(word))
        };
        let differ_in = |class| has_own_matter(earlier, later, class) && has_own_matter(later, earlier, class);
        let shares_word =
            earlier.words.iter().any(|word| word.is_telling() && word.class != Class::Name && later.holds(word));
        !shares_word && !self.ends_what_was_said() && (differ_in(Class::Name) || differ_in(Class::Ordinary))
    }

    /// "I finished the report", then "I no longer need to track the report".
    fn both_only_end(&self) -> bool {
        let only_ends = |sentence: &Sentence| {
            let is_change = |word: &Word| word.signs.has(Sign::Change) && !word.signs.has(Sign::Ending);
            sentence.signs.has(Sign::Ending) && !sentence.words.iter().any(is_change)
        };
        only_ends(self.earlier.sentence) && only_ends(self.later.sentence)
    }

    /// "I like Hitchcock's films", then "I have gone off Crawford's films": one can have many tastes.
    fn name_different_things(&self) -> bool {
        (self.earlier.sentence.tells_taste() || self.later.sentence.tells_taste())
            && (has(self.earlier.sentence, Class::Name) || has(self.later.sentence, Class::Name))
            && !self.shares_name()
            && !self.shares_topic_with_one_value()
    }

    /// Whether the two are word for word the same but for one value, of a sort that has one at a time: "I work at
    /// Acme", then "I work at Globex".
    pub fn swaps_one_value(&self) -> bool {
        let sentence = self.earlier.sentence;
        let [earlier, later] = [sentence, self.later.sentence]
            .map(|sentence| sentence.words.iter().filter(|word| !word.only_tells_news()).collect::<Vec<_>>());
        let same = |(one, other): &(&&Word, &&Word)| one.term == other.term;
        let start = earlier.iter().zip(&later).take_while(same).count();
        let end = earlier.iter().skip(start).rev().zip(later.iter().skip(start).rev()).take_while(same).count();
        let (Some(old), Some(new)) = (earlier.get(start..earlier.len() - end), later.get(start..later.len() - end))
        else {
            return false;
        };
        if ![old, new].iter().all(|words| (1..=VALUE_WORDS).contains(&words.len())) {
            return false;
        }
        let both = |test: &dyn Fn(&Word) -> bool| old.iter().chain(new).all(|word| test(word));
        let are_names = both(&|word| word.class == Class::Name);
        let has_one_value = |word: &Word| word.topics.iter().any(|topic| topic.has_one_value());
        if start == 0 {
            // "Alice is the CEO", then "Bob is the CEO".
            let rest = sentence.words.get(old.len()..).unwrap_or_default();
            let role = rest.split_first().filter(|(verb, _)| verb.is_spelt(&["is"]));
            let is_relative = rest.iter().any(|word| word.meaning.person.is_some() && !has_one_value(word));
            return role.is_some_and(|(_, role)| opens_role(role))
                && both(&|word| word.spelling.starts_with(char::is_uppercase) && word.is_telling())
                && !is_relative;
        }
        let follows_is = earlier.get(start - 1).is_some_and(|word| word.is_spelt(&["is", "are", "am", "i'm", "i’m"]));
        let is_of_one_sort = both(&|word| word.is_value())
            || (are_names && earlier.iter().take(start).any(|word| has_one_value(word)))
            || (both(&has_one_value) && self.swaps_within_topic())
            || (follows_is && end == 0 && both(&|word| word.signs.has(Sign::State)))
            || (follows_is
                && sentence.subject_length > 0
                && both(&|word| word.is_value() || word.class == Class::Name)
                && sentence.about.is_none());
        // One can like both tea and coffee, but not prefer both.
        let is_one_of_many = sentence.tells_taste() && !sentence.signs.has(Sign::Choice);
        is_of_one_sort && !is_one_of_many
    }

    /// "Parcel A7 sent", then "Parcel B2 sent", among many such: all that they share is what their neighbours say too.
    pub fn are_rows_of_a_long_list(&self) -> bool {
        let mut shared = self
            .earlier
            .sentence
            .words
            .iter()
            .filter(|word| word.is_telling() && self.later.sentence.holds(word))
            .peekable();
        self.earlier.whole.sentences.len() == 1
            && self.later.whole.sentences.len() == 1
            && shared.peek().is_some()
            && shared.all(Word::is_habit)
            && !self.negation_differs()
            && self.may_be_listed()
    }

    /// "The ferry to the island leaves at noon", then "The island has one shop": a word in common, and no more.
    pub fn only_shares_words(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let turns = [Sign::Change, Sign::Ending, Sign::News, Sign::Negation, Sign::Disliking];
        let has_one_subject = earlier.subject_length > 0 && later.subject_length > 0 && self.subjects() == Some(true);
        !self.later.whole.signs.has_any(&turns)
            && !earlier.signs.has(Sign::Negation)
            && !self.has_other_value()
            && !has_one_subject
            && self.topical == 0.0
            && !self.shares_topic_with_one_value()
            && 2.0 * self.shared < weight(earlier)
    }

    /// Whether it has the wording of one row of a list: only its values differ, and nothing says that they changed.
    pub fn may_be_listed(&self) -> bool {
        !self.later.sentence.signs.has_any(&[Sign::Change, Sign::Ending]) && !self.shares_topic_with_one_value()
    }
}
