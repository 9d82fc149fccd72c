//! Topics: groups of words about one matter, by which "I live in Paris" meets "I moved to Berlin".

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::stem;

/// Starts the term of a topic in the index. No word of a text can.
const TOPIC_MARK: char = '#';

static TABLES: LazyLock<Tables> = LazyLock::new(read_topics);

#[derive(Default)]
struct Tables {
    /// Each topic's term, and whether it has one value at a time.
    topics: Vec<(String, bool)>,
    /// A question on the first topic is helped by the second: one on food, by allergies.
    helpers: Vec<(Topic, Topic)>,
    numbers: FxHashMap<String, TopicStem>,
    stems: Vec<StemTopics>,
}

#[derive(Default)]
struct StemTopics {
    alone: Vec<Topic>,
    /// The topics that it has after another stem, as "to" has in "moved to".
    after: Vec<(TopicStem, Topic)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic(u16);

impl Topic {
    /// The term under which it is indexed.
    pub fn term(self) -> &'static str {
        TABLES.topics.get(usize::from(self.0)).map_or("", |(term, _)| term)
    }

    /// The other topics that a question on this one is helped by.
    pub fn helpers(self) -> impl Iterator<Item = Topic> {
        TABLES.helpers.iter().filter(move |(topic, _)| *topic == self).map(|&(_, helper)| helper)
    }

    /// Whether one has a single such thing at a time, as with a home and unlike a hobby.
    pub fn has_one_value(self) -> bool {
        TABLES.topics.get(usize::from(self.0)).is_some_and(|&(_, single)| single)
    }
}

/// A stem that some topic lists, alone or in a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TopicStem(u16);

pub fn topic_stem(stem: &str) -> Option<TopicStem> {
    TABLES.numbers.get(stem).copied()
}

/// Finds the topics of a text, one word after another.
#[derive(Default)]
pub struct TopicReader {
    previous: Option<TopicStem>,
}

impl TopicReader {
    /// Calls `found` with each topic of the next word, and with whether the word before is part of it.
    pub fn read(&mut self, next: Option<TopicStem>, mut found: impl FnMut(Topic, bool)) {
        let previous = std::mem::replace(&mut self.previous, next);
        let Some(topics) = next.and_then(|stem| TABLES.stems.get(usize::from(stem.0))) else { return };
        for &topic in &topics.alone {
            found(topic, false);
        }
        for &(first, topic) in &topics.after {
            if previous == Some(first) {
                found(topic, true);
            }
        }
    }
}

impl Tables {
    /// Lines with one name, in any language, are one topic.
    fn topic(&mut self, name: &str) -> Topic {
        let term = format!("{TOPIC_MARK}{}", name.trim_end_matches('!'));
        let number = self.topics.iter().position(|(known, _)| *known == term).unwrap_or(self.topics.len());
        if number == self.topics.len() {
            self.topics.push((term, false));
        }
        if let Some((_, has_one_value)) = self.topics.get_mut(number) {
            *has_one_value |= name.ends_with('!');
        }
        Topic(number as u16)
    }

    fn number(&mut self, word: &str) -> TopicStem {
        let next = TopicStem(self.stems.len() as u16);
        let number = *self.numbers.entry(stem(word).into_owned()).or_insert(next);
        if number == next {
            self.stems.push(StemTopics::default());
        }
        number
    }

    fn add(&mut self, entry: &str, topic: Topic) {
        let (first, last) = match entry.split_once('_') {
            Some((first, last)) => (Some(self.number(first)), self.number(last)),
            None => (None, self.number(entry)),
        };
        let Some(topics) = self.stems.get_mut(usize::from(last.0)) else { return };
        match first {
            Some(first) => topics.after.push((first, topic)),
            None => topics.alone.push(topic),
        }
    }
}

fn read_topics() -> Tables {
    let mut tables = Tables::default();
    for (name, entries) in list!("topics").lines().filter_map(|line| line.split_once(": ")) {
        let topic = tables.topic(name);
        for entry in entries.split(' ') {
            match entry.strip_prefix('+') {
                Some(helper) => {
                    let helper = tables.topic(helper);
                    tables.helpers.push((topic, helper));
                }
                None => tables.add(entry, topic),
            }
        }
    }
    tables
}
