//! The `.vxs` language.
//!
//! [`lower`] evaluates a script to a [`vxs_ir::Program`] and reports everything that is wrong with it in one run.
//! Evaluation always ends, within the [`limits`], and depends on nothing but the text of the script and of its
//! imports, which a [`Loader`] supplies. [`STATEMENTS`] describes each statement once, for the binder, the
//! command line and the [`manual`].

mod compat;
mod eval;
mod source;
mod syntax;
mod tools;

pub use self::eval::statement::{FieldKind, FieldSpec, STATEMENTS, StatementSpec};
pub use self::eval::{Loader, Lowered, NoImports, Options, Parameter, lower};
pub use self::source::{DecodeError, Encoding, Location, Reporter, Sources, limits};
pub use self::tools::{editor, format, manual, print_model};
// Items that only the commands need. Of these, only those listed in `cli/tests/released` are stable.
#[doc(hidden)]
pub use self::{
    compat::*,
    eval::statement::{Effect, Heading},
    eval::{Abridged, Resumption, VERSION, upgrade, version_line},
    source::line_end,
    tools::{Call, ClassicModel, revise},
};
