//! A store that was changed from outside is noticed, described and repaired.

use stillso_space::log::seal::{self, Row};
use stillso_types::api::Position;

use super::*;

fn filled() -> TestHost {
    let mut host = TestHost::default();
    host.notes(&["a", "b", "c"]);
    host
}

fn replace(bytes: &mut Vec<u8>, from: &str, to: &str) {
    *bytes = String::from_utf8_lossy(bytes).replace(from, to).into_bytes();
}

fn row(space: &mut StoredSpace, at: Position) -> &mut Row {
    space.rows.get_mut(&at).unwrap()
}

fn problems(host: &mut TestHost) -> Vec<Value> {
    let found = host.ok("verify_store", json!({}));
    let problems = found["problems"].as_array().unwrap();
    assert_eq!(found["ok"], problems.is_empty());
    problems.iter().map(|problem| problem["code"].clone()).collect()
}

/// What it does, given the position of `b`; the problem that is reported; the records that a fresh process saves.
type Damage = (fn(&mut StoredSpace, Position), &'static str, &'static [&'static str]);

const DAMAGE: [Damage; 7] = [
    (|space, b| replace(row(space, b).2.as_mut().unwrap(), "note", "nose"), "edited", &["a", "c"]),
    (|space, b| replace(&mut row(space, b).1, "vouched", "reported"), "edited", &["a", "c"]),
    (|space, b| row(space, b).1 = row(space, b - 1).1.clone(), "edited", &["a", "c"]),
    (|space, b| row(space, b).2 = None, "missing", &["a", "c"]),
    (|space, b| _ = space.rows.remove(&b), "missing", &["a", "c"]),
    (|space, b| _ = space.rows.split_off(&b), "truncated", &["a"]),
    (|space, _| space.head.truncate(40), "edited", &["a", "b", "c"]),
];

#[test]
fn damage_stops_calls_until_it_is_repaired() {
    for (damage, problem, saved) in DAMAGE {
        let first = filled();
        let b = first.position_of("b");
        first.edit(|space| damage(space, b));
        let mut host = beside(&first);
        let before = host.store.bytes();
        for (op, args) in [("recall", json!({})), ("remember", json!({"text": "x"})), ("export", json!({}))] {
            assert!(host.refused(Code::Corrupt, op, args).help.as_ref().unwrap().contains("repair"));
        }
        assert_eq!(problems(&mut host), [problem]);
        assert_eq!(host.store.bytes(), before);

        assert_eq!(host.ok("repair", json!({}))["lost"], 3 - saved.len());
        assert!(holds(&host.store.bytes(), r#""act":{"repair":"#));
        assert_eq!(beside(&host).ids(), saved);
        assert!(problems(&mut host).is_empty());
        host.notes(&["d"]);
        let (export, mut copy) = (host.export(), TestHost::default());
        copy.import(&export).unwrap();
        assert_eq!(copy.ids(), [saved, &["d"]].concat());
    }
}

#[test]
fn a_process_that_had_read_the_log_repairs_it_with_no_loss() {
    for (damage, ..) in DAMAGE {
        let mut host = filled();
        let mut other = beside(&host);
        let b = host.position_of("b");
        host.edit(|space| damage(space, b));
        assert_eq!(host.ok("repair", json!({}))["lost"], 0);
        assert_eq!(other.ids(), ["a", "b", "c"]);
    }
}

#[test]
fn whichever_entry_is_lost_the_rest_can_be_read_and_written() {
    let whole = transfer::varied();
    for at in 1..=whole.entries().len() as Position {
        let mut host = whole.fork();
        host.edit(|space| space.rows.remove(&at));
        host.ok("repair", json!({}));
        assert!(problems(&mut host).is_empty(), "entry {at}");
        host.notes(&["later"]);
        for id in beside(&host).ids() {
            host.ok("inspect", json!({"id": id}));
        }
        assert!(!holds(&host.store.bytes(), "xylocarp"));
    }
}

#[test]
fn what_a_lost_claim_had_superseded_does_not_become_current() {
    let mut first = TestHost::default();
    for (id, from) in [("old", "2026-04-01"), ("new", "2026-05-01")] {
        first.ok("remember", json!({"id": id, "subject": "path", "attribute": "is", "value": id, "valid_from": from}));
    }
    let new = first.position_of("new");
    first.edit(|space| replace(row(space, new).2.as_mut().unwrap(), r#""new""#, r#""forged""#));
    let mut host = beside(&first);
    assert_eq!(host.ok("repair", json!({}))["doubted"], json!(["old"]));
    assert_eq!(host.ok("check", json!({"subject": "path", "attribute": "is"}))["status"], "stale");
}

#[test]
fn erased_content_that_comes_back_is_reported_never_served_and_removed() {
    let mut host = filled();
    let b = host.position_of("b");
    let kept = host.edit(|space| row(space, b).clone());
    host.ok("erase", json!({"ids": ["b"]}));
    host.edit(|space| space.rows.insert(b, kept));
    let mut host = beside(&host);
    assert_eq!(host.ids(), ["a", "c"]);
    assert!(!host.export().concat().contains("note b"));
    assert_eq!(problems(&mut host), ["unerased"]);
    assert_eq!(host.ok("repair", json!({}))["lost"], 0);
    assert!(!holds(&host.store.bytes(), "note b"));
}

#[test]
fn a_reset_or_a_restore_is_noticed_even_once_the_log_has_grown_again() {
    for (reset, regrown) in (0..6).map(|case| (case < 3, [&[][..], &["x"], &["x", "y", "z", "w", "v"]][case % 3])) {
        let mut host = filled();
        let backup = if reset { MemoryStore::default() } else { host.store.copy() };
        host.notes(&["d"]);
        let expect = json!({"expect": host.ok("report", json!({}))["head"]});
        TestHost::open(host.store.clone(), "default", &expect).unwrap();

        host.store.0.swap(&backup.0);
        beside(&host).notes(regrown);
        host.refused(Code::Corrupt, "recall", json!({}));
        host.refused(Code::Corrupt, "remember", json!({"text": "x"}));
        let error = TestHost::open(host.store.clone(), "default", &expect).err().unwrap();
        assert_eq!((error.code, error.path.as_deref()), (Code::Corrupt, Some("expect")));
        assert_eq!(problems(&mut host), ["replaced"]);
        host.ok("repair", json!({}));
        assert_eq!(host.ids(), [if reset { &[][..] } else { &["a", "b", "c"] }, regrown].concat());
    }
}

#[test]
fn a_sound_log_is_left_alone() {
    let mut host = filled();
    let before = host.store.bytes();
    assert_eq!(host.ok("repair", json!({}))["problems"], json!([]));
    assert_eq!(host.store.bytes(), before);
}

/// Appends an entry as a later release might write it.
fn append_unknown(host: &TestHost, ignorable: bool) {
    host.edit(|space| {
        let mut head = crate::host::head::Head::decode(Some(space.head.clone())).unwrap().next();
        head.tip.position += 1;
        let fields = json!({
            "format": 1, "position": head.tip.position, "time": host.now, "actor": 1, "act": {"novelty": 7},
            "ignorable": ignorable, "previous": head.tip.hash,
        });
        let (hash, envelope) = seal::stamp(&seal::to_json(&fields));
        head.tip.hash = hash;
        space.rows.insert(head.tip.position, Row(head.tip.position, envelope, None));
        space.head = head.encode();
    });
}

#[test]
fn an_unknown_entry_is_skipped_if_it_says_that_it_may_be_and_else_refused() {
    let mut host = filled();
    append_unknown(&host, true);
    host.notes(&["d"]);
    assert_eq!(beside(&host).ids(), ["a", "b", "c", "d"]);
    let mut copy = TestHost::default();
    copy.import(&host.export()).unwrap();
    assert_eq!(copy.store.rows("default"), host.store.rows("default"));

    append_unknown(&host, false);
    let before = host.store.bytes();
    for (op, args) in [("recall", json!({})), ("remember", json!({"text": "x"})), ("repair", json!({}))] {
        host.refused(Code::NewerFormat, op, args);
    }
    assert_eq!(TestHost::open(host.store.clone(), "default", &json!({})).err().unwrap().code, Code::NewerFormat);
    assert_eq!(host.store.bytes(), before);
}
