//! The stored bytes are those that `docs/format.md` describes, and mutations of them panic no decoder.

use sha2::{Digest, Sha256};
use stillso_space::log::{Act, Content};

use super::*;
use crate::fuzzing;

const PAGE: &str = include_str!("../../../../../docs/format.md");

/// A hash as the page defines it, made without the code under test.
fn hash(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}

#[test]
fn another_program_can_check_the_chain() {
    let host = transfer::varied();
    let unstamped = |bytes: &[u8]| {
        let object: Value = serde_json::from_slice(bytes).unwrap();
        assert_eq!(object["hash"], hash(&bytes[43..]));
        object
    };
    let mut previous = json!("0".repeat(32));
    for row in host.store.rows("default") {
        let envelope = unstamped(&row.1);
        assert_eq!((&envelope["previous"], &envelope["position"]), (&previous, &json!(row.0)));
        assert!(row.2.is_none_or(|payload| envelope["payload"] == hash(&payload)));
        previous = envelope["hash"].clone();
    }
    assert_eq!(unstamped(&host.edit(|space| space.head.clone()))["tip"]["hash"], previous);
}

#[test]
fn envelopes_hold_nothing_that_a_user_wrote_but_ids() {
    let rows = transfer::varied().store.rows("default");
    let envelopes: Vec<u8> = rows.into_iter().flat_map(|row| row.1).collect();
    for word in ["iris", "ferry", "boat", "pier", "wiki", "\"port", "visit", "channel", "asked", "tide", "brief"] {
        assert!(!holds(&envelopes, word), "{word}");
    }
}

#[test]
fn the_export_on_the_page_imports_and_is_written_back_the_same() {
    let lines = PAGE.lines().skip_while(|line| *line != r#"{"stillso":1}"#).take_while(|line| *line != "```");
    let (lines, mut host) = (lines.map(str::to_owned).collect::<Vec<_>>(), TestHost::default());
    host.import(&lines).unwrap();
    assert_eq!(host.ok("check", json!({"subject": "payments", "attribute": "write path"}))["value"], "B");
    assert_eq!(host.export(), lines);
}

/// The lines of `format-1.jsonl` are an act and its content. Add to them, but never change one: stores hold these.
#[test]
fn every_act_and_field_of_format_1_is_read_written_back_and_described() {
    let lines = include_str!("format-1.jsonl");
    for line in lines.lines() {
        let entry: (Act, Option<Content>) =
            serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
        assert_eq!(serde_json::to_string(&entry).unwrap(), line);
    }
    let fields = lines.rsplit("\":").skip(1).filter_map(|before| before.rsplit('"').next());
    for field in fields.filter(|field| !["x", "instruction", "preference", "summary"].contains(field)) {
        assert!(PAGE.contains(&format!("`{field}`")), "{field}");
    }
}

#[test]
fn mutated_inputs_panic_no_decoder() {
    let requests =
        br#"{"op": "remember", "args": {"id": "a", "text": "x y", "valid_from": "2026-03", "keep_for": "9d"}}"#;
    assert_eq!(fuzzing::requests(requests).ids(), ["a"]);
    let (log, snapshot) = fuzzing::seeds(&transfer::varied());
    type Target = fn(&[u8]);
    let targets: [(Target, &[u8]); 3] =
        [(|input| drop(fuzzing::requests(input)), requests), (fuzzing::log, &log), (fuzzing::snapshot, &snapshot)];
    let mut rng = fastrand::Rng::with_seed(1);
    for (target, seed) in targets {
        for _ in 0..60 {
            let (mut input, at) = (seed.to_vec(), rng.usize(..seed.len()));
            let digit = seed[at..].iter().position(u8::is_ascii_digit).filter(|_| rng.bool());
            match digit {
                Some(offset) => input[at + offset] = rng.u8(b'0'..=b'9'),
                None => input[at] ^= 1 << rng.u8(..8),
            }
            target(&input);
        }
    }
}
