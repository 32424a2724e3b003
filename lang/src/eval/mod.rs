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
pub use self::lower::{Loader, Lowered, NoImports, Options, Parameter};
pub use self::migration::{VERSION, upgrade, version_line};
use crate::source::Sources;

/// Evaluates a script. `name` is what messages and the loader call it.
pub fn lower(name: &str, text: impl Into<String>, options: &Options, loader: &mut dyn Loader) -> Lowered {
    let mut sources = Sources::default();
    sources.add(name, text.into());
    let settings = options.settings.iter().map(|(name, value)| ("--set", Some(format!("{name}={value}"))));
    let flags = settings.chain([("--variant", options.variant.clone()), ("--severed", options.severed.clone())]);
    sources.arguments = flags.filter_map(|(flag, value)| Some([flag.into(), value?])).flatten().collect();
    Evaluator::new(sources, options, loader).run_script()
}
