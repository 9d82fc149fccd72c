//! What holds for any corpus: pruning is exact, and hidden, later or erased documents leave no trace.

use super::{DAY_MS, NOW_MS, Random, found, index_of, naive, note, query, turn};
use crate::search::habits::{HABIT_DOCS, HABIT_WINDOW};
use crate::search::{Doc, Document, Index, Memo, Query, encode_vector};

const SPEAKERS: [&str; 4] = ["Ada", "Bo Li", "Cy", "w3"];
const PARTITIONS: usize = 40;
const DIMENSIONS: usize = 40;

struct Record {
    text: String,
    partition: u32,
    speaker: Option<&'static str>,
    thread: Option<u32>,
    stated_at_ms: i64,
    vector: Option<Vec<u8>>,
}

impl Record {
    fn document(&self) -> Document<'_> {
        let &Self { partition, speaker, thread, stated_at_ms, .. } = self;
        Document { text: &self.text, key: "", partition, speaker, thread, stated_at_ms }
    }
}

/// Words of very unequal frequency, so that a query has both rare terms and common ones.
fn words(random: &mut Random, count: usize) -> String {
    let word = |_| match random.below(24) {
        0 => random
            .pick(&["Ada", "Li", "Cy", "the", "why?", "yesterday", "東京都", "paint", "painter", "a_b"])
            .to_owned(),
        _ => {
            let bound = random.pick(&[2, 4, 8, 40, 600]);
            format!("w{}", random.below(bound))
        }
    };
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

fn corpus(random: &mut Random) -> Vec<Record> {
    let (size, threads) = (random.pick(&[1, 8, 60, 700, 900]), random.pick(&[0, 3, 40, 200]));
    let record = |_| {
        let length = random.below(12);
        let partitions = random.pick(&[2, 2, PARTITIONS]);
        Record {
            text: words(random, length),
            partition: random.below(partitions) as u32,
            speaker: (!random.one_in(4)).then(|| random.pick(&SPEAKERS)),
            thread: (threads > 0 && !random.one_in(5)).then(|| random.below(threads) as u32),
            stated_at_ms: NOW_MS - random.below(90) as i64 * DAY_MS,
            vector: (!random.one_in(6)).then(|| encode_vector(&random.vector(DIMENSIONS))),
        }
    };
    (0..size).map(record).collect()
}

fn build(records: &[Record], keep: impl Fn(Doc, &Record) -> bool) -> Index {
    let mut index = Index::default();
    extend(&mut index, records, keep);
    index
}

fn extend(index: &mut Index, records: &[Record], keep: impl Fn(Doc, &Record) -> bool) {
    for (doc, record) in (index.len()..).zip(records) {
        index.push(keep(doc, record).then(|| record.document()).as_ref());
        if let Some(vector) = &record.vector {
            assert_eq!(index.set_vector(doc, vector), keep(doc, record));
        }
    }
}

/// Calls `check` with some random queries, a few of which hide partitions or later documents.
fn for_queries(random: &mut Random, records: &[Record], mut check: impl FnMut(&Query)) {
    for _ in 0..12 {
        let count = 1 + random.below(6);
        let opening = random.pick(&["", "", "", "", "when ", "Ada ", "last week ", "in 2026 "]);
        let text = match random.one_in(5) {
            true => records[random.below(records.len())].text.clone(),
            false => opening.to_owned() + &words(random, count),
        };
        let vector = random.one_in(3).then(|| random.vector(DIMENSIONS));
        let idf = random.pick(&[2, 20]);
        let mask: Vec<bool> = (0..PARTITIONS - 1).map(|_| random.one_in(idf)).collect();
        let partitions = random.one_in(2).then_some(mask.as_slice());
        let before = if random.one_in(4) { random.below(records.len()) } else { records.len() } as Doc;
        check(&Query { text: &text, vector: vector.as_deref(), partitions, before, now_ms: NOW_MS, memo: None });
    }
}

#[test]
fn pruned_results_equal_the_naive_scorers() {
    let mut compared = 0;
    for seed in 0..40 {
        let random = &mut Random(seed);
        let records = corpus(random);
        let index = build(&records, |doc, _| doc % 17 != 5);
        let all_docs: Vec<Doc> = (0..index.len()).collect();
        for_queries(random, &records, |query| {
            let mut expected = naive::rank(&index, query);
            for k in [0, 1, 3, 10, 100, usize::MAX] {
                assert_eq!(index.search(query, k), expected[..k.min(expected.len())], "seed {seed}, k {k}, {query:?}");
            }
            compared += expected.len();
            expected.sort_by_key(|hit| hit.doc);
            assert_eq!(index.score_among(query, &all_docs), expected, "seed {seed}, {query:?}");
        });
    }
    assert!(compared > 20_000, "only {compared} hits were compared");
}

#[test]
fn a_memo_changes_no_answer() {
    for seed in 50..60 {
        let random = &mut Random(seed);
        let records = corpus(random);
        let index = build(&records, |_, _| true);
        for_queries(random, &records, |query| {
            let memo = Memo::default();
            for query in [*query, Query { partitions: Some(&[true]), ..*query }, Query { before: 5, ..*query }] {
                for k in [3, 10, 1] {
                    let kept = index.search(&Query { memo: Some(&memo), ..query }, k);
                    assert_eq!(kept, index.search(&query, k), "seed {seed}, k {k}, {query:?}");
                }
            }
        });
    }
}

#[test]
fn the_latest_holders_of_a_term_are_those_that_a_scan_finds() {
    for seed in 60..90 {
        let random = &mut Random(seed);
        let records = corpus(random);
        let index = build(&records, |_, _| true);
        for partitions in [&[0][..], &[7], &[9, 30], &[1, 12]] {
            for (term, limit) in [("w0", 2), ("w0", 100), ("w1", 3), ("w30", 5)] {
                let before = random.below(records.len() + 1) as Doc;
                let holds = |record: &Record| {
                    partitions.contains(&record.partition) && record.text.split(' ').any(|word| word == term)
                };
                let all: Vec<Doc> = (0..before).filter(|&doc| holds(&records[doc as usize])).collect();
                let latest = &all[all.len().saturating_sub(limit)..];
                assert_eq!(index.holding(term, partitions, before, limit), latest, "seed {seed}, {term}");
            }
        }
    }
}

#[test]
fn a_reader_gets_the_answers_of_an_index_that_holds_only_what_it_may_see() {
    for seed in 100..130 {
        let random = &mut Random(seed);
        let records = corpus(random);
        let index = build(&records, |_, _| true);
        for_queries(random, &records, |query| {
            let visible = |record: &Record| {
                query.partitions.is_none_or(|mask| mask.get(record.partition as usize) == Some(&true))
            };
            let alone = build(&records, |doc, record| doc < query.before && visible(record));
            let open = Query { partitions: None, ..*query };
            assert_eq!(index.search(query, 50), alone.search(&open, 50), "seed {seed}, {query:?}");
            assert_eq!(index.similar(query, 3), alone.similar(&open, 3), "seed {seed}, {query:?}");
        });
    }
}

#[test]
fn removed_documents_might_as_well_have_been_holes() {
    for seed in 200..230 {
        let random = &mut Random(seed);
        let (mut records, later) = (corpus(random), corpus(random));
        let idf = random.pick(&[1, 2, 30]);
        let gone: Vec<Doc> = (0..records.len() as Doc).rev().filter(|_| random.one_in(idf)).collect();
        let mut index = build(&records, |_, _| true);
        let twice = gone.iter().chain(gone.first());
        index.remove(&twice.map(|&doc| (doc, records[doc as usize].document())).collect::<Vec<_>>());
        extend(&mut index, &later, |_, _| true);

        records.extend(later);
        let holes = build(&records, |doc, _| !gone.contains(&doc));
        assert_eq!(postcard::to_allocvec(&index).unwrap(), postcard::to_allocvec(&holes).unwrap(), "seed {seed}");
        assert!(gone.iter().all(|&doc| !index.has_vector(doc)));
        for_queries(random, &records, |query| {
            assert_eq!(index.search(query, 50), holes.search(query, 50), "seed {seed}")
        });
    }
}

#[test]
fn an_erased_word_does_not_lend_its_place_to_another() {
    // Enough documents for the cache of recent words to be in use.
    let mut index = index_of(&vec![note("filler"); 2500]);
    index.push(Some(&note("zebra")));
    index.remove(&[(2500, note("zebra"))]);
    index.push(Some(&note("yak")));
    index.push(Some(&note("zebras zebra")));
    assert_eq!((found(&index, "yak"), found(&index, "zebra")), (vec![2501], vec![2502]));
}

#[test]
fn a_snapshot_answers_and_grows_like_its_source() {
    for seed in 300..315 {
        let random = &mut Random(seed);
        let (records, later) = (corpus(random), corpus(random));
        let mut index = build(&records, |doc, _| doc % 9 != 0);
        let mut loaded: Index = postcard::from_bytes(&postcard::to_allocvec(&index).unwrap()).unwrap();
        index.clear_vectors();
        extend(&mut index, &later, |_, _| true);
        extend(&mut loaded, &later, |_, _| true);
        for_queries(random, &records, |query| {
            assert_eq!(loaded.search(query, 50), index.search(query, 50), "seed {seed}")
        });
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_harmless() {
    let documents = [turn(0, "Ada", "red fox?"), turn(0, "Cy", "red hen"), note("fox hen"), turn(1, "Ada", "hen")];
    let bytes = postcard::to_allocvec(&index_of(&documents)).unwrap();
    let (random, mut refused) = (&mut Random(4), 0);
    for _ in 0..4000 {
        let mut damaged = bytes.clone();
        let at = random.below(bytes.len());
        let junk = [vec![random.next() as u8], vec![0xFF, 0xFF, 0xFF, 0xFF, 0x0F], vec![0]];
        damaged.splice(at..=at, junk[random.below(3)].clone());
        let Ok(mut index) = postcard::from_bytes::<Index>(&damaged) else {
            refused += 1;
            continue;
        };
        index.push(Some(&documents[0]));
        index.remove(&[(1, documents[1])]);
        for partitions in [None, Some([true].as_slice())] {
            let query = Query { partitions, ..query("Ada red fox hen last week") };
            assert!(index.search(&query, 9).iter().chain(&index.similar(&query, 9)).all(|hit| hit.doc < index.len()));
        }
    }
    assert!((1..4000).contains(&refused));
}

#[test]
fn any_text_is_found_by_its_own_words() {
    let random = &mut Random(5);
    let alphabet: Vec<char> =
        "aAßİıǅé\u{301}\u{200D}'’+#?. \n\t\0-5日本のｶﾞ한ก้๊٣אְ🙂\u{1F3FD}ﷺ\u{10FFFF}".chars().collect();
    for _ in 0..2000 {
        let text: String = (0..random.below(40)).map(|_| random.pick(&alphabet)).collect();
        let now_ms = random.pick(&[i64::MIN, 0, i64::MAX]);
        let index = index_of(&[Document { stated_at_ms: now_ms, ..note(&text) }]);
        let hits = index.search(&Query { now_ms, ..query(&text) }, 1);
        assert_eq!(hits.len(), usize::from(index.docs.length(0) > 0), "{text:?}");
        assert!(crate::search::estimate_tokens(&text) <= 2 * text.len());
    }
}

#[test]
fn a_habit_is_a_word_of_many_of_the_latest_visible_documents() {
    let mut habits_seen = 0;
    for seed in 0..20 {
        let random = &mut Random(seed);
        let records = corpus(random);
        let index = build(&records, |_, _| true);
        let (partitions, before) = (random.pick(&[&[0][..], &[1, 0], &[1, 7]]), random.below(records.len() + 1));
        let visible = records[..before].iter().rev().filter(|record| partitions.contains(&record.partition));
        let latest: Vec<_> = visible.take(HABIT_WINDOW).collect();
        let habits = index.habits(partitions, before as Doc);
        for word in (4..44).map(|number| format!("w{number}")) {
            let holders = latest.iter().filter(|record| record.text.split(' ').any(|own| own == word)).count();
            assert_eq!(habits.has(&word), holders >= HABIT_DOCS, "seed {seed}, {word}");
            habits_seen += usize::from(holders >= HABIT_DOCS);
        }
    }
    assert!(habits_seen > 10);
}
