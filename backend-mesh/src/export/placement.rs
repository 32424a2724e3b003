//! From the script's coordinates to the file's. It is baked into vertices and nodes alike, so no node needs a scale.

use glam::{DAffine3, DMat3, DVec3};
use vxs_ir::{Diagnostic, Model};

use super::{Anchor, Engine, Forward, Options};
use crate::{Mesh, Quad};

pub(super) struct Placement {
    pub(super) turn: DMat3,
    /// The size of a voxel in the file's units.
    pub(super) scale: f64,
    /// The script's point that goes to the file's origin.
    pub(super) origin: DVec3,
}

impl Placement {
    pub(super) fn new(model: &Model, options: &Options) -> Result<Self, Diagnostic> {
        let forward = match options.forward.unwrap_or(Forward::PlusZ) {
            Forward::PlusZ => DVec3::Z,
            Forward::PlusX => DVec3::X,
            Forward::MinusZ => DVec3::NEG_Z,
            Forward::MinusX => DVec3::NEG_X,
        };
        let turn = DMat3::from_cols(DVec3::Y.cross(forward), DVec3::Y, forward);
        let within = match options.origin.unwrap_or(Anchor::Script) {
            Anchor::Script => None,
            // A slicer's y runs against our z, so its lowest corner is at our far side.
            Anchor::Corner if options.engine == Some(Engine::Print) => Some(DVec3::Z),
            Anchor::Corner => Some(DVec3::ZERO),
            Anchor::Center => Some(DVec3::splat(0.5)),
            Anchor::BottomCenter => Some(DVec3::new(0.5, 0.0, 0.5)),
        };
        let in_bounds = within.map(|share| point_in_bounds(model, turn, share)).transpose()?;
        let origin = options.origin_point.or(in_bounds.map(|turned| turn.transpose() * turned)).or(model.rig().origin);
        let turn = if options.engine == Some(Engine::Print) {
            DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y) * turn
        } else {
            turn
        };
        let real_size = model.program().volume().voxels_per_metre.map(|density| density.recip().clamp(1e-6, 1e6));
        Ok(Self { turn, scale: options.scale.or(real_size).unwrap_or(1.0), origin: origin.unwrap_or_default() })
    }

    pub(super) fn matrix(&self) -> DAffine3 {
        DAffine3::from_mat3(self.turn * self.scale) * DAffine3::from_translation(-self.origin)
    }

    /// One frame within another, restated in the file's axes and units.
    pub(super) fn relative(&self, frame: DAffine3) -> DAffine3 {
        DAffine3::from_mat3_translation(
            self.turn * frame.matrix3 * self.turn.transpose(),
            self.turn * frame.translation * self.scale,
        )
    }
}

/// The point at `share` (0 to 1 on each axis) of the box around the turned model at rest.
fn point_in_bounds(model: &Model, turn: DMat3, share: DVec3) -> Result<DVec3, Diagnostic> {
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for (mesh, matrix) in Mesh::of_parts(model)?.iter().zip(model.rig().rest_pose()) {
        for corner in mesh.quads().iter().flat_map(Quad::corners) {
            let point = turn * matrix.transform_point3(corner.map(f64::from).into());
            (low, high) = (low.min(point), high.max(point));
        }
    }
    Ok(if low.is_finite() { low + (high - low) * share } else { DVec3::ZERO })
}
