//! Dependency files, in the subset of Make's syntax that Ninja reads too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vxs_ir::{Code, Diagnostic};

use super::artifacts::Protected;
use super::loader::Setting;
use crate::system::files::{self, shown};

/// A depfile that is ready to be written. Making it can fail, so a command does that before it writes anything.
pub(crate) struct Depfile(PathBuf, String);

impl Depfile {
    /// For one model. It is `None` if no depfile was asked for.
    pub(crate) fn of(
        path: Option<&Path>,
        outputs: &[PathBuf],
        setting: &Setting,
        protected: &Protected,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(path) = path else { return Ok(None) };
        protected.check(path)?;
        if outputs.iter().any(|output| output == path) {
            let error = Code::ProtectedFile.error(format!("the depfile would replace {}", shown(path)));
            return Err(error.with_hint("choose another path"));
        }
        let outputs: Vec<_> = outputs.iter().map(|output| shown(output)).collect();
        Self::new(path, [(&outputs[..], setting.inputs.list())].into_iter()).map(Some)
    }

    /// For some lists of outputs, each with its inputs.
    pub(crate) fn new<'a>(
        path: &Path,
        rules: impl Iterator<Item = (&'a [String], Vec<PathBuf>)>,
    ) -> Result<Self, Diagnostic> {
        text(rules).map(|text| Self(path.into(), text))
    }

    pub(crate) fn write(&self) -> Result<(), Diagnostic> {
        files::write(&self.0, self.1.as_bytes())
    }
}

/// A rule for each list of outputs and their inputs. Each input also gets an empty rule, so that deleting it does not
/// stop Make.
fn text<'a>(rules: impl Iterator<Item = (&'a [String], Vec<PathBuf>)>) -> Result<String, Diagnostic> {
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
