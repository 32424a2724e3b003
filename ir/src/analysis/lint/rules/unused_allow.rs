//! `unused-allow`: an `allow` silences nothing, and would only hide a fault that comes later.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::base::{Choice, FileId, closest};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) {
    let rig = linter.model.rig();
    // A lint that was left out may have needed it.
    let judged = linter.model.program().allowances.iter().filter(|it| it.code != Lint::UnusedAllow.word());
    for allowance in Vec::from_iter(judged.filter(|_| !linter.has_given_up)) {
        let Some(statement) = allowance.statement.filter(|statement| statement.file == FileId(0)) else { continue };
        // A statement that runs many times is reported once.
        if !linter.findings.used.insert(statement) {
            continue;
        }
        let (cause, remedy) = match allowance.stray_item(rig) {
            Some(item) => {
                let near = closest(item, rig.parts.iter().map(|part| part.name.as_str()));
                let remedy = near.map_or("`inspect` lists the parts".into(), |near| format!("did you mean `{near}`?"));
                (format!("no part is called `{item}`"), remedy)
            }
            None if allowance.block.is_some() => {
                (format!("there is no `{}` here", allowance.code), "remove it and its braces".into())
            }
            None => (format!("there is no such `{}`", allowance.code), "remove it".into()),
        };
        let warning = warning(Lint::UnusedAllow, format!("this silences nothing: {cause}"), remedy);
        linter.report(warning, &statement.into(), About::default());
    }
}
