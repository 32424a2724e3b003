//! The `.vxs` language.
//!
//! [`lower`] evaluates a script to a [`vxs_ir::Program`] and reports everything that is wrong with it in one run.
//! Evaluation always ends, within the [`limits`], and depends on nothing but the text of the script and of its
//! imports, which a [`Loader`] supplies. [`STATEMENTS`] describes each statement once, for the binder, the
//! command line and the [`manual`].

pub mod editor;
pub mod limits;
pub mod manual;

mod abridge;
mod call;
mod compat;
mod encoding;
mod eval;
mod format;
mod function;
mod library;
mod lower;
mod printer;
mod report;
mod source;
mod statement;
mod syntax;
mod value;

pub use abridge::Abridged;
pub use call::Call;
pub use compat::*;
pub use encoding::{DecodeError, Encoding, line_end};
pub use format::format;
pub use lower::{Loader, Lowered, NoImports, Options, Parameter, lower};
pub use printer::{ClassicModel, print_model};
pub use report::Reporter;
pub use source::{Location, Sources};
pub use statement::{Effect, FieldKind, FieldSpec, Heading, STATEMENTS, StatementSpec};
