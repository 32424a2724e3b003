//! `foot-tilt`: a planted foot is not level.

use glam::{DAffine3, DVec3};

use crate::analysis::footfalls::{Foot, MeasuredGait};
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::{Clip, is_lifted};
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::feet::{for_each_foot, for_each_stance, report_foot};
use crate::analysis::lint::film::Film;
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::Stage;
use crate::analysis::lint::stances::Stance;

const MOST_TILT_DEGREES: f64 = 15.0 + 1e-6;
/// A foot that rolls on its heel or toe stays on the ground. One that tilts about its ankle digs in by this much.
const DIGGING: f64 = 0.25;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for_each_foot(linter, check_stride);
    for_each_stance(linter, check_stance)
}

fn check_stride(linter: &mut Linter, clip: &Clip, _: &MeasuredGait, foot: &Foot) {
    let steepest = foot.path.iter().filter(|footing| footing.is_planted).max_by(|a, b| a.tilt.total_cmp(&b.tilt));
    let is_judged = is_lifted(foot) && !clip.is_meant_to_tilt(foot.part);
    if let Some(footing) = steepest.filter(|footing| is_judged && footing.tilt.to_degrees() > MOST_TILT_DEGREES) {
        let message = message(linter.part_name(foot.part), footing.tilt, footing.time_ms, &clip.animation.name);
        let remedy = "give the foot an ankle joint, and keep it level with `add-level`";
        report_foot(linter, (clip, foot), Lint::FootTilt, (footing.time_ms, true), [&message, remedy]);
    }
}

fn check_stance<'a>(stage: &Stage<'a>, film: &Film<'a>, clip: &Clip, stance: &Stance) -> Option<Fault<'a>> {
    let part = stance.sole.part;
    if clip.is_meant_to_tilt(part) || (clip.is_forward_walk() && clip.strides_with(part)) {
        return None;
    }
    let tilted = || stance.moments.iter().filter(|moment| moment.tilt.to_degrees() > MOST_TILT_DEGREES);
    let is_mostly_tilted = 2 * tilted().count() > stance.moments.len() && stance.moments.len() > 4;
    let worst = tilted()
        .filter(|moment| is_mostly_tilted || moment.height < -DIGGING)
        .max_by(|a, b| a.tilt.total_cmp(&b.tilt))?;
    let time_ms = clip.within(worst.time_ms);
    let up = stage.tree.rest[part].inverse().transform_vector3(DVec3::Y);
    Some(Fault {
        lint: Lint::FootTilt,
        parts: vec![part],
        amount: worst.tilt,
        time_ms,
        message: message(stage.name(part), worst.tilt, time_ms, &film.animation.name),
        remedy: "keep it level with `add-level`, or with `align=true` on its pin; or move {joint} less".into(),
        culprit: film.culprit(&stage.tree, (part, None), time_ms, |matrix: &DAffine3| {
            (matrix.matrix3 * up).angle_between(DVec3::Y)
        }),
        marks: (part, Vec::new()),
    })
}

fn message(foot: &str, tilt: f64, time_ms: f64, animation: &str) -> String {
    format!("`{foot}` tilts {:.0}° while planted, at {time_ms:.0} ms of `{animation}`", tilt.to_degrees())
}
