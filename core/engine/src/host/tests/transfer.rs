//! Export and import: lossless, all or nothing, and never a way back for what was erased.

use stillso_types::time::DAY;

use super::*;

/// A space whose log has an entry of every kind.
pub fn varied() -> TestHost {
    let mut host = TestHost::default();
    let ferry = |id, value, from| {
        json!({
            "id": id, "scope": "port", "subject": "ferry", "attribute": "pier", "value": value, "valid_from": from,
            "source": "wiki", "source_version": "1", "metadata": {"note": "naïve \"quotes\"\n\u{2028}", "share": 0.1},
        })
    };
    let calls = [
        ("host", "set_policy", json!({"scope": "port", "owners": ["person:iris"], "trusted": ["host"]})),
        ("host", "remember", ferry("old", 1.5, "2026-03")),
        ("host", "remember", ferry("new", 2.0, "2026-05-01")),
        (
            "host",
            "remember",
            json!({"id": "e", "kind": "episode", "text": "tide tables", "thread": "t", "scope": "port"}),
        ),
        ("host", "remember", json!({"id": "gone", "text": "a xylocarp", "source": "xylocarp grower"})),
        ("agent:a", "remember", json!({"id": "p", "kind": "preference", "text": "Be brief", "scope": "port"})),
        ("person:iris", "approve", json!({"id": "p", "when": {"channel": "chat"}, "reason": "as asked"})),
        ("person:iris", "correct", json!({"id": "new", "changes": {"value": 3}, "new_id": "fixed"})),
        ("person:iris", "confirm", json!({"id": "fixed"})),
        ("person:iris", "alias", json!({"scope": "port", "subject": "ferry", "same_as": "boat"})),
        ("host", "source_changed", json!({"source": "wiki", "version": "2"})),
        ("host", "set_task", json!({"id": "task", "text": "paint the pier"})),
        ("host", "set_task", json!({"id": "task", "state": "done"})),
        ("host", "remember", json!({"id": "s", "text": "for now", "session": "visit"})),
        ("host", "end_session", json!({"session": "visit"})),
        ("host", "erase", json!({"ids": ["gone"]})),
        ("host", "recall", json!({"query": "tide", "log": true})),
    ];
    for (actor, op, args) in calls {
        host.now += 1000;
        let handle = Handle { actor: actor.into(), ..Handle::default() };
        host.call(&handle, op, &args).unwrap_or_else(|error| panic!("{op} failed: {error}"));
    }
    host
}

fn empty_like(host: &TestHost) -> TestHost {
    TestHost { now: host.now, ..open_with(&MemoryStore::default(), "default", json!({})) }
}

fn counts(imported: Result<Value, Error>) -> [u64; 4] {
    let imported = imported.unwrap();
    ["added", "unchanged", "refused", "erased"].map(|name| imported[name].as_u64().unwrap())
}

#[test]
fn a_copy_has_the_same_bytes_receipts_and_markers() {
    let mut host = varied();
    host.fill(0..2100);
    let (lines, mut copy) = (host.export(), empty_like(&host));
    assert!(!lines.concat().contains("xylocarp"));
    copy.import(&lines).unwrap();
    assert_eq!(copy.store.rows("default"), host.store.rows("default"));
    assert_eq!(copy.export(), lines);
    assert_eq!(copy.ok("inspect", json!({"id": "e"})), host.ok("inspect", json!({"id": "e"})));
    copy.refused(Code::Erased, "remember", json!({"text": "a xylocarp"}));

    let before = copy.store.bytes();
    assert_eq!(counts(copy.import(&lines))[0], 0);
    assert_eq!(copy.store.bytes(), before);
}

#[test]
fn a_later_export_brings_what_is_new_and_what_was_erased() {
    let mut host = TestHost::default();
    let mut copy = empty_like(&host);
    host.notes(&["a", "b"]);
    copy.import(&host.export()).unwrap();
    host.notes(&["c"]);
    host.ok("erase", json!({"ids": ["a"]}));
    assert_eq!(counts(copy.import(&host.export())), [1, 1, 0, 1]);
    assert_eq!(copy.store.rows("default"), host.store.rows("default"));
}

#[test]
fn waiting_jobs_travel_once() {
    let mut host = TestHost::default();
    let mut copy = empty_like(&host);
    let job = |session: crate::host::Session| async move { session.defer(&json!({"ids": ["a"]})).await };
    host.run(
        host.engine.task(host.now, &[], |session| Box::pin(async move { job(session).await.map(|_| "0".into()) })),
    )
    .unwrap();
    for id in ["a", "b"] {
        host.notes(&[id]);
        copy.import(&host.export()).unwrap();
    }
    assert_eq!(copy.side_keys("job/").len(), 1);
    assert_eq!(copy.due(), ["default"]);
}

#[test]
fn an_export_from_before_an_erasure_does_not_bring_the_content_back() {
    let write = |host: &mut TestHost, id: &str| host.ok("remember", json!({"id": id, "text": "a xylocarp"}));
    let mut origin = TestHost::default();
    write(&mut origin, "a");
    origin.ok("remember", json!({"id": "sum", "kind": "summary", "text": "of the xylocarp", "based_on": ["a"]}));
    origin.notes(&["b"]);
    let lines = origin.export();

    let (mut same_id, mut other_id) = (empty_like(&origin), empty_like(&origin));
    same_id.notes(&["first"]);
    write(&mut same_id, "a");
    write(&mut other_id, "other");
    for (host, id) in [(&mut origin, "a"), (&mut same_id, "a"), (&mut other_id, "other")] {
        host.ok("erase", json!({"ids": [id]}));
        let seen = host.watch();
        assert_eq!(counts(host.import(&lines))[2], 2);
        assert_eq!(host.recalled("xylocarp note b")[0], "b");
        assert!(!holds(&host.store.bytes(), "xylocarp"));
        let written =
            |change: &crate::host::StoreChange| change.rows.iter().flat_map(|row| row.2.clone()).flatten().collect();
        for effect in seen.borrow().iter() {
            let bytes: Vec<u8> = if let Effect::Commit { change, .. } = effect { written(change) } else { vec![] };
            assert!(!holds(&bytes, "xylocarp"));
        }
        assert_eq!(host.ok("verify_store", json!({}))["ok"], true);
    }
}

#[test]
fn a_merge_keeps_both_histories_and_can_be_repeated() {
    let mut host = varied();
    let mut other = empty_like(&host);
    other.now += DAY;
    host.now += DAY;
    other.notes(&["theirs"]);
    let lines = host.export();
    other.import(&lines).unwrap();
    assert_eq!(other.ids(), [vec!["theirs".to_owned()], host.ids()].concat());
    let check = json!({"scope": "port", "subject": "boat", "attribute": "pier"});
    let answers = |host: &mut TestHost| {
        let directives = host.ok("recall", json!({"scopes": ["port"], "context": {"channel": "chat"}}));
        let check = host.ok("check", check.clone());
        (ids_of(&directives["directives"]), check["status"].clone(), check["candidates"].clone())
    };
    assert_eq!(answers(&mut other), answers(&mut host));
    other.refused(Code::Erased, "remember", json!({"text": "a xylocarp"}));
    assert_eq!(other.ok("verify_store", json!({}))["ok"], true);

    let before = other.store.rows("default");
    other.import(&lines).unwrap();
    assert_eq!(other.store.rows("default").len(), before.len());
}

#[test]
fn a_merge_does_not_make_old_claims_new() {
    let claim = |id: &str, attribute| json!({"id": id, "subject": "ferry", "attribute": attribute, "value": id});
    let with = |mut claim: Value, field: &str, value: &str| {
        claim[field] = json!(value);
        claim
    };
    let mut host = TestHost::default();
    let calls = [
        ("host", "set_policy", json!({"owners": ["person:iris"], "trusted": ["host"]})),
        ("agent:a", "remember", with(claim("approved", "pier"), "held_at", "unknown")),
        ("person:iris", "approve", json!({"id": "approved"})),
        ("person:iris", "remember", claim("later", "pier")),
        ("host", "remember", claim("typo", "fare")),
        ("host", "remember", claim("raised", "fare")),
        ("host", "correct", json!({"id": "typo", "changes": {"value": "fixed"}})),
        ("host", "remember", claim("seen", "flag")),
        ("host", "remember", with(claim("undated", "flag"), "origin", "imported")),
    ];
    for (actor, op, args) in calls {
        host.now += DAY;
        host.call(&Handle { actor: actor.into(), ..Handle::default() }, op, &args).unwrap();
    }
    host.now += DAY;
    let (lines, mut other) = (host.export(), empty_like(&host));
    other.notes(&["theirs"]);
    other.import(&lines).unwrap();
    for attribute in ["pier", "fare", "flag"] {
        let [there, here] = [&mut host, &mut other].map(|host| {
            let checked = host.ok("check", json!({"subject": "ferry", "attribute": attribute}));
            ["status", "value", "candidates"].map(|field| checked[field].clone())
        });
        assert_eq!(here, there);
    }
    assert_eq!(counts(other.import(&lines))[0], 0);
}

#[test]
fn an_id_that_holds_other_content_stops_the_import() {
    let mut host = TestHost::default();
    let mut other = empty_like(&host);
    host.notes(&["a", "b"]);
    other.ok("remember", json!({"id": "b", "text": "something else"}));
    let error = other.import(&host.export()).unwrap_err();
    assert_eq!((error.code, error.path.clone()), (Code::IdTaken, Some(format!("line {}", host.position_of("b") + 1))));
    assert_eq!(other.ids(), ["b"]);
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let mut host = varied();
    let lines = host.export();
    let (tide, last) = (lines.iter().position(|line| line.contains("tide tables")).unwrap(), lines.len());
    let changed = |change: &dyn Fn(&mut Vec<String>)| {
        let mut lines = lines.clone();
        change(&mut lines);
        lines
    };
    let cases = [
        (1, changed(&|lines| _ = lines.remove(0))),
        (tide + 1, changed(&|lines| lines[tide].truncate(50))),
        (tide + 1, changed(&|lines| lines[tide] = lines[tide].replace("tables", "fables"))),
        (tide + 1, changed(&|lines| _ = lines.remove(tide))),
        (tide + 1, changed(&|lines| lines.swap(tide, tide + 1))),
        (tide + 2, changed(&|lines| lines.insert(tide, lines[tide].clone()))),
        (tide, changed(&|lines| lines.truncate(tide))),
        (last + 1, changed(&|lines| lines.push(lines[0].clone()))),
    ];
    for (number, lines) in cases {
        let mut copy = empty_like(&host);
        let error = copy.import(&lines).unwrap_err();
        assert_eq!((error.code, &error.path), (Code::Invalid, &Some(format!("line {number}"))), "{error}");
        assert!(copy.store.bytes().is_empty());
    }
    assert_eq!(host.import(&[r#"{"stillso":2}"#.into()]).unwrap_err().code, Code::NewerFormat);
    assert_eq!(host.import(&[]).unwrap_err().code, Code::Invalid);
}

#[test]
fn a_file_that_tools_have_saved_again_reads_the_same_in_chunks_of_any_size() {
    let mut host = varied();
    let lines = host.export();
    let respaced = |line: &String| format!("{:#}", line.parse::<Value>().unwrap()).replace('\n', " ");
    let text = format!("\u{feff}{}\r\n\r\n", lines.iter().map(respaced).collect::<Vec<_>>().join("\r\n\r\n"));
    for size in [1, 7, 4096] {
        let mut copy = empty_like(&host);
        let mut chunks = text.as_bytes().chunks(size).map(<[u8]>::to_vec).collect::<Vec<_>>().into_iter();
        copy.meddler =
            Some(Box::new(move |effect| matches!(effect, Effect::Pull).then(|| Reply::Chunk(chunks.next()))));
        copy.import(&[]).unwrap();
        assert_eq!(copy.export(), lines);
    }
}

#[test]
fn an_erasure_during_an_export_is_in_the_file() {
    let mut host = TestHost::default();
    host.fill(0..2100);
    let mut eraser = beside(&host);
    host.once(
        |effect| matches!(effect, Effect::Push { .. }),
        move |_| {
            eraser.ok("erase", json!({"ids": ["n1", "n2099"]}));
            None
        },
    );
    let mut copy = empty_like(&host);
    copy.import(&host.export()).unwrap();
    assert_eq!(copy.store.rows("default"), host.store.rows("default"));
}

#[test]
fn a_merge_keeps_the_rows_and_the_day_of_a_table_that_was_confirmed() {
    let row = |subject: &str| json!({"subject": subject, "attribute": "price", "value": 1});
    let table = json!({"source": "erp", "records": [row("rope"), row("sail")]});
    let mut host = TestHost::default();
    for _ in 0..3 {
        host.ok("sync", table.clone());
        host.now += 60 * DAY;
    }
    let mut other = empty_like(&host);
    other.ok("remember", json!({"text": "another history"}));
    other.import(&host.export()).unwrap();
    let position = other.ok("report", json!({}))["position"].clone();
    other.import(&host.export()).unwrap();
    assert_eq!(other.ok("report", json!({}))["position"], position);
    for status in ["current", "stale"] {
        assert_eq!(other.ok("check", json!({"subject": "sail", "attribute": "price"}))["status"], status);
        other.now += 40 * DAY;
    }
}
