//! Embeddings, kept at one byte a dimension and compared by integer dot products, which every platform agrees on.
//!
//! A scan of all vectors waits on memory, so each byte's halves are kept apart, and a scan reads only the high ones.

use super::Doc;
use super::simd::{self, GROUP, LANES, Nibbles, Values};

/// Vectors sit in blocks of this many documents, so that growth never copies them.
const BLOCK_DOCS: usize = 256;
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
    /// The high and the low four bits of each value plus 128.
    high: Plane,
    low: Plane,
    /// Zero for a document with no vector.
    inverse_norms: Vec<f32>,
}

/// A row for each document, in blocks. A block is empty until one of its documents has a vector.
#[derive(Default)]
struct Plane(Vec<Box<[Nibbles]>>);

impl Plane {
    fn row(&self, doc: Doc, groups: usize) -> Option<&[Nibbles]> {
        let start = doc as usize % BLOCK_DOCS * groups;
        self.0.get(doc as usize / BLOCK_DOCS)?.get(start..start + groups)
    }

    fn write(&mut self, doc: usize, bytes: &[u8], shift: u8) {
        let groups = bytes.len().div_ceil(GROUP);
        self.0.resize_with(self.0.len().max(doc / BLOCK_DOCS + 1), Box::default);
        let Some(block) = self.0.get_mut(doc / BLOCK_DOCS) else { return };
        if block.is_empty() {
            *block = vec![[0; LANES]; BLOCK_DOCS * groups].into();
        }
        for (nibbles, bytes) in block.iter_mut().skip(doc % BLOCK_DOCS * groups).zip(bytes.chunks(GROUP)) {
            *nibbles = [0; LANES];
            for (quarter, bytes) in quarters(bytes).iter().enumerate() {
                for (lane, &byte) in nibbles.iter_mut().zip(bytes) {
                    *lane |= u16::from((byte ^ 128) >> shift & 15) << (4 * quarter);
                }
            }
        }
    }
}

/// Up to a group of values, by quarter and filled up with zeros.
fn quarters<T: Copy + Default>(values: &[T]) -> [[T; LANES]; 4] {
    let mut quarters = [[T::default(); LANES]; 4];
    quarters.as_flattened_mut().iter_mut().zip(values).for_each(|(place, &value)| *place = value);
    quarters
}

/// A query's vector, ready for comparing.
pub(super) struct Probe {
    groups: Vec<Values>,
    sum: i64,
    inverse_norm: f32,
}

impl Vectors {
    pub fn has(&self, doc: Doc) -> bool {
        self.inverse_norm(doc).is_some()
    }

    fn inverse_norm(&self, doc: Doc) -> Option<f32> {
        self.inverse_norms.get(doc as usize).copied().filter(|&norm| norm > 0.0)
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
        self.write(doc as usize, bytes, inverse_root(squares as f32));
        true
    }

    pub fn remove(&mut self, doc: Doc) {
        if self.has(doc) {
            self.write(doc as usize, &vec![0; self.dimensions], 0.0);
            self.count -= 1;
            if self.count == 0 {
                *self = Self::default();
            }
        }
    }

    fn write(&mut self, doc: usize, bytes: &[u8], inverse_norm: f32) {
        self.high.write(doc, bytes, 4);
        self.low.write(doc, bytes, 0);
        self.inverse_norms.resize(self.inverse_norms.len().max(doc + 1), 0.0);
        if let Some(norm) = self.inverse_norms.get_mut(doc) {
            *norm = inverse_norm;
        }
    }

    /// `None` if no stored vector can be compared with `values`.
    pub fn probe(&self, values: &[f32]) -> Option<Probe> {
        (self.count > 0 && values.len() == self.dimensions).then(|| {
            let values: Vec<i16> = quantise(values, PROBE_RANGE).collect();
            let squares: i64 = values.iter().map(|&value| i64::from(value).pow(2)).sum();
            Probe {
                groups: values.chunks(GROUP).map(quarters).collect(),
                sum: values.iter().copied().map(i64::from).sum(),
                inverse_norm: inverse_root(squares as f32),
            }
        })
    }

    pub fn cosine(&self, probe: &Probe, doc: Doc) -> Option<f32> {
        self.cosine_given(probe, doc, simd::dot(&probe.groups, self.low.row(doc, probe.groups.len())?).into())
    }

    /// The cosine if the low bits were all average: right to about 0.01, for half the reading.
    #[inline]
    pub fn rough_cosine(&self, probe: &Probe, doc: Doc) -> Option<f32> {
        self.cosine_given(probe, doc, probe.sum * 15 / 2)
    }

    #[inline]
    fn cosine_given(&self, probe: &Probe, doc: Doc, low: i64) -> Option<f32> {
        let norm = self.inverse_norm(doc)?;
        let high = i64::from(simd::dot(&probe.groups, self.high.row(doc, probe.groups.len())?));
        Some((16 * high + low - 128 * probe.sum) as f32 * norm * probe.inverse_norm)
    }
}
