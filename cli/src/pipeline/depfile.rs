//! Dependency files, in the subset of Make's syntax that Ninja reads too.

use std::collections::BTreeSet;
use std::path::PathBuf;

use vxs_ir::{Code, Diagnostic};

use crate::system::files::shown;

/// A rule for each list of outputs and their inputs. Each input also gets an empty rule, so that deleting it does not
/// stop Make.
pub(crate) fn text<'a>(rules: impl Iterator<Item = (&'a [String], Vec<PathBuf>)>) -> Result<String, Diagnostic> {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    let (mut text, mut all_inputs) = (String::new(), BTreeSet::new());
    for (outputs, inputs) in rules.filter(|(outputs, _)| !outputs.is_empty()) {
        let inputs = inputs
            .iter()
            .filter(|path| path.exists())
            .map(|path| escaped(&shown(path.strip_prefix(&here).unwrap_or(path))));
        let inputs = inputs.collect::<Result<BTreeSet<_>, _>>()?;
        text += &outputs.iter().map(|path| escaped(path)).collect::<Result<Vec<_>, _>>()?.join(" ");
        text += ":";
        text.extend(inputs.iter().flat_map(|input| [" ", input]).chain(["\n"]));
        all_inputs.extend(inputs);
    }
    text.extend(all_inputs.iter().flat_map(|input| [input, ":\n"]));
    Ok(text)
}

fn escaped(path: &str) -> Result<String, Diagnostic> {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    if let Some(c) = path.chars().find(|c| c.is_control() || matches!(c, '\\' | ';' | '=' | '|' | '*' | '?')) {
        let error = Code::UnsafeName.error(format!("a depfile cannot name {path:?}, which holds {c:?}"));
        return Err(error.with_hint("rename the file or the part"));
    }
    Ok(path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:"))
}
