//! `script-warning`: the script, or a module that it uses, gives a warning of its own.

use crate::analysis::lint::Lint;
use crate::analysis::lint::linter::Linter;
use crate::base::{Choice, Diagnostic};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for (message, origin) in &linter.model.program().notices {
        linter.report(Diagnostic::warning(Lint::ScriptWarning.word(), message), origin, None);
    }
    Some(())
}
