//! `static-animation`: an animation moves no voxel.

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::status::Judge;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let judge = Judge::new(linter.model);
    let has_voxels = linter.has_voxels();
    for (index, animation) in linter.model.rig().animations.iter().enumerate() {
        if animation.is_defined && has_voxels && !judge.moves(animation) {
            let cause = if animation.has_keys() { "moves no voxel" } else { "has no keys" };
            let remedy = "key different values, within the period and the joint's range, on a part that has voxels or carries some";
            let warning = warning(Lint::StaticAnimation, format!("`{}` {cause}", animation.name), remedy);
            linter.report(warning, &animation.origin, About { animation: Some(index), ..About::default() });
        }
    }
    Some(())
}
