//! Directions to look from, and the map from the model to the screen.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};

use crate::framing::Framing;
use crate::lens::NEAREST;
use crate::scene::{Scene, Standing};

/// Maps the model to the samples of a picture, or of a window in it: x to the right, y down, and depth from 0 (near) to 1.
#[derive(Clone)]
pub(crate) struct Camera {
    pub(crate) to_screen: DMat4,
    /// To x right, y up and z backward, in voxels from the pivot.
    pub(crate) to_eye: DAffine3,
    /// The eye's right, up and backward directions, as columns.
    pub(crate) frame: DMat3,
    pub(crate) framing: Framing,
    /// Samples along each side of a pixel.
    pub(crate) samples: usize,
    /// How many samples long a depth of 1 is.
    pub(crate) depth_scale: f64,
    /// The window's first pixel, and its size in pixels.
    pub(crate) corner: [usize; 2],
    pub(crate) size: [usize; 2],
}

impl Camera {
    pub(crate) fn new(scene: &Scene, frame: DMat3, samples: usize, framing: Framing) -> Self {
        let Framing { lens, pivot, place, scale, size, .. } = framing;
        let to_eye = lens.to_eye(frame, pivot);
        let place = place * samples as f64;
        let scale = scale * samples as f64;
        let nearness = scene.corners(Standing::Ground).map(|corner| to_eye.transform_point3(corner).z);
        let nearness = nearness.map(|z| {
            if lens.remoteness(z) > NEAREST { z / lens.remoteness(z) } else { (1.0 / NEAREST - 1.0) / lens.convergence }
        });
        let (far, near) = nearness.fold((0.0f64, 1.0f64), |(far, near), own| (far.min(own), near.max(own)));
        let steepness = 0.9 / (near - far);
        let middle = DVec4::new(place.x, place.y, 0.5 + steepness * near.midpoint(far), 1.0);
        let backward = DVec4::NEG_Z * steepness - middle * lens.convergence;
        let to_screen =
            DMat4::from_cols(DVec4::X * scale, DVec4::NEG_Y * scale, backward, middle) * DMat4::from(to_eye);
        Self { to_screen, to_eye, frame, framing, samples, depth_scale: scale / steepness, corner: [0; 2], size }
    }

    pub(crate) fn window(&self, corner: [usize; 2], size: [usize; 2]) -> Self {
        let shift = DVec2::from(corner.map(|pixels| (pixels * self.samples) as f64)).extend(0.0);
        Self { to_screen: DMat4::from_translation(-shift) * self.to_screen, corner, size, ..self.clone() }
    }

    pub(crate) fn samples_per_voxel(&self) -> f64 {
        self.framing.scale * self.samples as f64
    }

    /// The window's size in samples.
    pub(crate) fn screen(&self) -> [usize; 2] {
        self.size.map(|side| side * self.samples)
    }

    /// The whole picture's shorter side, in pixels.
    pub(crate) fn side(&self) -> usize {
        self.framing.size[0].min(self.framing.size[1])
    }

    pub(crate) fn pixel_of(&self, point: DVec3) -> DVec2 {
        self.to_screen.project_point3(point).xy() / self.samples as f64
    }
}
