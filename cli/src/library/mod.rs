//! The library's entry points, which compile the text of a script to an asset.

mod asset;
mod problem;

use vxs_ir::Diagnostic;
use vxs_lang::{Loader, NoImports, Options};

pub use self::asset::Asset;
pub use self::problem::{Error, Problem};

/// Compiles a script. `name` is what messages call it. It may import `std/…`, and nothing else.
///
/// ```
/// let error = vxs::compile("crate.vxs", "vxs 2\nassert (1 > 2) \"too small\"").unwrap_err();
/// assert!(error.to_string().contains("crate.vxs:2:8"));
/// assert_eq!(error.problems()[0].code, "assertion-failed");
/// ```
pub fn compile(name: &str, text: impl Into<String>) -> Result<Asset, Error> {
    compile_with(name, text, &Options::default(), &mut NoImports)
}

/// Like [`compile`], with values for the script's `param`s, and a loader for the files that it imports.
pub fn compile_with(
    name: &str,
    text: impl Into<String>,
    options: &Options,
    loader: &mut dyn Loader,
) -> Result<Asset, Error> {
    let mut lowered = vxs_lang::lower(name, text, options, loader);
    let sources = std::mem::take(&mut lowered.sources);
    let diagnostics = std::mem::take(&mut lowered.diagnostics);
    let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
    let program = lowered.into_program().filter(|_| is_sound);
    let program =
        program.ok_or_else(|| Error::new(&sources, diagnostics.iter().filter(|problem| problem.is_error())))?;
    let model = program.compile().map_err(|error| Error::new(&sources, [&error]))?;
    Asset::new(model, sources, diagnostics)
}
