//! `script-warning`: the script, or a module that it uses, gives a warning of its own.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::Linter;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for (message, origin) in &linter.model.program().notices {
        linter.report(Lint::ScriptWarning.warning(message), origin, About::default());
    }
    Some(())
}
