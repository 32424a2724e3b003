//! `root-drift`: a looping clip carries the model away.

use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::drifts;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let rig = linter.model.rig();
    for animation in &rig.animations {
        for (track, _, distance) in drifts(rig, animation) {
            let message = format!(
                "`{}` carries `{}` {} voxels along the ground, and snaps it back at each loop",
                animation.name,
                rig.part_name(track.joint),
                short(distance)
            );
            let warning = warning(Lint::RootDrift, message, "animate in place, and let the game move the model");
            linter.report(warning, track.keys.last().map_or(&animation.origin, |key| &key.origin), None);
        }
    }
    Some(())
}
