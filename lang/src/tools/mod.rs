//! Tools that work on scripts outside compilation: the formatter, printer, manual, recorder calls, revisions and
//! editor support.

pub mod editor;
pub mod manual;
pub mod revise;

mod call;
mod format;
mod printer;

pub use self::call::Call;
pub use self::format::format;
pub use self::printer::{ClassicModel, print_model, slot_params, with_source};
