//! What a large space reads when it opens, and how it gets over segments that are damaged or gone.

use std::cell::Cell;
use std::rc::Rc;

use super::*;

const NOTES: usize = 8200;

/// A store whose space is large enough for segments, and was closed.
fn large() -> MemoryStore {
    let mut host = TestHost::default();
    let notes = (0..NOTES).map(|n| json!({"id": format!("n{n}"), "kind": "episode", "text": format!("parcel w{n}x")}));
    host.ok("remember_many", json!({"records": notes.collect::<Vec<_>>()}));
    host.close();
    host.store
}

fn opened(store: &MemoryStore) -> TestHost {
    TestHost::open(store.clone(), "default", &json!({})).unwrap()
}

fn first_hit(host: &mut TestHost, query: &str) -> Value {
    host.ok("recall", json!({"query": query, "limit": 1}))["evidence"][0]["id"].clone()
}

fn is_paged(host: &TestHost) -> bool {
    host.engine.0.peek().opened_on.is_some()
}

#[test]
fn a_recall_fetches_few_entries_with_or_without_get_many() {
    let store = large();
    for has_get_many in [true, false] {
        let (mut host, rows) = (opened(&store), Rc::new(Cell::new(0)));
        let counted = rows.clone();
        host.meddler = Some(Box::new(move |effect| {
            let Effect::GetMany { positions, .. } = effect else { return None };
            counted.set(counted.get() + positions.len());
            (!has_get_many).then_some(Reply::Many(None))
        }));
        assert_eq!(first_hit(&mut host, "w77x"), "n77");
        assert!(is_paged(&host) && (1..200).contains(&rows.get()), "{} rows", rows.get());
    }
}

#[test]
fn an_erasure_rewrites_a_few_pages_and_another_process_sees_it() {
    let store = large();
    let (mut host, mut other) = (opened(&store), opened(&store));
    assert_eq!(first_hit(&mut other, "w77x"), "n77");
    let before = store.0.borrow()["default"].side.clone();
    host.ok("erase", json!({"ids": ["n77"]}));
    let after = store.0.borrow()["default"].side.clone();
    let rewritten = before.iter().filter(|&(key, value)| after.get(key) != Some(value)).count();
    assert!((2..12).contains(&rewritten) && before.len() > 100, "{rewritten} of {}", before.len());
    assert_eq!(host.segments_against_log(), Some(vec![]));
    for host in [&mut host, &mut other] {
        assert_eq!(first_hit(host, "w77x"), Value::Null);
        assert!(is_paged(host));
    }
}

#[test]
fn damaged_or_missing_segments_are_built_again_from_the_log() {
    let store = large();
    let damages: [fn(&str, &mut Vec<u8>) -> bool; 3] = [
        |key, _| !key.starts_with("cache/"),
        |key, _| key.ends_with('/'),
        |key, value| key.ends_with('/') || value.pop().is_some(),
    ];
    for damage in damages {
        let store = store.copy();
        store.0.borrow_mut().get_mut("default").unwrap().side.retain(|key, value| damage(key, value));
        let mut host = opened(&store);
        assert_eq!(first_hit(&mut host, "w77x"), "n77");
        host.close();
        let mut next = opened(&store);
        assert_eq!(first_hit(&mut next, "w78x"), "n78");
        assert!(is_paged(&next));
    }
}

#[test]
fn an_entry_that_is_missing_from_the_store_does_not_pass_for_an_erased_one() {
    let store = large();
    let mut host = opened(&store);
    host.edit(|space| {
        let holds_it =
            |row: &&mut stillso_space::log::seal::Row| row.2.as_ref().is_some_and(|payload| holds(payload, "w77x"));
        space.rows.values_mut().find(holds_it).unwrap().2 = None;
    });
    let error = host.call(&Handle::default(), "recall", &json!({"query": "w77x"})).unwrap_err();
    assert_eq!(error.code, Code::Corrupt);
}

#[test]
fn one_large_space_keeps_within_the_memory_limit() {
    let limit = 600_000;
    let mut host = TestHost::open(large(), "default", &json!({"memory_limit": limit})).unwrap();
    let (mut cursor, mut listed) = (Value::Null, 0);
    while listed == 0 || !cursor.is_null() {
        let page = host.ok("list", json!({"limit": 1000, "cursor": cursor}));
        (cursor, listed) = (page["next"].clone(), listed + page["records"].as_array().unwrap().len());
        assert!(host.engine.footprint() <= limit);
    }
    assert_eq!(listed, NOTES);
}
