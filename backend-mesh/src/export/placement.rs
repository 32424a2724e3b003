//! From the script's coordinates to the file's. It is baked into vertices and nodes alike, so no node needs a scale.

use glam::{DAffine3, DMat3, DVec3};
use vxs_ir::{Model, Up};

use super::{Anchor, Format, Forward, Options};

pub(super) struct Placement {
    pub(super) turn: DMat3,
    pub(super) up: Up,
    /// The size of a voxel in the file's units.
    pub(super) scale: f64,
    /// The script's point that goes to the file's origin.
    pub(super) origin: DVec3,
}

impl Placement {
    pub(super) fn new(model: &Model, format: Format, options: &Options) -> Self {
        let forward = match options.forward.unwrap_or(Forward::PlusZ) {
            Forward::PlusZ => DVec3::Z,
            Forward::PlusX => DVec3::X,
            Forward::MinusZ => DVec3::NEG_Z,
            Forward::MinusX => DVec3::NEG_X,
        };
        let up = options.up.unwrap_or(if format == Format::Stl { Up::Z } else { Up::Y });
        let facing = DMat3::from_cols(DVec3::Y.cross(forward), DVec3::Y, forward);
        let upright = up.to_file();
        let within = match options.origin.unwrap_or(Anchor::Script) {
            Anchor::Script => None,
            // With z up, the file's y runs against our z, so its lowest corner is at our far side.
            Anchor::Corner if up == Up::Z => Some(DVec3::Z),
            Anchor::Corner => Some(DVec3::ZERO),
            Anchor::Center => Some(DVec3::splat(0.5)),
            Anchor::BottomCenter => Some(DVec3::new(0.5, 0.0, 0.5)),
        };
        let in_box = within.map(|share| {
            let [low, high] = box_around(model, &model.rig().rest_pose(), facing);
            facing.transpose() * (low + (high - low) * share)
        });
        let volume = model.program().volume();
        let is_real = format.is_in_metres() || volume.voxels_per_metre.is_some();
        Self {
            turn: upright * facing,
            up,
            scale: options.scale.unwrap_or(if is_real { volume.voxel_size().clamp(1e-6, 1e6) } else { 1.0 }),
            origin: options.origin_point.or(in_box).unwrap_or_else(|| model.origin()),
        }
    }

    /// The size of a posed model in the file.
    pub(super) fn size_of(&self, model: &Model, pose: &[DAffine3]) -> DVec3 {
        let [low, high] = box_around(model, pose, self.turn);
        (high - low) * self.scale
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

/// The lowest and highest corners of the box around what shows of a model, posed and then turned.
fn box_around(model: &Model, pose: &[DAffine3], turn: DMat3) -> [DVec3; 2] {
    let shown = model.grids().iter().zip(pose).filter(|(_, matrix)| !Model::is_hidden_by(matrix));
    let boxes = shown.filter_map(|(grid, matrix)| grid.posed_bounds(&(DAffine3::from_mat3(turn) * *matrix)));
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}
