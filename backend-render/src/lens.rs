//! Perspective, and the skew that makes pixel art step evenly.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::Direction;

/// Nothing is drawn that is nearer to the eye than this share of the pivot's distance.
pub(crate) const NEAREST: f64 = 0.1;

/// How a camera departs from a plain orthographic one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    /// One over the eye's distance from the pivot, or 0.
    pub(crate) convergence: f64,
    /// Factors on the model's heights and on the picture's.
    stretch: [f64; 2],
}

impl Lens {
    pub(crate) const PLAIN: Self = Self { convergence: 0.0, stretch: [1.0; 2] };

    /// The lens and the scale that make a voxel's edges whole numbers of pixels, with `pixels` across a face.
    pub(crate) fn stepping_evenly(direction: Direction, pixels: u16) -> (Self, f64) {
        let is_diagonal = direction.azimuth.rem_euclid(90.0) == 45.0;
        let scale = f64::from(pixels) * if is_diagonal { std::f64::consts::SQRT_2 } else { 1.0 };
        let (deep, tall) = libm::sincos(direction.elevation.abs().to_radians());
        let to_whole = |length: f64| if length > 0.3 { length.round().max(1.0) / length } else { 1.0 };
        // At 30° the ground's lines already rise by one pixel in two.
        let ground = if direction.elevation.abs() == 45.0 {
            to_whole(f64::from(pixels) * deep) * f64::from(pixels) / scale
        } else {
            1.0
        };
        (Self { convergence: 0.0, stretch: [to_whole(scale * tall) / ground, ground] }, scale)
    }

    pub(crate) fn to_eye(self, frame: DMat3, pivot: DVec3) -> DAffine3 {
        let [model, picture] = self.stretch.map(|factor| DMat3::from_diagonal(DVec3::new(1.0, factor, 1.0)));
        DAffine3::from_mat3(picture * frame.transpose() * model) * DAffine3::from_translation(-pivot)
    }

    /// The corners of a box in the eye's frame, with x and y as they appear at the pivot's distance.
    #[inline]
    pub(crate) fn spread(&self, middle: DVec3, half: DVec3) -> [DVec3; 2] {
        let [low, high] = [middle - half, middle + half];
        if self.convergence == 0.0 {
            return [low, high];
        }
        let [far, near] = [low.z, high.z].map(|z| DVec2::splat(1.0 / self.remoteness(z)).extend(1.0));
        [(low * far).min(low * near), (high * far).max(high * near)]
    }

    /// The distance from the eye, as a share of the pivot's.
    pub(crate) fn remoteness(&self, z: f64) -> f64 {
        (1.0 - z * self.convergence).max(NEAREST)
    }
}
