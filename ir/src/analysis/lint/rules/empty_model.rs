//! `empty-model`: the model has no voxels.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    if !linter.has_voxels() {
        let remedy = "sculpt something inside the volume, such as with `fill-box`";
        linter.report(
            warning(Lint::EmptyModel, "the model has no voxels", remedy),
            &linter.model.program().origin,
            About::default(),
        );
    }
    Some(())
}
