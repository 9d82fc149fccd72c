//! What a text tells of its speaker, and how much that belongs in a profile of them.

use super::sentence::{Class, Sentence, Statement, Word, sentences};
use crate::words::{Asks, Sign, prefix, spelt_out};

/// The topics that say who someone is, as the index names them, weightiest first.
pub const PROFILE_TOPICS: [&str; 11] =
    ["#home", "#job", "#diet", "#medicine", "#children", "#partner", "#health", "#pet", "#study", "#car", "#religion"];
/// The terms under which the index finds what lasts.
pub const LASTING_TERMS: [&str; 5] = ["#allergy", "allerg", "#birthday", "#name", "#health"];
/// What is told of someone else under these is also about the speaker.
const HOUSEHOLD: [&str; 3] = ["#children", "#partner", "#pet"];
/// One can have several of these.
const SEVERAL_AT_ONCE: [&str; 3] = ["#children", "#pet", "#medicine"];
/// Of a longer turn, the rest is taken for something pasted.
const READ_BYTES: usize = 2000;
/// A longer sentence says too much else.
const SENTENCE_BYTES: usize = 240;

/// How much a statement belongs in a profile, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It lasts, and to overlook it could do harm: "I am allergic to peanuts."
    Vital,
    /// Their name or birth.
    Lasting,
    /// It is on the one of [`PROFILE_TOPICS`] with this index: "I live in Leeds."
    Topic(usize),
    /// "I can't stand mushrooms", which no query on dinner would find.
    Dislike,
    /// Anything else that lasts: "I am left-handed."
    Trait,
    /// Anything else of the speaker's own: "I play the bass."
    Own,
    /// "Priya lives in Glasgow."
    Other,
}

/// A part of a turn that says who its speaker is.
pub struct Telling<'t> {
    pub text: &'t str,
    pub weight: Weight,
    /// The ones of [`PROFILE_TOPICS`] that it is on.
    pub topics: Vec<&'static str>,
    pub members: Members,
}

/// Which of the speaker's children, pets or medicines a sentence is about: the terms of "son", "cat" or "insulin". Empty
/// if it may bear on any of them, as "we have no pets now" does.
#[derive(Clone, Default)]
pub struct Members(Vec<u64>);

impl Members {
    fn of(sentence: &Sentence) -> Self {
        if sentence.signs.has_any(&[Sign::Change, Sign::Ending, Sign::Negation]) {
            return Self::default();
        }
        let is_member = |word: &&Word| word.topics.iter().any(|topic| SEVERAL_AT_ONCE.contains(&topic.term()));
        Self(sentence.words.iter().filter(is_member).map(|word| word.term).collect())
    }

    /// Whether, on this topic, a later sentence leaves this one standing: "I have a cat", then "I have a dog".
    pub fn stand_beside(&self, later: &Self, topic: &str) -> bool {
        let are_named = !self.0.is_empty() && !later.0.is_empty();
        SEVERAL_AT_ONCE.contains(&topic) && are_named && !self.0.iter().any(|term| later.0.contains(term))
    }
}

/// The sentences of a turn that say something lasting of the speaker, or how things stand on one of the topics.
pub fn tellings(turn: &str) -> Vec<Telling<'_>> {
    let mut found = Vec::new();
    for mut text in sentences(prefix(turn, READ_BYTES)).filter(|text| text.len() <= SENTENCE_BYTES) {
        // A name outlasts the rest of "I'm Maya, and I live in Leeds".
        let first_clause = text.split([',', ';']).next().unwrap_or(text);
        let first_clause = first_clause.split(" and ").next().unwrap_or(text);
        if Statement::read(first_clause).sentences.first().is_some_and(gives_name) {
            found.push(Telling {
                text: first_clause,
                weight: Weight::Lasting,
                topics: Vec::new(),
                members: Members::default(),
            });
            text = text.get(first_clause.len()..).unwrap_or_default().trim_start_matches([',', ';', ' ']);
        }
        let statement = Statement::read(text);
        let Some(sentence) = statement.sentences.first().filter(|sentence| is_of_speaker(sentence)) else { continue };
        let mut topics = topics_of(sentence);
        topics.retain(|topic| says_enough(sentence, topic));
        let is_passing = sentence.signs.has_any(&[Sign::Occasion, Sign::Brief, Sign::Past, Sign::Future])
            && !sentence.signs.has_any(&[Sign::Change, Sign::Ending]);
        if let Some(weight) = lasting_weight(sentence, "").filter(|_| sentence.about.is_none()) {
            found.push(Telling { text, weight, topics, members: Members::of(sentence) });
        } else if let Some(weight) = topic_weight(&topics).filter(|_| !is_passing) {
            found.push(Telling { text, weight, topics, members: Members::of(sentence) });
        }
    }
    found
}

/// How much a fact belongs in the profile of the user with this name.
pub fn weight_of_fact(text: &str, name: &str) -> Weight {
    let statement = Statement::read(prefix(text, SENTENCE_BYTES));
    let Some(sentence) = statement.sentences.first() else { return Weight::Other };
    let is_of_another = sentence.about.and_then(|place| sentence.words.get(place));
    let is_of_another = is_of_another.is_some_and(|word| !is_name(&word.spelling, name));
    let mut topics = topics_of(sentence);
    topics.retain(|topic| !is_of_another || HOUSEHOLD.contains(topic));
    let lasting = lasting_weight(sentence, name).filter(|_| !is_of_another);
    match topic_weight(&topics).into_iter().chain(lasting).min() {
        _ if sentence.asks => Weight::Other,
        _ if gives_name(sentence) => Weight::Lasting,
        Some(weight) => weight,
        None if !is_of_another && sentence.signs.has(Sign::Disliking) => Weight::Dislike,
        None if !is_of_another && is_about(text, name) => Weight::Own,
        None => Weight::Other,
    }
}

/// Whether a text says "I", "my" or "the user", or gives this name.
pub fn is_about(text: &str, name: &str) -> bool {
    let statement = Statement::read(text);
    statement.is_about_its_speaker() || statement.words().any(|word| is_name(&word.spelling, name))
}

/// Whether a part of a text shares a word or a topic with a query.
pub fn bears_on(query: &Statement, part: &str) -> bool {
    let part = Statement::read(part);
    let mut asked = query.words().filter(|word| word.is_telling() || word.is_value() || !word.topics.is_empty());
    asked.any(|word| part.words().any(|own| own.is_same(word) || own.shares_topic(word)))
}

fn is_name(spelling: &str, name: &str) -> bool {
    spelling.split(['\'', '’']).next().is_some_and(|word| word.to_lowercase() == name.to_lowercase())
}

/// "I'm Maya", or "hi, I am Maya Patel".
fn gives_name(clause: &Sentence) -> bool {
    let names = clause.words.iter().rev().take_while(|word| word.class == Class::Name).count();
    let mut before = clause.words.iter().rev().skip(names).map(|word| word.spelling.to_lowercase());
    let last = before.next().unwrap_or_default();
    names > 0 && !clause.asks && (["i'm", "i’m", "im"].contains(&&*last) || last == "am")
}

/// Chat leaves out the subject, as in "btw moved last week" or "new address is 7 Larch Grove".
fn is_of_speaker(sentence: &Sentence) -> bool {
    let (signs, words) = (sentence.signs, &sentence.words);
    let says_we = words.iter().any(|word| ["we", "our", "we're", "we've"].contains(&&*word.spelling.to_lowercase()));
    let opens_with_news = words
        .iter()
        .find(|word| word.signs.has(Sign::News) || Asks::Lead.strip(&spelt_out(&word.spelling)).is_none())
        .is_some_and(|word| word.signs.has_any(&[Sign::Change, Sign::Ending, Sign::News]) && word.class != Class::Name);
    let has_no_subject = !signs.has(Sign::Other) && (opens_with_news || lasts(sentence));
    let is_of_household = || topics_of(sentence).iter().any(|topic| HOUSEHOLD.contains(topic));
    !sentence.asks
        && !signs.has(Sign::Wish)
        && (signs.has(Sign::Speaker) || says_we || has_no_subject)
        && (sentence.about.is_none() || is_of_household())
}

/// `None` unless it says something lasting of the user with this name, as "Nina's birthday is in May" does not.
fn lasting_weight(sentence: &Sentence, name: &str) -> Option<Weight> {
    let weight_of = |word: &Word| {
        let is_on = |terms: &[&str]| word.topics.iter().any(|topic| terms.contains(&topic.term()));
        if is_on(&["#allergy", "#health"]) {
            Weight::Vital
        } else if is_on(&LASTING_TERMS) {
            Weight::Lasting
        } else {
            Weight::Trait
        }
    };
    let lasting = sentence.words.iter().enumerate().filter(|(_, word)| word.signs.has(Sign::Lasting));
    let (weight, place) = lasting.map(|(place, word)| (weight_of(word), place)).min().filter(|_| lasts(sentence))?;
    let is_another = |word: &Word| {
        let is_owner = word.spelling.ends_with("'s") || word.spelling.ends_with("’s");
        let is_user = word.signs.has(Sign::Speaker) || is_name(&word.spelling, name);
        !is_user && (word.meaning.person.is_some() || word.class == Class::Name || (is_owner && word.is_telling()))
    };
    (!sentence.words.iter().take(place).rev().take(2).any(is_another)).then_some(weight)
}

fn lasts(sentence: &Sentence) -> bool {
    sentence.signs.has(Sign::Lasting) && !sentence.signs.has_any(&[Sign::Errand, Sign::Future])
}

fn topics_of(sentence: &Sentence) -> Vec<&'static str> {
    let is_on = |topic: &str, term: &str| topic == term || (topic, term) == ("#trade", "#job");
    let has = |term: &&str| sentence.words.iter().flat_map(|word| &word.topics).any(|topic| is_on(topic.term(), term));
    let mut topics: Vec<&str> = PROFILE_TOPICS.into_iter().filter(has).collect();
    if let Some(person) = sentence.about.and_then(|place| sentence.words.get(place)) {
        // "My wife works at the bank" says nothing of the speaker's job, nor "my friend's dog" of their pets.
        let is_close =
            |term: &&str| HOUSEHOLD.contains(term) && person.topics.iter().any(|topic| topic.term() == *term);
        topics.retain(is_close);
    }
    topics
}

/// "I live in Leeds" says where home is, and "my flat is cold" does not.
fn says_enough(sentence: &Sentence, topic: &str) -> bool {
    let is_specific = |term: &str| ["#place", "#trade"].contains(&term);
    !["#home", "#job", "#car", "#study"].contains(&topic)
        || sentence.signs.has_any(&[Sign::Change, Sign::Ending])
        || sentence
            .words
            .iter()
            .any(|word| word.class == Class::Name || word.topics.iter().any(|topic| is_specific(topic.term())))
}

fn topic_weight(topics: &[&str]) -> Option<Weight> {
    PROFILE_TOPICS.iter().position(|topic| topics.contains(topic)).map(Weight::Topic)
}
