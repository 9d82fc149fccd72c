//! A snapshot saves reading the log, and changes no answer.

use super::*;

fn saved() -> TestHost {
    let mut host = transfer::varied();
    host.fill(0..2100);
    host.close();
    host
}

fn answers(host: &mut TestHost) -> Vec<Value> {
    let queries = ["w5x w2000x", "filler", "ferry", "tide tables"];
    let mut answers = queries.map(|query| host.ok("recall", json!({"query": query}))).to_vec();
    answers.extend(["report", "inbox", "list"].map(|op| host.ok(op, json!({}))));
    answers
}

/// Loads the space afresh, and says whether that read the log from its start.
fn replays(host: &mut TestHost) -> bool {
    host.reopen();
    let seen = host.watch();
    host.run(host.engine.open(host.now, &[])).unwrap();
    seen.borrow().iter().any(|effect| matches!(effect, Effect::Read { after: 2048, .. }))
}

#[test]
fn a_snapshot_and_the_log_after_it_give_the_same_space() {
    let mut host = saved();
    host.ok("remember", json!({"kind": "episode", "text": "more on the tide tables", "thread": "t", "scope": "port"}));
    let (entries, expected) = (host.entries(), answers(&mut host));
    assert!(!replays(&mut host));
    assert_eq!(host.entries(), entries);
    assert_eq!(answers(&mut host), expected);
}

#[test]
fn whoever_loads_a_long_log_saves_a_snapshot_and_so_does_resume() {
    let mut written = TestHost::default();
    written.notes(&["first"]);
    written.fill(0..2100);
    assert!(written.side_keys("cache/").is_empty());
    for (op, args) in [("recall", json!({})), ("remember", json!({"text": "x"})), ("resume", json!({}))] {
        let mut host = written.fork();
        host.ok(op, args);
        assert!(!replays(&mut host), "{op}");
    }
}

#[test]
fn a_small_space_is_saved_a_few_times_as_it_grows_and_loads_in_two_round_trips() {
    let mut host = TestHost::default();
    let seen = host.watch();
    (0..100).for_each(|step| host.fill(step * 10..step * 10 + 10));
    assert_eq!(seen.borrow().iter().filter(|effect| is_commit(effect)).count(), 100 + 3);
    let (entries, expected) = (host.entries(), answers(&mut host));

    host.reopen();
    let seen = host.watch();
    host.recalled("w999x");
    let trips = seen.borrow().iter().filter(|it| matches!(it, Effect::Read { .. } | Effect::Get { .. })).count();
    assert_eq!((trips, host.engine.0.peek().saved), (2, 782));
    assert_eq!((host.entries(), answers(&mut host)), (entries, expected));
}

#[test]
fn a_damaged_snapshot_is_passed_over_and_rebuilt() {
    let mut whole = saved();
    let expected = answers(&mut whole);
    let keys = whole.side_keys("cache/");
    let damage: [fn(&mut StoredSpace, &[String]); 4] = [
        |space, keys| space.side.get_mut(&keys[0]).unwrap()[5000] ^= 1,
        |space, keys| space.side.get_mut(&keys[1]).unwrap().truncate(3),
        |space, keys| _ = space.side.remove(&keys[1]),
        |space, keys| _ = space.side.insert(keys[1].clone(), space.side[&keys[0]].clone()),
    ];
    for damage in damage {
        let mut host = whole.fork();
        host.edit(|space| damage(space, &keys));
        assert!(replays(&mut host));
        assert_eq!(answers(&mut host), expected);
        assert!(!replays(&mut host));
    }
}

#[test]
fn a_snapshot_that_cannot_be_saved_fails_no_call() {
    let mut host = TestHost::default();
    host.notes(&["first"]);
    host.fill(0..2100);
    host.reopen();
    host.meddler = Some(Box::new(|effect| is_commit(effect).then(|| fault(false))));
    host.run(host.engine.open(host.now, &[])).unwrap();
    assert_eq!(host.recalled("w9x"), ["n9"]);
    assert!(host.side_keys("cache/").is_empty());
}

#[test]
fn a_tiny_space_has_no_snapshot_and_an_unchanged_one_is_not_saved_again() {
    for mut host in [transfer::varied(), saved()] {
        host.notes(&["more"]);
        let before = host.store.bytes();
        replays(&mut host);
        host.close();
        assert_eq!(host.store.bytes(), before);
    }
}

#[test]
fn verify_reads_the_log_that_a_snapshot_covers() {
    let mut host = saved();
    let at = host.position_of("n3");
    host.edit(|space| space.rows.remove(&at));
    host.reopen();
    assert_eq!(host.ok("verify_store", json!({}))["problems"][0]["position"], at);
    assert_eq!(host.ok("repair", json!({}))["lost"], 0, "the snapshot still has the entry");
    assert_eq!(host.recalled("w3x"), ["n3"]);
}
