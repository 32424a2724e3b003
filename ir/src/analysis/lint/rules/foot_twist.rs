//! `foot-twist`: a planted foot turns about y, though the model does not.

use glam::{DAffine3, DVec3};

use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::Clip;
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::feet::for_each_stance;
use crate::analysis::lint::film::Film;
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::Stage;
use crate::analysis::lint::stances::Stance;

const MOST_TWIST_DEGREES: f64 = 15.0;
/// How far the sole's corners must go for a twist to show, in voxels. A pointed foot may turn as it likes.
const LEAST_SWEEP: f64 = 0.85;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    for_each_stance(linter, check_stance)
}

fn check_stance<'a>(stage: &Stage<'a>, film: &Film<'a>, clip: &Clip, stance: &Stance) -> Option<Fault<'a>> {
    let part = stance.sole.part;
    let radius = stance.sole.corners[0].distance(stance.sole.middle());
    let (twist, [from, to]) = stance.range(|moment| moment.heading);
    (!clip.footwork.is_turning && twist.to_degrees() > MOST_TWIST_DEGREES && twist * radius > LEAST_SWEEP * stage.unit)
        .then_some(())?;
    let (time_ms, when) = clip.during([from.time_ms, to.time_ms]);
    let ahead = stage.tree.rest[part].inverse().transform_vector3(DVec3::Z);
    Some(Fault {
        lint: Lint::FootTwist,
        parts: vec![part],
        amount: twist,
        time_ms,
        message: format!("`{}` twists {:.0}° on the ground while planted, {when}", stage.name(part), twist.to_degrees()),
        remedy: "give the foot a joint about y, for `add-gait` or a pin with `align=true` to hold it with; or move {joint} less".into(),
        culprit: film.culprit(&stage.tree, (part, None), clip.within(to.time_ms), |matrix: &DAffine3| (matrix.matrix3 * ahead).x * (to.heading - from.heading).signum()),
        marks: (part, Vec::new()),
    })
}
