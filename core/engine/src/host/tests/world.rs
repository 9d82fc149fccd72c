//! Several processes on one store, whose calls are stepped in a seeded order while things go wrong.

use std::collections::BTreeMap;

use fastrand::Rng;
use stillso_types::error::Result;
use stillso_types::time::{DAY, HOUR, Millis};

use super::erasure::Wal;
use super::*;
use crate::Engine;
use crate::host::{Lock, Task};

const PROCESSES: usize = 3;

/// A call in flight. `tag` is the caller's.
struct Flight<T> {
    process: usize,
    task: Task,
    /// What it waits for.
    effect: Effect,
    held: Vec<Lock>,
    tag: T,
}

pub struct World<T> {
    pub rng: Rng,
    pub now: Millis,
    pub store: MemoryStore,
    pub wal: Wal,
    pub engines: Vec<Engine>,
    pub is_paged: bool,
    /// The calls that have ended. One that a crash took has no result.
    pub ended: Vec<(T, Option<Result<Value>>)>,
    /// How often each fault was met.
    pub met: BTreeMap<&'static str, u32>,
    flights: Vec<Flight<T>>,
    /// Commits that their senders gave up on, and that are still on their way to the store.
    delayed: Vec<Effect>,
    /// Whether things go wrong.
    stormy: bool,
    disk_is_full: bool,
}

pub fn engine(is_paged: bool) -> Engine {
    let engine = Engine::new("default", r#"{"embedder": {"name": "words"}}"#).unwrap();
    if is_paged { crate::testing::with_tiny_segments(&engine) } else { engine }
}

impl<T> World<T> {
    pub fn new(seed: u64, is_paged: bool) -> Self {
        let (store, wal, ended, met, flights, delayed) = Default::default();
        let (rng, now, engines) =
            (Rng::with_seed(seed), TestHost::default().now, (0..PROCESSES).map(|_| engine(is_paged)).collect());
        Self {
            rng,
            now,
            store,
            wal,
            engines,
            is_paged,
            ended,
            met,
            flights,
            delayed,
            stormy: true,
            disk_is_full: false,
        }
    }

    pub fn in_flight(&self) -> usize {
        self.flights.len()
    }

    /// Begins a task in some process.
    pub fn launch(&mut self, tag: T, start: impl FnOnce(&Engine, Millis, &[u8]) -> Task) {
        let process = self.rng.usize(..PROCESSES);
        let task = start(&self.engines[process], self.now, &self.rng.u128(..).to_le_bytes());
        self.resume(Flight { process, task, effect: Effect::Pull, held: vec![], tag }, Reply::Nothing);
    }

    /// Lets one call make one step.
    pub fn step(&mut self) {
        self.weather();
        let is_held = |process, name| self.flights.iter().any(|it| it.process == process && it.held.contains(&name));
        let waits = |flight: &'_ Flight<T>| match flight.effect {
            Effect::Lock { name } => is_held(flight.process, name),
            _ => false,
        };
        let ready: Vec<_> = (0..self.flights.len()).filter(|&index| !waits(&self.flights[index])).collect();
        assert!(self.flights.is_empty() || !ready.is_empty(), "the calls wait for one another");
        let Some(index) = self.rng.choice(ready) else { return };
        let mut flight = self.flights.swap_remove(index);
        match flight.effect {
            Effect::Lock { name } => flight.held.push(name),
            Effect::Unlock { name } => flight.held.retain(|held| *held != name),
            _ => {}
        }
        let reply = self.perform(&flight.effect);
        self.resume(flight, reply);
    }

    /// Ends the faults, and runs every call to its end.
    pub fn calm(&mut self) {
        (self.stormy, self.disk_is_full) = (false, false);
        self.wal.held.set(false);
        self.delayed.clear();
        for steps in 0.. {
            assert!(steps < 10_000, "the calls do not end");
            if self.flights.is_empty() {
                break;
            }
            self.step();
        }
    }

    fn resume(&mut self, mut flight: Flight<T>, reply: Reply) {
        match flight.task.step(reply) {
            Ok(Effect::Done { answer }) => self.ended.push((flight.tag, Some(Ok(answer.parse().unwrap())))),
            Ok(effect) => self.flights.push(Flight { effect, ..flight }),
            Err(error) => self.ended.push((flight.tag, Some(Err(error)))),
        }
    }

    /// Whether a fault happens, which it does `per_mille` times in a thousand.
    fn befalls(&mut self, fault: &'static str, per_mille: u32) -> bool {
        let befalls = self.stormy && self.rng.u32(..1000) < per_mille;
        *self.met.entry(fault).or_default() += u32::from(befalls);
        befalls
    }

    fn weather(&mut self) {
        self.now += self.rng.i64(..).rem_euclid(20);
        if self.befalls("the clock jumps", 4) {
            self.now += self.rng.choice([-400 * DAY, -HOUR, HOUR, 3 * DAY]).unwrap();
        }
        if self.befalls("a process is killed", 6) {
            let process = self.rng.usize(..PROCESSES);
            self.engines[process] = engine(self.is_paged);
            self.ended.extend(self.flights.extract_if(.., |it| it.process == process).map(|it| (it.tag, None)));
        }
        if !self.flights.is_empty() && self.befalls("a call is cancelled", 4) {
            self.ended.push((self.flights.swap_remove(0).tag, None));
        }
        if !self.delayed.is_empty() && self.befalls("a commit arrives late", 300) {
            self.wal.perform(&self.store, &self.delayed.remove(0));
        }
        self.disk_is_full ^= self.befalls("the disk fills", if self.disk_is_full { 100 } else { 4 });
        if self.befalls("a reader holds the files", 10) {
            self.wal.held.set(!self.wal.held.get());
        }
        if self.befalls("a snapshot is damaged", if self.is_paged { 1 } else { 10 }) {
            let mut spaces = self.store.0.borrow_mut();
            let side = spaces.values_mut().flat_map(|space| &mut space.side);
            let pieces: Vec<_> = side.filter(|(key, _)| key.starts_with("cache/")).collect();
            if let Some((_, piece)) = self.rng.choice(pieces) {
                let at = self.rng.usize(..piece.len());
                piece[at] ^= 1;
            }
        }
    }

    fn perform(&mut self, effect: &Effect) -> Reply {
        match effect {
            Effect::Lock { .. } | Effect::Unlock { .. } | Effect::Sleep { .. } | Effect::Push { .. } => Reply::Nothing,
            Effect::Embed { .. } if self.befalls("the embedder fails", 150) => fault(false),
            Effect::Embed { texts, .. } => Reply::Vectors(texts.iter().map(|text| embed(text)).collect()),
            Effect::Commit { .. } if self.disk_is_full => fault(false),
            Effect::Commit { .. } if self.befalls("an acknowledgement is lost", 80) => {
                self.wal.perform(&self.store, effect);
                fault(self.rng.bool())
            }
            Effect::Commit { .. } if self.befalls("a commit is delayed", 40) => {
                self.delayed.push(effect.clone());
                fault(true)
            }
            _ if self.befalls("the database restarts", 50) => fault(true),
            _ if self.befalls("the store fails", 10) => fault(false),
            _ => self.wal.perform(&self.store, effect),
        }
    }
}
