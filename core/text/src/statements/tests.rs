//! What the words alone must get right.

use super::{CLEAR, Lifetime, Statement, best_passage, compare, feature_rows, lifetime};

#[test]
fn the_plainest_changes_are_clear_and_their_look_alikes_are_not() {
    let mut wrong = Vec::new();
    for line in include_str!("pairs.txt").lines().filter(|line| !line.starts_with('#')) {
        let (earlier, later) = line.split_once(" > ").or(line.split_once(" / ")).unwrap();
        let comparison = compare(&Statement::read(earlier), &Statement::read(later), None);
        let odds = comparison.map_or(f32::MIN, |comparison| comparison.clear_odds);
        if (odds >= CLEAR) != line.contains(" > ") {
            wrong.push(format!("{line}: {:.1}", odds.max(-99.0)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_feature_has_its_weight() {
    let sample = Statement::read("a sample sentence");
    let names = feature_rows(&sample, &sample)[0].map(|(name, _)| name);
    let weighted: Vec<_> = include_str!("weights.txt").lines().map(|line| line.split_once(' ').unwrap().1).collect();
    assert_eq!(weighted, names);
}

#[test]
fn words_tell_how_long_a_fact_lasts() {
    for (text, expected) in [
        ("My birthday is 4 May 1990", Lifetime::Lasting),
        ("ALLERGIC TO PEANUTS", Lifetime::Lasting),
        ("My name is Maya", Lifetime::Lasting),
        ("I'm left-handed", Lifetime::Lasting),
        ("Version 1.0 shipped in January 2022", Lifetime::Lasting),
        ("I grew up in Duluth", Lifetime::Lasting),
        ("The account number will never change", Lifetime::Lasting),
        ("Won a medal in 2019", Lifetime::Lasting),
        ("My phone died", Lifetime::Ordinary),
        ("I have a cold today", Lifetime::Passing),
        ("I quit my job today", Lifetime::Ordinary),
        ("I live in Paris", Lifetime::Ordinary),
        ("I have lived in Paris since 2019", Lifetime::Ordinary),
        ("I've lived in Paris for six years", Lifetime::Ordinary),
        ("The birthday party is at the bowling alley", Lifetime::Ordinary),
        ("The app is written in React Native", Lifetime::Ordinary),
        ("My manager's name is Tom", Lifetime::Ordinary),
        ("Is it an allergy?", Lifetime::Ordinary),
    ] {
        assert_eq!(lifetime(text), expected, "{text}");
    }
}

#[test]
fn a_passage_starts_at_the_best_sentence_and_keeps_to_its_size() {
    let text =
        format!("{} We picked Pulsar over Kafka. It has tiers. {}", "Kafka is a broker. ".repeat(50), "é".repeat(900));
    assert_eq!(best_passage(&text, "why Pulsar over Kafka?", 60), "We picked Pulsar over Kafka. It has tiers.");
    assert_eq!(best_passage(&text, "why Pulsar over Kafka?", 20), "We picked Pulsar");
    assert_eq!(best_passage(&"é".repeat(900), "nothing", 101), "é".repeat(50));
}
