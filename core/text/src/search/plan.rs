//! Reads a query: its terms and their weights, the speakers and the period that it names, and whether it asks when.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use stillso_types::sorting::Sorting;

use super::dates::Period;
use super::docs::Traits;
use super::terms::{Posting, TermDictionary, count_in, speaker_term};
use super::view::View;
use super::{Doc, Query, weights, word_forms};
use crate::words::{self, Cut, TopicReader, each_word, is_stop_word, prefix, topic_stem};

/// Of a longer query, this much of each end is read.
const END_BYTES: usize = 16 * 1024;
/// Of a query with more terms, the rarest are used.
const MAX_TERMS: usize = 64;
const MAX_NAMES: usize = 8;
/// The first words of a query also find their other forms, this many each.
const WORDS_WITH_OTHER_FORMS: usize = 16;
const MAX_OTHER_FORMS: usize = 4;

pub(super) struct Term<'a> {
    pub postings: Cow<'a, [Posting]>,
    /// No document scores more than this for the term.
    pub weight: f32,
    /// Which of the plan's names it is.
    name: Option<usize>,
    /// Whether it counts for a document's neighbours and thread too.
    pub spreads: bool,
}

/// A word of the query that is part of a speaker's name.
struct Name<'a> {
    spoken: Cow<'a, [Posting]>,
    mentioned: Cow<'a, [Posting]>,
}

pub(super) struct Plan<'a> {
    pub view: View<'a>,
    /// Those that spread come first, then the heaviest. Scores are summed in this order.
    pub terms: Vec<Term<'a>>,
    names: Vec<Name<'a>>,
    pub period: Period,
    pub asks_when: bool,
}

impl<'a> Plan<'a> {
    pub fn new(index: &'a TermDictionary, view: View<'a>, query: &Query) -> Self {
        let text = ends_of(query.text);
        let mut cuts = Vec::new();
        each_word(&text, |word, cut| cuts.extend((cut != Cut::Letter).then(|| (word.to_owned(), cut))));
        let words: Vec<&str> = cuts.iter().filter(|(_, cut)| *cut != Cut::Joined).map(|(word, _)| &**word).collect();
        let period = Period::named_in(&words, query.now_ms);
        let mut plan = Self { view, terms: Vec::new(), names: Vec::new(), period, asks_when: asks_when(&words) };

        let stressed = stressed_stop_words(&text);
        let is_telling = |word: &str| !is_stop_word(word) || stressed.contains(word);
        let has_telling_word = cuts.iter().any(|(word, _)| is_telling(word));
        let mut stems = FxHashSet::default();
        for (word, cut) in cuts.iter().filter(|(word, _)| !has_telling_word || is_telling(word)) {
            let stem = words::stem(word);
            if stems.insert(stem.clone()) {
                plan.add_word(index, word, &stem, *cut, stems.len() <= WORDS_WITH_OTHER_FORMS);
            }
        }
        let per_topic = if query.vector.is_some() { weights::TOPIC_BESIDE_MEANING } else { weights::TOPIC };
        plan.add_topics(index, &words, per_topic);
        // A query of names alone asks for what those people said.
        if stems.len() == plan.names.len() {
            for spoken in plan.names.iter().map(|name| name.spoken.clone()).collect::<Vec<_>>() {
                let weight = weights::ADDRESS * plan.idf(spoken.len());
                plan.terms.push(Term { postings: spoken, weight, name: None, spreads: false });
            }
        }
        plan.terms.order_by(|a, b| b.spreads.cmp(&a.spreads).then(b.weight.total_cmp(&a.weight)));
        plan.terms.truncate(MAX_TERMS);
        plan
    }

    fn add_word(&mut self, index: &'a TermDictionary, word: &str, stem: &str, cut: Cut, with_other_forms: bool) {
        let postings = self.view.visible(index.postings(stem));
        let mut name = None;
        if cut == Cut::Whole && self.names.len() < MAX_NAMES {
            let spoken = self.view.visible(index.postings(&speaker_term(word)));
            if !spoken.is_empty() {
                name = Some(self.names.len());
                self.names.push(Name { spoken, mentioned: postings.clone() });
            }
        }
        let holders = postings.len();
        let share = match cut {
            Cut::Part => weights::PART,
            _ if name.is_none() && words::meaning(word).is_light => weights::LIGHT,
            _ => 1.0,
        };
        self.add_term(postings, share * self.idf(holders), name);
        if with_other_forms && cut == Cut::Whole && name.is_none() {
            let visible =
                word_forms::of(index, stem).map(|list| self.view.visible(list)).filter(|list| !list.is_empty());
            for postings in visible.take(MAX_OTHER_FORMS).collect::<Vec<_>>() {
                let weight = weights::OTHER_FORM * self.idf(holders + postings.len());
                self.add_term(postings, weight, None);
            }
        }
    }

    /// Widens the query: "employer" finds "I work at Kestrel". A topic does not count for a document's neighbours.
    fn add_topics(&mut self, index: &'a TermDictionary, words: &[&str], per_topic: f32) {
        let (mut topics, mut reader) = (Vec::new(), TopicReader::default());
        for word in words {
            reader.read(topic_stem(&words::stem(word)), |topic, _| topics.push(topic));
        }
        let asked = topics.clone();
        topics.extend(asked.iter().flat_map(|topic| topic.helpers()));
        topics.order();
        topics.dedup();
        for topic in topics {
            let postings = self.view.visible(index.postings(topic.term()));
            if !postings.is_empty() {
                let share = if asked.contains(&topic) { 1.0 } else { weights::HELPING_TOPIC };
                let weight = share * per_topic * self.idf(postings.len());
                self.terms.push(Term { postings, weight, name: None, spreads: false });
            }
        }
    }

    fn add_term(&mut self, postings: Cow<'a, [Posting]>, weight: f32, name: Option<usize>) {
        if !postings.is_empty() {
            let spreads = postings.len() <= weights::CONTEXT_MIN_DOCS.max(self.view.count / weights::CONTEXT_ONE_IN);
            self.terms.push(Term { postings, weight, name, spreads });
        }
    }

    /// The terms that count for neighbours and threads.
    pub fn spreading(&self) -> impl Iterator<Item = &Term<'a>> {
        self.terms.iter().filter(|term| term.spreads)
    }

    /// BM25's inverse document frequency.
    fn idf(&self, holders: usize) -> f32 {
        libm::log1pf((self.view.count.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5))
    }

    /// The term's weight in a document that holds it.
    pub fn weight_in(&self, term: &Term, doc: Doc) -> f32 {
        let addressed = term.name.and_then(|name| self.names.get(name)).is_some_and(|name| {
            let beside = [doc, self.view.previous(doc), self.view.next(doc)];
            self.view.docs.has(doc, Traits::SPOKEN) && beside.iter().any(|&doc| count_in(&name.spoken, doc) > 0)
        });
        if addressed { term.weight * weights::ADDRESS } else { term.weight }
    }

    /// The share of a term's weight that BM25 gives a posting: always below 1.
    pub fn strength(&self, posting: Posting) -> f32 {
        let length = f32::from(self.view.docs.length(posting.doc())) / self.view.mean_length;
        let count = posting.count() as f32;
        count / (count + weights::K1 * (1.0 - weights::B + weights::B * length))
    }

    /// The share of its own words' scores that a document keeps.
    pub fn own_share(&self, doc: Doc) -> f32 {
        if self.view.docs.has(doc, Traits::ASKS) { weights::OWN_IF_ASKING } else { 1.0 }
    }

    pub fn names_a_speaker(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether a speaker whom the query names said it; or nobody said it, and it mentions one.
    pub fn concerns_named_speaker(&self, doc: Doc) -> bool {
        self.names.iter().any(|name| {
            count_in(if self.view.docs.has(doc, Traits::SPOKEN) { &name.spoken } else { &name.mentioned }, doc) > 0
        })
    }

    pub fn mentions_named_speaker(&self, doc: Doc) -> bool {
        self.names.iter().any(|name| count_in(&name.mentioned, doc) > 0)
    }
}

fn ends_of(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * END_BYTES {
        return Cow::Borrowed(text);
    }
    let tail = text.split_at(prefix(text, text.len() - END_BYTES).len()).1;
    Cow::Owned([prefix(text, END_BYTES), tail].join(" "))
}

/// Stop words that their spelling or place marks as names: "plan A", "the IT desk", "ask Will".
fn stressed_stop_words(text: &str) -> FxHashSet<String> {
    let mut stressed = FxHashSet::default();
    // Capitals say nothing in a shouted query, or in a title.
    let has_lower_case_word = text.split_whitespace().any(|word| word.starts_with(char::is_lowercase));
    let cased = has_lower_case_word || text.split_whitespace().nth(2).is_none();
    for clause in text.split(['.', '?', '!', ':', ';', ',', '"', '\n']) {
        let mut words =
            clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).enumerate().peekable();
        while let Some((place, word)) = words.next() {
            let mut capitals = word.chars().map(|c| c.is_ascii_uppercase());
            let (initial, second) = (capitals.next() == Some(true), capitals.next() == Some(true));
            let is_label = word == "a" && place > 0 && words.peek().is_none();
            if is_label || cased && initial && word != "I" && (place > 0 || second) {
                stressed.insert(word.to_ascii_lowercase());
            }
        }
    }
    stressed
}

fn asks_when(words: &[&str]) -> bool {
    let asks_for_date = |pair: &[&str]| {
        matches!(
            pair,
            ["how", "long"] | ["since", "when"] | ["what" | "which", "year" | "month" | "week" | "day" | "date"]
        )
    };
    words.first() == Some(&"when") || words.windows(2).any(asks_for_date)
}
