//! Embeddings, kept at one byte a dimension and compared by integer dot products, which every platform agrees on.

use super::{Doc, simd};

/// Vectors sit in blocks of this many documents, so that growth never copies them.
const BLOCK_DOCS: usize = 64;
/// Keeps a dot product of bytes within an `i32`.
const MAX_DIMENSIONS: usize = 1 << 16;
/// The first byte of a stored vector: signed bytes follow, one a dimension. Only the direction is kept.
const FORMAT: u8 = 1;

/// Quantises an embedding for the side table. Values that are not finite count as zero.
pub fn encode_vector(values: &[f32]) -> Vec<u8> {
    // The bits of finite magnitudes order as the numbers do, and an integer maximum vectorises.
    let finite = |value: &f32| if value.is_finite() { *value } else { 0.0 };
    let largest = f32::from_bits(values.iter().map(|value| finite(value).abs().to_bits()).max().unwrap_or(0));
    let scale = 127.0 / largest.max(1e-30);
    // Adding 1.5 × 2²³ rounds to the nearest integer, and leaves it in the low bits.
    let rounded = values.iter().map(|value| (finite(value) * scale + 12_582_912.0).to_bits() as u8);
    [FORMAT].into_iter().chain(rounded).collect()
}

/// One over a quantised vector's length. A vector of zeros has no direction, and any factor gives it a cosine of 0.
fn inverse_norm(bytes: &[u8]) -> f32 {
    1.0 / libm::sqrtf(simd::dot(bytes, bytes).max(1) as f32)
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
    bytes: Vec<u8>,
    inverse_norm: f32,
}

impl Vectors {
    pub fn has(&self, doc: Doc) -> bool {
        self.inverse_norms.get(doc as usize).is_some_and(|&norm| norm > 0.0)
    }

    pub fn set(&mut self, doc: Doc, stored: &[u8]) -> bool {
        let Some((&FORMAT, bytes)) = stored.split_first() else { return false };
        let fits = if self.count == 0 { bytes.len() <= MAX_DIMENSIONS } else { bytes.len() == self.dimensions };
        if !fits || bytes.is_empty() || bytes.iter().fold(false, |found, &byte| found | (byte == 0x80)) {
            return false;
        }
        self.dimensions = bytes.len();
        self.count += usize::from(!self.has(doc));
        self.write(doc, bytes, inverse_norm(bytes));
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
            let bytes = encode_vector(values).split_off(1);
            Probe { inverse_norm: inverse_norm(&bytes), bytes }
        })
    }

    pub fn cosine(&self, probe: &Probe, doc: Doc) -> Option<f32> {
        let norm = self.inverse_norms.get(doc as usize).filter(|&&norm| norm > 0.0)?;
        let start = doc as usize % BLOCK_DOCS * self.dimensions;
        let row = self.blocks.get(doc as usize / BLOCK_DOCS)?.get(start..start + self.dimensions)?;
        Some(simd::dot(&probe.bytes, row) as f32 * norm * probe.inverse_norm)
    }
}
