//! `no-lift`: a walk's feet do not leave the ground.

use crate::analysis::footfalls::{Foot, Footing, MeasuredGait};
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::{Clip, is_lifted};
use crate::analysis::lint::feet::{for_each_foot, report_foot};
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::wording::short;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for_each_foot(linter, check_foot);
    Some(())
}

fn check_foot(linter: &mut Linter, clip: &Clip, _: &MeasuredGait, foot: &Foot) {
    let name = linter.part_name(foot.part);
    let animation = &clip.animation.name;
    if !is_lifted(foot) && !is_swivelled(clip, foot) {
        let message = format!(
            "`{name}` is not lifted in `{animation}`: it swings forward only {} voxels higher than it goes back",
            short(foot.lift.max(0.0))
        );
        let remedy = "bend the knee, or raise the leg by a voxel or more, while the foot swings towards +z";
        report_foot(
            linter,
            (clip, foot),
            Lint::NoLift,
            (midswing(foot).next().map_or(0.0, |footing| footing.time_ms), false),
            [&message, remedy],
        );
    } else if let Some(time) = dragged_at(foot).filter(|_| is_lifted(foot)) {
        let message =
            format!("`{name}` drags on the ground in the middle of its swing, at {time:.0} ms of `{animation}`");
        report_foot(
            linter,
            (clip, foot),
            Lint::NoLift,
            (time, true),
            [&message, "keep the knee bent until the foot has passed the other"],
        );
    }
}

/// Whether a foot goes back and forth only because the hips twist, which `foot-twist` reports.
fn is_swivelled(clip: &Clip, foot: &Foot) -> bool {
    let mut stances = clip.footwork.stances.iter().filter(|stance| stance.sole.part == foot.part);
    stances.any(|stance| stance.range(|moment| moment.heading).0.to_degrees() > 30.0)
}

/// The time at which a foot is still at ground level in the middle third of its forward swing, if there is one.
fn dragged_at(foot: &Foot) -> Option<f64> {
    let floor =
        foot.path.iter().filter(|footing| footing.is_planted).map(|footing| footing.position.y).reduce(f64::min)?;
    midswing(foot).find(|footing| foot.lift > 0.0 && footing.position.y < floor + 0.1).map(|footing| footing.time_ms)
}

/// A foot in the middle third of its way forward.
fn midswing(foot: &Foot) -> impl Iterator<Item = Footing> {
    let back = foot.path.iter().map(|footing| footing.position.z).fold(f64::INFINITY, f64::min);
    let swinging = foot.path.windows(2).filter(|step| step[1].position.z > step[0].position.z).map(|step| step[0]);
    swinging.filter(move |footing| ((footing.position.z - back) / foot.stride - 0.5).abs() < 1.0 / 6.0)
}
