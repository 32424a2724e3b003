//! `foot-slide`: a planted foot does not keep pace with the ground.

use glam::DVec3;

use crate::analysis::footfalls::{Foot, Footing, MeasuredGait, spread};
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::{for_each_foot, is_lifted, key_moving};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::short;
use crate::rig::Animation;

/// How far a planted foot may stray from the ground's pace, in voxels and as a share of its stride.
const MOST_SLIDE: (f64, f64) = (1.0, 0.25);

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for_each_foot(linter, check_foot)
}

fn check_foot(linter: &mut Linter, animation: &Animation, gait: &MeasuredGait, foot: &Foot) {
    let (name, clip) = (linter.part_name(foot.part), &animation.name);
    let is_turning = gait.feet.iter().any(|foot| foot.lift < -Foot::LEAST_LIFT)
        || animation.travel.is_some_and(|travel| travel.turn_rate != 0.0);
    for stance in foot.stances(animation).into_iter().filter(|_| is_lifted(foot) && !is_turning) {
        let on_ground = |footing: &Footing| footing.position + DVec3::Z * gait.ground_speed * footing.time_ms / 1000.0;
        let slide = [0, 2]
            .map(|axis| spread(stance.iter().map(|footing| on_ground(footing)[axis])))
            .into_iter()
            .fold(0.0, f64::max);
        let [start, end] =
            [0, stance.len() - 1].map(|index| (stance[index].time_ms % f64::from(animation.period_ms)).round());
        if slide > MOST_SLIDE.0.max(MOST_SLIDE.1 * foot.stride) {
            let speed = short(gait.ground_speed);
            let message = format!(
                "`{name}` slides {} voxels while planted, from {start} to {end} ms of `{clip}`, on ground that passes at {speed} voxels a second",
                short(slide)
            );
            let remedy =
                "move every planted foot straight back at one steady speed, with interp=linear and equal strides";
            linter.report(
                warning(Lint::FootSlide, message, remedy),
                key_moving(linter.model.rig(), animation, foot.part, start, false),
                None,
            );
        }
    }
}
