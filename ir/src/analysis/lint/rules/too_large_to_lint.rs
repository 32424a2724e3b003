//! `too-large-to-lint`: another lint gave up.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    if linter.has_given_up {
        let message = "the model is too large or intricate for some of the lints";
        let warning = warning(Lint::TooLargeToLint, message, "lint a smaller version of it, or allow this");
        linter.report(warning, &linter.model.program().origin, About::default());
    }
    Some(())
}
