//! A host and a store that live in memory, for tests. They use no clock, randomness or threads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};
use stillso_space::log::seal::Row;
use stillso_types::api::{Paging, Position, Settings};
use stillso_types::error::Result;
use stillso_types::handle::Handle;
use stillso_types::time::Millis;

use crate::Engine;
use crate::host::{Effect, EmbedAs, Fault, Pair, Reply, StoreChange, Task};

/// All that a store keeps of one space. Tests may damage it.
#[derive(Debug, Clone, Default)]
pub struct StoredSpace {
    pub head: Vec<u8>,
    pub due: Option<Millis>,
    pub rows: BTreeMap<Position, Row>,
    pub side: BTreeMap<String, Vec<u8>>,
}

/// A store. Its clones share their contents.
#[derive(Debug, Clone, Default)]
pub struct MemoryStore(pub Rc<RefCell<BTreeMap<String, StoredSpace>>>);

impl MemoryStore {
    /// A store with the same contents, that shares nothing.
    pub fn copy(&self) -> Self {
        Self(Rc::new(RefCell::new(self.0.borrow().clone())))
    }

    pub fn rows(&self, space: &str) -> Vec<Row> {
        self.0.borrow().get(space).map(|space| space.rows.values().cloned().collect()).unwrap_or_default()
    }

    /// Every byte that it holds.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for space in self.0.borrow().values() {
            let rows = space.rows.values().flat_map(|Row(_, envelope, payload)| payload.iter().chain([envelope]));
            rows.chain(space.side.values()).chain([&space.head]).for_each(|value| bytes.extend(value));
        }
        bytes
    }

    /// Performs an effect that is a store's. Any other gets [`Reply::Nothing`].
    pub fn perform(&self, effect: &Effect) -> Reply {
        let mut spaces = self.0.borrow_mut();
        match effect {
            Effect::Read { space, after, until } => {
                let space = spaces.get(&**space);
                let rows = space.iter().flat_map(|space| space.rows.range(after.saturating_add(1)..));
                let rows = rows.take_while(|(at, _)| *at <= until).map(|(_, row)| row.clone());
                Reply::Page(space.map(|space| space.head.clone()), rows.collect())
            }
            Effect::Get { space, first, last, limit } => {
                let values = spaces.get(&**space).into_iter().flat_map(|space| space.side.range(first.clone()..));
                let values = values.take_while(|(key, _)| *key <= last).take(*limit as usize);
                Reply::Pairs(values.map(|(key, value)| Pair(key.clone(), value.clone())).collect())
            }
            Effect::GetMany { space, keys, positions } => {
                let empty = StoredSpace::default();
                let space = spaces.get(&**space).unwrap_or(&empty);
                let values = keys.iter().filter_map(|key| Some(Pair(key.clone(), space.side.get(key)?.clone())));
                let rows = positions.iter().filter_map(|at| space.rows.get(at).cloned());
                Reply::Many(Some((values.collect(), rows.collect())))
            }
            Effect::Commit { space, change } => {
                let expected = spaces.get(&**space).map(|space| &space.head) == change.expected.as_ref();
                if expected {
                    spaces.entry(space.to_string()).or_default().apply(change);
                }
                Reply::Flag(expected)
            }
            Effect::Spaces { after, due, limit } => {
                let is_due = |space: &StoredSpace| due.is_none_or(|due| space.due.is_some_and(|at| at <= due));
                let found = spaces.iter().filter(|(name, space)| *name > after && is_due(space)).take(*limit as usize);
                Reply::Pairs(found.map(|(name, space)| Pair(name.clone(), space.head.clone())).collect())
            }
            Effect::Scrub => Reply::Flag(true),
            _ => Reply::Nothing,
        }
    }
}

impl StoredSpace {
    fn apply(&mut self, change: &StoreChange) {
        if change.clear {
            *self = Self::default();
        }
        (self.head, self.due) = (change.head.clone(), change.due);
        self.rows.extend(change.rows.iter().map(|row| (row.0, row.clone())));
        for at in &change.erase {
            self.rows.entry(*at).and_modify(|row| row.2 = None);
        }
        self.side.retain(|key, _| !change.remove.iter().any(|(first, last)| (first..=last).contains(&key)));
        self.side.extend(change.put.iter().map(|Pair(key, value)| (key.clone(), value.clone())));
    }
}

/// A new engine like this one that keeps a space of any size in tiny segments, and lets go of them after each call.
pub fn with_tiny_segments(engine: &Engine) -> Engine {
    let paging = Paging { from_entries: 1, segment_entries: 12, tail_entries: 3, page_bytes: 48 };
    let settings = Settings { paging, memory_limit: Some(0.0), ..engine.0.settings.clone() };
    Engine::with(&engine.0.name, settings, None)
}

pub type Embedder = Box<dyn FnMut(&[String], EmbedAs) -> Result<Vec<Vec<f32>>, String>>;
/// From a prompt and a JSON Schema to JSON.
pub type Model = Box<dyn FnMut(&str, &Value) -> Result<Value, String>>;
/// Sees each effect first, and may answer it in the host's place.
pub type Meddler = Box<dyn FnMut(&Effect) -> Option<Reply>>;

/// One process's handle on a space.
pub struct TestHost {
    pub now: Millis,
    pub store: MemoryStore,
    pub engine: Engine,
    /// What `import` reads.
    pub input: Vec<u8>,
    /// What `export` wrote.
    pub output: Vec<String>,
    /// It is asked only if the settings name an embedder.
    pub embedder: Option<Embedder>,
    pub model: Option<Model>,
    pub meddler: Option<Meddler>,
    /// How many calls were made. Each call's seed is its number.
    pub calls: u128,
}

impl Default for TestHost {
    fn default() -> Self {
        Self::on(MemoryStore::default(), Engine::with("default", <_>::default(), None))
    }
}

impl TestHost {
    fn on(store: MemoryStore, engine: Engine) -> Self {
        let (input, output, embedder, model, meddler) = Default::default();
        Self { now: 1_780_000_000_000, store, engine, input, output, embedder, model, meddler, calls: 0 }
    }

    pub fn open(store: MemoryStore, space: &str, settings: &Value) -> Result<Self> {
        let mut host = Self::on(store, Engine::new(space, &settings.to_string())?);
        host.run(host.engine.open(host.now, &[]))?;
        Ok(host)
    }

    /// The lists that the stored segments have and those built afresh from the log would not, and the reverse. `None` if
    /// there are no segments.
    pub fn segments_against_log(&self) -> Option<Vec<String>> {
        let mut host = self.fork();
        let compare = host.engine.task(self.now, &[], |session| {
            Box::pin(async move { session.compare_segments_with_log().await.map(|found| json!(found).to_string()) })
        });
        serde_json::from_value(host.run(compare).ok()?).ok()?
    }

    /// Forgets what is in memory, as a crash does. The next call reads the store.
    pub fn reopen(&mut self) {
        self.engine = self.fresh_engine();
    }

    /// A host with the same clock and seeds, on a copy of the store.
    pub fn fork(&self) -> Self {
        Self { now: self.now, calls: self.calls, ..Self::on(self.store.copy(), self.fresh_engine()) }
    }

    fn fresh_engine(&self) -> Engine {
        Engine::with(&self.engine.0.name, self.engine.0.settings.clone(), None)
    }

    pub fn close(&mut self) {
        _ = self.run(self.engine.close(self.now, &[]));
    }

    /// Runs any operation, in the wire form.
    pub fn call(&mut self, handle: &Handle, op: &str, args: &Value) -> Result<Value> {
        let task = self.start(handle, op, args);
        self.run(task)
    }

    pub fn start(&mut self, handle: &Handle, op: &str, args: &Value) -> Task {
        self.calls += 1;
        let (handle, seed) = (json!(handle).to_string(), self.calls.to_le_bytes());
        self.engine.start(&handle, op.to_owned(), args.to_string(), self.now, &seed, self.model.is_some())
    }

    pub fn run(&mut self, mut task: Task) -> Result<Value> {
        let mut reply = Reply::Nothing;
        loop {
            reply = match task.step(reply)? {
                Effect::Done { answer } => return Ok(serde_json::from_str(&answer).unwrap_or_default()),
                effect => self.perform(effect),
            };
        }
    }

    pub fn perform(&mut self, effect: Effect) -> Reply {
        if let Some(reply) = self.meddler.as_mut().and_then(|meddle| meddle(&effect)) {
            return reply;
        }
        let result = match (effect, &mut self.embedder, &mut self.model) {
            (Effect::Embed { texts, role }, Some(embed), _) => embed(&texts, role).map(Reply::Vectors),
            (Effect::Model { prompt, schema }, _, Some(model)) => {
                let schema = serde_json::from_str(&schema).unwrap_or_default();
                model(&prompt, &schema).map(|answer| Reply::Text(answer.to_string()))
            }
            (Effect::Pull, ..) => Ok(Reply::Chunk(Some(std::mem::take(&mut self.input)).filter(|all| !all.is_empty()))),
            (Effect::Push { lines }, ..) => {
                self.output.extend(lines);
                Ok(Reply::Nothing)
            }
            (effect, ..) => Ok(self.store.perform(&effect)),
        };
        result.unwrap_or_else(|message| Reply::Fault(Fault { message, code: None, retry: None }))
    }
}
