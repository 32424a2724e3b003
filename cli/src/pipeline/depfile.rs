//! Dependency files, in the subset of Make's syntax that Ninja reads too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vxs_ir::{Code, Diagnostic};

use super::outputs::{Outputs, Replaces, check_ending};
use super::protected::Protected;
use crate::system::files::shown;

/// Refuses a name that says that the file is something else.
fn check_name(path: &Path) -> Result<(), Diagnostic> {
    check_ending(path, "a depfile", &["d", "dep", "deps", "depfile", "mk", "txt", ""])
}

/// Adds the depfile to a call's outputs, if one was asked for. Each rule is a model's outputs and its inputs.
pub(crate) fn add<'a>(
    path: Option<&Path>,
    rules: impl IntoIterator<Item = (&'a [String], Vec<PathBuf>)>,
    protected: &Protected,
    outputs: &mut Outputs,
) -> Result<(), Diagnostic> {
    let Some(path) = path else { return Ok(()) };
    protected.check(path).and_then(|()| check_name(path))?;
    outputs.add(path, text(rules.into_iter())?.as_bytes(), Replaces::Anything, protected)
}

/// A rule for each list of outputs and their inputs. Each input also gets an empty rule, so that deleting it does not
/// stop Make.
fn text<'a>(rules: impl Iterator<Item = (&'a [String], Vec<PathBuf>)>) -> Result<String, Diagnostic> {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    let mut text = String::new();
    let mut all_inputs = BTreeSet::new();
    for (outputs, inputs) in rules.filter(|(outputs, _)| !outputs.is_empty()) {
        let inputs = inputs
            .iter()
            .filter(|path| path.exists())
            .map(|path| escaped(&shown(path.strip_prefix(&here).unwrap_or(path))));
        let inputs = inputs.collect::<Result<BTreeSet<_>, _>>()?;
        text += &outputs
            .iter()
            .map(|path| escaped(path).map(|path| as_target(&path)))
            .collect::<Result<Vec<_>, _>>()?
            .join(" ");
        text += ":";
        text.extend(inputs.iter().flat_map(|input| [" ", input]).chain(["\n"]));
        all_inputs.extend(inputs);
    }
    text.extend(all_inputs.iter().map(|input| as_target(input) + ":\n"));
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

/// Left of the colon, a bare `%` would make the rule a pattern. On the right, Make takes it as it is.
fn as_target(path: &str) -> String {
    path.replace('%', "\\%")
}
