//! Vectors are made once, shared through the store, deferred when the embedder fails, and erased with their records.

use stillso_text::search::encode_vector;

use super::*;

/// A process with an embedder, and the texts that this was given.
fn embedding(store: &MemoryStore, settings: Value) -> (TestHost, Rc<RefCell<Vec<String>>>) {
    let mut host = open_with(store, "default", json!({"embedder": settings}));
    let given = Rc::<RefCell<Vec<String>>>::default();
    let notes = given.clone();
    host.embedder = Some(Box::new(move |texts, _| {
        notes.borrow_mut().extend_from_slice(texts);
        Ok(texts.iter().map(|text| embed(text)).collect())
    }));
    (host, given)
}

fn plain(store: &MemoryStore) -> TestHost {
    embedding(store, json!({"name": "words"})).0
}

fn is_degraded(host: &mut TestHost) -> bool {
    host.ok("recall", json!({"query": "automobile"}))["warnings"].to_string().contains("degraded")
}

fn car() -> Value {
    json!({"id": "car", "text": "red car"})
}

fn has_vector(host: &TestHost, text: &str) -> bool {
    let vector = encode_vector(&embed(text));
    host.store.bytes().windows(vector.len()).any(|bytes| bytes == vector)
}

#[test]
fn another_process_finds_by_meaning_without_embedding_again() {
    let store = MemoryStore::default();
    let (mut reader, given) = embedding(&store, json!({"name": "words"}));
    let mut writer = plain(&store);
    writer.fill(0..600);
    assert!(!reader.recalled("automobile").contains(&"car".into()));
    writer.ok("remember", car());
    assert_eq!(reader.recalled("automobile")[0], "car");
    assert_eq!(*given.borrow(), ["automobile"; 2]);
    assert!(!is_degraded(&mut reader) && reader.due().is_empty());
}

#[test]
fn a_failing_embedder_defers_its_work_and_fails_no_call() {
    type Embed = fn(usize) -> Result<Vec<Vec<f32>>, String>;
    let wrong: [Embed; 4] = [
        |_| Err("rate limited".into()),
        |count| Ok(vec![vec![1.0]; count + 1]),
        |count| Ok(vec![vec![f32::NAN]; count]),
        |count| Ok(vec![vec![]; count]),
    ];
    for wrong in wrong {
        let mut host = plain(&MemoryStore::default());
        let working = host.embedder.replace(Box::new(move |texts, _| wrong(texts.len())));
        host.ok("remember", car());
        assert_eq!(host.recalled("car"), ["car"]);
        assert!(is_degraded(&mut host));
        assert_eq!(host.ok("resume", json!({}))["pending"], 1);
        assert_eq!(host.due(), ["default"]);

        host.embedder = working;
        assert!(is_degraded(&mut host));
        let resumed = host.ok("resume", json!({}));
        assert_eq!((&resumed["embedded"], &resumed["pending"]), (&json!(1), &json!(0)));
        assert_eq!(host.recalled("automobile"), ["car"]);
        assert!(!is_degraded(&mut host) && host.due().is_empty());
    }
}

#[test]
fn what_a_process_with_no_embedder_writes_is_embedded_by_the_next_that_has_one() {
    let mut host = plain(&MemoryStore::default());
    host.notes(&["a"]);
    beside(&host).ok("remember", car());
    assert_eq!(host.due(), ["default"]);
    host.notes(&["b"]);
    assert_eq!(host.recalled("automobile")[0], "car");
}

#[test]
fn a_changed_embedder_is_refused_until_the_space_is_embedded_again() {
    let mut old = plain(&MemoryStore::default());
    old.ok("remember", car());
    let mut new = embedding(&old.store, json!({"name": "other"})).0;
    assert!(
        new.refused(Code::EmbedderMismatch, "recall", json!({"query": "car"}))
            .help
            .as_ref()
            .unwrap()
            .contains("reembed")
    );
    new.refused(Code::EmbedderMismatch, "remember", json!({"text": "x"}));
    assert_eq!(new.ok("reembed", json!({}))["embedded"], 1);
    assert_eq!(new.recalled("automobile"), ["car"]);
    old.refused(Code::EmbedderMismatch, "recall", json!({"query": "car"}));

    new.embedder = Some(Box::new(|texts, _| Ok(vec![vec![1.0; 3]; texts.len()])));
    assert!(new.refused(Code::EmbedderMismatch, "recall", json!({"query": "car"})).message.contains("64"));
}

#[test]
fn sensitive_text_goes_only_to_an_embedder_that_may_have_it() {
    for sensitive in [false, true] {
        let (mut host, given) = embedding(&MemoryStore::default(), json!({"name": "words", "sensitive": sensitive}));
        host.ok("remember", json!({"id": "a", "text": "a diagnosis", "sensitive": true}));
        host.ok("remember", json!({"kind": "summary", "text": "the diagnosis, in short", "based_on": ["a"]}));
        host.ok("reembed", json!({}));
        assert_eq!(given.borrow().concat().contains("diagnosis"), sensitive);
        assert!(!is_degraded(&mut host));
    }
}

#[test]
fn erasure_takes_a_vector_and_leaves_its_neighbours() {
    let mut host = plain(&MemoryStore::default());
    let records = [json!({"id": "a", "text": "a xylocarp"}), car(), json!({"id": "z", "text": "one zebra"})];
    host.ok("remember_many", json!({"records": records}));
    assert!(has_vector(&host, "a xylocarp") && has_vector(&host, "one zebra"));
    host.ok("erase", json!({"ids": ["a", "z"]}));
    assert!(!has_vector(&host, "a xylocarp") && !has_vector(&host, "one zebra"));
    let mut other = plain(&host.store);
    assert_eq!(other.recalled("automobile"), ["car"]);
    assert!(!is_degraded(&mut other));
}

#[test]
fn a_slow_embedder_cannot_store_the_vector_of_what_was_erased_meanwhile() {
    let mut host = plain(&MemoryStore::default());
    let mut eraser = beside(&host);
    host.once(
        |effect| matches!(effect, Effect::Embed { .. }),
        move |_| {
            eraser.ok("erase", json!({"ids": ["a"]}));
            None
        },
    );
    host.ok("remember_many", json!({"records": [{"id": "a", "text": "a xylocarp"}, car()]}));
    assert!(!has_vector(&host, "a xylocarp") && has_vector(&host, "red car"));
}

#[test]
fn damaged_vectors_degrade_recall_until_resume_makes_them_again() {
    let mut first = plain(&MemoryStore::default());
    first.ok("remember", car());
    let key = first.side_keys("vector/").remove(0);
    first.edit(|space| space.side.get_mut(&key).unwrap()[9] ^= 1);
    let mut host = plain(&first.store);
    assert!(is_degraded(&mut host));
    assert_eq!(host.ok("resume", json!({}))["embedded"], 1);
    assert_eq!(host.recalled("automobile"), ["car"]);
    assert!(!is_degraded(&mut host));
}

/// An embedder that takes four texts of 2,000 bytes at most, and none that holds "forbidden".
fn fussy(host: &mut TestHost) {
    host.embedder = Some(Box::new(|texts, _| {
        if texts.len() > 4 || texts.iter().any(|text| text.len() > 2000 || text.contains("forbidden")) {
            return Err("500: input is too large to process".into());
        }
        Ok(texts.iter().map(|text| embed(text)).collect())
    }));
}

#[test]
fn a_refused_batch_is_split_and_a_refused_text_shortened_or_passed_over() {
    let mut host = plain(&MemoryStore::default());
    fussy(&mut host);
    let long = json!({"id": "long", "text": "car ".repeat(1500)});
    let mut records: Vec<Value> = (0..20).map(|n| json!({"text": format!("filler w{n}x")})).collect();
    records.splice(5..5, [long, json!({"text": "forbidden words"}), car()]);
    host.ok("remember_many", json!({"records": records}));

    // Both speak of a car, so the later comes first.
    assert_eq!(host.recalled("automobile")[..2], ["car", "long"]);
    assert_eq!(host.recalled(&"automobile ".repeat(500))[..2], ["car", "long"]);
    assert!(has_vector(&host, "filler w19x") && !has_vector(&host, "forbidden words"));
    assert!(!is_degraded(&mut host) && host.due().is_empty());
}

#[test]
fn an_outage_costs_two_calls_and_shortens_nothing() {
    let mut host = plain(&MemoryStore::default());
    let working = host.embedder.replace(Box::new(|_, _| Err("it is down".into())));
    let (seen, text) = (host.watch(), "word ".repeat(200) + "zebra");
    host.ok("remember_many", json!({"records": [{"text": text}, car()]}));
    assert_eq!(seen.borrow().iter().filter(|effect| matches!(effect, Effect::Embed { .. })).count(), 2);
    host.embedder = working;
    assert_eq!(host.ok("resume", json!({}))["embedded"], 2);
    assert!(has_vector(&host, &text));
}

#[test]
fn a_name_with_the_number_of_dimensions_is_the_same_embedder() {
    for [first, second] in [["words", "words@64"], ["words@64", "words"]] {
        let mut host = embedding(&MemoryStore::default(), json!({"name": first})).0;
        host.ok("remember", car());
        let mut other = embedding(&host.store, json!({"name": second})).0;
        other.notes(&["a"]);
        assert_eq!([&other.recalled("automobile")[0], &host.recalled("automobile")[0]], ["car"; 2]);
        let mut shorter = embedding(&host.store, json!({"name": "words@32"})).0;
        shorter.refused(Code::EmbedderMismatch, "remember", json!({"text": "x"}));
    }
}
