//! A write is applied once or not at all, whatever the store and other writers do.

use super::*;

#[test]
fn a_lone_writer_makes_one_round_trip_and_a_reader_one() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    let seen = host.watch();
    host.notes(&["b"]);
    host.recalled("note");
    let seen = seen.borrow();
    let trips: Vec<_> = seen.iter().filter(|it| !matches!(it, Effect::Lock { .. } | Effect::Unlock { .. })).collect();
    assert!(matches!(trips[..], [Effect::Commit { .. }, Effect::Read { .. }]), "{trips:?}");
}

#[test]
fn a_write_is_decided_again_after_a_rival_gets_in_first() {
    let mut host = TestHost::default();
    let mut rival = beside(&host);
    let claim = |id, value| json!({"id": id, "subject": "gate", "attribute": "state", "value": value, "source": id});
    host.once(is_commit, move |_| {
        rival.ok("remember", claim("theirs", "open"));
        None
    });
    assert_eq!(host.ok("remember", claim("ours", "shut"))["effect"], "conflict");
    assert_eq!(host.ids(), ["theirs", "ours"]);
}

#[test]
fn a_refusal_from_a_state_that_is_behind_does_not_stand() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    beside(&host).notes(&["b"]);
    host.ok("retract", json!({"id": "b"}));
    beside(&host).ok("erase", json!({"ids": ["a"]}));
    host.refused(Code::Erased, "remember", json!({"id": "a", "text": "note a"}));
}

#[test]
fn a_lost_acknowledgement_is_applied_once() {
    for (applied, rivalled, retry) in (0..8).map(|case| (case & 1 > 0, case & 2 > 0, case & 4 > 0)) {
        let mut host = TestHost::default();
        let mut rival = beside(&host);
        host.once(is_commit, move |commit| {
            applied.then(|| rival.store.perform(commit));
            rivalled.then(|| rival.notes(&["rival"]));
            Some(fault(retry))
        });
        let outcome = host.call(&Handle::default(), "remember", &json!({"text": "only once"}));
        assert_eq!(outcome.is_ok(), applied || retry);
        assert_eq!(host.recalled("once").len(), usize::from(outcome.is_ok()));
    }
}

#[test]
fn a_write_whose_fate_cannot_be_learnt_says_so() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    let store = host.store.clone();
    host.meddler = Some(Box::new(move |effect| {
        store.perform(effect);
        matches!(effect, Effect::Commit { .. } | Effect::Read { .. }).then(|| fault(true))
    }));
    let error = host.refused(Code::Storage, "remember", json!({"id": "b", "text": "note b"}));
    assert!(error.help.as_ref().unwrap().contains("may or may not"));
    host.meddler = None;
    assert_eq!(host.ok("remember", json!({"id": "b", "text": "note b"}))["effect"], "duplicate");
}

#[test]
fn a_store_that_refuses_every_commit_is_not_asked_for_ever() {
    let mut host = TestHost {
        meddler: Some(Box::new(|effect| is_commit(effect).then_some(Reply::Flag(false)))),
        ..TestHost::default()
    };
    assert!(host.refused(Code::Storage, "remember", json!({"text": "x"})).help.as_ref().unwrap().contains("test kit"));
}

#[test]
fn a_panic_leaves_nothing_half_applied() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    let engine = host.engine.clone();
    let half_a_write = move || {
        let mut state = engine.0.state_mut();
        let entry = state.space.entries().next_back().unwrap().clone();
        state.space.stage(entry);
        std::panic::resume_unwind(Box::new(()))
    };
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(half_a_write)).unwrap_err();
    host.notes(&["b"]);
    assert_eq!(host.ids(), ["a", "b"]);
    assert_eq!(host.entries(), beside(&host).entries());
}

#[test]
fn a_receipt_is_seen_by_other_processes_once_and_leaves_the_log_alone() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    let mut other = beside(&host);
    let mut rival = beside(&host);
    host.once(is_commit, move |commit| {
        rival.store.perform(commit);
        rival.ok("recall", json!({"query": "nothing", "log": true}));
        Some(fault(true))
    });
    let rows = host.store.rows("default");
    let receipt = host.ok("recall", json!({"query": "note", "log": true}))["receipt"].clone();
    assert_eq!(host.store.rows("default"), rows);

    other.ok("retract", json!({"id": "a"}));
    assert_eq!(other.ok("why", json!({"id": "a", "receipt": receipt}))["included"], true);
    let uses = other.ok("inspect", json!({"id": "a"}))["used_in"].clone();
    assert_eq!(uses.as_array().unwrap().iter().map(|used| &used["receipt"]).collect::<Vec<_>>(), [&receipt]);
}

#[test]
fn the_oldest_receipts_make_way() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    let first = host.ok("recall", json!({"query": "note", "log": true}))["receipt"].clone();
    host.edit(|space| {
        let head = crate::host::head::Head::decode(Some(space.head.clone())).unwrap();
        space.head =
            crate::host::head::Head { receipts: stillso_types::limits::RECEIPTS as u64, ..head.next() }.encode();
    });
    let last = host.ok("recall", json!({"query": "note", "log": true}))["receipt"].clone();
    assert_eq!(host.side_keys("receipt/").len(), 1);
    host.refused(Code::NotFound, "why", json!({"id": "a", "receipt": first}));
    host.ok("why", json!({"id": "a", "receipt": last}));
}
