//! Orthographic cameras, fitted to what they look at.

use glam::{DAffine3, DMat3, DVec3};

use crate::Scene;

vxs_ir::choice! {
    /// Where a picture is taken from.
    pub enum View {
        /// From +x, +y, +z.
        Iso = "iso",
        /// From +z.
        Front = "front",
        /// From +x.
        Side = "side",
        /// From above, with +z at the bottom of the picture.
        Top = "top",
    }
}

/// Maps the model to samples: x to the right, y down, and depth from 0 (near) to 1.
pub(crate) struct Camera {
    pub(crate) to_screen: DAffine3,
    /// The unit direction from the model to the eye.
    pub(crate) backward: DVec3,
    pub(crate) samples_per_voxel: f64,
    /// Samples along each side of the screen.
    pub(crate) size: usize,
}

impl View {
    /// The eye's right, up and backward directions, as columns.
    pub(crate) fn frame(self) -> DMat3 {
        // At 30° the edges of cells rise one pixel in two, which keeps them clean.
        let (azimuth, elevation): (f64, f64) = match self {
            Self::Iso => (45.0, 30.0),
            Self::Front => (0.0, 0.0),
            Self::Side => (90.0, 0.0),
            Self::Top => (0.0, 90.0),
        };
        DMat3::from_rotation_y(azimuth.to_radians()) * DMat3::from_rotation_x(-elevation.to_radians())
    }
}

impl Camera {
    /// The camera with this frame whose screen the scene fills, but for `margin`, a share of each side.
    pub(crate) fn fitted(scene: &Scene, frame: DMat3, size: usize, margin: f64) -> Self {
        let to_eye = DAffine3::from_mat3(frame.transpose());
        let (low, high) = extent(scene, &to_eye).unwrap_or((DVec3::ZERO, DVec3::ONE));
        let span = (high - low).max(DVec3::ONE);
        let samples_per_voxel = size as f64 * (1.0 - 2.0 * margin) / span.x.max(span.y);
        let scale = DVec3::new(samples_per_voxel, -samples_per_voxel, -0.9 / span.z);
        let middle = DVec3::new(size as f64 / 2.0, size as f64 / 2.0, 0.5);
        let to_screen =
            DAffine3::from_translation(middle - scale * (low + high) / 2.0) * DAffine3::from_scale(scale) * to_eye;
        Self { to_screen, backward: frame.z_axis, samples_per_voxel, size }
    }
}

/// The box around the scene's surface, in the eye's frame.
fn extent(scene: &Scene, to_eye: &DAffine3) -> Option<(DVec3, DVec3)> {
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for part in &scene.parts {
        let matrix = *to_eye * part.matrix;
        let reach = matrix.matrix3.abs();
        // Top and bottom faces are enough, since every column of cells ends in them.
        for quad in part.mesh.quads().iter().filter(|quad| quad.face.axis == vxs_ir::Axis::Y) {
            let half = DVec3::from_array(quad.size.map(f64::from)) / 2.0;
            let middle = matrix.transform_point3(DVec3::from_array(quad.min.map(f64::from)) + half);
            (low, high) = (low.min(middle - reach * half), high.max(middle + reach * half));
        }
    }
    (low.x <= high.x).then_some((low, high))
}
