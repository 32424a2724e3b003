//! The formatter.

use vxs_ir::Diagnostic;

use crate::eval::statement::canonical;
use crate::source::line_end;

/// A script in its canonical layout, or its syntax errors, which point into file 0.
///
/// It is idempotent, keeps every comment, and never changes the model.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    canonical(text).map(|formatted| formatted.replace('\n', line_end(text)))
}
