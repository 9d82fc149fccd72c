//! The dot product of a query's vector and a row of four-bit numbers, with the processor's vector instructions.
//!
//! It is all integer arithmetic, so every path gives the same number.

/// The dimensions in one group.
pub(super) const GROUP: usize = 4 * LANES;
pub(super) const LANES: usize = 16;

/// A group of four-bit numbers. The nth quarter of the group lies in the nth four bits of each lane.
pub(super) type Nibbles = [u16; LANES];
/// A group of a query's values, by quarter.
pub(super) type Values = [[i16; LANES]; 4];

#[cfg(not(target_arch = "wasm32"))]
pub(super) fn dot(probe: &[Values], row: &[Nibbles]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: the function's only requirement is AVX2, which the processor has just reported.
        #[allow(unsafe_code)]
        return unsafe { dot_avx2(probe, row) };
    }
    portable(probe, row)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn dot_avx2(probe: &[Values], row: &[Nibbles]) -> i32 {
    use core::arch::x86_64::*;

    // The compiler makes one load of this.
    let load = |lanes: [i16; LANES]| {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = lanes;
        _mm256_setr_epi16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    };
    let mut sums = _mm256_setzero_si256();
    for (quarters, nibbles) in probe.iter().zip(row) {
        let mut nibbles = load(nibbles.map(u16::cast_signed));
        for &values in quarters {
            let products = _mm256_madd_epi16(load(values), _mm256_and_si256(nibbles, _mm256_set1_epi16(15)));
            (sums, nibbles) = (_mm256_add_epi32(sums, products), _mm256_srli_epi16::<4>(nibbles));
        }
    }
    let sums = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
    let sums = _mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums));
    _mm_cvtsi128_si32(sums) + _mm_extract_epi32::<1>(sums)
}

#[cfg(target_arch = "wasm32")]
#[target_feature(enable = "simd128")]
pub(super) fn dot(probe: &[Values], row: &[Nibbles]) -> i32 {
    use core::arch::wasm32::*;

    // The compiler makes two loads of this.
    let load = |lanes: [i16; LANES]| {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = lanes;
        (i16x8(a, b, c, d, e, f, g, h), i16x8(i, j, k, l, m, n, o, p))
    };
    let product = |values, nibbles| i32x4_dot_i16x8(values, v128_and(nibbles, i16x8_splat(15)));
    let mut sums = i32x4_splat(0);
    for (quarters, nibbles) in probe.iter().zip(row) {
        let (mut left, mut right) = load(nibbles.map(u16::cast_signed));
        for &values in quarters {
            let values = load(values);
            sums = i32x4_add(sums, i32x4_add(product(values.0, left), product(values.1, right)));
            (left, right) = (u16x8_shr(left, 4), u16x8_shr(right, 4));
        }
    }
    let sums = i32x4_add(sums, i32x4_shuffle::<2, 3, 0, 1>(sums, sums));
    i32x4_extract_lane::<0>(sums) + i32x4_extract_lane::<1>(sums)
}

/// Written lane by lane, so that the compiler can vectorise it for other processors.
#[cfg(any(test, not(target_arch = "wasm32")))]
pub(super) fn portable(probe: &[Values], row: &[Nibbles]) -> i32 {
    let mut sums = [0; LANES];
    for (quarters, nibbles) in probe.iter().zip(row) {
        for (quarter, values) in quarters.iter().enumerate() {
            for ((sum, &value), &lane) in sums.iter_mut().zip(values).zip(nibbles) {
                *sum += i32::from(value) * i32::from((lane >> (4 * quarter) & 15).cast_signed());
            }
        }
    }
    sums.iter().sum()
}
