//! `below-ground`: part of the model sinks into the ground.

use glam::DAffine3;

use crate::analysis::contact::Reach;
use crate::analysis::lint::Lint;
use crate::analysis::lint::clips::Clips;
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::film::Film;
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::stage::Stage;
use crate::analysis::lint::wording::short;
use crate::base::Order;
use crate::program::Model;
use crate::rig::{Joint, PartId};

/// How deep a walk may sink, and any other clip, in voxels.
const MOST_SINKING: (f64, f64) = (0.5, 1.0);
/// The corners of a square wheel reach below its flats by this share of its radius.
const WHEEL_CORNERS: f64 = 0.45;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    check_rest_pose(linter);
    let Some((stage, clips)) = linter.stage().zip(linter.clips()).filter(|_| linter.has_voxels()) else {
        return Some(());
    };
    // The ground is the lowest point at rest. A model that has no feet and is not on y = 0 is in the air.
    let stands = clips.has_feet || clips.finder.ground.abs() <= 0.5;
    stage.judge(linter, |film| Some(if stands { faults(&stage, &clips, film) } else { Vec::new() }))
}

/// A model that is sculpted on or above y = 0 must rest there too.
fn check_rest_pose(linter: &mut Linter) {
    let model = linter.model;
    let rig = linter.model.rig();
    if rig.joints.is_empty() || model.bounds().is_none_or(|bounds| bounds.min[1] < 0) {
        return;
    }
    let pose = rig.rest_pose();
    let depth = |part: PartId, pose: &[DAffine3]| {
        let bounds = Some(&pose[part])
            .filter(|matrix| !Model::is_hidden_by(matrix))
            .and_then(|matrix| model.grids()[part].posed_bounds(matrix));
        bounds.map_or(0.0, |[low, _]| -low.y)
    };
    let deepest = rig.part_ids().map(|part| (depth(part, &pose), part)).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((depth, part)) = deepest.filter(|&(depth, _)| depth > MOST_SINKING.0 + 1e-6) else { return };
    // The joint that moves it furthest is to blame.
    let joints = rig.joints_by_part();
    let middle = model.grids()[part].bounds().unwrap_or_default().middle();
    let shift = |joint: &Joint| joint.matrix(joint.rest).transform_point3(middle).distance(middle);
    let above = rig.lineage(part).flat_map(|part| &joints[part]).map(|&joint| &rig.joints[joint]);
    let Some(joint) = above.max_by(|a, b| shift(a).total_cmp(&shift(b))) else { return };
    let message = format!("at rest `{}` is {} voxels below the ground", linter.part_name(part), short(depth));
    let remedy = "change the `rest`, `offset` or `set-rest` that takes it there; `set-rest … align=true` levels a foot";
    linter.report(
        warning(Lint::BelowGround, message, remedy),
        &joint.origin,
        linter.about_part(Lint::BelowGround, part),
    );
}

fn faults<'a>(stage: &Stage<'a>, clips: &Clips, film: &Film<'a>) -> Vec<Fault<'a>> {
    const MOST_PARTS: usize = 200;
    let finder = &clips.finder;
    let spun = clips.finder.spun_parts(film.animation);
    let deepest = |(part, bounds): (PartId, &Option<_>)| {
        let bounds = (*bounds)?;
        let usual = if clips.of_film(film).gait.is_some() { MOST_SINKING.0 } else { MOST_SINKING.1 };
        let radius = stage.tree.rest[part].transform_point3(crate::geometry::Bounds::middle(&bounds)).y - finder.ground;
        let allowed = if spun[part] { usual.max(WHEEL_CORNERS * radius) } else { usual } + 1e-6;
        let low =
            film.frames.iter().filter(|(_, pose)| Reach::of(&bounds, &pose[part]).low.y < finder.ground - allowed);
        let depths =
            low.map(|(time, pose)| (finder.ground - finder.lowest(part, &pose[part]), part, *time, pose[part]));
        depths.reduce(|a, b| if b.0 > a.0 + 1e-9 { b } else { a }).filter(|deepest| deepest.0 > allowed)
    };
    let mut sunk: Vec<_> = PartId::enumerate(stage.bounds.iter()).filter_map(deepest).collect();
    sunk.order_by(|a, b| b.0.total_cmp(&a.0));
    let fault = |(depth, part, time_ms, matrix): (f64, PartId, f64, DAffine3)| {
        // Of the joints that would each lift it clear, the one that moves it least is to blame.
        let sunken = |matrix: &DAffine3| {
            let depth = finder.ground - finder.lowest(part, matrix);
            depth.max(-0.01 * depth)
        };
        let culprit = film.culprit(&stage.tree, (part, None), time_ms, sunken);
        let message = format!(
            "`{}` sinks {} voxels below the ground at {time_ms} ms of `{}`",
            stage.name(part),
            short(depth),
            film.animation.name
        );
        let remedy = format!("move {{joint}} less there, or raise the body by {}", short(depth));
        let marks = (part, sunken_cells(stage, part, &matrix, finder.ground));
        Fault { lint: Lint::BelowGround, parts: vec![part], amount: depth, time_ms, message, remedy, culprit, marks }
    };
    sunk.into_iter().take(MOST_PARTS).map(fault).collect()
}

/// The middles of a part's cells that are under the ground, unless it has too many cells to look at.
fn sunken_cells(stage: &Stage, part: PartId, matrix: &DAffine3, ground: f64) -> Vec<glam::DVec3> {
    const MOST_CELLS: u64 = 20_000;
    let grid = Some(&stage.model.grids()[part]).filter(|grid| grid.count() <= MOST_CELLS);
    let middles = grid.into_iter().flat_map(|grid| grid.cells()).map(|cell| crate::geometry::point(cell) + 0.5);
    middles.filter(|&middle| matrix.transform_point3(middle).y < ground + 0.5).collect()
}
