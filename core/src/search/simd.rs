//! The dot product of two vectors of signed bytes, with the processor's vector instructions where it has them.

/// No byte may be -128: the fast paths add two products in 16 bits, and negate bytes.
pub(super) fn dot(a: &[u8], b: &[u8]) -> i32 {
    portable(a, b)
}

pub(super) fn portable(a: &[u8], b: &[u8]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a as i8) * i32::from(b as i8)))
}
