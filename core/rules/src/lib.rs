//! The rules. Each operation is a plain function of a space, a handle and a time: start at [`ops`].

mod aids;
mod authority;
mod bundle;
mod citations;
mod claims;
pub mod derived_ids;
mod judge;
mod keeping;
mod learning;
mod lens;
mod metadata;
pub mod ops;
mod plain;
mod policy;
mod quoting;
mod reading;
mod reasons;
mod review;
mod sharing;
mod warnings;
mod wording;
mod writing;
