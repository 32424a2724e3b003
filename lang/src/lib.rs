//! The `.vxs` language.
//!
//! [`lower`] evaluates a script to a [`vxs_ir::Program`] and reports everything that is wrong with it in one run.
//! Evaluation always ends, within the [`limits`], and depends on nothing but the text of the script and of its
//! imports, which a [`Loader`] supplies. [`STATEMENTS`] describes each statement once, for the binder, the
//! command line and the [`manual`].
//!
//! This crate is plumbing: only what the `vxs` crate shows of it stays the same between releases.

mod eval;
mod source;
mod syntax;
mod tools;

pub use self::eval::statement::{Effect, FieldKind, FieldSpec, Heading, STATEMENTS, StatementSpec};
pub use self::eval::{
    Abridged, Loader, Lowered, NoImports, Options, Parameter, Resumption, VERSION, lower, upgrade, version_line,
};
pub use self::source::{DecodeError, Encoding, Location, Reporter, Sources, limits, line_end};
pub use self::tools::{Call, ClassicModel, editor, format, manual, print_model, revise, slot_params, with_source};
