//! Where a camera looks from.

use glam::{DMat3, DVec3};

vxs_ir::choice! {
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
