//! `root-drift`: a looping clip carries the model away.

use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::drifts;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let rig = linter.model.rig();
    for (index, animation) in rig.animations.iter().enumerate() {
        for (track, _, distance) in drifts(rig, animation) {
            let message = format!(
                "`{}` carries `{}` {} voxels along the ground, and snaps it back at each loop",
                animation.name,
                rig.part_name(track.joint),
                short(distance)
            );
            let warning = warning(Lint::RootDrift, message, "animate in place, and let the game move the model");
            let about = About { joints: vec![track.joint], animation: Some(index), ..About::default() };
            linter.report(warning, track.keys.last().map_or(&animation.origin, |key| &key.origin), about);
        }
    }
    Some(())
}
