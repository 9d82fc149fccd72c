//! Fits the weights of `statements` to labelled histories, and prints them as `weights.txt`.
//!
//! The arguments are JSON Lines files as `bench/data` has them. Each statement is paired with its shortlist of earlier
//! ones. A pair of texts scores as its best pair of sentences does, so only that pair is learnt from.

use std::collections::BTreeSet;
use std::error::Error;

use serde::Deserialize;
use stillso_text::search::{Document, Index, Surroundings};
use stillso_text::statements::{Statement, feature_rows};

const SHORTLIST: usize = 8;
const ROUNDS: usize = 600;
const STEP: f32 = 0.1;
/// How strongly each weight is drawn to zero.
const RIDGE: f32 = 0.5;
/// A history counts for at most this many statements, so that a few long ones do not outweigh the rest.
const STATEMENTS_COUNTED: f32 = 60.0;
/// Each of the plainest cases counts for this many, and a change among them for twice that.
const PLAINEST: f32 = 2.0;

#[derive(Deserialize)]
struct History {
    statements: Vec<Said>,
    changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Said {
    id: String,
    text: String,
    role: Option<String>,
}

#[derive(Deserialize)]
struct Change {
    earlier: String,
    later: String,
}

struct Example {
    rows: Vec<Vec<f32>>,
    is_change: bool,
    weight: f32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut examples = plainest_examples();
    for path in std::env::args().skip(1) {
        for line in std::fs::read_to_string(path)?.lines() {
            examples.extend(examples_of(&serde_json::from_str(line)?));
        }
    }
    let sample = Statement::read("a sample sentence");
    let names = feature_rows(&sample, &sample).pop().ok_or("no features")?.map(|(name, _)| name);
    for (weight, name) in fit(&examples, names.len()).iter().zip(names) {
        println!("{weight:.2} {name}");
    }
    Ok(())
}

fn plainest_examples() -> Vec<Example> {
    let lines = include_str!("../src/statements/pairs.txt").lines().filter(|line| !line.starts_with('#'));
    let example = |line: &str| {
        let (earlier, later) = line.split_once(" > ").or(line.split_once(" / "))?;
        let is_change = line.contains(" > ");
        Example::of(
            &Statement::read(earlier),
            &Statement::read(later),
            is_change,
            if is_change { 2.0 * PLAINEST } else { PLAINEST },
        )
    };
    lines.filter_map(example).collect()
}

impl Example {
    /// `None` if the two have nothing in common.
    fn of(earlier: &Statement, later: &Statement, is_change: bool, weight: f32) -> Option<Self> {
        let rows = feature_rows(earlier, later);
        let rows: Vec<Vec<f32>> = rows.iter().map(|row| row.iter().map(|&(_, value)| value).collect()).collect();
        (!rows.is_empty()).then_some(Self { rows, is_change, weight })
    }
}

fn examples_of(history: &History) -> Vec<Example> {
    let said: Vec<&Said> = history.statements.iter().filter(|said| said.role.as_deref() != Some("assistant")).collect();
    let direct: BTreeSet<(&str, &str)> =
        history.changes.iter().map(|change| (&*change.earlier, &*change.later)).collect();
    // A value that comes back is no change of the first one, so pairs further along a chain are left out.
    let is_in_chain = |earlier: &str, later: &str| {
        let next = |id: &&str| direct.iter().find(|(from, _)| from == id).map(|&(_, to)| to);
        std::iter::successors(Some(earlier), next).any(|id| id == later)
    };
    let weight = (STATEMENTS_COUNTED / said.len() as f32).min(1.0);

    let (mut index, mut examples) = (Index::default(), Vec::new());
    for later in &said {
        let around = Surroundings { partitions: &[0], before: index.len(), later: false, accepts: &|_, _| true };
        let habits = index.habits(&[0], index.len());
        let read = |said: &Said| Statement::read_among(&said.text, &|stem| habits.has(stem));
        for earlier in index.related(&later.text, &around, SHORTLIST).iter().filter_map(|&doc| said.get(doc as usize)) {
            let is_change = direct.contains(&(&earlier.id, &later.id));
            if is_change || !is_in_chain(&earlier.id, &later.id) {
                examples.extend(Example::of(&read(earlier), &read(later), is_change, weight));
            }
        }
        let text = &later.text;
        index.push(Some(&Document { text, key: "", partition: 0, speaker: None, thread: None, stated_at_ms: 0 }));
    }
    examples
}

/// Logistic regression, by gradient descent with Adam's step sizes.
fn fit(examples: &[Example], features: usize) -> Vec<f32> {
    let (mut weights, mut moments) = (vec![0.0f32; features], vec![(0.0f32, 0.0f32); features]);
    for round in 0..ROUNDS {
        let mut gradient: Vec<f32> = weights.iter().map(|weight| RIDGE * weight).collect();
        for example in examples {
            let odds = |row: &[f32]| row.iter().zip(&weights).map(|(value, weight)| value * weight).sum::<f32>();
            let scored = example.rows.iter().map(|row| (odds(row), row));
            let Some((odds, row)) = scored.max_by(|one, other| one.0.total_cmp(&other.0)) else { continue };
            let error = 1.0 / (1.0 + (-odds).exp()) - f32::from(u8::from(example.is_change));
            for (slope, value) in gradient.iter_mut().zip(row) {
                *slope += example.weight * error * value;
            }
        }
        let step = STEP * (1.0 - round as f32 / ROUNDS as f32);
        for ((weight, (mean, square)), slope) in weights.iter_mut().zip(&mut moments).zip(gradient) {
            *mean = 0.9 * *mean + 0.1 * slope;
            *square = 0.99 * *square + 0.01 * slope * slope;
            *weight -= step * *mean / (square.sqrt() + 1e-6);
        }
    }
    weights
}
