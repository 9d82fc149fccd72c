//! Reads a text as sentences: their words, values, topics and signs, and whom each is about.

use xxhash_rust::xxh64::xxh64;

use super::grammar::{find_labels, has_contracted_verb, opens_in_past_tense, person_meant, subject_length};
use crate::search::is_common_word;
use crate::words::{self, Cut, Meaning, Sign, Signs, Topic, TopicReader, each_word, phrases_at, prefix, topic_stem};

/// Of a longer text, this many bytes and sentences are read.
const READ_BYTES: usize = 8 * 1024;
const SENTENCES: usize = 48;
/// A longer run of words with no full stop, such as a log, is cut here.
const SENTENCE_WORDS: usize = 96;

/// What sharing a word says of two sentences. A word that no list knows counts for 1.
const LIGHT_WEIGHT: f32 = 0.25;
const HABIT_WEIGHT: f32 = 0.3;
const RARE_WEIGHT: f32 = 1.3;
const NAME_WEIGHT: f32 = 1.4;

/// A text, read.
pub struct Statement {
    pub(super) sentences: Vec<Sentence>,
    /// The signs of all of its sentences.
    pub(super) signs: Signs,
    /// A bit for each of its words and topics, by which most unrelated texts are told apart at once.
    signature: [u64; 8],
}

pub(super) struct Sentence {
    pub words: Vec<Word>,
    pub signs: Signs,
    pub asks: bool,
    /// The place of the word that names whom it is about, if that is not the speaker: "my *sister* moved".
    pub about: Option<usize>,
    /// How many words stand before "is", if it has the form "X is Y".
    pub subject_length: usize,
    /// Its first verb is in the past tense: "I drove to Ghent", but not "I like salted caramel".
    pub is_in_past_tense: bool,
}

pub(super) struct Word {
    /// As it was written.
    pub spelling: String,
    /// A hash of its stem, or of its value if it is one.
    pub term: u64,
    /// 0 for a stop word and for a value.
    pub weight: f32,
    pub class: Class,
    pub meaning: Meaning,
    pub topics: Vec<Topic>,
    /// The signs of the phrases that it is part of.
    pub signs: Signs,
    /// A comma or a colon follows it.
    pub ends_clause: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Ordinary,
    Name,
    Number,
    /// A number that names a thing: "ticket 12".
    Label,
    /// A weekday or a month.
    Day,
}

impl Statement {
    pub fn read(text: &str) -> Self {
        Self::read_among(text, &|_| false)
    }

    /// `is_habit` tells the stems that its neighbours are full of, which then count for little.
    pub fn read_among(text: &str, is_habit: &dyn Fn(&str) -> bool) -> Self {
        let sentences = sentences(prefix(text, READ_BYTES)).take(SENTENCES);
        let sentences: Vec<_> = sentences.map(|sentence| Sentence::read(sentence, is_habit)).collect();
        let mut signs = Signs::default();
        for sentence in &sentences {
            signs.add_all(sentence.signs);
        }
        let mut statement = Self { sentences, signs, signature: [0; 8] };
        statement.signature = statement.signature();
        statement
    }

    fn signature(&self) -> [u64; 8] {
        let mut signature = [0; 8];
        for word in self.words().filter(|word| word.is_telling() || !word.topics.is_empty()) {
            let own = word.meaning.person.map_or(word.term, u64::from);
            for hash in word.topics.iter().map(|topic| xxh64(topic.term().as_bytes(), 0)).chain([own]) {
                if let Some(bits) = signature.get_mut((hash / 64 % 8) as usize) {
                    *bits |= 1 << (hash % 64);
                }
            }
        }
        signature
    }

    /// False only if the two have no telling word and no topic in common.
    pub fn may_overlap(&self, other: &Statement) -> bool {
        self.signature.iter().zip(other.signature).any(|(own, theirs)| own & theirs != 0)
    }

    /// Whether it says "I" or "my", so that it matters who said it.
    pub fn is_about_its_speaker(&self) -> bool {
        self.signs.has(Sign::Speaker)
    }

    /// Whether it holds a word of this name.
    pub fn mentions(&self, name: &str) -> bool {
        Self::read(name).words().any(|word| word.is_telling() && self.holds(word))
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &Word> {
        self.sentences.iter().flat_map(|sentence| &sentence.words)
    }

    pub(super) fn holds(&self, word: &Word) -> bool {
        self.words().any(|own| own.is_same(word))
    }
}

impl Word {
    /// "Mum" is the same as "mother", and "two" as "2".
    pub fn is_same(&self, other: &Word) -> bool {
        self.term == other.term || (self.meaning.person.is_some() && self.meaning.person == other.meaning.person)
    }

    pub fn shares_topic(&self, other: &Word) -> bool {
        self.topics.iter().any(|topic| other.topics.contains(topic))
    }

    /// Whether it is neither a stop word, a light word nor a value.
    pub fn is_telling(&self) -> bool {
        self.weight > LIGHT_WEIGHT
    }

    /// Whether many of the latest records hold it.
    pub fn is_habit(&self) -> bool {
        self.weight == HABIT_WEIGHT
    }

    /// "Now" and "currently" say that something is news, and nothing of what.
    pub fn only_tells_news(&self) -> bool {
        self.signs.has_any(&[Sign::Change, Sign::News]) && self.meaning.is_light
    }

    pub fn is_spelt(&self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.spelling.eq_ignore_ascii_case(spelling))
    }

    pub fn is_value(&self) -> bool {
        matches!(self.class, Class::Number | Class::Label | Class::Day)
    }
}

impl Sentence {
    fn read(text: &str, is_habit: &dyn Fn(&str) -> bool) -> Self {
        let (folded, mut words) = split(text, is_habit);
        let mut signs = Signs::default();
        let mut asks = text.trim_end_matches(['"', '”', ')']).ends_with(['?', '？', '؟']);
        for start in 0..words.len() {
            for (sign, length) in phrases_at(folded.iter().skip(start).map(String::as_str)) {
                signs.add(sign);
                asks |= sign == Sign::Question && start == 0;
                for word in words.iter_mut().skip(start).take(length) {
                    word.signs.add(sign);
                }
            }
        }
        // That two sentences both say "switched" does not make them about one thing.
        for word in words.iter_mut().filter(|word| word.topics.is_empty() && word.class != Class::Name) {
            let is_only_a_sign = word.signs.without(&[Sign::State, Sign::PastTense, Sign::Label]) != Signs::default()
                && !word.signs.has(Sign::Lasting);
            if is_only_a_sign {
                word.weight = word.weight.min(LIGHT_WEIGHT);
            }
        }
        find_labels(&mut words);
        let (about, subject_length) = (person_meant(&words, &folded), subject_length(&words));
        let is_in_past_tense = opens_in_past_tense(&words, &folded, about) && !has_contracted_verb(text);
        Self { words, signs, asks, about, subject_length, is_in_past_tense }
    }

    pub fn holds(&self, word: &Word) -> bool {
        self.words.iter().any(|own| own.is_same(word))
    }

    pub fn tells_taste(&self) -> bool {
        self.signs.has_any(&[Sign::Liking, Sign::Disliking])
    }

    pub fn clauses(&self) -> impl Iterator<Item = &[Word]> {
        self.words.split_inclusive(|word| word.ends_clause)
    }

    pub fn has_topic(&self, topic: Topic) -> bool {
        self.words.iter().any(|word| word.topics.contains(&topic))
    }

    pub fn holds_or_shares_topic(&self, word: &Word) -> bool {
        self.words.iter().any(|own| own.is_same(word) || own.shares_topic(word))
    }
}

/// Cuts a text after each line, and after each full stop that ends no abbreviation.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let (sentence, after) = rest.split_at(sentence_length(rest));
        rest = after.trim_start();
        (!sentence.is_empty()).then(|| sentence.trim_end())
    })
}

fn sentence_length(text: &str) -> usize {
    let mut word_start = 0;
    for (at, letter) in text.char_indices() {
        let end = at + letter.len_utf8();
        let ends_word = || text.get(end..).is_none_or(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        let ends_sentence = match letter {
            '\n' | '。' | '！' | '？' => true,
            '!' | '?' => ends_word(),
            '.' => ends_word() && !is_abbreviation(text.get(word_start..at).unwrap_or_default()),
            _ => false,
        };
        if ends_sentence {
            return end;
        }
        if letter.is_whitespace() {
            word_start = end;
        }
    }
    text.len()
}

fn is_abbreviation(word: &str) -> bool {
    matches!(word, "Dr" | "Mr" | "Mrs" | "Ms" | "Prof" | "St" | "vs" | "e.g" | "i.e" | "Rs" | "No")
}

/// The words of a sentence, each also folded.
fn split(text: &str, is_habit: &dyn Fn(&str) -> bool) -> (Vec<String>, Vec<Word>) {
    let (mut folded, mut words, mut reader) = (Vec::new(), Vec::<Word>::new(), TopicReader::default());
    for (place, chunk) in text.split_whitespace().take(SENTENCE_WORDS).enumerate() {
        let spelling = chunk.trim_matches(|letter: char| !letter.is_alphanumeric());
        let is_capitalised = spelling.contains(char::is_uppercase);
        // An address is one value, however many words it is made of.
        if spelling.contains("://") || spelling.split_once('@').is_some_and(|(_, host)| host.contains('.')) {
            let term = xxh64(spelling.to_lowercase().as_bytes(), 1);
            words.push(Word { term, ..classify("0", "0", spelling, false) });
            folded.push(String::new());
            continue;
        }
        let mut has_number = false;
        each_word(chunk, |word, cut| {
            let is_digits = word.starts_with(|letter: char| letter.is_ascii_digit());
            if matches!(cut, Cut::Joined | Cut::Letter) || (is_digits && has_number) || words.len() >= SENTENCE_WORDS {
                return;
            }
            // A MacBook is no book.
            if cut == Cut::Part && spelling.is_ascii() && topic_stem(&words::stem(&spelling.to_lowercase())).is_some() {
                return;
            }
            has_number |= is_digits;
            let stem = words::stem(word);
            // Any word has a capital at the start of a sentence, so only one that no list knows is a name there.
            let is_name = is_capitalised
                && (place > 0
                    || (!is_common_word(&stem)
                        && !is_common_word(word)
                        && topic_stem(&stem).is_none()
                        && !word.ends_with("ed")));
            let mut next = classify(word, &stem, spelling, is_name);
            if next.is_telling() && is_habit(&stem) {
                next.weight = HABIT_WEIGHT;
            }
            add_topics(&mut reader, &stem, words.last_mut(), &mut next);
            next.ends_clause = chunk.ends_with([',', ':', ';']);
            words.push(next);
            folded.push(word.to_owned());
        });
        // The index drops these endings, but they give the tense.
        let ending = chunk.rsplit_once(['\'', '’']).map(|(_, ending)| ending);
        if let Some((_, verb)) =
            [("ve", "have"), ("ll", "will"), ("d", "would")].into_iter().find(|&(short, _)| ending == Some(short))
        {
            words.push(classify(verb, verb, verb, false));
            folded.push(verb.to_owned());
        }
    }
    (folded, words)
}

/// The topics of two words in a row go to the first, unless that is a stop word.
fn add_topics(reader: &mut TopicReader, stem: &str, previous: Option<&mut Word>, next: &mut Word) {
    let mut of_both = Vec::new();
    reader.read(topic_stem(stem), |topic, with_previous| match with_previous {
        true => of_both.push(topic),
        false => next.topics.push(topic),
    });
    match previous.filter(|word| !word.meaning.is_stop && !of_both.is_empty()) {
        Some(previous) if next.meaning.is_stop => previous.topics.extend(of_both),
        // A phone number is no phone, and a flat white no flat.
        Some(previous) => previous.topics = of_both,
        None => next.topics.extend(of_both),
    }
}

fn classify(word: &str, stem: &str, spelling: &str, is_name: bool) -> Word {
    let meaning = words::meaning(word);
    let hash = |text: &str, seed| xxh64(text.as_bytes(), seed);
    let (class, term) = match meaning.value {
        Some(words::Value::Number(digits)) => (Class::Number, hash(digits, 1)),
        Some(words::Value::Weekday(digits)) => (Class::Day, hash(digits, 2)),
        Some(words::Value::Month(digits)) => (Class::Day, hash(digits, 3)),
        None if word.starts_with(|letter: char| letter.is_ascii_digit()) => (Class::Number, hash(&digits(spelling), 1)),
        // A code, such as B2 or v3.
        None if word.contains(char::is_numeric) => (Class::Number, hash(word, 1)),
        None if is_name && !meaning.is_stop => (Class::Name, hash(stem, 0)),
        None => (Class::Ordinary, hash(stem, 0)),
    };
    let weight = match class {
        Class::Number | Class::Label | Class::Day => 0.0,
        _ if meaning.is_stop => 0.0,
        Class::Name => NAME_WEIGHT,
        // Short words are mostly function words, also in a language that has no list of them.
        _ if meaning.is_light || (word.is_ascii() && word.len() <= 2) => LIGHT_WEIGHT,
        _ if is_common_word(word) => 1.0,
        _ => RARE_WEIGHT,
    };
    Word {
        spelling: spelling.to_owned(),
        term,
        weight,
        class,
        meaning,
        topics: Vec::new(),
        signs: Signs::default(),
        ends_clause: false,
    }
}

/// A number without its unit and its separators, so that "£5,000" is "5000", and "6.45" is "6:45".
fn digits(spelling: &str) -> String {
    spelling.chars().filter(char::is_ascii_digit).collect()
}
