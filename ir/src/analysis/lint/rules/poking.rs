//! How far a rod that slides into a housing comes out of its far side.

use glam::{DAffine3, DVec3};

use crate::analysis::contact::Solid;

const STEP: f64 = 0.5;
/// How far ahead of the tip we look for more of the housing, in steps. A tip in a hollow is not seen.
const LOOKED_AHEAD: u32 = 128;

/// That length, and the cells of the rod's tip. The matrices take the rod into the housing's space, at rest and now.
pub(super) fn protrusion(rod: &Solid, housing: &Solid, [then, now]: [&DAffine3; 2]) -> Option<(f64, Vec<DVec3>)> {
    let slide = then.inverse().transform_vector3(now.translation - then.translation);
    let way = slide.try_normalize()?;
    let along = |cell: DVec3, sign: f64| (1..).map(move |step| cell + way * sign * STEP * f64::from(step));
    let is_in = |matrix: &DAffine3, at: DVec3| housing.holds(matrix.transform_point3(at));
    let front = rod.surface().map(|cell| cell.dot(way)).reduce(f64::max)?;
    let tip = Vec::from_iter(rod.surface().filter(|cell| cell.dot(way) > front - 1.0));
    let length_out = |&cell: &DVec3| {
        // A spike that lies hidden at rest is meant to come out.
        let has_tail_outside = along(cell, -1.0).take_while(|&at| rod.holds(at)).any(|at| !is_in(then, at));
        let is_in_open =
            || [cell].into_iter().chain(along(cell, 1.0).take(LOOKED_AHEAD as usize)).all(|at| !is_in(now, at));
        // The last cell of the way back is the rod's own place at rest.
        let mut crossed = along(cell, -1.0).take_while(|at| at.distance(cell) < slide.length() - 0.75);
        let exit = crossed.find(|&at| is_in(now, at)).filter(|_| has_tail_outside && is_in_open())?;
        Some((exit.distance(cell) + STEP / 2.0).floor())
    };
    let lengths = Vec::from_iter(tip.iter().filter_map(length_out));
    (2 * lengths.len() > tip.len()).then(|| (lengths.into_iter().fold(0.0, f64::max), tip))
}
