//! Quantised vectors, and search by meaning.

use super::{Random, docs_of, notes, query};
use crate::search::{Doc, Query, encode_vector, simd};

#[test]
fn the_fast_dot_product_equals_the_portable_one() {
    let random = &mut Random(1);
    for length in (0..100).chain([384, 1536]) {
        let probe: Vec<i16> = (0..length).map(|_| random.below(2047) as i16 - 1023).collect();
        let row: Vec<u8> = (0..length).map(|_| random.next() as u8).collect();
        let exact: i64 = probe.iter().zip(&row).map(|(&a, &b)| i64::from(a) * i64::from(b as i8)).sum();
        assert_eq!([simd::dot(&probe, &row), simd::portable(&probe, &row)].map(i64::from), [exact; 2]);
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

    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut kept = 0;
    for _ in 0..20 {
        let probe = embed();
        let mut exact: Vec<(f32, Doc)> = vectors.iter().map(|v| dot(v, &probe) / dot(v, v).sqrt()).zip(0..).collect();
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
