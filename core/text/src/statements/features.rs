//! What can be observed of an earlier and a later sentence. `weights.txt` says what each observation counts for.

use super::sentence::{Class, Sentence, Statement, Word};
use crate::words::Sign;

/// A topic in common counts for this much of a word in common.
const TOPIC_SHARE: f32 = 0.5;
/// An ending reaches this many words on: "gave up the morning coffee".
const ENDING_REACH: usize = 4;
/// A number is known by the words this near to it: "pay 650 euros".
const NUMBER_REACH: usize = 2;

/// A value has at most this many words: "Kestrel Freight Ltd".
const VALUE_WORDS: usize = 3;

pub(super) const FEATURES: usize = 53;

/// A sentence, in its text.
#[derive(Clone, Copy)]
pub(super) struct Side<'s> {
    pub sentence: &'s Sentence,
    pub whole: &'s Statement,
}

/// How the values of one class compare.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    /// One of the sentences has none.
    Absent,
    /// The later has no new one, or the earlier has none that is gone.
    Kept,
    Differ,
}

/// Two sentences with a word or a topic in common.
pub(super) struct Pair<'s> {
    pub earlier: Side<'s>,
    pub later: Side<'s>,
    /// The weight of the words in common.
    shared: f32,
    /// The weight of the words that have only a topic in common.
    topical: f32,
}

impl<'s> Pair<'s> {
    /// `None` if they have nothing in common, or name different things, as "ticket 12" and "ticket 13" do.
    pub fn of(earlier: Side<'s>, later: Side<'s>) -> Option<Self> {
        let (mut shared, mut topical, mut is_near) = (0.0, 0.0, false);
        for word in distinct(earlier.sentence) {
            if later.sentence.holds(word) {
                shared += word.weight;
                is_near |= word.is_telling() || word.topics.iter().any(|&topic| later.sentence.has_topic(topic));
            } else if later.sentence.holds_or_shares_topic(word) {
                topical += TOPIC_SHARE;
                is_near = true;
            }
        }
        let pair = Self { earlier, later, shared, topical };
        (is_near && pair.values(Class::Label) != Values::Differ).then_some(pair)
    }

    /// Each observation with its name, in the order of `weights.txt`.
    pub fn features(&self) -> [(&'static str, f32); FEATURES] {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let flag = |holds: bool| f32::from(u8::from(holds));
        let says = |sign| flag(later.signs.has(sign));
        let (earlier_weight, later_weight) = (weight(earlier), weight(later));
        let likeness = ((self.shared + self.topical) / libm::sqrtf(earlier_weight * later_weight)).min(1.0);
        let tells_change = flag(later.signs.has_any(&[Sign::Change, Sign::Ending]));
        let (numbers, days) = (self.values(Class::Number), self.values(Class::Day));
        let values_differ = flag(numbers == Values::Differ || days == Values::Differ);
        let names_differ = flag(self.values(Class::Name) == Values::Differ);
        let one_value = flag(self.shares_topic_with_one_value());
        let (frame, clauses) = (likeness_without_names(&earlier.words, &later.words), self.likeness_of_best_clauses());
        [
            ("always", 1.0),
            ("likeness", likeness),
            ("words in common", libm::log1pf(self.shared)),
            ("topics in common", libm::log1pf(self.topical)),
            ("likeness without the names", frame),
            ("likeness of the best clauses", clauses),
            ("likeness of the best clauses, values or names differing", clauses * values_differ.max(names_differ)),
            ("likeness of the best clauses, with a word of change", clauses * tells_change),
            ("topic with one value, with a word of change", one_value * tells_change),
            ("topic with one value, numbers differing", one_value * values_differ),
            ("rare word in common", flag(self.shares_rare_word())),
            ("words of its own in the earlier", libm::log1pf((earlier_weight - self.shared).max(0.0))),
            ("earlier denies", flag(earlier.signs.has(Sign::Negation) && !later.signs.has(Sign::Negation))),
            ("likeness of the whole texts", self.likeness_of_texts()),
            ("name in common", flag(self.shares_name())),
            ("two words in a row in common", flag(self.shares_two_in_a_row())),
            ("topic with one value", one_value),
            ("another word of that topic", flag(self.swaps_within_topic())),
            ("other topics", libm::log1pf(self.topics_apart())),
            ("same subject", flag(self.subjects() == Some(true))),
            ("other subject", flag(self.subjects() == Some(false))),
            ("word of change", says(Sign::Change)),
            ("word of ending", says(Sign::Ending)),
            ("word of news", says(Sign::News)),
            ("change, by likeness", tells_change * likeness),
            (
                "change in another sentence",
                flag(self.later.whole.signs.has_any(&[Sign::Change, Sign::Ending])) - tells_change,
            ),
            ("ends what was said", flag(self.ends_what_was_said())),
            ("negation differs, by likeness", flag(self.negation_differs()) * likeness),
            ("taste reversed", flag(self.reverses_taste())),
            ("numbers differ", flag(numbers == Values::Differ)),
            ("days differ", flag(days == Values::Differ)),
            ("values differ, by likeness", values_differ * likeness),
            ("numbers differ beside one word", flag(self.numbers_differ_beside_one_word())),
            ("values kept", flag(numbers == Values::Kept || days == Values::Kept)),
            ("only one has a number", flag(has(earlier, Class::Number) != has(later, Class::Number))),
            ("names differ", names_differ),
            ("names differ, in a topic with one value", names_differ * one_value),
            ("nothing new", flag(self.says_nothing_new())),
            ("contrast", flag(self.contrasts())),
            ("another person", flag(self.is_about_another_person())),
            ("question", flag(later.asks)),
            ("earlier question or wish", flag(earlier.asks || earlier.signs.has(Sign::Wish))),
            ("wish", says(Sign::Wish)),
            ("future", says(Sign::Future)),
            ("addition", says(Sign::Addition)),
            ("still", says(Sign::Still)),
            ("distant past", says(Sign::Past)),
            ("passing", says(Sign::Passing)),
            ("occasions", flag(self.are_occasions())),
            ("earlier passing or occasion", flag(earlier.signs.has_any(&[Sign::Passing, Sign::Occasion]))),
            ("earlier lasting or past", flag(earlier.signs.has_any(&[Sign::Lasting, Sign::Past]))),
            ("sentences of the earlier text", libm::logf(self.earlier.whole.sentences.len() as f32)),
            ("sentences of the later text", libm::logf(self.later.whole.sentences.len() as f32)),
        ]
    }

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
            || (!tells_change && (only_adds || self.are_occasions() || self.contrasts()))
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
        let is_taste = |sentence: &Sentence| sentence.signs.has_any(&[Sign::Liking, Sign::Disliking]);
        (is_taste(self.earlier.sentence) || is_taste(self.later.sentence))
            && (has(self.earlier.sentence, Class::Name) || has(self.later.sentence, Class::Name))
            && !self.shares_name()
            && !self.shares_topic_with_one_value()
    }

    /// Whether the two are word for word the same but for one value, of a sort that has one at a time: "I work at
    /// Acme", then "I work at Globex".
    pub fn swaps_one_value(&self) -> bool {
        let (earlier, later) = (&self.earlier.sentence.words, &self.later.sentence.words);
        let same = |(one, other): &(&Word, &Word)| one.term == other.term;
        let start = earlier.iter().zip(later).take_while(same).count();
        let end = earlier.iter().skip(start).rev().zip(later.iter().skip(start).rev()).take_while(same).count();
        let (Some(old), Some(new)) = (earlier.get(start..earlier.len() - end), later.get(start..later.len() - end))
        else {
            return false;
        };
        let is_value = |words: &[Word]| (1..=VALUE_WORDS).contains(&words.len());
        let both = |test: &dyn Fn(&Word) -> bool| old.iter().all(test) && new.iter().all(test);
        let has_one_value = |word: &Word| word.topics.iter().any(|topic| topic.has_one_value());
        let is_of_one_sort = both(&|word| word.is_value())
            || (both(&|word| word.class == Class::Name) && earlier.iter().take(start).any(has_one_value))
            || (both(&has_one_value) && self.swaps_within_topic());
        // One can like both tea and coffee, but "my favourite drink is" has one answer.
        let sentence = self.earlier.sentence;
        let is_one_of_many = sentence.signs.has_any(&[Sign::Liking, Sign::Disliking]) && sentence.subject_length == 0;
        start > 0 && is_value(old) && is_value(new) && is_of_one_sort && !is_one_of_many
    }

    /// Whether the later sentence has another number or day than the earlier.
    pub fn has_other_value(&self) -> bool {
        [Class::Number, Class::Day].into_iter().any(|class| self.values(class) == Values::Differ)
    }

    pub fn tells_change(&self) -> bool {
        self.later.sentence.signs.has_any(&[Sign::Change, Sign::Ending])
    }

    /// Whether it has the wording of one row of a list: only its values differ, and nothing says that they changed.
    pub fn may_be_listed(&self) -> bool {
        !self.later.sentence.signs.has_any(&[Sign::Change, Sign::Ending]) && !self.shares_topic_with_one_value()
    }

    fn values(&self, class: Class) -> Values {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let has_own =
            |one: &Sentence, other: &Sentence| one.words.iter().any(|word| word.class == class && !other.holds(word));
        // "From 24 to 26" names the old value, and still changes it.
        let is_left = has_own(earlier, later) || later.signs.has_any(&[Sign::Change, Sign::Ending, Sign::Negation]);
        if !has(earlier, class) || !has(later, class) {
            Values::Absent
        } else if has_own(later, earlier) && is_left {
            Values::Differ
        } else {
            Values::Kept
        }
    }

    fn likeness_of_texts(&self) -> f32 {
        let total = |text: &Statement| text.words().map(|word| word.weight).sum::<f32>().max(1.0);
        let shared = self.earlier.whole.words().filter(|word| word.is_telling() && self.later.whole.holds(word));
        let shared: f32 = shared.map(|word| word.weight).sum();
        (shared / libm::sqrtf(total(self.earlier.whole) * total(self.later.whole))).min(1.0)
    }

    /// A request is often tacked on to a statement: "Aoibhe is our vet, would you draft her a note?"
    fn likeness_of_best_clauses(&self) -> f32 {
        let mut best = 0.0f32;
        for earlier in self.earlier.sentence.clauses() {
            for later in self.later.sentence.clauses() {
                best = best.max(likeness_without_names(earlier, later));
            }
        }
        best
    }

    fn shares_rare_word(&self) -> bool {
        self.earlier.sentence.words.iter().any(|word| word.weight > 1.0 && self.later.sentence.holds(word))
    }

    fn shares_name(&self) -> bool {
        let names_one = |one: &Sentence, other: &Sentence| {
            one.words.iter().any(|word| word.class == Class::Name && other.holds(word))
        };
        names_one(self.earlier.sentence, self.later.sentence) || names_one(self.later.sentence, self.earlier.sentence)
    }

    fn shares_two_in_a_row(&self) -> bool {
        let pairs = |sentence: &Sentence| -> Vec<(u64, u64)> {
            let words = || sentence.words.iter().filter(|word| word.is_telling()).map(|word| word.term);
            words().zip(words().skip(1)).collect()
        };
        let later = pairs(self.later.sentence);
        pairs(self.earlier.sentence).iter().any(|pair| later.contains(pair))
    }

    fn shares_topic_with_one_value(&self) -> bool {
        let mut topics = self.earlier.sentence.words.iter().flat_map(|word| &word.topics);
        topics.any(|&topic| topic.has_one_value() && self.later.sentence.has_topic(topic))
    }

    /// "Android" in one and "iPhone" in the other.
    fn swaps_within_topic(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let mut gone = earlier.words.iter().filter(|word| !later.holds(word));
        gone.any(|old| later.words.iter().any(|new| new.shares_topic(old) && !earlier.holds(new)))
    }

    /// How many words of each sentence have topics that the other lacks: the smaller count.
    fn topics_apart(&self) -> f32 {
        let apart = |one: &Sentence, other: &Sentence| {
            one.words.iter().filter(|word| !word.topics.is_empty() && !other.holds_or_shares_topic(word)).count()
        };
        apart(self.earlier.sentence, self.later.sentence).min(apart(self.later.sentence, self.earlier.sentence)) as f32
    }

    /// For a sentence of the form "X is Y", whether the other holds all of X. `None` if that says nothing.
    fn subjects(&self) -> Option<bool> {
        let is_held = |one: &Sentence, other: &Sentence| {
            let mut subject = one.words.iter().take(one.subject_length).filter(|word| word.is_telling());
            (one.subject_length > 0).then(|| subject.all(|word| other.holds_or_shares_topic(word)))
        };
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        match (is_held(earlier, later), is_held(later, earlier)) {
            (Some(one), Some(other)) if one != other => None,
            (one, other) => one.or(other),
        }
    }

    /// "Quit Birchwood", "no longer vegetarian", "bun, not pnpm".
    fn ends_what_was_said(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let ends = |word: &Word| {
            word.signs.has_any(&[Sign::Ending, Sign::Disliking])
                || (word.signs.has(Sign::Negation) && !earlier.signs.has(Sign::Negation))
        };
        let was_said = |word: &Word| word.is_telling() && earlier.holds(word);
        let mut endings = later.words.iter().enumerate().filter(|(_, word)| ends(word));
        endings.any(|(place, _)| later.words.iter().skip(place.saturating_sub(2)).take(ENDING_REACH + 3).any(was_said))
    }

    fn negation_differs(&self) -> bool {
        self.earlier.sentence.signs.has(Sign::Negation) != self.later.sentence.signs.has(Sign::Negation)
    }

    /// "I love Thai food", then "I hate Thai food".
    fn reverses_taste(&self) -> bool {
        let likes = |sentence: &Sentence| {
            let is_against = sentence.signs.has_any(&[Sign::Disliking, Sign::Negation]);
            sentence.signs.has_any(&[Sign::Liking, Sign::Disliking]).then_some(!is_against)
        };
        let tastes = likes(self.earlier.sentence).zip(likes(self.later.sentence));
        self.shared >= 1.0 && tastes.is_some_and(|(before, after)| before != after)
    }

    /// "11 houseplants", then "16 houseplants".
    fn numbers_differ_beside_one_word(&self) -> bool {
        let beside_numbers = |one: &'s Sentence, other: &'s Sentence| {
            let numbers =
                one.words.iter().enumerate().filter(|(_, word)| word.class == Class::Number && !other.holds(word));
            let near = numbers.flat_map(|(place, _)| {
                one.words.iter().take(place + NUMBER_REACH + 1).skip(place.saturating_sub(NUMBER_REACH))
            });
            near.filter(|word| word.weight > 0.0).collect::<Vec<_>>()
        };
        let later = beside_numbers(self.later.sentence, self.earlier.sentence);
        let earlier = beside_numbers(self.earlier.sentence, self.later.sentence);
        earlier.iter().any(|word| later.iter().any(|other| other.is_same(word) || other.shares_topic(word)))
    }

    /// The later sentence only repeats the earlier, or part of it.
    fn says_nothing_new(&self) -> bool {
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        let is_new = |word: &Word| (word.is_telling() || word.is_value()) && !earlier.holds(word);
        let turns = [Sign::Ending, Sign::Negation, Sign::Disliking];
        !later.words.iter().any(is_new) && turns.iter().all(|&sign| earlier.signs.has(sign) == later.signs.has(sign))
    }

    /// "A large loaf" in one, and "a small loaf" in the other.
    fn contrasts(&self) -> bool {
        let own = |one: &'s Sentence, other: &'s Sentence| {
            let contrasts = one.words.iter().filter_map(|word| word.meaning.contrast);
            contrasts.filter(move |&contrast| other.words.iter().all(|word| word.meaning.contrast != Some(contrast)))
        };
        let (earlier, later) = (self.earlier.sentence, self.later.sentence);
        // If nothing else differs, the word is the value: "the basic plan", then "the premium plan".
        let differs_too = |word: &Word| {
            word.meaning.contrast.is_none() && (word.is_telling() || word.is_value()) && !earlier.holds(word)
        };
        own(earlier, later).any(|one| own(later, earlier).any(|other| other.group == one.group))
            && later.words.iter().any(differs_too)
    }

    /// One of the two is about somebody whom the other text does not mention.
    pub fn is_about_another_person(&self) -> bool {
        let is_stranger = |one: &Sentence, other: &Statement| {
            let Some(place) = one.about else { return false };
            let is_pronoun = one.words.get(place).is_some_and(|word| word.signs.has(Sign::Other));
            // "My brother Kez" is also known as Kez.
            let mut names = one.words.iter().skip(place).take(2).filter(|word| word.is_telling());
            let Some(person) = names.next().filter(|_| !is_pronoun) else {
                return is_pronoun && other.is_about_its_speaker();
            };
            let name = names.next().filter(|word| word.class == Class::Name);
            let is_role = person.topics.iter().any(|&topic| topic.has_one_value() && one.subject_length > place)
                && other.words().any(|word| word.shares_topic(person));
            !is_role && !other.holds(person) && !name.is_some_and(|name| other.holds(name))
        };
        is_stranger(self.earlier.sentence, self.later.whole) || is_stranger(self.later.sentence, self.earlier.whole)
    }

    /// "Spent 6.20 on lunch", then "spent 4.80 on lunch".
    fn are_occasions(&self) -> bool {
        self.earlier.sentence.signs.has(Sign::Occasion) && self.later.sentence.signs.has(Sign::Occasion)
    }
}

/// How much of what each says the other says too, from 0 to 1, leaving aside the names that may be their values.
fn likeness_without_names(earlier: &[Word], later: &[Word]) -> f32 {
    let share_held = |own: &[Word], other: &[Word]| {
        let (mut held, mut all) = (0.0, 0.0);
        for word in own.iter().filter(|word| word.is_telling() || !word.topics.is_empty()) {
            if other.iter().any(|theirs| theirs.is_same(word)) {
                (held, all) = (held + 1.0, all + 1.0);
            } else if other.iter().any(|theirs| theirs.shares_topic(word)) {
                (held, all) = (held + 0.75, all + 1.0);
            } else if word.class != Class::Name {
                all += 1.0;
            }
        }
        // One word in common is weaker evidence than all of three.
        held / (all + 0.5)
    };
    libm::sqrtf(share_held(earlier, later) * share_held(later, earlier))
}

/// The words of a sentence that carry weight or a topic, each once.
fn distinct<'s>(sentence: &'s Sentence) -> impl Iterator<Item = &'s Word> {
    let is_first = |place: usize, word: &Word| !sentence.words.iter().take(place).any(|other| other.is_same(word));
    let counted = sentence.words.iter().enumerate().filter(|(_, word)| word.weight > 0.0 || !word.topics.is_empty());
    counted.filter(move |&(place, word)| is_first(place, word)).map(|(_, word)| word)
}

fn weight(sentence: &Sentence) -> f32 {
    distinct(sentence).map(|word| word.weight).sum::<f32>().max(1.0)
}

fn has(sentence: &Sentence, class: Class) -> bool {
    sentence.words.iter().any(|word| word.class == class)
}
