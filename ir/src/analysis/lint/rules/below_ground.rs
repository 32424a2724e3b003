//! `below-ground`: part of the model sinks into the ground.

use crate::analysis::footfalls::FootFinder;
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::key_moving;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;
use crate::rig::Animation;

/// How deep a walk may sink, and any other clip, in voxels.
const MOST_SINKING: (f64, f64) = (0.5, 1.0);

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let Some(clips) = linter.clips().filter(|_| linter.has_voxels()) else { return Some(()) };
    clips.in_place.iter().for_each(|clip| check_clip(linter, &clips.finder, clip.animation, clip.gait.is_some()));
    clips.is_complete.then_some(())
}

/// In a walk, the ground is the model's lowest point at rest. Other clips are checked only if that is near y = 0.
fn check_clip(linter: &mut Linter, finder: &FootFinder, animation: &Animation, is_walk: bool) {
    if !is_walk && finder.ground.abs() > 0.5 {
        return;
    }
    let spun = finder.spun_parts(animation);
    let poses = finder.poses(animation, 48);
    let depths = poses.iter().flat_map(|(time, pose)| {
        (0..pose.len())
            .filter(|&part| !spun[part])
            .map(move |part| (finder.ground - finder.lowest(part, &pose[part]), part, *time))
    });
    let allowed = if is_walk { MOST_SINKING.0 } else { MOST_SINKING.1 };
    if let Some((depth, part, time)) =
        depths.reduce(|a, b| if b.0 > a.0 + 1e-9 { b } else { a }).filter(|deepest| deepest.0 > allowed + 1e-6)
    {
        let message = format!(
            "`{}` sinks {} voxels below the ground at {time:.0} ms of `{}`",
            linter.part_name(part),
            short(depth),
            animation.name
        );
        let remedy = format!("raise the body by {} then, or move the limb less", short(depth));
        linter.report(
            warning(Lint::BelowGround, message, remedy),
            key_moving(linter.model.rig(), animation, part, time, true),
            None,
        );
    }
}
