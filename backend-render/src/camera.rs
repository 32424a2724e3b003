//! Orthographic cameras, fitted to what they look at.

use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};

use crate::scene::Scene;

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

/// The part of space that a picture covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    /// The point in the middle of the picture.
    pub(crate) centre: DVec3,
    /// Voxels across the picture.
    pub(crate) span: f64,
}

/// Maps the model to samples: x to the right, y down, and depth from 0 (near) to 1.
pub(crate) struct Camera {
    pub(crate) to_screen: DAffine3,
    /// The eye's right, up and backward directions, as columns.
    pub(crate) frame: DMat3,
    pub(crate) samples_per_voxel: f64,
    /// Samples along each side of the screen.
    pub(crate) size: usize,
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

impl Framing {
    /// The tightest framing that holds every scene from every direction. `margin` is the share left clear on each side.
    pub(crate) fn around(scenes: &[Scene], frames: &[DMat3], margin: f64) -> Self {
        let seen_in = |frame: &DMat3| {
            let boxes = scenes.iter().filter_map(|scene| extent(scene, &DAffine3::from_mat3(frame.transpose())));
            boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((DVec3::ZERO, DVec3::ONE))
        };
        let seen: Vec<_> = frames.iter().map(seen_in).collect();
        // From several directions, the model turns about the middle of its own box.
        let (frame, (low, high)) =
            if let [only] = frames { (*only, seen[0]) } else { (DMat3::IDENTITY, seen_in(&DMat3::IDENTITY)) };
        let centre = frame * (low + high) / 2.0;
        let reach = |(frame, (low, high)): (&DMat3, (DVec3, DVec3))| {
            let middle = frame.transpose() * centre;
            (middle - low).max(high - middle).xy().max_element()
        };
        Self { centre, span: 2.0 * frames.iter().zip(seen).map(reach).fold(0.5, f64::max) / (1.0 - 2.0 * margin) }
    }
}

impl Camera {
    pub(crate) fn new(scene: &Scene, frame: DMat3, size: usize, framing: Framing) -> Self {
        let to_eye = DAffine3::from_mat3(frame.transpose());
        let (low, high) = extent(scene, &to_eye).unwrap_or((DVec3::ZERO, DVec3::ONE));
        let samples_per_voxel = size as f64 / framing.span;
        let scale = DVec3::new(samples_per_voxel, -samples_per_voxel, -0.9 / (high.z - low.z).max(1.0));
        let target = to_eye.transform_point3(framing.centre).with_z((low.z + high.z) / 2.0);
        let middle = DVec3::new(size as f64 / 2.0, size as f64 / 2.0, 0.5);
        let to_screen = DAffine3::from_translation(middle - scale * target) * DAffine3::from_scale(scale) * to_eye;
        Self { to_screen, frame, samples_per_voxel, size }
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
