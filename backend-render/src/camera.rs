//! Directions to look from, and the map from the model to the screen.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};

use crate::framing::Framing;
use crate::scene::{Scene, Standing};

/// Nothing is drawn that is nearer to the eye than this share of the pivot's distance.
pub(crate) const NEAREST: f64 = 0.1;

vxs_ir::choice! {
    /// A named direction to look from.
    #[non_exhaustive]
    pub enum View {
        /// From +x, +y, +z.
        Iso = "iso",
        /// From +z.
        Front = "front",
        /// From +x.
        Side = "side",
        /// From above, with +z at the bottom of the picture.
        Top = "top",
        /// From −z.
        Back = "back",
        /// From −x.
        Left = "left",
        /// From below, with +z at the top of the picture.
        Bottom = "bottom",
        /// From +z and half-way up, as in a top-down game.
        ThreeQuarter = "three-quarter",
    }
}

/// Where a camera looks from, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction {
    /// Around the model: 0 is from +z, and 90 from +x.
    pub azimuth: f64,
    /// Above the horizon.
    pub elevation: f64,
}

/// How a camera departs from a plain orthographic one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    /// One over the eye's distance from the pivot, or 0.
    pub(crate) convergence: f64,
    /// Factors on the model's heights and on the picture's.
    stretch: [f64; 2],
}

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

impl View {
    /// The four views that the classic tool draws.
    pub const STANDARD: [Self; 4] = [Self::Iso, Self::Front, Self::Side, Self::Top];
}

impl From<View> for Direction {
    fn from(view: View) -> Self {
        // At 30° the edges of cells rise one pixel in two, which keeps them clean.
        let (azimuth, elevation) = match view {
            View::Iso => (45.0, 30.0),
            View::Front => (0.0, 0.0),
            View::Side => (90.0, 0.0),
            View::Top => (0.0, 90.0),
            View::Back => (180.0, 0.0),
            View::Left => (270.0, 0.0),
            View::Bottom => (0.0, -90.0),
            View::ThreeQuarter => (0.0, 45.0),
        };
        Self { azimuth, elevation }
    }
}

impl Direction {
    /// The unit vector from the model to the eye.
    pub fn towards_eye(self) -> DVec3 {
        self.frame().z_axis
    }

    /// The eye's right, up and backward directions, as columns.
    pub(crate) fn frame(self) -> DMat3 {
        DMat3::from_rotation_y(self.azimuth.to_radians()) * DMat3::from_rotation_x(-self.elevation.to_radians())
    }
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
    fn remoteness(&self, z: f64) -> f64 {
        (1.0 - z * self.convergence).max(NEAREST)
    }
}

impl Camera {
    pub(crate) fn new(scene: &Scene, frame: DMat3, samples: usize, framing: Framing) -> Self {
        let Framing { lens, pivot, place, scale, size, .. } = framing;
        let (to_eye, place, scale) = (lens.to_eye(frame, pivot), place * samples as f64, scale * samples as f64);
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

    /// The camera for some of the pixels.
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
