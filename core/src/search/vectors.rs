//! Embeddings, kept at one byte a dimension and compared by integer dot products, which every platform agrees on.

use super::{Doc, simd};

/// Vectors sit in blocks of this many documents, so that growth never copies them.
const BLOCK_DOCS: usize = 64;
/// With `PROBE_RANGE`, this keeps a dot product within an `i32`.
const MAX_DIMENSIONS: usize = 1 << 14;
/// A query's vector is not stored, so it can be quantised more finely.
const PROBE_RANGE: f32 = 1023.0;
/// The first byte of a stored vector: signed bytes follow, one a dimension. Only the direction is kept.
const FORMAT: u8 = 1;

/// Quantises an embedding for the side table. Values that are not finite count as zero.
pub fn encode_vector(values: &[f32]) -> Vec<u8> {
    [FORMAT].into_iter().chain(quantise(values, 127.0).map(|value| value as u8)).collect()
}

/// Scales `values` so that the largest magnitude is `range`, and rounds them.
fn quantise(values: &[f32], range: f32) -> impl Iterator<Item = i16> {
    let finite = |value: &f32| if value.is_finite() { *value } else { 0.0 };
    // The bits of magnitudes order as the numbers do, and an integer maximum vectorises.
    let largest = f32::from_bits(values.iter().map(|value| finite(value).abs().to_bits()).max().unwrap_or(0));
    let scale = range / largest.max(1e-30);
    // Adding 1.5 × 2²³ rounds to the nearest integer, and leaves it in the low bits.
    values.iter().map(move |value| (finite(value) * scale + 12_582_912.0).to_bits() as i16)
}

/// A vector of zeros has no direction, and any factor gives it a cosine of 0.
fn inverse_root(squares: f32) -> f32 {
    1.0 / libm::sqrtf(squares.max(1.0))
}

#[derive(Default)]
pub(super) struct Vectors {
    dimensions: usize,
    count: usize,
    /// Empty until one of its documents has a vector.
    blocks: Vec<Box<[u8]>>,
    /// Zero for a document with no vector.
    inverse_norms: Vec<f32>,
}

/// A query's vector, ready for comparing.
pub(super) struct Probe {
    values: Vec<i16>,
    inverse_norm: f32,
}

impl Vectors {
    pub fn has(&self, doc: Doc) -> bool {
        self.inverse_norms.get(doc as usize).is_some_and(|&norm| norm > 0.0)
    }

    pub fn set(&mut self, doc: Doc, stored: &[u8]) -> bool {
        let Some((&FORMAT, bytes)) = stored.split_first() else { return false };
        let fits = if self.count == 0 { bytes.len() <= MAX_DIMENSIONS } else { bytes.len() == self.dimensions };
        if !fits || bytes.is_empty() {
            return false;
        }
        self.dimensions = bytes.len();
        self.count += usize::from(!self.has(doc));
        let squares: i32 = bytes.iter().map(|&byte| i32::from(byte as i8).pow(2)).sum();
        self.write(doc, bytes, inverse_root(squares as f32));
        true
    }

    pub fn remove(&mut self, doc: Doc) {
        if self.has(doc) {
            self.write(doc, &vec![0; self.dimensions], 0.0);
            self.count -= 1;
            if self.count == 0 {
                *self = Self::default();
            }
        }
    }

    fn write(&mut self, doc: Doc, bytes: &[u8], inverse_norm: f32) {
        let doc = doc as usize;
        if doc >= self.inverse_norms.len() {
            self.inverse_norms.resize(doc + 1, 0.0);
            self.blocks.resize_with(doc / BLOCK_DOCS + 1, Box::default);
        }
        let (Some(block), Some(norm)) = (self.blocks.get_mut(doc / BLOCK_DOCS), self.inverse_norms.get_mut(doc)) else {
            return;
        };
        if block.is_empty() {
            *block = vec![0; BLOCK_DOCS * bytes.len()].into();
        }
        if let Some(row) = block.chunks_exact_mut(bytes.len()).nth(doc % BLOCK_DOCS) {
            row.copy_from_slice(bytes);
            *norm = inverse_norm;
        }
    }

    /// `None` if no stored vector can be compared with `values`.
    pub fn probe(&self, values: &[f32]) -> Option<Probe> {
        (self.count > 0 && values.len() == self.dimensions).then(|| {
            let values: Vec<i16> = quantise(values, PROBE_RANGE).collect();
            let squares: i64 = values.iter().map(|&value| i64::from(value).pow(2)).sum();
            Probe { values, inverse_norm: inverse_root(squares as f32) }
        })
    }

    pub fn cosine(&self, probe: &Probe, doc: Doc) -> Option<f32> {
        let norm = self.inverse_norms.get(doc as usize).filter(|&&norm| norm > 0.0)?;
        let start = doc as usize % BLOCK_DOCS * self.dimensions;
        let row = self.blocks.get(doc as usize / BLOCK_DOCS)?.get(start..start + self.dimensions)?;
        Some(simd::dot(&probe.values, row) as f32 * norm * probe.inverse_norm)
    }
}
