//! Many spaces on one store: listing, dropping, defaults, and the work that is due in each.

use stillso_types::time::DAY;

use super::*;

fn space(store: &MemoryStore, name: &str) -> TestHost {
    open_with(store, name, json!({}))
}

#[test]
fn spaces_are_listed_in_pages_without_the_empty_or_the_dropped() {
    let mut host = TestHost::default();
    for name in ["a", "b", "c", "d", "e", "f"] {
        space(&host.store, name).notes(&[name]);
    }
    space(&host.store, "only read").ok("recall", json!({"log": true}));
    for name in ["b", "c", "d"] {
        assert_eq!(host.ok("drop_space", json!({"id": name}))["existed"], true);
    }
    for limit in 1..5 {
        let (mut names, mut cursor) = (Vec::new(), Value::Null);
        while names.is_empty() || !cursor.is_null() {
            let page = host.ok("spaces", json!({"limit": limit, "cursor": cursor}));
            names.extend(ids_of(&page["spaces"]));
            cursor = page["next"].clone();
        }
        assert_eq!(names, ["a", "e", "f"]);
    }
}

#[test]
fn handles_on_a_dropped_space_go_on_with_an_empty_one() {
    let mut host = transfer::varied();
    let (mut reader, mut writer) = (beside(&host), beside(&host));
    assert_eq!(host.ok("drop_space", json!({"id": "default"}))["complete"], true);
    assert!(!holds(&host.store.bytes(), "ferry") && host.due().is_empty());
    writer.notes(&["a"]);
    assert_eq!(reader.ids(), ["a"]);
    assert_eq!(host.ids(), ["a"]);
    assert_eq!(host.ok("drop_space", json!({"id": "never used"}))["existed"], false);
}

#[test]
fn a_drop_whose_acknowledgement_is_lost_spares_what_is_written_after_it() {
    let mut host = TestHost::default();
    host.notes(&["old"]);
    let mut other = beside(&host);
    host.once(is_commit, move |commit| {
        other.store.perform(commit);
        other.notes(&["new"]);
        Some(fault(true))
    });
    host.ok("drop_space", json!({"id": "default"}));
    assert_eq!(host.ids(), ["new"]);
}

#[test]
fn a_damaged_space_is_listed_and_can_be_dropped() {
    let mut host = TestHost::default();
    let mut damaged = space(&host.store, "damaged");
    damaged.notes(&["a"]);
    damaged.edit(|space| space.head.clear());
    assert_eq!(ids_of(&host.ok("spaces", json!({}))["spaces"]), ["damaged"]);
    host.ok("drop_space", json!({"id": "damaged"}));
    assert!(damaged.ids().is_empty());
}

#[test]
fn defaults_are_the_policy_of_new_spaces_only() {
    let store = MemoryStore::default();
    space(&store, "old").notes(&["a"]);
    for name in ["old", "new"] {
        open_with(&store, name, json!({"defaults": {"accept_quoted": true}})).notes(&["b"]);
        assert_eq!(space(&store, name).ok("get_policy", json!({}))["accept_quoted"], name == "new");
    }
}

#[test]
fn a_space_is_due_from_its_first_expiry_until_it_is_swept() {
    let mut host = TestHost::default();
    host.ok("remember", json!({"id": "a", "text": "brief", "keep_for": "1d"}));
    host.ok("remember", json!({"id": "b", "text": "longer", "keep_for": "3d"}));
    for id in ["a", "b"] {
        assert!(host.due().is_empty());
        host.now += 2 * DAY;
        assert_eq!(host.due(), ["default"]);
        assert_eq!(host.ok("sweep", json!({}))["erased"], json!([id]));
    }
    assert!(host.due().is_empty());
}

#[test]
fn only_a_handle_that_reads_everything_may_work_on_the_store() {
    let mut host = TestHost::default();
    let agent = Handle { actor: "agent:a".into(), ..Handle::default() };
    let bounded = Handle { scopes: Some(vec!["port".into()]), ..Handle::default() };
    for op in ["verify_store", "repair", "resume", "reembed", "spaces", "drop_space", "export", "import"] {
        for handle in [&agent, &bounded] {
            host.input = host.export().join("\n").into_bytes();
            assert_eq!(host.call(handle, op, &json!({})).unwrap_err().code, Code::Forbidden, "{op}");
        }
    }
}

#[test]
fn the_footprint_follows_what_is_held_so_that_eviction_can_go_by_it() {
    let mut host = TestHost::default();
    host.ok("remember", json!({"text": "x", "metadata": {"page": "lorem ".repeat(20_000)}}));
    assert!(host.engine.footprint() > 120_000);
    host.fill(0..2100);
    let live = host.engine.footprint();
    host.close();
    assert_eq!(beside(&host).engine.footprint(), live);
    host.ok("drop_space", json!({"id": "default"}));
    assert_eq!(host.engine.footprint(), 0);
}
