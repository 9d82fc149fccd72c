//! What the targets in `fuzz/` do with their input. It lives here so that the tests keep it working.
//!
//! Hashes and checksums would turn nearly every input away, so they are made good before the decoders see it.

use std::sync::Arc;

use serde_json::{Value, json};
use stillso_space::log::seal::{self, Hash, Tip};
use stillso_space::log::{Act, Content, Entry, Ref};
use stillso_types::error::Code;
use stillso_types::handle::Handle;
use stillso_types::time::{Millis, Timestamp};

use crate::host::head::Head;
use crate::host::snapshot::{self, Joiner};
use crate::host::state::State;
use crate::testing::{StoredSpace, TestHost};

/// The records that are asked about, to keep one run short.
const PROBED_RECORDS: usize = 6;

/// An entry as a line of the `log` target's input.
type Line = (Millis, Ref, Act, Option<Content>);

/// Plays lines in the form of the conformance suite. A refusal must change nothing, and the log must load again.
pub fn requests(input: &[u8]) -> TestHost {
    let mut host = TestHost::default();
    for line in input.split(|&byte| byte == b'\n').filter_map(seal::parse::<Value>) {
        let field = |name| line.get(name).unwrap_or(&Value::Null);
        let time = field("at").as_str().and_then(|at| at.parse::<Timestamp>().ok());
        host.now = time.map_or(host.now, |time| time.0);
        let view = json!({"actor": field("as"), "scopes": field("scopes"), "sensitive": field("sensitive")});
        let handle =
            stillso_types::api::parse(&view).and_then(|view| Handle::default().narrow(&view)).unwrap_or_default();
        let before = host.engine.0.head().tip;
        if let Err(error) = host.call(&handle, field("op").as_str().unwrap_or_default(), field("args")) {
            assert!(!matches!(error.code, Code::Corrupt | Code::NewerFormat | Code::Storage), "{error}");
            assert_eq!(host.store.rows("default").len(), before.position as usize, "{error}");
        }
    }
    host.now = TestHost::default().now;
    let mut replayed = host.fork();
    assert_eq!(probe(&mut host), probe(&mut replayed));
    assert!(host.engine.0.peek().space.entries().eq(replayed.engine.0.peek().space.entries()));
    host
}

/// Seals a log of whatever entries the lines hold, then reads, writes, repairs, exports and merges it.
pub fn log(input: &[u8]) {
    let mut host = TestHost { input: input.to_vec(), ..TestHost::default() };
    ask(&mut host, "import", json!({}));

    let mut tip = Tip::default();
    let lines = input.split(|&byte| byte == b'\n').filter_map(seal::parse::<Line>);
    let rows = lines.map(|(time, actor, act, content)| tip.seal(&Entry { time, actor, act, content }, Hash::default()));
    let rows = rows.map(|row| (row.0, row)).collect();
    let head = Head { tip, ..Head::default() }.next().encode();
    host.store.0.borrow_mut().insert("default".into(), StoredSpace { head, rows, ..StoredSpace::default() });
    host.reopen();

    probe(&mut host);
    ask(&mut host, "export", json!({}));
    let export = host.output.join("\n").into_bytes();
    for merges in [false, true] {
        let mut other = TestHost { input: export.clone(), ..TestHost::default() };
        merges.then(|| ask(&mut other, "remember", json!({"text": "another history"})));
        ask(&mut other, "import", json!({}));
        assert_eq!(ask(&mut other.fork(), "report", json!({})).get("error"), None, "an import spoilt the store");
    }
    ask(&mut host, "repair", json!({}));
    change(&mut host);
}

/// Loads a snapshot from its pieces, and uses it.
pub fn snapshot(input: &[u8]) {
    let mut joiner = Joiner::default();
    let (length, pieces) = input.split_first_chunk().map_or((0, input), |(it, rest)| (u16::from_le_bytes(*it), rest));
    let (entries, index) = pieces.split_at_checked(length.into()).unwrap_or_default();
    let joined = joiner.add(entries).and_then(|()| joiner.add(index));
    let Some(state) = joined.and_then(|()| joiner.finish()) else { return };

    let mut head = Head { tip: Tip { position: state.saved, ..Tip::default() }, ..Head::default() }.next();
    head.bytes = Some(head.encode());
    let mut host = TestHost::default();
    host.store.0.borrow_mut().insert("default".into(), StoredSpace { head: head.encode(), ..StoredSpace::default() });
    *host.engine.0.state_mut() = State { loaded: true, head: Arc::new(head), ..state };
    probe(&mut host);
    change(&mut host);
}

/// Inputs for [`log`] and for [`snapshot`] that give this host's space.
pub fn seeds(host: &TestHost) -> (Vec<u8>, Vec<u8>) {
    let state = host.engine.0.peek();
    let line = |entry: &Entry| seal::to_json(&(entry.time, entry.actor, &entry.act, &entry.content));
    let pieces = snapshot::pieces_of(&state.space);
    let length = pieces.first().map_or(0, |entries| entries.len() as u16);
    (
        state.space.entries().map(line).collect::<Vec<_>>().join(&b'\n'),
        [length.to_le_bytes().into(), pieces.concat()].concat(),
    )
}

fn ask(host: &mut TestHost, op: &str, args: Value) -> Value {
    host.call(&Handle::default(), op, &args).unwrap_or_else(|error| json!({"error": error}))
}

/// The last few records of the space.
fn records(host: &mut TestHost) -> Vec<Value> {
    let listed = ask(host, "list", json!({"newest_first": true, "limit": PROBED_RECORDS}));
    listed.get("records").and_then(Value::as_array).cloned().unwrap_or_default()
}

/// The answers to every kind of read.
fn probe(host: &mut TestHost) -> Vec<Value> {
    let mut answers = ["report", "inbox", "recall", "get_policy"].map(|op| ask(host, op, json!({}))).to_vec();
    for record in records(host) {
        let [id, text, scope, subject, attribute] =
            ["id", "text", "scope", "subject", "attribute"].map(|it| record.get(it));
        let key = json!({"subject": subject, "attribute": attribute, "scope": scope});
        let why = json!({"id": id, "query": text, "scopes": [scope]});
        let reads = [("inspect", json!({"id": id})), ("why", why), ("check", key.clone()), ("history", key)];
        answers.extend(reads.map(|(op, args)| ask(host, op, args)));
    }
    answers
}

fn change(host: &mut TestHost) {
    let ops = ["approve", "confirm", "end", "resolve", "retract", "reject"];
    for (record, op) in records(host).iter().zip(ops) {
        ask(host, op, json!({"id": record.get("id")}));
        ask(host, "remember", json!({"text": record.get("text"), "based_on": [record.get("id")]}));
        ask(host, "erase", json!({"ids": [record.get("id")]}));
    }
    ask(host, "sweep", json!({}));
    probe(host);
}
