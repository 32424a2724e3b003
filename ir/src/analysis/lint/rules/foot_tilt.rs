//! `foot-tilt`: a planted foot is not level.

use crate::analysis::footfalls::{Foot, MeasuredGait};
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::{for_each_foot, is_lifted, key_moving};
use crate::analysis::lint::linter::{Linter, warning};
use crate::rig::Animation;

const MOST_TILT_DEGREES: f64 = 15.0;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for_each_foot(linter, check_foot)
}

fn check_foot(linter: &mut Linter, animation: &Animation, _: &MeasuredGait, foot: &Foot) {
    let (name, clip) = (linter.part_name(foot.part), &animation.name);
    if animation.feet.iter().any(|own| own.part == foot.part && own.is_meant_to_tilt) {
        return;
    }
    let steepest = foot.path.iter().filter(|footing| footing.is_planted).max_by(|a, b| a.tilt.total_cmp(&b.tilt));
    if let Some(footing) =
        steepest.filter(|footing| is_lifted(foot) && footing.tilt.to_degrees() > MOST_TILT_DEGREES + 1e-6)
    {
        let message = format!(
            "`{name}` tilts {:.0}° while planted, at {:.0} ms of `{clip}`",
            footing.tilt.to_degrees(),
            footing.time_ms
        );
        let remedy = "give the foot an ankle joint, keyed to minus the sum of the hip and the knee";
        linter.report(
            warning(Lint::FootTilt, message, remedy),
            key_moving(linter.model.rig(), animation, foot.part, footing.time_ms, true),
            None,
        );
    }
}
