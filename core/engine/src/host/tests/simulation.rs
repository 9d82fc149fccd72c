//! Under every fault at once, no acknowledged write is lost or repeated, nothing erased is served, and replaying the
//! log gives the state that each process has. `STILLSO_TEST_SEEDS` sets how many worlds are tried. Every other one
//! is kept in tiny segments.

use std::collections::{BTreeMap, BTreeSet};

use super::world::{self, World};
use super::*;

const CALLS: u32 = 120;
const CALLS_AT_ONCE: usize = 4;

/// What a call was, and what was acknowledged before it began.
struct Tag {
    op: &'static str,
    /// The word that only this call writes, or the one whose record it erases.
    word: String,
    position: u64,
    erased: BTreeSet<String>,
}

#[derive(Default)]
struct Ledger {
    position: u64,
    /// By word: the id of each acknowledged record.
    written: BTreeMap<String, String>,
    refused: BTreeSet<String>,
    /// The words whose erasure was asked for, and those for which it was acknowledged.
    doomed: BTreeSet<String>,
    erased: BTreeSet<String>,
}

fn launch(world: &mut World<Tag>, ledger: &mut Ledger, number: u32) {
    let rng = &mut world.rng;
    let mut word = format!("word{number}x");
    let (old_word, old_id) =
        rng.choice(&ledger.written).map(|(word, id)| (word.clone(), id.clone())).unwrap_or_default();
    let (scope, source) = (rng.choice(["port", "port/north"]), rng.choice(["wiki", "radio"]));
    let (op, args) = match rng.u32(..24) {
        0..4 => {
            ("remember", json!({"kind": "episode", "text": format!("ferry {word}"), "thread": "t", "scope": scope}))
        }
        4..9 => {
            let key = json!({"subject": "ferry", "attribute": "pier", "value": rng.u8(..3), "source": source});
            let mut args = key;
            (args["text"], args["scope"]) = (json!(word), json!(scope));
            ("remember", args)
        }
        9 => ("remember", json!({"text": format!("brief b{number}y"), "keep_for": "1d"})),
        10..12 if !old_id.is_empty() => {
            ledger.doomed.insert(old_word.clone());
            word = old_word;
            ("erase", json!({"ids": [old_id]}))
        }
        12..14 if !old_id.is_empty() => (rng.choice(["confirm", "end", "retract"]).unwrap(), json!({"id": old_id})),
        14 => (rng.choice(["sweep", "resume", "reembed", "verify_store", "export"]).unwrap(), json!({})),
        15 => ("open", json!({})),
        16..18 if !world.is_paged => ("snapshot", json!({})),
        18..20 => ("list", json!({"limit": 1000})),
        _ => ("recall", json!({"query": format!("ferry {old_word}"), "include_history": true, "log": rng.bool()})),
    };
    if op == "remember" && !args["keep_for"].is_null() {
        word.clear();
    }
    let tag = Tag { op, word, position: ledger.position, erased: ledger.erased.clone() };
    world.launch(tag, |engine, now, seed| match op {
        "open" => engine.open(now, seed),
        // Real ones are saved only from a size that would make this slow.
        "snapshot" => engine.task(now, seed, |session| {
            Box::pin(async move {
                session.catch_up().await?;
                session.save_snapshot().await.map(|()| "null".into())
            })
        }),
        _ => engine.start(&crate::root_handle(), op.into(), args.to_string(), now, seed, false),
    });
}

fn settle(world: &mut World<Tag>, ledger: &mut Ledger) {
    for (Tag { op, word, position, erased }, result) in std::mem::take(&mut world.ended) {
        match result {
            None => {}
            Some(Err(error)) => {
                let expected = match op {
                    "erase" | "confirm" | "end" | "retract" => &[Code::Storage, Code::Erased, Code::Invalid][..],
                    "remember" => &[Code::Storage, Code::Erased],
                    _ => &[Code::Storage],
                };
                assert!(expected.contains(&error.code), "{op} failed: {error}");
                if op == "remember" && !error.to_string().contains("may or may not") {
                    ledger.refused.insert(word);
                }
            }
            Some(Ok(answer)) => {
                let seen = answer["position"].as_u64();
                assert!(seen.is_none_or(|seen| seen >= position), "{op} missed an acknowledged write");
                ledger.position = ledger.position.max(seen.unwrap_or_default());
                let text = answer.to_string();
                assert!(!erased.iter().any(|word| text.contains(word)), "{op} served what was erased");
                match op {
                    "remember" if !word.is_empty() => {
                        _ = ledger.written.insert(word, answer["id"].as_str().unwrap().into())
                    }
                    "verify_store" => assert_eq!(answer["ok"], true, "{answer}"),
                    "erase" => {
                        assert!(!holds(&world.store.bytes(), &word), "{word} is still stored");
                        assert!(answer["complete"] == false || !holds(&world.wal.bytes.borrow(), &word));
                        ledger.erased.insert(word);
                    }
                    _ => {}
                }
            }
        }
    }
}

/// All that a process would answer.
fn answers(host: &mut TestHost) -> Vec<Value> {
    let reads = [
        ("recall", json!({"query": "ferry pier word7x word40x", "include_history": true})),
        ("history", json!({"subject": "ferry", "attribute": "pier", "scope": "port"})),
        ("list", json!({"limit": 1000})),
        ("report", json!({})),
    ];
    reads.map(|(op, args)| host.ok(op, args)).to_vec()
}

fn simulate(seed: u64) -> BTreeMap<&'static str, u32> {
    let (mut world, mut ledger) = (World::new(seed, seed % 2 == 1), Ledger::default());
    for number in 0..CALLS {
        launch(&mut world, &mut ledger, number);
        while world.in_flight() > world.rng.usize(..CALLS_AT_ONCE) {
            world.step();
            settle(&mut world, &mut ledger);
        }
    }
    world.calm();
    settle(&mut world, &mut ledger);

    let process = |engine, store: &MemoryStore| {
        let (wal, store) = (world.wal.clone(), store.clone());
        let mut host = TestHost { engine, now: world.now, store: store.clone(), ..TestHost::default() };
        host.meddler = Some(Box::new(move |effect| match effect {
            Effect::Embed { texts, .. } => Some(Reply::Vectors(texts.iter().map(|text| embed(text)).collect())),
            _ => Some(wal.perform(&store, effect)),
        }));
        host
    };
    let mut reopened = process(world::engine(world.is_paged), &world.store);
    reopened.run(reopened.engine.open(world.now, &[])).unwrap();
    let files = [world.store.bytes(), world.wal.bytes.borrow().clone()].concat();
    assert!(!ledger.erased.iter().any(|word| holds(&files, word)), "erased bytes outlast an open");
    assert_eq!(reopened.ok("resume", json!({}))["pending"], 0);
    assert_eq!(reopened.ok("verify_store", json!({}))["ok"], true);

    let mut replayed = process(world::engine(false), &world.store.copy());
    replayed.edit(|space| space.side.retain(|key, _| !key.starts_with("cache/")));
    let expected = answers(&mut replayed);
    let live = world.engines.iter().map(|engine| process(engine.clone(), &world.store));
    for mut host in live.chain([reopened]) {
        assert_eq!(answers(&mut host), expected);
        if !world.is_paged {
            assert_eq!(host.entries(), replayed.entries());
        } else if world.met["a snapshot is damaged"] == 0 {
            assert_eq!(host.segments_against_log(), Some(vec![]));
        }
    }

    let listed = expected[2].to_string();
    for word in (0..CALLS).map(|number| format!("word{number}x")) {
        let copies = listed.matches(&word).count();
        let kept = ledger.written.contains_key(&word) && !ledger.doomed.contains(&word);
        let absent = ledger.refused.contains(&word) || ledger.erased.contains(&word);
        assert!((usize::from(kept)..=usize::from(!absent)).contains(&copies), "{word} is there {copies} times");
    }
    world.met.extend([("erased", ledger.erased.len() as u32), ("refused", ledger.refused.len() as u32)]);
    world.met
}

#[test]
fn replay_equals_live_state_under_every_fault() {
    let seeds = std::env::var("STILLSO_TEST_SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    let mut met = BTreeMap::<_, u32>::new();
    for seed in 0..seeds {
        let faults = std::panic::catch_unwind(|| simulate(seed)).unwrap_or_else(|_| panic!("with the seed {seed}"));
        faults.into_iter().for_each(|(fault, times)| *met.entry(fault).or_default() += times);
    }
    assert!(met.values().all(|&times| times > 0), "{met:?}");
}
