//! `off-center-pivot`: a wheel or rotor that spins about a point beside its centre.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::analysis::footfalls::spread;
use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::{About, Cause};
use crate::analysis::lint::linter::{Linter, warning};
use crate::analysis::lint::wording::{point_text, short};
use crate::rig::{Joint, JointId, JointKind};
use crate::voxel::Grid;

/// The least visible distance from pivot to centre. A whole-number pivot on an odd width is 0.5 off, and must count.
const LEAST_MISS: f64 = 0.45;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    linter.is_small_enough().then_some(())?;
    let rig = linter.model.rig();
    let mut spinning = vec![false; rig.joints.len()];
    for (track, joint) in rig.animations.iter().flat_map(|animation| rig.driven(animation)) {
        let turns = joint.kind == JointKind::Rotation
            && spread(track.keys.iter().map(|key| joint.clamp(key.value))) > TAU - 0.1;
        spinning[track.joint] |= turns && joint.tilt.is_none();
    }
    for (id, joint) in JointId::enumerate(&rig.joints).filter(|&(id, _)| spinning[id]) {
        let Some(part) = joint.part else { continue };
        let across = [1, 2].map(|step| (joint.axis.index() + step) % 3);
        let Some(centre) = missed_centre(&linter.model.grids()[part], joint, across) else { continue };
        let mut better = joint.pivot;
        (better[across[0]], better[across[1]]) = (centre.x, centre.y);
        let message = format!(
            "`{}` will wobble: `{}` spins it about {}, which is {} voxels from its centre, {}",
            rig.parts[part].name,
            joint.name,
            point_text(joint.pivot),
            short(better.distance(joint.pivot)),
            point_text(better)
        );
        let remedy = format!("use pivot={}; a pivot is a point, so the middle of cell 7 is 7.5", point_text(better));
        let about = About { joints: vec![id], causes: vec![Cause::Statement, Cause::Joint], ..About::default() };
        linter.report(warning(Lint::OffCenterPivot, message, remedy), &joint.origin, about);
    }
    Some(())
}

/// The centre of a part across a joint's axis, if the part is balanced about it and the pivot was meant to be there.
fn missed_centre(grid: &Grid, joint: &Joint, [u, v]: [usize; 2]) -> Option<DVec2> {
    let bounds = grid.bounds()?;
    let low = DVec2::new(bounds.min[u] as f64, bounds.min[v] as f64);
    let high = DVec2::new(bounds.end[u] as f64, bounds.end[v] as f64);
    let mut mass = 0.0;
    let mut sum = DVec2::ZERO;
    let mut squares = DVec2::ZERO;
    let mut product = 0.0;
    for run in grid.runs().iter().map(|run| run.bounds()) {
        let size = DVec2::new(run.size()[u] as f64, run.size()[v] as f64);
        let cells = run.size()[0] as f64;
        let at = DVec2::new(run.min[u] as f64, run.min[v] as f64) + size / 2.0;
        (mass, sum, product) = (mass + cells, sum + cells * at, product + cells * at.x * at.y);
        squares += cells * (at * at + size * size / 12.0);
    }
    let centre = sum / mass;
    let variance = squares / mass - centre * centre;
    let covariance = product / mass - centre.x * centre.y;
    let pivot = DVec2::new(joint.pivot[u], joint.pivot[v]);
    let middle = (low + high) / 2.0;
    // A wheel or a rotor of three or more blades spreads evenly in every direction; a bar is even about its middle.
    let is_round = DVec2::new(variance.x - variance.y, 2.0 * covariance).length() < 0.04 * variance.element_sum();
    let is_bar = centre.distance(middle) < 0.1;
    // A pivot outside a round part (an orbit) or at the end of a bar (a clock hand) is off centre on purpose.
    let was_meant = (is_round && pivot.clamp(low, high) == pivot)
        || (is_bar && pivot.distance(centre) < (high - low).max_element() / 3.0)
        || ((is_round || is_bar) && joint.pivot == glam::DVec3::ZERO);
    (was_meant && pivot.distance(centre).min(pivot.distance(middle)) >= LEAST_MISS).then_some(centre)
}
