//! The wire form: every request and answer. The TypeScript and Python types are generated from these.

mod authority;
mod citation;
mod feed;
mod ingest;
mod keeping;
mod operations;
mod options;
mod parse;
mod reader;
mod reading;
mod recall;
mod record;
mod store;
mod values;
mod writing;

pub use authority::*;
pub use citation::*;
pub use feed::*;
pub use ingest::*;
pub use keeping::*;
pub use operations::*;
pub use options::*;
pub use parse::parse;
pub use reading::*;
pub use recall::*;
pub use record::*;
pub use store::*;
pub use values::*;
pub use writing::*;
