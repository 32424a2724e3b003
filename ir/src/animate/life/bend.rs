//! A part that curves: a chain of segments that share its angles.
//!
//! The hinges lie midway between even marks along it, so the chain hugs a circular arc. The part itself keeps what is before
//! the first.

use glam::DVec3;

use super::workshop::{Workshop, grid_of};
use crate::base::{Diagnostic, Origin};
use crate::geometry::{Cell, point};
use crate::rig::{JointId, PartId};
use crate::voxel::Grid;

#[derive(Clone, Debug)]
pub(crate) struct Bend {
    pub(crate) part: PartId,
    pub(crate) ends: [DVec3; 2],
    pub(crate) count: usize,
    /// The joints that an author keys.
    pub(crate) leaders: [JointId; 3],
    /// Each segment, with its joint for each leader.
    pub(crate) segments: Vec<(PartId, [JointId; 3])>,
    pub(crate) origin: Origin,
}

impl Bend {
    /// How many hinges come before a point, with a fraction.
    fn depth(&self, place: DVec3) -> f64 {
        let [from, to] = self.ends;
        (place - from).dot(to - from) / from.distance_squared(to) * self.count as f64 + 0.5
    }

    fn segment_length(&self) -> f64 {
        self.ends[0].distance(self.ends[1]) / self.count as f64
    }

    /// The segment that carries a point.
    pub(crate) fn bearer(&self, place: DVec3) -> PartId {
        let passed = (self.depth(place).max(0.0) as usize).min(self.count);
        passed.checked_sub(1).map_or(self.part, |segment| self.segments[segment].0)
    }

    /// Where each hinge is, and how far the part reaches round it. It is in the middle of the part, which may not be straight.
    pub(crate) fn hinges(&self, grid: &Grid) -> Vec<(DVec3, f64)> {
        let (own, fineness) = grid.shown();
        let mut slices = vec![Vec::new(); self.count];
        for place in own.cells().map(|cell| (point(cell) + 0.5) * fineness.cell()) {
            let depth = self.depth(place);
            let is_near = (depth - depth.round()).abs() * self.segment_length() <= 0.87 * fineness.cell();
            if is_near && (1.0..=self.count as f64).contains(&depth.round()) {
                slices[depth.round() as usize - 1].push(place);
            }
        }
        let way = (self.ends[1] - self.ends[0]).normalize();
        let hinge = |(nth, slice): (usize, Vec<DVec3>)| {
            let on_line = self.ends[0] + way * self.segment_length() * (nth as f64 + 0.5);
            let aside = slice.iter().map(|place| *place - on_line).sum::<DVec3>() / slice.len().max(1) as f64;
            let hinge = (on_line + aside.reject_from_normalized(way)).map(crate::animate::tidy);
            (hinge, slice.iter().map(|place| place.distance(hinge)).fold(0.0, f64::max) + fineness.cell() / 2.0)
        };
        slices.into_iter().enumerate().map(hinge).collect()
    }

    pub(super) fn cut(&self, workshop: &mut Workshop) -> Result<(), Diagnostic> {
        let whole = std::mem::take(&mut workshop.grids[self.part]);
        let (own, fineness) = whole.shown();
        // Each segment reaches back into the one before, far enough to fill the wedge that opens as it turns.
        let overlap = |((_, radius), (_, joints)): ((DVec3, f64), &(PartId, [JointId; 3]))| {
            let length = radius * libm::tan(widest_turn(workshop, joints).clamp(0.2, 1.0)) + 0.6 * fineness.cell();
            length / self.segment_length()
        };
        let overlaps = Vec::from_iter(self.hinges(&whole).into_iter().zip(&self.segments).map(overlap));
        let mut voxels = vec![Vec::<(Cell, _)>::new(); self.count + 1];
        own.for_each_voxel(|cell, material| {
            let depth = self.depth((point(cell) + 0.5) * fineness.cell());
            let passed = (depth.max(0.0) as usize).min(self.count);
            let later = (passed + 1..=self.count).take_while(|&next| next as f64 - depth <= overlaps[next - 1]);
            [passed].into_iter().chain(later).for_each(|piece| voxels[piece].push((cell, material)));
        });
        let form = std::sync::Arc::new(own.clone());
        for (part, voxels) in [self.part].into_iter().chain(self.segments.iter().map(|own| own.0)).zip(voxels) {
            workshop.grids[part] = grid_of(voxels)?.cut_from(&form).sampled(fineness)?;
            workshop.rig.parts[part].fineness = fineness;
        }
        Ok(())
    }
}

fn widest_turn(workshop: &Workshop, joints: &[JointId; 3]) -> f64 {
    let widest = |joint: JointId| {
        let clips = workshop.rig.animations.iter();
        let tracks = clips.flat_map(|clip| clip.tracks.iter().filter(move |track| track.joint == joint));
        let values = tracks.flat_map(|track| &track.keys).map(|key| key.value);
        values.chain([workshop.rig.joints[joint].rest]).map(f64::abs).fold(0.0, f64::max)
    };
    DVec3::from(joints.map(widest)).length()
}
