//! From a syntax tree to a program. Values, functions, statements and the evaluator refer to each other, so they share
//! this module.

pub(crate) mod function;
pub(crate) mod library;
pub(crate) mod statement;

mod abridge;
mod evaluator;
mod lower;
mod migration;
mod value;

pub use self::abridge::{Abridged, Resumption};
pub(crate) use self::evaluator::Evaluator;
pub use self::lower::{Loader, Lowered, NoImports, Options, Parameter, lower};
pub use self::migration::{VERSION, upgrade, version_line};
