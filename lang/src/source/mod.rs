//! The texts of scripts, places in them, and reports about those places.

pub mod limits;

mod encoding;
mod report;
mod sources;

pub use self::encoding::{DecodeError, Encoding, line_end};
pub use self::report::Reporter;
pub use self::sources::{Location, Sources};
