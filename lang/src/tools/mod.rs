//! What works on scripts without being part of compiling them.

pub mod editor;
pub mod manual;

mod call;
mod format;
mod printer;

pub use self::call::Call;
pub use self::format::format;
pub use self::printer::{ClassicModel, print_model};
