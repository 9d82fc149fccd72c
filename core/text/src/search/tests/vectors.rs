//! Quantised vectors, and search by meaning.

use std::array::from_fn;

use super::{Random, docs_of, notes, query};
use crate::search::vectors::Vectors;
use crate::search::{Doc, Query, encode_vector, simd};

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[test]
fn the_fast_dot_product_equals_the_portable_one() {
    let random = &mut Random(1);
    for groups in 0..30 {
        let probe: Vec<_> = (0..groups).map(|_| from_fn(|_| from_fn(|_| random.below(2047) as i16 - 1023))).collect();
        let row: Vec<_> = (0..groups).map(|_| from_fn(|_| random.next() as u16)).collect();
        assert_eq!(simd::dot(&probe, &row), simd::portable(&probe, &row));
    }
}

#[test]
fn cosines_are_near_the_true_ones_at_any_size() {
    let random = &mut Random(3);
    for dimensions in (40..140).chain([384, 1 << 14]) {
        let (stored, asked, mut vectors) = (random.vector(dimensions), random.vector(dimensions), Vectors::default());
        assert!(vectors.set(300, &encode_vector(&stored)));
        for asked in [&asked, &stored] {
            let (probe, exact) = (vectors.probe(asked).unwrap(), cosine(&stored, asked));
            assert!((vectors.cosine(&probe, 300).unwrap() - exact).abs() < 0.004, "{dimensions}");
            assert!((vectors.rough_cosine(&probe, 300).unwrap() - exact).abs() < 0.05, "{dimensions}");
            assert_eq!(vectors.cosine(&probe, 299), None);
        }
    }
}

#[test]
fn quantising_keeps_the_nearest_ten() {
    let random = &mut Random(2);
    // A shared direction crowds the cosines together, as real models do.
    let mut embed = || random.vector(128).into_iter().map(|value| value + 0.4).collect::<Vec<f32>>();
    let vectors: Vec<_> = (0..1000).map(|_| embed()).collect();
    let mut index = notes(&vec!["text"; vectors.len()]);
    (0..).zip(&vectors).for_each(|(doc, vector)| assert!(index.set_vector(doc, &encode_vector(vector))));

    let mut kept = 0;
    for _ in 0..20 {
        let probe = embed();
        let mut exact: Vec<(f32, Doc)> = vectors.iter().map(|v| cosine(v, &probe)).zip(0..).collect();
        exact.sort_by(|a, b| b.0.total_cmp(&a.0));
        let found = docs_of(index.search(&Query { vector: Some(&probe), ..query("other") }, 10));
        kept += exact[..10].iter().filter(|(_, doc)| found.contains(doc)).count();
    }
    assert!(kept >= 190, "{kept} of 200");
}

#[test]
fn a_close_vector_needs_no_words_and_a_distant_one_finds_nothing() {
    let mut index = notes(&["my dog is called Rex", "taxes are due"]);
    assert!(
        index.set_vector(0, &encode_vector(&[1.0, 0.0, 0.0])) && index.set_vector(1, &encode_vector(&[0.0, 9.0, 0.0]))
    );
    let found = |text, vector: &[f32]| docs_of(index.search(&Query { vector: Some(vector), ..query(text) }, 10));
    assert_eq!(found("pet", &[0.9, 0.1, 0.4]), [0]);
    assert_eq!(found("volcano", &[0.1, 0.1, 1.0]), [0; 0]);
    for unusable in [&[0.0, 0.0, 0.0][..], &[f32::NAN, f32::INFINITY, 0.0], &[1.0], &[]] {
        assert_eq!(found("taxes", unusable), [1]);
    }
}

#[test]
fn damaged_or_mismatched_vectors_are_refused() {
    let mut index = notes(&["one", "two"]);
    index.push(None);
    let stored = encode_vector(&[1.0, 2.0]);
    assert!(index.set_vector(0, &stored));
    for bad in [&[][..], &stored[..1], &[9, 1, 1], &encode_vector(&[1.0, 2.0, 3.0])] {
        assert!(!index.set_vector(1, bad) && !index.has_vector(1));
    }
    assert!(!index.set_vector(2, &stored) && !index.set_vector(3, &stored));
    index.clear_vectors();
    assert!(!index.has_vector(0) && index.set_vector(1, &encode_vector(&[1.0, 2.0, 3.0])));
}
