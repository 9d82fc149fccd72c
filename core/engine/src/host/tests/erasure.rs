//! Erased bytes leave the store and its files, whatever else is going on.

use std::cell::Cell;

use super::*;
use crate::host::Pair;

/// The part of a database's files that keeps old writes until it is scrubbed, which a reader can prevent.
#[derive(Clone, Default)]
pub struct Wal {
    pub bytes: Rc<RefCell<Vec<u8>>>,
    pub held: Rc<Cell<bool>>,
}

impl Wal {
    pub fn perform(&self, store: &MemoryStore, effect: &Effect) -> Reply {
        match (effect, store.perform(effect)) {
            (Effect::Scrub, _) if self.held.get() => Reply::Flag(false),
            (Effect::Scrub, reply) => {
                self.bytes.take();
                reply
            }
            (Effect::Commit { change, .. }, Reply::Flag(true)) => {
                let payloads = change.rows.iter().filter_map(|row| row.2.as_ref());
                let values = change.put.iter().map(|Pair(_, value)| value);
                payloads.chain(values).for_each(|bytes| self.bytes.borrow_mut().extend(bytes));
                Reply::Flag(true)
            }
            (_, reply) => reply,
        }
    }

    /// A process that has not loaded its space yet.
    fn process(&self, store: &MemoryStore, space: &str) -> TestHost {
        let mut host = open_with(&MemoryStore::default(), space, json!({}));
        let (wal, shared) = (self.clone(), store.clone());
        host.store = store.clone();
        host.meddler = Some(Box::new(move |effect| Some(wal.perform(&shared, effect))));
        host.reopen();
        host
    }

    fn has(&self, text: &str) -> bool {
        holds(&self.bytes.borrow(), text)
    }
}

fn with_a_secret(space: &str) -> (Wal, TestHost) {
    let wal = Wal::default();
    let mut host = wal.process(&MemoryStore::default(), space);
    host.ok("remember", json!({"id": "secret", "text": "a xylocarp"}));
    assert!(wal.has("xylocarp"));
    (wal, host)
}

/// Each way in which a process may next come to a store.
const NEXT_CHANCES: [fn(&Wal, &MemoryStore); 5] = [
    |wal, store| wal.process(store, "user").notes(&["more"]),
    |wal, store| _ = wal.process(store, "user").ids(),
    |wal, store| _ = wal.process(store, "user").ok("resume", json!({})),
    |wal, store| open(wal.process(store, "user")),
    |wal, store| open(wal.process(store, "another")),
];

fn open(mut host: TestHost) {
    host.run(host.engine.open(host.now, &[])).unwrap();
}

#[test]
fn while_a_reader_holds_the_files_the_result_says_so_and_the_bytes_go_at_the_next_chance() {
    for next_chance in NEXT_CHANCES {
        let (wal, mut host) = with_a_secret("user");
        wal.held.set(true);
        assert_eq!(host.ok("erase", json!({"ids": ["secret"]}))["complete"], false);
        assert!(host.ids().is_empty() && wal.has("xylocarp"));
        assert_eq!(host.due(), ["user"]);
        assert_eq!(host.ok("resume", json!({}))["pending"], 1);
        wal.held.set(false);
        next_chance(&wal, &host.store);
        assert!(!wal.has("xylocarp"));
    }
}

#[test]
fn a_crash_at_any_step_leaves_the_record_whole_or_has_its_erasure_finished() {
    for (op, args) in [("erase", json!({"ids": ["secret"]})), ("drop_space", json!({"id": "user"}))] {
        let mut outcomes = std::collections::BTreeSet::new();
        for (steps, next_chance) in (0..12).flat_map(|steps| NEXT_CHANCES.map(|chance| (steps, chance))) {
            let (wal, mut host) = with_a_secret("user");
            let (mut task, mut reply) = (host.start(&Handle::default(), op, &args), Reply::Nothing);
            for _ in 0..steps {
                let Ok(effect) = task.step(reply) else { break };
                reply = host.perform(effect);
            }
            let cut_short = !holds(&host.store.bytes(), "xylocarp") && wal.has("xylocarp");
            next_chance(&wal, &host.store);
            let left = wal.has("xylocarp") || holds(&host.store.bytes(), "xylocarp");
            assert_eq!(left, wal.process(&host.store, "user").ids().contains(&"secret".into()), "{op} at {steps}");
            outcomes.insert((left, cut_short));
        }
        assert_eq!(outcomes.len(), 3, "some crashes must come before the commit, and some before the scrub");
    }
}

#[test]
fn a_snapshot_that_is_being_saved_cannot_write_erased_text_back() {
    let mut host = TestHost::default();
    host.notes(&["first"]);
    host.fill(0..2100);
    let mut eraser = host.fork();
    eraser.store = host.store.clone();
    host.once(is_commit, move |_| {
        eraser.ok("erase", json!({"ids": ["n7"]}));
        None
    });
    host.close();
    assert!(!holds(&host.store.bytes(), "w7x"));

    host.meddler = None;
    host.close();
    assert!(!host.side_keys("cache/").is_empty() && !holds(&host.store.bytes(), "w7x"));
    host.ok("erase", json!({"ids": ["n8"]}));
    assert!(!holds(&host.store.bytes(), "w8x"));
}

#[test]
fn what_is_written_and_erased_in_one_batch_never_reaches_the_store() {
    let wal = Wal::default();
    wal.held.set(true);
    let mut host = wal.process(&MemoryStore::default(), "default");
    let write = json!({"op": "remember", "args": {"id": "a", "text": "a xylocarp"}});
    host.ok("batch", json!({"calls": [write, {"op": "erase", "args": {"ids": ["a"]}}]}));
    assert!(!wal.has("xylocarp"));
    assert!(beside(&host).ids().is_empty());
}

#[test]
fn a_load_that_an_erasure_overtakes_between_pages_is_sound() {
    let mut first = TestHost::default();
    first.fill(0..2100);
    let mut host = first.fork();
    host.store = first.store.clone();
    host.once(
        |effect| matches!(effect, Effect::Read { after: 1.., .. }),
        move |_| {
            first.ok("erase", json!({"ids": ["n1", "n2099"]}));
            None
        },
    );
    assert_eq!(host.recalled("w1x w2x w2099x"), ["n2"]);
}
