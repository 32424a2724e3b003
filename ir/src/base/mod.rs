//! What every other module needs: diagnostics, limits, names, choices and sorting.

pub mod limits;

mod budget;
mod choice;
mod code;
mod diagnostic;
mod name;
mod order;

pub use self::budget::Budget;
pub use self::choice::Choice;
pub(crate) use self::choice::as_word;
pub use self::code::Code;
pub use self::diagnostic::{Details, Diagnostic, FileId, Fix, Note, Origin, Severity, Span, Trail, closest};
pub use self::limits::WorkLimit;
pub(crate) use self::name::portability_warnings;
pub use self::name::{check_name, fits, swap_sides};
pub(crate) use self::name::{prefix, safe_name, unused_name};
pub use self::order::Order;
