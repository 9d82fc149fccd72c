//! Tests of the host against a store in memory that can fail, lose replies and be edited.

mod commits;
mod damage;
mod erasure;
mod format;
mod segments;
mod simulation;
mod snapshots;
mod spaces;
mod transfer;
mod turns;
mod vectors;
mod world;

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};
use stillso_space::log::Entry;
use stillso_types::api::Position;
use stillso_types::error::{Code, Error};
use stillso_types::handle::Handle;

use super::{Effect, Fault, Reply};
use crate::testing::{MemoryStore, StoredSpace, TestHost};

/// Another process on the same store, with seeds of its own.
fn beside(host: &TestHost) -> TestHost {
    open_with(&host.store, "default", json!({}))
}

fn open_with(store: &MemoryStore, space: &str, settings: Value) -> TestHost {
    thread_local!(static OPENED: RefCell<u128> = const { RefCell::new(0) });
    let mut host = TestHost::open(store.clone(), space, &settings).unwrap();
    host.calls = OPENED.with_borrow_mut(|opened| {
        *opened += 1;
        *opened << 32
    });
    host
}

fn fault(retry: bool) -> Reply {
    Reply::Fault(Fault { message: "the line went dead".into(), code: None, retry: Some(retry) })
}

fn holds(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(bytes).to_lowercase().contains(&text.to_lowercase())
}

fn ids_of(items: &Value) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect()
}

/// A vector in which texts that share a word are near, and "automobile" is "car".
fn embed(text: &str) -> Vec<f32> {
    let mut vector = vec![0.0; 64];
    for word in text.to_lowercase().replace("automobile", "car").split_whitespace() {
        vector[xxhash_rust::xxh64::xxh64(word.as_bytes(), 0) as usize % 64] += 1.0;
    }
    vector
}

impl TestHost {
    #[track_caller]
    fn ok(&mut self, op: &str, args: Value) -> Value {
        self.call(&Handle::default(), op, &args).unwrap_or_else(|error| panic!("{op} failed: {error}"))
    }

    #[track_caller]
    fn refused(&mut self, code: Code, op: &str, args: Value) -> Error {
        let error = self.call(&Handle::default(), op, &args).expect_err(op);
        assert_eq!(error.code, code, "{error}");
        error
    }

    /// Writes a record for each id, with the text `note ID`.
    #[track_caller]
    fn notes(&mut self, ids: &[&str]) {
        ids.iter().for_each(|id| _ = self.ok("remember", json!({"id": id, "text": format!("note {id}")})));
    }

    /// Writes the episodes `n0`, `n1`… in one commit, each with a word of its own: `w0x`, `w1x`…
    fn fill(&mut self, numbers: std::ops::Range<u32>) {
        let record = |n| json!({"id": format!("n{n}"), "kind": "episode", "text": format!("filler w{n}x")});
        self.ok("remember_many", json!({"records": numbers.map(record).collect::<Vec<_>>()}));
    }

    #[track_caller]
    fn ids(&mut self) -> Vec<String> {
        ids_of(&self.ok("list", json!({"limit": 10_000}))["records"])
    }

    #[track_caller]
    fn recalled(&mut self, query: &str) -> Vec<String> {
        ids_of(&self.ok("recall", json!({"query": query}))["evidence"])
    }

    fn due(&mut self) -> Vec<String> {
        ids_of(&self.ok("spaces", json!({"due": true}))["spaces"])
    }

    fn entries(&self) -> Vec<Entry> {
        self.engine.0.peek().space.entries().cloned().collect()
    }

    fn position_of(&self, id: &str) -> Position {
        self.engine.0.peek().space.find(id).unwrap().position()
    }

    /// Changes the store from outside.
    fn edit<T>(&self, change: impl FnOnce(&mut StoredSpace) -> T) -> T {
        change(self.store.0.borrow_mut().get_mut(&*self.engine.0.name).unwrap())
    }

    fn side_keys(&self, prefix: &str) -> Vec<String> {
        self.edit(|space| space.side.keys().filter(|key| key.starts_with(prefix)).cloned().collect())
    }

    /// Notes every effect from now on.
    fn watch(&mut self) -> Rc<RefCell<Vec<Effect>>> {
        let seen = Rc::<RefCell<Vec<Effect>>>::default();
        let notes = seen.clone();
        self.meddler = Some(Box::new(move |effect| {
            notes.borrow_mut().push(effect.clone());
            None
        }));
        seen
    }

    /// Lets `meddle` answer the next effect that `wanted` accepts, once.
    fn once(&mut self, wanted: fn(&Effect) -> bool, meddle: impl FnOnce(&Effect) -> Option<Reply> + 'static) {
        let mut meddle = Some(meddle);
        self.meddler = Some(Box::new(move |effect| meddle.take_if(|_| wanted(effect))?(effect)));
    }

    fn export(&mut self) -> Vec<String> {
        self.ok("export", json!({}));
        std::mem::take(&mut self.output)
    }

    fn import(&mut self, lines: &[String]) -> Result<Value, Error> {
        self.input = lines.join("\n").into_bytes();
        self.call(&Handle::default(), "import", &json!({}))
    }
}

fn is_commit(effect: &Effect) -> bool {
    matches!(effect, Effect::Commit { .. })
}
