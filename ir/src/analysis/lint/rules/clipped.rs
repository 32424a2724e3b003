//! `clipped`: some of an operation's cells fall outside the volume, or a part stands outside it at rest.

use glam::DAffine3;

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::About;
use crate::analysis::lint::linter::{Linter, grid_of, warning};
use crate::analysis::lint::wording::short;
use crate::base::Choice;
use crate::geometry::{Axis, Bounds, point};
use crate::program::Model;
use crate::rig::{Joint, PartId};
use crate::sculpt::Operation;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    check_rest_pose(linter);
    for (part, trace) in PartId::enumerate(linter.traces()?.iter()) {
        for (operation, effect) in linter.model.program().operations(part).iter().zip(&trace.effects) {
            if let Some(reach) = effect.spill {
                report(linter, part, operation, reach);
            }
        }
    }
    Some(())
}

/// A part whose `rest`, `offset` or `orient` takes it out of the volume loses no cells, but is not where its author thinks.
fn check_rest_pose(linter: &mut Linter) {
    const MOST_OUTSIDE: f64 = 1.0;
    let model = linter.model;
    let rig = linter.model.rig();
    let Some(volume) = model.program().volume().declared().filter(|_| !rig.joints.is_empty()) else { return };
    let pose = rig.rest_pose();
    let joints = rig.joints_by_part();
    let mut is_reported = vec![false; rig.parts.len()];
    for part in rig.parents_first() {
        is_reported[part] = rig.parts[part].parent.is_some_and(|parent| is_reported[parent]);
        let is_moved = !is_reported[part] && pose[part] != DAffine3::IDENTITY && !Model::is_hidden_by(&pose[part]);
        let Some([low, high]) = is_moved.then(|| model.grids()[part].posed_bounds(&pose[part])).flatten() else {
            continue;
        };
        let Some(bounds) = model.grids()[part].bounds() else { continue };
        // Under the ground is for `below-ground` to report.
        let below = point(volume.min) - if volume.min[1] == 0 { low.with_y(0.0) } else { low };
        let outside = below.max(high - point(volume.end));
        let axis = Axis::ALL[outside.max_position()];
        let shift = |joint: &Joint| {
            bounds
                .corners()
                .map(|at| (joint.matrix(joint.rest).transform_point3(at) - at)[axis.index()].abs())
                .iter()
                .sum::<f64>()
        };
        let above = rig.lineage(part).flat_map(|part| &joints[part]).map(|&joint| &rig.joints[joint]);
        let Some(joint) =
            above.max_by(|a, b| shift(a).total_cmp(&shift(b))).filter(|_| outside.max_element() > MOST_OUTSIDE)
        else {
            continue;
        };
        let reach = if below[axis.index()] == outside.max_element() { low } else { high }[axis.index()];
        let message = format!(
            "at rest `{}` stands {} voxels outside the volume: it reaches {axis} = {}",
            linter.part_name(part),
            short(outside.max_element()),
            short(reach)
        );
        let remedy = "make the volume larger, or change the `rest`, `offset` or `orient` that takes it there";
        linter.report(warning(Lint::Clipped, message, remedy), &joint.origin, linter.about_part(Lint::Clipped, part));
        is_reported[part] = true;
    }
}

fn report(linter: &mut Linter, part: PartId, operation: &Operation, reach: Bounds) {
    let clip = linter.model.program().volume().clip();
    let mut sides = Vec::new();
    for (i, axis) in Axis::ALL.iter().enumerate() {
        sides.extend((reach.min[i] < clip.min[i]).then(|| format!("{axis} = {}, below {}", reach.min[i], clip.min[i])));
        sides.extend(
            (reach.end[i] > clip.end[i]).then(|| format!("{axis} = {}, past {}", reach.max()[i], clip.max()[i])),
        );
    }
    let inside = reach.intersection(&clip);
    let share = if inside.is_empty() { "all" } else { "some" };
    let message =
        format!("{share} of this falls outside the volume and is dropped: it reaches {}", sides.join("; and "));
    // We flag the cells on the sides where the volume cuts the operation off.
    let cuts = (0..6)
        .filter(|side| {
            if side % 2 == 0 {
                reach.min[side / 2] < clip.min[side / 2]
            } else {
                reach.end[side / 2] > clip.end[side / 2]
            }
        })
        .map(|side| {
            let mut face = inside;
            let i = side / 2;
            if side % 2 == 0 {
                face.end[i] = face.end[i].min(clip.min[i] + 1)
            } else {
                face.min[i] = face.min[i].max(clip.end[i] - 1)
            }
            face
        });
    let cells = linter.findings.marks_more(Lint::Clipped).then(|| (part, grid_of(cuts)));
    linter.report(
        warning(Lint::Clipped, message, "move or shrink it; or, if the cut is meant, put it in `allow clipped { … }`"),
        &operation.origin,
        About::cells(cells),
    );
}
