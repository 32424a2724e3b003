//! `foot-slide`: a planted foot does not keep pace with the ground.

use glam::{DAffine3, DVec3};

use crate::analysis::footfalls::{Foot, Footing, MeasuredGait, spread};
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::{Clip, is_lifted};
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::feet::{for_each_foot, for_each_stance, report_foot};
use crate::analysis::lint::film::Film;
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::Stage;
use crate::analysis::lint::stances::{Moment, Stance, steepest};
use crate::analysis::lint::wording::short;

/// How far a planted foot may stray from the ground's pace: in voxels, and where that pace is only a guess, as a share
/// of its stride.
const MOST_SLIDE: (f64, f64) = (1.0, 0.25);

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for_each_foot(linter, check_stride);
    for_each_stance(linter, check_stance)
}

/// A walk that is keyed by hand has feet that hover a little, so it is judged by the way that they go.
fn check_stride(linter: &mut Linter, clip: &Clip, gait: &MeasuredGait, foot: &Foot) {
    let name = linter.part_name(foot.part);
    let animation = clip.animation;
    let is_turning = gait.feet.iter().any(|foot| foot.lift < -Foot::LEAST_LIFT);
    for stance in
        foot.stances(animation).into_iter().filter(|_| is_lifted(foot) && !is_turning && animation.travel.is_none())
    {
        let on_ground = |footing: &Footing| footing.position + DVec3::Z * gait.ground_speed * footing.time_ms / 1000.0;
        let along =
            |axis: usize| Vec::from_iter(stance.iter().map(|footing| (footing.time_ms, on_ground(footing)[axis])));
        let [sideways, forward] = [0, 2].map(|axis| (spread(along(axis).into_iter().map(|(_, at)| at)), axis));
        let (slide, axis) = if sideways.0 > forward.0 { sideways } else { forward };
        if slide > MOST_SLIDE.0.max(MOST_SLIDE.1 * foot.stride) {
            let (time, when) = clip.during(steepest(&along(axis)).map(|index| stance[index].time_ms));
            let message = format!(
                "`{name}` slides {} voxels while planted, {when}, on ground that passes at {} voxels a second",
                short(slide),
                short(gait.ground_speed)
            );
            let remedy = "move every planted foot straight back at one steady speed, as `add-gait` does";
            report_foot(linter, (clip, foot), Lint::FootSlide, (time, false), [&message, remedy]);
        }
    }
}

fn check_stance<'a>(stage: &Stage<'a>, film: &Film<'a>, clip: &Clip, stance: &Stance) -> Option<Fault<'a>> {
    let part = stance.sole.part;
    let velocity = clip.footwork.ground_velocity;
    let is_known = film.animation.travel.is_some();
    (!clip.footwork.is_turning && (is_known || !clip.strides_with(part))).then_some(())?;
    let first = stance.moments.first()?;
    let last = stance.moments.last()?;
    let slid = |moment: &Moment| moment.moved - velocity * (moment.time_ms - first.time_ms);
    let way = stance.moments.iter().map(slid).max_by(|a, b| a.length().total_cmp(&b.length()))?.try_normalize()?;
    let (slide, [from, to]) = stance.range(|moment| slid(moment).dot(way));
    let stride = if is_known { 0.0 } else { velocity.length() * (last.time_ms - first.time_ms) };
    (slide > (MOST_SLIDE.0 * stage.unit).max(MOST_SLIDE.1 * stride)).then_some(())?;
    let (time_ms, when) = clip.during([from.time_ms, to.time_ms]);
    let way = way * (slid(to) - slid(from)).dot(way).signum();
    let along = |matrix: &DAffine3| matrix.transform_point3(stance.sole.middle()).dot(way);
    let ground = if velocity.length() < 1e-4 {
        String::new()
    } else {
        format!(", on ground that passes at {} voxels a second", short(1000.0 * velocity.length()))
    };
    Some(Fault {
        lint: Lint::FootSlide,
        parts: vec![part],
        amount: slide,
        time_ms,
        message: format!("`{}` slides {} voxels while planted, {when}{ground}", stage.name(part), short(slide),),
        remedy: "hold it with `add-pin` or `add-gait`, lift it as it moves, or move {joint} less".into(),
        culprit: film.culprit(&stage.tree, (part, None), clip.within(to.time_ms), along),
        marks: (part, Vec::new()),
    })
}
