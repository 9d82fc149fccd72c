//! The dot product of a query's vector and a stored one, with the processor's vector instructions where it has them.
//!
//! It is all integer arithmetic, so every path gives the same number. `row` holds signed bytes.

#[cfg(not(target_arch = "wasm32"))]
pub(super) fn dot(probe: &[i16], row: &[u8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: the function's only requirement is AVX2, which the processor has just reported.
        #[allow(unsafe_code)]
        return unsafe { dot_avx2(probe, row) };
    }
    portable(probe, row)
}

/// The same loop, which the compiler may here turn into 256-bit multiply-adds.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn dot_avx2(probe: &[i16], row: &[u8]) -> i32 {
    portable(probe, row)
}

#[cfg(target_arch = "wasm32")]
#[target_feature(enable = "simd128")]
pub(super) fn dot(probe: &[i16], row: &[u8]) -> i32 {
    use core::arch::wasm32::*;

    // The compiler makes one load of each of these.
    let wide = |v: &[i16; 8]| i16x8(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
    let widen = |bytes: &[u8; 8]| i16x8_extend_low_i8x16(u64x2(u64::from_le_bytes(*bytes), 0));
    let (probes, rows) = (probe.as_chunks::<32>(), row.as_chunks::<32>());
    let mut sums = i32x4_splat(0);
    for (probe, row) in probes.0.iter().zip(rows.0) {
        for (probe, row) in probe.as_chunks().0.iter().zip(row.as_chunks().0) {
            sums = i32x4_add(sums, i32x4_dot_i16x8(wide(probe), widen(row)));
        }
    }
    let sums = i32x4_add(sums, i32x4_shuffle::<2, 3, 0, 1>(sums, sums));
    i32x4_extract_lane::<0>(sums) + i32x4_extract_lane::<1>(sums) + portable(probes.1, rows.1)
}

#[inline(always)]
pub(super) fn portable(probe: &[i16], row: &[u8]) -> i32 {
    probe.iter().zip(row).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b as i8)))
}
